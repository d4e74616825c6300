package retry

import (
	"fmt"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// call runs a call in each of the states.
func (r *run) call(f *frame, call *ir.Call, all states) states {
	at, known := step{run: r, frame: f, instr: call}, kube.Lookup(call.Callee)
	var out states
	if call.Mode == ir.Go && !slices.ContainsFunc(call.List, at.isInCycle) {
		return r.each(f, call, all, func(x *step) { x.giveAway(call) })
	} else if op := requestOf(call); op.Verb != 0 {
		out = r.each(f, call, all, func(x *step) { x.libraryCall(call, known).request(op) })
	} else if h := r.helperOf(f, call); h != nil {
		out = h.run(all)
	} else {
		out = r.ordinaryCall(f, call, known, all)
	}
	return r.thin(r.gather(out), at.here())
}

// giveAway evaluates the operands of a call that runs at some other time.
func (x *step) giveAway(call *ir.Call) {
	x.pass()
	if call.Func != nil {
		x.eval(call.Func)
	}
	x.look(x.evalAll(call.Args)...)
}

func (r *run) ordinaryCall(f *frame, call *ir.Call, known *kube.Entry, all states) (out states) {
	// A body says more than a name does, but a DeepCopy is a copy however it is written.
	if len(call.List) == 0 || !r.pkg.Reads(call.List[0].Obj) || known.Copy == kube.Deep || known.Queue != 0 {
		var rest states
		out = r.each(f, call, all, func(x *step) {
			if before := x.state; !x.libraryCall(call, known).run() {
				x.ended, rest = true, append(slices.Grow(rest, len(all)-len(rest)), before)
			}
		})
		if all = rest; len(all) == 0 {
			return out
		}
	}
	in := invocation{run: r, frame: f, call: call, fn: call.Func, targets: call.Targets, results: call.Results}
	in.around, in.spelled = r.cycleOf(f, call.Block().Loop), call.Args
	exits := in.invoke(all, func(x *step) []value {
		x.pass()
		return x.evalAll(call.Args)
	})
	out = slices.Grow(out, len(exits))
	for _, e := range exits {
		x := step{run: r, state: e.state, frame: f, instr: call}
		for i, result := range call.Results {
			x.bind(result, x.result(e.results, i, result))
		}
		out = append(out, x.state)
	}
	return out
}

func (x *step) result(results []value, i int, variable *ir.Var) value {
	if i < len(results) && results[i].Kind != 0 {
		return results[i]
	}
	return x.fresh(i, x.info(variable.Type))
}

// An invocation is a call of a func, by the code itself or by a retry helper.
type invocation struct {
	*run
	frame *frame
	call  *ir.Call
	// fn is what is called. If its value is not known, the call graph's targets serve.
	fn      ir.Value
	targets callgraph.Targets
	// held gives fn's value where the code does not spell it.
	held func(*step) value
	// wrapped are the funcs whose wrappers have led to this call.
	wrapped []value
	// spelled are the arguments, if the code spells them.
	spelled []ir.Value
	results []*ir.Var
	around  *cycle

	all     states
	exits   []exit
	frames  dataflow.Numbering[*frame]
	pending map[*frame]states
}

// invoke makes the call in each of the states, and returns the ways out of it.
func (in invocation) invoke(all states, args func(*step) []value) []exit {
	in.all, in.exits = all, make([]exit, 0, len(all))
	x := new(step)
	for i := range all {
		in.budget.Spend(1)
		*x = step{run: in.run, state: all[i], frame: in.frame, instr: in.call}
		in.dispatch(x, args(x))
	}
	for f := range in.frames.All() {
		in.exits = append(in.exits, in.enter(f, in.pending[f])...)
	}
	return in.exits
}

func (in *invocation) leave(x *step, results []value) {
	if !x.ended {
		in.exits = append(in.exits, exit{state: x.state, results: results})
	}
}

func (in *invocation) dispatch(x *step, args []value) {
	var fn value
	if named, ok := in.fn.(*ir.FuncValue); in.held != nil {
		fn = in.held(x)
	} else if in.fn != nil && (!ok || named.Literal != nil) {
		fn = x.eval(in.fn)
	}
	_, known := x.targetOf(fn)
	switch list := in.targets.List; {
	case known:
		in.reach(x, x.closureCallee(fn, args), 0)
	case fn.Kind == closure && in.tables[fn.Cell] != nil:
		in.reachEach(x, in.tables[fn.Cell], args)
	case fn.Kind == thing && x.cells[fn.Cell].kind == operandCell, fn.Kind == thing && x.isOuter(fn.Cell) && in.targets.Param != nil:
		in.callOperand(x, fn, args)
	case len(list) == 0 || in.targets.Param != nil:
		in.unknown(x, fn, args)
	case len(list) == 1 && in.targets.Complete:
		c := x.staticCallee(in.fn, list[0], args)
		if in.spelled != nil {
			c.values = in.frame.fn.OperandsOf(in.call, list[0])
			x.resolveFuncs(&c)
		}
		in.reach(x, c, 0)
	default:
		for i, target := range in.distinct(x) {
			each := *x
			if !in.targets.Each {
				i = -1
			}
			in.reach(&each, each.staticCallee(in.fn, target, args), i)
		}
		if !in.targets.Complete {
			in.unknown(x, fn, args)
		}
	}
}

func (in *invocation) reachEach(x *step, table, args []value) {
	for i, fn := range table {
		each := *x
		in.reach(&each, each.closureCallee(fn, args), i)
	}
}

// distinct returns one of the targets for each way in which they behave.
func (in *invocation) distinct(x *step) []callgraph.Target {
	list := in.targets.List
	distinct, known := in.representatives[&list[0]]
	if known {
		return distinct
	}
	in.representatives[&list[0]] = nil // decorators call the same list, and add nothing to it
	seen := map[string]bool{}
	for i, target := range list {
		key := fmt.Sprint(i)
		if target.Func == nil || target.Func.Parent == nil || target.Maker == nil && !x.frame.shares(target.Func) {
			all, read := in.context.Of(target, nil)
			key = fmt.Sprint(all.anonymous(), read, target.Bound, x.isInCycle(target))
		}
		if !seen[key] {
			seen[key], distinct = true, append(distinct, target)
		}
	}
	in.representatives[&list[0]] = distinct
	return distinct
}

// reach runs one callee. Its place among the entries of a table is nth, or -1
// if it is one of several alternatives, of which one that is right excuses all.
func (in *invocation) reach(x *step, c callee, nth int) {
	in.budget.Spend(1 + x.frame.depth/16)
	if c.Func != nil && c.Func.Obj != nil {
		x.noteOperands(c)
	}
	var f *frame
	switch recursive := c.Func != nil && x.frame.running(c.Func) != nil && !x.needsSolving(c); {
	case recursive, x.isInCycle(c.Target) && (c.Func.Parent == nil || x.frame.running(c.Func) != nil):
		if f = x.recur(c, in.all); f == nil && (x.frame.running(c.Func) != nil || !in.isSolved(c.Func)) {
			in.unknown(x, value{}, c.operands)
			return
		}
	case x.needsSolving(c) && x.mayEnter(c):
		f = x.activate(in.around, c)
	}
	if f != nil {
		if in.frames.Of(f); in.pending == nil {
			in.pending = map[*frame]states{}
		}
		in.pending[f] = append(in.pending[f], x.state)
		return
	}
	if known := kube.Lookup(c.Obj); known.Errors != 0 && !in.pkg.Reads(c.Obj) {
		in.leave(x, []value{x.errorResult(known, c.operands)})
		return
	}
	all, read := in.context.Of(c.Target, c.values)
	if len(all) == 0 {
		in.opaque(x, c.operands, read)
		return
	}
	if c.Func != nil && c.Func.Captured != nil && in.does[c.Func]&requests != 0 {
		x.flags |= mayReread | mayChange // a summary does not show its assignments to captured variables
	}
	if len(all) > 1 {
		nth = -1
	}
	for i := range all {
		each := *x
		in.apply(&each, &all[i], x.withCaptured(c), nth)
	}
}
