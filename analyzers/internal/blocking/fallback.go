package blocking

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"sort"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/flow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/summary"
)

// isFallback reports whether call is a Get that is made only after a cache
// missed, which is rare once the cache is filled:
//
//	pod, err := lister.Get(name)
//	if apierrors.IsNotFound(err) {
//		pod, err = client.Get(ctx, name, options)
func (s *scan) isFallback(call *summary.Call) bool {
	if op, ok := kube.API(call.Callee); !ok || op.Verb != kube.Get || s.pkg.Settings.Strict {
		return false
	}
	if s.misses == nil {
		s.misses = s.afterMisses()
	}
	return s.misses[call]
}

// afterMisses returns the calls of the scanned function that a cache hit does not reach.
func (s *scan) afterMisses() map[*summary.Call]bool {
	misses := map[*summary.Call]bool{}
	if !slices.ContainsFunc(s.in.Calls, s.readsCache) {
		return misses
	}
	for _, call := range s.in.Calls {
		misses[call] = true
	}
	flow.Problem[struct{}]{
		Node: func(state struct{}, _ ast.Node) struct{} { return state },
		Edge: func(state struct{}, e flow.Edge) (struct{}, bool) {
			return state, e.Kind != flow.If || s.onHit(e.Cond).May(e.Holds)
		},
		Join: func(old, _ struct{}) (struct{}, bool) { return old, false },
	}.Solve(s.in.Graph(), func(_ struct{}, n ast.Node) {
		for inner := range ast.Preorder(n) {
			if call, ok := inner.(*ast.CallExpr); ok {
				delete(misses, s.pkg.CallAt(call))
			}
		}
	})
	return misses
}

// onHit returns the value of one test when the cache has the object.
func (r *Result) onHit(cond ast.Expr) flow.Truth {
	switch e := ast.Unparen(cond).(type) {
	case *ast.Ident:
		if r.fromCache(e) {
			return flow.True // exists
		}
	case *ast.CallExpr:
		if len(e.Args) == 1 && kube.IsError(r.pkg.Info.TypeOf(e.Args[0])) && r.fromCache(e.Args[0]) {
			return flow.False // IsNotFound(err)
		}
	case *ast.BinaryExpr:
		if kube.IsError(r.pkg.Info.TypeOf(e.X)) && r.pkg.Info.Types[e.Y].IsNil() && r.fromCache(e.X) {
			return flow.TruthOf(e.Op == token.EQL)
		}
	}
	return flow.Unknown
}

// fromCache reports whether e is a variable that was last set by a Get from a cache.
func (r *Result) fromCache(e ast.Expr) bool {
	id, _ := ast.Unparen(e).(*ast.Ident)
	v, ok := r.pkg.Info.Uses[id].(*types.Var)
	if !ok {
		return false
	}
	stores := r.pkg.Stores(v)
	last := sort.Search(len(stores), func(i int) bool { return stores[i].Value != nil && stores[i].Value.Pos() > id.Pos() }) - 1
	if last < 0 {
		return false
	}
	call, _ := stores[last].Value.(*ast.CallExpr)
	return r.pkg.CallAt(call) != nil && r.readsCache(r.pkg.CallAt(call))
}

func (r *Result) readsCache(call *summary.Call) bool {
	op, ok := kube.API(call.Callee)
	return ok && op.Verb == kube.Get && (op.Client == kube.Lister || op.Client == kube.Runtime && r.readers.receiver(call).kind != live)
}
