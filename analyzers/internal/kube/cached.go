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
	return findImport(pkg, func(path string) bool { return within(path, APIMachineryModule) || within(path, ClientGoModule) }) != nil
}

// findImport returns pkg, or a package that it imports at any depth, whose path is wanted; or nil.
func findImport(pkg *types.Package, wanted func(path string) bool) *types.Package {
	seen := map[*types.Package]bool{}
	for todo := []*types.Package{pkg}; len(todo) > 0; todo = todo[1:] {
		if next := todo[0]; wanted(next.Path()) {
			return next
		} else if !seen[next] {
			seen[next], todo = true, append(todo, next.Imports()...)
		}
	}
	return nil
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
