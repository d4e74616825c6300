package effects

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
)

// A Summary is what a function does, as its callers see it. The zero value is
// that of an [Unknown] function, which most are, so that they cost no fact.
type Summary struct {
	Known   bool
	Classes Class
	Stores  []Part
	// Returns are the operands that the results may point into.
	Returns []int
}

// A Part is memory that an operand leads to. Operand -1 stands for all other shared memory.
type Part struct {
	Operand int
	Steps   access.Steps
}

func model(pkg *callgraph.Package) summary.Model[Summary] {
	return summary.Model[Summary]{
		Skip: func(f *callgraph.Func) bool {
			return f.Cycle != 0 || slices.ContainsFunc(f.Calls, func(call *callgraph.Call) bool {
				_, described := classesOf(pkg, call.Callee)
				return call.Go || !described && !call.Complete
			})
		},
		Summarise: summarise,
		Merge:     merge,
	}
}

func summarise(c *summary.Context[Summary]) Summary {
	r := reader{c.Func, newMemory(), c.Of}
	var classes Class
	for instr := range c.Func.Instrs() {
		switch instr := instr.(type) {
		case *ir.Call:
			classes |= r.behaviourOf(instr).classes
		case *ir.Send, *ir.Receive:
			classes |= Unknown
		}
		if classes&Unknown != 0 {
			return Summary{}
		}
	}
	if paired := Acquire | Release; classes&paired == paired {
		classes &^= paired
	}
	r.link()
	s := Summary{Known: true, Classes: classes}
	for instr := range c.Func.Instrs() {
		c.Budget.Spend(len(s.Stores))
		s.add(r, instr)
	}
	return s
}

// add records what an instruction stores to and returns, as far as a caller can see that.
func (s *Summary) add(r reader, instr ir.Instr) {
	switch instr := instr.(type) {
	case *ir.Assign:
		s.Stores = union(s.Stores, r.parts(target(instr)))
	case *ir.Call:
		s.Stores = union(s.Stores, r.parts(r.behaviourOf(instr).stores))
	case *ir.Send:
		s.Stores = union(s.Stores, r.parts(locate(instr.Value, access.Beyond)))
	case *ir.Return:
		s.Returns = union(s.Returns, r.returned(instr))
	}
}

// parts returns those names of the locations that a caller can see.
func (r reader) parts(locations []location) (parts []Part) {
	for _, l := range locations {
		for _, name := range r.memory.names(l) {
			i := slices.Index(r.f.Operands, name.local)
			if captured := i >= len(r.f.Source.Operands); name.local == nil {
				parts = append(parts, Part{-1, access.Beyond})
			} else if captured || i >= 0 && name.steps.Indirect() {
				parts = append(parts, Part{i, outermost(name.steps)})
			}
		}
	}
	return parts
}

// outermost keeps the steps up to an object's own field and the one below it, such as
// Spec.Replicas. A fix asks no more, and a summary then grows with types, not with code.
func outermost(steps access.Steps) (kept access.Steps) {
	fields := 0
	for step := range steps.All() {
		if fields == 2 {
			return kept.Then(access.Beyond)
		}
		if kept += step; step.Name() != "" {
			fields++
		}
	}
	return kept
}

func (r reader) returned(ret *ir.Return) (operands []int) {
	for _, v := range ret.Results {
		if HasPointers(v.Type()) {
			for _, part := range r.parts(locate(v, access.Beyond)) {
				operands = append(operands, part.Operand)
			}
		}
	}
	return operands
}

func merge(obj types.Object, targets callgraph.Targets, of func(callgraph.Target) (Summary, bool)) Summary {
	_, isMethod := obj.(*types.Func)
	all := Summary{Known: true}
	for _, t := range targets.List {
		s, _ := of(t)
		sameOperands := t.Bound == isMethod && t.Obj != nil && t.Maker == nil
		if !targets.Complete || !s.Known || !sameOperands && len(s.Stores)+len(s.Returns) > 0 {
			return Summary{}
		}
		all.Classes, all.Stores, all.Returns = all.Classes|s.Classes, union(all.Stores, s.Stores), union(all.Returns, s.Returns)
	}
	return all
}

func union[T comparable](set, more []T) []T {
	for _, x := range more {
		if !slices.Contains(set, x) {
			set = append(set, x)
		}
	}
	return set
}
