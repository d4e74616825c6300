package cachemutation

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A keeper is a variable, a field or a function that may have a part of an object of some kind.
type keeper struct {
	types.Object
	kind string
}

// holdsPart reports whether v is a field, a global, an operand or a helper's
// result by which the package may have a part of such an object:
//
//	c.status = &pod.Status    c.finish(pod.Labels)    return pod.Labels
func (w *witness) holdsPart(v ir.Value) bool {
	if !refers(v.Type()) {
		return false
	}
	switch v := v.(type) {
	case *ir.Field:
		return w.keepsPart(v.Field)
	case *ir.Global:
		return w.keepsPart(v.Var)
	case *ir.Local:
		if call, ok := v.Var.Def().(*ir.Call); ok {
			return w.keepsPart(call.Callee)
		}
		return w.pkg.Owner(v.Var.Obj) != nil && w.keepsPart(v.Var.Obj)
	}
	return false
}

func (w *witness) keepsPart(obj types.Object) bool {
	if obj == nil || obj.Pkg() != w.pkg.Types {
		return false
	}
	key := keeper{obj, fmt.Sprint(w.kind)}
	if _, known := w.keepers[key]; !known {
		w.keepers[key] = false // for a cycle
		w.keepers[key] = slices.ContainsFunc(w.sourcesOf(obj), w.isPart)
	}
	return w.keepers[key]
}

// sourcesOf returns what a function returns, or what is stored in a variable or passed for it outside tests. Some may be nil.
func (x *fixer) sourcesOf(obj types.Object) (sources []ast.Expr) {
	switch obj := obj.(type) {
	case *types.Func:
		if f := x.pkg.FuncOf(obj); f != nil {
			for _, ret := range f.Returns {
				sources = append(sources, ret.Results...)
			}
		}
	case *types.Var:
		for _, s := range x.pkg.Stores(obj) {
			if !s.Test {
				sources = append(sources, s.Value)
			}
		}
		if f := x.pkg.Owner(obj); f != nil {
			for _, call := range f.Callers {
				given := call.Operands(callgraph.Target{Bound: call.Receiver() != nil})
				if i := slices.Index(f.Operands, obj); i < len(given) && !call.In.Test {
					sources = append(sources, given[i])
				}
			}
		}
	}
	return sources
}

func (w *witness) isPart(e ast.Expr) bool {
	if e == nil || w.pkg.Info.TypeOf(e) == nil || !refers(w.pkg.Info.TypeOf(e)) {
		return false
	}
	for ; e != nil; e = inner(w.pkg.Info, e) {
		var from types.Object
		switch e := e.(type) {
		case *ast.Ident:
			from = w.pkg.Info.Uses[e]
		case *ast.SelectorExpr:
			from = w.pkg.Info.Uses[e.Sel]
		case *ast.CallExpr:
			if call := w.pkg.CallAt(e); call != nil {
				from = call.Callee
			}
		}
		if t := w.pkg.Info.TypeOf(e); t != nil && w.mayBeIt(t) || w.keepsPart(from) {
			return true
		}
	}
	return false
}
