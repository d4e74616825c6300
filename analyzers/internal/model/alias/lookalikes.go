package alias

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// mayCopy reports whether c is made on an interface of this package that only
// looks like a lister: one of its implementations returns no cached object.
func (a *analyzer) mayCopy(c *callgraph.Call) bool {
	method, ok := c.Callee.(*types.Func)
	return ok && method.Pkg() == a.pkg.Types && slices.ContainsFunc(a.pkg.Implementations(method).List, func(t callgraph.Target) bool {
		if t.Func == nil || t.Func.Generated {
			return false
		}
		return !slices.ContainsFunc(a.table.Func(t.Func).Results, func(s shape) bool { return s.has(cached) })
	})
}

// readsOwnStore reports whether c reads a store that the package itself makes,
// and so no informer's.
func (a *analyzer) readsOwnStore(c *callgraph.Call) bool {
	search := storeSearch{a, map[types.Object]bool{}}
	sel := a.info.Selections[ast.Unparen(c.Expr.Fun).(*ast.SelectorExpr)]
	t := sel.Recv()
	for _, i := range sel.Index()[:len(sel.Index())-1] { // an embedded store
		field := gotype.Core(gotype.Deref(t)).(*types.Struct).Field(i)
		if t = field.Type(); search.variable(field) {
			return true
		}
	}
	return search.expr(c.Receiver())
}

// A storeSearch goes back from an expression to a call that makes a store.
type storeSearch struct {
	*analyzer
	seen map[types.Object]bool
}

func (s storeSearch) expr(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, ok := s.info.Uses[e].(*types.Var)
		return ok && s.variable(v)
	case *ast.SelectorExpr:
		return s.expr(e.Sel)
	case *ast.CallExpr:
		c := s.pkg.CallAt(e)
		return kube.Lookup(typeutil.Callee(s.info, e)).Informer == kube.MakesStore || c != nil && slices.ContainsFunc(c.List, s.result)
	}
	return false
}

func (s storeSearch) variable(v *types.Var) bool {
	if s.seen[v] {
		return false
	}
	s.seen[v] = true
	return slices.ContainsFunc(s.pkg.Stores(v), func(store callgraph.Store) bool { return !store.Test && s.expr(store.Value) }) ||
		slices.ContainsFunc(s.pkg.Arguments(v), s.expr)
}

func (s storeSearch) result(t callgraph.Target) bool {
	if t.Func == nil || s.seen[t.Obj] {
		return false
	}
	s.seen[t.Obj] = true
	return slices.ContainsFunc(t.Func.Returns, func(ret *ast.ReturnStmt) bool { return len(ret.Results) > 0 && s.expr(ret.Results[0]) })
}
