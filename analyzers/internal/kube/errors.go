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

// ConflictReason is the reason in the status of a conflict.
const ConflictReason = "Conflict"

// InConflictText reports whether text is part of the server's message for a
// conflict, as code that matches errors by their text expects.
func InConflictText(text string) bool {
	const message = "Operation cannot be fulfilled on: the object has been modified; " +
		"please apply your changes to the latest version and try again"
	return len(text) > len("on") && strings.Contains(message, text)
}
