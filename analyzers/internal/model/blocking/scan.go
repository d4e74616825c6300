package blocking

import (
	"go/types"
	"iter"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A scan is one pass over the instructions of a function.
type scan struct {
	*Result
	f      *ir.Func
	of     func(callgraph.Target, []ir.Value) (Summary, bool)
	budget *dataflow.Budget
	// closed says that no caller will say what the operands are.
	closed bool
	// followed holds the targets that operands have led to, or nil for one under way.
	followed map[callgraph.Target]*Summary
}

// instrs yields the instructions that may hold the function up.
func (s *scan) instrs() iter.Seq2[ir.Instr, Summary] {
	return func(yield func(ir.Instr, Summary) bool) {
		var spared func(ir.Instr) bool
		for instr := range s.f.Instrs() {
			s.budget.Spend(1)
			work := s.instr(instr)
			if work.speed() == quick {
				continue
			}
			if spared == nil {
				spared = s.spared()
			}
			if !spared(instr) && !yield(instr, s.along(chain.Of(s.fset, stepName(instr), instr.Syntax()), work)) {
				return
			}
		}
	}
}

func (s *scan) instr(instr ir.Instr) Summary {
	switch instr := instr.(type) {
	case *ir.Call:
		if instr.Func != nil && instr.Mode != ir.Go && !s.runsOnce(instr) {
			return s.call(instr)
		}
	case *ir.Send:
		if !ir.HasDefault(instr.Select) {
			return s.counted(kube.ChannelSend, "")
		}
	case *ir.Receive:
		if kube.IsTimerChannel(instr.Chan.Type()) && !ir.HasDefault(instr.Select) {
			return s.pause(instr)
		}
	}
	return Summary{}
}

// stepName names an instruction whose target has no name of its own.
func stepName(instr ir.Instr) string {
	text := func(v ir.Value) string {
		if v.Syntax() == nil {
			return "channel"
		}
		return types.ExprString(v.Syntax())
	}
	switch instr := instr.(type) {
	case *ir.Send:
		return text(instr.Chan) + "<-"
	case *ir.Receive:
		return "<-" + text(instr.Chan)
	case *ir.Call:
		if instr.Callee != nil {
			return callgraph.NameOf(instr.Callee)
		}
	}
	return "func literal"
}

// runsOnce reports whether a library makes the call once for many runs of the
// function, as a sync.Once in a field does.
func (s *scan) runsOnce(call *ir.Call) bool {
	if call.Via == nil || !slices.ContainsFunc(kube.Lookup(call.Via.Callee).Calls, func(how callgraph.Callback) bool {
		return how.When == callgraph.Perhaps
	}) {
		return false
	}
	root, steps := ir.PathOf(call.Via.Operands[0])
	own, ok := root.(*ir.Local)
	return !ok || own.Var.Obj == nil || !s.f.Source.Declares(own.Var.Obj) || steps != access.Address
}

// pause returns the work of waiting for a timer.
func (s *scan) pause(r *ir.Receive) Summary {
	if loop := r.Block().Loop; loop != nil && loop.Over == r.Chan {
		return does(kube.Polling, "")
	}
	if timer, _ := ir.Result(r.Chan); timer != nil && kube.Lookup(timer.Callee).Clock != 0 {
		return s.timed(does(kube.Sleep, Name(timer.Callee, s.pkg.Types)), timer)
	}
	return does(kube.Sleep, "")
}
