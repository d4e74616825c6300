package kube

import (
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// RetryKind is the protocol between a retry helper and its function.
type RetryKind int

const (
	// OnConflict calls a func() error again while that returns a conflict.
	OnConflict RetryKind = iota + 1
	// OnError does so while a predicate, another of its func arguments, accepts the error.
	OnError
	// Poll calls a condition again while that returns false and no error.
	Poll
	// OnAnyError calls it again on every error but one that is marked as permanent.
	OnAnyError
	// OnMarkedError does so only on an error that is marked as retryable.
	OnMarkedError
	// UntilMatch is Gomega's Eventually. It calls its first func argument again
	// while that fails an assertion, returns an error as a further result, or
	// returns what the matcher does not expect. When it runs out, the test fails.
	UntilMatch
)

// A Retrier is a library function that calls a function until that succeeds.
// When it runs out, a Poll returns a timeout and the others return the last error.
//
// Of its arguments, the first time.Duration is the interval between attempts,
// and a wait.Backoff sets their number and pace.
type Retrier struct {
	Kind RetryKind
	// Func is the index of the argument that is called.
	Func int
	// Bounded says that it gives up by itself, unless an argument's [Policy] lifts the limit.
	Bounded bool
	// Limits are otherwise the indexes of the arguments that can end it: a
	// context, a stop channel, a timeout unless that is 0, or a backoff by its [Policy].
	Limits []int
	// First says when it makes the first attempt.
	First Start
}

// Start is when a retry makes its first attempt.
type Start int

// The starts.
const (
	AtOnce Start = iota
	AfterInterval
	// AsTold starts at once if its first bool argument is true.
	AsTold
)

// A Policy is how a function's result steers the retry that it is given to:
// as a backoff, an option or a matcher, or as the error of an attempt.
type Policy int

const (
	// AddsLimit makes the retry give up.
	AddsLimit Policy = iota + 1
	// AddsLimitUnlessZero does so unless its argument is 0, which changes nothing.
	AddsLimitUnlessZero
	// ReplacesLimit replaces the retry's own limit by its argument, or lifts it if that is 0.
	ReplacesLimit
	// LiftsLimit takes the retry's own limit away.
	LiftsLimit
	// HasNoLimit is a backoff that goes on for ever.
	HasNoLimit
	// PassesLimits ends when the backoff or the context among its arguments does.
	PassesLimits
	// SetsPredicate makes the retry go on only while its argument accepts the error.
	SetsPredicate

	// MarksPermanent wraps an error so that the retry ends with it.
	MarksPermanent
	// MarksRetryable wraps an error so that the retry goes on.
	MarksRetryable

	// Expects runs the retry of its receiver until its argument matches.
	Expects
	// ExpectsNot does so until its argument does not match.
	ExpectsNot
	// MatchesSuccess matches a nil error, or true.
	MatchesSuccess
	// MatchesFailure matches an error, or false.
	MatchesFailure
)

// A Release is the version of a library that the user builds with. If it is
// unknown, both methods report false.
type Release interface {
	AtLeast(release string) bool
	Below(release string) bool
}

// RetryHidesCancellation reports whether client-go's RetryOnConflict and
// OnError may return nil when the first try fails with a context's error.
func RetryHidesCancellation(clientGo Release) bool {
	return !clientGo.Below("v0.34") && !clientGo.AtLeast("v0.37")
}

// BackoffSteps is the field of a wait.Backoff that counts the attempts.
const BackoffSteps = "Steps"

// IsBackoff reports whether t is wait.Backoff.
func IsBackoff(t types.Type) bool { return TypeName(t) == APIMachineryModule+"/pkg/util/wait.Backoff" }

// RetrierByName describes a function of an unknown library that takes a func which
// returns an error, and speaks of retrying in its name, package or signature.
func RetrierByName(fn *types.Func) (Retrier, bool) {
	params := slices.Collect(fn.Signature().Params().Variables())
	attempt := slices.IndexFunc(params, func(param *types.Var) bool {
		given, ok := param.Type().Underlying().(*types.Signature)
		return ok && returnsError(given) && !gotype.Is(given.Results().At(0).Type(), types.IsBoolean)
	})
	if attempt < 0 || !returnsError(fn.Signature()) {
		return Retrier{}, false
	}
	words := fn.FullName()
	for _, param := range params {
		if !gotype.IsFunc(param.Type()) {
			words += param.Type().String()
		}
	}
	words = strings.ToLower(words)
	speaks := strings.Contains(words, "retry") || strings.Contains(words, "retrier") || strings.Contains(words, "backoff")
	return Retrier{Kind: OnAnyError, Func: attempt, Bounded: true}, speaks
}
