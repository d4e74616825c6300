package taint

import (
	"cmp"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A Call is a run of one of the user's functions that an instruction brings
// about: its callee, or a func that the callee is given and calls.
type Call struct {
	Target callgraph.Target
	// Operands has a value for each operand of the target, and Sources what that
	// is in the function at hand, or nil.
	Operands []*Value
	Sources  []ir.Value
	Setting  Setting
	Route    Route
	// Recursive says that the target may call the function at hand.
	Recursive bool
}

// A Route is how an instruction comes to run a function.
type Route int

// The routes.
const (
	Directly      Route = iota
	ThroughCallee       // which is seen to call it
	Presumably          // since code out of sight is given it
)

// Calls returns the calls of an instruction.
func (t *Trace) Calls(instr *ir.Call) []Call { return t.calls[instr] }

// Library returns what the table says of a call's callee, or nil if its code counts instead.
func (r *Result) Library(call *ir.Call) *kube.Entry {
	if call.Callee == nil {
		return nil
	}
	e := kube.Lookup(call.Callee)
	if !r.pkg.Owns(call.Callee.Pkg()) || e.IsRequest() || e.Copy == kube.Deep {
		return e
	}
	// A generated client's NewForConfigOrDie is a library's function in all but its place.
	if e.Must && len(call.Args) == 1 && kube.ConfigFields(call.Args[0].Type()) != nil {
		return e
	}
	return nil
}

// An argument is a value, with what it is in the function at hand if that is known.
type argument struct {
	value  *Value
	source ir.Value
}

// A run is the transfer of one call instruction.
type run struct {
	*Trace
	instr   *ir.Call
	s       state
	results []*Value
	seen    map[callgraph.Target]bool // the funcs that callees have called
}

func (x *run) argument(v ir.Value) argument { return argument{x.eval(x.s, v), v} }

func (x *run) arguments(values []ir.Value) []argument {
	args := make([]argument, len(values))
	for i, v := range values {
		args[i] = x.argument(v)
	}
	return args
}

func (t *Trace) call(s state, instr *ir.Call) state {
	x := &run{Trace: t, instr: instr, s: s, results: make([]*Value, len(instr.Results))}
	delete(t.calls, instr)
	delete(t.tests, instr)
	if e := t.Library(instr); e != nil {
		x.library(e, x.arguments(instr.Operands))
		if len(e.Calls) == 0 {
			x.presume(e)
		}
		if e.Queue == kube.Enqueues {
			x.queueWork()
		}
	} else if !x.own(x.arguments(instr.Args)) {
		for i, result := range instr.Results {
			if given := t.ByType(result.Type); given != nil {
				x.results[i] = given
			}
		}
		x.presume(new(kube.Entry))
	}
	for i, result := range instr.Results {
		x.s = x.s.Set(result.Index, cell{value: x.results[i]})
	}
	if earlier, ok := t.repeated(s, instr); ok {
		x.s = x.s.Set(instr.Results[0].Index, earlier)
	}
	if via := instr.Via; via != nil {
		for _, result := range via.Results {
			x.addResult(result, relayed(tuple(x.results), instr.Func.Type(), result.Type))
		}
	}
	return x.s
}

// addResult adds to a result of the library's call that makes the one at hand.
func (x *run) addResult(result *ir.Var, value *Value) {
	x.s = x.s.Set(result.Index, cell{value: x.s.Get(result.Index).value.Join(value)})
}

// own runs a call of the user's code, and reports whether that is in sight.
func (x *run) own(args []argument) (read bool) {
	call := Call{Setting: x.Setting(x.instr)}
	if i := x.f.Operand(x.instr.Param); i >= 0 {
		x.passUp(i, args, call.Setting)
		fn := x.eval(x.s, x.instr.Func)
		if len(args) == 1 && gotype.IsStruct(gotype.Deref(args[0].source.Type())) && shares(args[0].source.Type()) {
			x.s = x.add(x.s, args[0].source, fn.part(filled.Step))
		}
		if len(x.results) > 0 && !isVerdict(x.instr.Results[0].Type) {
			x.results[0] = fn.part(returned.Step)
		}
		return false
	}
	// The summary has nothing to learn from a notification of an interface's implementations.
	if x.calls == nil && len(x.instr.List) > 1 && x.instr.List[0].Bound && len(x.results) == 0 &&
		!slices.ContainsFunc(x.instr.Args, func(v ir.Value) bool { return shares(v.Type()) || gotype.IsFunc(v.Type()) }) {
		return true
	}
	for _, call.Target = range x.targets() {
		s, ok := x.invoke(call, x.instr.Func, args)
		if len(s.Checks) > 0 && runsInOrder(x.instr) {
			x.s = x.accepted(x.s, nil, x.instr)
			args = x.arguments(x.instr.Args)
		}
		for i := range x.results {
			x.results[i] = x.results[i].Join(s.Results.part(nth(i).Step))
		}
		if s.Fails && len(x.instr.List) == 1 {
			x.results[0] = x.results[0].Only(Errors).Join(x.decides(x.s, x.instr))
		}
		read = read || ok
	}
	return read
}

// targets returns those of the call. A summary needs only one of several that do
// the same, unless the receiver has parts, of which each type sees its own.
func (x *run) targets() []callgraph.Target {
	method, ok := x.instr.Func.(*ir.FuncValue)
	if x.distinct == nil || len(x.instr.List) < 2 || !ok || method.Recv == nil || x.eval(x.s, method.Recv).parts() != nil {
		return x.instr.List
	}
	return x.distinct(x.instr)
}

// passUp leaves a call of the func operand i to the callers.
func (x *run) passUp(i int, args []argument, setting Setting) {
	values := make([]*Value, len(args))
	for i, arg := range args {
		values[i] = arg.value
	}
	x.summary.addCall(FuncCall{i, setting, tuple(values)})
}

// apply fills in the operands of a call and makes its writes. It returns the
// callee's summary with the results in terms of the function at hand.
func (x *run) apply(call *Call, fn ir.Value, args []argument) (Summary, bool) {
	operands := ir.Operands(x.f, fn, call.Target, args, x.argument)
	call.Operands, call.Sources = make([]*Value, len(operands)), make([]ir.Value, len(operands))
	for i, operand := range operands {
		call.Operands[i], call.Sources[i] = operand.value, operand.source
	}
	x.complete(call, fn, len(args))
	s, read := x.of(call.Target, call.Sources)
	if s.Results == nil && s.Writes == nil {
		return s, read
	}
	if call.Recursive {
		// A recursion builds trees, of which the fields of the root are enough.
		const tupleAndFields = 2
		s.Results, s.Writes = s.Results.cut(tupleAndFields), s.Writes.cut(tupleAndFields)
	}
	s.Results = x.substitute(s.Results, call)
	writes := x.substitute(s.Writes, call)
	for i, source := range call.Sources {
		if writes != nil && source != nil {
			x.s = x.add(x.s, source, writes.part(nth(i).Step))
		}
	}
	return s, read
}

// complete adds what the func value fn says about the operands of a call with n arguments.
func (x *run) complete(call *Call, fn ir.Value, n int) {
	target, in := call.Target, x.f.Source
	call.Recursive = target.Func != nil && in.Cycle != 0 && target.Func.Cycle == in.Cycle
	if method, ok := target.Obj.(*types.Func); ok && target.Bound && types.IsInterface(call.Sources[0].Type()) {
		// Which of several types lies behind an operand's interface is not known, so neither are its fields.
		if call.Operands[0] = as(call.Operands[0], method.Signature().Recv().Type()); len(x.instr.List) > 1 {
			call.Operands[0] = call.Operands[0].rewrite(withoutPath)
		}
	}
	if target.Maker != nil || target.Func != nil && target.Func.Parent != nil && target.Func.Outermost() != in.Outermost() {
		closure := x.eval(x.s, fn)
		for i := n; i < len(call.Operands); i++ {
			call.Operands[i] = call.Operands[i].Join(closure.part(captureStep(target, i-n)))
		}
	}
}

func (t *Trace) substitute(v *Value, call *Call) *Value {
	v = v.mapped(func(f Flow) *Value { return f.Across(call.Operands, call.Recursive || t.recursive) })
	t.budget.Spend(v.distance(nil))
	return v
}

// invoke is apply, followed by the calls that the callee makes of its operands.
func (x *run) invoke(call Call, fn ir.Value, args []argument) (Summary, bool) {
	s, read := x.apply(&call, fn, args)
	if read && x.calls != nil {
		x.calls[x.instr] = append(x.calls[x.instr], call)
	}
	if call.Route == Directly && !call.Recursive {
		for _, c := range s.Repairs {
			if c.Operand < len(call.Sources) {
				x.s = x.validate(x.s, nil, validation{call.Sources[c.Operand], c.Path, c.Kinds})
			}
		}
		x.noteChecks(s.Checks, call.Sources)
	}
	for _, inner := range s.Calls {
		if inner.Operand < len(call.Sources) && call.Sources[inner.Operand] != nil {
			given := x.substitute(inner.Args, &call)
			if via := x.instr.Via; via != nil && len(via.Results) == 1 { // slices.Collect and its like give an iterator their own yield
				x.addResult(via.Results[0], given.part(nth(0).Step).within(x.elementsOf(via.Results[0].Type)))
			}
			x.callFunc(Call{Setting: cmp.Or(inner.Setting, call.Setting), Route: max(call.Route, ThroughCallee)}, call.Sources[inner.Operand],
				func(i int, _ types.Type) *Value { return given.part(nth(i).Step) })
		}
	}
	return s, read
}

// callFunc runs the func value fn, or each in a table of them, for a callee.
func (x *run) callFunc(call Call, fn ir.Value, given func(int, types.Type) *Value) {
	if converted, ok := ir.Origin(fn).(*ir.Op); ok && converted.Kind == ir.Convert {
		fn = converted.Args[0]
	}
	sig, ok := gotype.Core(cmp.Or(gotype.Elem(fn.Type()), fn.Type())).(*types.Signature)
	if !ok {
		return
	}
	args := make([]argument, sig.Params().Len())
	for i := range args {
		args[i].value = given(i, sig.Params().At(i).Type())
	}
	targets := x.f.Targets(fn)
	if i := x.f.Operand(targets.Param); i >= 0 {
		x.passUp(i, args, call.Setting)
		return
	}
	for _, call.Target = range targets.List {
		if x.seen[call.Target] {
			continue
		}
		if x.seen == nil {
			x.seen = map[callgraph.Target]bool{}
		}
		x.seen[call.Target] = true
		s, _ := x.invoke(call, fn, args)
		for i, result := range x.instr.Results {
			x.results[i] = x.results[i].Join(relayed(s.Results, sig, result.Type))
		}
	}
}

// queueWork has a function that fills a work queue run the funcs that it is given, as its worker will:
//
//	func (q *taskQueue) add(work func()) { q.queue.Add(&work) }
func (x *run) queueWork() {
	for _, v := range x.f.Source.Operands {
		if sig, ok := gotype.Core(v.Type()).(*types.Signature); ok && sig.Params().Len() == 0 {
			x.passUp(x.f.Operand(v), nil, InGoroutine)
		}
	}
}

// presume runs the funcs that are given to code out of sight.
func (x *run) presume(e *kube.Entry) {
	for _, arg := range x.instr.Args {
		funcs := []ir.Value{arg}
		if list, ok := arg.(*ir.Composite); ok && e.Data == kube.PassesEvents {
			funcs = nil
			for _, entry := range list.Entries {
				funcs = append(funcs, entry.Value)
			}
		}
		for _, fn := range funcs {
			if !gotype.IsFunc(fn.Type()) {
				continue
			}
			x.callFunc(Call{Setting: x.Setting(x.instr), Route: Presumably}, fn, func(_ int, t types.Type) *Value {
				if e.Data == kube.PassesEvents {
					return Of(Event)
				}
				return x.ByType(t)
			})
		}
	}
}

// relayed returns what a result of type to has from the results of a func that
// the callee has called: a retry or a lock's wrapper returns what that does, and
// a poll fails if its condition stays false.
func relayed(results *Value, fn, to types.Type) (value *Value) {
	sig, ok := gotype.Core(fn).(*types.Signature)
	if !ok || results == nil {
		return nil
	}
	for i, result := range slices.Collect(sig.Results().Variables()) {
		if types.Identical(result.Type(), to) {
			value = value.Join(results.part(nth(i).Step))
		} else if isBool(result.Type()) && kube.IsError(to) {
			value = value.Join(results.part(nth(i).Step).Only(Errors))
		}
	}
	return value
}
