package blocking

import (
	"go/ast"
	"slices"
	"sync"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// spared returns the test for the instructions whose work does no harm.
func (s *scan) spared() func(ir.Instr) bool {
	dying, onMiss := s.dying(), s.fallbacks()
	drains, limits := sync.OnceValue(s.drains), sync.OnceValue(s.limits)
	return func(instr ir.Instr) bool {
		timer, waits := instr.(*ir.Receive)
		return dying[instr.Block().Index] || onMiss(instr) || waits && (limits()[timer.Select] || drains()(timer))
	}
}

// dying marks the blocks from which every path ends the process. No event is left to wait there:
//
//	time.Sleep(grace)
//	os.Exit(1)
func (s *scan) dying() []bool {
	dying := make([]bool, len(s.f.Blocks))
	for i, b := range slices.Backward(s.f.Blocks) {
		goesOn := func(next *ir.Block) bool {
			if next.Index <= i && len(next.Succs) == 2 && !next.Loop.Holds(next.Succs[1].Loop) {
				next = next.Succs[1] // a loop with a condition comes to its end
			}
			return !dying[next.Index]
		}
		if len(b.Succs) > 0 {
			dying[i] = !slices.ContainsFunc(b.Succs, goesOn)
		} else if len(b.Instrs) > 0 {
			_, dying[i] = b.Instrs[len(b.Instrs)-1].(*ir.Call) // one that never returns
		}
		// As through var exit = os.Exit, which tests replace.
		dying[i] = dying[i] || slices.ContainsFunc(b.Instrs, func(instr ir.Instr) bool {
			call, ok := instr.(*ir.Call)
			return ok && call.Mode == ir.Direct && !s.pkg.Reads(call.Callee) && (kube.Lookup(call.Callee).Ends != 0 || killsItself(call))
		})
	}
	return dying
}

// killsItself matches
//
//	syscall.Kill(os.Getpid(), syscall.SIGTERM)
func killsItself(call *ir.Call) bool {
	if kube.Lookup(call.Callee).Process != kube.Signals || !isOwnProcess(call.Operands[0]) {
		return false
	}
	switch signal := ir.Origin(call.Operands[len(call.Operands)-1]).(type) {
	case *ir.Const:
		return kube.IsFatalSignal(signal.Value)
	case *ir.Global:
		return kube.Lookup(signal.Var).Process == kube.FatalSignal
	}
	return len(call.Args) == 0
}

func isOwnProcess(v ir.Value) bool {
	from, _ := ir.Result(v)
	if from == nil {
		return false
	}
	use := kube.Lookup(from.Callee).Process
	return use == kube.OwnProcess || use == kube.FindsProcess && isOwnProcess(from.Args[0])
}

// fallbacks returns the test for the Get that a read-through getter makes when
// its cache misses. An exported one is a cached client to its callers:
//
//	func GetPod(...) (*Pod, error) {
//		pod, err := lister.Get(name)
//		if apierrors.IsNotFound(err) {
//			return client.Get(ctx, name, options)
func (s *scan) fallbacks() func(ir.Instr) bool {
	f := s.f.Source
	if s.pkg.Settings.Strict[rule] || f.Obj == nil || !f.Obj.Exported() || f.Sig.Results().Len() == 0 || !kube.IsObject(f.Sig.Results().At(0).Type()) {
		return func(ir.Instr) bool { return false }
	}
	onHit := dataflow.Supposition{Result: s.cacheHit}.Solve(s.f, s.budget)
	return func(instr ir.Instr) bool {
		call, ok := instr.(*ir.Call)
		if !ok || kube.Lookup(call.Callee).Request.Verb != kube.Get {
			return false
		}
		return !onHit.Reaches(call)
	}
}

// cacheHit supposes that a Get from a cache finds its object.
func (s *scan) cacheHit(call *ir.Call, i int, known dataflow.Known) dataflow.Holding {
	request := kube.Lookup(call.Callee).Request
	cached := request.Client == kube.Lister || request.Client == kube.Runtime && s.Reader(s.f.Origins(call.Operands[0])) != kube.APIReader
	switch {
	case request.Verb == kube.Get && cached && (i > 0 || len(call.Results) == 1):
		return dataflow.True.As(call.Results[i].Type) // it exists, and the error is nil
	case len(call.Args) == 1 && kube.IsError(call.Args[0].Type()) && known.Truth(call.Args[0]) == dataflow.True:
		return dataflow.Zero // IgnoreNotFound(nil), IsNotFound(nil)
	}
	return dataflow.Anything
}

// drains returns the test for a receive that only empties a timer which has fired:
//
//	if !timer.Stop() {
//		<-timer.C
func (s *scan) drains() func(*ir.Receive) bool {
	stopped := dataflow.Supposition{Result: func(call *ir.Call, _ int, _ dataflow.Known) dataflow.Holding {
		if kube.Lookup(call.Callee).Clock == kube.StopsTimer {
			return dataflow.Set
		}
		return dataflow.Anything
	}}.Solve(s.f, s.budget)
	return func(r *ir.Receive) bool { return !stopped.Reaches(r) }
}

// limits returns the selects in which a timer is a limit and not a pause. They
// wait for a send, or for a goroutine of the function's own, whose work counts by itself.
func (s *scan) limits() map[*ast.SelectStmt]bool {
	limits := map[*ast.SelectStmt]bool{}
	for instr := range s.f.Instrs() {
		switch instr := instr.(type) {
		case *ir.Send:
			limits[instr.Select] = true
		case *ir.Receive:
			if _, made := ir.Origin(instr.Chan).(*ir.Composite); made {
				limits[instr.Select] = true
			}
		}
	}
	delete(limits, nil)
	return limits
}
