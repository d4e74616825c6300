package fix

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// testCalls returns the calls by which tests run a handler, and then go on to look at
// what it has done: those that send an event to what it is registered with, and those of its function.
func (x *fixer) testCalls(h callback.Callback) (events, direct []*callgraph.Call) {
	looksAfter := func(call *callgraph.Call) bool {
		// The test of a map func or a predicate may care for nothing but its answer.
		return h.Func.Sig.Results().Len() == 0 || slices.ContainsFunc(call.In.Calls, func(later *callgraph.Call) bool {
			verb := kube.Lookup(later.Callee).Request.Verb
			return later.Expr.Pos() >= call.Expr.End() && (verb == kube.Get || verb == kube.List)
		})
	}
	for reached, i := []*callgraph.Func{h.Func}, 0; i < len(reached); i++ {
		for _, call := range reached[i].Callers {
			if call.In.Test && looksAfter(call) {
				direct = append(direct, call)
			}
			if !slices.Contains(reached, call.In) { // also a test's helper
				reached = append(reached, call.In)
			}
		}
	}
	if setUp := x.Enclosing(h.Site.Parent()); setUp != nil {
		for _, run := range x.tests.Runs(setUp.Outermost()) {
			for c := range run.In.Cursor.Preorder((*ast.CallExpr)(nil)) {
				if call := x.callOf(c.Node()); call != nil && x.eventOf(call) == h.Kind && looksAfter(call) {
					events = append(events, call)
				}
			}
		}
	}
	return events, direct
}

// eventOf returns the kind of handler that a call such as h.OnAdd(pod, false) or h.AddFunc(pod) runs, or zero.
func (x *fixer) eventOf(call *callgraph.Call) kube.CallbackKind {
	if method, ok := call.Callee.(*types.Func); ok {
		return kube.MethodCallback(method)
	}
	if field, ok := call.Expr.Fun.(*ast.SelectorExpr); ok {
		return kube.FieldCallback(gotype.Deref(x.Info.TypeOf(field.X)), field.Sel.Name)
	}
	return 0
}

// isTested reports whether a test runs a bug's handlers, and may then look at more than
// the field queue, which may be nil.
func (x *fixer) isTested(bug []Route, queue *types.Var) bool {
	looksFurther := func(call *callgraph.Call) bool {
		atQueue := false
		for id := range call.In.Outermost().Cursor.Preorder((*ast.Ident)(nil)) {
			if v, ok := x.Info.Uses[id.Node().(*ast.Ident)].(*types.Var); ok && id.Node().Pos() > call.Expr.End() {
				if atQueue = atQueue || v == queue; kube.TalksToCluster(v.Type()) && !kube.IsQueue(v.Type()) {
					return true
				}
			}
		}
		return !atQueue
	}
	return slices.ContainsFunc(bug, func(r Route) bool { return slices.ContainsFunc(slices.Concat(x.testCalls(r.Handler)), looksFurther) })
}

// awaitingTest returns a test that may look for a task's outcome as soon as the handler returns, or nil.
func (x *fixer) awaitingTest(t *task, used state) *callgraph.Func {
	calls, direct := x.testCalls(t.handler)
	if !t.wraps() {
		calls = append(calls, direct...)
	}
	for _, call := range calls {
		r := newRegion(call.In, call.Cursor)
		view := testView{x, used, map[*types.Var]bool{stmt.Var(x.Info, call.Receiver()): true}}
		// With nothing after the call, a mock or a clean-up does the looking.
		if after := followers(r.last); len(after) == 0 || view.sees(slices.Concat(after, r.loops(), r.defersBefore()), nil) {
			return call.In
		}
	}
	return nil
}

// A testView tells the test that looks only at fields which the work does not use:
//
//	c.podUpdated(old, pod)
//	assert.Len(t, c.recorder.Events, 1)
//
// Any other variable may be a fake that the work uses.
type testView struct {
	*fixer
	used state
	// owners are the variables that hold the handler's receiver.
	owners map[*types.Var]bool
}

// sees reports whether code may see what the work does. It is the body of helper, if that is not nil.
func (v testView) sees(code []inspector.Cursor, helper *callgraph.Func) bool {
	for _, c := range code {
		for call := range c.Preorder((*ast.CallExpr)(nil)) {
			if site := v.callOf(call.Node()); site != nil && v.seesBy(site) {
				return true
			}
		}
		for id, variable := range stmt.Vars(v.Info, c) {
			own := stmt.Declares(variable, code...) || helper != nil && helper.Declares(variable) || kube.IsTestHandle(variable.Type())
			if v.owners[variable] && v.seesThrough(id) || !v.owners[variable] && !own {
				return true
			}
		}
	}
	return false
}

func (v testView) seesBy(call *callgraph.Call) bool {
	helper := call.Only()
	if helper == nil || helper.Parent != nil {
		return kube.Lookup(call.Callee).Work.Blocks()
	}
	if !helper.Test || helper.Cycle != 0 {
		return true
	}
	for i, arg := range call.Expr.Args {
		if owner := stmt.Var(v.Info, arg); owner != nil && v.owners[owner] {
			v.owners[helper.Sig.Params().At(min(i, helper.Sig.Params().Len()-1))] = true
		}
	}
	return v.sees([]inspector.Cursor{helper.Cursor.Child(helper.Body)}, helper)
}

// seesThrough judges one use of the handler's receiver.
func (v testView) seesThrough(owner inspector.Cursor) bool {
	if owner.ParentEdgeKind() == edge.CallExpr_Args {
		call := v.callOf(owner.Parent().Node())
		return call == nil || call.Only() == nil || call.Only().Parent != nil // seesBy looks into the others
	}
	selector, ok := owner.Parent().Node().(*ast.SelectorExpr)
	if !ok {
		return true
	}
	field, ok := v.Info.Uses[selector.Sel].(*types.Var)
	if !ok {
		return true
	}
	_, used := v.used[field.Origin()]
	return used || kube.TalksToCluster(field.Type())
}
