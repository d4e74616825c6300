// Package dataflow is the one solver: it runs a model's transfer function over
// the blocks of a function until nothing changes, within a budget.
package dataflow

import (
	"container/heap"
	"iter"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A Problem is a forward problem with states of type S. Its functions must not
// change a state that they are given; see [Map].
type Problem[S any] struct {
	Entry S
	// Instr returns the state after an instruction.
	Instr func(S, ir.Instr) S
	// Edge returns the state along an edge, or false if it cannot be taken.
	// It may be nil.
	Edge func(S, ir.Edge) (S, bool)
	// Join merges a state into a block's, and reports whether that changed.
	// It must do so finitely often.
	Join func(old, next S) (joined S, changed bool)
	// News returns the part of a block's state for which it must run, when it has run
	// for last. It may be nil. If not, Instr is no longer given the whole of a final state.
	News func(now, last S) S
	// InPairs joins the states that meet at a block by [Problem.JoinAll], for a
	// model whose join depends on the whole state and so cannot use a [Joiner].
	InPairs bool
}

// A Solution is the fixed point of a problem.
type Solution[S any] struct {
	problem Problem[S]
	f       *ir.Func
	blocks  []blockState[S]
}

type blockState[S any] struct {
	in, last        S
	reached, queued bool
	// waiting are the states that have come since the block last ran.
	waiting []S
}

// Solve finds the fixed point of p on f. The last time that it calls Instr for
// an instruction is with that instruction's final state.
func (p Problem[S]) Solve(f *ir.Func, budget *Budget) Solution[S] {
	blocks := make([]blockState[S], len(f.Blocks))
	blocks[0] = blockState[S]{in: p.Entry, reached: true, queued: true}
	for work := (&blockHeap{0}); work.Len() > 0; {
		b := f.Blocks[heap.Pop(work).(int)]
		blocks[b.Index].queued = false
		if at := &blocks[b.Index]; at.waiting != nil {
			at.in, _ = p.Join(at.in, p.JoinAll(at.waiting))
			at.waiting = nil
		}
		budget.Spend(len(b.Instrs) + len(b.Succs))
		s := blocks[b.Index].in
		if at := &blocks[b.Index]; p.News != nil {
			s, at.last = p.News(s, at.last), s
		}
		for _, instr := range b.Instrs {
			s = p.Instr(s, instr)
		}
		for e := range f.Edges(b) {
			if next := &blocks[e.To.Index]; p.follow(s, e, next) && !next.queued {
				next.queued = true
				heap.Push(work, e.To.Index)
			}
		}
	}
	return Solution[S]{p, f, blocks}
}

// follow carries s along an edge, and reports whether its target must run again.
func (p Problem[S]) follow(s S, e ir.Edge, to *blockState[S]) bool {
	changed := true
	if p.Edge != nil {
		s, changed = p.Edge(s, e)
	}
	if changed && to.queued && p.InPairs && e.Closes() == nil {
		to.waiting = append(to.waiting, s)
		return true
	}
	if changed && to.reached {
		s, changed = p.Join(to.in, s)
	}
	if changed {
		to.in, to.reached = s, true
	}
	return changed
}

// JoinAll joins one or more states in pairs. Where each case of a switch changes
// something else, to join them one by one would cost the square of their number.
func (p Problem[S]) JoinAll(states []S) S {
	if len(states) == 1 {
		return states[0]
	}
	joined, _ := p.Join(p.JoinAll(states[:len(states)/2]), p.JoinAll(states[len(states)/2:]))
	return joined
}

// All yields each instruction that is reached, with the state before it.
func (s Solution[S]) All() iter.Seq2[ir.Instr, S] {
	return func(yield func(ir.Instr, S) bool) {
		for i, b := range s.blocks {
			if !b.reached {
				continue
			}
			state := b.in
			for _, instr := range s.f.Blocks[i].Instrs {
				if !yield(instr, state) {
					return
				}
				state = s.problem.Instr(state, instr)
			}
		}
	}
}

// Before returns the state before an instruction, or false if that is not reached.
func (s Solution[S]) Before(instr ir.Instr) (S, bool) {
	b := s.blocks[instr.Block().Index]
	state := b.in
	for _, earlier := range instr.Block().Instrs {
		if earlier == instr || !b.reached {
			break
		}
		state = s.problem.Instr(state, earlier)
	}
	return state, b.reached
}

type blockHeap []int

func (h *blockHeap) Len() int           { return len(*h) }
func (h *blockHeap) Less(i, j int) bool { return (*h)[i] < (*h)[j] }
func (h *blockHeap) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *blockHeap) Push(x any)         { *h = append(*h, x.(int)) }

func (h *blockHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
