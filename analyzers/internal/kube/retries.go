package kube

import "go/types"

// RetryKind is the protocol between a retry helper and its function.
type RetryKind int

const (
	// OnConflict calls a func() error again while that returns a conflict.
	OnConflict RetryKind = iota + 1
	// OnError does so while the predicate before the function accepts the error.
	OnError
	// Poll calls a condition again while that returns false and no error.
	Poll
)

// A Retrier is a library function that calls a function until that succeeds.
type Retrier struct {
	Kind RetryKind
	// Func is the index of the argument that is called.
	Func int
	// Bounded says that it gives up whatever its arguments are.
	Bounded bool
	// Limits are otherwise the indexes of the arguments that can end it: a
	// context, a stop channel, or a timeout unless that is 0.
	Limits []int
}

var retriers = map[string]Retrier{
	clientGoPath + "/util/retry.RetryOnConflict": {Kind: OnConflict, Func: 1, Bounded: true},
	clientGoPath + "/util/retry.OnError":         {Kind: OnError, Func: 2, Bounded: true},

	waitPath + ".ExponentialBackoff":               {Kind: Poll, Func: 1, Bounded: true},
	waitPath + ".ExponentialBackoffWithContext":    {Kind: Poll, Func: 2, Bounded: true},
	waitPath + ".PollUntilContextTimeout":          {Kind: Poll, Func: 4, Bounded: true},
	waitPath + ".PollUntilContextCancel":           {Kind: Poll, Func: 3, Limits: []int{0}},
	waitPath + ".Poll":                             {Kind: Poll, Func: 2, Limits: []int{1}},
	waitPath + ".PollImmediate":                    {Kind: Poll, Func: 2, Limits: []int{1}},
	waitPath + ".PollWithContext":                  {Kind: Poll, Func: 3, Limits: []int{0, 2}},
	waitPath + ".PollImmediateWithContext":         {Kind: Poll, Func: 3, Limits: []int{0, 2}},
	waitPath + ".PollUntil":                        {Kind: Poll, Func: 1, Limits: []int{2}},
	waitPath + ".PollImmediateUntil":               {Kind: Poll, Func: 1, Limits: []int{2}},
	waitPath + ".PollUntilWithContext":             {Kind: Poll, Func: 2, Limits: []int{0}},
	waitPath + ".PollImmediateUntilWithContext":    {Kind: Poll, Func: 2, Limits: []int{0}},
	waitPath + ".PollInfiniteWithContext":          {Kind: Poll, Func: 2, Limits: []int{0}},
	waitPath + ".PollImmediateInfiniteWithContext": {Kind: Poll, Func: 2, Limits: []int{0}},
	waitPath + ".PollInfinite":                     {Kind: Poll, Func: 1},
	waitPath + ".PollImmediateInfinite":            {Kind: Poll, Func: 1},
}

// Retry recognises client-go's retry helpers and the pollers of package wait.
func Retry(callee types.Object) (Retrier, bool) {
	r, ok := retriers[Name(callee)]
	return r, ok
}
