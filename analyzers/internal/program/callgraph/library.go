package callgraph

import "go/types"

// A Library tells what is known of the code that is not read.
type Library interface {
	// Describes reports whether a call of the method is understood by itself,
	// whatever implements it.
	Describes(method *types.Func) bool
	// NeverReturns reports whether callee ends in a panic or an exit.
	NeverReturns(callee types.Object) bool
	// Callbacks says how callee calls the funcs that it is given.
	Callbacks(callee types.Object) []Callback
	// Group says what callee does with the group of goroutines that is its receiver.
	Group(callee types.Object) GroupUse
	// Passage says how values get through callee.
	Passage(callee types.Object) Passage
}

// A GroupUse is what a method does with a group of goroutines.
type GroupUse int

// The uses.
const (
	Awaits GroupUse = iota + 1 // waits for them all
	Leaves                     // says that one has ended
)

// A Passage is how a value gets through a library function. An iterator counts
// as a collection of the last values that it yields.
type Passage int

// The passages. All but Keeps lead from the first operand to the first result.
const (
	PassesAll    Passage = iota + 1 // the operand, or a collection of its elements: slices.Clone
	PassesOne                       // one of its elements: sync.Map.Load
	Concatenates                    // a collection of its elements' elements: slices.Concat
	Keeps                           // its last argument becomes an element of its receiver: sync.Map.Store
	Memoises                        // a func that calls it the first time: sync.OnceValue
	Pulls                           // a func that returns its elements: iter.Pull
)

// A Callback says how a library function calls a func that it is given.
// Operands count from 0, the receiver first.
//
//	slices.ContainsFunc(s, f)   Callback{Func: 1, Args: []Argument{{Operand: 0, Part: Element}}, When: Repeatedly}
//	once.Do(f)                  Callback{Func: 1, When: Perhaps}
type Callback struct {
	// Func is the operand that is called.
	Func int
	// Args say what it is called with. Those that are missing are unknown.
	Args []Argument
	When Timing
	// Error says where the func's error goes, if it returns one.
	Error ErrorRoute
}

// An Argument is what a library function hands to a callback.
type Argument struct {
	Operand int
	Part    Part
}

// A Part is the part of an operand that a callback is handed.
type Part int

// The parts.
const (
	Unknown Part = iota // nothing that comes from an operand
	Whole
	Element // of a slice, a map or any other collection; an item of a list object
	Key     // of a map
)

// Timing says when a library function calls a func.
type Timing int

// The timings. With all but Later and Joined, the func has returned when the library function does.
const (
	Once       Timing = iota
	Perhaps           // at most once
	Repeatedly        // any number of times
	Later             // in another goroutine
	Joined            // in another goroutine, for which the receiver's Wait waits
)

// An ErrorRoute says where a library function passes a callback's error.
type ErrorRoute int

// The routes.
const (
	Dropped  ErrorRoute = iota
	Returned            // as its own last result
	Kept                // in its receiver, whose Wait returns it
)
