// Package edit builds the source edits of a suggested fix.
//
// A rule makes one [Editor] per pass and one [Builder] per fix. New text needs
// no indentation and uses "\n": the builder lays it out as gofmt would, gives
// it the file's line ends, and adds and removes imports to match.
package edit

import (
	"bytes"
	"cmp"
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"
)

// A Fix removes one bug, in one file.
type Fix struct {
	// Title is a verb phrase: "Get pod inside the retry".
	Title string
	// Check tells the user in one line what to check before they take the fix.
	// It is empty exactly when the fix is safe.
	Check string
	// Edits apply the fix on its own. See [Combine] for several fixes.
	Edits []analysis.TextEdit

	file     *file
	code     []analysis.TextEdit // Edits without those to the imports
	claims   []span              // no other fix may edit here
	declares []declaration
	adds     []importSpec
	uses     map[reference]int // how many more times the file uses each name
}

// A span is a half-open range of positions.
type span struct{ pos, end token.Pos }

// overlaps reports whether the spans share text, or one is a point inside the other.
func (s span) overlaps(t span) bool { return s.pos < t.end && t.pos < s.end }

// A declaration is a name that a fix adds to a top-level declaration, or to
// the package if within is not valid.
type declaration struct {
	name   string
	within token.Pos
}

// Clashes reports whether f and g cannot both be applied. One fix that is
// attached to two findings does not clash with itself.
func (f *Fix) Clashes(g *Fix) bool {
	if slices.EqualFunc(f.Edits, g.Edits, sameEdit) {
		return false
	}
	for _, d := range f.declares {
		if slices.Contains(g.declares, d) {
			return true
		}
	}
	for _, s := range f.spans() {
		if slices.ContainsFunc(g.spans(), s.overlaps) {
			return true
		}
	}
	// Drivers would merge two equal insertions into one.
	return slices.ContainsFunc(f.code, func(e analysis.TextEdit) bool { return containsEdit(g.code, e) })
}

func (f *Fix) spans() []span {
	edits := f.code
	if f.file == nil {
		edits = f.Edits
	}
	spans := slices.Clone(f.claims)
	for _, e := range edits {
		spans = append(spans, span{e.Pos, e.End})
	}
	return spans
}

// Combine returns the edits of each fix for when all of them are applied: an
// import goes only if no fix still needs it, and goes even if it takes several
// fixes to orphan it. The fixes must not clash.
func Combine(fixes []*Fix) [][]analysis.TextEdit {
	distinct := map[*token.File][]*Fix{}
	seen := map[token.Pos][]*Fix{}
	for _, f := range fixes {
		if f.file == nil {
			continue
		}
		first := f.code[0].Pos
		if !slices.ContainsFunc(seen[first], func(g *Fix) bool { return slices.EqualFunc(f.code, g.code, sameEdit) }) {
			seen[first] = append(seen[first], f)
			distinct[f.file.tok] = append(distinct[f.file.tok], f)
		}
	}
	plans := map[*token.File]importPlan{}
	for tok, group := range distinct {
		plans[tok] = group[0].file.planImports(group)
	}
	edits := make([][]analysis.TextEdit, len(fixes))
	for i, f := range fixes {
		if f.file == nil {
			edits[i] = f.Edits
			continue
		}
		edits[i] = append(plans[f.file.tok].editsFor(f), f.code...)
		slices.SortStableFunc(edits[i], func(a, b analysis.TextEdit) int {
			return cmp.Or(cmp.Compare(a.Pos, b.Pos), cmp.Compare(a.End, b.End), compareImportLines(string(a.NewText), string(b.NewText)))
		})
	}
	return edits
}

func sameEdit(a, b analysis.TextEdit) bool {
	return a.Pos == b.Pos && a.End == b.End && bytes.Equal(a.NewText, b.NewText)
}

func containsEdit(edits []analysis.TextEdit, e analysis.TextEdit) bool {
	return slices.ContainsFunc(edits, func(o analysis.TextEdit) bool { return sameEdit(e, o) })
}
