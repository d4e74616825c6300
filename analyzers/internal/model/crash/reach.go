package crash

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/guard"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// An Outcome is what becomes of a panic.
type Outcome int

// The outcomes, the worst last.
const (
	// Unknown is that of code whose callers are out of sight.
	Unknown Outcome = iota + 1
	// FailsRequest is that of a webhook or an HTTP handler.
	FailsRequest
	// FailsReconcile is that of a Reconcile which controller-runtime guards.
	FailsReconcile
	// Crashes is that of any other long-running code.
	Crashes
)

// A Reach says how a place comes to run again and again. It is zero if it does not.
type Reach struct {
	Outcome Outcome
	// Root is the kind of long-running code that leads to it, such as "map func".
	Root string
	// Chain leads from there to the place.
	Chain chain.Chain

	// periodic says that a clock drives it, and no object.
	periodic bool
}

// reachAt returns how an instruction comes to run, whoever calls its function.
func (b *builder) reachAt(instr ir.Instr) Reach {
	root, isRoot := b.callbacks.RootOf(b.f)
	reach := Reach{Outcome: Crashes, Root: root.Kind.String(), periodic: root.Kind == kube.RootUntil}
	takesItems := root.Kind == kube.RootWorker || root.Kind == kube.RootWatchLoop
	switch {
	case root.Recovered && root.Kind == kube.RootReconcile:
		reach.Outcome = FailsReconcile
	case root.Recovered:
		reach.Outcome = FailsRequest
	case root.Kind == kube.RootCallback && len(b.callbacks.For(b.f)) > 0:
		reach.Root = b.callbacks.For(b.f)[0].Kind.String()
	case isRoot && root.Kind != kube.RootRunnable && (!takesItems || !b.outsideLoop(instr)):
	case b.inService(instr):
		return Reach{Outcome: Crashes, Root: "loop", periodic: true}
	default:
		return Reach{}
	}
	return reach
}

// outsideLoop reports whether the function takes its items in a loop, and instr runs once.
func (b *builder) outsideLoop(instr ir.Instr) bool {
	if instr.Block().Loop != nil {
		return false
	}
	for other := range b.Func.Instrs() {
		_, receives := other.(*ir.Receive)
		if call, ok := other.(*ir.Call); other.Block().Loop != nil && (receives || ok && kube.Lookup(call.Callee).Queue == kube.Dequeues) {
			return true
		}
	}
	return false
}

// inService reports whether instr is in a loop that runs until it is told to stop.
func (b *builder) inService(instr ir.Instr) bool {
	if instr.Block().Loop != nil && b.onSignal(instr) {
		return false
	}
	for loop := instr.Block().Loop; loop != nil; loop = loop.Parent {
		serves, known := b.serves[loop]
		if !known {
			serves = Serves(b.Func, loop)
			b.serves[loop] = serves
		}
		if serves {
			return true
		}
	}
	return b.pollsForever()
}

// onSignal reports whether an instruction runs when the process is told to start over, or to end.
func (b *builder) onSignal(instr ir.Instr) bool {
	for g := range b.trace.Guard(instr).Outwards() {
		if op, ok := g.Edges[0].Branch.Cond.(*ir.Op); ok && op.Kind == ir.Ready {
			return g.Edges[0].Holds && kube.IsSignalChannel(op.Args[0].Type())
		}
	}
	return false
}

// Serves reports whether a loop of f runs until it is told to stop, or fails.
func Serves(f *ir.Func, loop *ir.Loop) bool {
	if loop.Over != nil {
		// A local channel may collect the results of goroutines.
		_, isChannel := gotype.Core(loop.Over.Type()).(*types.Chan)
		if _, local := ir.Origin(loop.Over).(*ir.Composite); !isChannel || local {
			return false
		}
	}
	guards := guard.Of(f)
	for _, block := range f.Blocks {
		if !loop.Holds(block.Loop) {
			continue
		}
		exits := slices.DeleteFunc(slices.Collect(f.Edges(block)), func(e ir.Edge) bool { return loop.Holds(e.To.Loop) })
		if len(exits) == 0 && !returns(block) {
			continue
		}
		if len(exits) == 0 || exits[0].Branch == nil {
			if guards[block.Index] == nil {
				return false
			}
			exits = guards[block.Index].Edges
		}
		if !slices.ContainsFunc(exits, func(e ir.Edge) bool { return signals(e, returns(block)) }) {
			return false
		}
	}
	return true
}

func returns(block *ir.Block) bool {
	if len(block.Instrs) == 0 {
		return false
	}
	_, ok := block.Instrs[len(block.Instrs)-1].(*ir.Return)
	return ok
}

// signals reports whether an edge is taken when a channel or a context says to
// stop, or, on the way to a return, when something has failed.
func signals(e ir.Edge, returns bool) bool {
	cond := ir.Origin(e.Branch.Cond)
	if err := ir.NilTest(cond); err != nil {
		call, _ := ir.Result(err)
		return !e.Holds && kube.IsError(err.Type()) && (returns || call != nil && kube.Lookup(call.Callee).Lifetime == kube.TellsEnd)
	}
	if use, ok := cond.(*ir.Local); ok {
		_, received := use.Var.Def().(*ir.Receive)
		return received && !e.Holds
	}
	op, ok := cond.(*ir.Op)
	return ok && op.Kind == ir.Ready && e.Holds && !kube.IsTimerChannel(op.Args[0].Type())
}

// pollsForever reports whether the function is the condition of a poll without a limit, and is never done.
func (b *builder) pollsForever() bool {
	if b.f.Sig.Results().Len() != 2 {
		return false
	}
	for instr := range b.Func.Instrs() {
		if ret, ok := instr.(*ir.Return); ok && b.Func.Constant(ret.Results[0]) != constant.MakeBool(false) {
			return false
		}
	}
	if b.f.Parent != nil {
		return b.isPolled(b.f.Cursor)
	}
	return slices.ContainsFunc(b.f.Mentions(), func(name *ast.Ident) bool {
		c, _ := b.pkg.Root.FindNode(name)
		return b.isPolled(c) || c.ParentEdgeKind() == edge.SelectorExpr_Sel && b.isPolled(c.Parent())
	})
}

// isPolled reports whether c is an argument of a poller without a limit.
func (b *builder) isPolled(c inspector.Cursor) bool {
	e, _ := c.Parent().Node().(*ast.CallExpr)
	call := b.pkg.CallAt(e)
	return call != nil && kube.Lookup(call.Callee).Retry.Kind == kube.Poll && !kube.Lookup(call.Callee).Retry.Bounded
}
