package kube

import (
	"go/types"
	"slices"
	"strings"
)

var loggers = []string{
	"log", "k8s.io/klog", "github.com/go-logr/logr", "github.com/golang/glog", "github.com/sirupsen/logrus", "go.uber.org/zap",
	crPkgPath + "log",
}

// Logs reports whether callee belongs to a logger, or prints, and then returns.
func Logs(callee types.Object) bool {
	if callee == nil || callee.Pkg() == nil {
		return false
	}
	if _, exits := NoReturn(callee); exits {
		return false
	}
	return HandlesError(callee) || strings.HasPrefix(Name(callee), "fmt.Print") || Name(callee) == runtimePath+".LoggerFrom" ||
		slices.ContainsFunc(loggers, func(root string) bool { return within(callee.Pkg().Path(), root) })
}

// HandlesError reports whether callee is utilruntime.HandleError or a variant of it.
func HandlesError(callee types.Object) bool {
	return strings.HasPrefix(Name(callee), "k8s.io/apimachinery/pkg/util/runtime.HandleError")
}

var observerPrefixes = []string{
	"After", "Before", "Cmp", "Contains", "DeepCopy", "DeepEqual", "Empty", "Enabled", "Equal", "Error", "Get", "Has", "Is",
	"Len", "Lister", "Lock", "Match", "RLock", "RUnlock", "String", "Unlock", "Value",
}

// Observes reports whether a library function leaves the program's state as it is.
func Observes(fn *types.Func) bool {
	if op, ok := API(fn); ok {
		return op.Client == Lister
	}
	if len(Changes(fn)) > 0 || WorkOf(fn).Blocks() || fn.Pkg() != nil && fn.Pkg().Path() == "sync/atomic" && fn.Name() != "Load" {
		return false
	}
	if _, exits := NoReturn(fn); exits {
		return false
	}
	if fn.Signature().Recv() == nil {
		return fn.Signature().Results().Len() > 0
	}
	return fn.Name() == "Load" || slices.ContainsFunc(observerPrefixes, func(p string) bool { return strings.HasPrefix(fn.Name(), p) })
}

// TestsAndSets reports whether callee changes its receiver and says what that held before.
func TestsAndSets(callee types.Object) bool {
	name := Name(callee)
	return strings.HasPrefix(name, "sync") && (strings.Contains(name, "Swap") || strings.Contains(name, "LoadOr") || strings.Contains(name, "LoadAnd"))
}

// IsListerStep reports whether fn narrows a lister down, as Pods(namespace) does.
func IsListerStep(fn *types.Func) bool {
	results := fn.Signature().Results()
	if results.Len() != 1 {
		return false
	}
	list := method(results.At(0).Type(), "List")
	return list != nil && listsBySelector(list.Signature())
}
