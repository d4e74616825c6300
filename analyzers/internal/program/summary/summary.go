// Package summary computes what each function does from what its callees do:
// on demand, once for each function, and across packages.
//
// Where a call gives a constant to an operand that decides what the callee does
// (an [ir.Switch]), the summary is that of the callee's variant for it. So every
// model understands save(pod, true) without knowing of it.
package summary

import (
	"fmt"
	"go/constant"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A Model says how to summarise functions as values of type T.
//
// Importers get a T as a fact, so it must be complete in itself, in a fixed
// order and fit for gob. Its zero value means "no effect".
type Model[T any] struct {
	// Skip reports whether f has no effect, without lowering it. It may be nil.
	Skip func(f *callgraph.Func) bool
	// Summarise summarises the function of c, asking c about others. In a
	// recursion it runs again whenever one of those answers changes, so it must
	// converge: only ever add to c.Previous, say, and keep the first of two chains.
	Summarise func(c *Context[T]) T
	// Merge gives the summary of an exported interface method, field, variable
	// or result, from those of its targets. A target's operands include its
	// receiver if it is Bound; the result's do only for an interface method.
	Merge func(obj types.Object, targets callgraph.Targets, of func(callgraph.Target) (T, bool)) T
	// Key is the same for two summaries that a caller need not tell apart. Only
	// [Context.Distinct] and [Context.Targets] need it.
	Key func(summary T) string
}

// Summaries holds the summaries of a package's functions and of those that it
// imports. It is safe for concurrent use.
type Summaries[T any] struct {
	model    Model[T]
	pkg      *ir.Package
	imported map[types.Object]*Fact[T]

	mu       sync.Mutex
	contexts map[variant]*Context[T]
	stale    map[int][]*Context[T]           // by the cycle of their function
	groups   map[*callgraph.Target]*group[T] // by the first of their list
}

// A variant is a function with the constants that its switches are given.
type variant struct {
	f         *callgraph.Func
	constants string
}

// A Context is the summarising of one function.
type Context[T any] struct {
	// Func may be a variant. What a model finds in one, it also finds in the
	// function itself, and should keep only from there; see [ir.Func.IsVariant].
	Func   *ir.Func
	Budget *dataflow.Budget
	// Previous is the result of the last run for Func, or zero.
	Previous T
	// Repeated says that there was such a run, so Func is in a recursion.
	Repeated bool

	all *Summaries[T]
	dependency[T]
	memberships             []membership[T]
	started, running, stale bool
}

// A dependency knows who must run again when it changes.
type dependency[T any] struct {
	readers  []*Context[T]
	isReader map[*Context[T]]bool
}

func (d *dependency[T]) readBy(reader *Context[T]) {
	if d.isReader == nil {
		d.isReader = map[*Context[T]]bool{}
	}
	if !d.isReader[reader] {
		d.isReader[reader], d.readers = true, append(d.readers, reader)
	}
}

// Of returns the summary of a target that Func calls with the operands, or
// false if its code is not read. The operands may be nil, as may each of them.
func (c *Context[T]) Of(target callgraph.Target, operands []ir.Value) (T, bool) {
	return c.all.of(c, c.Func, target, operands)
}

// Of is [Context.Of] for a call in f, outside [Model.Summarise]. If operands is nil, so may f be.
func (s *Summaries[T]) Of(f *ir.Func, target callgraph.Target, operands []ir.Value) (T, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.of(nil, f, target, operands)
}

// Func returns the summary of a function of this package, whatever its operands.
func (s *Summaries[T]) Func(f *callgraph.Func) T {
	summary, _ := s.Of(nil, callgraph.Target{Func: f}, nil)
	return summary
}

func (s *Summaries[T]) of(reader *Context[T], in *ir.Func, target callgraph.Target, operands []ir.Value) (summary T, read bool) {
	given := func(setting ir.Setting) constant.Value { return in.ConstantFor(setting, operands) }
	if target.Func == nil {
		return s.importedFor(target, given)
	}
	general := s.general(target)
	if general == nil {
		return summary, true
	}
	var constants map[ir.Setting]constant.Value
	for _, sw := range general.Func.Switches() {
		if c := given(sw.Setting); c != nil {
			if constants == nil {
				constants = map[ir.Setting]constant.Value{}
			}
			constants[sw.Setting] = sw.Case(c)
		}
	}
	if constants == nil {
		return s.summary(reader, general), true
	}
	return s.summary(reader, s.variant(target.Func, constants)), true
}

// general returns the context of a target whatever its operands, or nil if it is imported or skipped.
func (s *Summaries[T]) general(target callgraph.Target) *Context[T] {
	if target.Func == nil {
		return nil
	}
	return s.context(variant{f: target.Func}, nil)
}

func (s *Summaries[T]) importedFor(target callgraph.Target, given func(ir.Setting) constant.Value) (summary T, read bool) {
	obj := target.Obj
	if target.Constructor != nil {
		obj = target.Constructor
	}
	switch fact := s.imported[obj]; {
	case fact == nil:
	case target.Maker != nil || target.Constructor != nil:
		summary = fact.made(target.Product)
	default:
		summary = fact.choose(given)
	}
	return summary, s.pkg.Reads(obj)
}

func (s *Summaries[T]) variant(f *callgraph.Func, constants map[ir.Setting]constant.Value) *Context[T] {
	texts := map[ir.Setting]string{}
	for setting, c := range constants {
		texts[setting] = c.ExactString()
	}
	return s.context(variant{f, fmt.Sprint(texts)}, constants)
}

// context returns the context of a variant, or nil if the model skips its function.
func (s *Summaries[T]) context(v variant, constants map[ir.Setting]constant.Value) *Context[T] {
	c, known := s.contexts[v]
	if known {
		return c
	}
	if constants != nil {
		// Variants share a budget, or their number would escape it.
		general := s.contexts[variant{f: v.f}]
		c = &Context[T]{Func: general.Func.Given(constants), Budget: general.Budget, all: s, stale: true}
	} else if s.model.Skip == nil || !s.model.Skip(v.f) {
		c = &Context[T]{Func: s.pkg.Lower(v.f), Budget: dataflow.NewBudget(v.f), all: s, stale: true}
	}
	s.contexts[v] = c
	return c
}

// summary returns the summary of c, which is final unless reader is in a recursion with it.
func (s *Summaries[T]) summary(reader, c *Context[T]) T {
	if !c.started {
		c.started = true
		s.run(c)
		if cycle := c.Func.Source.Cycle; reader == nil || cycle == 0 || cycle != reader.Func.Source.Cycle {
			s.settle(cycle)
		}
	}
	if reader != nil {
		c.readBy(reader)
		return c.Previous
	}
	for len(s.stale) > 0 { // recursions through func values, which the call graph does not show
		s.settle(slices.Min(slices.Collect(maps.Keys(s.stale))))
	}
	return c.Previous
}

// runCost is spent on each run, so that a summary which never converges ends.
const runCost = 1000

func (s *Summaries[T]) run(c *Context[T]) {
	for c.running = true; c.stale; {
		c.stale = false
		var next T
		c.Budget.Spend(runCost)
		c.Func.Source.Do(func() { next = s.model.Summarise(c) })
		c.Repeated = true
		if len(c.readers) == 0 || !reflect.DeepEqual(next, c.Previous) {
			c.Previous = next
			s.invalidate(c.readers)
			for _, m := range c.memberships {
				s.classify(m, c)
			}
		}
	}
	c.running = false
}

func (s *Summaries[T]) invalidate(readers []*Context[T]) {
	for _, reader := range readers {
		if cycle := reader.Func.Source.Cycle; !reader.stale && !reader.running {
			s.stale[cycle] = append(s.stale[cycle], reader)
		}
		reader.stale = true
	}
}

// settle runs the functions of a recursion until their summaries stay as they are.
func (s *Summaries[T]) settle(cycle int) {
	for len(s.stale[cycle]) > 0 {
		c := s.stale[cycle][0]
		s.stale[cycle] = s.stale[cycle][1:]
		s.run(c)
	}
	delete(s.stale, cycle)
}
