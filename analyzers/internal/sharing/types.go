package sharing

import (
	"go/types"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
)

// tracked reports whether a value of type t can refer to a cache's memory, or
// be a function that is handed some.
func (a *analyzer) tracked(t types.Type) bool {
	if _, basic := t.(*types.Basic); basic || t == nil {
		return false
	}
	tracked, known := a.types[t]
	if known {
		return tracked
	}
	switch u := t.Underlying().(type) {
	case *types.Basic, *types.Tuple:
	case *types.Struct:
		for field := range u.Fields() {
			tracked = tracked || a.tracked(field.Type())
		}
	case *types.Array:
		tracked = a.tracked(u.Elem())
	default:
		tracked = !kube.IsError(t) && !kube.IsContext(t)
	}
	a.types[t] = tracked
	return tracked
}

// underlying is Underlying, but for a type parameter that of its constraint's first term.
func underlying(t types.Type) types.Type {
	if t == nil {
		return nil
	}
	if _, generic := types.Unalias(t).(*types.TypeParam); generic {
		for embedded := range t.Underlying().(*types.Interface).EmbeddedTypes() {
			if union, ok := embedded.(*types.Union); ok {
				embedded = union.Term(0).Type()
			}
			if !types.IsInterface(embedded) {
				return embedded.Underlying()
			}
		}
	}
	return t.Underlying()
}

func isFunc(t types.Type) bool {
	_, ok := underlying(t).(*types.Signature)
	return ok
}

// yieldsOnlyElements reports whether the first variable of a range over t is an element.
func yieldsOnlyElements(t types.Type) bool {
	_, channel := underlying(t).(*types.Chan)
	return channel || isFunc(t)
}
