package taint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Value says what the cluster decides in an expression. It is sorted, and
// never changed once made. Values tell apart the fields and constant keys of a
// struct or map, but not the parts of those.
type Value []Flow

// A Flow is one way from the cluster, or from an input, into a value.
type Flow struct {
	// At is the field or key of the value that it arrives in, or "" for all.
	At string
	// From is zero if the data is the cluster's whatever the inputs are.
	From Input
	// Field is the part of the input that it starts in, or "" for all.
	Field string
	// Kinds are those that arrive or, from an input, those that it must have.
	Kinds Kind
	// Gives are the kinds that they turn into on the way, if they do.
	Gives Kind
}

// An Input is a place whose value a function does not know. The operands are
// numbered from 1; see [Result.Variable] for the others.
type Input int

// The parts that are not a field or a constant key.
const (
	element  = "[]"  // of a slice or a channel
	entry    = "[?]" // of a map
	entirety = "."   // the value itself, without what was put into it
)

// Of returns a value that has the given kinds as a whole.
func Of(kinds Kind) Value { return normal(Value{{Kinds: kinds}}) }

// Kinds returns the kinds that any part of v has whatever the inputs are.
func (v Value) Kinds() Kind {
	var kinds Kind
	for _, f := range v {
		if f.From == 0 {
			kinds |= f.Kinds
		}
	}
	return kinds
}

// Only returns v without the other kinds.
func (v Value) Only(kinds Kind) Value {
	return v.rewrite(func(f Flow) Flow { return f.only(kinds) })
}

func (f Flow) only(kinds Kind) Flow {
	if f.Gives == 0 {
		f.Kinds &= kinds
	} else if f.Gives &= kinds; f.Gives == 0 {
		f.Kinds = 0
	}
	return f
}

// narrow removes the other kinds from v itself, but not from its parts.
func (v Value) narrow(kinds Kind) Value {
	return v.rewrite(func(f Flow) Flow {
		if f.At == "" || kinds == 0 {
			return f.only(kinds)
		}
		return f
	})
}

// turn returns a value that has the kinds to wherever v has one of from.
func (v Value) turn(from, to Kind) Value {
	return v.rewrite(func(f Flow) Flow {
		if f = f.only(from); f.From != 0 {
			f.Gives = to
		} else if f.Kinds != 0 {
			f.Kinds = to
		}
		return f
	})
}

// within returns a value that holds v in one part.
func (v Value) within(part string) Value {
	return v.rewrite(func(f Flow) Flow {
		if f.At != "" && part != "" {
			f = f.only(inherited)
		}
		f.At = part
		return f
	})
}

// Derived returns what is computed from all of v.
func (v Value) Derived() Value { return v.Only(derived).within("") }

// Part returns a field, key or element of v; or v for "".
func (v Value) Part(name string) Value {
	if name == "" || v == nil {
		return v
	}
	var parts, whole Value
	for _, f := range v {
		switch {
		case f.At == "" && f.From != 0 && f.Field == "" && f.Gives == 0:
			// The input's type has ruled these out for the whole, but not for a part.
			f.Field, f.Kinds = name, f.Kinds|Value{{Kinds: f.Kinds}}.opened(name).Kinds()
			if name != entirety && f.Kinds&Event != 0 { // which says that nothing was computed from it
				f.Kinds |= Tombstone
			}
			parts = append(parts, f)
		case f.At == "":
			whole = append(whole, f)
		case overlap(f.At, name):
			f.At = ""
			parts = append(parts, f)
		}
	}
	return normal(append(parts, whole.opened(name)...))
}

// opened returns what a part has from the value as a whole.
func (v Value) opened(part string) Value {
	switch part {
	case entirety:
		return v
	case element:
		return v.Only(inherited).Join(v.turn(Loose, Untyped))
	}
	return v.Only(inherited).Join(v.turn(Loose, Untyped)).Join(v.turn(Shaped, Unset))
}

func overlap(a, b string) bool {
	return a == b || a[0] == '[' && b[0] == '[' && (a == entry || b == entry)
}

// Given returns the value that an input's flow carries if the input is v.
func (f Flow) Given(v Value) Value {
	v = v.Part(f.Field)
	if f.Gives != 0 {
		v = v.turn(f.Kinds, f.Gives).within("")
	} else if v = v.Only(f.Kinds); f.Kinds&^derived == 0 {
		v = v.within("") // it was computed from, so its parts are gone
	}
	if f.At != "" {
		v = v.within(f.At)
	}
	return v
}

// rewrite maps the flows of v, and drops those that are left without a kind.
func (v Value) rewrite(change func(Flow) Flow) Value {
	for i, f := range v {
		if change(f) == f {
			continue
		}
		out := slices.Clone(v)
		for j := i; j < len(v); j++ {
			out[j] = change(v[j])
		}
		return normal(out)
	}
	return v
}

// Join returns the value that may be v or w.
func (v Value) Join(w Value) Value {
	switch {
	case len(w) == 0:
		return v
	case len(v) == 0:
		return w
	}
	return normal(slices.Concat(v, w))
}

// maxParts is how many flows a value has before its parts are no longer told
// apart. It keeps a long function linear, and loses no data.
const maxParts = 64

// normal sorts and merges the flows in place.
func normal(v Value) Value {
	slices.SortFunc(v, func(a, b Flow) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.Gives, b.Gives),
			strings.Compare(a.Field, b.Field), strings.Compare(a.At, b.At))
	})
	out := v[:0]
	var whole Flow // the flow that implies those after it with no other kind
	for _, f := range v {
		last := len(out) - 1
		switch {
		case f.Kinds == 0:
			continue
		case last >= 0 && out[last] == Flow{f.At, f.From, f.Field, out[last].Kinds, f.Gives}:
			out[last].Kinds |= f.Kinds
		case f.At != "" && f.From == whole.From && f.Gives == whole.Gives && f.Kinds&^whole.Kinds == 0:
			continue
		default:
			out = append(out, f)
		}
		if f.At == "" && f.Field == "" {
			whole = out[len(out)-1]
		}
	}
	if len(out) > maxParts && slices.ContainsFunc(out, func(f Flow) bool { return f.At != "" || f.Field != "" }) {
		for i, f := range out {
			out[i] = Flow{From: f.From, Kinds: f.Kinds, Gives: f.Gives}
		}
		return normal(out)
	}
	if len(out) == 0 {
		return nil
	}
	return out
}

func (v Value) String() string {
	flows := make([]string, len(v))
	for i, f := range v {
		flows[i] = f.String()
	}
	return "{" + strings.Join(flows, ", ") + "}"
}

func (f Flow) String() string {
	text := f.Kinds.String()
	if f.From != 0 {
		text = fmt.Sprintf("%s of #%d", text, f.From)
	}
	if f.Field != "" {
		text += "/" + f.Field
	}
	if f.Gives != 0 {
		text += " as " + f.Gives.String()
	}
	if f.At != "" {
		text = f.At + ": " + text
	}
	return text
}
