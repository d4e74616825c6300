package kube

import (
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// Names in the API's own types.
const (
	MetadataField    = "ObjectMeta"
	ItemsField       = "Items"
	UnstructuredType = unstructuredPath + ".Unstructured"
	// SkipCopyOption is the option that [SkipsCopy] looks for.
	SkipCopyOption = "UnsafeDisableDeepCopy"
)

// KnowsObjects reports whether pkg imports, at any depth, the types of API objects.
func KnowsObjects(pkg *types.Package) bool {
	seen := map[*types.Package]bool{}
	var knows func(*types.Package) bool
	knows = func(p *types.Package) bool {
		if seen[p] {
			return false
		}
		seen[p] = true
		return within(p.Path(), APIMachineryModule) || within(p.Path(), ClientGoModule) || slices.ContainsFunc(p.Imports(), knows)
	}
	return knows(pkg)
}

// WatchesUnstructured reports whether pkg handles both informers and unstructured objects.
func WatchesUnstructured(pkg *types.Package) bool {
	imports := func(paths ...string) bool {
		return slices.ContainsFunc(pkg.Imports(), func(p *types.Package) bool { return slices.Contains(paths, p.Path()) })
	}
	const dynamic = ClientGoModule + "/dynamic/dynamic"
	return imports(dynamic+"informer", dynamic+"lister") || imports(unstructuredPath) && imports(CachePath)
}

// IsObjectPart reports whether the struct type t can be decoded as a part of an
// API object: it has a generated copy, or JSON names.
func IsObjectPart(t types.Type) bool {
	fields := gotype.Core(t).(*types.Struct)
	for i := range fields.NumFields() {
		if _, named := reflect.StructTag(fields.Tag(i)).Lookup("json"); named {
			return true
		}
	}
	return declares(t, "DeepCopyInto") || IsObject(t)
}

// IsContainer reports whether t is, or points to, a library's collection of
// any values: a work queue, a store, a sync.Map or an atomic value.
func IsContainer(t types.Type) bool {
	return slices.Contains([]string{"sync.Map", "sync/atomic.Pointer", "sync/atomic.Value", CachePath + ".Store", CachePath + ".Indexer"}, TypeName(t)) ||
		types.IsInterface(t) && IsQueue(t)
}

// Fills reports whether a method of a container puts its arguments into it.
func Fills(method types.Object) bool {
	return Lookup(method).Keeps || method.Name() == "Update" || method.Name() == "Swap"
}

// CopiesElements returns the operands to and from which fn copies elements.
func CopiesElements(fn types.Object) (to, from int, ok bool) {
	return 0, 1, matches("copy maps.Copy", strings.TrimPrefix(Name(fn), "golang.org/x/exp/"))
}

// AlwaysSet reports whether the API server stores no object of the named Go type
// in which these fields lead to nil. The fields of the metadata count as its own.
func AlwaysSet(typeName string, fields []string) bool {
	return slices.Contains(strings.Fields(alwaysSet[strings.TrimPrefix(typeName, "k8s.io/api/")]), strings.Join(fields, "."))
}

const podTemplateDefaults = " Spec.Template.Spec.Containers Spec.Template.Spec.SecurityContext Spec.Template.Spec.TerminationGracePeriodSeconds"

// alwaysSet has what the server defaults or requires.
var alwaysSet = map[string]string{
	"core/v1.Namespace":   "Labels",
	"core/v1.Pod":         "Spec.Containers Spec.SecurityContext Spec.TerminationGracePeriodSeconds Spec.EnableServiceLinks",
	"apps/v1.Deployment":  "Spec.Replicas Spec.Selector Spec.RevisionHistoryLimit Spec.ProgressDeadlineSeconds" + podTemplateDefaults,
	"apps/v1.ReplicaSet":  "Spec.Replicas Spec.Selector" + podTemplateDefaults,
	"apps/v1.StatefulSet": "Spec.Replicas Spec.Selector Spec.RevisionHistoryLimit" + podTemplateDefaults,
	"apps/v1.DaemonSet":   "Spec.Selector Spec.RevisionHistoryLimit" + podTemplateDefaults,
	"batch/v1.Job":        "Spec.Parallelism Spec.BackoffLimit Spec.Selector Spec.Suspend Spec.CompletionMode" + podTemplateDefaults,
	"batch/v1.CronJob":    "Spec.Suspend Spec.SuccessfulJobsHistoryLimit Spec.FailedJobsHistoryLimit",
}
