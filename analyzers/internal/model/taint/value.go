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
	Parts *Parts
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

// build takes over the flows.
func build(flows []Flow, parts *Parts) *Value { return of(normal(flows), parts) }

// of is build for flows that are normal already.
func of(flows []Flow, parts *Parts) *Value {
	if len(flows) > 0 {
		return &Value{flows, parts}
	}
	for p := range parts.all() {
		if p.Value != nil {
			return &Value{Parts: parts}
		}
	}
	return nil
}

// Own returns the flows of v itself. It may be nil.
func (v *Value) Own() []Flow {
	if v == nil {
		return nil
	}
	return v.Flows
}

func (v *Value) parts() *Parts {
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
	if v.parts() != nil {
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
		for p := range v.parts().all() {
			collect(p.Value)
		}
	}
	collect(v)
	return build(flows, nil)
}

// listed returns what v says of one step, without regard to others that may mean the same element.
func (v *Value) listed(step access.Steps) *Value {
	if p := v.parts().find(step); p != nil {
		return p.Value
	}
	if p := v.parts().find(access.Element); p != nil && step.Name() == "" {
		return p.Value
	}
	var forked *Value
	for _, p := range v.parts().forks() {
		if !step.IsFork() && p.Step.Meets(step) {
			return p.Value
		} else if p.Step.Meets(step) {
			forked = forked.Join(p.Value)
		}
	}
	if len(v.Own()) == 0 {
		return forked
	}
	flows := make([]Flow, len(v.Flows))
	for i, f := range v.Flows {
		flows[i] = f.inside(step)
	}
	return forked.Join(build(flows, nil))
}

// part returns a field, a key or an element of v.
func (v *Value) part(step access.Steps) (part *Value) {
	if step.IsFork() && v.parts() != nil {
		for _, step := range v.apart(step) {
			part = part.Join(v.listed(step))
		}
		return part.folded()
	}
	part = v.listed(step)
	if step == access.Element || isAnyKey(step) && v.parts().find(step) == nil {
		for p := range v.parts().all() {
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
	set := v.parts()
	for _, p := range parts {
		if p.Nests {
			p.Value = p.Value.unnested()
		}
		set = set.set(p)
	}
	return of(v.Own(), set)
}

// keeping returns v with only the parts that keep accepts, as that returns them.
func (v *Value) keeping(keep func(Part) (*Value, bool)) *Value {
	var set *Parts
	same := true
	for p := range v.parts().all() {
		kept, ok := keep(p)
		if same = same && ok && kept == p.Value; ok {
			set = set.set(Part{p.Slot, kept})
		}
	}
	if same {
		return v
	}
	return of(v.Flows, set)
}

// unnested returns v without the parts that could nest for ever.
func (v *Value) unnested() *Value {
	return v.keeping(func(p Part) (*Value, bool) {
		if p.Nests {
			return nil, false
		}
		return p.Value.unnested(), true
	})
}

// unrepeated returns v without the fields that lie inside one of the same name.
func (v *Value) unrepeated(outer []access.Steps) *Value {
	return v.keeping(func(p Part) (*Value, bool) {
		if p.Step.Name() != "" && slices.Contains(outer, p.Step) {
			return nil, false
		}
		return p.Value.unrepeated(append(outer, p.Step)), true
	})
}

// cut returns v without what lies more than depth steps inside it.
func (v *Value) cut(depth int) *Value {
	return v.keeping(func(p Part) (*Value, bool) {
		if depth == 0 {
			return nil, false
		}
		return p.Value.cut(depth - 1), true
	})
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
	parts, flows := v.Parts, union(v.Flows, w.Flows)
	same := slices.Equal(flows, v.Flows)
	others := v.Parts
	if p := w.Parts; len(w.Flows) == 0 && p.Before == nil && p.After == nil && p.Step != access.Element && !p.Step.IsFork() {
		others = nil // a store into one part leaves the others as they are
	}
	others.differ(w.Parts, func(p Part) bool {
		had := v.listed(p.Step)
		// A part that v leaves out would take on the new flows.
		if p.Value = had.Join(w.listed(p.Step)); p.Value != had || !same && v.Parts.find(p.Step) == nil {
			parts = parts.set(p)
		}
		return true
	})
	if same && parts == v.Parts {
		return v
	}
	return of(flows, parts)
}

// distance counts the nodes and flows in which v and w differ.
func (v *Value) distance(w *Value) (n int) {
	if v == w {
		return 0
	}
	v.parts().differ(w.parts(), func(p Part) bool {
		var a, b *Value
		if own := v.parts().find(p.Step); own != nil {
			a = own.Value
		}
		if other := w.parts().find(p.Step); other != nil {
			b = other.Value
		}
		n += a.distance(b)
		return true
	})
	return n + 1 + len(v.Own()) + len(w.Own())
}

// mapped returns v with each flow replaced by a value.
func (v *Value) mapped(by func(Flow) *Value) *Value {
	if v == nil {
		return nil
	}
	var leaves []Flow
	var whole *Value
	for _, f := range v.Own() {
		if next := by(f); next.parts() == nil {
			leaves = append(leaves, next.Own()...)
		} else {
			whole = whole.Join(next)
		}
	}
	var parts []Part
	for p := range v.parts().all() {
		parts = append(parts, Part{p.Slot, p.Value.mapped(by)})
	}
	if whole = whole.Join(build(leaves, nil)); parts == nil {
		return whole
	}
	return whole.with(parts...)
}

func (v *Value) String() string {
	var texts []string
	for _, f := range v.Own() {
		texts = append(texts, fmt.Sprint(f))
	}
	for p := range v.parts().all() {
		texts = append(texts, fmt.Sprintf("%s: %v", p.Step, p.Value))
	}
	return "{" + strings.Join(texts, ", ") + "}"
}
