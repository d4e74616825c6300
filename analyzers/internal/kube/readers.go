package kube

import "go/types"

// A ReaderSource is a way to get one of controller-runtime's clients.
type ReaderSource int

const (
	// APIReader always asks the server.
	APIReader ReaderSource = iota + 1
	// ManagerClient reads typed objects from the cache, and by default asks
	// the server for unstructured ones.
	ManagerClient
	// NewClient asks the server unless its options, the last argument, have a Cache.
	NewClient
	// WrappedClient reads as its first argument does.
	WrappedClient
)

// ReaderSourceOf returns the kind of client that fn returns, or zero.
func ReaderSourceOf(fn *types.Func) ReaderSource {
	switch Name(fn) {
	case crPkgPath + "cluster.Cluster.GetAPIReader", crPkgPath + "manager.Manager.GetAPIReader":
		return APIReader
	case crPkgPath + "cluster.Cluster.GetClient", crPkgPath + "manager.Manager.GetClient":
		return ManagerClient
	case crClientPath + ".New", crClientPath + ".NewWithWatch":
		return NewClient
	case crClientPath + ".NewNamespacedClient", crClientPath + ".NewDryRunClient",
		crClientPath + ".WithFieldOwner", crClientPath + ".WithFieldValidation":
		return WrappedClient
	}
	return 0
}

// IsCacheUnstructuredOption reports whether obj is the field Unstructured of client.CacheOptions.
func IsCacheUnstructuredOption(obj types.Object) bool {
	field, ok := obj.(*types.Var)
	return ok && field.IsField() && field.Name() == "Unstructured" && field.Pkg().Path() == crClientPath
}

// IsUnstructured reports whether t is, or points to, an unstructured object or list.
func IsUnstructured(t types.Type) bool {
	name := TypeName(t)
	return name == unstructuredPath+".Unstructured" || name == unstructuredPath+".UnstructuredList"
}
