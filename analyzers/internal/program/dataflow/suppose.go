package dataflow

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A Supposition says how some calls and tests come out, to learn what a
// function does in that case.
type Supposition struct {
	// From is the call with which it begins, or nil for the function's start.
	From *ir.Call
	// Round is a loop with whose round it ends, or nil.
	Round ast.Node
	// Result returns what a call's result i may be.
	Result func(call *ir.Call, i int, known Known) Holding
	// Test returns the truth of an operation, or 0. It may be nil.
	Test func(*ir.Op) Truth
}

// A Trace is the code that may run under a supposition.
type Trace struct {
	Func *ir.Func
	// Instrs are in the order of their blocks.
	Instrs  []ir.Instr
	Returns []*ir.Return
	// Repeats says that the loop's next round may begin.
	Repeats bool

	before map[ir.Instr]Known
	left   map[*ir.Block]Known
}

// Solve returns the code of f that may run under the supposition.
func (s Supposition) Solve(f *ir.Func, budget *Budget) *Trace {
	t := &Trace{Func: f, before: map[ir.Instr]Known{}, left: map[*ir.Block]Known{}}
	solution := Problem[Known]{
		Entry: Known{test: s.Test, begun: s.From == nil},
		Instr: func(k Known, instr ir.Instr) Known { return s.step(f, k, instr) },
		Edge: func(k Known, e ir.Edge) (Known, bool) {
			if !k.begun {
				return k, true
			}
			t.left[e.From] = k
			if e.Branch != nil && !k.Truth(e.Branch.Cond).May(e.Holds) {
				return k, false
			}
			if closed := e.Closes(); closed != nil && closed.Syntax == s.Round {
				t.Repeats = true
				return k, false
			}
			return k.given(e), true
		},
		Join: Known.join,
	}.Solve(f, budget)
	for instr, k := range solution.All() {
		if k.begun {
			t.Instrs, t.before[instr] = append(t.Instrs, instr), k
			if ret, ok := instr.(*ir.Return); ok {
				t.Returns = append(t.Returns, ret)
			}
		}
	}
	return t
}

func (s Supposition) step(f *ir.Func, k Known, instr ir.Instr) Known {
	if s.From != nil && instr == s.From {
		k = Known{test: s.Test, begun: true}
	}
	if !k.begun {
		return k
	}
	switch instr := instr.(type) {
	case *ir.Assign:
		if to, ok := instr.To.(*ir.Local); ok {
			return k.with(to.Var, k.Of(instr.From))
		}
	case *ir.Call:
		for i, result := range instr.Results {
			k = k.with(result, s.Result(instr, i, k))
		}
		for _, v := range assignedBy(f, instr) {
			k = k.with(v, k.variable(v)|Anything)
		}
	}
	return k
}

// assignedBy returns the variables that a literal which the call runs gives a value.
func assignedBy(f *ir.Func, call *ir.Call) (vars []*ir.Var) {
	for _, v := range append(slices.Clip(call.Args), call.Func) {
		fn, ok := ir.Origin(v).(*ir.FuncValue)
		if !ok || fn.Literal == nil {
			continue
		}
		for instr := range f.Pkg.Lower(fn.Literal).Instrs() {
			if assign, ok := instr.(*ir.Assign); ok {
				if to, ok := assign.To.(*ir.Local); ok && to.Var.Captured {
					vars = append(vars, to.Var)
				}
			}
		}
	}
	return vars
}

// Reaches reports whether an instruction may run.
func (t *Trace) Reaches(instr ir.Instr) bool { return t.before[instr].begun }

// Before returns what is known just before an instruction that is reached.
func (t *Trace) Before(instr ir.Instr) Known { return t.before[instr] }

// Returned returns what the error of a return may be.
func (t *Trace) Returned(ret *ir.Return) Holding {
	if n := len(ret.Results); n > 0 && isError(t.Func.Source.Sig.Results().At(n-1).Type()) {
		return t.before[ret].Of(ret.Results[n-1])
	}
	return Zero
}

// Passes reports whether control may pass a jump, the end of a loop's body, or
// any other code that has an instruction.
func (t *Trace) Passes(n ast.Node) bool { return t.at(n).begun }

// Decides reports whether each branch in a condition that is reached goes only one way.
func (t *Trace) Decides(cond ast.Node) bool {
	return !slices.ContainsFunc(t.Instrs, func(instr ir.Instr) bool {
		branch, ok := instr.(*ir.Branch)
		return ok && within(branch, cond) && t.before[branch].Truth(branch.Cond) == Unknown
	})
}

// Holders returns the variables that hold the error for certain where control
// passes n, the latest first.
func (t *Trace) Holders(n ast.Node) (vars []*types.Var) {
	for _, h := range t.at(n).vars.All() {
		if h.v.Obj != nil && h.Holding == TheError {
			vars = append(vars, h.v.Obj)
		}
	}
	slices.SortFunc(vars, func(a, b *types.Var) int { return int(b.Pos() - a.Pos()) })
	return vars
}

func (t *Trace) at(n ast.Node) Known {
	if b := t.Func.JumpAt(n); b != nil {
		return t.left[b]
	}
	for _, instr := range t.Instrs {
		if call, ok := instr.(*ir.Call); within(instr, n) && (!ok || call.Mode != ir.Deferred) {
			return t.before[instr]
		}
	}
	return Known{}
}

func within(instr ir.Instr, n ast.Node) bool {
	return n.Pos() <= instr.Syntax().Pos() && instr.Syntax().End() <= n.End()
}
