package kube

import (
	"go/types"
	"slices"
	"strings"
)

// Reports reports whether a library function only tells people about its
// arguments: it logs them, records an event, or puts them in an error.
func Reports(callee types.Object) bool {
	if callee == nil || callee.Pkg() == nil {
		return false
	}
	path := callee.Pkg().Path()
	return isLogger(path) || Records(callee) || NewError(callee) || strings.HasPrefix(Name(callee), UtilRuntimePath+".HandleError")
}

// Records reports whether callee is a method of an event recorder.
func Records(callee types.Object) bool {
	name := Name(callee)
	return strings.HasPrefix(name, clientGoPath+"/tools/record.") || strings.HasPrefix(name, clientGoPath+"/tools/events.")
}

// NewError reports whether a library function returns an error that is never nil.
func NewError(callee types.Object) bool {
	name := Name(callee)
	return strings.HasPrefix(name, apiErrorsPath+".New") ||
		slices.Contains([]string{"fmt.Errorf", "errors.New", "github.com/pkg/errors.New", "github.com/pkg/errors.Errorf"}, name)
}

// Synchronizes reports whether callee is a lock's or an atomic operation.
func Synchronizes(callee types.Object) bool {
	return callee != nil && callee.Pkg() != nil && within(callee.Pkg().Path(), "sync")
}

// The packages whose members the fixes of retries name.
const (
	RetryPath       = clientGoPath + "/util/retry"
	WaitPath        = waitPath
	APIErrorsPath   = apiErrorsPath
	MetaV1Path      = metav1Path
	ClientPath      = crClientPath
	UtilRuntimePath = "k8s.io/apimachinery/pkg/util/runtime"
)

// The modules whose versions decide what a fix may use.
const (
	ClientGoModule     = clientGoPath
	RuntimeModule      = runtimePath
	APIMachineryModule = "k8s.io/apimachinery"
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
