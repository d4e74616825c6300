package callgraph

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// Entries returns what the package puts in the collection that e is taken from,
// as it is written there. It returns nil if e is no element.
//
//	for _, step := range c.steps { step() }
//	handle, ok := c.byKind[kind]
func (p *Package) Entries(e ast.Expr) (all []ast.Expr) {
	e = access.Bare(p.Info, e)
	var container ast.Expr
	if v := p.variable(e); v != nil && v.Kind() == types.LocalVar && len(p.stores[v]) == 1 {
		container, e = p.ranged[v], p.stores[v][0].Value
	}
	if index, ok := e.(*ast.IndexExpr); ok && !gotype.IsFunc(p.Info.TypeOf(index.X)) {
		container = index.X
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, from := range p.trace(container, 0).list {
		entries, _ := p.entries(from)
		all = append(all, entries...)
	}
	return all
}

// elements returns the origins of what a slice, a map or a channel holds.
func (p *Package) elements(container *origins) *origins {
	if p.held[container] == nil {
		p.held[container] = new(origins) // a cycle adds none
		u := union{origins: origins{open: container.open, each: true}}
		for _, from := range container.list {
			entries, known := p.entries(from)
			u.open = u.open || !known
			for _, e := range entries {
				u.add(p.traceInto(types.Universe.Lookup("any").Type(), e, 0))
			}
		}
		u.param = container.param
		p.held[container] = &u.origins
	}
	return p.held[container]
}

// entries returns the expressions that make up a collection.
func (p *Package) entries(from origin) ([]ast.Expr, bool) {
	if from.inserted {
		return []ast.Expr{from.expr}, true
	}
	switch e := from.expr.(type) {
	case *ast.CompositeLit:
		entries := slices.Clone(e.Elts)
		for i, elt := range entries {
			if pair, ok := elt.(*ast.KeyValueExpr); ok {
				entries[i] = pair.Value
			}
		}
		return entries, true
	case *ast.CallExpr:
		return nil, p.callOf(e).Callee == types.Universe.Lookup("make")
	}
	return nil, false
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
