package alias

import (
	"go/ast"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A run solves one function.
type run struct {
	*analyzer
	places
	f       *ir.Func
	budget  *dataflow.Budget
	problem dataflow.Problem[state]
	// summaryOf returns what a target does, or false if its code is not read.
	summaryOf func(callgraph.Target, []ir.Value) (effects, bool)
	replaces  map[*ir.Loop][]*ir.Assign
	repeated  map[ir.Value]answer

	// forks holds, for a field, the numbers of the forks with that field that have been set.
	forks map[access.Steps][]int
	// options are the operands, and their fields, that the function tests.
	options []*place

	// The rest is about the instruction under way.
	state
	instr ir.Instr
	// outcomes holds what each instruction did in the last state that reached it.
	outcomes map[ir.Instr]*outcome
	// calling are the targets whose summaries are being applied.
	calling []callgraph.Target
	// relayed are the calls that the outermost of them has led to; see [run.relay].
	relayed map[callgraph.Target][]relayed
}

// An outcome is what an instruction does that matters beyond the function.
type outcome struct {
	writes []placeWrite
	calls  []call
	keeps  []keep
	exit   *state
}

type placeWrite struct {
	ref
	way
}

// A way leads from a statement or a call in the source to a write.
type way struct {
	site
	// The chain is first and then rest. Most are never needed in one piece.
	first, rest chain.Chain
	decoded     bool
}

// A site is where a declaration changes something, and the expression for that thing.
type site struct {
	at     ast.Node
	object ast.Expr
}

func (r *run) outcome() *outcome {
	if r.outcomes[r.instr] == nil {
		r.outcomes[r.instr] = new(outcome)
	}
	return r.outcomes[r.instr]
}

// solve runs the function, whose operands are the given origins where there are any.
func (r *run) solve(given []*Origin) {
	r.roots, r.outcomes, r.replaces = map[any]*place{}, map[ir.Instr]*outcome{}, replacements(r.f)
	r.forks, r.mayRepeat, r.repeated = map[access.Steps][]int{}, r.types.mayRepeat, repeatedTests(r.f)
	r.enter(given)
	r.problem = dataflow.Problem[state]{Entry: r.state, Instr: r.transfer, Edge: r.edge, Join: r.join, InPairs: true}
	r.problem.Solve(r.f, r.budget)
}

func (r *run) enter(given []*Origin) {
	for i, v := range r.f.Operands {
		p := r.root(i, root{kind: operand, index: i})
		switch {
		case i >= len(r.f.Source.Operands): // the operand points to the captured variable
			r.roots[v] = r.then(p, access.Pointee)
		case r.types.mayRefer(v.Type) || v.Fixed():
			r.set(r.variable(v), valueOf(ref{place: p}))
		}
	}
	for _, o := range given {
		p, v := r.variable(r.f.Var(o.Param)), r.cachedValue(o)
		if o.Field != "" {
			p = r.then(p, access.Field(o.Field))
		} else if kube.IsObject(o.Param.Type()) {
			v = typed(v, o.Param.Type())
		}
		r.set(p, v)
	}
}

func (r *run) cachedValue(o *Origin) *value {
	return valueOf(ref{place: r.root(o, root{kind: cached, origin: o})})
}

func (r *run) transfer(s state, instr ir.Instr) state {
	r.state, r.instr = s, instr
	delete(r.outcomes, instr)
	switch instr := instr.(type) {
	case *ir.Assign:
		r.assign(instr)
		if _, variable := instr.To.(*ir.Local); !variable || !isLiteral(instr.From) {
			r.release(instr.From)
		}
	case *ir.Call:
		r.call(instr)
	case *ir.Send:
		r.put(instr.Chan, r.eval(instr.Value))
		r.release(instr.Value)
	case *ir.Receive:
		if r.types.mayRefer(instr.Value.Type) {
			r.set(r.variable(instr.Value), r.at(r.eval(instr.Chan), access.Element))
		}
	case *ir.Return:
		r.exit(instr)
	}
	return r.state
}

func isLiteral(v ir.Value) bool {
	_, ok := ir.Origin(v).(*ir.FuncValue)
	return ok
}

func (r *run) edge(s state, e ir.Edge) (state, bool) {
	r.state, r.looped = s, e.Closes() != nil
	if e.Branch != nil {
		r.instr = e.Branch
		if !r.branch(e.Branch.Cond, e.Holds) {
			return s, false
		}
	}
	if loop := e.From.Loop; loop != nil && !loop.Holds(e.To.Loop) {
		r.leave(loop)
	}
	return r.state, true
}

func (r *run) result(i int) *place {
	return r.root([1]int{i}, root{kind: result, index: i})
}

// exit stores the results, so that the states of all returns can be joined like any others.
func (r *run) exit(ret *ir.Return) {
	renamed := map[*place]*place{}
	for i, v := range ret.Results {
		r.release(v)
		if t := r.f.Source.Sig.Results().At(i).Type(); i == 0 || !isFlag(t) && !kube.IsError(t) {
			continue
		}
		known := r.constantFact(v)
		if p := r.subject(v); p != nil && known == (fact{}) {
			known, renamed[p] = r.facts.Get(p.id), r.result(i)
		}
		r.facts = r.facts.Set(r.result(i).id, known)
	}
	for i, v := range ret.Results {
		if r.types.mayRefer(r.f.Source.Sig.Results().At(i).Type()) {
			r.set(r.result(i), forwarded(r.eval(v), renamed))
		}
	}
	// A literal that is returned has its calls in its own summary. Here they matter only for what they pass.
	r.outcome().calls = slices.DeleteFunc(r.outcome().calls, func(c call) bool { return slices.Concat(c.Args...) == nil })
	r.outcome().exit = new(r.state)
}

// forwarded makes conditions on what is returned beside v conditions on those results.
func forwarded(v *value, results map[*place]*place) *value {
	return v.withRefs(v.refs().mapped(func(x ref) (ref, bool) {
		for _, c := range x.when {
			if results[c.about] != nil {
				x, _ = x.with(condition{results[c.about], c.fact})
			}
		}
		return x, true
	}))
}

// assignment returns the way of a write that the source spells out.
func (r *run) assignment(at ast.Node, object ir.Value) way {
	return way{site: site{at, object.Syntax()}}
}

// write notes a write to the places. One that fills in a nil needs that nil,
// and one to an operand needs the options that lead to it.
func (r *run) write(to refs, w way) {
	for _, x := range to {
		if !x.shared() {
			continue
		}
		if known := r.facts.Get(x.id); known.Test == isNil && known.Holds {
			x.when = append(slices.Clip(x.when), condition{x.place, known})
		}
		for _, p := range r.options {
			if known := r.facts.Get(p.id); known != (fact{}) && x.kind == operand && p.root != x.root {
				x, _ = x.with(condition{p, known})
			}
		}
		if !r.cannotBe(x) {
			r.outcome().writes = append(r.outcome().writes, placeWrite{x, w})
		}
	}
}

// cannotBe reports whether a write to a cached object needs what is not so: a nil
// where the API server leaves none, or a typed object where it may well be an Unstructured.
func (r *run) cannotBe(x ref) bool {
	if x.kind != cached {
		return false
	}
	kinds := slices.DeleteFunc(slices.Clone(x.when), func(c condition) bool {
		return c.Test != isKind || c.about.root != x.root || !c.Holds && c.Kind != kube.UnstructuredType
	})
	i := slices.IndexFunc(kinds, func(c condition) bool { return c.Holds })
	if i < 0 {
		fromRuntime := x.origin.Field != "" || x.origin.Param != nil && kube.IsObject(x.origin.Param.Type())
		return len(kinds) > 0 && !fromRuntime && kube.WatchesUnstructured(r.pkg.Types)
	}
	return slices.Contains(x.when, condition{x.place, fact{Test: isNil, Holds: true}}) && kube.AlwaysSet(r.pkg.Types, kinds[i].Kind, fieldsOf(x.steps()))
}
