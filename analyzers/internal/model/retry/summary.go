package retry

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
)

// behaviours is the summary of a function. That of an interface method has one
// for each implementation.
type behaviours []behaviour

// A behaviour is what a call does, in terms of the callee's operands. The cells
// in it count from 1 in Cells.
type behaviour struct {
	// Name is how a chain names the function.
	Name  string
	Does  activities
	Cells []portableCell
	// Unbound says that operand 0 is a receiver which the call does not give.
	Unbound bool

	// Normal is the effect of a call in which nothing fails.
	Normal effect
	// Given are the effects when an operand is the error of the caller's write.
	Given []givenError
	// Writes has one write for each way of sending an object and returning its conflict.
	Writes []calleeWrite
	Calls  []calleeCall
	Risks  []risk
	// Created are the operands that go to Create.
	Created []cell
}

type portableCell struct {
	Kind cellKind
	Type typeInfo
	// Operand is the index of an operand. Other outer cells are named as in [cellName].
	Operand       int
	Parent, Index cell
	Steps         access.Steps
	// Later says that it is made after a write's failure.
	Later bool
}

// An effect is how a call leaves its results and its caller's memory.
type effect struct {
	Flags   flags
	Results []value
	Objects []objectAt
	Fields  []fieldAt
	// Cause is where a conflict among the results was flattened.
	Cause chain.Place
}

type objectAt struct {
	Cell    cell
	Object  object
	Changes []changeAt
	// Read says that it is what a read has returned, and not a write.
	Read bool
}

type changeAt struct {
	Path  access.Steps
	Value value
	Class class
}

type fieldAt struct {
	Cell  cell
	Field access.Steps
	Value value
}

type givenError struct {
	Operand int
	Err     errs
	Effect  effect
}

// A calleeWrite is a write whose outcome reaches the caller.
type calleeWrite struct {
	Sent         objectAt
	Precondition precondition
	Client       cell
	// Passed is what has happened on the way to it.
	Passed flags
	// Retried says that the callee has a retry of its own around it.
	Retried bool
	Exits   []outcomeEffect
	// Flattened is where the callee hides the conflict from a test of its own.
	Flattened chain.Place
	Chain     chain.Chain
}

type outcomeEffect struct {
	Outcome errs
	Effect  effect
}

// A calleeCall says how a function calls a func that it is given.
type calleeCall struct {
	Func cell
	// Before is the effect of what precedes the call. Its results are the arguments.
	Before   effect
	Protocol protocol
	// Conflict is what the function returns when the func's conflict is final.
	Conflict errs
}

// A risk is a retry that has a bug if the caller's Cell meets a condition.
type risk struct {
	Kind         Kind
	Condition    condition
	Cell, Client cell
	Chain        chain.Chain
	Loop, Cause  chain.Place
}

// anonymous returns the behaviours without what tells one function from another that does the same.
func (all behaviours) anonymous() behaviours {
	all = slices.Clone(all)
	for i := range all {
		b := &all[i]
		b.Name, b.Writes = "", slices.Clone(b.Writes)
		for j := range b.Writes {
			b.Writes[j].Chain = nil
		}
	}
	return all
}

// mergeBehaviours returns the summary of an interface method, a field or a variable.
func mergeBehaviours(obj types.Object, targets callgraph.Targets, of func(callgraph.Target) (behaviours, bool)) behaviours {
	var merged behaviours
	_, method := obj.(*types.Func)
	seen := map[string]bool{}
	for _, target := range targets.List {
		all, _ := of(target)
		for i, b := range all {
			b.Unbound = b.Unbound || target.Bound && !method
			if key := fmt.Sprint(all[i:i+1].anonymous(), b.Unbound); !seen[key] {
				seen[key], merged = true, append(merged, b)
			}
		}
	}
	return merged
}
