package optionalfield

import (
	"fmt"
	"go/ast"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// makeMap makes the map just before the store, which changes no run but one that panicked.
func (f fixer) makeMap(u use) {
	x := u.Node().(ast.Expr)
	s, text := f.statementOf([]use{u}), f.Text(x)
	switch _, isField := x.(*ast.SelectorExpr); {
	case !f.pkg.Info.Types[x].Assignable():
		f.Withhold(callResult)
	case isField && f.reachesObject(x, s), !isField && f.isSetBack(x, s):
	default:
		f.Unsafe(fmt.Sprintf(mapOfCopy, text))
	}
	if u.ParentEdgeKind() == edge.CallExpr_Args {
		f.Unsafe(fmt.Sprintf(emptyMap, text))
	}
	f.InsertBefore(s, fmt.Sprintf("if %s == nil {\n%[1]s = %s{}\n}", text, f.Type(s, f.pkg.Info.TypeOf(x))))
}

// reachesObject reports whether the field x lies behind a pointer, or in a
// variable that is itself the object that was read.
func (f fixer) reachesObject(x ast.Expr, s inspector.Cursor) bool {
	switch x := x.(type) {
	case *ast.SelectorExpr:
		selection := f.pkg.Info.Selections[x]
		return selection != nil && (selection.Indirect() || f.reachesObject(x.X, s))
	case *ast.Ident:
		v := f.pkg.Around(s).Var(stmt.Var(f.pkg.Info, x))
		return v != nil && v.Addressed && slices.ContainsFunc(f.pkg.Around(s).Source.Calls, func(c *callgraph.Call) bool {
			return kube.Lookup(c.Callee).IsRequest() && stmt.Mentions(f.pkg.Info, v.Obj, c.Cursor)
		})
	}
	_, isElement := x.(*ast.IndexExpr)
	return isElement
}

// isSetBack reports whether a later statement of the block gives the variable x to a setter of metadata.
func (f fixer) isSetBack(x ast.Expr, s inspector.Cursor) bool {
	return slices.ContainsFunc(stmt.After(s), func(later inspector.Cursor) bool {
		c, ok := stmt.First[*ast.CallExpr](later)
		if !ok || c.Parent() != later {
			return false
		}
		call := f.pkg.Call(c)
		return call != nil && kube.Lookup(call.Callee).Accessor.Sets && stmt.Mentions(f.pkg.Info, stmt.Var(f.pkg.Info, x), c)
	})
}
