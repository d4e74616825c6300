// Package callback finds the functions that libraries call: for each watched
// object (callbacks), or again and again while the process lives (roots).
//
// A function is found by the type of the place that it is put in, such as the
// AddFunc of a handler struct. From there the search runs backwards, through
// variables, fields, results and parameters. What reaches a parameter or a
// field that other packages can set is left to them as a fact.
package callback

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// Analyzer provides a [Result]; see [Of].
var Analyzer = index.Model(analysis.Analyzer{
	Name:      "ctrlvetcallback",
	Doc:       "find informer callbacks and long-running functions for ctrlvet's rules",
	FactTypes: []analysis.Fact{new(use)},
}, run)

// Of returns the result of a pass whose analyzer requires [Analyzer].
// It is empty for a library.
func Of(pass *analysis.Pass) *Result { return cmp.Or(pass.ResultOf[Analyzer].(*Result), new(Result)) }

// A Result lists a package's callbacks and roots in source order. It leaves
// out what only tests and generated files register.
type Result struct {
	// Callbacks has one entry for each function and kind.
	Callbacks []Callback
	// Roots has one entry for each function. It includes the package's own callbacks.
	Roots []Root

	byFunc   map[*callgraph.Func][]Callback
	roots    map[*callgraph.Func]Root
	forwards map[*callgraph.Call]bool
}

// A Callback is a function that is called for each watched object.
type Callback struct {
	Kind kube.CallbackKind
	// Func is nil if the function is in another package.
	Func *callgraph.Func
	// Imported is set if Func is not: a function, or an interface method, field
	// or variable that its own package has wired.
	Imported types.Object
	// Returned says that the callback is not Imported itself but its result.
	Returned bool
	// Site is the expression at the first registration, or the declaration of
	// a method that is a callback by its type.
	Site inspector.Cursor
	// Registrations counts the places that register the function as this kind.
	Registrations int
	Objects       []kube.Object
	// Tombstone says that parameter 0 may be a cache.DeletedFinalStateUnknown.
	Tombstone bool
}

// A Root is a function that runs for as long as the process lives.
type Root struct {
	Kind kube.RootKind
	Func *callgraph.Func
	// Recovered says that the library recovers a panic in it.
	Recovered bool
}

// For returns the callbacks that f is.
func (r *Result) For(f *callgraph.Func) []Callback { return r.byFunc[f] }

// RootOf returns the root that f is.
func (r *Result) RootOf(f *callgraph.Func) (Root, bool) {
	root, ok := r.roots[f]
	return root, ok
}

// Forwards reports whether call is a callback's call of a function that it was
// given, and which is listed as a callback in its own right.
func (r *Result) Forwards(call *callgraph.Call) bool { return r.forwards[call] }

// A role is what a function value is used as: a callback, a root, or both.
type role struct {
	Kind kube.CallbackKind
	Root kube.RootKind
	// Recovered is set for a function that is called by a root which is.
	Recovered bool
	// NoTombstone says that a filter or an adapter keeps tombstones out.
	NoTombstone bool
	// Copied has a bit for each parameter that an adapter fills with something
	// other than the cached object.
	Copied uint64
}

// A slot is a parameter, or a whole field, whose value is given a role.
type slot struct {
	Operand int
	Role    role
	// Filter is 1 + the operand that filters the events, or 0.
	Filter int
}

// use is the fact that says what a function or a field does with func values.
type use struct {
	Slots []slot
	// Wraps are the operands that the function's result calls. Their roles
	// hold only what the wrapper hides from them.
	Wraps []slot
	// Takes says that the function returns an item that it took from a queue.
	Takes bool
}

func (*use) AFact()           {}
func (u *use) String() string { return fmt.Sprintf("use %+v", *u) }

func run(pass *analysis.Pass, pkg *ir.Package) *Result {
	s := newSearch(pass, pkg)
	s.findRegistrations()
	s.findMethods()
	s.findRoots()
	s.export()

	slices.SortStableFunc(s.Callbacks, func(a, b Callback) int { return cmp.Compare(a.Site.Index(), b.Site.Index()) })
	for _, c := range s.Callbacks {
		if c.Func != nil {
			s.byFunc[c.Func] = append(s.byFunc[c.Func], c)
		}
	}
	for _, f := range pkg.Funcs {
		if root, ok := s.roots[f]; ok {
			s.Roots = append(s.Roots, root)
		}
	}
	return s.Result
}
