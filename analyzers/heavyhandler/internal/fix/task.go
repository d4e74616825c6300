package fix

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A task is the statements of a handler that go to a new queue:
//
//	if err := c.record(ctx, pod); err != nil {     =>     c.tasks.add(obj, func() error {
//		klog.ErrorS(err, "Cannot record")                      if err := c.record(ctx, pod); err != nil {
//	}                                                              klog.ErrorS(err, "Cannot record")
//	                                                               return err
//	                                                           }
//	                                                           return nil
//	                                                       })
type task struct {
	*region
	handler callback.Callback
	// bugs are those that it fixes, by index.
	bugs []int
	// whole says that it is all of the handler.
	whole bool
	// trails says that what follows it in the handler does not wait for it.
	trails bool
}

// wraps reports whether the task's function stays as it is, and its call goes to the queue.
func (t *task) wraps() bool { return t.whole && t.handler.Site != t.f.Cursor }

// place returns where the task is handed to the queue.
func (t *task) place() inspector.Cursor {
	if t.wraps() {
		return t.handler.Site
	}
	return t.first
}

// longest is the most lines that read well as a literal in a handler.
const longest = 40

func (x *fixer) lines(r analysis.Range) int {
	return x.pass.Fset.Position(r.End()).Line - x.pass.Fset.Position(r.Pos()).Line + 1
}

// tasksFor returns a task for each route of a bug, or else why there are none.
func (x *fixer) tasksFor(bug []Route, index int, trails bool) (tasks []*task, why string) {
	for _, r := range bug {
		f := r.Handler.Func
		at, _ := f.Cursor.FindNode(r.Site.Node)
		t := &task{region: newRegion(f, at), handler: r.Handler, bugs: []int{index}, trails: trails && x.isOptional(r.Site)}
		switch {
		case len(x.model.Sites(f)) > longest:
			return nil, tooLong
		case !r.Kind.Blocks():
			return nil, notBlocking
		case x.Enclosing(at) != f || r.Site.Call != nil && (r.Site.Call.Defer || r.Site.Call.Go || kube.Lookup(r.Site.Call.Callee).StartsGoroutine()):
			return nil, deferred
		case f.HasGoto():
			return nil, jumps
		case r.Site.Call != nil && x.handsErrorOn(r.Site.Call):
			return nil, errorHanded
		case !x.servesOnlyHandlers(f, map[*callgraph.Func]bool{}):
			return nil, otherCallers
		}
		if why := x.complete(t); why != "" {
			return nil, why
		}
		tasks = append(tasks, t)
	}
	return tasks, ""
}

// isOptional reports whether a site is a request whose failure the handler only logs before it goes on.
func (x *fixer) isOptional(site blocking.Site) bool {
	if site.Call == nil || site.Call.Only() != nil || !kube.Lookup(site.Call.Callee).IsRequest() {
		return false
	}
	branch, _ := x.failureBranch(site.Call)
	return branch.Valid() && len(stmt.Exits(x.Info, branch)) == 0 && x.Of(branch).Lasting(effects.Log) == ""
}

// handsErrorOn reports whether a call's error is the argument of a function other than a logger's.
func (x *fixer) handsErrorOn(call *callgraph.Call) bool {
	outer := x.callOf(call.Cursor.Parent().Node())
	return outer != nil && outer != call && kube.IsError(x.Info.TypeOf(call.Expr)) && !kube.Lookup(outer.Callee).Logs() && kube.Lookup(outer.Callee).Errors == 0
}

func onlyPauses(site blocking.Site) bool {
	return site.Call != nil && kube.Lookup(site.Call.Callee).Clock == kube.Pauses
}

// complete widens a task to all that must go with it, and returns why that cannot go, or "".
func (x *fixer) complete(t *task) string {
	exitsNeed := func(r *region) []inspector.Cursor { return x.exitsNeed(r, x.decisiveExits(t)) }
	needs := []func(*region) []inspector.Cursor{x.variablesNeed, exitsNeed, x.defersNeed, x.keyNeeds, x.logsNeed, x.testsNeed, x.lifetimesNeed, x.signalsNeed}
	if !t.trails {
		needs = append(needs, x.orderNeeds)
	}
	t.grow(needs...)
	differs := slices.ContainsFunc(x.decisiveExits(t), func(exit inspector.Cursor) bool {
		early, returns := exit.Node().(*ast.ReturnStmt)
		_, last := followersAndReturn(t.last)
		return returns && (last == nil || !slices.EqualFunc(early.Results, last.Results, x.sameAnswer))
	})
	switch {
	case t.f.Sig.Results().Len() > 0 && (differs || x.setsResult(t.region)):
		return fmt.Sprintf(answers, t.handler.Kind)
	case len(x.Pending(t.first)) > 0, len(x.Pending(t.last)) > 0:
		return holdsLock
	case !slices.ContainsFunc(x.sitesIn(t.region), func(site blocking.Site) bool { return !onlyPauses(site) }):
		return onlyPause
	case x.lines(t) > longest:
		return tooLong
	}
	return ""
}

// decisiveExits returns a task's exits, but for those by which a map func drops
// its requests after a failed write whose own event brings the reconcile:
//
//	if err := r.Update(ctx, backup); err != nil {     in a controller For(&Backup{})
//		return nil
//	}
//	return []reconcile.Request{{NamespacedName: key}}
func (x *fixer) decisiveExits(t *task) []inspector.Cursor {
	exits := t.exits(x.Info)
	for _, site := range x.sitesIn(t.region) {
		if t.handler.Kind != kube.MapFunc || len(t.loops()) > 0 || !x.wakesController(t.handler, site) {
			continue
		}
		if branch, _ := x.failureBranch(site.Call); branch.Valid() {
			exits = slices.DeleteFunc(exits, func(exit inspector.Cursor) bool {
				early, returns := exit.Node().(*ast.ReturnStmt)
				return returns && exit.Parent() == branch && len(early.Results) == 1 && x.isEmpty(early.Results[0])
			})
		}
	}
	return exits
}

// wakesController reports whether a site writes an object of the kind that h's
// controller is for, with no predicate that may hide the change.
func (x *fixer) wakesController(h callback.Callback, site blocking.Site) bool {
	setUp := x.Enclosing(h.Site.Parent())
	if setUp == nil || site.Call == nil || !x.writesCluster(site) {
		return false
	}
	var kinds []types.Type
	for _, call := range setUp.Calls {
		if kube.Lookup(call.Callee).FiltersEvents {
			return false
		} else if kube.Lookup(call.Callee).Reconciles && !slices.ContainsFunc(call.Expr.Args[1:], x.mayHideChange) {
			kinds = append(kinds, x.Info.TypeOf(call.Expr.Args[0]))
		}
	}
	return len(kinds) == 1 && slices.ContainsFunc(x.mentioned(site.Call.Expr), func(v *types.Var) bool {
		return v != nil && kube.TypeName(v.Type()) == kube.TypeName(kinds[0])
	})
}

// mayHideChange reports whether an option for a watch may compare an object
// with its last state. One that is made of tests of a single object cannot:
//
//	builder.WithPredicates(predicate.NewPredicateFuncs(func(obj client.Object) bool {...}))
func (x *fixer) mayHideChange(option ast.Expr) bool {
	if test, ok := x.Info.TypeOf(option).Underlying().(*types.Signature); ok {
		return test.Params().Len() != 1 || !kube.IsObject(test.Params().At(0).Type())
	}
	if v := stmt.Var(x.Info, option); v != nil && v.Kind() == types.LocalVar && len(x.Stores(v)) == 1 {
		// Only an earlier value is followed, or opts = append(opts, ...) would lead round for ever.
		if value := x.Stores(v)[0].Value; value != nil && value.End() <= option.Pos() {
			option = value
		}
	}
	maker, ok := option.(*ast.CallExpr)
	return !ok || len(maker.Args) == 0 || slices.ContainsFunc(maker.Args, x.mayHideChange)
}

// sameAnswer reports whether two results are one constant or variable, or both no requests.
func (x *fixer) sameAnswer(a, b ast.Expr) bool {
	if v := stmt.Var(x.Info, a); v != nil {
		return v == stmt.Var(x.Info, b) && v.Kind() == types.LocalVar // a task that sets it takes in its uses
	}
	return x.isEmpty(a) && x.isEmpty(b) || x.Info.Types[a].Value != nil && x.Info.Types[a].Value == x.Info.Types[b].Value
}

func (x *fixer) isEmpty(e ast.Expr) bool {
	literal, ok := e.(*ast.CompositeLit)
	return ok && len(literal.Elts) == 0 || stmt.IsNil(x.Info, e)
}

func (x *fixer) setsResult(r *region) bool {
	return slices.ContainsFunc(slices.Collect(r.f.Sig.Results().Variables()), func(v *types.Var) bool {
		return stmt.Assigns(x.Info, v, r.statements()...)
	})
}
