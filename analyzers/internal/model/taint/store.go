package taint

import (
	"go/types"
	"iter"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A place is a variable, or a part of one.
type place struct {
	// root is a *ir.Local or a *ir.Global.
	root  ir.Value
	slots []Slot
	// first is the field of the root that it lies in, or nil.
	first *types.Var
	// indirect says that a pointer, a slice or a map lies on the way.
	indirect bool
}

// placeOf returns the place that v is, followed by rest; or false if it is none.
func (t *Trace) placeOf(v ir.Value, rest place) (place, bool) {
	switch v := v.(type) {
	case *ir.Local, *ir.Global:
		rest.root = v
		return rest, true
	case *ir.Field:
		rest.slots, rest.first = slices.Concat([]Slot{t.fieldSlot(v.Field)}, rest.slots), v.Field
		return t.placeOf(v.X, rest)
	case *ir.Element:
		slot := Slot{keyStep(v.X, v.Key), t.typeInfoOf(v.Type()).nests}
		return t.placeOf(v.X, place{slots: slices.Concat([]Slot{slot}, rest.slots), indirect: true})
	case *ir.Deref:
		rest.indirect = true
		return t.placeOf(v.X, rest)
	case *ir.Addr:
		rest.indirect = false
		return t.placeOf(v.X, rest)
	case *ir.Op:
		if v.Kind == ir.Convert || v.Kind == ir.Assert || v.Kind == ir.Narrow || v.Kind == ir.Slice {
			return t.placeOf(v.Args[0], rest)
		}
	}
	return rest, false
}

// names yields the place that v is, followed by rest, and then the same in
// terms of what its variable was last taken from, for as long as more says so.
func (t *Trace) names(s state, v ir.Value, rest place, more func(place) bool) iter.Seq[place] {
	return func(yield func(place) bool) {
		var seen []*ir.Var
		for p, ok := t.placeOf(v, rest); ok && yield(p); {
			use, local := p.root.(*ir.Local)
			if !local || !more(p) || slices.Contains(seen, use.Var) {
				return
			}
			seen = append(seen, use.Var)
			p, ok = t.placeOf(lastGiven(s, use.Var), p)
		}
	}
}

// lastGiven returns what a variable was last given, or nil.
func lastGiven(s state, v *ir.Var) ir.Value {
	if def, ok := v.Def().(*ir.Assign); ok {
		return def.From
	}
	return s.Get(v.Index).def
}

// definition returns what v stands for, if it is a variable, and else v.
func definition(s state, v ir.Value) ir.Value {
	v = ir.Origin(v)
	if use, ok := v.(*ir.Local); ok && s.Get(use.Var.Index).def != nil {
		return s.Get(use.Var.Index).def
	}
	return v
}

// inElement reports whether p lies in one of several elements, and it is not known in which.
func (p place) inElement() bool {
	return slices.ContainsFunc(p.slots, func(slot Slot) bool { return slot.Step == access.Element })
}

func (p place) path() (path access.Steps) {
	for _, slot := range p.slots {
		path += slot.Step
	}
	return path
}

// update returns the state in which the value at a place is changed.
func update(s state, p place, change func(*Value) *Value) state {
	use, ok := p.root.(*ir.Local)
	if !ok {
		return s
	}
	c := s.Get(use.Var.Index)
	c.value = heldBy(use.Var, c.value.changed(p.slots, change))
	return s.Set(use.Var.Index, c)
}

// heldBy returns what a variable keeps of a value. No type bounds the depth of
// an interface or a func, and each round of a loop may wrap what they hold.
func heldBy(variable *ir.Var, v *Value) *Value {
	if variable.Obj == nil || v.parts() == nil || !types.IsInterface(variable.Type) && !gotype.IsFunc(variable.Type) {
		return v
	}
	return v.unrepeated(nil)
}

func (v *Value) changed(slots []Slot, change func(*Value) *Value) *Value {
	if len(slots) == 0 {
		return change(v)
	}
	steps := []access.Steps{slots[0].Step}
	if steps[0].IsFork() {
		steps = v.apart(steps[0])
	}
	for _, step := range steps {
		old := v.part(step)
		if next := old.changed(slots[1:], change); next != old {
			v = v.with(Part{Slot{step, slots[0].Nests}, next})
		}
	}
	return v
}

// assign returns the state after to = from, where from has the given value.
func (t *Trace) assign(s state, to, from ir.Value, value *Value) state {
	if element, ok := from.(*ir.Element); ok && element.Key != nil && (types.IsInterface(from.Type()) || t.isTable(element.X)) {
		t.lookups[element.Key] = to
	}
	if use, ok := to.(*ir.Local); ok {
		c := cell{value: value}
		if _, constant := from.(*ir.Const); use.Var.Def() == nil && !constant {
			c.value, c.def = heldBy(use.Var, value), definition(s, from)
		}
		t.note(place{root: to}, value)
		return s.Set(use.Var.Index, c)
	}
	if value = stored(value, to.Type()); t.isComponent(from.Type()) {
		value = value.mapped(func(f Flow) *Value { return build([]Flow{withoutPath(f)}, nil) })
	}
	for p := range t.names(s, to, place{}, isIndirect) {
		t.note(p, value)
		if use, ok := p.root.(*ir.Local); ok && value == nil && p.indirect && isString(to.Type()) {
			// To overwrite what has failed a check is to repair it.
			if c := (Check{Operand: slices.Index(t.f.Operands, use.Var), Path: p.path(), Kinds: Content}); t.checks[c] {
				t.summary.Repairs = append(t.summary.Repairs, c)
			}
		}
		if !p.inElement() {
			s = update(s, p, func(*Value) *Value { return value })
		}
		if slices.ContainsFunc(p.slots, func(slot Slot) bool { return slot.Step == access.Element || isAnyKey(slot.Step) }) {
			s = update(s, place{root: p.root}, func(v *Value) *Value { return v.Join(value.within(p.slots...)) })
		}
	}
	return s
}

// isComponent reports whether a value of type t may be one of the program's own
// objects. To store one that lies in another only wires the two together.
func (r *Result) isComponent(t types.Type) bool {
	if iface, ok := t.Underlying().(*types.Interface); ok {
		return !iface.Empty() && !kube.IsError(t) && r.typeInfoOf(t).given == 0
	}
	return gotype.IsFunc(t) || shares(t) && gotype.IsStruct(gotype.Deref(t)) && !kube.HoldsData(gotype.Deref(t))
}

// add returns the state after a callee has added to what an operand points to.
func (t *Trace) add(s state, operand ir.Value, value *Value) state {
	if value == nil {
		return s
	}
	for p := range t.names(s, operand, place{indirect: true}, isIndirect) {
		t.note(p, value)
		s = update(s, place{root: p.root}, func(v *Value) *Value { return v.Join(value.within(p.slots...)) })
	}
	return s
}

func isIndirect(p place) bool {
	return p.indirect && (shares(p.root.Type()) || gotype.IsStruct(p.root.Type()) && len(p.slots) > 1)
}

// note records a store that outlasts the call.
func (t *Trace) note(p place, value *Value) {
	if value == nil {
		return
	}
	var obj *types.Var
	switch root := p.root.(type) {
	case *ir.Global:
		obj = root.Var
	case *ir.Local:
		i := slices.Index(t.f.Operands, root.Var)
		if captured := i >= len(t.f.Source.Operands); captured || i >= 0 && p.indirect {
			t.summary.Writes = t.summary.Writes.Join(value.within(p.slots...).within(nth(i)))
		}
		if i >= 0 && p.first != nil {
			t.keep(p.first, value.within(p.slots[1:]...))
		}
		if root.Var.Captured || root.Var.Obj != nil && isChannel(root.Type()) {
			obj = root.Var.Obj
		}
	}
	if obj != nil {
		t.keep(obj, value.within(p.slots...))
	}
}
