package blocking

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"sort"

	"golang.org/x/tools/go/ast/edge"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
)

// A flag is a value of a bool parameter.
type flag struct {
	Operand int
	Value   bool
}

// sparingFlags returns the arguments with which the scanned function reaches none of its sites:
//
//	func (c *Controller) apply(key string, now bool) {
//		if now {
//			c.write(key)
func (s *scan) sparingFlags() (flags []flag) {
	for i, param := range s.in.Operands {
		if len(s.sites) == 0 || param.Type() != types.Typ[types.Bool] || len(s.pkg.Stores(param)) > 0 {
			continue
		}
		for _, value := range []bool{false, true} {
			reached := s.reachedIf(func(cond ast.Expr) flow.Truth {
				if id, ok := ast.Unparen(cond).(*ast.Ident); ok && s.pkg.Info.Uses[id] == param {
					return flow.TruthOf(value)
				}
				return flow.Unknown
			})
			if !slices.ContainsFunc(s.sites, func(site Site) bool { return site.Call == nil || reached[site.Call] }) {
				flags = append(flags, flag{i, value})
			}
		}
	}
	return flags
}

// spares reports whether one of the operands is a constant that is among the flags.
func (s *scan) spares(flags []flag, operands []ast.Expr) bool {
	return slices.ContainsFunc(flags, func(f flag) bool {
		return f.Operand < len(operands) && flow.Constant(s.pkg.Info, operands[f.Operand]) == flow.TruthOf(f.Value)
	})
}

// isSwitchedOff reports whether call is under an if that tests a false constant.
func (s *scan) isSwitchedOff(call *callgraph.Call) bool {
	for cur := call.Cursor; cur != s.in.Cursor; cur = cur.Parent() {
		if cur.ParentEdgeKind() == edge.IfStmt_Body && flow.Constant(s.pkg.Info, cur.Parent().Node().(*ast.IfStmt).Cond) == flow.False {
			return true
		}
	}
	return false
}

// isFallback reports whether call is the Get that a read-through getter makes
// when its cache misses. An exported one is a cached client to its callers:
//
//	func GetPod(...) (*Pod, error) {
//		pod, err := lister.Get(name)
//		if apierrors.IsNotFound(err) {
//			return client.Get(ctx, name, options)
func (s *scan) isFallback(call *callgraph.Call) bool {
	if op := kube.Lookup(call.Callee).Request; op.Verb != kube.Get || s.pkg.Settings.Strict || !isGetter(s.in) {
		return false
	}
	if s.hits == nil {
		s.hits = s.reachedIf(s.onHit)
	}
	return !s.hits[call]
}

func isGetter(f *callgraph.Func) bool {
	return f.Obj != nil && f.Obj.Exported() && f.Sig.Results().Len() > 0 && kube.IsObject(f.Sig.Results().At(0).Type())
}

// reachedIf returns the calls that the scanned function can reach if its tests come out so.
func (s *scan) reachedIf(outcome func(cond ast.Expr) flow.Truth) map[*callgraph.Call]bool {
	reached := map[*callgraph.Call]bool{}
	flow.Problem[struct{}]{
		Node: func(state struct{}, _ ast.Node) struct{} { return state },
		Edge: func(state struct{}, e flow.Edge) (struct{}, bool) {
			return state, e.Kind != flow.If || outcome(e.Cond).May(e.Holds)
		},
		Join: func(old, _ struct{}) (struct{}, bool) { return old, false },
	}.Solve(s.in.Graph(), func(_ struct{}, n ast.Node) {
		for inner := range ast.Preorder(n) {
			if call, ok := inner.(*ast.CallExpr); ok {
				reached[s.pkg.CallAt(call)] = true
			}
		}
	})
	return reached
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

func (r *Result) readsCache(call *callgraph.Call) bool {
	op := kube.Lookup(call.Callee).Request
	return op.Verb == kube.Get && (op.Client == kube.Lister || op.Client == kube.Runtime && !r.tracer.isReader(r.tracer.receiver(call).sources, kube.APIReader))
}
