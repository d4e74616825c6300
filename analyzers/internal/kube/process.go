package kube

import (
	"go/constant"
	"slices"
)

// A ProcessUse is what a function or a variable has to do with processes.
type ProcessUse int

const (
	// OwnProcess returns the id of the running process.
	OwnProcess ProcessUse = iota + 1
	// FindsProcess returns the process with the id that it is given.
	FindsProcess
	// Signals sends its last argument to its first operand, or kills that if it has none.
	Signals
	// FatalSignal is a signal that asks a process to end.
	FatalSignal
)

// IsFatalSignal reports whether c, which may be nil, is SIGINT, SIGQUIT, SIGABRT, SIGKILL or SIGTERM.
func IsFatalSignal(c constant.Value) bool {
	return c != nil && slices.Contains([]string{"2", "3", "6", "9", "15"}, c.ExactString())
}
