// Package ignore reads the comments that silence findings: //ctrlvet:ignore,
// and a //nolint that includes ctrlvet.
package ignore

import (
	"cmp"
	"fmt"
	"go/ast"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/settings"
)

// Analyzer provides a package's [Comments]; see [Of].
var Analyzer = &analysis.Analyzer{
	Name:       "ctrlvetignore",
	Doc:        "find the comments that silence ctrlvet's rules",
	Requires:   []*analysis.Analyzer{settings.Analyzer},
	FactTypes:  []analysis.Fact{new(fact)},
	ResultType: reflect.TypeFor[*Comments](),
	Run:        func(pass *analysis.Pass) (any, error) { return read(pass), nil },
}

// Of returns the comments of a pass whose analyzer requires [Analyzer].
func Of(pass *analysis.Pass) *Comments { return pass.ResultOf[Analyzer].(*Comments) }

// Comments are those of a package and of all that it imports.
type Comments struct {
	// Own are the package's, by file.
	Own map[*ast.File][]*Comment
	// excuses are everyone's, by the file's name.
	excuses map[string][]Excuse
}

// An Excuse is what one comment does for one rule.
type Excuse struct {
	Lines
	// Rule is empty for a //nolint, which is for every rule.
	Rule string
}

// Lines are those that a comment covers.
type Lines struct {
	File        string
	First, Last int
}

// At returns the excuses for the rule at p.
func (c *Comments) At(rule string, p chain.Place) []Excuse {
	var found []Excuse
	for _, e := range c.excuses[p.File] {
		if e.First <= p.Line && p.Line <= e.Last && (e.Rule == rule || e.Rule == "") {
			found = append(found, e)
		}
	}
	return found
}

// Covers reports whether a comment excuses the rule's routes through p. A model
// that keeps one of several ways asks this, lest an excused way hide the others.
func (c *Comments) Covers(rule string, p chain.Place) bool { return len(c.At(rule, p)) > 0 }

// A fact tells importers of the comments on their routes. It repeats those of
// the package's own imports, since go vet hands on a fact only one step.
type fact struct{ Excuses []Excuse }

func (*fact) AFact()           {}
func (f *fact) String() string { return fmt.Sprint("excuses ", f.Excuses) }

func read(pass *analysis.Pass) *Comments {
	c := &Comments{Own: map[*ast.File][]*Comment{}, excuses: map[string][]Excuse{}}
	if !settings.Of(pass).Covers(pass) {
		return c
	}
	var all []Excuse
	for _, imported := range pass.Pkg.Imports() {
		if f := new(fact); pass.ImportPackageFact(imported, f) {
			all = append(all, f.Excuses...)
		}
	}
	for _, file := range pass.Files {
		c.Own[file] = parseFile(pass.Fset.File(file.FileStart), file)
		for _, comment := range c.Own[file] {
			all = append(all, comment.excuses()...)
		}
	}
	slices.SortFunc(all, func(a, b Excuse) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.First-b.First, a.Last-b.Last, strings.Compare(a.Rule, b.Rule))
	})
	if all = slices.Compact(all); len(all) > 0 {
		pass.ExportPackageFact(&fact{all})
	}
	for _, e := range all {
		c.excuses[e.File] = append(c.excuses[e.File], e)
	}
	return c
}
