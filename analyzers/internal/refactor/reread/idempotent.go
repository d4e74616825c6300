package reread

import (
	"go/ast"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// idempotent reports whether running the code twice does to the object what running it once does.
// That holds if it never looks at a part that it changes, other than to create a missing map.
func (r *rewrite) idempotent(nodes []inspector.Cursor) bool {
	var loads, stores []access.Path
	for _, c := range nodes {
		e := r.Pkg.Of(c)
		changes := r.object.isAmong(e.Stores)
		switch {
		case r.readIn(c) != nil, r.setsVersion(c):
		case changes && e.Has(effects.Unknown):
			return false
		case r.createsMap(c) || r.callsSetter(c):
			stores = append(stores, e.Stores...)
		case e.Classes != effects.Print || changes:
			loads, stores = append(loads, e.Loads...), append(stores, e.Stores...)
		}
	}
	stores = slices.DeleteFunc(stores, func(p access.Path) bool { return !p.Overlaps(r.object.place) })
	_, looks := effects.Overlap(loads, stores)
	return !looks
}

// countsTwice reports whether the recipe steps or toggles a part of the object with no guard,
// and the retry is seen to go on after a timeout, when the write may have been stored.
func (r *rewrite) countsTwice() bool {
	counts := func(c inspector.Cursor) bool { return stmt.Counts(c) && r.object.isAmong(r.Pkg.Of(c).Stores) }
	if r.IsAssertion() || !slices.ContainsFunc(r.recipe(), counts) || slices.ContainsFunc(r.recipe(), r.decides) {
		return false
	}
	if !r.RetriesAnyError() {
		return r.OutlastsOtherErrors() && len(r.Again(r.After(effects.PlainError))) > 0
	}
	letsThrough := func(predicate callgraph.Target) bool {
		return predicate.Func != nil && (len(predicate.Func.Calls) == 0 || slices.ContainsFunc(predicate.Func.Calls, kube.TestsTimeout))
	}
	return r.Retrier(r.Helper).Kind == kube.OnError && slices.ContainsFunc(r.Helper.Node().(*ast.CallExpr).Args, func(arg ast.Expr) bool {
		return slices.ContainsFunc(r.Pkg.Resolve(arg).List, letsThrough)
	})
}

// createsMap matches
//
//	if cm.Data == nil {
//		cm.Data = map[string]string{}
//	}
func (r *rewrite) createsMap(c inspector.Cursor) bool {
	s, ok := c.Node().(*ast.IfStmt)
	if !ok || s.Init != nil || s.Else != nil || len(s.Body.List) != 1 {
		return false
	}
	assign, ok := s.Body.List[0].(*ast.AssignStmt)
	return ok && r.b.Text(s.Cond) == r.b.Text(assign.Lhs[0])+" == nil"
}

// callsSetter matches the call of a library's helper such as AddFinalizer, for
// which only the object that it changes depends on that object.
func (r *rewrite) callsSetter(c inspector.Cursor) bool {
	s, ok := c.Node().(*ast.ExprStmt)
	if !ok {
		return false
	}
	expr, ok := s.X.(*ast.CallExpr)
	if !ok || len(expr.Args) < 2 || !r.Pkg.Entry(expr).Changes(0) || r.Pkg.CallAt(expr).Receiver() != nil {
		return false
	}
	return !slices.ContainsFunc(expr.Args[1:], func(arg ast.Expr) bool { return stmt.Mentions(r.info, r.object.place.Var, c.Child(expr).Child(arg)) })
}
