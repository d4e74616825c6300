package crash

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A caller is a call that may run a function of this package.
type caller struct {
	*callgraph.Call
	target callgraph.Target
}

func (x *finder) noteCaller(call *callgraph.Call) {
	for _, target := range x.targets(call) {
		if target.Func != nil {
			x.callers[target.Func] = append(x.callers[target.Func], caller{call, target})
		}
	}
}

// targets returns what a call may run, also if it takes that from a table:
//
//	for _, step := range []step{r.claim, r.deploy} {
//		step(ctx, app)
func (x *finder) targets(call *callgraph.Call) []callgraph.Target {
	if len(call.List) > 0 {
		return call.List
	}
	var targets []callgraph.Target
	for _, e := range x.pkg.Entries(call.Expr.Fun) {
		targets = append(targets, x.pkg.Resolve(e).List...)
	}
	return targets
}

// callees returns the functions of this package that a call runs or is given to run.
func (x *finder) callees(call *callgraph.Call) []*callgraph.Func {
	funcs := x.funcArguments(call)
	for _, target := range x.targets(call) {
		if target.Func != nil {
			funcs = append(funcs, target.Func)
		}
	}
	return funcs
}

func (x *finder) funcArguments(call *callgraph.Call) []*callgraph.Func {
	var funcs []*callgraph.Func
	for _, arg := range call.Expr.Args {
		if _, ok := gotype.Core(x.pkg.Info.TypeOf(arg)).(*types.Signature); !ok {
			continue
		}
		if targets := x.pkg.Resolve(arg); targets.Param == nil {
			for _, target := range targets.List {
				if target.Func != nil && len(x.callbacks.For(target.Func)) == 0 {
					funcs = append(funcs, target.Func)
				}
			}
		}
	}
	return funcs
}

// runsInline reports whether a literal is given to a function that calls it before it returns.
func (x *finder) runsInline(literal inspector.Cursor) bool {
	if literal.ParentEdgeKind() != edge.CallExpr_Args {
		return false
	}
	call := x.pkg.CallAt(literal.Parent().Node().(*ast.CallExpr))
	if call == nil {
		return false
	}
	e := kube.Lookup(call.Callee)
	return e.Retries() || e.Root == 0 && slices.ContainsFunc(e.Calls, func(c callgraph.Callback) bool { return c.When < callgraph.Later })
}

// started reports whether the literal f runs as a goroutine.
func (x *finder) started(f *callgraph.Func) bool {
	e, _ := f.Cursor.Parent().Node().(*ast.CallExpr)
	call := x.pkg.CallAt(e)
	return call != nil && kube.Lookup(call.Callee).StartsGoroutine() || slices.ContainsFunc(x.callers[f], func(c caller) bool { return c.Go })
}

// visits returns the call, such as slices.IndexFunc(list, f), that gives the
// elements of its first argument to a parameter of the literal f; or nil.
func (x *finder) visits(f *callgraph.Func, param int) *callgraph.Call {
	if !x.runsInline(f.Cursor) {
		return nil
	}
	call := x.pkg.CallAt(f.Cursor.Parent().Node().(*ast.CallExpr))
	list, ok := gotype.Core(x.pkg.Info.TypeOf(call.Expr.Args[0])).(interface{ Elem() types.Type })
	if !ok || !types.Identical(list.Elem(), f.Sig.Params().At(param).Type()) {
		return nil
	}
	return call
}

// avoids reports whether the constants that c passes keep f away from a place:
//
//	func (c *Controller) handle(obj any, deleted bool) {
//		if !deleted {
//			pod := obj.(*corev1.Pod)
func (x *finder) avoids(c caller, f *callgraph.Func, place ast.Node) bool {
	info := x.pkg.Info
	given := map[*types.Var]constant.Value{}
	for i, e := range c.Operands(c.target) {
		if value := info.Types[e].Value; value != nil && i < len(f.Operands) && len(x.pkg.Stores(f.Operands[i])) == 0 {
			given[f.Operands[i]] = value
		}
	}
	if len(given) == 0 {
		return false
	}
	reached := false
	flow.Problem[struct{}]{
		Node: func(s struct{}, n ast.Node) struct{} {
			reached = reached || n.Pos() <= place.Pos() && place.End() <= n.End()
			return s
		},
		Edge: func(s struct{}, e flow.Edge) (struct{}, bool) {
			if a, b, equal, ok := e.Equality(); ok {
				left, right := given[stmt.Var(info, a)], info.Types[b].Value
				return s, left == nil || right == nil || left.Kind() != right.Kind() || constant.Compare(left, token.EQL, right) == equal
			}
			if e.Kind != flow.If {
				return s, true
			}
			flag := given[stmt.Var(info, e.Cond)]
			return s, flag == nil || constant.BoolVal(flag) == e.Holds
		},
		Join: func(old, _ struct{}) (struct{}, bool) { return old, false },
	}.Solve(f.Graph(), nil)
	return !reached
}

// recovers reports whether f defers a function that stops a panic for good.
func (x *finder) recovers(f *callgraph.Func) bool {
	calls := func(g *callgraph.Func, builtin string) bool {
		return slices.ContainsFunc(g.Calls, func(c *callgraph.Call) bool { return kube.Name(c.Callee) == builtin })
	}
	return slices.ContainsFunc(f.Calls, func(call *callgraph.Call) bool {
		return call.Defer && slices.ContainsFunc(call.List, func(t callgraph.Target) bool {
			return t.Func != nil && calls(t.Func, "recover") && !calls(t.Func, "panic")
		})
	})
}
