package kube

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// Listed returns the type of the objects that the lister t returns, or nil if t is none.
func Listed(t types.Type) types.Type {
	if !hasListerList(t) {
		return nil
	}
	return gotype.Elem(methodSignature(t, "List").Results().At(0).Type())
}

// ListerOf returns the type of the lister that the informer t gives, or nil if t is none.
func ListerOf(t types.Type) types.Type {
	if sig := methodSignature(t, "Lister"); sig != nil && sig.Params().Len() == 0 && sig.Results().Len() == 1 {
		return sig.Results().At(0).Type()
	}
	return nil
}

// Narrowing returns the name of the method that narrows the lister t to a namespace, or "".
func Narrowing(t types.Type) string {
	for selection := range types.NewMethodSet(t).Methods() {
		if m := selection.Obj().(*types.Func); Lookup(m).Informer == NarrowsLister && m.Signature().Params().Len() == 1 {
			return m.Name()
		}
	}
	return ""
}

// ItemOf returns *Pod for a PodList or a pointer to one, and nil for a type that is no list.
func ItemOf(list types.Type) types.Type {
	items, _, _ := types.LookupFieldOrMethod(list, true, nil, "Items")
	if items == nil || gotype.Elem(items.Type()) == nil {
		return nil
	}
	return types.NewPointer(gotype.Elem(items.Type()))
}

// IsRuntimeReader reports whether t has the Get of controller-runtime's client.
func IsRuntimeReader(t types.Type) bool { return Lookup(method(t, "Get")).Request.Client == Runtime }

// ClientGetter is the method by which a manager gives its cached client.
const ClientGetter = "GetClient"

// IsRuntimeClient reports whether t can write too, as the manager's client can and its API reader cannot.
func IsRuntimeClient(t types.Type) bool {
	return IsRuntimeReader(t) && Lookup(method(t, "Update")).Request.Client == Runtime
}

// CacheServes reports whether controller-runtime's cache serves a list option of type t without an index.
func CacheServes(t types.Type) bool {
	return slices.Contains([]string{
		ClientPath + ".InNamespace", ClientPath + ".MatchingLabels", ClientPath + ".MatchingLabelsSelector", ClientPath + ".HasLabels",
	}, TypeName(t))
}
