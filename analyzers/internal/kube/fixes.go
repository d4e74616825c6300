package kube

import (
	"go/types"
	"slices"
	"strings"
	"time"
)

// A Member is a name in a library that a fix writes.
type Member struct{ Path, Name string }

// The members that the fixes of retries write.
var (
	IsConflict          = Member{APIErrorsPath, "IsConflict"}
	RetryOnConflict     = Member{RetryPath, "RetryOnConflict"}
	RetryOnError        = Member{RetryPath, "OnError"}
	Succeed             = Member{"github.com/onsi/gomega", "Succeed"}
	Expect              = Member{"github.com/onsi/gomega", "Expect"}
	HaveOccurred        = Member{"github.com/onsi/gomega", "HaveOccurred"}
	DefaultRetry        = Member{RetryPath, "DefaultRetry"}
	DefaultBackoff      = Member{RetryPath, "DefaultBackoff"}
	Backoff             = Member{WaitPath, "Backoff"}
	Interrupted         = Member{WaitPath, "Interrupted"}
	HandleError         = Member{UtilRuntimePath, "HandleError"}
	ObjectKeyFromObject = Member{ClientPath, "ObjectKeyFromObject"}
	Errorf              = Member{"fmt", "Errorf"}
	JoinErrors          = Member{"errors", "Join"}
	Minute              = Member{"time", "Minute"}
)

// The members that the fixes of writes and of Reconcile write.
var (
	ClientObject   = Member{ClientPath, "Object"}
	IgnoreNotFound = Member{ClientPath, "IgnoreNotFound"}
)

// What the fix of a handler has to know of a List that a cache is to serve.
const (
	LabelsPath          = "k8s.io/apimachinery/pkg/labels"
	SelectorText        = LabelsPath + ".Selector.String"
	LabelSetText        = LabelsPath + ".Set.String"
	LabelSelectorOption = "LabelSelector"
)

// ListerVerb returns the verb of a clientset's method if a lister has one like it, or else 0.
func ListerVerb(method types.Object) Verb {
	return map[string]Verb{"Get": Get, "List": List}[method.Name()]
}

// DefaultTries is how many attempts DefaultRetry makes.
const DefaultTries = 5

// WithTimeout returns the poller that is like an endless one, but takes a
// timeout after its interval.
func WithTimeout(poller types.Object) (Member, bool) {
	name, ok := map[string]string{
		"PollUntilContextCancel":           "PollUntilContextTimeout",
		"PollInfinite":                     "Poll",
		"PollImmediateInfinite":            "PollImmediate",
		"PollInfiniteWithContext":          "PollWithContext",
		"PollUntilWithContext":             "PollWithContext",
		"PollImmediateInfiniteWithContext": "PollImmediateWithContext",
		"PollImmediateUntilWithContext":    "PollImmediateWithContext",
		"PollUntil":                        "Poll",
		"PollImmediateUntil":               "PollImmediate",
	}[strings.TrimPrefix(Name(poller), WaitPath+".")]
	return Member{WaitPath, name}, ok
}

// ReaderOf returns the method of a client that reads what its method write sends, or nil.
func ReaderOf(client types.Type, write string) *types.Func {
	name := "Get"
	if write == "UpdateScale" {
		name = "GetScale"
	}
	if get := method(client, name); Lookup(get).Request.Verb == Get {
		return get
	}
	return nil
}

// IsStatusWriter reports whether callee is controller-runtime's Status method,
// whose receiver can read what its result writes.
func IsStatusWriter(callee types.Object) bool {
	return Name(callee) == ClientPath+".StatusClient.Status"
}

// IsGetOptions reports whether t is the options of a clientset's Get.
func IsGetOptions(t types.Type) bool { return TypeName(t) == MetaV1Path+".GetOptions" }

// IsPlainErrorMaker reports whether callee makes an error that holds nothing but its message.
func IsPlainErrorMaker(callee types.Object) bool {
	return slices.Contains([]string{"errors.New", "fmt.Errorf"}, Name(callee))
}

// IsClientGoRetry reports whether callee is one of the helpers that [RetryHidesCancellation] is about.
func IsClientGoRetry(callee types.Object) bool { return strings.HasPrefix(Name(callee), RetryPath+".") }

// SeesThroughWrapping reports whether IsConflict may look into an error that %w has made.
func SeesThroughWrapping(apimachinery Release) bool { return !apimachinery.Below("v0.19") }

// GetReplacesTarget reports whether controller-runtime's Get may be given an object that is in use.
func GetReplacesTarget(runtime Release) bool { return !runtime.Below("v0.10") }

// KeepsUnit reports whether a function returns the number that it is given first, more or less.
func KeepsUnit(fn types.Object) bool {
	return fn != nil && fn.Pkg() != nil && matches("math.Ceil math.Floor math.Round math.Abs math.Max math.Min k8s.io/utils/p*.*Deref", fn.Pkg().Path()+"."+fn.Name())
}

// SinceEpoch returns the unit in which a method of time.Time counts from 1970, or 0.
func SinceEpoch(fn types.Object) time.Duration {
	if fn == nil || fn.Pkg() == nil || fn.Pkg().Path() != "time" {
		return 0
	}
	return map[string]time.Duration{"Unix": time.Second, "UnixMilli": time.Millisecond}[fn.Name()]
}
