package kube

import (
	"go/types"
	"strings"
)

// Ending is how a call that never returns ends.
type Ending int

const (
	// Panics can be recovered.
	Panics Ending = iota + 1
	// Exits ends the process at once.
	Exits
	// Fails ends a test or a goroutine.
	Fails
)

// NoReturn recognises the library functions that never return. A dependency's
// Fatal is taken at its word, so do not ask about the user's own functions.
func NoReturn(callee types.Object) (Ending, bool) {
	if builtin, ok := callee.(*types.Builtin); ok {
		return Panics, builtin.Name() == "panic"
	}
	fn, ok := callee.(*types.Func)
	if !ok || fn.Pkg() == nil || fn.Signature().Results().Len() > 0 {
		return 0, false
	}
	name := fn.Name()
	starts := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	switch path := fn.Pkg().Path(); {
	case path == "testing":
		return Fails, starts("Fatal") || name == "FailNow" || starts("Skip")
	case path == "runtime":
		return Fails, name == "Goexit"
	case path == "os" || path == "syscall":
		return Exits, name == "Exit"
	case starts("Fatal"):
		return Exits, true
	case isLogger(path) && (starts("Exit") || name == "FlushAndExit"):
		return Exits, true
	case isLogger(path) && starts("Panic"):
		return Panics, true
	}
	return 0, false
}

func isLogger(path string) bool {
	for _, root := range []string{
		"log", "k8s.io/klog", "github.com/go-logr/logr", "github.com/golang/glog",
		"github.com/sirupsen/logrus", "go.uber.org/zap",
	} {
		if within(path, root) {
			return true
		}
	}
	return false
}

// IsAssertion reports whether callee belongs to a testing library, and so may
// end the test if it does not like its operands.
func IsAssertion(callee types.Object) bool {
	if callee == nil || callee.Pkg() == nil {
		return false
	}
	path := callee.Pkg().Path()
	return within(path, "github.com/onsi") || within(path, "github.com/stretchr/testify") || within(path, "gotest.tools")
}
