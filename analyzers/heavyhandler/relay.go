package heavyhandler

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// A relay finds the handler structs that no informer gets, because the package
// queues the events and calls the struct itself:
//
//	func (q *queued) OnAdd(obj any, _ bool) { q.events <- obj }
//	func (q *queued) work()                 { q.inner.OnAdd(<-q.events, false) }
type relay struct {
	pkg       *callgraph.Package
	callbacks *callback.Result
	uses      map[*types.Var][]inspector.Cursor // filled on demand
	// What the search for one handler has seen.
	holders map[*types.Var]bool
	callers map[*callgraph.Func]bool
	called  bool
}

// relays reports whether c is called only by the package, and away from the informer's goroutine.
func (r *relay) relays(c callback.Callback) bool {
	if c.Kind > kube.OnDelete || c.Registrations > 1 || c.Site.ParentEdgeKind() != edge.KeyValueExpr_Value {
		return false
	}
	r.holders, r.callers, r.called = map[*types.Var]bool{}, map[*callgraph.Func]bool{}, false
	return r.keeps(c.Site.Parent().Parent()) && r.called
}

// keeps reports whether the handler at cur stays in sight, and is never called inline.
func (r *relay) keeps(cur inspector.Cursor) bool {
	parent, i := cur.Parent(), cur.ParentEdgeIndex()
	switch cur.ParentEdgeKind() {
	case edge.ParenExpr_X, edge.UnaryExpr_X, edge.SelectorExpr_Sel:
		return r.keeps(parent)
	case edge.BinaryExpr_X, edge.AssignStmt_Lhs, edge.KeyValueExpr_Key:
		return true
	case edge.KeyValueExpr_Value:
		return r.holds(r.named(parent.Node().(*ast.KeyValueExpr).Key))
	case edge.AssignStmt_Rhs:
		return r.holds(r.named(parent.Node().(*ast.AssignStmt).Lhs[i]))
	case edge.CallExpr_Args:
		call := r.pkg.CallAt(parent.Node().(*ast.CallExpr))
		if call.Only() == nil {
			return false
		}
		callee := call.List[0]
		at := slices.Index(call.Operands(callee), cur.Node().(ast.Expr))
		return at >= 0 && r.holds(callee.Func.Operands[at])
	case edge.SelectorExpr_X:
		expr, _ := parent.Parent().Node().(*ast.CallExpr)
		call := r.pkg.CallAt(expr)
		r.called = true
		return call != nil && expr.Fun == parent.Node() && !r.isInline(call)
	}
	return false
}

func (r *relay) named(e ast.Expr) *types.Var {
	if sel, ok := e.(*ast.SelectorExpr); ok {
		e = sel.Sel
	}
	id, _ := e.(*ast.Ident)
	v, _ := r.pkg.Info.ObjectOf(id).(*types.Var)
	return v
}

// holds is keeps for every use of a variable.
func (r *relay) holds(v *types.Var) bool {
	// Others may register what is exported, and an embedded handler lends its methods.
	if v == nil || v.Exported() || v.Embedded() || v.Kind() == types.ResultVar {
		return false
	}
	if v = v.Origin(); r.holders[v] {
		return true
	}
	r.holders[v] = true
	if r.uses == nil {
		r.uses = map[*types.Var][]inspector.Cursor{}
		for cur := range r.pkg.Root.Preorder((*ast.Ident)(nil)) {
			if used, ok := r.pkg.Info.Uses[cur.Node().(*ast.Ident)].(*types.Var); ok {
				if in := r.pkg.Enclosing(cur); in == nil || !in.Test {
					r.uses[used.Origin()] = append(r.uses[used.Origin()], cur)
				}
			}
		}
	}
	return !slices.ContainsFunc(r.uses[v], func(use inspector.Cursor) bool { return !r.keeps(use) })
}

// isInline reports whether a callback may wait for call.
func (r *relay) isInline(call *callgraph.Call) bool {
	f := call.In
	if call.Go || f.Test || r.callers[f] {
		return false
	}
	r.callers[f] = true
	if len(r.callbacks.For(f)) > 0 {
		return true
	}
	if f.Cursor.ParentEdgeKind() == edge.CallExpr_Fun {
		outer := r.pkg.CallAt(f.Cursor.Parent().Node().(*ast.CallExpr))
		return outer != nil && r.isInline(outer)
	}
	return slices.ContainsFunc(f.Callers, r.isInline)
}
