package kube

import (
	"go/types"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// ErrorRole is what a library function does with an error, as far as that
// decides whether a conflict is still recognised.
type ErrorRole int

const (
	// TestsConflict is true of a conflict.
	TestsConflict ErrorRole = iota + 1
	// TestsOther is never true of a conflict.
	TestsOther
	// GivesReason returns the reason of an API status.
	GivesReason
	// HasStatus is true of every error that the server returns.
	HasStatus
	// PassesOn returns an error that wraps its operands, or nil if they are nil.
	PassesOn
	// Unwraps returns the error that its operand wraps, or nil.
	Unwraps
	// FormatsError returns a new error, which wraps the operands of %w.
	FormatsError
	// Flattens returns a new error that keeps only the text of its operands.
	Flattens
	// Aggregates is like Flattens, but returns nil if its operands are nil.
	Aggregates
	// MakesConflict returns a conflict of its own.
	MakesConflict
	// GivesStatus returns the API status of its receiver.
	GivesStatus
	// FindsInChain is errors.As or one of its kind.
	FindsInChain
)

// The reason and the code in the status of a conflict.
const (
	ConflictReason = "Conflict"
	ConflictCode   = "409"
)

// The reasons of other API errors.
const (
	NotFound      = "NotFound"
	AlreadyExists = "AlreadyExists"
)

// IsStatusError reports whether t is one of the types that give an error's status.
func IsStatusError(t types.Type) bool {
	name := TypeName(t)
	return name == APIErrorsPath+".StatusError" || name == APIErrorsPath+".APIStatus"
}

// HidesCause reports whether t is an error type that the tests for a conflict
// cannot look into.
func HidesCause(t types.Type) bool {
	return hasMethod(t, "Error") && !hasMethod(t, "Unwrap") && !hasMethod(t, "As") && !hasMethod(t, "Status") && !hasMethod(t, "Cause")
}

// KeepsCause reports whether t is an error type that those tests look through.
func KeepsCause(t types.Type) bool {
	return hasMethod(t, "Error") && hasMethod(t, "Unwrap") && !hasMethod(t, "As") && !hasMethod(t, "Status")
}

// InConflictText reports whether text is part of the server's message for a
// conflict, as code that matches errors by their text expects.
func InConflictText(text string) bool {
	const message = "Operation cannot be fulfilled on: the object has been modified; " +
		"please apply your changes to the latest version and try again"
	return len(text) > len("on") && strings.Contains(message, text)
}

// TestsTimeout reports whether a call asks if an error is a timeout.
func TestsTimeout(call *callgraph.Call) bool {
	return Lookup(call.Callee).Errors == TestsOther && strings.HasSuffix(call.Callee.Name(), "Timeout")
}
