package absence

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A place is a root, or a step from another place. Nil is a value of which nothing is known.
type place struct {
	id     int
	parent *place
	step   access.Steps
	inner  map[access.Steps]*place
	// below lists, for a root, itself and all the places in it.
	below []*place
	gap   Gap
	// ifSet and ifZero are what follows from the value of a call's result.
	ifSet, ifZero []*place
}

// The steps that are no fields.
const (
	length     access.Steps = ".len"
	entry      access.Steps = ".entry" // any value in a map
	owners     access.Steps = ".OwnerReferences"
	controller access.Steps = "." + kube.ControllerField
	// isController is the field by which the controller is found.
	isController access.Steps = ".Controller"
)

// An origin is the step that marks a stored object.
type origin = access.Steps

const (
	fromServer origin = ".stored"
	fromCache  origin = ".cached"
	custom     origin = ".custom" // it is of a kind that is not built in
	reread     origin = ".reread" // it was read by the name of another copy
	copied     origin = ".copied" // the function has made a deep copy
)

// places makes the places of one function.
type places struct {
	count int
	roots map[any]*place // by variable, literal or operand's number
}

func (ps *places) add(p *place) *place {
	p.id = ps.count
	ps.count++
	root := p.root()
	root.below = append(root.below, p)
	return p
}

func (p *place) root() *place {
	for p.parent != nil {
		p = p.parent
	}
	return p
}

func (ps *places) root(key any) *place {
	if ps.roots[key] == nil {
		ps.roots[key] = ps.add(new(place))
	}
	return ps.roots[key]
}

// at returns the place to which the steps lead from p.
func (ps *places) at(p *place, steps access.Steps) *place {
	if p == nil {
		return nil
	}
	for step := range steps.All() {
		if step.Name() == kube.MetadataField { // its getters are the object's too
			continue
		}
		if p.inner == nil {
			p.inner = map[access.Steps]*place{}
		}
		if p.inner[step] == nil {
			p.inner[step] = ps.add(&place{parent: p, step: step})
		}
		p = p.inner[step]
	}
	return p
}

// each is at, for steps with forks. It takes a fork apart in an object, and where its fields are told apart.
func (ps *places) each(s state, p *place, steps access.Steps) (all []*place) {
	for p != nil && steps != "" {
		var step access.Steps
		step, steps = steps.Cut()
		if step.IsFork() && (s.below(p, fromServer) || s.below(p, fromCache) ||
			slices.ContainsFunc(step.Branches(), func(field access.Steps) bool { return p.inner[field] != nil })) {
			for _, field := range step.Branches() {
				all = append(all, ps.each(s, ps.at(p, field), steps)...)
			}
			return all
		}
		p = ps.at(p, step)
	}
	if p == nil {
		return nil
	}
	return []*place{p}
}

// gapAt is at, for a place that is the given gap.
func (ps *places) gapAt(p *place, steps access.Steps, gap Gap) *place {
	if p = ps.at(p, steps); p != nil && gap.Name != "" {
		p.gap = gap
	}
	return p
}

// from returns the steps to p from outer, if p is that or lies below it.
func (p *place) from(outer *place) (steps access.Steps, ok bool) {
	for ; p != nil && p != outer; p = p.parent {
		steps = p.step + steps
	}
	return steps, p != nil
}

// A set holds places by their ids.
type set = dataflow.Map[bool]

// A state is what is known at one point.
type state struct {
	bound dataflow.Map[*place] // by the index of a variable
	// sure places are there on every way here, and partly ones on some.
	// Those become excused at the next branch.
	sure, partly, excused set
}

func (s state) with(there ...*place) state {
	for _, p := range there {
		if p != nil {
			s.sure = s.sure.Set(p.id, true)
		}
	}
	return s
}

func (s state) knows(p *place) bool { return p != nil && (s.sure.Get(p.id) || s.excused.Get(p.id)) }

// below reports whether the step is sure to be there at p or at a place above it.
func (s state) below(p *place, step access.Steps) bool {
	for ; p != nil; p = p.parent {
		if mark := p.inner[step]; mark != nil && s.sure.Get(mark.id) {
			return true
		}
	}
	return false
}

// has reports whether p may be taken to be there.
func (s state) has(p *place) bool {
	for outer := p; outer != nil; outer = outer.parent {
		if s.knows(outer.inner[access.Beyond]) {
			return true
		}
	}
	return s.knows(p) || p != nil && p.step == isController && p.parent.step == controller
}

func either(_ int, _, _ bool) bool { return true }

func (s state) join(next state) (state, bool) {
	old := s
	s.bound, _ = s.bound.Join(next.bound, func(int, *place, *place) *place { return nil })
	s.partly, _ = s.partly.Join(next.partly, either)
	s.excused, _ = s.excused.Join(next.excused, either)
	s.sure, _ = s.sure.Join(next.sure, func(id int, _, _ bool) bool {
		s.partly = s.partly.Set(id, true)
		return false
	})
	return s, s != old
}

// branched returns the state after a branch that may depend on an earlier one:
//
//	if a == nil && b == nil { return }
//	if a == nil { use(*b) }
func (s state) branched() state {
	for id := range s.partly.All() {
		s.excused = s.excused.Set(id, true)
	}
	s.partly = set{}
	return s
}

// element returns the place of the elements of the collection of type t at p.
func (ps *places) element(p *place, t types.Type) *place {
	if useOf(t) == Store {
		return ps.at(p, entry)
	}
	return ps.at(p, access.Element)
}

// hold makes the elements of a new collection another name for a place.
func (p *place) hold(element *place) {
	if p.inner == nil && element != nil {
		p.inner = map[access.Steps]*place{access.Element: element, entry: element}
	}
}

// literal returns the place of a new value. An object that it merely carries keeps its own place.
func (sc *scan) literal(s state, v *ir.Composite) *place {
	p := sc.root(v)
	if p.inner != nil || kube.IsAPIType(v.Type()) {
		return p
	}
	for _, e := range v.Entries {
		if !kube.IsObject(e.Value.Type()) && !gotype.IsGeneric(e.Value.Type()) || sc.eval(s, e.Value) == nil {
			continue
		}
		if e.Field == nil {
			p.hold(sc.eval(s, e.Value))
			break
		}
		if p.inner == nil {
			p.inner = map[access.Steps]*place{}
		}
		p.inner[access.Field(e.Field.Name())] = sc.eval(s, e.Value)
	}
	return p
}

// eval returns the place of a value.
func (sc *scan) eval(s state, v ir.Value) *place {
	switch v := v.(type) {
	case *ir.Local:
		if p := s.bound.Get(v.Var.Index); p != nil {
			return p
		}
		return sc.root(v.Var)
	case *ir.Composite:
		return sc.literal(s, v)
	case *ir.Deref:
		return sc.eval(s, v.X)
	case *ir.Addr:
		return sc.eval(s, v.X)
	case *ir.Field:
		if v.Field.Name() == kube.TombstoneField && kube.IsTombstone(v.X.Type()) {
			return sc.eval(s, v.X)
		}
		return sc.gapAt(sc.eval(s, v.X), access.Field(v.Field.Name()), sc.gapOf(v))
	case *ir.Element:
		return sc.element(sc.eval(s, v.X), v.X.Type())
	case *ir.Op:
		switch v.Kind {
		case ir.Convert, ir.Assert, ir.Narrow:
			return sc.eval(s, v.Args[0])
		case ir.Len, ir.More:
			return sc.at(sc.eval(s, v.Args[0]), length)
		case ir.Has:
			return sc.at(sc.eval(s, v.Args[0]), entry)
		default:
		}
	}
	return nil
}
