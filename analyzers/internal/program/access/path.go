// Package access names a variable and a way into it.
package access

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// A Path is a variable and a way into it. Equal paths name the same thing,
// unless they go through an element.
type Path struct {
	// Var is nil for memory that the function has no name for, such as a cache's.
	Var *types.Var
	// Steps have embedded fields spelled out: ".ObjectMeta.Labels[]".
	Steps Steps
}

// Of returns the path of e, seeing through &, *, slicing, assertions and
// conversions. So its steps are [Steps.Plain].
func Of(info *types.Info, e ast.Expr) (Path, bool) {
	switch e := Bare(info, e).(type) {
	case *ast.Ident:
		v, ok := info.ObjectOf(e).(*types.Var)
		return Path{Var: v}, ok
	case *ast.SelectorExpr:
		sel, ok := info.Selections[e]
		if !ok {
			return Of(info, e.Sel)
		}
		p, ok := Of(info, e.X)
		for _, field := range Fields(sel) {
			p.Steps += Field(field.Name())
		}
		return p, ok && sel.Kind() == types.FieldVal
	case *ast.IndexExpr:
		p, ok := Of(info, e.X)
		p.Steps += Element
		return p, ok
	case *ast.SliceExpr:
		return Of(info, e.X)
	case *ast.StarExpr:
		return Of(info, e.X)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return Of(info, e.X)
		}
	}
	return Path{}, false
}

// Within reports whether p is q or lies inside it.
func (p Path) Within(q Path) bool { return p.Var == q.Var && p.Steps.Within(q.Steps) }

// Overlaps reports whether one of the paths may be, or lead to, the other.
func (p Path) Overlaps(q Path) bool {
	a, b := p.Steps.Definite(), q.Steps.Definite()
	return p.Var == q.Var && (a.Within(b) || b.Within(a))
}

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
		s, ok := gotype.Deref(t).Underlying().(*types.Struct)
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
