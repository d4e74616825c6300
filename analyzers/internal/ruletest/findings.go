package ruletest

import (
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/report"
	"github.com/ctrlvet/ctrlvet/internal/cases"
)

type finding struct {
	rule    *analysis.Analyzer
	at      token.Position
	message string
	fix     map[string][]edit.Splice // by file
	// reason is what to check about the fix or why there is none, after the name of the function.
	reason string
}

func (f finding) String() string { return fmt.Sprintf("%s: %s", f.at, f.message) }

type findings []finding

func (all findings) of(rule *analysis.Analyzer) findings {
	return slices.DeleteFunc(slices.Clone(all), func(f finding) bool { return f.rule != rule })
}

// analyze runs the rules and lists each finding once, although a package may
// come with and without its tests.
func (f *fixtures) analyze(t require.TestingT, rules []*analysis.Analyzer, pkgs []*packages.Package) findings {
	graph, err := checker.Analyze(rules, pkgs, &checker.Options{SanityCheck: true})
	require.NoError(t, err)
	var all findings
	firstIn := map[string]string{}
	for _, act := range graph.Roots {
		require.NoError(t, act.Err, act.String())
		fset := act.Package.Fset
		reports, _ := act.Result.([]report.Report)
		for i, d := range act.Diagnostics {
			found := finding{rule: act.Analyzer, at: f.position(d.Pos), message: d.Message}
			if id, seen := firstIn[found.String()]; seen && id != act.Package.ID {
				continue
			}
			firstIn[found.String()] = act.Package.ID
			require.LessOrEqual(t, len(d.SuggestedFixes), 1, "%s: golangci-lint would apply all the fixes", found)
			for _, fix := range d.SuggestedFixes {
				found.fix = map[string][]edit.Splice{}
				for _, e := range fix.TextEdits {
					file, name := fset.File(e.Pos), f.position(e.Pos).Filename
					found.fix[name] = append(found.fix[name], edit.Splice{Start: file.Offset(e.Pos), End: file.Offset(e.End), Text: string(e.NewText)})
				}
			}
			if i < len(reports) {
				found.reason = reasonOf(reports[i])
			}
			all = append(all, found)
		}
	}
	return all
}

func reasonOf(r report.Report) string {
	switch {
	case r.Fix == nil && r.NoFix != "":
		return r.Function + ": no fix: " + r.NoFix + "\n"
	case r.Fix != nil && r.Fix.Check != "":
		return r.Function + ": " + r.Fix.Check + "\n"
	}
	return ""
}

// position names the fixture, not its copy in the scratch directory.
func (f *fixtures) position(pos token.Pos) token.Position {
	at := f.fset.PositionFor(pos, false)
	if rel, ok := strings.CutPrefix(at.Filename, f.scratch); ok {
		at.Filename = f.dir + rel
	}
	return at
}

// checkWants matches the findings with the fixtures' want comments, one to one.
func (f *fixtures) checkWants(t require.TestingT, rule string, pkgs []*packages.Package, found findings) {
	wants := cases.Wants{}
	for _, pkg := range pkgs {
		for _, file := range pkg.Syntax {
			require.NoError(t, wants.Read(rule, f.position(file.Package).Filename, f.fset, file))
		}
	}
	for _, f := range found {
		if !wants.Meet(cases.Line{File: f.at.Filename, Number: f.at.Line}, f.message) {
			t.Errorf("%s: unexpected finding: %s", f.at, f.message)
		}
	}
	for _, unmet := range wants.Unmet() {
		t.Errorf("%s", unmet)
	}
}

// checkFixed compares the findings before and after the fixes of one rule.
// It reports whether all is well, and a finding that stayed now has a fix.
func checkFixed(t require.TestingT, rule *analysis.Analyzer, before, after findings) (waiting bool) {
	type key struct {
		rule *analysis.Analyzer
		file string
	}
	stay := map[key][]string{}
	for _, f := range before {
		if k := (key{f.rule, f.at.Filename}); f.rule != rule || f.fix == nil {
			stay[k] = append(stay[k], f.message)
		}
	}
	// A fix may change the wording of a finding that stays, so only a surplus counts.
	var surplus findings
	for _, f := range after {
		waiting = waiting || f.rule == rule && f.fix != nil
		k := key{f.rule, f.at.Filename}
		if i := slices.Index(stay[k], f.message); i >= 0 {
			stay[k] = slices.Delete(stay[k], i, i+1)
		} else {
			surplus = append(surplus, f)
		}
	}
	for _, f := range surplus {
		if k := (key{f.rule, f.at.Filename}); len(stay[k]) > 0 {
			stay[k] = stay[k][1:]
		} else {
			t.Errorf("the fixed code has a finding that should be gone or is new: %s", f)
			waiting = false
		}
	}
	return waiting
}
