package alias

import (
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
)

// A kind says whose memory a place is.
type kind uint8

const (
	own      kind = iota // the function's: a variable, or what it allocates
	operand              // its caller's
	cached               // a cache's
	callback             // whatever a func operand returns
	result               // no memory, but the function's result, for a condition to be about
)

// A root is a variable, an allocation, or a value that a function is given.
type root struct {
	kind kind
	// index counts operands or results, and nth the results of a callback.
	index, nth int
	origin     *Origin
	// variable says that the root is one. Copy says that it holds a deep copy,
	// and reports that it is an error which tells whether another result is valid.
	variable, copy, reports bool
	// lasting says that it is a package's variable, or what other functions have left in a field.
	lasting bool
	// stored are the blocks below it to which something was stored.
	stored []*place
}

// A place is a root, or what some steps lead to from there. There is one
// *place for each, so that they can be compared.
type place struct {
	*root
	// depth counts the steps from the root.
	id, depth int
	parent    *place
	step      access.Steps
	// block is the variable or allocation in which the place lies.
	block *place
	next  map[access.Steps]*place
	// isStored says that it is among its root's stored blocks, and forked that a step on its way is a fork.
	isStored, forked bool
}

func (p *place) shared() bool { return p.kind != own }

// isFound reports whether other functions may have left something in p: it is neither new nor a cache's.
func (p *place) isFound() bool { return p.lasting || p.kind == operand }

func (p *place) steps() access.Steps {
	steps := make([]string, p.depth)
	for ; p.parent != nil; p = p.parent {
		steps[p.depth-1] = string(p.step)
	}
	return access.Steps(strings.Join(steps, ""))
}

// within reports whether p is outer, or is reached through it.
func (p *place) within(outer *place) bool {
	for p != nil && p != outer {
		p = p.parent
	}
	return p != nil
}

func isIndirection(step access.Steps) bool { return step == access.Pointee || step == access.Element }

// places makes the places of one function.
type places struct {
	all   []*place
	roots map[any]*place
	// mayRepeat reports whether a step may lead to a type that has that step again.
	mayRepeat func(access.Steps) bool
}

func (ps *places) add(p *place) *place {
	p.id, ps.all = len(ps.all), append(ps.all, p)
	if p.parent == nil || isIndirection(p.step) {
		p.block = p
	} else {
		p.block = p.parent.block
	}
	return p
}

// root returns the root that key names. It is like r if it is new.
func (ps *places) root(key any, r root) *place {
	p := ps.roots[key]
	if p == nil {
		p = ps.add(&place{root: new(r)})
		ps.roots[key] = p
	}
	return p
}

// then returns the place that lies one step from p.
func (ps *places) then(p *place, step access.Steps) *place {
	switch {
	case p.step == access.Beyond:
		return p
	case p.step == access.Address && step == access.Pointee:
		return p.parent
	case p.step == access.Pointee && step == access.Address:
		return p.parent
	case p.step == step && step == metadata: // an accessor is called on the metadata itself
		return p
	case p.next[step] != nil:
		return p.next[step]
	}
	var next *place
	if p.step == access.Address {
		next = ps.then(p.parent, step) // a library's container is known by its address
	} else if earlier := p.recursion(step); earlier != nil && ps.recurs(p.step, step) {
		next = ps.then(earlier, access.Beyond)
	} else {
		next = ps.add(&place{root: p.root, depth: p.depth + 1, parent: p, step: step, forked: p.forked || step.IsFork()})
	}
	if p.next == nil {
		p.next = map[access.Steps]*place{}
	}
	p.next[step] = next
	return next
}

func (ps *places) along(p *place, steps access.Steps) *place {
	for step := range steps.All() {
		p = ps.then(p, step)
	}
	return p
}

// recursion returns the place from which the way to p has taken the same two
// steps before, as it has in next*.next*, or nil. To share one is common:
// Spec.Template.Spec, or a map of slices.
func (p *place) recursion(step access.Steps) *place {
	if isIndirection(p.step) && !isIndirection(step) || p.parent == nil {
		return nil
	}
	for earlier := p.parent; earlier.parent != nil; earlier = earlier.parent {
		if earlier.step == p.step && earlier.next[step] != nil && p.within(earlier.next[step]) {
			return earlier
		}
	}
	return nil
}

// recurs tells a recursive type from several types whose fields have the same names.
func (ps *places) recurs(steps ...access.Steps) bool {
	fields := slices.DeleteFunc(steps, func(step access.Steps) bool { return step.Name() == "" })
	return len(fields) == 0 || slices.ContainsFunc(fields, ps.mayRepeat)
}

// A ref is a place that a value may be a shallow copy of, or that an expression may denote.
type ref struct {
	*place
	// when are the conditions that must all hold for that.
	when []condition
	// short says that a slice was cut short, so that append overwrites its tail.
	short bool
}

// with returns r under one more condition, or false if that cannot be.
func (r ref) with(c condition) (ref, bool) {
	if slices.Contains(r.when, c) {
		return r, true
	}
	if c.excludes(r.place) || slices.ContainsFunc(r.when, c.contradicts) {
		return r, false
	}
	r.when = append(slices.Clip(r.when), c)
	return r, true
}

func (r ref) equal(s ref) bool {
	return r.place == s.place && r.short == s.short && slices.Equal(r.when, s.when)
}

// refs are sorted by place, and never changed.
type refs []ref

func byPlace(r, s ref) int { return r.id - s.id }

func (rs refs) anyShared() bool { return slices.ContainsFunc(rs, ref.shared) }

func (rs refs) find(p *place) (ref, bool) {
	if i, ok := slices.BinarySearchFunc(rs, ref{place: p}, byPlace); ok {
		return rs[i], true
	}
	return ref{}, false
}

// mapped returns what f makes of each ref that it accepts. Two that become the
// same keep the conditions that both have.
func (rs refs) mapped(f func(ref) (ref, bool)) refs {
	out := make(refs, 0, len(rs))
	for _, r := range rs {
		if r, ok := f(r); ok {
			out = append(out, r)
		}
	}
	return out.sorted()
}

func (rs refs) filter(keep func(ref) bool) refs {
	return rs.mapped(func(r ref) (ref, bool) { return r, keep(r) })
}

// sorted puts a new list in order, in place.
func (rs refs) sorted() refs {
	if len(rs) < 2 {
		return rs
	}
	slices.SortStableFunc(rs, byPlace)
	out := rs[:1]
	for _, r := range rs[1:] {
		last := &out[len(out)-1]
		if last.place != r.place {
			out = append(out, r)
			continue
		}
		last.short = last.short || r.short
		last.when = slices.DeleteFunc(slices.Clone(last.when), func(c condition) bool { return !slices.Contains(r.when, c) })
	}
	return out
}
