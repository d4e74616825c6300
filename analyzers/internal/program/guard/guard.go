// Package guard says which tests decide whether a block runs.
package guard

import (
	"iter"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A Guard is the nearest test on every way to a block: that of an if or a case
// around it, or that of an earlier statement which leaves on the other outcome.
type Guard struct {
	// Edges are the outcomes that lead on: two for a || b. After a search loop,
	// they are those by which a round goes on to the next.
	Edges []ir.Edge
	// Block is the first block that it guards, not counting empty ones.
	Block *ir.Block
	// Outer is the guard of the test itself, or nil.
	Outer *Guard

	depth int
}

// Of returns the guard of each block of f, by index. That of the entry is nil.
func Of(f *ir.Func) []*Guard {
	guards := make([]*Guard, len(f.Blocks))
	into := make([][]ir.Edge, len(f.Blocks))
	rounds := map[*ir.Block][]*Guard{} // by the top of a loop
	for i, b := range f.Blocks {
		if i > 0 && into[i] == nil {
			continue
		}
		guards[i] = entering(b, into[i], guards)
		if len(into[i]) == 1 && into[i][0].Branch != nil && b.Loop != into[i][0].From.Loop {
			searches(guards[i], rounds[into[i][0].From])
		}
		if g := guards[i]; len(into[i]) == 1 && g != nil && g.Block == into[i][0].From && len(g.Block.Instrs) == 0 {
			g.Block = b
		}
		for e := range f.Edges(b) {
			if e.To.Index > i {
				into[e.To.Index] = append(into[e.To.Index], e)
			} else {
				rounds[e.To] = append(rounds[e.To], guards[i])
			}
		}
	}
	return guards
}

func entering(b *ir.Block, edges []ir.Edge, guards []*Guard) *Guard {
	var outer *Guard
	tested := len(edges) > 0
	for i, e := range edges {
		if tested = tested && e.Branch != nil; i == 0 {
			outer = guards[e.From.Index]
		}
		outer = common(outer, guards[e.From.Index])
	}
	if !tested {
		return outer
	}
	return &Guard{Edges: edges, Block: b, Outer: outer, depth: outer.level() + 1}
}

// searches gives the exit of a loop the tests that all its rounds have passed.
func searches(exit *Guard, rounds []*Guard) {
	if len(rounds) == 1 && rounds[0].level() > exit.depth {
		exit.Edges = rounds[0].Edges
	}
}

func common(a, b *Guard) *Guard {
	for a != b {
		if a.level() < b.level() {
			a, b = b, a
		}
		a = a.Outer
	}
	return a
}

func (g *Guard) level() int {
	if g == nil {
		return 0
	}
	return g.depth
}

// Outwards yields g and the guards around it. It may be nil.
func (g *Guard) Outwards() iter.Seq[*Guard] {
	return func(yield func(*Guard) bool) {
		for g := g; g != nil && yield(g); {
			g = g.Outer
		}
	}
}

// Encloses reports whether an instruction lies in the statement that makes the test.
func (g *Guard) Encloses(instr ir.Instr) bool {
	stmt, at := g.Edges[0].Branch.Stmt, instr.Syntax()
	return stmt != nil && stmt.Pos() <= at.Pos() && at.End() <= stmt.End()
}
