package taint

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
)

// folded returns v with a fork for the flows, and the parts, that differ only in a field's name.
func (v *Value) folded() *Value {
	if v.distance(nil) <= access.Few {
		return v
	}
	return v.fold()
}

func (v *Value) fold() *Value {
	v = v.keeping(func(p Part) (*Value, bool) { return p.Value.fold(), true })
	if v == nil {
		return nil
	}
	var structs []Part
	for p := range v.Parts.all() {
		if p.Step.Name() != "" && p.Value.parts() != nil {
			structs = append(structs, p)
		}
	}
	if len(structs) > 1 && v.Parts.forks() == nil {
		alike := map[string][]Part{}
		for _, p := range structs {
			text := p.Value.String()
			alike[text] = append(alike[text], p)
		}
		for _, parts := range alike {
			v = v.forked(parts)
		}
	}
	if len(v.Flows) <= access.Few {
		return v
	}
	return build(access.Fold(v.Flows, func(f *Flow) *access.Steps { return &f.Path }, func(f Flow) Flow { f.Path = ""; return f }), v.Parts)
}

// forked returns v with one part in the place of several that have the same value.
func (v *Value) forked(parts []Part) *Value {
	if len(parts) == 1 {
		return v
	}
	fork, fields := parts[0], make([]access.Steps, len(parts))
	for i, p := range parts {
		fields[i] = p.Step
	}
	fork.Step = access.Fork(fields...)
	return v.with(fork).keeping(func(p Part) (*Value, bool) {
		_, forked := slices.BinarySearch(fields, p.Step)
		return p.Value, !forked
	})
}

// forks returns the parts whose steps are forks. A field that is listed by itself has left its fork.
func (p *Parts) forks() []Part {
	switch {
	case p == nil:
		return nil
	case p.Step.IsFork():
		return slices.Concat(p.Before.forks(), []Part{p.Part}, p.After.forks())
	case p.Step < access.ForkPrefix:
		return p.After.forks()
	}
	return p.Before.forks()
}

// apart splits a fork into the fields that v lists by themselves, and the rest.
func (v *Value) apart(fork access.Steps) (steps []access.Steps) {
	var rest []access.Steps
	for _, field := range fork.Branches() {
		if v.parts().find(field) != nil {
			steps = append(steps, field)
		} else {
			rest = append(rest, field)
		}
	}
	if rest != nil {
		steps = append(steps, access.Fork(rest...))
	}
	return steps
}
