package effects

import (
	"go/ast"
	"go/constant"
	"go/types"
	"maps"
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
}

// holdings is nil until the call has run. A variable that is missing holds anything.
type holdings map[*ir.Var]Holding

// Follow assumes an outcome for a call in f, and follows its error to the end
// of the function, or of the round of the loop. The loop may be nil.
func Follow(f *ir.Func, call *ir.Call, outcome Outcome, loop ast.Node) *Trace {
	t := &Trace{Func: f, outcome: outcome, before: map[ir.Instr]holdings{}}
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

// Holders returns the variables that hold the error for certain before an instruction, the latest first.
func (t *Trace) Holders(instr ir.Instr) (vars []*types.Var) {
	for v, h := range t.before[instr] {
		if v.Obj != nil && h == TheError {
			vars = append(vars, v.Obj)
		}
	}
	slices.SortFunc(vars, func(a, b *types.Var) int { return int(b.Pos() - a.Pos()) })
	return vars
}

func join(old, next holdings) (holdings, bool) {
	if old == nil || next == nil {
		if old == nil {
			return next, next != nil
		}
		return old, false
	}
	joined := holdings{}
	for _, h := range []holdings{old, next} {
		for v := range h {
			if both := old.variable(v) | next.variable(v); both&Anything == 0 || both&(TheError|ItsText) != 0 {
				joined[v] = both
			}
		}
	}
	return joined, !maps.Equal(joined, old)
}

func (h holdings) variable(v *ir.Var) Holding {
	if known, ok := h[v]; ok {
		return known
	}
	return Anything
}

func (h holdings) with(v *ir.Var, value Holding) holdings {
	if h.variable(v) == value {
		return h
	}
	h = maps.Clone(h)
	if h[v] = value; value == Anything {
		delete(h, v)
	}
	return h
}

// given adds what a test for nil proves of another error.
func (h holdings) given(e ir.Edge) holdings {
	if e.Branch == nil {
		return h
	}
	tested, ok := ir.NilTest(e.Branch.Cond).(*ir.Local)
	if !ok || !kube.IsError(tested.Type()) {
		return h
	}
	known := h.variable(tested.Var)
	switch {
	case e.Holds:
		known = Nil
	case known&Anything != 0:
		known = known&^(Anything|Nil) | NewError
	default:
		known &^= Nil
	}
	return h.with(tested.Var, known)
}

func truth(b bool) Holding {
	if b {
		return True
	}
	return Nil
}

func (h holdings) of(v ir.Value) Holding {
	switch v := v.(type) {
	case *ir.Local:
		return h.variable(v.Var)
	case *ir.Const:
		if v.Value == nil || v.Value.Kind() == constant.Bool {
			return truth(v.Value != nil && constant.BoolVal(v.Value))
		}
	case *ir.Global:
		if kube.IsError(v.Type()) {
			return NewError
		}
	case *ir.Op:
		return h.computed(v)
	}
	return h.madeFrom(v)
}

func (h holdings) computed(op *ir.Op) Holding {
	switch op.Kind {
	case ir.Convert:
		return h.of(op.Args[0])
	case ir.Not:
		if x := h.of(op.Args[0]); x == True || x == Nil {
			return truth(x == Nil)
		}
	case ir.And, ir.Or:
		decisive := truth(op.Kind == ir.Or)
		if x, y := h.of(op.Args[0]), h.of(op.Args[1]); x == decisive || y == decisive {
			return decisive
		} else if x == y && x.Only(True|Nil) {
			return x
		}
	case ir.Equal:
		if x := h.of(op.Args[0]); ir.IsNil(op.Args[1]) && kube.IsError(op.Args[0].Type()) && (x == Nil || x.Fails()) {
			return truth(x == Nil)
		}
	default:
		return h.madeFrom(op)
	}
	return Anything
}

// madeFrom returns ItsText if the error goes into one of the values, and otherwise Anything.
func (h holdings) madeFrom(values ...ir.Value) Holding {
	if h.among(values)&(TheError|ItsText) != 0 {
		return ItsText
	}
	return Anything
}

// among returns all that the variables in the values may be.
func (h holdings) among(values []ir.Value) (all Holding) {
	for _, v := range values {
		for part := range ir.Parts(v) {
			if use, ok := part.(*ir.Local); ok {
				all |= h[use.Var]
			}
		}
	}
	return all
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
