package flow

import (
	"container/heap"
	"go/ast"
)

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

// A Problem is a forward problem over the nodes of a [Graph]. Its functions
// must not change the state that they are given; see [Map].
type Problem[S any] struct {
	Entry S
	Node  func(S, ast.Node) S
	// Edge returns the state along an edge, or false if it cannot be taken.
	// It may be nil.
	Edge func(S, Edge) (S, bool)
	Join func(old, next S) (joined S, changed bool)
}

// Solve finds the fixed point of p on g. It then calls visit, unless that is
// nil, once for each reachable node, with the state before the node.
func (p Problem[S]) Solve(g *Graph, visit func(S, ast.Node)) {
	in := Forward(p.Entry, func(i int, s S, emit func(int, S)) {
		for _, n := range g.Blocks[i].Nodes {
			s = p.Node(s, n)
		}
		for _, e := range g.Blocks[i].Edges {
			if p.Edge == nil {
				emit(e.To.Index, s)
			} else if out, taken := p.Edge(s, e); taken {
				emit(e.To.Index, out)
			}
		}
	}, p.Join)
	if visit == nil {
		return
	}
	for i, b := range g.Blocks {
		if s, reached := in[i]; reached {
			for _, n := range b.Nodes {
				visit(s, n)
				s = p.Node(s, n)
			}
		}
	}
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
