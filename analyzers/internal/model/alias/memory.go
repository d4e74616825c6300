package alias

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
)

// A value says what a Go value may be a shallow copy of. It is never changed.
// Nil refers to nothing.
type value struct {
	from refs
	// fields are those of a struct that have been set since, by their numbers.
	fields dataflow.Map[*value]
}

// nothing stands for nil in a map, where nil means unchanged.
var nothing = new(value)

func valueOf(from ...ref) *value { return &value{from: from} }

func (v *value) orNothing() *value {
	if v == nil {
		return nothing
	}
	return v
}

func (v *value) refs() refs { return v.orNothing().from }

func (v *value) withRefs(from refs) *value {
	if slices.EqualFunc(from, v.refs(), ref.equal) {
		return v
	}
	return &value{from, v.orNothing().fields}
}

// A state is what is known at a point of a function.
type state struct {
	// memory holds the blocks that have changed. Any other is a copy of itself.
	memory dataflow.Map[*value]
	facts  dataflow.Map[fact]
	// looped marks a state on its way back to the top of a loop.
	looped bool
}

// step returns the places one step from those that may be.
func (r *run) step(from refs, step access.Steps) refs {
	r.budget.Spend(len(from))
	return from.mapped(func(x ref) (ref, bool) {
		return ref{place: r.then(x.place, step), when: x.when}, r.possible(x)
	})
}

func (r *run) field(v *value, step access.Steps) *value {
	if v == nil {
		return nil
	}
	if step.IsFork() && slices.ContainsFunc(step.Branches(), func(field access.Steps) bool { return v.fields.Get(r.fields.Of(field)) != nil }) {
		var all []*value
		for _, field := range step.Branches() {
			all = append(all, r.field(v, field))
		}
		return r.union(all...)
	}
	if set := v.fields.Get(r.fields.Of(step)); set != nil {
		return set
	}
	for _, fork := range r.forks[step] {
		if set := v.fields.Get(fork); set != nil {
			return set
		}
	}
	return valueOf(r.step(v.from, step)...)
}

// withField sets a field, or all those of a fork. One that is set by itself later has left its fork.
func (r *run) withField(v *value, step access.Steps, field *value) *value {
	key, fields := r.fields.Of(step), v.orNothing().fields
	if step.IsFork() {
		for _, branch := range step.Branches() {
			if fields = fields.Set(r.fields.Of(branch), nil); !slices.Contains(r.forks[branch], key) {
				r.forks[branch] = append(r.forks[branch], key)
			}
		}
	}
	return &value{v.refs(), fields.Set(key, field.orNothing())}
}

// at returns the part of v that the steps lead to.
func (r *run) at(v *value, steps access.Steps) *value {
	if before, last := steps.Last(); last == access.Address {
		return valueOf(r.step(r.placesAt(v, before), last)...)
	}
	for step := range steps.All() {
		switch {
		case step == access.Beyond:
			v = valueOf(r.step(v.refs().filter(ref.shared), step)...)
		case isIndirection(step):
			v = r.load(r.step(v.refs(), step))
		default:
			v = r.field(v, step)
		}
	}
	return v
}

// placesAt returns the memory that the steps lead to from v. There is none
// unless they leave v itself.
func (r *run) placesAt(v *value, steps access.Steps) refs {
	switch before, last := steps.Last(); {
	case last == "":
		return nil
	case last == access.Beyond:
		return r.at(v, steps).refs()
	case isIndirection(last):
		return r.step(r.at(v, before).refs(), last)
	default:
		return r.step(r.placesAt(v, before), last)
	}
}

// content returns what a place holds.
func (r *run) content(p *place) *value {
	if p.step == access.Beyond || r.memory.Get(p.block.id) == nil {
		return valueOf(ref{place: p})
	}
	if p == p.block {
		return r.memory.Get(p.id)
	}
	return r.field(r.content(p.parent), p.step)
}

func (r *run) load(from refs) *value {
	values := make([]*value, len(from))
	for i, x := range from {
		if values[i] = r.content(x.place); x.kind == operand && x.step.Name() != "" {
			values[i] = copiedOnDemand(x.place, values[i])
		}
		values[i] = under(values[i], x.when...)
	}
	return r.union(values...)
}

// copiedOnDemand returns v, the content of a caller's place p, without what p held at first
// if some path has put a deep copy there. On the others, an earlier call has:
//
//	if !e.copied { e.pod, e.copied = e.pod.DeepCopy(), true }
func copiedOnDemand(p *place, v *value) *value {
	if !slices.ContainsFunc(v.refs(), func(x ref) bool { return x.copy && x.parent == nil }) {
		return v
	}
	return v.withRefs(v.refs().filter(func(x ref) bool { return x.place != p }))
}

// under returns what is left of v under more conditions.
func under(v *value, when ...condition) *value {
	if len(when) == 0 {
		return v
	}
	return v.withRefs(v.refs().mapped(func(x ref) (ref, bool) {
		if x.shared() && x.when == nil && !slices.ContainsFunc(when, func(c condition) bool { return c.excludes(x.place) }) {
			x.when = when
			return x, true
		}
		possible := true
		for _, c := range when {
			if possible && x.shared() {
				x, possible = x.with(c)
			}
		}
		return x, possible
	}))
}

// set replaces what a place holds. A cache's objects are taken to stay as they are.
func (r *run) set(p *place, v *value) {
	switch {
	case p.kind == cached || p.step == access.Beyond:
	case p != p.block:
		r.set(p.parent, r.withField(r.content(p.parent), p.step, v))
	default:
		if !p.isStored {
			p.isStored, p.stored = true, append(p.stored, p)
		}
		// The way to a block is spelled out, for those who go by what has been set.
		if outer := p.parent; outer != nil && outer.parent != nil && (!p.shared() || p.forked) && r.memory.Get(p.id) == nil {
			r.set(outer, r.content(outer))
		}
		r.memory = r.memory.Set(p.id, v.orNothing())
	}
}

// store assigns v to one of the places, and so, for whoever looks through the
// same name, to all. One place stands for all elements: a shared value joins
// those that are there, and a new one is taken for their replacement.
func (r *run) store(to refs, v *value) {
	for _, x := range to {
		if x.step == access.Element && (len(v.refs()) == 0 || v.refs().anyShared()) {
			r.add(refs{x}, v)
		} else {
			r.set(x.place, v)
		}
	}
}

func (r *run) add(to refs, v *value) {
	for _, x := range to {
		if v != nil {
			r.set(x.place, r.union(r.content(x.place), v))
		}
	}
}

// renew returns a root, and forgets what an earlier round of a loop left there.
func (r *run) renew(p *place) *place {
	for _, block := range p.stored {
		r.memory = r.memory.Set(block.id, nil)
	}
	r.facts = r.facts.Set(p.id, fact{})
	return p
}

// allocate returns new memory, named by key, that holds v at the end of the steps.
func (r *run) allocate(key any, steps access.Steps, v *value) *value {
	p := r.renew(r.root(key, root{}))
	if v != nil {
		r.set(r.along(p, steps), v)
	}
	return r.content(p)
}

// union returns the value that may be any of the values.
func (r *run) union(values ...*value) *value {
	switch len(values) {
	case 0:
		return nil
	case 1:
		return values[0]
	}
	half := len(values) / 2
	return r.merge(r.union(values[:half]...), r.union(values[half:]...), func(a, b refs) refs { return slices.Concat(a, b).sorted() }, nil)
}

// merge joins two values field by field. It returns old itself if that has all.
// At the top of a loop, around lists the fields in which the values lie: a
// struct that each round wraps in another is followed only once.
func (r *run) merge(old, next *value, join func(old, next refs) refs, around []int) *value {
	if old == next {
		return old
	}
	a, b := old.orNothing(), next.orNothing()
	r.budget.Spend(len(a.from) + len(b.from))
	fields, changed := a.fields.Join(b.fields, func(key int, x, _ *value) *value {
		inner := around
		if around != nil {
			if x == nil && slices.Contains(around, key) {
				return nil
			}
			inner = append(inner, key)
		}
		step := r.fields.Key(key)
		before := r.field(a, step)
		if joined := r.merge(before, r.field(b, step), join, inner); joined != before {
			return joined.orNothing()
		}
		return x
	})
	from := join(a.from, b.from)
	if !changed {
		return old.withRefs(from)
	}
	return &value{from, fields}
}

// A meeting is that of two states where control flow joins.
type meeting struct {
	*run
	old, next state
	// lostOld and lostNext are the facts that only one side has.
	lostOld, lostNext []condition
}

func (r *run) join(old, next state) (state, bool) {
	m := meeting{run: r, old: old, next: next}
	facts, lost := old.facts.Join(next.facts, func(id int, a, b fact) fact {
		if a != (fact{}) {
			m.lostOld = append(m.lostOld, condition{r.all[id], a})
		}
		if b != (fact{}) {
			m.lostNext = append(m.lostNext, condition{r.all[id], b})
		}
		return fact{}
	})
	r.state = state{} // a field that one side has not set is read without the facts of either
	memory, grown := old.memory.Join(next.memory, m.block)
	return state{memory: memory, facts: facts}, lost || grown
}

func (m *meeting) block(id int, old, next *value) *value {
	p := m.all[id]
	switch {
	case p.variable && p.parent == nil && old == nil:
		return next // it is declared on one side only
	case p.variable && p.parent == nil && next == nil:
		return old
	}
	before, after := old, next
	if old == nil {
		before = valueOf(ref{place: p})
	} else if next == nil {
		after = valueOf(ref{place: p})
	}
	var around []int
	if m.next.looped {
		around = []int{}
	}
	if joined := m.merge(before, after, m.refs, around); joined != before {
		return joined
	}
	return old
}

func (m *meeting) refs(old, next refs) refs {
	if slices.EqualFunc(old, next, ref.equal) {
		return old
	}
	old, next = old.filter(m.old.possible), next.filter(m.next.possible)
	if m.next.looped {
		next = m.widen(old, next)
	}
	return slices.Concat(m.side(old, next, m.lostOld), m.side(next, old, m.lostNext)).sorted()
}

// side returns the refs of one side. Those of a kind that the other side lacks
// hold only under the facts that set the two apart, as here:
//
//	if !copied { pod, copied = pod.DeepCopy(), true }
func (m *meeting) side(these, others refs, lost []condition) refs {
	var kinds [result + 1]bool
	for _, x := range others {
		kinds[x.kind] = true
	}
	return these.mapped(func(x ref) (ref, bool) {
		if other, both := others.find(x.place); both {
			// A condition of the other side's stays if it is a fact on this one.
			for _, c := range other.when {
				if slices.Contains(lost, c) {
					x, _ = x.with(c)
				}
			}
			return x, true
		}
		possible := true
		if x.shared() && !kinds[x.kind] {
			m.budget.Spend(len(lost))
			for _, c := range lost {
				if possible {
					x, possible = x.with(c)
				}
			}
		}
		return x, possible
	})
}

// widen keeps a loop from going ever deeper: after p = p.next, p is anywhere beyond where it was.
func (m *meeting) widen(old, next refs) refs {
	return next.mapped(func(x ref) (ref, bool) {
		if _, known := old.find(x.place); known {
			return x, true
		}
		for outer := x.parent; outer != nil; outer = outer.parent {
			if _, was := old.find(outer); was && x.block != outer.block {
				return ref{place: m.then(outer, access.Beyond)}, true
			}
		}
		return x, true
	})
}
