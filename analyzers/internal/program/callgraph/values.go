package callgraph

import (
	"go/ast"
	"go/types"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// Origins say where a value comes from, wherever in the package that is and in
// whatever order it runs. Code out of sight may supply more.
type Origins struct {
	Type types.Type
	// Exprs are where the search ends: at a literal, a concrete value that is
	// put in an interface, a number that is converted, or a call that is not followed.
	Exprs []ast.Expr
	// Foreign are the variables of other packages that it may be, such as os.Stdout.
	Foreign []types.Object
	// Inputs are the interfaces and funcs on the way that only importers fill: exported
	// fields, and parameters of exported functions.
	Inputs []*types.Var
	// Param is the parameter that holds the value, as in [Targets].
	Param *types.Var
	// Open says that there may be other origins, out of sight.
	Open bool
	// Updated says that a variable on the way is changed in place, as by x *= 2.
	Updated bool

	from *origins
}

// OriginsOf returns the origins of result i of e.
func (p *Package) OriginsOf(e ast.Expr, i int) Origins {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.trace(e, i).public(gotype.All(p.Info.TypeOf(e))[i])
}

// OriginsIn returns the origins of what a variable or a field holds.
func (p *Package) OriginsIn(v *types.Var) Origins {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.traceVariable(v.Origin()).public(v.Type())
}

// ReturnedBy returns the origins of result i of f.
func (p *Package) ReturnedBy(f *Func, i int) Origins {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.returnedBy(nil, f, i).public(f.Sig.Results().At(i).Type())
}

func (from *origins) public(t types.Type) Origins {
	o := Origins{Type: t, Inputs: from.inputs, Param: from.param, Open: from.open, Updated: from.updated, from: from}
	for _, end := range from.list {
		if end.wired != nil {
			o.Foreign = append(o.Foreign, end.wired)
		} else {
			o.Exprs = append(o.Exprs, end.expr)
		}
	}
	return o
}

// Owner returns the function of a receiver or a parameter, or nil.
func (p *Package) Owner(v *types.Var) *Func { return p.operands[v] }

// Methods returns the targets of a call of the named method on a value, or on
// each of its elements if the value has no such method.
func (p *Package) Methods(o Origins, name string) Targets {
	p.mu.Lock()
	defer p.mu.Unlock()
	t, from := o.Type, o.from
	if from == nil {
		from = unknownOrigins
	}
	if p.method(t, name) == nil && gotype.Elem(t) != nil {
		t, from = gotype.Elem(t), p.elements(from)
	}
	if m := p.method(t, name); m != nil {
		return p.dispatch(t, m, func() *origins { return from })
	}
	return Targets{}
}

func (p *Package) method(t types.Type, name string) *types.Func {
	home := p.Types
	if named, ok := types.Unalias(gotype.Deref(t)).(*types.Named); ok && named.Obj().Pkg() != nil {
		home = named.Obj().Pkg()
	}
	obj, _, _ := types.LookupFieldOrMethod(t, true, home, name)
	m, _ := obj.(*types.Func)
	return m
}

// dispatch returns the method m of a value of type t: by the value's origins
// where those tell, and otherwise by its type.
func (p *Package) dispatch(t types.Type, m *types.Func, from func() *origins) Targets {
	if p.dispatches(m) && types.IsInterface(t) {
		if t := p.methodsOf(from(), m); t.Complete || t.Each && len(t.List) > 0 {
			return t
		}
	}
	return p.funcTargets(m)
}
