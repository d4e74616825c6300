package retry

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A shape is what has been worked out about a function's blocks.
type shape struct {
	bodies map[*ir.Loop][]*ir.Block
	// onError holds the test "err != nil" under which a block directly stands.
	onError  map[*ir.Block]*ir.Branch
	deciding map[*ir.Block]bool
	uses     map[*ir.Var]int
	assigns  map[*ir.Var][]*ir.Assign
	// looped holds the callees of the calls in for statements with a condition only.
	looped map[types.Object]bool
}

func (p *program) shapeOf(f *ir.Func) *shape {
	if s := p.shapes[f]; s != nil {
		return s
	}
	s := &shape{bodies: map[*ir.Loop][]*ir.Block{}, onError: map[*ir.Block]*ir.Branch{}, deciding: map[*ir.Block]bool{}}
	s.assigns, s.looped = map[*ir.Var][]*ir.Assign{}, map[types.Object]bool{}
	for instr := range f.Instrs() {
		if call, ok := instr.(*ir.Call); ok && call.Callee != nil && isWhile(call.Block().Loop) {
			s.looped[call.Callee] = true
		}
		if assign, ok := instr.(*ir.Assign); ok && !assign.Declares {
			if to, ok := assign.To.(*ir.Local); ok {
				s.assigns[to.Var] = append(s.assigns[to.Var], assign)
			}
		}
	}
	entries := make([]int, len(f.Blocks))
	for _, b := range f.Blocks {
		for _, next := range b.Succs {
			entries[next.Index]++
		}
	}
	for _, b := range f.Blocks {
		for loop := b.Loop; loop != nil; loop = loop.Parent {
			s.bodies[loop] = append(s.bodies[loop], b)
		}
		if len(b.Succs) == 2 && entries[b.Succs[1].Index] == 1 {
			if err := ir.NilTest(last(b).(*ir.Branch).Cond); err != nil && p.class(err.Type()) == errorClass {
				s.onError[b.Succs[1]] = last(b).(*ir.Branch)
			}
		}
	}
	p.shapes[f] = s
	return s
}

// follow takes a state along an edge.
func (x *step) follow(e ir.Edge) {
	if e.Branch != nil {
		x.instr = e.Branch
		cond := x.eval(e.Branch.Cond)
		if known := x.inBounds(e.Branch); known != dataflow.Unknown {
			cond = boolValue(known, 0)
		}
		if x.ended = !cond.isTrue().May(e.Holds); x.ended {
			return
		}
		if x.recountsAttempts(cond) {
			x.flags |= unclear
		}
		if cond.isTrue() == dataflow.Unknown {
			x.choose(cond, func() bool { return x.decides(e.From) })
		}
		if e.Holds && x.outcome == conflict && x.comparesReads(e.Branch.Cond) {
			x.flags |= unchanged
		}
		x.refine(e.Branch, e.Holds)
	}
	// The next item's turn says nothing about this one's.
	if x.turn != nil && x.turn.frame == x.frame && x.turn.loop.Head == e.From {
		x.ended, x.turn = x.turn.loop.Holds(e.To.Loop), nil
	}
	if loop := e.Closes(); loop != nil && !x.ended {
		x.closeLoop(x.cycleOf(x.frame, loop))
	}
}

// comparesReads matches a test whether two reads of an object agree in a part that others may change.
//
//	live.Generation == old.Generation
func (x *step) comparesReads(cond ir.Value) bool {
	var sides []ir.Value
	if op, ok := cond.(*ir.Op); ok && op.Kind == ir.Equal {
		sides = op.Args
	} else if call := callOf(cond); call != nil && kube.Lookup(call.Callee).Data == kube.Compares {
		sides = call.Args
	}
	if len(sides) < 2 {
		return false
	}
	a, b := x.eval(sides[0]), x.eval(sides[1])
	return a.Kind == part && b.Kind == part && a.Path == b.Path && a.born != b.born && !kube.IsIdentityField(a.Path.Name())
}

// choose notes a test that may go either way.
func (s *state) choose(cond value, decides func() bool) {
	if cond.is(obscure) {
		s.flags |= unclear
	}
	if !cond.is(counted|volatile) && s.ranOut != byLimit || !decides() {
		return
	}
	switch {
	case cond.is(counted):
		s.limit(0)
	case cond.is(volatile):
		s.limit(cond.until)
	}
	switch {
	case s.ranOut == byHelper:
	case cond.is(counted) && !cond.is(renewed) && s.reporter != nil: // the age of an object counts no attempts
		s.ranOut, s.notice, s.skipped = byLimit, nil, nil
		s.flags &^= noticed
	default:
		s.ranOut = 0
	}
}

// refine narrows a variable by the test that it has passed or failed.
func (x *step) refine(branch *ir.Branch, holds bool) {
	if use, ok := ir.NilTest(branch.Cond).(*ir.Local); ok {
		switch v := x.load(use.Var); {
		case v.isNil() == dataflow.True && x.class(use.Type()) == errorClass:
			x.findsNoError(branch, use.Var, v)
		case v.Kind == failure && holds:
			x.bind(use.Var, value{Kind: failure, Errs: noError, born: v.born})
		case v.Kind == failure:
			x.findsError(use.Var, v)
		case v.Kind == thing && !holds && x.class(use.Type()) == objectClass:
			v.Marks |= present
			x.bind(use.Var, v)
		}
		return
	}
	// A library's test of an error is true only if there is one.
	call, _ := ir.Result(branch.Cond)
	if !holds || call == nil || call.Block() != branch.Block() || len(call.Args) == 0 || kube.Lookup(call.Callee).Errors == 0 {
		return
	}
	if use, ok := call.Args[0].(*ir.Local); ok {
		if v := x.load(use.Var); v.Kind == failure && v.Errs != noError {
			x.findsError(use.Var, v)
		}
	}
}

// findsError notes that a variable holds an error. A write that was taken to succeed has left its object alone.
func (x *step) findsError(variable *ir.Var, err value) {
	if err.Version != 0 {
		x.setObject(err.Cell, x.object(err.Version))
	}
	err.Errs, err.Cell, err.Version = err.Errs&^noError, 0, 0
	x.bind(variable, err)
}

// decides reports whether the branch that ends b can decide if there is another
// round. It can if, before its two ways meet again, one of them leaves the loop
// or the function, or sets a flag or an error.
func (x *step) decides(b *ir.Block) bool {
	s := x.shapeOf(x.frame.fn)
	decides, known := s.deciding[b]
	if !known {
		decides = !x.isItemTest(b) && x.waysDiffer(b, s)
		s.deciding[b] = decides
	}
	return decides
}

func (x *step) isItemTest(b *ir.Block) bool {
	return b.Loop != nil && b.Loop.Head == b && b.Loop.Over != nil && x.cycleOf(x.frame, b.Loop).overItems
}

func (x *step) waysDiffer(from *ir.Block, s *shape) bool {
	leaves := func(b *ir.Block) bool { return from.Loop != nil && !from.Loop.Holds(b.Loop) }
	open, goesRound := slices.Clone(from.Succs), false
	for len(open) > 1 || len(open) == 1 && goesRound {
		if x.budget.Spend(len(open)); slices.ContainsFunc(open, leaves) {
			return true
		}
		b := slices.MinFunc(open, func(a, b *ir.Block) int { return a.Index - b.Index })
		open = slices.DeleteFunc(open, func(other *ir.Block) bool { return other == b })
		// Passing on the error of a request says nothing about the branch that it is in.
		if test := s.onError[b]; test != nil && test.Block() != from && len(b.Succs) == 0 && x.isRequest(testedCall(test)) {
			continue
		}
		if len(b.Succs) == 0 && len(b.Instrs) > 0 || slices.ContainsFunc(b.Instrs, x.mayEndLoop) {
			return true
		}
		for _, next := range b.Succs {
			if next.Index > b.Index && !slices.Contains(open, next) {
				open = append(open, next)
			}
			goesRound = goesRound || next.Index <= from.Index
		}
	}
	return false
}

// testedCall returns the call whose result a test for nil is about, if that comes just before it.
func testedCall(test *ir.Branch) *ir.Call {
	use, ok := ir.NilTest(test.Cond).(*ir.Local)
	for _, instr := range slices.Backward(test.Block().Instrs) {
		if assign, is := instr.(*ir.Assign); ok && is {
			if to, plain := assign.To.(*ir.Local); plain && to.Var == use.Var {
				return callOf(assign.From)
			}
		}
	}
	return nil
}

func callOf(v ir.Value) *ir.Call {
	call, _ := ir.Result(v)
	return call
}

func (x *step) isRequest(call *ir.Call) bool {
	return call != nil && x.doneBy(call.Callee, call.Targets)&requests != 0
}

func (x *step) mayEndLoop(instr ir.Instr) bool {
	switch instr := instr.(type) {
	case *ir.Assign:
		class := x.class(instr.To.Type())
		return !instr.Declares && (class == boolClass || class == errorClass && !x.isRequest(callOf(instr.From)))
	case *ir.Call:
		return kube.Lookup(instr.Callee).Effect == kube.Asserts || slices.ContainsFunc(instr.List, x.isInCycle)
	}
	return false
}
