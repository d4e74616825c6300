package fix

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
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
}

// A plan is the tasks of the handlers that are registered together. They get one
// queue with one worker, so what ran in order still does, and nothing else waits.
type plan struct {
	registration any
	tasks        []*task
}

// addQueues fills in the results that are still zero. The plans of one file
// make one fix, since they share the queue's type.
func (x *fixer) addQueues(bugs [][]Route, results []Result) {
	var plans []*plan
	byRegistration := map[any]*plan{}
	for i, bug := range bugs {
		if results[i] != (Result{}) {
			continue
		}
		var tasks []*task
		bug[0].Handler.Func.Do(func() { tasks, results[i].NoFix = x.tasksFor(bug, i) })
		for _, t := range tasks {
			key := registrationOf(t.handler)
			if byRegistration[key] == nil {
				byRegistration[key] = &plan{registration: key}
				plans = append(plans, byRegistration[key])
			}
			x.addTask(byRegistration[key], t)
		}
	}
	byFile := map[inspector.Cursor][]*plan{}
	for _, p := range x.soundPlans(plans, results) {
		byFile[fileOf(p.tasks[0].first)] = append(byFile[fileOf(p.tasks[0].first)], p)
	}
	for _, plans := range byFile {
		// With an editor for each file, two files declare the same type. Their
		// fixes then clash, and the later one finds the type of the earlier.
		b := edit.New(x.pass).Fix(plans[0].tasks[0].first)
		plans[0].tasks[0].f.Do(func() { x.writeQueues(b, plans) })
		result := Result{Fix: b.Done("Hand the slow work to a queue"), NoFix: b.Withheld()}
		for _, p := range plans {
			for _, i := range p.bugs() {
				results[i] = result
			}
		}
	}
}

func (p *plan) bugs() (all []int) {
	for _, t := range p.tasks {
		all = append(all, t.bugs...)
	}
	return all
}

// soundPlans returns the plans that do no known harm and fix their bugs whole.
// The bugs of the others get their reason.
func (x *fixer) soundPlans(plans []*plan, results []Result) []*plan {
	drop := func(reason func(*plan) string) {
		plans = slices.DeleteFunc(plans, func(p *plan) bool {
			why := reason(p)
			for _, i := range p.bugs() {
				results[i].NoFix = cmp.Or(results[i].NoFix, why)
			}
			return why != ""
		})
	}
	drop(x.harm)
	for n := -1; n != len(plans); {
		n = len(plans)
		drop(func(p *plan) (why string) {
			for _, i := range p.bugs() {
				why = cmp.Or(why, results[i].NoFix)
			}
			return why
		})
	}
	return plans
}

// longest is the most lines that read well as a literal in a handler.
const longest = 40

// The reasons that are given in several places.
const (
	tooLong      = "most of the handler depends on the work; have it enqueue a key, and move the rest to the worker"
	severalFiles = "the handlers are in several files; have each enqueue a key, and do the work in a worker"
)

// tasksFor returns a task for each route of a bug, or else why there are none.
func (x *fixer) tasksFor(bug []Route, index int) (tasks []*task, why string) {
	for _, r := range bug {
		f := r.Handler.Func
		at, _ := f.Cursor.FindNode(r.Site.Node)
		t := &task{newRegion(f, at), r.Handler, []int{index}}
		switch {
		case len(x.model.Sites(f)) > longest:
			return nil, tooLong
		case !r.Kind.Blocks():
			return nil, "a queue would not make the work lighter; do it in the worker, or add an index"
		case x.Enclosing(at) != f || r.Site.Call != nil && (r.Site.Call.Defer || r.Site.Call.Go || kube.Lookup(r.Site.Call.Callee).StartsGoroutine()):
			return nil, "the work is deferred, or in a goroutine that the handler waits for; move it to a worker by hand"
		case r.Site.Call != nil && x.handsErrorOn(r.Site.Call):
			return nil, "the work's error goes to a function that may act on it; move both to a worker by hand"
		case fileOf(at) != fileOf(bug[0].Handler.Func.Cursor):
			return nil, severalFiles
		case !x.servesOnlyHandlers(f, map[*callgraph.Func]bool{}):
			return nil, "other code calls the handler and waits for its work; give the informer a function that only enqueues"
		}
		if why := x.complete(t); why != "" {
			return nil, why
		}
		tasks = append(tasks, t)
	}
	return tasks, ""
}

// handsErrorOn reports whether a call's error is the argument of a function other than a logger's.
func (x *fixer) handsErrorOn(call *callgraph.Call) bool {
	outer := x.callOf(call.Cursor.Parent().Node())
	return outer != nil && kube.IsError(x.Info.TypeOf(call.Expr)) && !kube.Lookup(outer.Callee).Logs() && kube.Lookup(outer.Callee).Errors == 0
}

func onlyPauses(site blocking.Site) bool {
	return site.Call != nil && kube.Lookup(site.Call.Callee).Clock == kube.Pauses
}

// complete widens a task to all that must go with it, and returns why that cannot go, or "".
func (x *fixer) complete(t *task) string {
	t.grow(x.variablesNeed, x.exitsNeed, x.defersNeed, x.orderNeeds, x.keyNeeds)
	lines := x.pass.Fset.Position(t.End()).Line - x.pass.Fset.Position(t.Pos()).Line + 1
	answers := slices.ContainsFunc(t.exits(x.Info), func(exit inspector.Cursor) bool {
		early, returns := exit.Node().(*ast.ReturnStmt)
		_, last := followersAndReturn(t.last)
		return returns && (last == nil || !slices.EqualFunc(early.Results, last.Results, x.sameAnswer))
	})
	switch {
	case t.f.Sig.Results().Len() > 0 && (answers || x.setsResult(t.region)):
		return fmt.Sprintf("the %s's answer depends on the work; answer from the object or a cache, and do the work where the key is handled", t.handler.Kind)
	case len(x.Pending(t.last)) > 0:
		return "the handler holds a lock during the work; move both to a worker by hand"
	case !slices.ContainsFunc(x.sitesIn(t.region), func(site blocking.Site) bool { return !onlyPauses(site) }):
		return "a queue would only pause in the handler's place; enqueue a key with AddAfter"
	case lines > longest:
		return tooLong
	}
	return ""
}

// sameAnswer reports whether two results are one constant, or both no requests.
func (x *fixer) sameAnswer(a, b ast.Expr) bool {
	isEmpty := func(e ast.Expr) bool {
		literal, ok := e.(*ast.CompositeLit)
		return ok && len(literal.Elts) == 0 || stmt.IsNil(x.Info, e)
	}
	return isEmpty(a) && isEmpty(b) || x.Info.Types[a].Value != nil && x.Info.Types[a].Value == x.Info.Types[b].Value
}

func (x *fixer) setsResult(r *region) bool {
	return slices.ContainsFunc(slices.Collect(r.f.Sig.Results().Variables()), func(v *types.Var) bool {
		return stmt.Assigns(x.Info, v, r.statements()...)
	})
}

// addTask adds t to a plan, as one with the tasks that it overlaps or directly follows.
func (x *fixer) addTask(p *plan, t *task) {
	p.tasks = slices.DeleteFunc(p.tasks, func(old *task) bool {
		next, _ := old.last.NextSibling()
		previous, _ := old.first.PrevSibling()
		joins := old.f == t.f && (old.Pos() < t.End() && t.Pos() < old.End() || next == t.first || previous == t.last)
		if joins {
			t.cover(old.first)
			t.cover(old.last)
			t.bugs = append(t.bugs, old.bugs...)
		}
		return joins
	})
	p.tasks = append(p.tasks, t)
}

func (p *plan) moves(n ast.Node) bool {
	return slices.ContainsFunc(p.tasks, func(t *task) bool { return within(n, t) })
}

// harm returns what is known to go wrong once the tasks run beside what stays in the handlers, or "".
func (x *fixer) harm(p *plan) string {
	moved, callees := state{}, map[*callgraph.Func]bool{}
	for _, t := range p.tasks {
		if why := x.complete(t); why != "" { // it may have been joined with another
			return why
		}
		if fileOf(t.first) != fileOf(p.tasks[0].first) {
			return severalFiles
		}
		own := x.ownError(t)
		for v, u := range x.stateOf(t.f, func(instr ir.Instr) bool { return within(instr.Syntax(), t) }) {
			if own == nil || v != stmt.ErrorOf(x.Info, own) {
				moved.note(v, u)
			}
		}
		for _, site := range x.model.Sites(t.f) {
			callees[site.Call.Only()] = callees[site.Call.Only()] || within(site.Node, t)
		}
	}
	if changed := moved.firstChange(); changed != "" && x.awaited(p.tasks[0].handler) == dataflow.True {
		return fmt.Sprintf("the handler's HasSynced tells that `%s` is filled in; move the work to a worker, and wait for that instead", changed)
	}
	for _, f := range x.siblings[p.registration] {
		stays := func(n ast.Node) bool { return !p.moves(n) && !x.settled[n] }
		sameHelper := func(call *callgraph.Call) bool { return call.Only() != nil && callees[call.Only()] && stays(call.Expr) }
		if slices.ContainsFunc(f.Calls, sameHelper) || slices.ContainsFunc(x.model.Sites(f), func(site blocking.Site) bool { return writes(site) && stays(site.Node) }) {
			return "the work would overtake or trail that of another handler; move both to one worker by hand"
		}
		if shared := moved.firstClash(x.stateOf(f, func(instr ir.Instr) bool { return stays(instr.Syntax()) })); shared != "" {
			return fmt.Sprintf("the work shares `%s` with code that stays in the handlers; move both to one worker by hand", shared)
		}
	}
	return ""
}
