package callgraph

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// origins are the expressions that a func, an interface or a collection of them
// may have come from, wherever in the package and in whatever order they run.
type origins struct {
	list []origin
	// open says that there may be others, out of sight.
	open bool
	// each says that they are the entries of a table.
	each bool
	// updated says that a variable on the way is changed in place.
	updated bool
	// param is the parameter that holds the value, if nothing else is stored in it.
	param *types.Var
	// inputs are the exported fields and parameters on the way that the package gives no value.
	inputs []*types.Var
}

// An origin is where the search for a value ends: at a literal, a function's
// name, a concrete value in an interface, or a call that is not followed.
type origin struct {
	expr ast.Expr
	// wired stands in for expr where another package knows what a variable holds.
	wired types.Object
	// inserted says that expr is not a collection but was put into one.
	inserted bool
	// maker is the call that returned expr.
	maker *Call
	// result says which of the results it is, if expr is that call.
	result int
}

var unknownOrigins = &origins{open: true}

func leaf(e ast.Expr) *origins { return &origins{list: []origin{{expr: e}}} }

// A union collects origins without repeats.
type union struct {
	origins
	seen  map[origin]bool
	parts int
}

func (u *union) add(o *origins) {
	u.open, u.each, u.updated = u.open || o.open, u.each || o.each, u.updated || o.updated
	if u.parts++; u.parts == 1 {
		u.param = o.param
	} else if u.param != o.param {
		u.param = nil
	}
	for _, input := range o.inputs {
		if !slices.Contains(u.inputs, input) {
			u.inputs = append(u.inputs, input)
		}
	}
	for _, from := range o.list {
		if u.seen == nil {
			u.seen = map[origin]bool{}
		}
		if !u.seen[from] {
			u.seen[from] = true
			u.list = append(u.list, from)
		}
	}
}

// trace returns the origins of result i of e.
func (p *Package) trace(e ast.Expr, i int) *origins {
	switch e := ast.Unparen(e).(type) {
	case nil:
		return unknownOrigins
	case *ast.Ident, *ast.SelectorExpr:
		switch obj := p.named(e).(type) {
		case *types.Nil:
			return &origins{}
		case *types.Var:
			return p.traceUse(obj.Origin(), e.Pos())
		}
	case *ast.IndexExpr:
		if !gotype.IsFunc(p.Info.TypeOf(e.X)) {
			return p.elementsAt(p.trace(e.X, 0), p.Info.Types[e.Index].Value)
		}
	case *ast.UnaryExpr:
		if e.Op == token.ARROW {
			return p.elements(p.trace(e.X, 0))
		}
		if _, row := e.X.(*ast.IndexExpr); row && e.Op == token.AND {
			return &origins{list: []origin{{expr: e}}, each: p.trace(e.X, 0).each}
		}
	case *ast.StarExpr:
		if from := p.pointee(p.trace(e.X, 0)); from != nil {
			return from
		}
	case *ast.SliceExpr:
		return p.trace(e.X, 0)
	case *ast.TypeAssertExpr:
		return p.trace(e.X, 0)
	case *ast.CallExpr:
		return p.traceCall(e, i)
	}
	return leaf(ast.Unparen(e))
}

func (p *Package) onlyOrigin(e ast.Expr) ast.Expr {
	if o := p.trace(e, 0); !o.open && len(o.list) == 1 {
		return o.list[0].expr
	}
	return nil
}

// pointee returns what is stored in the one variable whose address a pointer is, or nil.
func (p *Package) pointee(pointer *origins) *origins {
	if len(pointer.list) != 1 {
		return nil
	}
	address, ok := pointer.list[0].expr.(*ast.UnaryExpr)
	if !ok || p.variable(address.X) == nil {
		return nil
	}
	return &origins{list: p.traceVariable(p.variable(address.X).Origin()).list, open: pointer.open, each: pointer.each}
}

// traceInto is trace for a value that is stored in a place of type t. An
// interface's methods are those of the value as it is there.
func (p *Package) traceInto(t types.Type, e ast.Expr, i int) *origins {
	if e == nil || t == nil || !types.IsInterface(t) || p.Info.Types[e].IsNil() {
		return p.trace(e, i)
	}
	from := p.Info.TypeOf(e)
	if tuple, ok := from.(*types.Tuple); ok && i < tuple.Len() {
		from = tuple.At(i).Type()
	}
	if from == nil || types.IsInterface(from) {
		return p.trace(e, i)
	}
	return &origins{list: []origin{{expr: e, result: i}}}
}

func (p *Package) traceVariable(v *types.Var) *origins {
	if !p.Owns(v.Pkg()) && !v.IsField() {
		return &origins{list: []origin{{wired: v}}} // such as controller-runtime's aliases
	}
	return p.once(version{v: v}, func(u *union) {
		if fact := p.imported[v]; fact != nil {
			u.add(&origins{list: []origin{{wired: v}}, open: !fact.Complete})
		} else if v.Pkg() != p.Types && !gotype.IsFunc(v.Type()) {
			u.open = true
		}
		if container := p.ranged[v]; container != nil && len(p.stores[v]) == 1 {
			u.add(p.elements(p.trace(container, 0)))
			return
		}
		p.addStores(v, u)
		if len(p.inserted[v]) > 0 {
			u.add(insertions(p.inserted[v]))
		}
		if f := p.operands[v]; f != nil {
			p.addArguments(f, v, u)
		} else if v.Kind() != types.LocalVar {
			u.param = nil // it outlives the call that stored the parameter
		}
		// Importers may wire a field otherwise, but this package wires it so.
		u.each = u.each || p.isChosenVariable(v) || v.IsField() && gotype.IsFunc(v.Type()) && u.open && len(u.list) == 1 && u.list[0].wired == nil
		if len(u.list)+len(u.inputs) == 0 && p.importersSet(v) {
			u.inputs = []*types.Var{v}
		}
	})
}

// importersSet reports whether v is an interface or a func that the package's importers can fill.
func (p *Package) importersSet(v *types.Var) bool {
	if !types.IsInterface(v.Type()) && !gotype.IsFunc(v.Type()) {
		return false
	}
	if f := p.operands[v]; f != nil {
		return f.Obj != nil && f.Obj.Exported()
	}
	return v.IsField() && v.Exported() && v.Pkg() == p.Types
}

// A version is a variable after its nth store or, for 0, at any time.
type version struct {
	v   *types.Var
	nth int
}

// once remembers the origins of a variable. A cycle adds none.
func (p *Package) once(v version, collect func(*union)) *origins {
	if p.traced[v] == nil {
		p.traced[v] = new(origins)
		var u union
		collect(&u)
		u.open = u.open || u.parts == 0
		p.traced[v] = &u.origins
	}
	return p.traced[v]
}

func (p *Package) addStores(v *types.Var, u *union) {
	shared := v.IsField() || v.Kind() == types.PackageVar
	next := -1
	for _, s := range p.stores[v] {
		if call, ok := s.Value.(*ast.CallExpr); ok && p.variable(call.Fun) == v {
			next = s.Result
		} else if !s.Test || !shared {
			u.add(p.traceInto(v.Type(), s.Value, s.Result))
			computed, _ := s.Value.(*ast.BinaryExpr)
			u.updated = u.updated || s.Value == nil || computed != nil && (p.variable(computed.X) == v || p.variable(computed.Y) == v)
		}
	}
	if next >= 0 {
		u.open = u.open || p.operands[v] != nil // its arguments are not among the states yet
		p.addStates(u, next)
	}
}

// addStates adds all that result i of the funcs in u leads to, as in a state machine:
//
//	for state != nil { state, err = state(ctx) }
func (p *Package) addStates(u *union, i int) {
	u.each = true
	for done := 0; done < len(u.list); { // the list grows
		states := p.funcsAt(u.list[done])
		done++
		u.open = u.open || !states.Complete
		for _, t := range states.List {
			if t.Func == nil {
				u.open = true
			} else {
				u.add(p.returnedBy(nil, t.Func, i))
			}
		}
	}
}

func (p *Package) addArguments(f *Func, v *types.Var, u *union) {
	u.add(&origins{open: f.Obj == nil || f.Obj.Exported() || p.escapes[f.Obj] || p.handed[v] != nil})
	for call, arg := range p.arguments(v) {
		if arg == nil && f.Sig.Variadic() && v == f.Operands[len(f.Operands)-1] {
			u.add(p.rest(call.Expr, f.Sig.Params().Len()-1))
		} else {
			u.add(p.traceInto(v.Type(), arg, 0))
		}
	}
	for _, arg := range p.handed[v] {
		u.add(p.trace(arg, 0))
	}
	switch u.param = nil; {
	case p.handed[v] != nil && f.isOnlyHanded(): // no caller will say what it is
		u.each = u.each || len(u.list) == 1
	case len(p.stores[v]) == 0:
		u.param = v
	}
}
