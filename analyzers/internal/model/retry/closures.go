package retry

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A callee is one function that a call runs, with what its operands are given.
type callee struct {
	callgraph.Target
	// operands are the receiver and the arguments, and values those as the code
	// spells them, if it does.
	operands []value
	values   []ir.Value
	// env is the cell of the variables that a literal captures.
	env cell
	// stranger says that it is a literal of another function, whose variables are not known here.
	stranger bool
}

// closure returns a func as a value.
func (x *step) closure(fn *ir.FuncValue) value {
	targets := x.frame.fn.Targets(fn)
	if !targets.Complete || len(targets.List) != 1 {
		return value{Kind: closure, born: x.epoch}
	}
	v := x.bound(fn, targets.List[0], x.place(fn))
	if literal := fn.Literal; literal != nil && x.outcome == 0 && x.frame.inRoot && !x.noRetry[literal] {
		x.literals.Of(literal)
		l := x.made[literal]
		l.value, l.state = v, x.state
		x.made[literal] = l
	}
	return v
}

// bound returns target as a value that holds what fn binds it to: a receiver, or
// the operands of the function that made it.
func (x *step) bound(fn ir.Value, target callgraph.Target, name cellName) value {
	v := value{Kind: closure, Cell: x.frame.env, index: int32(x.targets.Of(target)), born: x.epoch}
	if target.Maker == nil && target.Func != nil && target.Func.Parent != nil && x.frame.shares(target.Func) {
		return v
	}
	v.Cell = x.cell(name, typeInfo{})
	for i, operand := range ir.Operands(x.frame.fn, fn, target, nil, x.eval) {
		x.values = x.values.Set(x.boundKey(v.Cell, target, i), operand)
	}
	return v
}

// boundKey returns the slot of the ith value that a closure is bound to.
func (x *step) boundKey(env cell, target callgraph.Target, i int) int {
	x.budget.Spend(1)
	if target.Func != nil && target.Func.Parent != nil {
		f := x.pkg.Lower(target.Func)
		return x.key(slot{cell: env, variable: f.Operands[len(target.Func.Operands)+i].Index})
	}
	return x.key(slot{cell: env, variable: 1 + i})
}

// madeBy returns the func that a call has returned as its ith result, if that is known.
func (x *step) madeBy(call *ir.Call, i int) (value, bool) {
	if call.Site == nil || call.Via != nil {
		return value{}, false
	}
	targets := x.pkg.ResolveResult(call.Site.Expr, i)
	if !targets.Complete || len(targets.List) != 1 || targets.List[0].Bound {
		return value{}, false
	}
	return x.bound(nil, targets.List[0], cellName{frame: x.frame, instr: call, n: i, born: x.epoch}), true
}

func (x *step) targetOf(fn value) (callgraph.Target, bool) {
	if fn.Kind != closure || fn.index == 0 {
		return callgraph.Target{}, false
	}
	return x.targets.Key(int(fn.index)), true
}

// closureCallee returns what a known closure runs.
func (x *step) closureCallee(fn value, args []value) callee {
	c := callee{Target: x.targets.Key(int(fn.index)), operands: args, env: fn.Cell}
	if c.Bound {
		c.operands = slices.Concat([]value{x.values.Get(x.boundKey(fn.Cell, c.Target, 0))}, args)
	}
	return c
}

// staticCallee returns one of the targets that the call graph gives for fn.
func (x *step) staticCallee(fn ir.Value, target callgraph.Target, args []value) callee {
	if target.Maker != nil || target.Func != nil && target.Func.Parent != nil {
		name := cellName{frame: x.frame, instr: x.instr, value: fn, n: x.targets.Of(target), born: x.epoch}
		c := x.closureCallee(x.bound(fn, target, name), args)
		c.stranger = target.Maker == nil && !x.frame.shares(target.Func)
		return c
	}
	return callee{Target: target, operands: ir.Operands(x.frame.fn, fn, target, args, x.evalCopy)}
}

// resolveFuncs asks the call graph for the funcs among a callee's operands whose value is not known.
func (x *step) resolveFuncs(c *callee) {
	for i, v := range c.operands {
		if !gotype.IsFunc(c.values[i].Type()) || v.Kind != thing || x.cells[v.Cell].kind == operandCell {
			continue
		}
		if t := x.frame.fn.Targets(c.values[i]); t.Complete && t.Param == nil && len(t.List) == 1 {
			c.operands = slices.Clone(c.operands)
			c.operands[i] = x.bound(c.values[i], t.List[0], cellName{frame: x.frame, instr: x.instr, steps: access.Address, n: i, born: x.epoch})
		}
	}
}

// withCaptured returns all the operands of a callee, for its summary.
func (x *step) withCaptured(c callee) []value {
	n := 0
	if c.Maker != nil {
		n = len(x.pkg.MakerOperands(c.Target))
	} else if c.Func != nil {
		n = len(c.Func.Captured)
	}
	operands := slices.Clip(c.operands)
	for i := range n {
		operands = append(operands, x.values.Get(x.boundKey(c.env, c.Target, i)))
	}
	return operands
}

// doneByFunc returns what a func value may do. One that is not known may do anything.
func (x *step) doneByFunc(fn value) activities {
	if target, ok := x.targetOf(fn); ok {
		return x.doneBy(nil, callgraph.Targets{List: []callgraph.Target{target}})
	}
	if x.tables[fn.Cell] == nil {
		return requests
	}
	var all activities
	for _, entry := range x.tables[fn.Cell] {
		all |= x.doneByFunc(entry)
	}
	return all
}
