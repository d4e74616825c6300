package taint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
)

// A Value says what the cluster decides in a Go value. It is nil if that is
// nothing, and never changed once made. A pointer and what it points to are one.
type Value struct {
	// Flows hold for the value, and for each part that Parts leaves out.
	Flows []Flow
	Parts []Part
}

// A Part is a field, a key or the elements of a value.
type Part struct {
	Slot
	Value *Value
}

// A Slot is the step to a part.
type Slot struct {
	Step access.Steps
	// Nests says that the part's type can hold itself.
	Nests bool
}

// The steps to a map's value under a key that is not constant begin with anyKey,
// which a slot follows with the text of the key. A pathKey is one of the parts
// of a path that is taken apart at run time.
const (
	anyKey  access.Steps = "[?"
	pathKey access.Steps = "[??"
)

var elements = Slot{Step: access.Element}

// Of returns a value that has the given kinds as a whole.
func Of(kinds Kind) *Value { return build([]Flow{{Kinds: kinds}}, nil) }

// build takes over the flows, and sorted parts.
func build(flows []Flow, parts []Part) *Value { return of(normal(flows), parts) }

// of is build for flows that are normal already.
func of(flows []Flow, parts []Part) *Value {
	if len(flows) == 0 && !slices.ContainsFunc(parts, func(p Part) bool { return p.Value != nil }) {
		return nil
	}
	if len(parts) == 0 {
		parts = nil
	}
	return &Value{flows, parts}
}

// Own returns the flows of v itself. It may be nil.
func (v *Value) Own() []Flow {
	if v == nil {
		return nil
	}
	return v.Flows
}

func (v *Value) parts() []Part {
	if v == nil {
		return nil
	}
	return v.Parts
}

// rewrite maps the flows of v itself.
func (v *Value) rewrite(change func(Flow) Flow) *Value {
	if !slices.ContainsFunc(v.Own(), func(f Flow) bool { return change(f) != f }) {
		return v
	}
	flows := make([]Flow, len(v.Flows))
	for i, f := range v.Flows {
		flows[i] = change(f)
	}
	return build(flows, v.Parts)
}

// Without takes kinds from v itself, but not from the parts that it lists.
func (v *Value) Without(kinds Kind) *Value {
	return v.rewrite(func(f Flow) Flow { return f.only(^kinds) })
}

// Only returns what is computed from these kinds of v itself.
func (v *Value) Only(kinds Kind) *Value { return v.turn(kinds, 0) }

// turn is like Only, but the result has the kinds to, unless that is zero.
func (v *Value) turn(from, to Kind) *Value {
	if len(v.parts()) > 0 {
		v = &Value{Flows: v.Flows}
	}
	if len(v.Own()) == 0 {
		return nil
	}
	return v.rewrite(func(f Flow) Flow { return f.only(from).giving(to) })
}

func (v *Value) replace(from, to Kind) *Value { return v.Without(from).Join(v.turn(from, to)) }

// flat returns what is computed from v and all its parts.
func (v *Value) flat() *Value {
	var flows []Flow
	var collect func(*Value)
	collect = func(v *Value) {
		for _, f := range v.Own() {
			if f.copies() {
				f.Path = f.Path.Then(access.Beyond)
			}
			flows = append(flows, f.only(derived).giving(0))
		}
		for _, p := range v.parts() {
			collect(p.Value)
		}
	}
	collect(v)
	return build(flows, nil)
}

func (v *Value) find(step access.Steps) (int, bool) {
	return slices.BinarySearchFunc(v.parts(), step, func(p Part, s access.Steps) int { return cmp.Compare(p.Step, s) })
}

// listed returns what v says of one step, without regard to others that may mean the same element.
func (v *Value) listed(step access.Steps) *Value {
	if i, ok := v.find(step); ok {
		return v.Parts[i].Value
	}
	if i, ok := v.find(access.Element); ok && step.Name() == "" {
		return v.Parts[i].Value
	}
	if len(v.Own()) == 0 {
		return nil
	}
	flows := make([]Flow, len(v.Flows))
	for i, f := range v.Flows {
		flows[i] = f.inside(step)
	}
	return build(flows, nil)
}

// part returns a field, a key or an element of v.
func (v *Value) part(step access.Steps) *Value {
	part := v.listed(step)
	if _, proved := v.find(step); step == access.Element || isAnyKey(step) && !proved {
		for _, p := range v.parts() {
			if p.Step.Name() == "" && !isAnyKey(p.Step) {
				part = part.Join(p.Value)
			}
		}
	}
	return part
}

func isPathKey(step access.Steps) bool { return strings.HasPrefix(string(step), string(pathKey)) }

func isAnyKey(step access.Steps) bool { return strings.HasPrefix(string(step), string(anyKey)) }

// with returns v with these parts in place of its own.
func (v *Value) with(parts ...Part) *Value {
	parts = slices.Clone(parts)
	for i, p := range parts {
		if p.Nests {
			parts[i].Value = p.Value.unnested()
		}
	}
	slices.SortFunc(parts, func(a, b Part) int { return cmp.Compare(a.Step, b.Step) })
	merged, old := make([]Part, 0, len(parts)+len(v.parts())), &Value{Parts: v.parts()}
	for _, p := range parts {
		i, replaces := old.find(p.Step)
		if merged = append(append(merged, old.Parts[:i]...), p); replaces {
			i++
		}
		old.Parts = old.Parts[i:]
	}
	return of(v.Own(), append(merged, old.Parts...))
}

// unnested returns v without the parts that could nest for ever.
func (v *Value) unnested() *Value {
	var parts []Part
	for _, p := range v.parts() {
		if !p.Nests {
			parts = append(parts, Part{p.Slot, p.Value.unnested()})
		}
	}
	if slices.Equal(parts, v.parts()) {
		return v
	}
	return of(v.Flows, parts)
}

// within returns a value that holds v at the end of some slots.
func (v *Value) within(slots ...Slot) *Value {
	for _, slot := range slices.Backward(slots) {
		if isAnyKey(slot.Step) {
			slot.Step = access.Element
		}
		if v != nil {
			v = new(Value).with(Part{slot, v})
		}
	}
	return v
}

// Join returns the value that may be v or w. That is v itself if w adds nothing.
func (v *Value) Join(w *Value) *Value {
	if v == nil || w == nil || v == w {
		return cmp.Or(v, w)
	}
	parts := make([]Part, 0, max(len(v.Parts), len(w.Parts)))
	for a, b := v.Parts, w.Parts; len(a)+len(b) > 0; {
		var p Part
		switch {
		case len(b) == 0 || len(a) > 0 && a[0].Step < b[0].Step:
			p, a = Part{a[0].Slot, a[0].Value.Join(w.listed(a[0].Step))}, a[1:]
		case len(a) == 0 || b[0].Step < a[0].Step:
			had := v.listed(b[0].Step)
			if p, b = (Part{b[0].Slot, had.Join(b[0].Value)}), b[1:]; p.Value == had && slices.Equal(v.Flows, w.Flows) {
				continue
			}
		default:
			p, a, b = Part{a[0].Slot, a[0].Value.Join(b[0].Value)}, a[1:], b[1:]
		}
		parts = append(parts, p)
	}
	flows := union(v.Flows, w.Flows)
	if slices.Equal(flows, v.Flows) && slices.Equal(parts, v.Parts) {
		return v
	}
	return of(flows, parts)
}

// sizeBeside counts the nodes and flows of v that it does not share with other, which may be nil.
func (v *Value) sizeBeside(other *Value) int {
	if v == nil || v == other {
		return 0
	}
	n, others := 1+len(v.Flows), other.parts()
	for _, p := range v.Parts {
		for len(others) > 0 && others[0].Step < p.Step {
			others = others[1:]
		}
		if len(others) > 0 && others[0].Step == p.Step {
			n += p.Value.sizeBeside(others[0].Value)
		} else {
			n += p.Value.sizeBeside(nil)
		}
	}
	return n
}

// cut returns v without what lies more than depth steps inside it.
func (v *Value) cut(depth int) *Value {
	if len(v.parts()) == 0 {
		return v
	}
	var parts []Part
	for _, p := range v.Parts {
		if depth > 0 {
			parts = append(parts, Part{p.Slot, p.Value.cut(depth - 1)})
		}
	}
	return of(v.Flows, parts)
}

// mapped returns v with each flow replaced by a value.
func (v *Value) mapped(by func(Flow) *Value) *Value {
	var leaves []Flow
	var whole *Value
	for _, f := range v.Own() {
		if next := by(f); len(next.parts()) == 0 {
			leaves = append(leaves, next.Own()...)
		} else {
			whole = whole.Join(next)
		}
	}
	if whole = whole.Join(build(leaves, nil)); len(v.parts()) == 0 {
		return whole
	}
	parts := make([]Part, len(v.Parts))
	for i, p := range v.Parts {
		parts[i] = Part{p.Slot, p.Value.mapped(by)}
	}
	return whole.with(parts...)
}

func (v *Value) String() string {
	var texts []string
	for _, f := range v.Own() {
		texts = append(texts, fmt.Sprint(f))
	}
	for _, p := range v.parts() {
		texts = append(texts, fmt.Sprintf("%s: %v", p.Step, p.Value))
	}
	return "{" + strings.Join(texts, ", ") + "}"
}
