// Package gotype answers the small questions about Go types that all layers ask.
package gotype

import "go/types"

// Deref returns what t points to, or t if it is no pointer.
func Deref(t types.Type) types.Type {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		return p.Elem()
	}
	return t
}

// Core returns the underlying type of t or, for a type parameter, the one that
// its constraint names first: a map for M ~map[K]V.
func Core(t types.Type) types.Type {
	if param, ok := types.Unalias(t).(*types.TypeParam); ok {
		if term := firstTerm(param.Constraint()); term != nil {
			return term
		}
	}
	if t == nil {
		return nil
	}
	return t.Underlying()
}

// IsFunc reports whether a value of type t can be called.
func IsFunc(t types.Type) bool {
	_, ok := Core(t).(*types.Signature)
	return ok
}

func firstTerm(constraint types.Type) types.Type {
	switch under := constraint.Underlying().(type) {
	case *types.Union:
		return firstTerm(under.Term(0).Type())
	case *types.Interface:
		for embedded := range under.EmbeddedTypes() {
			if term := firstTerm(embedded); term != nil {
				return term
			}
		}
		return nil
	default:
		return under
	}
}
