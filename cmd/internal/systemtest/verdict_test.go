package systemtest

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A trial is what ctrlvet made of one rewriting of testdata/shapes.
type trial struct {
	before, after tree      // the code, and the same with every fix applied
	found, left   []finding // what was reported in each
	refixed       tree      // the code after a second round of fixes
}

// try puts each variant in a directory of one module, and checks and fixes them all at once.
func try(t *testing.T, variants map[string]tree, flags ...string) map[string]trial {
	all := tree{}
	for dir, files := range variants {
		maps.Copy(all, files.under(dir))
	}
	w := newModule(t, all)
	args := slices.Concat(flags, []string{"./..."})
	fix := append([]string{"-fix", "-unsafe-fixes"}, args...)

	found := w.findings(t, args...)
	w.check(t, fix...)
	after := w.sources(t, ".")
	build := w.run(t, "go", append([]string{"build"}, args...)...)
	assert.Zero(t, build.exit, "the fixed code does not compile: %s", build)
	left := w.findings(t, args...)
	w.check(t, fix...)

	trials := map[string]trial{}
	for dir, files := range variants {
		tr := trial{before: files, after: tree{}, found: within(dir, found), left: within(dir, left), refixed: w.sources(t, dir)}
		for name := range files {
			tr.after[name] = after[path.Join(dir, name)]
		}
		trials[dir] = tr
	}
	return trials
}

func within(dir string, findings []finding) []finding {
	var kept []finding
	for _, f := range findings {
		if strings.HasPrefix(f.File, dir+"/") {
			kept = append(kept, f)
		}
	}
	return kept
}

// shapeOf returns the shape to which a file belongs, whichever package or //line
// directive it is under.
func shapeOf(file string) string {
	return strings.TrimSuffix(path.Base(file), path.Ext(file))
}

// byShape describes each finding, under the shape that it is in.
func byShape(findings []finding, describe func(finding) string) map[string][]string {
	groups := map[string][]string{}
	for _, f := range findings {
		groups[shapeOf(f.File)] = append(groups[shapeOf(f.File)], describe(f))
	}
	return groups
}

func ruleOf(f finding) string { return f.Rule }

func tierOf(f finding) string {
	switch {
	case f.Fix == nil:
		return "no fix"
	case f.Fix.Unsafe:
		return "unsafe fix"
	}
	return "safe fix"
}

// code returns all the text of a shape, for a failure's message.
func (files tree) code(shape string) string {
	var out strings.Builder
	for _, name := range files.names() {
		if shapeOf(name) == shape {
			out.WriteString("\n-- " + name + " --\n" + files[name])
		}
	}
	return out.String()
}

// eachShape runs a subtest for every file of testdata/shapes.
func eachShape(t *testing.T, test func(t *testing.T, shape string)) {
	for _, name := range fixture(t, "shapes").names() {
		t.Run(shapeOf(name), func(t *testing.T) { test(t, shapeOf(name)) })
	}
}

// assertVerdict checks that a shape has the one finding that its name promises, or none.
func (tr trial) assertVerdict(t *testing.T, shape string) {
	t.Helper()
	var want []string
	if rule, _, ok := strings.Cut(shape, "_"); ok && rule != "correct" {
		want = []string{rule}
	}
	assert.Equal(t, want, byShape(tr.found, ruleOf)[shape], "findings in %s", tr.before.code(shape))
}

// assertFixed checks that a shape's fixes clear their findings, raise no new
// one, and leave nothing for a second run to change.
func (tr trial) assertFixed(t *testing.T, shape string) {
	t.Helper()
	var unfixable []string
	for _, f := range tr.found {
		if shapeOf(f.File) == shape && f.Fix == nil {
			unfixable = append(unfixable, f.Rule)
		}
	}
	assert.Equal(t, unfixable, byShape(tr.left, ruleOf)[shape], "findings left in %s", tr.after.code(shape))
	assert.Equal(t, tr.after.code(shape), tr.refixed.code(shape), "a second run changed the code")
}

// effect sums up a shape's fixes in a form that no rewriting changes: how many of
// each keyword, exported name and %w they add or remove.
func (tr trial) effect(shape string) map[string]int {
	counts := map[string]int{}
	tally(counts, tr.before[shape+".go"], -1)
	tally(counts, tr.after[shape+".go"], +1)
	maps.DeleteFunc(counts, func(_ string, n int) bool { return n == 0 })
	return counts
}

func tally(counts map[string]int, text string, weight int) {
	counts["%w"] += weight * strings.Count(text, "%w")
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, 0)
	for _, tok, word := s.Scan(); tok != token.EOF; _, tok, word = s.Scan() {
		// A name of one letter is a type parameter.
		if tok.IsKeyword() || tok == token.IDENT && ast.IsExported(word) && len(word) > 1 {
			counts[word] += weight
		}
	}
}
