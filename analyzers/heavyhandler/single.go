package heavyhandler

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"sync"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// singles finds the handlers of informers that watch one object. No other
// object's events wait for those, and they mostly exist to act at once:
//
//	informer := NewFilteredConfigMapInformer(..., func(o *metav1.ListOptions) {
//		o.FieldSelector = "metadata.name=" + name
//	})
//	informer.AddEventHandler(...)
type singles struct {
	pkg *callgraph.Package
	// handlers returns the values that are registered with such informers and no others.
	handlers func() []ast.Expr
	selects  map[types.Object]bool
}

func newSingles(pkg *callgraph.Package) *singles {
	s := &singles{pkg: pkg, selects: map[types.Object]bool{}}
	s.handlers = sync.OnceValue(s.find)
	return s
}

// feeds reports whether only an informer of one object calls c.
func (s *singles) feeds(c callback.Callback) bool {
	if s.pkg.Settings.Strict["heavyhandler"] || c.Registrations > 1 {
		return false
	}
	site := c.Site.Node()
	for _, h := range s.handlers() {
		isMethod := c.Func != nil && c.Func.Cursor == c.Site && c.Func.Obj != nil && kube.TypeName(s.pkg.Info.TypeOf(h)) == kube.TypeName(c.Func.Sig.Recv().Type())
		if isMethod || h.Pos() <= site.Pos() && site.End() <= h.End() {
			return true
		}
	}
	return false
}

func (s *singles) find() []ast.Expr {
	var single, other []ast.Expr
	for _, f := range s.pkg.Funcs {
		for _, call := range f.Calls {
			entry := kube.Lookup(call.Callee)
			if f.Test || entry.Informer != kube.AddsHandler && entry.Informer != kube.MakesInformer || entry.Handler >= len(call.Expr.Args) {
				continue
			}
			handlers := s.handlersIn(call.Expr.Args[entry.Handler])
			if s.selectsName(call.Expr) {
				single = append(single, handlers...)
			} else {
				other = append(other, handlers...)
			}
		}
	}
	return slices.DeleteFunc(single, func(h ast.Expr) bool { return slices.Contains(other, h) })
}

// handlersIn returns the values that make up the handlers in e, which may be options or a filter.
func (s *singles) handlersIn(e ast.Expr) (all []ast.Expr) {
	for todo := []ast.Expr{e}; len(todo) > 0; todo = todo[1:] {
		for n := range ast.Preorder(todo[0]) {
			part, _ := n.(ast.Expr)
			if known := s.pkg.Info.Types[part]; !known.IsValue() || !kube.IsInformerHandler(known.Type) {
				continue
			}
			for _, origin := range s.pkg.OriginsOf(part, 0).Exprs {
				if !slices.Contains(all, origin) {
					all, todo = append(all, origin), append(todo, origin)
				}
			}
		}
	}
	return all
}

// selectsName reports whether a field selector for one name goes into e.
func (s *singles) selectsName(e ast.Node) (found bool) {
	if e == nil {
		return false
	}
	ast.Inspect(e, func(n ast.Node) bool {
		part, ok := n.(ast.Expr)
		if !ok || found {
			return !found
		}
		known := s.pkg.Info.Types[part]
		if known.Value != nil && known.Value.Kind() == constant.String {
			found = kube.SelectsName(constant.StringVal(known.Value))
			return false
		}
		if known.Type != nil && kube.IsInformerHandler(known.Type) {
			return false
		}
		obj := s.named(part)
		if obj != nil && obj.Pkg() == s.pkg.Types {
			found = s.holdsSelector(obj)
			return false
		}
		found = kube.Lookup(obj).Informer == kube.SelectsOne
		return true
	})
	return found
}

// named returns what e names, or nil.
func (s *singles) named(e ast.Expr) types.Object {
	if selector, ok := e.(*ast.SelectorExpr); ok {
		e = selector.Sel
	}
	id, _ := e.(*ast.Ident)
	return s.pkg.Info.Uses[id]
}

// holdsSelector is selectsName for all the values of a variable, or all the results of a function.
func (s *singles) holdsSelector(obj types.Object) bool {
	if holds, seen := s.selects[obj]; seen {
		return holds
	}
	s.selects[obj] = false
	var values []ast.Expr
	switch obj := obj.(type) {
	case *types.Var:
		values = s.pkg.Arguments(obj)
		for _, store := range s.pkg.Stores(obj) {
			if !store.Test && store.Value != nil {
				values = append(values, store.Value)
			}
		}
	case *types.Func:
		if f := s.pkg.FuncOf(obj); f != nil && f.Sig.Results().Len() == 0 { // it tweaks the options
			s.selects[obj] = s.selectsName(f.Body)
			return s.selects[obj]
		} else if f != nil {
			for _, ret := range f.Returns {
				values = append(values, ret.Results[:min(1, len(ret.Results))]...)
			}
		}
	}
	values = slices.DeleteFunc(values, func(e ast.Expr) bool { return s.pkg.Info.Types[e].IsNil() })
	s.selects[obj] = len(values) > 0 && !slices.ContainsFunc(values, func(e ast.Expr) bool { return !s.selectsName(e) })
	return s.selects[obj]
}
