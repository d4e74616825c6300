package summary

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A group sorts a list of targets into classes whose summaries are alike. The
// calls of an interface share their list, so where each of n implementations
// calls it again, each applies a few summaries and not n.
type group[T any] struct {
	dependency[T] // on which classes there are
	list          []callgraph.Target
	asked         int // counts the targets that have been given a class, or are being
	// members may have left their class, but for the first; classOf knows.
	members map[class][]int
	classOf map[int]class
	// settings are the switches of all the targets.
	settings map[ir.Setting]bool
	// firsts has the first member of each class. It is nil if it is out of date.
	firsts []callgraph.Target
}

type class struct {
	key   string
	bound bool
	cycle int
	// alone tells apart the targets whose operands do not follow from the call alone.
	alone callgraph.Target
}

// A membership is the index of a function in a group.
type membership[T any] struct {
	*group[T]
	index int
}

// Distinct returns one of the targets for each [Model.Key] of their summaries, whatever their operands.
func (c *Context[T]) Distinct(list []callgraph.Target) []callgraph.Target {
	return c.all.distinct(c, list)
}

// Distinct is [Context.Distinct] outside [Model.Summarise].
func (s *Summaries[T]) Distinct(list []callgraph.Target) []callgraph.Target {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.distinct(nil, list)
}

// Targets returns those of a call in Func, less the implementations of an
// interface that do the same there as another.
func (c *Context[T]) Targets(call *ir.Call) []callgraph.Target { return c.all.targets(c, c.Func, call) }

// Targets is [Context.Targets] for a call in f, outside [Model.Summarise].
func (s *Summaries[T]) Targets(f *ir.Func, call *ir.Call) []callgraph.Target {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.targets(nil, f, call)
}

func (s *Summaries[T]) targets(reader *Context[T], in *ir.Func, call *ir.Call) []callgraph.Target {
	if method, ok := call.Func.(*ir.FuncValue); !ok || method.Recv == nil || call.Each || len(call.List) < 2 {
		return call.List
	}
	for setting := range s.group(call.List).settings {
		if in.ConstantFor(setting, in.OperandsOf(call, call.List[0])) != nil {
			return call.List
		}
	}
	return s.distinct(reader, call.List)
}

func (s *Summaries[T]) group(list []callgraph.Target) *group[T] {
	if g := s.groups[&list[0]]; g != nil {
		return g
	}
	g := &group[T]{list: list, members: map[class][]int{}, classOf: map[int]class{}, settings: map[ir.Setting]bool{}}
	for _, target := range list {
		if c := s.general(target); c != nil {
			for _, sw := range c.Func.Switches() {
				g.settings[sw.Setting] = true
			}
		}
	}
	s.groups[&list[0]] = g
	return g
}

func (s *Summaries[T]) distinct(reader *Context[T], list []callgraph.Target) []callgraph.Target {
	if len(list) < 2 {
		return list
	}
	g := s.group(list)
	for g.asked < len(list) { // a target that calls the same list goes on with the others
		m, c := membership[T]{g, g.asked}, s.general(list[g.asked])
		g.asked++
		if s.classify(m, c); c != nil {
			c.memberships = append(c.memberships, m)
			s.summary(reader, c)
		}
	}
	if reader != nil {
		g.readBy(reader)
	}
	if g.firsts == nil {
		var indices []int
		for _, members := range g.members {
			indices = append(indices, members[0])
		}
		slices.Sort(indices)
		for _, i := range indices {
			g.firsts = append(g.firsts, list[i])
		}
	}
	return g.firsts
}

// classify moves a target to the class of its summary. Its context is nil if it has none.
func (s *Summaries[T]) classify(m membership[T], c *Context[T]) {
	var summary T
	if c != nil {
		summary = c.Previous
	}
	target := m.list[m.index]
	to := class{alone: target}
	if f := target.Func; f != nil && f.Parent == nil && target.Maker == nil && !f.Generated && !isAdapter(f.Sig) {
		to = class{key: s.model.Key(summary), bound: target.Bound, cycle: f.Cycle}
	}
	from, known := m.classOf[m.index]
	if known && to == from {
		return
	}
	m.classOf[m.index], m.firsts = to, nil
	if m.members[to] = append(m.members[to], m.index); len(m.members[to]) == 1 {
		s.invalidate(m.readers)
	}
	left := m.members[from]
	for len(left) > 0 && m.classOf[left[0]] != from {
		left = left[1:]
	}
	if m.members[from] = left; len(left) == 0 {
		delete(m.members, from)
	}
}

// isAdapter reports whether a method's receiver is a func, as that of http.HandlerFunc is.
func isAdapter(method *types.Signature) bool {
	return method.Recv() != nil && gotype.IsFunc(method.Recv().Type())
}
