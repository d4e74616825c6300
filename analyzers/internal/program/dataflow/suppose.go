package dataflow

import (
	"go/constant"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A Supposition says how some calls and tests come out, to learn what a
// function does in that case. The truth of a value other than a bool is whether
// it is nil. Both functions return 0 where they have nothing to say.
type Supposition struct {
	// Result returns the truth of a call's result i.
	Result func(call *ir.Call, i int, known Known) Truth
	// Test returns the truth of an operation. It may be nil.
	Test func(*ir.Op) Truth
}

// Known is what follows from a supposition at one point.
type Known struct {
	vars Map[Truth]
	test func(*ir.Op) Truth
}

// Solve returns the instructions of f that can run under the supposition.
func (s Supposition) Solve(f *ir.Func, budget *Budget) Solution[Known] {
	return Problem[Known]{
		Entry: Known{test: s.Test},
		Instr: s.step,
		Edge: func(k Known, e ir.Edge) (Known, bool) {
			return k, e.Branch == nil || k.Truth(e.Branch.Cond).May(e.Holds)
		},
		Join: func(old, next Known) (_ Known, changed bool) {
			old.vars, changed = old.vars.Join(next.vars, func(int, Truth, Truth) Truth { return 0 })
			return old, changed
		},
	}.Solve(f, budget)
}

func (s Supposition) step(k Known, instr ir.Instr) Known {
	switch instr := instr.(type) {
	case *ir.Assign:
		if to, ok := instr.To.(*ir.Local); ok {
			k.vars = k.vars.Set(to.Var.Index, k.Truth(instr.From))
		}
	case *ir.Call:
		for i, result := range instr.Results {
			k.vars = k.vars.Set(result.Index, s.Result(instr, i, k))
		}
	}
	return k
}

// Truth returns the truth of v.
func (k Known) Truth(v ir.Value) Truth {
	var t Truth
	switch v := v.(type) {
	case *ir.Const:
		t = TruthOf(v.Value == nil || v.Value == constant.MakeBool(true))
	case *ir.Local:
		t = k.vars.Get(v.Var.Index)
	case *ir.Op:
		t = k.op(v)
	}
	if t == 0 {
		return Unknown
	}
	return t
}

func (k Known) op(v *ir.Op) Truth {
	switch {
	case v.Kind == ir.Not:
		return k.Truth(v.Args[0]).Not()
	case v.Kind == ir.And:
		return k.Truth(v.Args[0]).And(k.Truth(v.Args[1]))
	case v.Kind == ir.Or:
		return k.Truth(v.Args[0]).Or(k.Truth(v.Args[1]))
	case ir.NilTest(v) != nil:
		return k.Truth(v.Args[0])
	case k.test != nil:
		return k.test(v)
	}
	return 0
}
