package gotype

import (
	"go/types"
	"slices"
)

// Nests reports whether a value of type t can hold another of its type.
func Nests(t types.Type) bool {
	return types.IsInterface(t) || IsFunc(t) || contains(t.Underlying(), t, map[types.Type]bool{})
}

// contains reports whether code can get from a value of type t to one of the type inner.
func contains(t, inner types.Type, seen map[types.Type]bool) bool {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		if other, ok := types.Unalias(inner).(*types.Named); ok && other.Origin() == t.Origin() {
			return true
		}
		first := !seen[t.Origin()]
		seen[t.Origin()] = true
		return first && t.Obj().Pkg() == Pkg(inner) && contains(t.Underlying(), inner, seen) ||
			slices.ContainsFunc(slices.Collect(t.TypeArgs().Types()), func(arg types.Type) bool { return contains(arg, inner, seen) })
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(v *types.Var) bool { return contains(v.Type(), inner, seen) })
	case interface{ Elem() types.Type }:
		return contains(t.Elem(), inner, seen)
	}
	return false
}

// Pkg returns the package that declares t, or nil.
func Pkg(t types.Type) *types.Package {
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return named.Obj().Pkg()
	}
	return nil
}
