package taint

import (
	"go/types"
	"slices"
	"strconv"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/guard"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A Trace holds the values of one function. It is not safe for concurrent use.
type Trace struct {
	*Result
	f         *ir.Func
	budget    *dataflow.Budget
	of        func(callgraph.Target, []ir.Value) (Summary, bool)
	distinct  func(*ir.Call) []callgraph.Target // nil unless summarising
	recursive bool
	// handed holds the operands of which the callers tell more than their types do.
	handed map[int]*Value
	// informed is the result of [Trace.Informed], once that is known.
	informed *Trace

	before  map[ir.Instr]state
	calls   map[*ir.Call][]Call // nil while summarising
	stores  map[Source]*Value   // nil then too
	summary Summary

	guards   []*guard.Guard
	recovery *ir.Defer                 // the first that stops a panic
	asserted []ir.Value                // in the instruction at hand
	checks   map[Check]bool            // that the summary has
	inLoop   map[*ir.Loop][]validation // of the elements that it goes through
	tests    map[*ir.Call][]promise    // by the call whose verdict decides
	tallies  map[*ir.Var][]promise     // by the variable that does
	testing  outcome                   // that is being assumed
	passed   map[outcome][]validation  // what each has validated
	verdicts map[verdictAt]state       // in which the function returns a boolean
	checked  []*ir.Call                // whose results have been validated
	lookups  map[ir.Value]ir.Value     // the v of v, ok := m[key], by its key
}

// A state holds each variable by its index.
type state = dataflow.Map[cell]

type cell struct {
	value *Value
	// def is what a variable that is assigned several times was last given, or nil.
	def ir.Value
	// checked says that a call's result has been validated on every path.
	checked bool
}

// nth returns the slot of a result, an operand or an argument in a tuple of them.
func nth(i int) Slot { return Slot{Step: access.Field(strconv.Itoa(i))} }

func tuple(values []*Value) *Value {
	var parts []Part
	for i, v := range values {
		if v != nil {
			parts = append(parts, Part{nth(i), v})
		}
	}
	return new(Value).with(parts...)
}

func (t *Trace) solve() {
	t.before, t.lookups = map[ir.Instr]state{}, map[ir.Value]ir.Value{}
	var entry state
	for i, v := range t.f.Operands {
		value, told := t.handed[i]
		if !told {
			value = t.operand(Source(i+1), v.Type)
		}
		entry = entry.Set(v.Index, cell{value: value})
	}
	problem := dataflow.Problem[state]{
		Entry: entry,
		Instr: t.transfer,
		Edge:  func(s state, e ir.Edge) (state, bool) { return t.edge(s, e), true },
		Join: func(old, next state) (state, bool) {
			return old.Join(next, func(_ int, a, b cell) cell {
				t.budget.Spend(b.value.distance(a.value))
				if a.def != b.def {
					a.def = nil
				}
				return cell{a.value.Join(b.value), a.def, a.checked && b.checked}
			})
		},
	}
	problem.Solve(t.f, t.budget)
	if t.inLoop != nil { // which is known only once the loops' exits have been passed
		t.summary, t.checks = Summary{}, nil
		clear(t.stores)
		problem.Solve(t.f, t.budget)
	}
	if verdictOf(t.f.Source.Sig) < 0 {
		t.summary.Checks = nil
	} else if t.verdicts != nil {
		t.markRefusals()
	}
	t.summary.Fails, t.summary.Recovers = t.alwaysFails(), t.stopsPanic()
}

// Value returns the value that v has just before an instruction, which must be reached.
func (t *Trace) Value(instr ir.Instr, v ir.Value) *Value { return t.eval(t.before[instr], v) }

func (t *Trace) transfer(s state, instr ir.Instr) state {
	if _, tests := instr.(*ir.Branch); tests || t.calls != nil {
		t.before[instr] = s
	}
	t.asserted = t.asserted[:0]
	switch instr := instr.(type) {
	case *ir.Assign:
		t.noteTally(instr)
		value := t.eval(s, instr.From)
		if _, local := instr.To.(*ir.Local); local {
			value = value.Join(t.outcome(s, instr, instr.From, instr.To.Type()))
		}
		return t.assign(t.passAssertions(s), instr.To, instr.From, value)
	case *ir.Call:
		s = t.call(s, instr)
	case *ir.Defer:
		if t.recovery == nil && t.recovers(instr.Call) {
			t.recovery = instr
		}
	case *ir.Send:
		s = t.add(s, instr.Chan, t.eval(s, instr.Value).within(t.elementsOf(instr.Chan.Type())))
	case *ir.Receive:
		s = s.Set(instr.Value.Index, cell{value: t.selected(t.eval(s, instr.Chan), access.Element, instr.Value.Type)})
	case *ir.Return:
		values := make([]*Value, len(instr.Results))
		accepted := s // a caller uses the other results only if the verdict lets it
		if i := verdictOf(t.f.Source.Sig); i >= 0 {
			accepted = t.accepting(s, instr, i)
		}
		for i, result := range instr.Results {
			if typ := t.f.Source.Sig.Results().At(i).Type(); isVerdict(typ) || isComplaints(typ) {
				values[i] = t.eval(s, result).Join(t.outcome(s, instr, result, typ))
			} else {
				values[i] = t.eval(accepted, result)
			}
		}
		t.summary.Results = t.summary.Results.Join(tuple(values))
	}
	return t.passAssertions(s)
}

// passAssertions returns the state once the assertions that were evaluated have held.
func (t *Trace) passAssertions(s state) state {
	for _, x := range t.asserted {
		s = t.ruleOut(s, x, byDynamicType)
	}
	return s
}

// outcome returns what decides a fixed value that is given as a flag or an
// error, of the type to. That is its guard:
//
//	if spec.Size == "" {
//		return errNoSize
func (t *Trace) outcome(s state, instr ir.Instr, v ir.Value, to types.Type) *Value {
	if _, constant := v.(*ir.Const); constant && isBool(to) || kube.IsError(to) && isError(v) {
		return t.decides(s, instr)
	}
	return nil
}

// isError reports whether v, which is given as an error, is spelled as one that is not nil.
func isError(v ir.Value) bool {
	_, sentinel := v.(*ir.Global)
	return sentinel || !ir.IsNil(v) && !types.IsInterface(v.Type())
}

// alwaysFails reports whether the function is a constructor of errors.
func (t *Trace) alwaysFails() bool {
	results := t.f.Source.Sig.Results()
	if results.Len() != 1 || !kube.IsError(results.At(0).Type()) {
		return false
	}
	for instr := range t.f.Instrs() {
		if ret, ok := instr.(*ir.Return); ok && !isError(ir.Origin(ret.Results[0])) {
			if call, _ := ir.Result(ret.Results[0]); call == nil || !t.makesError(call) {
				return false
			}
		}
	}
	return true
}

func (t *Trace) makesError(call *ir.Call) bool {
	if e := kube.Lookup(call.Callee); e.NewError || len(call.List) != 1 || call.Param != nil {
		return e.NewError
	}
	s, _ := t.of(call.List[0], nil)
	return s.Fails
}

// stopsPanic reports whether the function calls recover, and neither panics again nor exits.
func (t *Trace) stopsPanic() bool {
	calls := t.f.Source.Calls
	return slices.ContainsFunc(calls, func(c *callgraph.Call) bool { return c.Callee == types.Universe.Lookup("recover") }) &&
		!slices.ContainsFunc(calls, func(c *callgraph.Call) bool { return t.pkg.NeverReturns(c.Expr) })
}

func (t *Trace) recovers(deferred *ir.Call) bool {
	return kube.Lookup(deferred.Callee).Effect == kube.Recovers || slices.ContainsFunc(deferred.List, func(target callgraph.Target) bool {
		s, _ := t.of(target, nil)
		return s.Recovers
	})
}

// Setting returns what the function itself puts between its caller and a panic in an instruction.
func (t *Trace) Setting(instr ir.Instr) Setting {
	if call, ok := instr.(*ir.Call); ok && (call.Mode == ir.Go || call.Mode == ir.Joined) {
		return InGoroutine
	}
	if t.recovery != nil && t.recovery.Syntax().Pos() < instr.Syntax().Pos() {
		return UnderRecover
	}
	return Inline
}

func (r *Result) elementsOf(container types.Type) Slot {
	elem := gotype.Elem(container)
	return Slot{access.Element, elem == nil || r.typeInfoOf(elem).nests}
}

func isVerdict(t types.Type) bool { return isBool(t) || kube.IsError(t) }

// isComplaints reports whether t is a list of errors, as field.ErrorList is.
func isComplaints(t types.Type) bool {
	list, ok := gotype.Core(t).(*types.Slice)
	return ok && kube.ImplementsError(list.Elem())
}
