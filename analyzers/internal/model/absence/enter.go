package absence

import (
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A site is a call in the scanned function, and the way from there to a func that it leads to.
type site struct {
	*ir.Call
	way chain.Chain
}

// An operand is what a callee is given. Either part may be nil.
type operand struct {
	*place
	value ir.Value
}

type operands []operand

func (sc *scan) operandsFor(s state, values ...ir.Value) (all operands) {
	for _, v := range values {
		all = append(all, operand{sc.eval(s, v), v})
	}
	return all
}

// locate returns the places of a callee's parts.
func (sc *scan) locate(given operands, parts ...Part) []*place {
	all := make([]*place, len(parts))
	for i, part := range parts {
		if 0 <= part.Operand && part.Operand < len(given) {
			all[i] = sc.at(given[part.Operand].place, part.Steps)
		}
	}
	return all
}

// to returns the chain from the call to a function of that name.
func (sc *scan) to(at site, name string) chain.Chain {
	if at.way == nil {
		return chain.Of(sc.pass.Fset, name, at.Syntax())
	}
	way := slices.Clone(at.way)
	way[len(way)-1].Name = name
	return way
}

// run applies the summary of the one function that call runs, or those of a
// table in turn, and reports whether that is all which the call does.
func (sc *scan) run(s state, at site, call *ir.Call, args operands) (_ state, known bool) {
	if i := sc.Func.Operand(call.Param); i >= 0 {
		sc.leave(s, at, i, args)
	}
	if call.Param != nil || !call.Each && (len(call.List) != 1 || !call.Complete) {
		return s, false
	}
	alone := len(call.List) == 1 && call.Complete
	for _, target := range call.List {
		given := operands(ir.Operands(sc.Func, call.Func, target, args, func(v ir.Value) operand { return operand{sc.eval(s, v), v} }))
		callee, read := sc.summaryOf(target, given)
		if !read {
			return s, false
		}
		if s = sc.enter(s, at, target, callee, given); callee.Unknown {
			return s, false
		} else if alone {
			return sc.receive(s, call.Results, callee, given), true
		}
		for _, result := range callee.Results { // the next one runs if this one is content
			s = s.with(sc.locate(given, slices.Concat(result.IfSet, result.IfZero)...)...)
		}
	}
	return s, false
}

func (sc *scan) summaryOf(target callgraph.Target, given operands) (Summary, bool) {
	if f := target.Func; f != nil && f.Cycle != 0 && f.Cycle == sc.Func.Source.Cycle || sc.entered[target] {
		return Summary{}, false
	}
	values := make([]ir.Value, len(given))
	for i := range given {
		values[i] = given[i].value
	}
	callee, read := sc.Of(target, values)
	sc.Budget.Spend(len(callee.Needs) + len(callee.Always))
	return callee, read
}

// enter checks what a callee needs, and returns the state after it.
func (sc *scan) enter(s state, at site, target callgraph.Target, callee Summary, given operands) state {
	for _, need := range callee.Needs {
		for _, p := range sc.each(s, sc.locate(given, Part{Operand: need.Operand})[0], need.Steps) {
			if sc.gapAt(p, "", need.Gap); sc.first(at) && !s.has(p) && (p.gap.Name != "" || slices.Contains(sc.operands, p)) {
				inherited := need
				inherited.Chain, inherited.InHelper = sc.to(at, nameOf(target)).Then(need.Chain), need.InHelper || target.Obj != nil
				sc.require(s, p, at.Syntax(), inherited)
			}
		}
	}
	sc.entered[target] = true
	defer delete(sc.entered, target)
	for _, c := range sc.callbacks(target, callee, given) {
		if c.Operand < len(given) && given[c.Operand].value != nil {
			inner := site{at.Call, sc.to(at, nameOf(target)).Then(c.Chain)}
			s = sc.callBack(s.with(sc.locate(given, c.There...)...), inner, given[c.Operand].value, sc.locate(given, c.Args...))
		}
	}
	for _, part := range callee.Always {
		// A later use names one branch of a fork, so all below the fork must be taken to be there.
		if before, _, forks := strings.Cut(string(part.Steps), string(access.ForkPrefix)); forks {
			part.Steps = access.Steps(before).Then(access.Beyond)
		}
		s = s.with(sc.locate(given, part)...)
	}
	return s
}

// callbacks returns those of a callee, once for each call and the same operands:
// funcs that call each other may do so in exponentially many ways.
func (sc *scan) callbacks(target callgraph.Target, callee Summary, given operands) []Callback {
	if len(sc.entered) == 1 {
		sc.relayed = nil
		return callee.Calls
	}
	samePlace := func(a, b operand) bool { return a.place == b.place }
	sc.Budget.Spend(1 + len(sc.relayed[target]))
	if slices.ContainsFunc(sc.relayed[target], func(earlier operands) bool { return slices.EqualFunc(earlier, given, samePlace) }) {
		return nil
	}
	if sc.relayed == nil {
		sc.relayed = map[callgraph.Target][]operands{}
	}
	sc.relayed[target] = append(sc.relayed[target], given)
	return callee.Calls
}

// callBack runs a func that a callee calls with the values at some places.
func (sc *scan) callBack(s state, at site, fn ir.Value, places []*place) state {
	call := sc.Func.CallOf(fn)
	if call == nil {
		return s
	}
	args := make(operands, len(call.Args))
	for i, p := range places[:min(len(places), len(args))] {
		args[i].place = p
	}
	s, _ = sc.run(s, at, call, args)
	return s
}

// leave puts the first call of the func operand i in the summary.
func (sc *scan) leave(s state, at site, i int, args operands) {
	if slices.ContainsFunc(sc.calls, func(c Callback) bool { return c.Operand == i }) {
		return
	}
	c := Callback{Operand: i, There: sc.parts(s), Chain: sc.to(at, "func")}
	for _, arg := range args {
		part, ok := sc.part(arg.place)
		if !ok {
			part.Operand = -1
		}
		c.Args = append(c.Args, part)
	}
	sc.calls = append(sc.calls, c)
}

// receive gives the results what the callee says of them.
func (sc *scan) receive(s state, results []*ir.Var, callee Summary, given operands) state {
	for i, result := range callee.Results[:min(len(callee.Results), len(results))] {
		p := sc.root(results[i])
		if is := sc.locate(given, result.Is...); len(is) > 0 && is[0] != nil {
			p = is[0]
			s.bound = s.bound.Set(results[i].Index, p)
		}
		sc.gapAt(p, "", result.Gap)
		p.ifSet, p.ifZero = sc.locate(given, result.IfSet...), sc.locate(given, result.IfZero...)
		for _, steps := range result.Has {
			s = s.with(sc.at(p, steps))
		}
	}
	return s
}

func nameOf(t callgraph.Target) string {
	if t.Obj == nil {
		return "func"
	}
	return callgraph.NameOf(t.Obj)
}
