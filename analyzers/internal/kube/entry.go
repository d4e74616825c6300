package kube

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// An Entry is all that is known about one function, or one package-level
// variable. The zero value of a field says that nothing is known.
//
// Operands count from 0, a method's receiver first. Arguments count from 0
// without the receiver.
type Entry struct {
	// Request is set for the methods of clients and listers.
	Request Request
	// Step is its part in a request that is built by a chain of calls.
	Step Step
	// Queue is what it does with a work queue, if it is a method of one.
	Queue QueueUse
	// Retry is set if it calls a function until that succeeds.
	Retry Retrier
	// Policy is how the value that it returns steers a retry.
	Policy Policy
	// Calls says how it calls the functions that it is given, unless it retries them.
	Calls []callgraph.Callback
	// Passes says how a func or an interface gets through it.
	Passes callgraph.Passage
	// Group is what it does with a group of goroutines, by its name in any package.
	Group callgraph.GroupUse

	// Errors is what it does with an error.
	Errors ErrorRole
	// Reason is the reason of the API errors that it tests for or drops, such as NotFound.
	Reason string
	// NewError says that it returns an error that is never nil.
	NewError bool
	// Terminal says that controller-runtime does not retry the error that it returns.
	Terminal bool

	// Mutates lists what it writes, in the order of its operands. A client
	// that decodes the reply into its argument says so in Request instead.
	Mutates []Mutation
	// Aliases lists what its results share with its operands.
	Aliases []Alias
	// Copy is how deep a copy of its first operand it makes.
	Copy Depth
	// Keeps says that it is a container's method that holds on to its argument.
	Keeps bool
	// Accessor is set for the getters and setters of metadata.
	Accessor Accessor
	// Metadata is the optional part of the metadata that it returns or tests.
	Metadata MetadataUse
	// SelectsAll says that it returns the selector that matches every object.
	SelectsAll bool
	// Object is how it passes on an object, and with it the resourceVersion.
	Object ObjectFlow

	// Data is what it makes of the data in its operands.
	Data DataFlow
	// FromReceiver says that its results come from its receiver, and its
	// arguments only choose among them, as in a set or a cache.
	FromReceiver bool
	// Fails is what in its operands can make it fail.
	Fails Failure
	// Tombstones is what it makes of a cache.DeletedFinalStateUnknown.
	Tombstones Tolerance
	// Must says that it panics on bad input instead of returning an error.
	Must bool
	// Variant names its [ErrorVariant], if that is not its own name without Must or OrDie.
	Variant string
	// Ends is set if it never returns.
	Ends Ending
	// Process is what it has to do with processes.
	Process ProcessUse

	// Work is the slow thing that it does. Controller-runtime's Get and List
	// have none, as theirs depends on the [ReaderSource] of the client.
	Work Work
	// WorkIf is what the operands must be for it to do that work.
	WorkIf Condition
	// Effect is what else it does.
	Effect Effect
	// ReadOnly says that its name or its signature is that of a getter; see [Entry.Observes].
	ReadOnly bool
	// Clock is what it has to do with time.
	Clock ClockUse
	// Lifetime is when the context or the stop channel that it returns, or is, ends.
	Lifetime Lifetime

	// Reader is the kind of controller-runtime client that it returns.
	Reader ReaderSource
	// Informer is what it does with an informer or its cache.
	Informer InformerUse
	// Handler is the argument that is an informer's handler, or holds one in
	// its field Handler, if Informer is AddsHandler or MakesInformer.
	Handler int
	// Callback is the kind of callback that it makes of its func argument,
	// where the parameter's type does not tell.
	Callback CallbackKind
	// Root is the kind of root that it makes of its func argument.
	Root RootKind
	// Reconciles says that a controller's requests name objects of the kind of its first argument.
	Reconciles bool
	// TakesReconciler says that the results of its first argument, if it has one, go to controller-runtime; see also [IsReconcilerOption].
	TakesReconciler bool
	// FiltersEvents says that its predicate applies to all that a controller watches.
	FiltersEvents bool
	// StartUp says that it puts a component together, which a process does once.
	StartUp bool
}

// IsRequest reports whether it is a method of a client or a lister.
func (e *Entry) IsRequest() bool { return e.Request.Verb != 0 }

// Retries reports whether it calls a function until that succeeds.
func (e *Entry) Retries() bool { return e.Retry.Kind != 0 }

// StartsGoroutine reports whether it runs a func operand in a new goroutine,
// where its caller cannot recover a panic.
func (e *Entry) StartsGoroutine() bool { return e.calls(callgraph.Later, callgraph.Joined) }

func (e *Entry) calls(when ...callgraph.Timing) bool {
	return slices.ContainsFunc(e.Calls, func(c callgraph.Callback) bool { return slices.Contains(when, c.When) })
}

// Changes reports whether it writes into an operand.
func (e *Entry) Changes(operand int) bool {
	return slices.ContainsFunc(e.Mutates, func(m Mutation) bool { return m.Operand == operand })
}

// Computes reports whether it touches nothing but its operands, not even the
// clock. Logs and events do not count.
func (e *Entry) Computes() bool {
	return e.Clock == 0 && slices.Contains([]Effect{Pure, Confined, Logs, Records}, e.Effect)
}

// Observes reports whether it leaves the program's state as it is.
func (e *Entry) Observes() bool {
	if e.IsRequest() {
		return e.Request.Client == Lister
	}
	return e.ReadOnly && len(e.Mutates) == 0 && !e.Work.Blocks() && e.Ends == 0
}

// Logs reports whether it belongs to a logger, or prints, and then returns.
func (e *Entry) Logs() bool { return (e.Effect == Logs || e.Effect == HandlesError) && e.Ends == 0 }

// Reports reports whether it only tells people about its arguments: it logs
// them, records an event, or puts them in an error.
func (e *Entry) Reports() bool {
	return e.Effect == Logs || e.Effect == HandlesError || e.Effect == Records || e.NewError
}

// Synchronizes reports whether it is an operation on a lock, a counter or an atomic value.
func (e *Entry) Synchronizes() bool { return e.Effect >= Synchronizes }
