// Package gotype answers the small questions about Go types that all layers ask.
package gotype

import (
	"go/ast"
	"go/types"
)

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

// IsGeneric reports whether t is a type parameter.
func IsGeneric(t types.Type) bool {
	_, ok := types.Unalias(t).(*types.TypeParam)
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

// Elem returns the type of the elements of a slice, array, map or channel, or nil.
func Elem(t types.Type) types.Type {
	switch t := Core(t).(type) {
	case *types.Pointer:
		if array, ok := Core(t.Elem()).(*types.Array); ok {
			return array.Elem()
		}
	case interface{ Elem() types.Type }:
		return t.Elem()
	}
	return nil
}

// IsCollection reports whether t is a slice, an array or a map.
func IsCollection(t types.Type) bool {
	_, isChan := Core(t).(*types.Chan)
	return !isChan && Elem(t) != nil
}

// First returns the first type of a tuple, or else t.
func First(t types.Type) types.Type {
	if tuple, ok := t.(*types.Tuple); ok && tuple.Len() > 0 {
		return tuple.At(0).Type()
	}
	return t
}

// All returns the types in a tuple, or else t.
func All(t types.Type) []types.Type {
	tuple, ok := t.(*types.Tuple)
	if !ok {
		return []types.Type{t}
	}
	all := make([]types.Type, tuple.Len())
	for i := range all {
		all[i] = tuple.At(i).Type()
	}
	return all
}

// Is reports whether t is a basic type with any of the properties.
func Is(t types.Type, properties types.BasicInfo) bool {
	basic, ok := Core(t).(*types.Basic)
	return ok && basic.Info()&properties != 0
}

// IsStruct reports whether t is a struct, and not a pointer to one.
func IsStruct(t types.Type) bool {
	_, ok := Core(t).(*types.Struct)
	return ok
}

// Switched returns the operand of a type switch: x in switch v := x.(type).
func Switched(s *ast.TypeSwitchStmt) ast.Expr {
	var guard ast.Expr
	switch assign := s.Assign.(type) {
	case *ast.AssignStmt:
		guard = assign.Rhs[0]
	case *ast.ExprStmt:
		guard = assign.X
	}
	return ast.Unparen(guard).(*ast.TypeAssertExpr).X
}
