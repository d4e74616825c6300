package flow

import (
	"go/ast"
)

// A Problem is a forward problem over the nodes of a [Graph]. Its functions
// must not change the state that they are given; see [dataflow.Map].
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
