package flow

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// A Path is a variable and a way into it. Equal paths name the same thing,
// unless they go through an element.
type Path struct {
	Var *types.Var
	// Fields is empty, or like ".ObjectMeta.Labels[]": embedded fields are
	// spelled out, and [] stands for any element.
	Fields string
}

// PathOf returns the path of e, seeing through &, *, slicing, assertions and
// conversions.
func PathOf(info *types.Info, e ast.Expr) (Path, bool) {
	switch e := Bare(info, e).(type) {
	case *ast.Ident:
		v, ok := info.ObjectOf(e).(*types.Var)
		return Path{Var: v}, ok
	case *ast.SelectorExpr:
		sel, ok := info.Selections[e]
		if !ok {
			return PathOf(info, e.Sel)
		}
		p, ok := PathOf(info, e.X)
		for _, field := range Fields(sel) {
			p.Fields += "." + field.Name()
		}
		return p, ok && sel.Kind() == types.FieldVal
	case *ast.IndexExpr:
		p, ok := PathOf(info, e.X)
		p.Fields += "[]"
		return p, ok
	case *ast.SliceExpr:
		return PathOf(info, e.X)
	case *ast.StarExpr:
		return PathOf(info, e.X)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return PathOf(info, e.X)
		}
	}
	return Path{}, false
}

// Within reports whether p is q or lies inside it.
func (p Path) Within(q Path) bool {
	rest, ok := strings.CutPrefix(p.Fields, q.Fields)
	return ok && p.Var == q.Var && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

func (p Path) String() string { return p.Var.Name() + p.Fields }

// Fields returns the fields that a selection goes through, embedded ones
// included. For a method they lead to its receiver.
func Fields(sel *types.Selection) []*types.Var {
	index := sel.Index()
	if sel.Kind() != types.FieldVal {
		index = index[:len(index)-1]
	}
	var fields []*types.Var
	t := sel.Recv()
	for _, i := range index {
		s, ok := Deref(t).Underlying().(*types.Struct)
		if !ok {
			break
		}
		fields = append(fields, s.Field(i))
		t = s.Field(i).Type()
	}
	return fields
}

// Bare strips from e the parentheses, assertions and conversions, which leave
// its value as it is.
func Bare(info *types.Info, e ast.Expr) ast.Expr {
	for {
		switch x := e.(type) {
		case *ast.ParenExpr:
			e = x.X
		case *ast.TypeAssertExpr:
			e = x.X
		case *ast.CallExpr:
			if !info.Types[x.Fun].IsType() {
				return e
			}
			e = x.Args[0]
		default:
			return e
		}
	}
}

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
