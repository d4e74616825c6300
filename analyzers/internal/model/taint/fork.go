package taint

import (
	"fmt"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
)

// folded returns v with a fork for the flows, and the parts, that differ only in a field's name.
func (v *Value) folded() *Value {
	if v.distance(nil) <= access.Few && !v.hasFork() {
		return v
	}
	v, _ = v.fold(new(dataflow.Numbering[string]))
	return v
}

func (v *Value) hasFork() bool {
	for p := range v.parts().all() {
		if p.Step.IsFork() || p.Value.hasFork() {
			return true
		}
	}
	return slices.ContainsFunc(v.Own(), func(f Flow) bool { return f.Path.HasFork() })
}

// fold also returns a number, which is the same for equal values.
func (v *Value) fold(numbers *dataflow.Numbering[string]) (*Value, int) {
	text, alike := fmt.Append(nil, v.Own()), map[int][]Part{}
	v = v.keeping(func(p Part) (_ *Value, keep bool) {
		var number int
		p.Value, number = p.Value.fold(numbers)
		if text = fmt.Append(text, p.Step, number); p.Step.Name() != "" && p.Value.parts() != nil {
			alike[number] = append(alike[number], p)
		}
		return p.Value, true
	})
	if v.parts().forks() == nil {
		for _, parts := range alike {
			v = v.forked(parts)
		}
	}
	flows := access.Fold(v.Own(), func(f *Flow) *access.Steps { return &f.Path }, func(f Flow) Flow { f.Path = ""; return f })
	if len(flows) < len(v.Own()) {
		v = build(flows, v.Parts)
	}
	return v, numbers.Of(string(text))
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
