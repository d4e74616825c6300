package taint

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A validation takes kinds from a part of a value.
type validation struct {
	of    ir.Value
	path  access.Steps
	kinds Kind
}

// edge returns the state along e: a test takes away what its outcome rules out.
func (t *Trace) edge(s state, e ir.Edge) state {
	if e.Branch == nil {
		return s
	}
	// What each round has validated holds for all the elements once the loop is through.
	if loop := e.From.Loop; loop != nil && loop.Head == e.From && !e.Holds {
		for _, v := range t.inLoop[loop] {
			s = t.validate(s, nil, v)
		}
	}
	t.testing = outcome{e.Branch, e.Holds}
	s = t.assume(s, e.From.Loop, e.Branch.Cond, e.Holds)
	t.testing = outcome{}
	return s
}

// assume returns the state in which cond, a test in some loop or in none, has the value holds.
func (t *Trace) assume(s state, loop *ir.Loop, cond ir.Value, holds bool) state {
	for test, holds := range ir.Implied(definition(s, cond), holds) {
		if call, _ := ir.Result(test); call != nil {
			s = t.answered(s, loop, call, holds)
		}
		op, ok := test.(*ir.Op)
		switch {
		case !ok:
			s = t.tallied(s, loop, test, !holds)
		case op.Kind == ir.Is:
			s = t.typeTest(s, op.Args[0], op.Tested, holds)
		case op.Kind == ir.Has && holds:
			s = t.found(s, loop, op.Args[0], op.Args[1])
		case op.Kind == ir.Equal && ir.IsNil(op.Args[1]):
			s = t.nilTest(s, loop, op.Args[0], holds)
		case op.Kind == ir.Equal:
			s = t.equality(s, loop, op.Args[0], op.Args[1], holds)
		case op.Kind == ir.Less: // 0 < len(x)
			if text, _ := constantText(op.Args[0]); text == "0" {
				s = t.equality(s, loop, op.Args[1], op.Args[0], !holds)
			}
		}
	}
	return s
}

// ruleOut returns the state in which x lacks some kinds, under all its names.
func (t *Trace) ruleOut(s state, x ir.Value, kinds Kind) state {
	for p := range t.names(s, x, place{}, func(place) bool { return true }) {
		if p.inElement() {
			break // the test of one element says nothing of the others
		}
		s = update(s, p, func(v *Value) *Value { return v.Without(kinds) })
	}
	return s
}

// validate is ruleOut for a test that the function's callers can rely on too.
func (t *Trace) validate(s state, loop *ir.Loop, v validation) state {
	t.notePassed(v)
	s = t.validateEntries(s, v)
	var rest place
	for step := range v.path.All() {
		rest.slots = append(rest.slots, Slot{Step: step})
	}
	for p := range t.names(s, v.of, rest, func(place) bool { return true }) {
		if use, ok := p.root.(*ir.Local); ok {
			t.addCheck(Check{Operand: slices.Index(t.f.Operands, use.Var), Path: p.path(), Kinds: v.kinds}, v.path)
			s = t.noteChecked(s, use.Var)
		}
		if loop != nil && loop.Over != nil && p.inElement() {
			t.addToLoop(loop, validation{p.root, p.path(), v.kinds})
		}
		s = update(s, p, func(old *Value) *Value { return old.Without(v.kinds) })
	}
	if v.kinds&Event != 0 && v.kinds&Tombstone == 0 {
		return sifted(s)
	}
	return s
}

func (t *Trace) addToLoop(loop *ir.Loop, v validation) {
	if t.inLoop == nil {
		t.inLoop = map[*ir.Loop][]validation{}
	}
	if !slices.Contains(t.inLoop[loop], v) {
		t.inLoop[loop] = append(t.inLoop[loop], v)
	}
}

// sifted returns the state once the event at hand is known to be no Error.
// Its object may have been taken out before the test.
func sifted(s state) state {
	for i, c := range s.All() {
		s = s.Set(i, cell{c.value.Without(Event), c.def, c.checked})
	}
	return s
}

func (t *Trace) typeTest(s state, x ir.Value, typ types.Type, holds bool) state {
	switch {
	case kube.IsTombstone(typ):
		if !holds {
			return t.validate(s, nil, validation{of: x, kinds: Tombstone})
		}
	case holds:
		return t.ruleOut(s, x, byDynamicType)
	case !types.IsInterface(typ) && kube.IsStatus(typ):
		return t.validate(s, nil, validation{of: x, kinds: Event})
	}
	return s
}

// found returns the state once a map is known to have a key.
func (t *Trace) found(s state, loop *ir.Loop, m, key ir.Value) state {
	v := t.lookups[key]
	if t.isTable(m) || gotype.IsFunc(gotype.Elem(m.Type())) {
		return t.validate(t.ruleOut(s, v, empty), loop, validation{of: key, kinds: Content})
	}
	if v != nil {
		s = t.ruleOut(s, v, Missing)
	}
	if p, ok := t.placeOf(m, place{slots: []Slot{{Step: keyStep(m, key)}}}); ok {
		s = update(s, p, func(v *Value) *Value { return v.Without(Missing) })
	}
	return s
}

func (t *Trace) nilTest(s state, loop *ir.Loop, x ir.Value, isNil bool) state {
	isError := kube.IsError(x.Type()) || types.IsInterface(x.Type()) && kube.ImplementsError(x.Type())
	if call, _ := ir.Result(definition(s, x)); call != nil && isNil == (isError || isComplaints(x.Type())) {
		s = t.accepted(s, loop, call)
	}
	switch {
	case !isNil:
		return t.ruleOut(s, x, Missing|Emptied)
	case isError:
		return t.ruleOut(s, x, all)
	case isComplaints(x.Type()):
		return t.tallied(s, loop, x, false)
	}
	return t.ruleOut(s, x, byDynamicType)
}

// equality narrows x by its comparison with y.
func (t *Trace) equality(s state, loop *ir.Loop, x, y ir.Value, equal bool) state {
	text, constant := constantText(y)
	def := definition(s, x)
	if length, ok := def.(*ir.Op); ok && length.Kind == ir.Len && text == "0" {
		x, def, text = length.Args[0], definition(s, length.Args[0]), ""
	}
	call, _ := ir.Result(def)
	switch {
	case !constant:
	case kube.IsEventType(x.Type()):
		if equal == (text != kube.ErrorEvent) {
			return t.validate(s, nil, validation{of: x, kinds: Event})
		}
	case !equal:
		if field, ok := def.(*ir.Field); ok && text == "" && kube.FieldOf(field.Field) == kube.AddressField {
			return t.ruleOut(s, x, Content)
		} else if text == "" && isString(x.Type()) {
			return t.ruleOut(s, x, empty)
		}
	case call != nil && t.Library(call) != nil:
		return t.ruleOut(t.resultIs(s, loop, call, text), x, Content)
	case call != nil && text == "" && isComplaints(x.Type()):
		return t.accepted(s, loop, call)
	case text == "" && isComplaints(x.Type()):
		return t.tallied(s, loop, x, false)
	case isString(x.Type()) && text != "":
		return t.validate(s, loop, validation{of: x, kinds: Content})
	case isString(x.Type()):
		return t.ruleOut(s, x, Content&^empty)
	}
	return s
}

// resultIs narrows the operands of a library's call whose result is a known constant.
func (t *Trace) resultIs(s state, loop *ir.Loop, call *ir.Call, text string) state {
	switch e := t.Library(call); {
	case e.Accessor.Field == kube.KindField && kube.IsBuiltInKind(text):
		return t.ruleOut(s, call.Operands[0], anyKind)
	case e.Data == kube.Validates && text == "":
		return t.accepted(s, loop, call)
	}
	// reflect.TypeOf(v).Kind() == reflect.String
	for _, operand := range call.Operands {
		if inner, _ := ir.Result(operand); inner != nil {
			s = t.typesKnown(s, inner, byDynamicType)
		}
	}
	return s
}

// typesKnown takes kinds from the arguments of a call that are interfaces.
func (t *Trace) typesKnown(s state, call *ir.Call, kinds Kind) state {
	for _, arg := range call.Args {
		if types.IsInterface(arg.Type()) {
			s = t.ruleOut(s, arg, kinds)
		}
	}
	return s
}

// answered returns the state once a call has returned true or false.
func (t *Trace) answered(s state, loop *ir.Loop, call *ir.Call, holds bool) state {
	switch e := t.Library(call); {
	case holds:
		return t.accepted(t.typesKnown(s, call, byDynamicType), loop, call)
	case e == nil: // it may be the negative kind, as isTombstone(obj) is
		for _, p := range t.tests[call] {
			if p.byFalse {
				s = t.validate(s, loop, p.validation)
			} else if p.kinds&Content == 0 {
				s = t.validate(s, nil, p.validation)
			}
		}
		return t.typesKnown(s, call, Tombstone)
	case e.Reason == kube.NotFound:
		return t.typesKnown(s, call, Absent)
	}
	return s
}

// accepted returns the state once a call has found no fault with its operands.
func (t *Trace) accepted(s state, loop *ir.Loop, call *ir.Call) state {
	e := t.Library(call)
	switch {
	case e == nil:
		for _, p := range t.tests[call] {
			if p.byFalse {
				continue
			}
			if s = t.validate(s, loop, p.validation); runsInOrder(call) {
				t.addToLoop(call.Block().Loop, p.validation)
			}
		}
	case e.Data == kube.Wraps && !e.NewError: // errors.Join(a, b)
		for part := range ir.Parts(call.Args[0]) {
			// Not what a variable was last given, which is this very call after err = errors.Join(err, next).
			if inner, _ := ir.Result(part); inner != nil && (kube.IsError(part.Type()) || isComplaints(part.Type())) {
				s = t.accepted(s, loop, inner)
			}
			s = t.tallied(s, loop, part, false)
		}
	case len(call.Operands) == 1 && isComplaints(call.Operands[0].Type()): // errs.ToAggregate()
		if slices.ContainsFunc(call.Results, func(v *ir.Var) bool { return isComplaints(v.Type) }) {
			return s // errs = slices.Compact(errs) would lead back here
		}
		return t.nilTest(s, loop, call.Operands[0], true)
	case e.Tombstones == kube.Rejected:
		return t.typesKnown(s, call, Tombstone|Emptied)
	case e.Data == kube.Navigates:
		return t.navigated(s, call)
	case e.Data == kube.Validates || e.Fails.RejectsText() && e.Data != kube.Decodes:
		for _, arg := range call.Args {
			if isString(arg.Type()) {
				s = t.validate(s, loop, validation{of: arg, kinds: Content})
			}
		}
	}
	return s
}

// navigated returns the state once NestedSlice or its like has got to the end of its keys.
func (t *Trace) navigated(s state, call *ir.Call) state {
	keys := keysOf(call)
	for i := range keys {
		if p, ok := t.placeOf(call.Args[0], place{slots: keys[:i+1]}); ok {
			s = update(s, p, func(v *Value) *Value { return v.Without(Dynamic) })
		}
	}
	return s
}
