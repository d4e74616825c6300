package datapanic

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/crash"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/taint"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// An exit is a way to give up the work on an object.
type exit struct {
	// scope is the function or loop that the last of the lines leaves.
	scope inspector.Cursor
	lines []string
}

// leave returns the statements by which a function gives up its work at a
// place, and hands the error err to whatever can report it or try again.
func (r *rewrite) leave(at inspector.Cursor, err string) string {
	f := r.pkg.Enclosing(at)
	if r.edited[f] = true; f.Test {
		return r.failTest(at, err)
	}
	way := exit{scope: f.Cursor}
	returnsError := edit.ReturnsError(r.info, at)
	switch root, isRoot := r.callbacks.RootOf(f); {
	case r.inService(f, at) && (!returnsError || r.crash.Cause != taint.Event): // an Error event ends its watch anyway
		way = r.leaveRound(f, at, err)
	case returnsError:
		r.proveCallers(f)
		if root.Kind == kube.RootReconcile && r.failsToGetOwn(f, at) {
			err = r.Member(at, kube.IgnoreNotFound) + "(" + r.wrapping(at, err) + ")"
		}
		way.lines = []string{r.Return(at, err)}
	case isRoot:
		way = r.leaveRoot(root, at, err)
	case r.cannotGrow(f) == "" && !r.skipsFailures(f, at):
		way.lines = []string{r.growingReturn(f, at, err)}
	default:
		if way = r.likeOthers(f, at, err); way.lines == nil {
			r.Withhold(r.cannotGrow(f))
		}
	}
	if way.lines == nil {
		r.Withhold(noWayOut)
		return ""
	}
	r.proveSkipped(f, at, way)
	return strings.Join(slices.Insert(way.lines, len(way.lines)-1, r.releases(at, way)...), "\n")
}

// failTest is leave for a test, which the panic has failed so far.
func (r *rewrite) failTest(at inspector.Cursor, err string) string {
	for f := r.pkg.Enclosing(at); f != nil; f = f.Parent {
		for _, t := range f.Operands {
			if fatal, _, _ := types.LookupFieldOrMethod(t.Type(), true, nil, "Fatal"); fatal != nil && kube.IsTestHandle(t.Type()) && r.Lookup(at, t.Name()) == t {
				return t.Name() + ".Fatal(" + err + ")"
			}
		}
		if f.Cursor.Parent().ParentEdgeKind() == edge.GoStmt_Call {
			break // Fatal would end only that goroutine
		}
	}
	return "panic(" + err + ")"
}

// failsToGetOwn reports whether a Reconcile crashes at a place because its first request
// has failed, which gets the object that it is called for. A deleted one is then no error.
func (r *rewrite) failsToGetOwn(f *callgraph.Func, at inspector.Cursor) bool {
	var requests []*callgraph.Call
	for _, call := range f.Calls {
		switch entry := kube.Lookup(call.Callee); {
		case call.Expr.Pos() >= at.Node().End():
		case entry.Reason == kube.NotFound:
			return false
		case entry.IsRequest():
			requests = append(requests, call)
		}
	}
	if r.crash.Cause != taint.Errors || r.crash.In != f || len(requests) != 1 || kube.Lookup(requests[0].Callee).Request.Verb != kube.Get {
		return false
	}
	get := r.pkg.Call(requests[0].Cursor)
	return get != nil && slices.ContainsFunc(get.Args, namesOwn)
}

// namesOwn reports whether a key is the request's, or has the request's name.
func namesOwn(key ir.Value) bool {
	if literal, ok := ir.Origin(key).(*ir.Composite); ok {
		return slices.ContainsFunc(literal.Entries, func(e ir.Entry) bool { return namesOwn(e.Value) })
	}
	root, steps := ir.PathOf(ir.Origin(key))
	return root != nil && kube.IsReconcileRequest(root.Type()) && !steps.EndsIn(".Namespace")
}

// leaveRoot is leave for a function that has nobody to return an error to.
func (r *rewrite) leaveRoot(root callback.Root, at inspector.Cursor, err string) exit {
	f := root.Func
	logged := func(scope inspector.Cursor, jump string) exit { return exit{scope, []string{r.logged(at, err), jump}} }
	status := func() string { return r.Qualify(at, "net/http", "StatusInternalServerError") }
	results := f.Sig.Results().Len()
	loop, inLoop := r.loopOverObjects(f, at)
	if r.crash.Cause == taint.Errors && root.Kind == kube.RootCallback {
		r.Unsafe(notRepeated)
	}
	switch hasObject := r.crash.Cause != taint.Tombstone && r.crash.Cause != taint.Emptied; {
	case hasObject && r.is(f, kube.Filter) && !inLoop:
		r.Unsafe(filteredOut)
	case hasObject && r.is(f, kube.OnUpdate) && r.crash.Cause != taint.Errors && r.readsOld(f, at):
		r.Unsafe(oldIsBad)
	}
	switch {
	case r.is(f, kube.OnAdd, kube.OnUpdate, kube.OnDelete, kube.OnEvent, kube.EventHandler) && results == 0 && !inLoop:
		return logged(f.Cursor, "return")
	case r.is(f, kube.Filter) && !inLoop:
		return logged(f.Cursor, "return false")
	}
	r.Unsafe(objectSkipped)
	switch {
	case root.Kind == kube.RootWorker:
		return r.requeue(f, at, r.logged(at, err))
	case root.Kind == kube.RootHTTP && r.Lookup(at, f.Sig.Params().At(0).Name()) == f.Sig.Params().At(0):
		reply := fmt.Sprintf("%s(%s, %s, %s)", r.Qualify(at, "net/http", "Error"), f.Sig.Params().At(0).Name(), r.errorText(at, err), status())
		return exit{f.Cursor, []string{reply, "return"}}
	case root.Kind == kube.RootWebhook && results == 1:
		return exit{f.Cursor, []string{fmt.Sprintf("return %s(%s, %s)", r.Qualify(at, kube.AdmissionPath, "Errored"), status(), err)}}
	case r.is(f, kube.Predicate, kube.Filter), root.Kind == kube.RootHTTP:
	case inLoop:
		return logged(loop, "continue")
	case r.is(f, kube.MapFunc):
		return logged(f.Cursor, "return nil")
	case root.Kind == kube.RootUntil:
		return logged(f.Cursor, "return")
	}
	return exit{}
}

// readsOld reports whether an update handler has looked at the old object by the end of a place.
func (x *fixer) readsOld(f *callgraph.Func, at inspector.Cursor) bool {
	return slices.ContainsFunc(append(before(f.Cursor, at), at), func(statement inspector.Cursor) bool {
		return stmt.Mentions(x.info, f.Sig.Params().At(0), statement)
	})
}

func (r *rewrite) logged(at inspector.Cursor, err string) string {
	return r.Qualify(at, kube.UtilRuntimePath, "HandleError") + "(" + err + ")"
}

// before returns the statements inside scope that run before at on every path to it.
func before(scope, at inspector.Cursor) (statements []inspector.Cursor) {
	for ; at != scope; at = at.Parent() {
		if stmt.Listed(at) {
			statements = append(stmt.Before(at), statements...)
		}
	}
	return statements
}

// inService reports whether at is in a loop of f that is meant to run for as
// long as the process. To return from there would stop the good objects too.
func (x *fixer) inService(f *callgraph.Func, at inspector.Cursor) bool {
	for loop, ok := innermostLoop(f, at); ok; loop, ok = innermostLoop(f, loop) {
		if x.serves(f, loop, at) {
			return true
		}
	}
	return false
}

func (x *fixer) serves(f *callgraph.Func, loop, at inspector.Cursor) bool {
	lowered := x.pkg.Lower(f)
	return slices.ContainsFunc(lowered.Loops, func(l *ir.Loop) bool { return l.Syntax == loop.Node() && crash.Serves(lowered, l) }) ||
		slices.ContainsFunc(before(loop, at), func(statement inspector.Cursor) bool { return x.takes(statement) != nil })
}

// leaveRound is leave inside a service's loop, which goes on with the next object, event or tick.
func (r *rewrite) leaveRound(f *callgraph.Func, at inspector.Cursor, err string) exit {
	r.Unsafe(objectSkipped)
	loop, overObjects := r.loopOverObjects(f, at)
	switch root, _ := r.callbacks.RootOf(f); {
	case root.Kind == kube.RootWorker:
		return r.requeue(f, at, r.logged(at, err))
	case overObjects || r.waits(loop, at):
		return exit{loop, []string{r.logged(at, err), "continue"}}
	}
	r.Withhold(skipsPause)
	return exit{}
}

// waits reports whether each round of a loop blocks on the way to at, so that
// to skip the rest of it cannot make the loop spin.
func (x *fixer) waits(loop, at inspector.Cursor) bool {
	if each, ok := loop.Node().(*ast.RangeStmt); ok {
		_, isChannel := gotype.Core(x.info.TypeOf(each.X)).(*types.Chan)
		return isChannel
	}
	for _, statement := range append(before(loop, at), slices.Collect(at.Enclosing((*ast.SelectStmt)(nil)))...) {
		choice, ok := statement.Node().(*ast.SelectStmt)
		if ok && loop.Contains(statement) && !slices.ContainsFunc(choice.Body.List, x.mayNotBlock) {
			return true
		}
	}
	return false
}

// mayNotBlock reports whether a clause of a select is its default, or takes
// events from a watch without asking whether that has ended.
func (x *fixer) mayNotBlock(clause ast.Stmt) bool {
	comm := clause.(*ast.CommClause).Comm
	assign, ok := comm.(*ast.AssignStmt)
	return comm == nil || ok && len(assign.Lhs) == 1 && kube.IsEvent(x.info.TypeOf(assign.Rhs[0]))
}

func (x *fixer) is(f *callgraph.Func, kinds ...kube.CallbackKind) bool {
	return slices.ContainsFunc(x.callbacks.For(f), func(cb callback.Callback) bool { return slices.Contains(kinds, cb.Kind) })
}

// innermostLoop returns the loop of f that a continue at a place would go on with.
func innermostLoop(f *callgraph.Func, at inspector.Cursor) (inspector.Cursor, bool) {
	for around := range at.Parent().Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil), (*ast.FuncLit)(nil), (*ast.FuncDecl)(nil)) {
		return around, around != f.Cursor
	}
	return at, false
}

// loopOverObjects returns the innermost loop if it serves one object or event after another.
func (x *fixer) loopOverObjects(f *callgraph.Func, at inspector.Cursor) (inspector.Cursor, bool) {
	loop, ok := innermostLoop(f, at)
	each, isRange := loop.Node().(*ast.RangeStmt)
	if !ok || !isRange {
		return loop, false
	}
	over := x.info.TypeOf(each.X)
	return loop, kube.IsWatchChannel(over) || kube.IsObject(gotype.Elem(over))
}
