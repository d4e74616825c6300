package kube

// An Effect is what a function does besides its work and its mutations.
type Effect int

// The effects. Those from Synchronizes on coordinate goroutines.
const (
	// Pure does nothing but what its entry's Mutates and Calls list. It may read the clock.
	Pure Effect = iota + 1
	// Confined touches nothing but its operands, into any of which it may write.
	Confined
	// Logs belongs to a logger, or prints.
	Logs
	// HandlesError is utilruntime.HandleError or a variant of it.
	HandlesError
	// Records belongs to an event recorder.
	Records
	// Asserts belongs to a testing library, and may end the test if it does not like its operands.
	Asserts
	// Recovers stops a panic, if it is deferred.
	Recovers
	// Synchronizes is any operation of the sync packages that is not named below.
	Synchronizes
	// Locks takes a lock.
	Locks
	// Unlocks releases one.
	Unlocks
	// CountsUp adds to a WaitGroup.
	CountsUp
	// CountsDown is its Done.
	CountsDown
	// TestsAndSets changes its receiver and says what that held before.
	TestsAndSets
)

// Ending is how a call that never returns ends.
type Ending int

const (
	// Panics can be recovered.
	Panics Ending = iota + 1
	// Exits ends the process at once.
	Exits
	// ExitsWithCode does too, with its argument as the exit code.
	ExitsWithCode
	// EndsGoroutine ends a test or a goroutine.
	EndsGoroutine
)

// A ClockUse is what a function has to do with time.
type ClockUse int

const (
	// TellsTime is any member of package time that is not named below.
	TellsTime ClockUse = iota + 1
	// Pauses sleeps for as long as its only argument says.
	Pauses
	// StopsTimer is the Stop of a timer.
	StopsTimer
)

// Lifetime is what is known about when a context or a stop channel ends.
type Lifetime int

const (
	// NeverEnds is context.Background and its like.
	NeverEnds Lifetime = iota + 1
	// HasDeadline ends by itself.
	HasDeadline
	// LikeParent ends with the context that it is made from.
	LikeParent
	// TellsEnd returns an error, or a channel that is closed, once its receiver has ended.
	TellsEnd
)
