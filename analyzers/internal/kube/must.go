package kube

import (
	"cmp"
	"go/types"
	"strings"
)

// ErrorVariant returns the function that does what must does but adds an error to its
// results, or nil: ParseQuantity for resource.MustParse.
func ErrorVariant(must *types.Func) *types.Func {
	name := cmp.Or(Lookup(must).Variant, withoutMust(must.Name()))
	sig := must.Signature()
	var variant *types.Func
	if sig.Recv() != nil {
		variant = method(sig.Recv().Type(), name)
	} else {
		variant, _ = must.Pkg().Scope().Lookup(name).(*types.Func)
	}
	if variant == nil || !variant.Exported() || variant.Signature().Variadic() != sig.Variadic() ||
		!types.Identical(variant.Signature().Params(), sig.Params()) {
		return nil
	}
	if variant.Signature().Results().Len() != sig.Results().Len()+1 || !returnsError(variant.Signature()) {
		return nil
	}
	return variant
}

// withoutMust is name without its Must or OrDie.
func withoutMust(name string) string {
	if rest, ok := strings.CutPrefix(name, "Must"); ok && (rest == "" || rest[0] < 'a') {
		return rest
	}
	return strings.TrimSuffix(name, "OrDie")
}
