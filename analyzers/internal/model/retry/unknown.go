package retry

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A callback is a func that the caller gives, and that the function calls.
type callback struct {
	fn cell
	// write stands for the call, if that returns an error.
	write *write
	// helper is the retry helper that it is handed to, if any.
	helper *cycle
	// before is the join of the states in which it is called, with its arguments as results.
	before exit
}

// unknown runs a call of code that is out of sight.
func (in *invocation) unknown(x *step, fn value, args []value) {
	operands := in.withReceiver(x, args)
	if fn.Kind != 0 {
		in.exposeAll(x, operands)
	}
	results := in.guess(x, operands, false)
	if !in.isFallible() || in.isLibrary() || !in.expectsConflict() {
		in.leave(x, results)
		return
	}
	// Beside the write, such a call may be there to wait: limiter.Wait(ctx).
	if w := x.writeHere(0, presumed); x.hasLiveContext(operands) && !x.holdsData(operands) && len(results) == 1 && x.state.writes.Get(w.id) == nil {
		x.limit(0)
	}
	in.presumeWrite(x, results)
}

// opaque runs a call of a function without a summary, whose code is read if own is set.
func (in *invocation) opaque(x *step, operands []value, own bool) {
	if own {
		in.leave(x, in.guess(x, operands, true))
	} else {
		in.unknown(x, value{}, operands[len(operands)-min(len(operands), in.arity(len(operands))):])
	}
}

// arity returns the number of the call's arguments, if it is spelled, or else n.
func (in *invocation) arity(n int) int {
	if in.fn == in.call.Func {
		return len(in.call.Args)
	}
	return n
}

func (in *invocation) withReceiver(x *step, args []value) []value {
	if method, ok := in.fn.(*ir.FuncValue); ok && method.Recv != nil && len(args) == in.arity(len(args)) {
		return slices.Concat([]value{x.eval(method.Recv)}, args)
	}
	return args
}

// callOperand runs a call of a func that the caller gives.
func (in *invocation) callOperand(x *step, fn value, args []value) {
	i := slices.IndexFunc(in.callbacks, func(c *callback) bool { return c.fn == fn.Cell })
	if i < 0 {
		i = len(in.callbacks)
		in.callbacks = append(in.callbacks, &callback{fn: fn.Cell, before: exit{state: x.state, results: args}})
	}
	c := in.callbacks[i]
	if c.before = in.joinExits(c.before, exit{state: x.state, results: args}); in.around != nil && in.around.call == in.call {
		c.helper = in.around
	}
	in.exposeAll(x, args)
	results := in.guess(x, args, false)
	if !in.isFallible() {
		in.leave(x, results)
		return
	}
	if w := in.presumeWrite(x, results); c.write == nil {
		c.write, w.role = w, funcOperand
	}
}

// presumeWrite takes a call for a write.
func (in *invocation) presumeWrite(x *step, results []value) *write {
	w := x.writeHere(0, presumed)
	w.around = in.around
	x.attempt(w, object{Version: noVersion}, func(x *step, outcome errs) {
		results := slices.Clone(results)
		if n := len(results) - 1; outcome&unrelated == 0 {
			results[n] = value{Kind: failure, Errs: outcome, born: x.epoch}
		}
		if results[0].Kind == boolean && in.around != nil && in.around.helper.Kind == kube.Poll {
			results[0] = boolValue(dataflow.True, 0)
		}
		in.leave(x, results)
	})
	return w
}

// exposeAll notes what a func value may do to objects that it is not given, since
// it may have captured them. A predicate that cannot fail is no read.
func (in *invocation) exposeAll(x *step, args []value) {
	if slices.ContainsFunc(args, func(v value) bool { return x.isContent(v) || v.Kind == part && !kube.IsIdentityField(v.Path.Name()) }) {
		return
	}
	if x.flags |= mayChange; in.isFallible() || slices.ContainsFunc(args, x.isContext) {
		x.flags |= mayReread
	}
}

// guess applies to the operands of a call what the callee may do to them, and returns its results.
func (in *invocation) guess(x *step, operands []value, own bool) []value {
	known := in.known()
	mayRead := !own && (in.isFallible() || x.hasLiveContext(operands) || slices.ContainsFunc(operands, x.isContext))
	operands = slices.Clone(operands)
	for i, v := range operands {
		if v.Kind == pointer {
			operands[i] = x.pointee(v)
			x.clobber(v)
		} else if known.Effect != kube.Asserts {
			x.expose(v, mayRead)
		}
	}
	if len(operands) > in.arity(len(operands)) && (own || in.isLibrary()) {
		x.markStepped(operands[0])
	}
	if known.Effect == kube.Asserts {
		in.assert(x, operands)
	}
	results := make([]value, len(in.results))
	for i, result := range in.results {
		results[i] = x.compute(cellName{frame: x.frame, instr: x.instr, n: i, born: x.epoch}, x.info(result.Type), operands, x.marksOf(operands))
		in.markResult(x, &results[i], operands, false)
		if x.class(result.Type) != funcClass || in.fn != in.call.Func {
			continue
		}
		if made, ok := x.madeBy(in.call, i); ok {
			results[i] = made
		}
	}
	x.look(operands...)
	return results
}

// expose notes that code which is not followed is given v.
func (x *step) expose(v value, mayRead bool) {
	switch {
	case v.Kind == closure:
		if x.flags |= mayChange; x.doneByFunc(v)&requests != 0 {
			x.flags |= mayReread
		}
	case v.Kind == thing && mayRead && x.isContent(v):
		o := x.object(v.Cell)
		o.Version = x.fresh(-5, typeInfo{}).Cell
		o.Source, o.Swap, o.Escaped, o.readAt = o.Version, 0, true, x.epoch
		x.setObject(v.Cell, o)
	default:
		x.escape(v)
	}
}

// markResult says on what the result of a call may depend, which is not known
// from the callee's code. Requests says that the callee makes some.
func (in *invocation) markResult(x *step, v *value, operands []value, requests bool) {
	v.Marks |= x.marksOf(operands) & (volatile | counted | renewed)
	onContext := len(operands) > in.arity(len(operands)) && x.isContext(operands[0])
	switch {
	case in.known().Clock != 0:
		v.Marks |= counted
	case len(operands) > 0 && operands[0].is(endless) && operands[0].Kind == thing:
		v.Marks |= endless
	case v.Kind == failure && (requests || !x.hasLiveContext(operands)):
		v.Marks &^= volatile // a context that is only handed on to requests is no limit
	case !x.holdsData(operands):
		v.Marks |= volatile
	}
	if v.until = 0; onContext {
		v.until = operands[0].until
	}
	if !in.isLibrary() {
		v.Marks |= foreign
	}
}

// assert runs a testing library's call, which may end the test or the attempt.
func (in *invocation) assert(x *step, operands []value) {
	if x.marksOf(operands)&counted != 0 {
		x.limit(0)
	}
	// g.Expect(err).To(Succeed())
	onError := slices.ContainsFunc(operands, func(v value) bool { return v.failed() && v.isError() })
	if onError && len(operands) > len(in.call.Args) && expectsSuccess(in.call) {
		x.flags |= asserted
	}
}

func (in *invocation) known() *kube.Entry {
	if in.fn != in.call.Func {
		return kube.Lookup(nil)
	}
	return kube.Lookup(in.call.Callee)
}

func (in *invocation) isLibrary() bool {
	fn, ok := in.call.Callee.(*types.Func)
	return in.fn == in.call.Func && (in.call.Func == nil || ok && !in.pkg.Owns(fn.Pkg()) && kube.IsLibrary(fn.Pkg()) || in.known().Effect == kube.Asserts)
}

func (in *invocation) isFallible() bool {
	n := len(in.results)
	return n > 0 && in.class(in.results[n-1].Type) == errorClass
}

// expectsConflict reports whether the author believes that a call may have a conflict.
// One outside any cycle counts if a loop makes it too, as only its failure may lead there.
func (in *invocation) expectsConflict() bool {
	around := in.around.mayRetry()
	if around == nil && !in.shapeOf(in.frame.fn).looped[in.call.Callee] || len(in.targets.List) > 0 && in.targets.Param == nil && in.targets.List[0].Func != nil {
		return false
	}
	return in.does[in.frame.fn.Source]&testsConflicts != 0 || around != nil && around.helper.Kind == kube.OnConflict
}

func (x *step) isContext(v value) bool {
	return v.Kind == thing && x.cells[v.Cell].typ.Class == contextClass
}

func (x *step) hasLiveContext(operands []value) bool {
	return slices.ContainsFunc(operands, func(v value) bool { return x.isContext(v) && !v.is(endless) })
}

// holdsData reports whether an operand is an object or a part of one.
func (x *step) holdsData(operands []value) bool {
	return slices.ContainsFunc(operands, func(v value) bool { return v.Kind == part || x.isContent(v) })
}
