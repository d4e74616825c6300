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
	u.open, u.each = u.open || o.open, u.each || o.each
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
			return p.traceVariable(obj.Origin())
		}
	case *ast.IndexExpr:
		if !gotype.IsFunc(p.Info.TypeOf(e.X)) {
			return p.elementsAt(p.trace(e.X, 0), p.Info.Types[e.Index].Value)
		}
	case *ast.UnaryExpr:
		if e.Op == token.ARROW {
			return p.elements(p.trace(e.X, 0))
		}
	case *ast.StarExpr:
		if address, ok := p.onlyOrigin(e.X).(*ast.UnaryExpr); ok && p.variable(address.X) != nil {
			return p.pointee(p.variable(address.X))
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

// pointee returns what is stored in a variable whose address is taken.
func (p *Package) pointee(v *types.Var) *origins {
	return &origins{list: p.traceVariable(v.Origin()).list}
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
	switch {
	case from == nil || types.IsInterface(from):
		return p.trace(e, i)
	case i > 0:
		return unknownOrigins
	}
	return leaf(e)
}

func (p *Package) traceCall(e *ast.CallExpr, i int) *origins {
	if p.Info.Types[e.Fun].IsType() {
		return p.traceInto(p.Info.TypeOf(e), e.Args[0], 0)
	}
	call := p.callOf(e)
	if call.Callee == types.Universe.Lookup("append") {
		var u union
		u.add(p.trace(e.Args[0], 0))
		u.add(p.rest(e, 1))
		return &u.origins
	}
	fn, ok := call.Callee.(*types.Func)
	switch {
	case ok && p.FuncOf(fn) != nil && i < fn.Signature().Results().Len():
		return p.returnedBy(call, p.FuncOf(fn), i)
	case i > 0:
		return unknownOrigins
	case !ok && gotype.IsFunc(p.Info.TypeOf(e)):
		if made := p.madeByValue(call); made != nil {
			return made
		}
	}
	return &origins{list: []origin{{expr: e, maker: call}}}
}

// madeByValue returns the origins of the func that a call of a func value
// returns, as in h = middleware(h), or nil if that value is not known.
func (p *Package) madeByValue(call *Call) *origins {
	makers := p.targets(call.Expr.Fun)
	if !makers.Complete || makers.Param != nil || slices.ContainsFunc(makers.List, func(t Target) bool {
		return t.Func == nil || t.Func.Obj == nil || t.Bound || t.Func.Sig.Results().Len() != 1
	}) {
		return nil
	}
	var u union
	for _, t := range makers.List {
		u.add(p.returnedBy(call, t.Func, 0))
	}
	return &u.origins
}

// rest returns the collection that a call gives to a variadic parameter, from argument i on.
func (p *Package) rest(call *ast.CallExpr, i int) *origins {
	if call.Ellipsis.IsValid() {
		return p.trace(call.Args[len(call.Args)-1], 0)
	}
	return insertions(call.Args[min(i, len(call.Args)):])
}

func insertions(values []ast.Expr) *origins {
	o := new(origins)
	for _, e := range values {
		o.list = append(o.list, origin{expr: e, inserted: true})
	}
	return o
}

// returnedBy returns the origins of result i of a call of f.
func (p *Package) returnedBy(call *Call, f *Func, i int) *origins {
	result := f.Sig.Results().At(i)
	returned := *p.once(result, func(u *union) {
		p.addStores(result, u)
		for _, ret := range f.Returns {
			switch len(ret.Results) {
			case 0:
			case f.Sig.Results().Len():
				u.add(p.traceInto(result.Type(), ret.Results[i], 0))
			default:
				u.add(p.traceInto(result.Type(), ret.Results[0], i))
			}
		}
	})
	returned.param, returned.list = nil, slices.Clone(returned.list)
	for j, from := range returned.list {
		if literal := p.byNode[from.expr]; literal != nil && literal.Outermost() == f && from.maker == nil {
			returned.list[j].maker = call
		}
	}
	return &returned
}

func (p *Package) traceVariable(v *types.Var) *origins {
	if !p.Owns(v.Pkg()) && !v.IsField() {
		return &origins{list: []origin{{wired: v}}} // such as controller-runtime's aliases
	}
	return p.once(v, func(u *union) {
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

// once remembers the origins of v. A cycle adds none.
func (p *Package) once(v *types.Var, collect func(*union)) *origins {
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
	for _, s := range p.stores[v] {
		if !s.Test || !shared {
			u.add(p.traceInto(v.Type(), s.Value, s.Result))
		}
	}
}

func (p *Package) addArguments(f *Func, v *types.Var, u *union) {
	u.add(&origins{open: f.Obj == nil || f.Obj.Exported() || p.escapes[f.Obj]})
	for call, arg := range p.arguments(v) {
		if arg == nil && f.Sig.Variadic() && v == f.Operands[len(f.Operands)-1] {
			u.add(p.rest(call.Expr, f.Sig.Params().Len()-1))
		} else {
			u.add(p.traceInto(v.Type(), arg, 0))
		}
	}
	if u.param = nil; len(p.stores[v]) == 0 {
		u.param = v
	}
}
