package callgraph

import (
	"go/ast"
	"go/constant"
	"go/types"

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
		entries, _ := p.entries(from, "")
		all = append(all, entries...)
	}
	return all
}

// elements returns the origins of what a slice, a map or a channel holds.
func (p *Package) elements(container *origins) *origins { return p.elementsAt(container, nil) }

// A slot is the place in some collections that a key selects, or any place if that is "".
type slot struct {
	container *origins
	key       string
}

// elementsAt is elements without those that a literal gives another key. The key may be nil.
func (p *Package) elementsAt(container *origins, key constant.Value) *origins {
	at := slot{container: container}
	if key != nil {
		at.key = key.ExactString()
	}
	if p.held[at] == nil {
		p.held[at] = new(origins) // a cycle adds none
		u := union{origins: origins{open: container.open, each: true}}
		for _, from := range container.list {
			if fn, _ := p.maker(from, ""); fn != nil || p.imported[from.wired] != nil { // its package has summarised the entries
				u.add(&origins{list: []origin{from}})
				continue
			}
			entries, known := p.entries(from, at.key)
			u.open = u.open || !known
			for _, e := range entries {
				if t := p.Info.TypeOf(e); gotype.Elem(t) != nil && types.NewMethodSet(t).Len() == 0 {
					u.add(p.trace(e, 0))
				} else {
					u.add(p.traceInto(types.Universe.Lookup("any").Type(), e, 0))
				}
			}
		}
		u.param = container.param
		p.held[at] = &u.origins
	}
	return p.held[at]
}

// entries returns the expressions that make up a collection, and may be at key.
func (p *Package) entries(from origin, key string) (entries []ast.Expr, known bool) {
	if from.inserted {
		return []ast.Expr{from.expr}, true
	}
	switch e := from.expr.(type) {
	case *ast.CompositeLit:
		for _, elt := range e.Elts {
			if pair, ok := elt.(*ast.KeyValueExpr); !ok {
				entries = append(entries, elt)
			} else if own := p.Info.Types[pair.Key].Value; key == "" || own == nil || own.ExactString() == key {
				entries = append(entries, pair.Value)
			}
		}
		return entries, true
	case *ast.CallExpr:
		return nil, p.callOf(e).Callee == types.Universe.Lookup("make")
	}
	if iterator, _ := p.namedTargets(from.expr); len(iterator.List) == 1 && iterator.List[0].Func != nil {
		return p.yielded(iterator.List[0].Func), false
	}
	return nil, false
}

// yielded returns the last values that an iterator gives to its yield func.
func (p *Package) yielded(iterator *Func) (values []ast.Expr) {
	for _, call := range iterator.Calls {
		if args := call.Expr.Args; len(args) > 0 && iterator.Sig.Params().Len() == 1 && call.Callee == iterator.Sig.Params().At(0) {
			values = append(values, args[len(args)-1])
		}
	}
	return values
}

// noteElements records what a statement takes from, or puts in, a slice or a map.
func (x indexer) noteElements(n ast.Node) {
	switch n := n.(type) {
	case *ast.RangeStmt:
		item := n.Value
		if rangesOverValues(x.Info.TypeOf(n.X)) {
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

// rangesOverValues reports whether t is a channel, or an iterator that yields one value.
func rangesOverValues(t types.Type) bool {
	switch t := gotype.Core(t).(type) {
	case *types.Chan:
		return true
	case *types.Signature:
		return gotype.Core(t.Params().At(0).Type()).(*types.Signature).Params().Len() == 1
	}
	return false
}

func (x indexer) insert(container, value ast.Expr) {
	if v := x.variable(container); v != nil && !x.test {
		x.inserted[v.Origin()] = append(x.inserted[v.Origin()], value)
	}
}
