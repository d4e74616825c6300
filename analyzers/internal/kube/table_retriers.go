package kube

var retriers = []section{
	// From v5 on the context comes first, and the backoff is one of the options.
	{paths: "github.com/cenkalti/backoff/v5 github.com/cenkalti/backoff/v6 github.com/cenkalti/backoff/v7", unpinned: "v5 to v7", rows: []row{
		{"Retry", Entry{Retry: Retrier{Kind: OnAnyError, Func: 1, Bounded: true, Limits: []int{0}}}}, // 15 minutes
		{"WithMaxElapsedTime", Entry{Policy: ReplacesLimit}},
		{"WithMaxTries", Entry{Policy: AddsLimitUnlessZero}},
		{"WithBackOff", Entry{Policy: PassesLimits}},
		{"NewExponentialBackOff", Entry{Policy: HasNoLimit}},
	}},
	{paths: "github.com/cenkalti/backoff", unpinned: "v2 to v4", rows: []row{
		{"Retry RetryNotify* RetryWithData", Entry{Work: Retrying, Retry: Retrier{Kind: OnAnyError, Limits: []int{1}}}},
		{"NewExponentialBackOff WithMaxRetries", Entry{Policy: AddsLimit}}, // the first after its MaxElapsedTime, 15 minutes
		{"WithMaxElapsedTime", Entry{Policy: ReplacesLimit}},
		{"NewConstantBackOff", Entry{Policy: HasNoLimit}},
		{"WithContext", Entry{Policy: PassesLimits}},
		{"Permanent", Entry{Policy: MarksPermanent, Errors: PassesOn}},
	}},
	// Unless told LastErrorOnly, these return a list of all errors, in which v4's errors.As finds the first.
	{paths: "github.com/avast/retry-go", unpinned: "v3 and v4", rows: []row{
		{"Do DoWithData", Entry{Work: Retrying, Retry: Retrier{Kind: OnAnyError, Bounded: true}}}, // 10 attempts
		{"Attempts", Entry{Policy: ReplacesLimit}},
		{"UntilSucceeded", Entry{Policy: LiftsLimit}},
		{"Context", Entry{Policy: PassesLimits}},
		{"RetryIf", Entry{Policy: SetsPredicate}},
		{"Unrecoverable", Entry{Policy: MarksPermanent, Errors: PassesOn}},
	}},
	{paths: "github.com/avast/retry-go/v5", unpinned: "v5", rows: []row{
		{"Retrier.Do RetrierWithData.Do", Entry{Work: Retrying, Retry: Retrier{Kind: OnAnyError, Bounded: true}}},
	}},
	{paths: "github.com/sethvargo/go-retry", unpinned: "v0.3 to v0.5", rows: []row{
		{"Do DoValue", Entry{Work: Retrying, Retry: Retrier{Kind: OnMarkedError, Func: 2, Limits: []int{0, 1}}}},
		{"Constant Exponential Fibonacci", Entry{Work: Retrying, Retry: Retrier{Kind: OnMarkedError, Func: 2, Limits: []int{0}}}},
		{"WithMaxDuration WithMaxRetries", Entry{Policy: AddsLimit}},
		{"NewConstant NewExponential NewFibonacci", Entry{Policy: HasNoLimit}},
		{"WithCappedDuration With*Jitter*", Entry{Policy: PassesLimits}},
		{"RetryableError", Entry{Policy: MarksRetryable, Errors: PassesOn}},
	}},
	{paths: "knative.dev/pkg/reconciler", unpinned: "any release", rows: []row{
		{"RetryTestErrors RetryUpdateConflicts", Entry{Work: Retrying, Retry: Retrier{Kind: OnConflict, Bounded: true}}},
		{"RetryErrors", Entry{Work: Retrying, Retry: Retrier{Kind: OnError, Bounded: true}}},
	}},
	{paths: "github.com/onsi/gomega github.com/onsi/gomega/types github.com/onsi/gomega/internal", unpinned: "v1", rows: []row{
		{"Eventually *.Eventually", Entry{Retry: Retrier{Kind: UntilMatch, Bounded: true}}},
		{"EventuallyWithOffset *.EventuallyWithOffset", Entry{Retry: Retrier{Kind: UntilMatch, Func: 1, Bounded: true}}},
		{"*Assertion.Should *Assertion.To", Entry{Policy: Expects}},
		{"*Assertion.NotTo *Assertion.ShouldNot *Assertion.ToNot", Entry{Policy: ExpectsNot}},
		{"BeNil BeTrue BeTrueBecause Succeed", Entry{Policy: MatchesSuccess}},
		{"BeFalse BeFalseBecause HaveOccurred MatchError", Entry{Policy: MatchesFailure}},
		{"StopTrying", Entry{Policy: MarksPermanent, NewError: true}},
	}},
}
