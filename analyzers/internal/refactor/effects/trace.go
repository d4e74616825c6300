package effects

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// An Outcome is what a call is assumed to return as its error.
type Outcome int

// The outcomes.
const (
	Success    Outcome = iota
	Failure            // any error
	Conflict           // a conflict
	NoConflict         // any error but a conflict
	PlainError         // an error that none of the library's tests accepts
)

// A Holding is a set of things that a value may be, in a [Trace].
type Holding uint8

// The things that a value may be.
const (
	TheError Holding = 1 << iota // the error that is followed, or one that wraps it
	ItsText                      // made from that error, but no test sees through it
	NewError                     // another error, and not nil
	Nil                          // nil, or false
	True
	Anything
)

// Only reports whether h is nothing but some of the things.
func (h Holding) Only(things Holding) bool { return h&^things == 0 }

// Fails reports whether h is an error for certain.
func (h Holding) Fails() bool { return h.Only(TheError | ItsText | NewError) }

// A Trace is the code that may run after a call has ended in one way.
type Trace struct {
	Func *ir.Func
	// Instrs are in the order of their blocks.
	Instrs  []ir.Instr
	Returns []*ir.Return
	// Repeats says that the loop's next round may begin.
	Repeats bool

	outcome Outcome
	before  map[ir.Instr]holdings
	left    map[*ir.Block]holdings
}

// Follow assumes an outcome for a call in f, and follows its error to the end
// of the function, or of the round of the loop. The loop may be nil.
func Follow(f *ir.Func, call *ir.Call, outcome Outcome, loop ast.Node) *Trace {
	t := &Trace{Func: f, outcome: outcome, before: map[ir.Instr]holdings{}, left: map[*ir.Block]holdings{}}
	solution := dataflow.Problem[holdings]{
		Instr: func(h holdings, instr ir.Instr) holdings {
			if instr != call {
				return t.step(h, instr)
			}
			if h = (holdings{}); len(call.Results) > 0 {
				h[call.Results[len(call.Results)-1]] = map[bool]Holding{true: Nil, false: TheError}[outcome == Success]
			}
			return h
		},
		Edge: func(h holdings, e ir.Edge) (holdings, bool) {
			if h == nil {
				return nil, true
			}
			t.left[e.From] = h
			if e.Branch != nil && h.of(e.Branch.Cond) == truth(!e.Holds) {
				return nil, true
			}
			if closed := e.Closes(); closed != nil && closed.Syntax == loop {
				t.Repeats = true
				return nil, true
			}
			return h.given(e), true
		},
		Join: join,
	}.Solve(f, dataflow.NewBudget(f.Source))
	for instr, h := range solution.All() {
		if h != nil {
			t.Instrs, t.before[instr] = append(t.Instrs, instr), h
			if ret, ok := instr.(*ir.Return); ok {
				t.Returns = append(t.Returns, ret)
			}
		}
	}
	return t
}

// Reaches reports whether an instruction may run.
func (t *Trace) Reaches(instr ir.Instr) bool { return t.before[instr] != nil }

// Holds returns what a value may be just before an instruction that is reached.
func (t *Trace) Holds(instr ir.Instr, v ir.Value) Holding { return t.before[instr].of(v) }

// Returned returns what the last result of a return may be.
func (t *Trace) Returned(ret *ir.Return) Holding {
	if n := len(ret.Results); n > 0 && kube.IsError(t.Func.Source.Sig.Results().At(n-1).Type()) {
		return t.Holds(ret, ret.Results[n-1])
	}
	return Nil
}

// Passes reports whether control may pass a jump, the end of a loop's body, or
// any other code that has an instruction.
func (t *Trace) Passes(n ast.Node) bool { return t.at(n) != nil }

// Decides reports whether each branch in a condition that is reached goes only one way.
func (t *Trace) Decides(cond ast.Node) bool {
	return !slices.ContainsFunc(t.Instrs, func(instr ir.Instr) bool {
		branch, ok := instr.(*ir.Branch)
		return ok && encloses(cond, branch.Syntax()) && t.Holds(branch, branch.Cond) != True && t.Holds(branch, branch.Cond) != Nil
	})
}

// Holders returns the variables that hold the error for certain where control
// passes n, the latest first.
func (t *Trace) Holders(n ast.Node) (vars []*types.Var) {
	for v, h := range t.at(n) {
		if v.Obj != nil && h == TheError {
			vars = append(vars, v.Obj)
		}
	}
	slices.SortFunc(vars, func(a, b *types.Var) int { return int(b.Pos() - a.Pos()) })
	return vars
}

func (t *Trace) at(n ast.Node) holdings {
	if b := t.Func.JumpAt(n); b != nil {
		return t.left[b]
	}
	for _, instr := range t.Instrs {
		if encloses(n, instr.Syntax()) && !isDeferred(instr) {
			return t.before[instr]
		}
	}
	return nil
}

func (t *Trace) step(h holdings, instr ir.Instr) holdings {
	if h == nil {
		return nil
	}
	switch instr := instr.(type) {
	case *ir.Assign:
		if to, ok := instr.To.(*ir.Local); ok {
			return h.with(to.Var, h.of(instr.From))
		}
	case *ir.Call:
		result := t.result(h, instr)
		for _, v := range instr.Results {
			h = h.with(v, result)
		}
		for _, v := range assignedBy(t.Func, instr) {
			h = h.with(v, h.variable(v)|Anything)
		}
	}
	return h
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

// result returns what a call makes of the error.
func (t *Trace) result(h holdings, call *ir.Call) Holding {
	entry, given := kube.Lookup(call.Callee), h.among(call.Operands)
	var first Holding
	if len(call.Args) > 0 {
		first = h.of(call.Args[0])
	}
	switch role := entry.Errors; {
	case role == kube.TestsConflict, role == kube.TestsOther:
		return t.tested(first, role == kube.TestsConflict)
	case role == kube.PassesOn && entry.Reason != "" && t.tested(first, false) != Nil:
		return first | Nil // IgnoreNotFound
	case role == kube.PassesOn && (first.Fails() || first == Nil):
		return first
	case given&TheError != 0 && (role == kube.PassesOn || role == kube.FormatsError && wraps(call)):
		return TheError
	case given&(TheError|ItsText) != 0 && len(call.Results) == 1 && (entry.NewError || role != 0 || call.Callee == errorMethod || entry.Effect == kube.Pure):
		return ItsText
	case entry.NewError:
		return NewError
	case given&TheError != 0 && len(call.Results) > 0 && kube.IsError(call.Results[len(call.Results)-1].Type):
		return TheError | Anything
	}
	return Anything
}

// tested returns the result of a test for a conflict, or for another kind of error.
func (t *Trace) tested(err Holding, forConflict bool) Holding {
	switch {
	case err.Only(Nil | ItsText):
		return Nil
	case err != TheError:
	case t.outcome == Conflict:
		return truth(forConflict)
	case t.outcome == PlainError, t.outcome == NoConflict && forConflict:
		return Nil
	}
	return Anything
}

// wraps reports whether the format of a call like Errorf may keep an error in the chain.
func wraps(call *ir.Call) bool {
	format, ok := call.Args[0].(*ir.Const)
	return !ok || strings.Contains(constant.StringVal(format.Value), "%w")
}
