package heavyhandler

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// A relay finds the handler structs that no informer gets, because the package
// queues the events and calls the struct itself:
//
//	func (q *queued) OnAdd(obj any, _ bool) { q.events <- obj }
//	func (q *queued) work()                 { q.inner.OnAdd(<-q.events, false) }
type relay struct {
	pkg       *callgraph.Package
	callbacks *callback.Result
	pass      *analysis.Pass
	uses      map[*types.Var][]inspector.Cursor // filled on demand
	// What the search for one handler has seen.
	holders map[*types.Var]bool
	callers map[*callgraph.Func]bool
	called  bool
}

// relays reports whether c is called only by the package, and away from the informer's goroutine.
func (r *relay) relays(c callback.Callback) bool {
	switch {
	case c.Kind > kube.OnDelete || c.Registrations > 1:
	case c.Site.ParentEdgeKind() == edge.KeyValueExpr_Value:
		return r.search(func() bool { return r.keeps(c.Site.Parent().Parent()) })
	case c.Func != nil && c.Site == c.Func.Cursor && c.Func.Sig.Recv() != nil:
		return r.search(func() bool { return r.keepsAll(gotype.Deref(c.Func.Sig.Recv().Type())) })
	}
	return false
}

func (r *relay) search(keeps func() bool) bool {
	r.holders, r.callers, r.called = map[*types.Var]bool{}, map[*callgraph.Func]bool{}, false
	return keeps() && r.called
}

// relayed is the fact that a function relays the handlers in these operands.
type relayed struct{ Operands []int }

func (*relayed) AFact()           {}
func (f *relayed) String() string { return fmt.Sprint("relays ", f.Operands) }

func (r *relay) export() {
	for _, f := range r.pkg.Funcs {
		var fact relayed
		for i, v := range f.Operands {
			if f.Obj != nil && f.Obj.Exported() && types.IsInterface(v.Type()) && kube.IsInformerHandler(v.Type()) && r.search(func() bool { return r.holds(v) }) {
				fact.Operands = append(fact.Operands, i)
			}
		}
		if fact.Operands != nil {
			r.pass.ExportObjectFact(f.Obj, &fact)
		}
	}
}

// keepsAll is keeps for every literal of a type that no other package can make.
func (r *relay) keepsAll(t types.Type) bool {
	if named, ok := types.Unalias(t).(*types.Named); !ok || named.Obj().Exported() {
		return false
	}
	for cur := range r.pkg.Root.Preorder((*ast.CompositeLit)(nil)) {
		if in := r.pkg.Enclosing(cur); types.Identical(r.pkg.Info.TypeOf(cur.Node().(ast.Expr)), t) && (in == nil || !in.Test) && !r.keeps(cur) {
			return false
		}
	}
	return true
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
	case edge.CompositeLit_Elts:
		fields, ok := gotype.Deref(r.pkg.Info.TypeOf(parent.Node().(ast.Expr))).Underlying().(*types.Struct)
		return ok && r.holds(fields.Field(i))
	case edge.ValueSpec_Values:
		return r.holds(r.named(parent.Node().(*ast.ValueSpec).Names[i]))
	case edge.AssignStmt_Rhs:
		return r.holds(r.named(parent.Node().(*ast.AssignStmt).Lhs[i]))
	case edge.CallExpr_Args:
		call := r.pkg.CallAt(parent.Node().(*ast.CallExpr))
		return call != nil && r.passes(call, cur.Node().(ast.Expr))
	case edge.SelectorExpr_X:
		expr, _ := parent.Parent().Node().(*ast.CallExpr)
		call := r.pkg.CallAt(expr)
		r.called = true
		return call != nil && expr.Fun == parent.Node() && deliversEvent(call) && !r.isInline(call)
	}
	return false
}

// passes is keeps for an argument.
func (r *relay) passes(call *callgraph.Call, arg ast.Expr) bool {
	if !call.Complete || len(call.List) != 1 {
		return false
	}
	callee := call.List[0]
	at := slices.Index(call.Operands(callee), arg)
	if callee.Func != nil {
		return at >= 0 && r.holds(callee.Func.Operands[at])
	}
	var fact relayed
	r.called = true
	return r.pass.ImportObjectFact(callee.Obj, &fact) && slices.Contains(fact.Operands, at)
}

// deliversEvent is false for a handler's other methods, which may register it.
func deliversEvent(call *callgraph.Call) bool {
	method, ok := call.Callee.(*types.Func)
	return !ok || kube.MethodCallback(method) != 0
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
