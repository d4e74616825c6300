package callgraph

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// link records the functions that a call runs or is given to run. Those behind
// a parameter count for the caller that passes them, so a wrapper is no recursion.
func (p *Package) link(call *Call) {
	add := func(targets Targets) {
		switch {
		case targets.Param != nil:
		case len(targets.List) > 1:
			call.In.callees = append(call.In.callees, p.dispatcher(targets.List))
		case len(targets.List) == 1 && targets.List[0].Func != nil:
			call.In.callees = append(call.In.callees, targets.List[0].Func)
		}
	}
	add(call.Targets)
	for _, arg := range call.Expr.Args {
		if gotype.IsFunc(p.Info.TypeOf(arg)) {
			given := p.targets(arg)
			add(given)
			call.Given = append(call.Given, given)
		}
	}
}

// dispatcher returns a node without a body that calls all the targets. The callers
// of an interface share it, so that there is no edge from each to each implementation.
func (p *Package) dispatcher(list []Target) *Func {
	if p.dispatchers[&list[0]] == nil {
		d := &Func{Index: len(p.Funcs) + len(p.dispatchers)}
		for _, t := range list {
			if t.Func != nil {
				d.callees = append(d.callees, t.Func)
			}
		}
		p.dispatchers[&list[0]] = d
	}
	return p.dispatchers[&list[0]]
}

// CalleesFirst returns the functions so that each follows those that it calls
// and the literals that it holds, as far as recursion allows.
func (p *Package) CalleesFirst() []*Func { return p.order }

// calleesFirst is Tarjan's algorithm. It also numbers the cycles.
func (p *Package) calleesFirst() []*Func {
	const finished = -1
	var (
		order, stack []*Func
		depth        = make([]int, len(p.Funcs)+len(p.dispatchers)) // position on the stack, from 1
		visit        func(*Func) int
	)
	visit = func(f *Func) int {
		stack = append(stack, f)
		low := len(stack)
		depth[f.Index] = low
		for _, g := range slices.Concat(f.Literals, f.callees) {
			switch depth[g.Index] {
			case finished:
			case 0:
				low = min(low, visit(g))
			default:
				low = min(low, depth[g.Index])
			}
		}
		if low < depth[f.Index] {
			return low
		}
		members := stack[low-1:]
		stack = stack[:low-1]
		for _, g := range slices.Backward(members) {
			depth[g.Index] = finished
			if len(members) > 1 || slices.Contains(f.callees, f) {
				g.Cycle = f.Index + 1
			}
			if g.Body != nil {
				order = append(order, g)
			}
		}
		return low
	}
	for _, f := range p.Funcs {
		if depth[f.Index] == 0 {
			visit(f)
		}
	}
	return order
}
