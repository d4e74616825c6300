package kube

import (
	"go/types"
	"strings"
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
	// FormatsError returns a new error, which wraps the operands of %w.
	FormatsError
	// Flattens returns a new error that keeps only the text of its operands.
	Flattens
	// Aggregates is like Flattens, but returns nil if its operands are nil.
	Aggregates
	// MakesConflict returns a conflict of its own.
	MakesConflict
)

const (
	pkgErrorsPath  = "github.com/pkg/errors"
	utilErrorsPath = "k8s.io/apimachinery/pkg/util/errors"
)

var errorRoles = map[string]ErrorRole{
	apiErrorsPath + ".IsConflict":       TestsConflict,
	apiErrorsPath + ".ReasonForError":   GivesReason,
	apiErrorsPath + ".NewConflict":      MakesConflict,
	apiErrorsPath + ".NewInternalError": Flattens,
	apiErrorsPath + ".NewBadRequest":    Flattens,

	"errors.Is":   TestsOther,
	"errors.Join": PassesOn,
	"errors.New":  Flattens,
	"fmt.Errorf":  FormatsError,

	pkgErrorsPath + ".Is":           TestsOther,
	pkgErrorsPath + ".Cause":        PassesOn,
	pkgErrorsPath + ".Wrap":         PassesOn,
	pkgErrorsPath + ".Wrapf":        PassesOn,
	pkgErrorsPath + ".WithStack":    PassesOn,
	pkgErrorsPath + ".WithMessage":  PassesOn,
	pkgErrorsPath + ".WithMessagef": PassesOn,
	pkgErrorsPath + ".New":          Flattens,
	pkgErrorsPath + ".Errorf":       Flattens, // even with %w

	utilErrorsPath + ".NewAggregate": Aggregates,
	waitPath + ".Interrupted":        TestsOther,

	crClientPath + ".IgnoreNotFound":             PassesOn,
	crClientPath + ".IgnoreAlreadyExists":        PassesOn,
	runtimePath + "/pkg/reconcile.TerminalError": PassesOn,
}

// RoleWithErrors returns what callee does with an error, or 0.
func RoleWithErrors(callee types.Object) ErrorRole {
	name := Name(callee)
	if role, ok := errorRoles[name]; ok {
		return role
	}
	for _, path := range []string{apiErrorsPath, "k8s.io/apimachinery/pkg/util/net", "k8s.io/apimachinery/pkg/api/meta", "os"} {
		if rest, ok := strings.CutPrefix(name, path+"."); ok && strings.HasPrefix(rest, "Is") {
			if sig, ok := callee.Type().(*types.Signature); ok && sig.Params().Len() == 1 && IsError(sig.Params().At(0).Type()) {
				return TestsOther
			}
		}
	}
	return 0
}

// The reason and the code in the status of a conflict.
const (
	ConflictReason = "Conflict"
	ConflictCode   = "409"
)

// IsStatusError reports whether t is one of the types that give an error's status.
func IsStatusError(t types.Type) bool {
	name := TypeName(t)
	return name == apiErrorsPath+".StatusError" || name == apiErrorsPath+".APIStatus"
}

// GivesStatus reports whether callee is the Status method of such a type.
func GivesStatus(callee types.Object) bool {
	name := Name(callee)
	return name == apiErrorsPath+".StatusError.Status" || name == apiErrorsPath+".APIStatus.Status"
}

// FindsInChain reports whether callee is errors.As or one of its twins.
func FindsInChain(callee types.Object) bool {
	name := Name(callee)
	return name == "errors.As" || name == "errors.AsType" || name == pkgErrorsPath+".As"
}

// HidesCause reports whether t is an error type that the tests for a conflict
// cannot look into.
func HidesCause(t types.Type) bool {
	return hasMethod(t, "Error") && !hasMethod(t, "Unwrap") && !hasMethod(t, "As") && !hasMethod(t, "Status") && !hasMethod(t, "Cause")
}

// InConflictText reports whether text is part of the server's message for a
// conflict, as code that matches errors by their text expects.
func InConflictText(text string) bool {
	const message = "Operation cannot be fulfilled on: the object has been modified; " +
		"please apply your changes to the latest version and try again"
	return len(text) > len("on") && strings.Contains(message, text)
}
