package taint

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A Check is a part of an operand that lacks some kinds once the function has accepted it.
type Check struct {
	Operand int
	Path    access.Steps
	Kinds   Kind
	// ByFalse says that the function accepts by returning false, as isInvalid does.
	ByFalse bool
}

// A promise is a validation that holds once a verdict is nil, empty or true, or else false.
type promise struct {
	validation
	byFalse bool
}

// addCheck tells the callers of a check, of which the path inner comes from a callee.
func (t *Trace) addCheck(c Check, inner access.Steps) {
	if c.Operand < 0 || t.checks[c] || t.recursive && inner != "" && inner != c.Path {
		return
	}
	if t.checks == nil {
		t.checks = map[Check]bool{}
	}
	t.checks[c], t.summary.Checks = true, append(t.summary.Checks, c)
}

// verdictOf returns the index of the result by which a function may judge its operands, or -1.
func verdictOf(sig *types.Signature) int {
	for i := sig.Results().Len() - 1; i >= 0; i-- {
		if t := sig.Results().At(i).Type(); isVerdict(t) || isComplaints(t) {
			return i
		}
	}
	return -1
}

// accepting returns the state in which a return's verdict finds no fault.
// To return a result of checks is to make its checks.
func (t *Trace) accepting(s state, ret *ir.Return, i int) state {
	verdict := ret.Results[i]
	if !isBool(verdict.Type()) {
		return t.nilTest(s, nil, verdict, true)
	}
	for _, holds := range []bool{false, true} {
		if text, constant := constantText(verdict); !constant || (text == "true") == holds {
			if t.verdicts == nil {
				t.verdicts = map[verdictAt]state{}
			}
			t.verdicts[verdictAt{ret, holds}] = t.assume(s, nil, verdict, holds)
		}
	}
	if accepted, may := t.verdicts[verdictAt{ret, true}]; may {
		return accepted
	}
	return s
}

// A verdictAt is a boolean that a return may give.
type verdictAt struct {
	ret   *ir.Return
	holds bool
}

// markRefusals sets [Check.ByFalse] where text has passed a check at some return of false, and at none of true.
func (t *Trace) markRefusals() {
	for i, c := range t.summary.Checks {
		passed := map[bool]bool{}
		for at, s := range t.verdicts {
			part := Flow{Path: c.Path, Kinds: Text}.Given(s.Get(t.f.Operands[c.Operand].Index).value)
			passed[at.holds] = passed[at.holds] || len(part.Own()) == 0
		}
		t.summary.Checks[i].ByFalse = c.Kinds&Text != 0 && passed[false] && !passed[true]
	}
}

// noteChecks remembers what the verdict of the call at hand will say about its operands.
func (x *run) noteChecks(checks []Check, sources []ir.Value) {
	for _, c := range checks {
		if c.Operand < len(sources) && sources[c.Operand] != nil {
			if x.tests == nil {
				x.tests = map[*ir.Call][]promise{}
			}
			x.tests[x.instr] = append(x.tests[x.instr], promise{validation{sources[c.Operand], c.Path, c.Kinds}, c.ByFalse})
		}
	}
}

// runsInOrder reports whether a call is that of each step in a list, so that one
// may rely on the checks of those before it:
//
//	for _, step := range []func(*Job) error{validate, apply} {
//		if err := step(job); err != nil {
func runsInOrder(call *ir.Call) bool {
	loop := call.Block().Loop
	if !call.Each || loop == nil || loop.Over == nil {
		return false
	}
	_, list := gotype.Core(loop.Over.Type()).(*types.Slice)
	return list
}

// validateEntries passes the validation of all elements of a literal on to what it was made from:
//
//	for _, size := range []string{spec.CPU, spec.Memory} {
func (t *Trace) validateEntries(s state, v validation) state {
	first, rest := v.path.Cut()
	if list, ok := ir.Origin(v.of).(*ir.Composite); ok && first == access.Element {
		for _, entry := range list.Entries {
			s = t.validate(s, nil, validation{entry.Value, rest, v.kinds})
		}
	}
	return s
}

// noteTally matches a tally: a variable in which a function notes that a check has failed, to act on that later:
//
//	if _, err := resource.ParseQuantity(size); err != nil {
//		errs = append(errs, err)
//	}
//	if len(errs) > 0 {
func (t *Trace) noteTally(instr *ir.Assign) {
	use, ok := instr.To.(*ir.Local)
	text, constant := constantText(instr.From)
	if !ok || t.passed == nil || !isComplaints(use.Type()) && (!constant || !isBool(use.Type())) {
		return
	}
	g := t.Guard(instr)
	if g == nil || !g.Encloses(instr) {
		return
	}
	for _, e := range g.Edges {
		for _, v := range t.passed[outcome{e.Branch, !e.Holds}] {
			if p := (promise{v, text == "true"}); !slices.Contains(t.tallies[use.Var], p) {
				t.tallies[use.Var] = append(t.tallies[use.Var], p)
			}
		}
	}
}

// An outcome is one way out of a branch.
type outcome struct {
	branch *ir.Branch
	holds  bool
}

// notePassed remembers a validation of text that the outcome at hand brings.
func (t *Trace) notePassed(v validation) {
	if t.testing.branch == nil || v.kinds&Text == 0 || slices.Contains(t.passed[t.testing], v) {
		return
	}
	if t.passed == nil {
		t.passed, t.tallies = map[outcome][]validation{}, map[*ir.Var][]promise{}
	}
	t.passed[t.testing] = append(t.passed[t.testing], v)
}

// tallied returns the state once x, which may be a tally, is empty or true, or else false.
func (t *Trace) tallied(s state, loop *ir.Loop, x ir.Value, isFalse bool) state {
	if use, ok := x.(*ir.Local); ok {
		for _, p := range t.tallies[use.Var] {
			if p.byFalse == isFalse {
				s = t.validate(s, loop, p.validation)
			}
		}
	}
	return s
}

// noteChecked remembers that the result of a call has been validated.
func (t *Trace) noteChecked(s state, v *ir.Var) state {
	call, ok := v.Def().(*ir.Call)
	if !ok || len(call.Results) != 1 || len(call.Operands) == 0 || call.Via != nil || kube.Lookup(call.Callee).IsRequest() {
		return s
	}
	if !slices.Contains(t.checked, call) {
		t.checked = append(t.checked, call)
	}
	c := s.Get(v.Index)
	c.checked = true
	return s.Set(v.Index, c)
}

// repeated returns the validated result of an earlier call that reads like this one, or false:
//
//	if !isQuantity(sizeOf(db)) { return }
//	resource.MustParse(sizeOf(db))
func (t *Trace) repeated(s state, call *ir.Call) (cell, bool) {
	e, spelled := call.Syntax().(*ast.CallExpr)
	for _, earlier := range t.checked {
		first, ok := earlier.Syntax().(*ast.CallExpr)
		if c := s.Get(earlier.Results[0].Index); ok && spelled && c.checked && earlier != call && earlier.Callee == call.Callee &&
			call.Via == nil && types.ExprString(first) == types.ExprString(e) {
			return cell{value: c.value}, true
		}
	}
	return cell{}, false
}
