package kube

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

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
			if ok && option != nil && option.Name() == "UnsafeDisableDeepCopy" && option.Pkg().Path() == ClientPath &&
				len(pointer.Args) == 1 && isTrue(info, pointer.Args[0]) {
				return true
			}
		case ast.Expr:
			if isTrue(info, n) && TypeName(info.TypeOf(n)) == ClientPath+".UnsafeDisableDeepCopyOption" {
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

// IsCacheUnstructuredOption reports whether obj is the field Unstructured of client.CacheOptions.
func IsCacheUnstructuredOption(obj types.Object) bool {
	field, ok := obj.(*types.Var)
	return ok && field.IsField() && field.Name() == "Unstructured" && field.Pkg().Path() == ClientPath
}

// IsOptimisticLock reports whether t is the option that makes a patch send the
// resourceVersion of its base.
func IsOptimisticLock(t types.Type) bool {
	return TypeName(t) == ClientPath+".MergeFromWithOptimisticLock"
}

// IsPatch reports whether t is controller-runtime's client.Patch.
func IsPatch(t types.Type) bool { return TypeName(t) == ClientPath+".Patch" }

// LacksCache reports whether e is a literal of client.Options that has no Cache.
func LacksCache(e ast.Expr) bool {
	options, ok := e.(*ast.CompositeLit)
	return ok && !slices.ContainsFunc(options.Elts, func(option ast.Expr) bool {
		pair, ok := option.(*ast.KeyValueExpr)
		return !ok || pair.Key.(*ast.Ident).Name == "Cache"
	})
}

// EmbeddedReader returns the embedded field from which the struct t has its Get, or nil.
func EmbeddedReader(t types.Type) *types.Var {
	fields, ok := gotype.Deref(t).Underlying().(*types.Struct)
	if _, index, _ := types.LookupFieldOrMethod(t, true, nil, "Get"); ok && len(index) > 1 {
		return fields.Field(index[0])
	}
	return nil
}

// SelectsName reports whether text is the field, or begins a field selector,
// that picks one object by its name.
func SelectsName(text string) bool {
	rest, ok := strings.CutPrefix(text, "metadata.name")
	return ok && (rest == "" || rest[0] == '=') || strings.Contains(text, ",metadata.name=")
}
