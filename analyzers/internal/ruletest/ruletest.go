// Package ruletest tests a rule and its fixes on the fixtures in testdata.
//
// The findings must meet the fixtures' want comments; see package [cases].
// The fixes are then applied, first the safe ones and then, from
// the original again, all of them. Each result must compile,
// have lost the findings that were fixed, have gained none of any rule, and
// offer nothing more to fix.
//
// Below a directory named fix, the results are also compared with goldens:
// x.go.golden for the safe fixes and, where -unsafe-fixes gives something else,
// x.go.unsafe.golden. x.go.reasons holds what the user is told of each fix that is
// unsafe or missing. Run the test with -update to write them.
//
// The libraries are loaded from export data, which takes a second. The system
// tests put the same fixtures through analysistest, which loads them from source.
package ruletest

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/settings"
	"github.com/ctrlvet/ctrlvet/internal/cases"
)

// A Suite is a rule with some fixtures.
type Suite struct {
	Rule *analysis.Analyzer
	// Others are rules whose findings a fix must not add to: analyzers.All().
	Others []*analysis.Analyzer
	// Patterns name packages of the testdata module. Without them, the suite
	// runs each of the rule's sets of [cases], with that set's settings.
	Patterns []string
	Settings settings.Settings
	// Reasons has the x.go.reasons goldens compared too.
	Reasons bool
	// Versions are what go.mod seems to require, by module. The libraries stay the same.
	Versions map[string]string
}

// Run checks the rule's findings and fixes.
func (s Suite) Run(t *testing.T) {
	t.Helper()
	dir := Testdata(t)
	// The test cache sees what this process reads, so it must list the directories in any case.
	sets, err := cases.List(dir, s.Rule.Name)
	require.NoError(t, err)
	if s.Patterns != nil {
		s.check(t, dir, t.TempDir())
		return
	}
	for _, set := range sets {
		parsed, err := settings.Parse(set.Name, set.Settings, []string{s.Rule.Name})
		require.NoError(t, err)
		s.Patterns, s.Settings = set.Patterns(), *parsed
		t.Run(path.Base(set.Name), func(t *testing.T) { s.check(t, dir, t.TempDir()) })
	}
}

func (s Suite) check(t require.TestingT, dir, scratch string) {
	fixtures := load(t, dir, scratch, s.Patterns)
	fixtures.pretend(t, s.Versions)
	original := fixtures.build(t, nil)
	rules := s.Others
	if !slices.Contains(rules, s.Rule) {
		rules = append(slices.Clip(rules), s.Rule)
	}
	reasons := files{}
	// fix returns the files that one tier of fixes changes.
	fix := func(unsafe bool) files {
		tier := s.Settings
		tier.UnsafeFixes = unsafe
		bound := settings.Bind(rules, &tier)
		rule := bound[slices.Index(rules, s.Rule)]
		before := fixtures.analyze(t, bound, original)
		if unsafe == s.Settings.UnsafeFixes {
			fixtures.checkWants(t, rule.Name, original, before.of(rule))
			for _, f := range before.of(rule) {
				if s.Reasons && f.reason != "" {
					reasons[f.at.Filename] = append(reasons[f.at.Filename], f.reason...)
				}
			}
		}
		fixed := files{}
		// A fix may have to wait for another, as it does in the command.
		for waiting := true; waiting && applyFixes(t, fixed, before.of(rule)); {
			after := fixtures.analyze(t, bound, fixtures.build(t, fixed))
			waiting, before = checkFixed(t, rule, before, after) && len(after.of(rule)) < len(before.of(rule)), after
		}
		return fixed
	}
	checkGoldens(t, dir, original, fix(false), fix(true), reasons)
}

// Testdata returns the directory of the fixtures' module.
func Testdata(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	require.NoError(t, err)
	for {
		if _, err := os.Stat(filepath.Join(dir, "testdata", "go.mod")); err == nil {
			return filepath.Join(dir, "testdata")
		}
		require.NotEqual(t, dir, filepath.Dir(dir), "no testdata/go.mod above the working directory")
		dir = filepath.Dir(dir)
	}
}
