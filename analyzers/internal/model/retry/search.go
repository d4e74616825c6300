package retry

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
)

// A search finds the cycles first. Most functions that write have none, and are
// solved only if a caller or an importer needs their summary.
type search struct {
	*program
	summaries *summary.Summaries[behaviours]
	// The answers for lists of targets, which an interface's callers share.
	repeating, undecided map[*callgraph.Target]bool
	cyclic               map[*callgraph.Func]bool
}

// solveRetries solves each function in which a retry may have a bug.
func (p *program) solveRetries(summaries *summary.Summaries[behaviours]) {
	s := search{p, summaries, map[*callgraph.Target]bool{}, map[*callgraph.Target]bool{}, map[*callgraph.Func]bool{}}
	for _, f := range p.pkg.CalleesFirst() {
		if p.noRetry[f] = !s.mayRetry(f); !p.noRetry[f] && f.Parent == nil {
			summaries.Func(f)
		}
		p.checkBackoffs(f)
	}
}

// mayRetry reports whether solving f can show a bug. Its callees and literals have been asked before.
func (s search) mayRetry(f *callgraph.Func) bool {
	switch does := s.does[f]; {
	case does&testsConflicts != 0:
		return true
	case does&writes == 0:
		return false
	case f.Cycle != 0, slices.ContainsFunc(f.Literals, func(literal *callgraph.Func) bool { return !s.noRetry[literal] }):
		return true
	}
	fn := s.pkg.Lower(f)
	makesWriter := slices.ContainsFunc(f.Literals, func(literal *callgraph.Func) bool { return s.does[literal]&writes != 0 })
	for instr := range fn.Instrs() {
		call, ok := instr.(*ir.Call)
		if !ok {
			continue
		}
		if s.mayRepeat(fn, call) && s.leadsToWrite(fn, call) || anyOf(call.Targets, s.undecided, s.leavesToCaller) ||
			(makesWriter || s.givesWriter(fn, call)) && anyOf(call.Targets, s.repeating, s.hasCycle) {
			return true
		}
	}
	return false
}

func (s search) mayWrite(targets callgraph.Targets) bool {
	return targets.Param != nil || s.doneBy(nil, targets)&writes != 0
}

func (s search) givesWriter(f *ir.Func, call *ir.Call) bool {
	return slices.ContainsFunc(spread(call.Args), func(arg ir.Value) bool {
		return gotype.IsFunc(arg.Type()) && s.mayWrite(f.Targets(arg))
	})
}

func (s search) leadsToWrite(f *ir.Func, call *ir.Call) bool {
	return s.libraryActivities(call.Callee)&writes != 0 || s.mayWrite(call.Targets) || s.givesWriter(f, call)
}

// mayRepeat reports whether a call, or the func that it is given, may run again after a failure.
func (s search) mayRepeat(f *ir.Func, call *ir.Call) bool {
	if retrier, _ := s.retrierOf(call); retrier.Kind != 0 {
		return true
	}
	for loop := call.Block().Loop; loop != nil; loop = loop.Parent {
		if !s.isOverItems(f, loop) {
			return !s.endsOnError(f, call) && !dropsResults(call)
		}
	}
	return false
}

// dropsResults matches a call after whose failure the code goes on as after its success.
func dropsResults(call *ir.Call) bool {
	return dropsError(call) && !slices.ContainsFunc(call.Results, func(v *ir.Var) bool { return !v.Unused })
}

// endsOnError matches a call whose failure ends its function:
//
//	if err := call(); err != nil { return ... }
func (s search) endsOnError(f *ir.Func, call *ir.Call) bool {
	next := call.Block().Succs
	if len(next) != 2 || len(next[1].Succs) > 0 {
		return false
	}
	test := s.shapeOf(f).onError[next[1]]
	return test != nil && testedCall(test) == call
}

// hasCycle reports whether a callee may repeat a func that it is given.
func (s search) hasCycle(t callgraph.Target) bool {
	if t.Func == nil {
		return s.hasBehaviour(t, func(b behaviour) bool {
			return slices.ContainsFunc(b.Calls, func(c calleeCall) bool { return c.Protocol.Kind != 0 || c.Protocol.Again != 0 })
		})
	}
	if cyclic, known := s.cyclic[t.Func]; known || t.Func.Cycle != 0 || t.Func.Generated {
		return cyclic || t.Func.Cycle != 0
	}
	s.cyclic[t.Func] = slices.ContainsFunc(t.Func.Literals, func(literal *callgraph.Func) bool { return s.hasCycle(callgraph.Target{Func: literal}) })
	fn := s.pkg.Lower(t.Func)
	for instr := range fn.Instrs() {
		if call, ok := instr.(*ir.Call); ok && !s.cyclic[t.Func] {
			s.cyclic[t.Func] = s.mayRepeat(fn, call) || anyOf(call.Targets, s.repeating, s.hasCycle)
		}
	}
	return s.cyclic[t.Func]
}

// leavesToCaller reports whether a callee has a retry that is right or wrong by what it is given.
func (s search) leavesToCaller(t callgraph.Target) bool {
	switch f := t.Func; {
	case f == nil:
	case s.noRetry[f]:
		return false
	case f.Parent != nil, slices.ContainsFunc(f.Operands, s.callerDecides):
		return true
	}
	return s.hasBehaviour(t, func(b behaviour) bool { return len(b.Risks) > 0 })
}

// callerDecides reports whether a summary cannot stand for what a retry does
// with an operand: a func, a variable's address, or an object that may be newly built.
func (s search) callerDecides(operand *types.Var) bool {
	t := operand.Type()
	_, address := t.Underlying().(*types.Pointer)
	return gotype.IsFunc(t) || address && !gotype.IsStruct(gotype.Deref(t)) || s.resent[operand]
}

func (s search) hasBehaviour(t callgraph.Target, match func(behaviour) bool) bool {
	all, _ := s.summaries.Of(nil, t, nil)
	return slices.ContainsFunc(all, match)
}

// anyOf reports whether a target matches. Those behind a parameter are its callers' concern.
func anyOf(targets callgraph.Targets, answers map[*callgraph.Target]bool, match func(callgraph.Target) bool) bool {
	if targets.Param != nil || len(targets.List) == 0 {
		return false
	}
	answer, known := answers[&targets.List[0]]
	if !known {
		answer = slices.ContainsFunc(targets.List, match)
		answers[&targets.List[0]] = answer
	}
	return answer
}
