// Package fix builds heavyhandler's fixes. It takes the smallest that fits:
//
//  1. read from a cache that the handler's owner has (cache.go), or can be given (reader.go);
//  2. enqueue for the worker that already does the work (worker.go);
//  3. hand the slow statements to a new queue (task.go, plan.go, kind.go);
//  4. hand it the whole handlers, where they are registered (whole.go);
//  5. hand it a request alone, if the handler goes on whether or not that fails (plan.go).
package fix

import (
	"go/ast"
	"go/types"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/expect"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A Route is a handler's way to slow work.
type Route struct {
	Handler callback.Callback
	Site    blocking.Site
	blocking.Work
}

// A Result is the fix for all the routes of a bug, or the reason why there is none.
type Result struct {
	Fix   *edit.Fix
	NoFix string
	// At is the slow call that the fix replaces, if that is not a route's own.
	At ast.Node
}

// offer returns the result for a fix, which is zero if that is nil.
func offer(fix *edit.Fix, at ast.Node) Result {
	if fix == nil {
		return Result{}
	}
	return Result{Fix: fix, At: at}
}

// A fixer makes the fixes of one package.
type fixer struct {
	*effects.Package
	pass      *analysis.Pass
	callbacks *callback.Result
	model     *blocking.Result
	editor    *edit.Editor
	tests     *expect.Tests
	// siblings holds the handlers that one informer calls one at a time; see registrationOf.
	siblings map[any][]*callgraph.Func
	// handlerAt holds the package's own handlers, by the expression that registers them.
	handlerAt map[ast.Node]callback.Callback
	// settled holds the slow sites that need no queue: fixed, or forwarding to a site that does.
	settled map[ast.Node]bool
	// served holds the functions that the package's workers call for each item.
	served map[*callgraph.Func][]service
	// closed returns the names of the types that cannot take a queue as a field.
	closed func() map[string]bool
	// stoppable returns the types that may be shut down before the process ends.
	stoppable func() map[*types.Named]bool
	// makesAPIReader reports whether the package calls GetAPIReader, without which no helper need be searched for one.
	makesAPIReader func() bool
}

// All returns a result for each bug. The pass's analyzer must require those of
// packages effects, callback and blocking.
func All(pass *analysis.Pass, bugs [][]Route) []Result {
	if len(bugs) == 0 {
		return nil
	}
	x := &fixer{
		Package: effects.Of(pass), pass: pass, callbacks: callback.Of(pass), model: blocking.Of(pass),
		editor: edit.New(pass), tests: expect.In(pass),
		siblings: map[any][]*callgraph.Func{}, settled: map[ast.Node]bool{}, handlerAt: map[ast.Node]callback.Callback{},
	}
	x.findSiblings()
	x.closed, x.stoppable = sync.OnceValue(x.findClosed), sync.OnceValue(x.findStoppable)
	x.makesAPIReader = sync.OnceValue(x.findAPIReader)
	x.findServices()
	bugs = slices.Clone(bugs)
	for i := range bugs {
		bugs[i] = x.withoutForwards(bugs[i])
	}
	results := make([]Result, len(bugs))
	for i, bug := range bugs {
		results[i] = x.smallFix(bug)
	}
	x.addQueues(bugs, results)
	return results
}

// withoutForwards leaves out the routes that only lead to another, whose fix serves both.
func (x *fixer) withoutForwards(bug []Route) []Route {
	lengths := map[chain.Place]int{}
	for _, r := range bug {
		lengths[r.Chain[0].Place] = len(r.Chain)
	}
	return slices.DeleteFunc(slices.Clone(bug), func(r Route) bool {
		forwards := len(r.Chain) > 1 && lengths[r.Chain[1].Place] == len(r.Chain)-1
		x.settled[r.Site.Node] = forwards
		return forwards
	})
}

// smallFix returns a fix that needs no new queue, or why no fix will do. Its result is zero if a queue may.
func (x *fixer) smallFix(bug []Route) (result Result) {
	if bug[0].IsExcused() || slices.ContainsFunc(bug, func(r Route) bool { return r.Handler.Func == nil }) {
		return Result{NoFix: otherPackage} // nobody is told of what is excused
	}
	tries := []func([]Route) Result{x.readCache, x.giveCache, x.useWorker, x.delayKey}
	for _, try := range tries {
		if bug[0].Handler.Func.Do(func() { result = try(bug) }); result != (Result{}) {
			break
		}
	}
	for _, r := range bug {
		x.settled[r.Site.Node] = result.Fix != nil
	}
	return result
}

// ownerType returns the type of which f is a method, or nil.
func ownerType(f *callgraph.Func) *types.Named {
	if f.Sig.Recv() == nil {
		return nil
	}
	named, _ := types.Unalias(gotype.Deref(f.Sig.Recv().Type())).(*types.Named)
	return named.Origin()
}

func fileOf(c inspector.Cursor) inspector.Cursor {
	for file := range c.Enclosing((*ast.File)(nil)) {
		return file
	}
	return c
}

func within(inner, outer analysis.Range) bool {
	return outer.Pos() <= inner.Pos() && inner.End() <= outer.End()
}

// callOf returns the call that e is, or nil.
func (x *fixer) callOf(e ast.Node) *callgraph.Call {
	if s, ok := e.(*ast.ExprStmt); ok {
		e = s.X
	}
	call, _ := e.(*ast.CallExpr)
	return x.CallAt(call)
}

// dropOrphans deletes the definitions that only the old code used, such as that
// of a context. Kept are the parts of it that the new code repeats.
func (x *fixer) dropOrphans(b *edit.Builder, f *callgraph.Func, old analysis.Range, kept ...ast.Expr) {
	used, orphans := map[*types.Var]bool{}, []*types.Var(nil)
	for id, v := range stmt.Vars(x.Info, f.Outermost().Cursor) {
		switch n := id.Node(); {
		case n.Pos() == v.Pos():
		case !within(n, old) || slices.ContainsFunc(kept, func(e ast.Expr) bool { return e != nil && within(n, e) }):
			used[v] = true
		case !slices.Contains(orphans, v):
			orphans = append(orphans, v)
		}
	}
	for _, v := range orphans {
		name, found := f.Outermost().Cursor.FindByPos(v.Pos(), v.Pos()+1)
		if used[v] || !found || within(name.Node(), old) {
			continue
		}
		switch def, ok := name.Parent().Node().(*ast.AssignStmt); {
		case !ok || !stmt.Listed(name.Parent()):
		case len(def.Lhs) == 1 && x.isPlain(name.Parent()):
			b.Delete(name.Parent())
		case len(def.Lhs) == 2 && kube.IsContext(v.Type()):
			x.dropContext(b, name.Parent(), stmt.Var(x.Info, def.Lhs[1]))
		}
	}
}

// dropContext deletes the definition of a context together with the defer that cancels it.
func (x *fixer) dropContext(b *edit.Builder, def inspector.Cursor, cancel *types.Var) {
	rest := stmt.After(def)
	if len(rest) == 0 || cancel == nil || stmt.Mentions(x.Info, cancel, rest[1:]...) {
		return
	}
	if deferred, ok := rest[0].Node().(*ast.DeferStmt); ok && stmt.Var(x.Info, deferred.Call.Fun) == cancel {
		b.CutLines(def, rest[0])
	}
}

// isPlain reports whether a definition only computes, narrows a client, or makes a context that never ends.
func (x *fixer) isPlain(def inspector.Cursor) bool {
	call := x.callOf(def.Node().(*ast.AssignStmt).Rhs[0])
	return call != nil && (kube.Lookup(call.Callee).Lifetime == kube.NeverEnds || kube.TalksToCluster(x.Info.TypeOf(call.Expr)) && !x.Reads(call.Callee)) ||
		x.Of(def).Lasting(0, def) == ""
}
