package flow

import "container/heap"

// Forward solves a forward problem over blocks numbered in reverse postorder,
// and returns the state on entry to each block that it reaches.
//
// Step passes the states that leave a block to emit. Join merges a state into
// a block's, and reports whether that changed; it must do so finitely often.
// Neither may change a state that it is given.
func Forward[S any](entry S, step func(block int, in S, emit func(to int, out S)), join func(old, next S) (S, bool)) map[int]S {
	in := map[int]S{0: entry}
	queued := map[int]bool{0: true}
	work := &blockHeap{0}
	emit := func(to int, out S) {
		changed := true
		if old, reached := in[to]; reached {
			out, changed = join(old, out)
		}
		if !changed {
			return
		}
		in[to] = out
		if !queued[to] {
			queued[to] = true
			heap.Push(work, to)
		}
	}
	for work.Len() > 0 {
		block := heap.Pop(work).(int)
		queued[block] = false
		step(block, in[block], emit)
	}
	return in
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
