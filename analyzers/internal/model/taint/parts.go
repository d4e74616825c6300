package taint

import (
	"hash/crc32"
	"iter"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
)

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

// Parts is an immutable set of parts, or nil. Sets share what they have in
// common, so to change or join a struct costs the same however wide it is.
//
// It is a treap: ordered by step, with the highest hash of a step at the root.
// So its shape follows from its steps alone.
type Parts struct {
	Part
	Before, After *Parts
}

func (p *Parts) above(q *Parts) bool {
	a, b := crc32.ChecksumIEEE([]byte(p.Step)), crc32.ChecksumIEEE([]byte(q.Step))
	return a > b || a == b && p.Step < q.Step
}

func (p *Parts) find(step access.Steps) *Parts {
	for p != nil && p.Step != step {
		if step < p.Step {
			p = p.Before
		} else {
			p = p.After
		}
	}
	return p
}

func (p *Parts) set(part Part) *Parts {
	switch {
	case p == nil:
		return &Parts{Part: part}
	case p.Step == part.Step:
		return &Parts{part, p.Before, p.After}
	case (&Parts{Part: part}).above(p):
		before, after := p.split(part.Step)
		return &Parts{part, before, after}
	case part.Step < p.Step:
		return &Parts{p.Part, p.Before.set(part), p.After}
	}
	return &Parts{p.Part, p.Before, p.After.set(part)}
}

// split returns the parts on either side of a step that p lacks.
func (p *Parts) split(step access.Steps) (before, after *Parts) {
	switch {
	case p == nil:
		return nil, nil
	case step < p.Step:
		if before, after = p.Before.split(step); before == nil {
			return nil, p
		}
		return before, &Parts{p.Part, after, p.After}
	}
	if before, after = p.After.split(step); after == nil {
		return p, nil
	}
	return &Parts{p.Part, p.Before, before}, after
}

func (p *Parts) all() iter.Seq[Part] {
	return func(yield func(Part) bool) { p.differ(nil, yield) }
}

// differ yields a part for each step on which p and q differ.
func (p *Parts) differ(q *Parts, yield func(Part) bool) bool {
	if p == q {
		return true
	}
	if p == nil || q != nil && p.Step != q.Step && q.above(p) {
		p, q = q, p
	}
	if q != nil && p.Step == q.Step {
		return p.Before.differ(q.Before, yield) && (p.Value == q.Value || yield(p.Part)) && p.After.differ(q.After, yield)
	}
	before, after := q.split(p.Step)
	return p.Before.differ(before, yield) && yield(p.Part) && p.After.differ(after, yield)
}
