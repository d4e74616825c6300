package fix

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
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// useWorker hands the work to the worker that already does the same:
//
//	if err := c.sync(ctx, key); err != nil {     =>     c.queue.Add(key)
//		utilruntime.HandleError(err)
//	}
func (x *fixer) useWorker(bug []Route) Result {
	var calls []*callgraph.Call
	for _, r := range bug {
		ways := x.ways(r)
		i := slices.IndexFunc(ways, func(call *callgraph.Call) bool { return len(x.served[call.Only()]) == 1 })
		if i < 0 || slices.ContainsFunc(ways[:i+1], func(call *callgraph.Call) bool { return call.In.Sig.Results().Len() > 0 }) {
			return Result{}
		}
		if !slices.Contains(calls, ways[i]) {
			calls = append(calls, ways[i])
		}
	}
	b := x.editor.Fix(calls[0].Cursor)
	for _, call := range calls {
		if !x.enqueueInstead(b, call, bug) {
			return Result{}
		}
	}
	for _, r := range bug {
		if !x.mayOvertake(b, r.Handler, bug, calls) {
			return Result{}
		}
	}
	return offer(b.Done("Enqueue the key for the existing worker"), calls[0].Expr)
}

// enqueueInstead replaces a call, with the code that deals with its error.
func (x *fixer) enqueueInstead(b *edit.Builder, call *callgraph.Call, bug []Route) bool {
	s, r := x.served[call.Only()][0], newRegion(call.In, call.Cursor)
	r.grow(x.variablesNeed)
	owner, ok := ast.Unparen(call.Expr.Fun).(*ast.SelectorExpr)
	if !ok || call.In.HasGoto() || len(call.Expr.Args) != len(s.args) || !x.onlyDoes(r, call, s.queue) || !x.isReady(s.queue, bug) || x.isTested(bug, s.queue) {
		return false
	}
	if field, _, _ := types.LookupFieldOrMethod(x.Info.TypeOf(owner.X), true, x.Types, s.queue.Name()); field != s.queue {
		return false
	}
	key, kept := x.keyText(b, call, s, bug)
	if key == "" {
		return false
	}
	x.dropOrphans(b, call.In, r, append(kept, owner.X)...)
	b.Replace(r, fmt.Sprintf("%s%s.%s.Add(%s)", b.Comments(r), b.Text(owner.X), s.queue.Name(), key))
	after := x.Of(followers(r.last)...)
	if after.Has(effects.Log) {
		b.Unsafe(loggedAsDone)
	}
	if after.Has(effects.Enqueue) {
		b.Unsafe(keysFollow)
	}
	if !s.alone {
		b.Unsafe(workerDoes)
	}
	if slices.Contains(s.args, theObject) {
		b.Unsafe(cachedObject)
	}
	if changed := x.stateOf(call.Only(), everything).firstChange(); changed != "" {
		b.Unsafe(fmt.Sprintf(onceEach, changed))
	}
	return true
}

// onlyDoes reports whether a region makes the call whenever it runs, and besides
// only logs or retries by the queue; and whether nothing around it depends on its being done.
func (x *fixer) onlyDoes(r *region, call *callgraph.Call, queue *types.Var) bool {
	for c := call.Cursor; c != r.first; c = c.Parent() {
		if !slices.Contains([]edge.Kind{edge.ExprStmt_X, edge.AssignStmt_Rhs, edge.IfStmt_Init, edge.CallExpr_Args}, c.ParentEdgeKind()) {
			return false
		}
	}
	statements := r.statements()
	rest := x.OfInstrs(x.Lower(r.f), func(instr ir.Instr) bool {
		other, isCall := instr.(*ir.Call)
		own := x.isArgumentOrCall(instr, call) || isCall && requeues(other, queue)
		return effects.In(instr, statements...) && !own
	})
	after := x.Of(followers(r.last)...)
	return rest.Lasting(effects.Log, r.f.Cursor) == "" && after.Lasting(effects.Log|effects.Enqueue, r.f.Cursor) == "" &&
		len(x.Pending(r.last)) == 0 && !slices.ContainsFunc(r.defersBefore(), x.doesMoreThanCancel) && !r.leavesLoop(x.Info)
}

// doesMoreThanCancel reports whether a defer does anything but cancel a context.
func (x *fixer) doesMoreThanCancel(deferred inspector.Cursor) bool {
	return kube.TypeName(x.Info.TypeOf(deferred.Node().(*ast.DeferStmt).Call.Fun)) != "context.CancelFunc"
}

// isArgumentOrCall reports whether instr is the call, or makes its key, or a context for it that never ends.
func (x *fixer) isArgumentOrCall(instr ir.Instr, call *callgraph.Call) bool {
	other, isCall := instr.(*ir.Call)
	return slices.ContainsFunc(call.Expr.Args, func(arg ast.Expr) bool {
		return within(instr.Syntax(), arg) && (!kube.IsContext(x.Info.TypeOf(arg)) || isCall && kube.Lookup(other.Callee).Lifetime == kube.NeverEnds)
	}) || isCall && other.Site == call
}

// requeues reports whether a call puts something back in the queue after a failure.
func requeues(call *ir.Call, queue *types.Var) bool {
	if kube.Lookup(call.Callee).Queue != kube.Enqueues {
		return false
	}
	field, ok := call.Operands[0].(*ir.Field)
	return ok && field.Field == queue && !kube.AddsAtOnce(call.Callee)
}

// isReady reports whether the queue exists before the handlers are registered.
// One that Run makes may still be nil when the first event comes.
func (x *fixer) isReady(queue *types.Var, bug []Route) bool {
	return !slices.ContainsFunc(x.Stores(queue), func(store callgraph.Store) bool {
		return !store.Test && store.In != nil && store.Value != nil && slices.ContainsFunc(bug, func(r Route) bool {
			if x.Enclosing(r.Handler.Site.Parent()) == store.In {
				return store.Value.Pos() > r.Handler.Site.Node().Pos()
			}
			return store.In.Sig.Recv() != nil
		})
	})
}

// keyText returns the item for which the worker repeats a call, or "". It also returns the arguments that this uses.
func (x *fixer) keyText(b *edit.Builder, call *callgraph.Call, s service, bug []Route) (string, []ast.Expr) {
	given := map[meaning]ast.Expr{}
	for i, arg := range call.Expr.Args {
		given[s.args[i]] = arg
	}
	delete(given, anyContext)
	item := kube.QueueItem(s.queue.Type())
	name := func(maker string, args ...ast.Expr) (string, []ast.Expr) {
		var texts []string
		for _, arg := range args {
			texts = append(texts, b.Text(arg))
		}
		switch text := b.Qualify(call.Cursor, kube.CachePath, maker) + "(" + strings.Join(texts, ", ") + ")"; {
		case kube.TypeName(item) == kube.CachePath+".ObjectName":
			return text, args
		case types.AssignableTo(types.Typ[types.String], item):
			return text + ".String()", args
		case isNamePair(item) && len(args) == 2:
			return fmt.Sprintf("%s{Namespace: %s, Name: %s}", b.Type(call.Cursor, item), texts[0], texts[1]), args
		case isNamePair(item):
			return text + ".AsNamespacedName()", args
		}
		return "", nil
	}
	switch key, object := given[theKey], given[theObject]; {
	case len(given) == 0:
		return x.fixedKey(b, call, s.queue), nil
	case len(given) == 1 && key != nil && types.AssignableTo(x.Info.TypeOf(key), item):
		return b.Text(key), []ast.Expr{key}
	case len(given) == 2 && given[theName] != nil:
		return name("NewObjectName", given[theNamespace], given[theName])
	case len(given) == 1 && object != nil && x.eventObject(call, object, bug) != nil:
		return name("MetaObjectToName", x.eventObject(call, object, bug))
	}
	return "", nil
}

// fixedKey returns the text of the constant that the package adds to a queue whose worker needs no key, or "".
func (x *fixer) fixedKey(b *edit.Builder, at *callgraph.Call, queue *types.Var) string {
	for _, f := range x.Funcs {
		for _, add := range f.Calls {
			if f.Test || !kube.AddsAtOnce(add.Callee) || x.Info.Uses[nameIn(add.Receiver())] != queue {
				continue
			}
			switch key := add.Expr.Args[0].(type) {
			case *ast.BasicLit:
				return key.Value
			case *ast.Ident:
				if constant, ok := x.Info.Uses[key].(*types.Const); ok && b.Lookup(at.Cursor, key.Name) == constant {
					return key.Name
				}
			}
		}
	}
	return ""
}

// eventObject returns e, or what it is a copy of, if that is the object that an
// add or an update brings, as the cache holds it.
func (x *fixer) eventObject(call *callgraph.Call, e ast.Expr, bug []Route) ast.Expr {
	if copying := x.callOf(e); copying != nil && kube.Lookup(copying.Callee).Copy == kube.Deep {
		e = copying.Receiver()
	}
	roles := x.callbacks.For(call.In)
	for _, r := range bug {
		roles = append(slices.Clip(roles), x.callbacks.For(r.Handler.Func)...)
	}
	value := e
	if v := stmt.Var(x.Info, e); v != nil && len(x.Stores(v)) == 1 {
		value = x.Stores(v)[0].Value
	}
	if len(roles) == 0 || slices.ContainsFunc(roles, func(c callback.Callback) bool { return c.Kind > kube.OnUpdate }) {
		return nil
	}
	from, _ := access.Of(x.Info, value)
	before := x.OfInstrs(x.Lower(call.In), func(instr ir.Instr) bool { return instr.Syntax().End() <= call.Expr.Pos() })
	if from != (access.Path{Var: newestParam(roles[0], call.In)}) || before.Lasting(effects.Log|effects.Exit, call.In.Cursor) != "" {
		return nil
	}
	return e
}

// mayOvertake judges that the worker's call now comes after what the handlers
// registered with h do for later events. It returns false if that is known to do harm.
func (x *fixer) mayOvertake(b *edit.Builder, h callback.Callback, bug []Route, calls []*callgraph.Call) bool {
	isFixed := func(n ast.Node) bool {
		return x.settled[n] || slices.ContainsFunc(bug, func(r Route) bool { return r.Site.Node == n })
	}
	for _, f := range x.siblings[x.registrationOf(h)] {
		if slices.ContainsFunc(x.model.Sites(f), func(site blocking.Site) bool { return writes(site) && !isFixed(site.Node) }) {
			return false
		}
		rest := x.OfInstrs(x.Lower(f), func(instr ir.Instr) bool {
			call, ok := instr.(*ir.Call)
			return !isFixed(instr.Syntax()) && (!ok || kube.Lookup(call.Callee).Lifetime != kube.NeverEnds)
		})
		if what := rest.Lasting(effects.Log|effects.Enqueue|effects.Exit, f.Cursor); what != "" {
			b.Unsafe(fmt.Sprintf(reliesOnWork, what))
		}
	}
	awaited := x.awaited(h)
	if awaited.May(true) {
		b.Unsafe(takenAsDone)
	}
	return awaited.May(false) || !slices.ContainsFunc(calls, func(call *callgraph.Call) bool {
		return x.stateOf(call.Only(), everything).firstChange() != ""
	})
}

// delayKey has the queue wait in place of the handler:
//
//	time.Sleep(delay)     =>     c.queue.AddAfter(key, delay)
//	c.queue.Add(key)
func (x *fixer) delayKey(bug []Route) Result {
	sleep := bug[0].Site.Call
	if len(bug) > 1 || sleep == nil || kube.Lookup(sleep.Callee).Clock != kube.Pauses || !stmt.Listed(sleep.Cursor.Parent()) || x.isTested(bug, nil) {
		return Result{}
	}
	pause := sleep.Cursor.Parent()
	rest := followers(pause)
	if len(rest) != 1 {
		return Result{}
	}
	add := x.callOf(rest[0].Node())
	if add == nil || add.Receiver() == nil || !kube.AddsAtOnce(add.Callee) {
		return Result{}
	}
	b := x.editor.Fix(pause)
	delayed := fmt.Sprintf("%s.AddAfter(%s, %s)", b.Text(add.Receiver()), b.Text(add.Expr.Args[0]), b.Text(sleep.Expr.Args[0]))
	if pause.Parent() != rest[0].Parent() { // it pauses under a condition
		b.Replace(pause.Node(), delayed+"\nreturn")
	} else {
		b.Delete(pause)
		b.Replace(add.Expr, delayed)
	}
	b.Unsafe(spacesOut)
	return offer(b.Done("Enqueue the key with a delay"), nil)
}
