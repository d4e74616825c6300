package callgraph

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
)

// Elements returns what the package puts in the slice or map that e is taken
// from, and whether e is the variable of a loop that takes each in turn:
//
//	for _, step := range c.steps      each
//	handle, ok := c.byKind[kind]      one of them
func (p *Package) Elements(e ast.Expr) (values []ast.Expr, each bool) {
	e = access.Bare(p.Info, e)
	if v := p.variable(e); v != nil && v.Kind() == types.LocalVar && len(p.stores[v]) == 1 {
		if container := p.ranged[v]; container != nil {
			return p.contents(container, map[*types.Var]bool{}), true
		}
		e = p.stores[v][0].Value
	}
	if index, ok := e.(*ast.IndexExpr); ok {
		return p.contents(index.X, map[*types.Var]bool{}), false
	}
	return nil, false
}

func (p *Package) contents(container ast.Expr, seen map[*types.Var]bool) (values []ast.Expr) {
	switch e := access.Bare(p.Info, container).(type) {
	case *ast.CompositeLit:
		for _, elt := range e.Elts {
			if pair, ok := elt.(*ast.KeyValueExpr); ok {
				elt = pair.Value
			}
			values = append(values, elt)
		}
	case *ast.CallExpr:
		if call := p.calls[e]; call != nil && call.Callee == types.Universe.Lookup("append") {
			return append(p.contents(e.Args[0], seen), p.restOf(e, 1, seen)...)
		}
	case *ast.Ident, *ast.SelectorExpr:
		if v := p.variable(e); v != nil && !seen[v.Origin()] {
			seen[v.Origin()] = true
			return p.variableContents(v.Origin(), seen)
		}
	}
	return values
}

func (p *Package) variableContents(v *types.Var, seen map[*types.Var]bool) []ast.Expr {
	values := slices.Clone(p.inserted[v])
	for _, store := range p.stores[v] {
		if !store.Test {
			values = append(values, p.contents(store.Value, seen)...)
		}
	}
	f := p.operands[v]
	if f == nil || v.Kind() != types.ParamVar {
		return values
	}
	i := slices.Index(f.Operands, v)
	for _, call := range f.Callers {
		switch operands := call.Operands(Target{Bound: call.Receiver() != nil}); {
		case call.In.Test || i >= len(operands):
		case operands[i] != nil:
			values = append(values, p.contents(operands[i], seen)...)
		case f.Sig.Variadic() && i == len(operands)-1:
			values = append(values, p.restOf(call.Expr, f.Sig.Params().Len()-1, seen)...)
		}
	}
	return values
}

// rest returns the values that a call gives to a variadic parameter, from argument i on.
func (p *Package) restOf(call *ast.CallExpr, i int, seen map[*types.Var]bool) []ast.Expr {
	if call.Ellipsis.IsValid() {
		return p.contents(call.Args[len(call.Args)-1], seen)
	}
	return call.Args[min(i, len(call.Args)):]
}

// noteElements records what a statement takes from, or puts in, a slice or a map.
func (x indexer) noteElements(n ast.Node) {
	switch n := n.(type) {
	case *ast.RangeStmt:
		item := n.Value
		if _, channel := gotype.Core(x.Info.TypeOf(n.X)).(*types.Chan); channel {
			item = n.Key
		}
		if v := x.variable(item); v != nil {
			x.ranged[v] = n.X
		}
	case *ast.SendStmt:
		x.insert(n.Chan, n.Value)
	case *ast.AssignStmt:
		for i, lhs := range n.Lhs {
			if index, ok := lhs.(*ast.IndexExpr); ok && len(n.Lhs) == len(n.Rhs) {
				x.insert(index.X, n.Rhs[i])
			}
		}
	}
}

func (x indexer) insert(container, value ast.Expr) {
	if v := x.variable(container); v != nil && !x.test {
		x.inserted[v.Origin()] = append(x.inserted[v.Origin()], value)
	}
}
