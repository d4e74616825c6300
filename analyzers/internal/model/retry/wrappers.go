package retry

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// giveFunc notes that a callee calls a func, where that call is not followed.
func (in *invocation) giveFunc(x *step, fn value) {
	if x.expose(fn, false); fn.Kind == thing && x.isOuter(fn.Cell) {
		x.flags |= mayChange | mayReread
	}
}

// repeatsFunc runs a callee as a retry helper, if it is given a func that makes
// requests, and reports whether it is.
func (in *invocation) repeatsFunc(x *step, c *instance) bool {
	i := slices.IndexFunc(c.Calls, func(call calleeCall) bool {
		fn := c.valueOf(call.Func)
		_, known := x.targetOf(fn)
		if slices.Contains(in.wrapped, fn) {
			return false // after f = wrap(f) in a loop, one value stands for all the layers
		}
		return known && x.doneByFunc(fn)&writes != 0 || len(c.Writes) == 0 && (known || fn.Kind == thing && x.isOuter(fn.Cell))
	})
	sig := x.signatureOf(c, i)
	if sig == nil {
		return false
	}
	call, fn := &c.Calls[i], c.valueOf(c.Calls[i].Func)
	h := x.newHelper(x.frame, in.call, sig)
	if call.Protocol.Kind == 0 && call.Protocol.Again == 0 {
		h.cycle.overItems = true
	}
	h.attempt.wrapped = append(slices.Clip(in.wrapped), fn)
	h.attempt.held = func(*step) value { return fn }
	h.begin = func(*step) protocol {
		p := call.Protocol
		if until := c.valueOf(p.Until); p.Until != 0 {
			p.Until, p.Limited = until.until, p.Limited || until.until == 0 && !until.is(endless)
		}
		return p
	}
	h.prepare = func(x *step) []value {
		for j, other := range c.Calls {
			if j != i {
				in.giveFunc(x, c.valueOf(other.Func))
			}
		}
		return newInstance(x, c.behaviour, c.operands).apply(x, &call.Before)
	}
	h.end = func(x *step, given []value, err value) {
		// The caller's own objects are as the func has left them.
		made := c.Normal
		made.Objects = slices.DeleteFunc(slices.Clone(made.Objects), func(o objectAt) bool { return c.isOuter(o.Cell) })
		results := in.complete(x, c.apply(x, &made))
		if len(given) == len(results) && h.cycle.overItems && x.doneByFunc(fn) != 0 {
			copy(results, given)
		}
		if in.isFallible() {
			results[len(results)-1] = x.relay(err, call.Conflict)
		}
		in.leave(x, results)
	}
	x.within(sequel{phase: x.phase, wrapper: c.behaviour}, func() { h.repeat(states{x.state}) })
	return true
}

// relay returns what becomes of a func's error in a function that returns ofConflict for its conflict.
func (x *step) relay(err value, ofConflict errs) value {
	switch {
	case !err.failed() || ofConflict&conflict != 0:
		return err
	case ofConflict&flattened != 0:
		return flatten(x.syntax(), err)
	}
	x.flags |= noticed | tested // that is the wrapper's choice
	return errorValue(ofConflict)
}

// signatureOf returns the type of the func that a callee calls as its ith, or nil.
func (x *step) signatureOf(c *instance, i int) *types.Signature {
	if i < 0 {
		return nil
	}
	var t types.Type
	switch fn := c.valueOf(c.Calls[i].Func); {
	case fn.Kind == thing && x.cells[fn.Cell].kind == operandCell:
		t = x.root.fn.Operands[x.cells[fn.Cell].n].Type
	case fn.Kind != closure:
	case x.targets.Key(int(fn.index)).Func != nil:
		t = x.targets.Key(int(fn.index)).Func.Sig
	case x.targets.Key(int(fn.index)).Maker == nil:
		t = x.targets.Key(int(fn.index)).Obj.Type()
	}
	sig, _ := gotype.Core(t).(*types.Signature)
	return sig
}
