// Package edit builds the source edits of a suggested fix.
//
// A rule makes one [Editor] per pass and one [Builder] per fix. New text needs
// no indentation and uses "\n": the builder lays it out as gofmt would, gives
// it the file's line ends, and adds and removes imports to match.
package edit

import (
	"bytes"
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"
)

// A Fix removes one bug, within its package.
type Fix struct {
	// Title is a verb phrase: "Get pod inside the retry".
	Title string
	// Check tells the user in one line what to check before they take the fix.
	// It is empty exactly when the fix is safe.
	Check string
	// Edits apply the fix, alone or with any other fixes of a [Set].
	Edits []analysis.TextEdit

	imports  []importChange // one for each file
	claims   []span         // no other fix may edit here
	declares []declaration
}

// code returns the edits other than those to the imports.
func (f *Fix) code() []analysis.TextEdit {
	code := f.Edits
	for _, c := range f.imports {
		code = code[len(c.edits):]
	}
	return code
}

// A span is a half-open range of positions.
type span struct{ pos, end token.Pos }

// overlaps reports whether the spans share text, or one is a point inside the other.
func (s span) overlaps(t span) bool { return s.pos < t.end && t.pos < s.end }

// A declaration is a name that a fix adds to a function or a type, or to
// the package if within is not valid.
type declaration struct {
	name   string
	within token.Pos
}

// clashes reports whether the code of f and g cannot both be applied.
func (f *Fix) clashes(g *Fix) bool {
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
	return slices.ContainsFunc(f.code(), func(e analysis.TextEdit) bool { return containsEdit(g.code(), e) })
}

// equals reports whether f and g are one fix, made for two findings.
func (f *Fix) equals(g *Fix) bool { return slices.EqualFunc(f.Edits, g.Edits, sameEdit) }

func (f *Fix) spans() []span {
	spans := slices.Clone(f.claims)
	for _, e := range f.code() {
		spans = append(spans, span{e.Pos, e.End})
	}
	return spans
}

func sameEdit(a, b analysis.TextEdit) bool {
	return a.Pos == b.Pos && a.End == b.End && bytes.Equal(a.NewText, b.NewText)
}

func containsEdit(edits []analysis.TextEdit, e analysis.TextEdit) bool {
	return slices.ContainsFunc(edits, func(o analysis.TextEdit) bool { return sameEdit(e, o) })
}
