package alias

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// tracked reports whether a value of type t can refer to a cache's memory, or
// be a function that is handed some. Leaving out the rest (clients, loggers,
// configuration) is what makes the analysis cheap.
func (a *analyzer) tracked(t types.Type) bool {
	if _, basic := t.(*types.Basic); basic || t == nil {
		return false
	}
	tracked, known := a.types[t]
	if !known {
		a.types[t] = true // for a type that refers to itself
		tracked = a.mayRefer(t)
		a.types[t] = tracked
	}
	return tracked
}

func (a *analyzer) mayRefer(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Basic, *types.Tuple:
		return false
	case *types.Struct:
		if a.isForeign(t) && !kube.HoldsObjects(t) {
			return false
		}
		return slices.ContainsFunc(slices.Collect(u.Fields()), func(v *types.Var) bool { return a.tracked(v.Type()) })
	case *types.Interface:
		return u.Empty() || !a.isForeign(t) || kube.HoldsObjects(t)
	case *types.Pointer:
		return a.mayBePart(u.Elem()) || a.tracked(u.Elem())
	case *types.Chan:
		return a.tracked(u.Elem())
	case *types.Array:
		return a.tracked(u.Elem())
	case interface{ Elem() types.Type }: // a map or a slice
		return a.mayBePart(u.Elem()) || a.tracked(u.Elem())
	}
	return true
}

// mayBePart reports whether an API object can have a t in it.
func (a *analyzer) mayBePart(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return true
	case *types.Struct:
		if a.isForeign(t) {
			return a.tracked(t) || kube.HoldsObjects(t)
		}
		for field := range u.Fields() {
			if !field.Exported() {
				return false
			}
		}
		return u.NumFields() > 0
	}
	return false
}

// mayBeInObject reports whether what lhs denotes can be a part of an API object.
func (a *analyzer) mayBeInObject(lhs ast.Expr) bool {
	switch e := ast.Unparen(lhs).(type) {
	case *ast.Ident:
		return false
	case *ast.SelectorExpr:
		field := a.info.Uses[e.Sel]
		return field != nil && field.Exported()
	case *ast.IndexExpr:
		pointer, ok := gotype.Core(a.info.TypeOf(e)).(*types.Pointer)
		return !ok || a.mayBePart(pointer.Elem())
	}
	return true
}

// isForeign reports whether t is declared in code that is not read.
func (a *analyzer) isForeign(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && !a.pkg.Owns(named.Obj().Pkg())
}

// yieldsOnlyElements reports whether the first variable of a range over t is an element.
func yieldsOnlyElements(t types.Type) bool {
	_, channel := gotype.Core(t).(*types.Chan)
	return channel || gotype.IsFunc(t)
}
