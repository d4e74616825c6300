package fix

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A service is a worker's call of a function for every item of its queue.
type service struct {
	queue *types.Var // a field of the function's receiver
	args  []meaning
	// alone says that the worker does no other slow work for the item.
	alone bool
}

// A meaning is what a worker's value is to the item that it took.
type meaning int

const (
	unrelated meaning = iota
	anyContext
	theOwner // of the queue
	theKey
	theNamespace
	theName
	theObject // from a cache, under that key
)

func (x *fixer) findServices() {
	x.served = map[*callgraph.Func][]service{}
	for _, root := range x.callbacks.Roots {
		if root.Kind != kube.RootCallback && slices.ContainsFunc(root.Func.Calls, func(call *callgraph.Call) bool {
			return kube.Lookup(call.Callee).Queue == kube.Dequeues
		}) {
			t := &itemTrace{fixer: x, meanings: map[*ir.Var]meaning{}, seen: map[*callgraph.Func]bool{}}
			root.Func.Do(func() { t.follow(root.Func, true) })
		}
	}
	for _, f := range x.Funcs {
		for _, call := range f.Calls {
			if method, s := x.pairedBy(call); method != nil && !f.Test && !slices.ContainsFunc(x.served[method], func(old service) bool { return old.queue == s.queue }) {
				x.served[method] = append(x.served[method], s)
			}
		}
	}
}

// pairedBy returns the service that a call sets up with a worker which several
// queues share. The method is nil if there is none.
//
//	go runWorker(ctx, c.podQueue, c.syncPod)
func (x *fixer) pairedBy(call *callgraph.Call) (method *callgraph.Func, s service) {
	var queues, methods []*ast.SelectorExpr
	for _, arg := range call.Expr.Args {
		if member, ok := arg.(*ast.SelectorExpr); ok && stmt.Var(x.Info, member.X) != nil {
			if _, isMethod := x.Info.Uses[member.Sel].(*types.Func); isMethod {
				methods = append(methods, member)
			} else if kube.IsQueue(x.Info.TypeOf(member)) {
				queues = append(queues, member)
			}
		}
	}
	if len(queues) != 1 || len(methods) != 1 || stmt.Var(x.Info, queues[0].X) != stmt.Var(x.Info, methods[0].X) {
		return nil, s
	}
	fn := x.Info.Uses[methods[0].Sel].(*types.Func)
	s.queue = x.Info.Uses[queues[0].Sel].(*types.Var)
	for param := range fn.Signature().Params().Variables() {
		if isContext(param) {
			s.args = append(s.args, anyContext)
		} else if item := kube.QueueItem(s.queue.Type()); item != nil && types.AssignableTo(param.Type(), item) && !slices.Contains(s.args, theKey) {
			s.args = append(s.args, theKey)
		} else {
			return nil, s
		}
	}
	// What takes a key and cannot fail may as well be a handler, which fills the queue.
	if results := fn.Signature().Results(); results.Len() == 0 || !kube.IsError(results.At(results.Len()-1).Type()) {
		return nil, s
	}
	return x.FuncOf(fn.Origin()), s
}

// An itemTrace follows the items of one queue through its worker.
type itemTrace struct {
	*fixer
	queue    *types.Var
	meanings map[*ir.Var]meaning
	seen     map[*callgraph.Func]bool
}

// follow goes through f for as long as there is one way only, if nothing fails.
func (t *itemTrace) follow(f *callgraph.Func, alone bool) {
	t.seen[f] = true
	success := dataflow.Supposition{Result: succeeds, Test: func(op *ir.Op) dataflow.Truth {
		if op.Kind == ir.Is {
			return dataflow.True
		}
		return 0
	}}
	trace := success.Solve(t.Lower(f), dataflow.NewBudget(f))
	for _, instr := range trace.Instrs {
		switch instr := instr.(type) {
		case *ir.Branch:
			if t.queue != nil && trace.Before(instr).Truth(instr.Cond) == dataflow.Unknown {
				return
			}
		case *ir.Assign:
			if to, ok := instr.To.(*ir.Local); ok {
				t.meanings[to.Var] = t.meaning(instr.From)
			}
		case *ir.Call:
			t.noteResults(instr)
			if t.queue != nil && instr.Mode == ir.Direct && instr.Via == nil && instr.Site.Only() != nil {
				t.enter(f, instr, alone)
			}
		}
	}
}

// succeeds supposes that no call fails, and that no queue is shut down.
func succeeds(call *ir.Call, i int, known dataflow.Known) dataflow.Holding {
	switch entry := kube.Lookup(call.Callee); {
	case kube.IsError(call.Results[i].Type), entry.Request.Client == kube.Lister && i > 0:
		return dataflow.True.As(call.Results[i].Type)
	case entry.Queue == kube.Dequeues && i > 0:
		return dataflow.Zero
	case entry.Errors == kube.TestsOther && known.Truth(call.Args[0]) == dataflow.True:
		return dataflow.Zero
	}
	return dataflow.Anything
}

func (t *itemTrace) enter(in *callgraph.Func, call *ir.Call, alone bool) {
	callee := call.Site.Only()
	operands := t.Lower(in).OperandsOf(call, call.List[0])
	if t.seen[callee] || callee.Parent == nil && (callee.Sig.Recv() == nil || t.meaning(operands[0]) != theOwner) {
		return
	}
	for i, v := range operands {
		t.meanings[t.Lower(callee).Operands[i]] = t.meaning(v)
	}
	s := service{queue: t.queue, alone: alone && !slices.ContainsFunc(t.model.Sites(in), func(site blocking.Site) bool {
		return site.Call != call.Site && len(site.Works) > 0
	})}
	for _, arg := range call.Args {
		s.args = append(s.args, t.meaning(arg))
	}
	// Without its namespace, a name is that of any number of objects.
	if !slices.Contains(s.args, unrelated) && slices.Contains(s.args, theName) == slices.Contains(s.args, theNamespace) {
		t.served[callee] = append(t.served[callee], s)
	}
	t.follow(callee, s.alone)
}

func (t *itemTrace) noteResults(call *ir.Call) {
	entry, last := kube.Lookup(call.Callee), unrelated
	if len(call.Operands) > 0 {
		last = t.meaning(call.Operands[len(call.Operands)-1])
	}
	switch {
	case entry.Queue == kube.Dequeues && t.queue == nil:
		field, ok := call.Operands[0].(*ir.Field)
		root, _ := ir.PathOf(call.Operands[0])
		if owner, isLocal := root.(*ir.Local); ok && isLocal {
			t.queue, t.meanings[owner.Var], t.meanings[call.Results[0]] = field.Field, theOwner, theKey
		}
	case entry.Informer == kube.SplitsKey && last == theKey:
		t.meanings[call.Results[0]], t.meanings[call.Results[1]] = theNamespace, theName
	case entry.Request.Client == kube.Lister && entry.Request.Verb == kube.Get && (last == theKey || last == theName),
		entry.Copy == kube.Deep && last == theObject && len(call.Results) > 0:
		t.meanings[call.Results[0]] = theObject
	}
}

// isNamePair reports whether t is a key that consists of a namespace and a name.
func isNamePair(t types.Type) bool {
	return kube.TypeName(t) == kube.CachePath+".ObjectName" || kube.TypeName(t) == kube.APIMachineryModule+"/pkg/types.NamespacedName"
}

func (t *itemTrace) meaning(v ir.Value) meaning {
	if kube.IsContext(v.Type()) {
		return anyContext
	}
	root, steps := ir.PathOf(v)
	local, ok := root.(*ir.Local)
	switch {
	case !ok:
		return unrelated
	case steps == "":
		return t.meanings[local.Var]
	case t.meanings[local.Var] == theKey && isNamePair(local.Type()):
		return map[string]meaning{"Namespace": theNamespace, "Name": theName}[steps.Name()]
	}
	return unrelated
}
