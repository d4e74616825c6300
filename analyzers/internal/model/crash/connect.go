package crash

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/taint"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// A need is what it takes of one input of a function for some site to crash.
// If the flow is from no input, it takes only a long-running caller.
type need struct {
	in    *callgraph.Func // nil for a kept variable
	flow  taint.Flow
	exits bool
	// place is the site or call that has a need for a tombstone. A delete often
	// shares its handler with other events, and says so in another operand.
	place ast.Node
}

// A node is a need or a site. Sites share the nodes above them, so that each
// call is looked at once however many sites lie below it.
type node struct {
	need
	above []*node // that would meet it
	below []link  // that it would meet
	met   Reach   // the worst way in which cluster data arrives
	fed   bool    // whether the library passes it to a callback
	told  bool    // whether it has been recorded as a hazard
}

type link struct {
	*node
	goroutine bool
}

// A search follows the needs of sites up to the places that meet them.
type search struct {
	*finder
	nodes   map[need]*node
	pending []*node
	met     []*node

	conditions map[*callgraph.Func]bool // that get every event of a watch
	keepers    map[*types.Var][]inspector.Cursor
}

// connect returns the faults among sites, and records the others as hazards.
func (x *finder) connect(sites []site) []Fault {
	q := &search{finder: x, nodes: map[need]*node{}}
	leaves := make([]*node, len(sites))
	for i, s := range sites {
		leaves[i] = &node{need: need{in: s.in, exits: s.Exits}}
		q.supply(link{node: leaves[i]}, s.in, s.at, s.needs)
	}
	for ; len(q.pending) > 0; q.pending = q.pending[1:] {
		q.expand(q.pending[0])
	}
	for ; len(q.met) > 0; q.met = q.met[1:] {
		for _, l := range q.met[0].below {
			q.meet(l, q.met[0].met)
		}
	}

	var faults []Fault
	reported, named := map[ast.Node]bool{}, map[string]bool{}
	for i, s := range sites {
		met := leaves[i].met
		if met.Fate == 0 || met.Fate == Unknown && s.Cause&taint.Errors != 0 || reported[s.at.Node()] {
			continue
		}
		reported[s.at.Node()] = true
		if s.standing {
			callee := s.Inside[len(s.Inside)-1] + " " + s.Name
			if named[callee] {
				continue
			}
			named[callee] = true
		}
		faults = append(faults, Fault{At: s.at, In: s.in, Act: s.Act, Reach: met, Callbacks: leaves[i].sources(s.Cause)})
	}
	for i, s := range sites {
		if !reported[s.at.Node()] {
			q.tell(leaves[i], s.Act)
		}
	}
	return faults
}

// sources returns the callbacks whose tombstone gets to a site, the nearest first.
func (n *node) sources(cause taint.Kind) []*callgraph.Func {
	if cause != taint.Tombstone {
		return nil
	}
	var funcs []*callgraph.Func
	seen := map[*node]bool{}
	for work := slices.Clone(n.above); len(work) > 0; work = work[1:] {
		if n = work[0]; !seen[n] && n.met.Fate != 0 {
			seen[n], work = true, append(work, n.above...)
			if n.fed {
				funcs = append(funcs, n.in)
			}
		}
	}
	return funcs
}

// supply gives n the value v, which it has at a place in f.
func (q *search) supply(n link, f *callgraph.Func, at inspector.Cursor, v taint.Value) {
	for _, each := range v {
		each.At, each.Gives = "", 0
		if each.From == 0 {
			// Failing early on an error is right at start-up, so that needs proof of a root.
			reach := q.reach(f, at, n.exits)
			if reach.Fate > Unknown || reach.Fate == Unknown && each.Kinds&^taint.Errors != 0 {
				q.meet(n, reach)
				continue
			}
		}
		key := need{in: f, flow: each, exits: n.exits}
		if each.From > 0 && each.Kinds == taint.Tombstone {
			key.place = at.Node()
		}
		q.depend(n, key)
	}
}

func (q *search) depend(n link, key need) {
	if v := q.origins.Variable(key.flow.From); v != nil && q.origins.Kept(v) {
		key.in = nil
	}
	above := q.nodes[key]
	if above == nil {
		above = &node{need: key}
		q.nodes[key], q.pending = above, append(q.pending, above)
	}
	above.below, n.above = append(above.below, n), append(n.above, above)
}

func (q *search) meet(n link, reach Reach) {
	if n.goroutine {
		reach = reach.inGoroutine()
	}
	if reach.Fate > n.met.Fate {
		if n.in != nil {
			reach.Chain = chain(reach.Chain, []string{n.in.Name})
		}
		n.met, q.met = reach, append(q.met, n.node)
	}
}

// expand finds what supplies n.
func (q *search) expand(n *node) {
	v := q.origins.Variable(n.flow.From)
	switch {
	case n.in == nil:
		for _, at := range q.stores(v) {
			if f := q.pkg.Enclosing(at); f != nil && !f.Test && !f.Generated {
				q.supply(link{node: n}, f, at, n.flow.Given(q.trace(f).Stored(v)))
			}
		}
	case v != nil && n.in.Parent != nil:
		q.supply(link{n, q.started(n.in)}, n.in.Parent, n.in.Cursor, n.flow.Given(q.trace(n.in.Parent).Captured(n.in.Cursor, v)))
	case v == nil:
		q.fromCallers(n)
		q.fromLibrary(n)
	}
}

func (q *search) fromCallers(n *node) {
	if n.flow.From == 0 && n.in.Parent != nil && len(q.callers[n.in]) == 0 && q.runsInline(n.in.Cursor) {
		q.depend(link{node: n}, need{in: n.in.Parent, flow: n.flow, exits: n.exits})
	}
	for _, c := range q.callers[n.in] {
		switch i := int(n.flow.From) - 1; {
		case !n.exits && !c.Go && q.recovers(c.In):
		case n.place != nil && q.avoids(c, n.in, n.place):
		case i < 0:
			q.depend(link{n, c.Go}, need{in: c.In, flow: n.flow, exits: n.exits})
		default:
			if operands := q.trace(c.In).Operands(c.Call, c.target); i < len(operands) {
				q.supply(link{n, c.Go}, c.In, c.Cursor, n.flow.Given(operands[i]))
			}
		}
	}
}

// stores returns the assignments to a field or a package variable, or to its elements.
func (q *search) stores(v *types.Var) []inspector.Cursor {
	if q.keepers == nil {
		q.keepers = map[*types.Var][]inspector.Cursor{}
		for at := range q.pkg.Root.Preorder((*ast.AssignStmt)(nil)) {
			for _, lhs := range at.Node().(*ast.AssignStmt).Lhs {
				for _, kept := range q.assigned(lhs) {
					q.keepers[kept.Origin()] = append(q.keepers[kept.Origin()], at)
				}
			}
		}
	}
	return q.keepers[v]
}

func (q *search) assigned(e ast.Expr) []*types.Var {
	switch e := access.Bare(q.pkg.Info, e).(type) {
	case *ast.IndexExpr:
		return q.assigned(e.X)
	case *ast.SelectorExpr:
		return q.assigned(e.Sel)
	case *ast.Ident:
		if v, ok := q.pkg.Info.Uses[e].(*types.Var); ok {
			return q.origins.KeptIn(v)
		}
	}
	return nil
}
