// Package chain describes a way through a program, step by step, in terms that
// outlive the syntax tree. Its types can be kept in facts.
package chain

import (
	"go/token"
	"slices"
	"strings"
)

// A Range is a syntax node, or another stretch of source text.
type Range interface {
	Pos() token.Pos
	End() token.Pos
}

// A Place is a stretch of a user's file. The zero value is nowhere.
type Place struct {
	// File is absolute.
	File string
	// Lines and columns count from 1, and columns count bytes.
	Line, Column, EndLine, EndColumn int
}

// PlaceOf returns where r lies.
func PlaceOf(fset *token.FileSet, r Range) Place {
	file := fset.File(r.Pos())
	start, end := Position(file, r.Pos()), Position(file, r.End())
	return Place{start.Filename, start.Line, max(start.Column, 1), end.Line, max(end.Column, 1)}
}

// Position returns where the user finds pos. It disregards //line directives,
// except in cgo's copy of a file, where they lead back to the original.
func Position(file *token.File, pos token.Pos) token.Position {
	copied := strings.HasSuffix(file.Name(), ".cgo1.go") || !strings.HasSuffix(file.Name(), ".go")
	return file.PositionFor(pos, copied)
}

// A Step is something that the program does on its way, and the place where it
// does so. For a call that is the callee's name and the call, not the callee's
// declaration, so a step into a library lies in the user's code too. A function
// that nothing in sight calls, such as Reconcile, is placed at its name.
type Step struct {
	Name string
	Place
	// AfterGap says that steps are left out before this one.
	AfterGap bool
}

// A Chain is a list of steps, in the order in which the program takes them.
// Chains are shared, and so never changed.
type Chain []Step

// Of returns the chain of one step.
func Of(fset *token.FileSet, name string, at Range) Chain {
	return Chain{{Name: name, Place: PlaceOf(fset, at)}}
}

// Then returns c followed by rest. It leaves out the middle of a very long
// chain, so that deep calls cost no more each than shallow ones.
func (c Chain) Then(rest Chain) Chain {
	const longest = 32
	return slices.Concat(c, rest).shorten(longest)
}

func (c Chain) shorten(length int) Chain {
	if len(c) <= length {
		return c
	}
	short := slices.Concat(c[:length/2], c[len(c)-length/2:])
	short[length/2].AfterGap = true
	return short
}

// Names returns the names of the steps, with "…" for each gap.
func (c Chain) Names() []string {
	var names []string
	for _, step := range c {
		if step.AfterGap {
			names = append(names, "…")
		}
		names = append(names, step.Name)
	}
	return names
}

// String returns a form short enough for a message, set off as code: "`added → sync → time.Sleep`".
func (c Chain) String() string {
	const longest = 8
	if len(c) == 1 && strings.Contains(c[0].Name, " ") { // it is described in words
		return c[0].Name
	}
	return "`" + strings.Join(c.shorten(longest).Names(), " → ") + "`"
}
