package kube

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// VisitsCache returns the index of the argument that fn calls with each of a
// store's objects.
func VisitsCache(fn *types.Func) (int, bool) {
	visits := strings.HasPrefix(fn.Name(), "ListAll") && fn.Pkg().Path() == toolsCachePath
	return fn.Signature().Params().Len() - 1, visits
}

// DecodesInto returns the index of the argument that a helper of
// controller-runtime's reads the server's object into.
func DecodesInto(fn *types.Func) (int, bool) {
	return 2, strings.HasPrefix(fn.Name(), "CreateOr") && fn.Pkg().Path() == controllerutilPath
}

// MakesStore reports whether e makes a store that is no informer's.
func MakesStore(info *types.Info, e ast.Expr) bool {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok {
		return false
	}
	fn, ok := typeutil.Callee(info, call).(*types.Func)
	return ok && fn.Pkg() != nil && fn.Pkg().Path() == toolsCachePath &&
		slices.Contains([]string{"NewStore", "NewIndexer", "NewTTLStore", "NewExpirationStore", "NewThreadSafeStore"}, fn.Name())
}

// SkipsCopy reports whether e holds an option that makes controller-runtime's
// Get or List hand out shallow copies of the cache's objects:
//
//	client.UnsafeDisableDeepCopy
//	client.UnsafeDisableDeepCopyOption(true)
//	&client.ListOptions{UnsafeDisableDeepCopy: ptr.To(true)}
func SkipsCopy(info *types.Info, e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		switch n := n.(type) {
		case *ast.KeyValueExpr:
			key, _ := n.Key.(*ast.Ident)
			option := info.Uses[key]
			pointer, ok := n.Value.(*ast.CallExpr)
			if ok && option != nil && option.Name() == "UnsafeDisableDeepCopy" && option.Pkg().Path() == crClientPath &&
				len(pointer.Args) == 1 && isTrue(info, pointer.Args[0]) {
				return true
			}
		case ast.Expr:
			if isTrue(info, n) && TypeName(info.TypeOf(n)) == crClientPath+".UnsafeDisableDeepCopyOption" {
				return true
			}
		}
	}
	return false
}

func isTrue(info *types.Info, e ast.Expr) bool {
	v := info.Types[e].Value
	return v != nil && v.Kind() == constant.Bool && constant.BoolVal(v)
}

// IsGenericEvent reports whether t is controller-runtime's event for an object
// that was sent on a channel, and so comes from no cache.
func IsGenericEvent(t types.Type) bool { return untypedName(t) == crPkgPath+"event.GenericEvent" }

// HoldsObjects reports whether a library's struct or interface type can be an
// API object, a part or a view of one, or an event that carries one.
func HoldsObjects(t types.Type) bool {
	fields, ok := t.Underlying().(*types.Struct)
	if !ok {
		return hasMethod(t, "DeepCopyObject") || hasMethod(t, "GetLabels") ||
			slices.Contains([]string{"k8s.io/apimachinery/pkg/runtime/schema.ObjectKind", "sort.Interface"}, TypeName(t))
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		for m := range named.Origin().Methods() {
			if m.Name() == "DeepCopyInto" {
				return true
			}
		}
	}
	for field := range fields.Fields() {
		_, generic := field.Type().(*types.TypeParam)
		if field.Exported() && (generic || isEmptyInterface(field.Type()) || IsObject(field.Type())) {
			return true
		}
	}
	return false
}
