// Package taint finds what the cluster decides in a value: the content of API
// objects and what is computed from it, the errors of requests, and the types
// of tombstones, watch events and unstructured content.
//
// An API object counts as cluster data by its type, unless the code is seen to
// build it. Anything else that a function is given is an [Input], which its
// callers fill in.
package taint

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
)

// Analyzer provides a [*Result], which is nil for a library.
var Analyzer = &analysis.Analyzer{
	Name:       "ctrlvetorigin",
	Doc:        "follow cluster data for ctrlvet's rules",
	Requires:   []*analysis.Analyzer{index.Analyzer},
	FactTypes:  []analysis.Fact{new(effect), new(enum)},
	ResultType: reflect.TypeFor[*Result](),
	Run:        run,
}

// A Result traces the functions of one package. It is not safe for concurrent use.
type Result struct {
	pkg     *callgraph.Package
	effects *summary.Table[effect]
	enums   map[types.Object][]string
	outside dataflow.Numbering[*types.Var]

	natures    map[types.Type]*nature
	looseTypes map[types.Type]bool
}

// An effect is what a call of a function does with data.
type effect struct {
	// Results is nil if none of them has any. An iterator's is what it yields.
	Results []Value
	// Writes are what it stores through its operands and in captured variables.
	Writes []write
	// Checks are the parts of its operands that are well formed if it succeeds.
	Checks []check
}

type write struct {
	To    Input
	Value Value
}

type check struct {
	Of     Input
	Fields string
}

func (*effect) AFact() {}

func (e *effect) String() string {
	return fmt.Sprintf("returns %v writes %v checks %v", e.Results, e.Writes, e.Checks)
}

func run(pass *analysis.Pass) (any, error) {
	pkg := index.Of(pass)
	if pkg == nil {
		return (*Result)(nil), nil
	}
	r := &Result{pkg: pkg, enums: enums(pass), natures: map[types.Type]*nature{}, looseTypes: map[types.Type]bool{}}
	known := make([]effect, len(pkg.Funcs))
	r.effects = summary.Solve(pass, pkg, summary.Effect[effect]{
		Of: func(f *callgraph.Func, table *summary.Table[effect]) effect {
			if r.effects = table; matters(f) {
				// Only ever adding to an effect makes recursion converge.
				known[f.Index] = known[f.Index].join(r.Trace(f).effect())
			}
			return known[f.Index]
		},
		Merge: merge,
	})
	return r, nil
}

// matters reports whether a caller can learn anything from the effect of f.
func matters(f *callgraph.Func) bool {
	switch {
	case f.Test:
		return false
	case f.Generated:
		return f.Sig.Recv() != nil && f.Sig.Params().Len() == 0 && len(f.Calls) == 0 // a getter
	case f.Obj == nil || f.Sig.Results().Len() > 0:
		return true
	}
	return slices.ContainsFunc(slices.Collect(f.Sig.Params().Variables()), func(v *types.Var) bool { return shares(v.Type()) })
}

// shares reports whether a store through a value of type t is seen by its copies.
func shares(t types.Type) bool {
	switch gotype.Core(t).(type) {
	case *types.Pointer, *types.Map, *types.Interface:
		return holds(t) != 0
	}
	return false
}

func merge(obj types.Object, targets callgraph.Targets, table *summary.Table[effect]) effect {
	var merged effect
	for _, target := range targets.List {
		e, _ := table.Of(target)
		var shift Input
		if _, method := obj.(*types.Func); target.Bound && !method {
			shift = 1
		}
		merged = merged.join(e.exported(shift))
	}
	return merged
}

// Variable returns the captured variable, field or package variable that an
// input stands for, or nil if it is an operand.
func (r *Result) Variable(in Input) *types.Var {
	if in >= 0 {
		return nil
	}
	return r.outside.Key(int(-in))
}

func (r *Result) input(v *types.Var) Input { return Input(-r.outside.Of(v.Origin())) }

// Kept reports whether v is a field or a package variable of this package that
// keeps text from one call to the next. Its value is all that is stored in it.
func (r *Result) Kept(v *types.Var) bool {
	return (v.IsField() || v.Kind() == types.PackageVar) && v.Pkg() == r.pkg.Types && IsText(v.Type())
}

// KeptIn returns v if it is [Result.Kept], or else those of its fields that are.
func (r *Result) KeptIn(v *types.Var) []*types.Var {
	candidates := []*types.Var{v}
	if fields, ok := gotype.Deref(v.Type()).Underlying().(*types.Struct); ok && v.IsField() && r.nature(v.Type()).given == nil {
		candidates = slices.Collect(fields.Fields())
	}
	return slices.DeleteFunc(candidates, func(v *types.Var) bool { return !r.Kept(v) })
}
