package kube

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
