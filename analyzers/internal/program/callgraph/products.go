package callgraph

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// A Product is something that a function returns and its caller can run: a
// func, a table of funcs, or one method of an interface.
type Product struct {
	Result int
	Method string
}

// A Making is what the package knows of a product.
type Making struct {
	Product
	Targets
	// As is the result, or the interface's method as if it were declared there.
	As types.Object
	// Literal is set if the product is one literal of the function's own. That
	// takes what it captures from the function's operands.
	Literal *Func
}

// Makings returns the products of an exported function, as far as they are known.
func (p *Package) Makings(f *Func) []Making { return p.makings[f] }

func (p *Package) findMakings(f *Func) (all []Making) {
	if f.Obj == nil || !f.Obj.Exported() || f.Generated {
		return nil
	}
	for i := range f.Sig.Results().Len() {
		result := f.Sig.Results().At(i)
		if iface, ok := result.Type().Underlying().(*types.Interface); ok {
			all = append(all, p.madeMethods(f, i, iface)...)
		} else if made, ok := p.madeFunc(f, i); ok {
			all = append(all, made)
		}
	}
	return all
}

func (p *Package) madeFunc(f *Func, i int) (Making, bool) {
	result := f.Sig.Results().At(i)
	made := Making{Product: Product{Result: i}, As: result}
	if gotype.IsFunc(gotype.Elem(result.Type())) {
		made.Targets = p.funcsOf(p.elements(p.returnedBy(nil, f, i)))
	} else if gotype.IsFunc(result.Type()) {
		made.Targets = p.funcsOf(p.returnedBy(nil, f, i))
	}
	if len(made.List) == 1 && !made.Each && made.List[0].Func != nil && made.List[0].Func.Parent == f {
		made.Literal = made.List[0].Func
		return made, made.Complete
	}
	// The summary of several has no operands for what they capture.
	return made, made.Complete && !slices.ContainsFunc(made.List, func(t Target) bool {
		return t.Maker != nil || t.Func != nil && t.Func.Captured != nil
	})
}

// madeMethods leaves out the methods of which importers know as much by the interface.
func (p *Package) madeMethods(f *Func, i int, iface *types.Interface) (all []Making) {
	for m := range iface.Methods() {
		if !m.Exported() || !p.dispatches(m) {
			continue
		}
		targets := p.methodsOf(p.returnedBy(nil, f, i), m)
		if targets.Complete && (m.Pkg() != p.Types || len(targets.List) < len(p.funcTargets(m).List)) {
			as := types.NewFunc(f.Sig.Results().At(i).Pos(), m.Pkg(), m.Name(), m.Signature())
			all = append(all, Making{Product: Product{i, m.Name()}, Targets: targets, As: as})
		}
	}
	return all
}

// maker returns the function of another package whose call o is, if the product is known.
func (p *Package) maker(o origin, method string) (*types.Func, Product) {
	if product := (Product{o.result, method}); o.maker != nil && o.maker.Expr == o.expr {
		if fn, ok := o.maker.Callee.(*types.Func); ok && p.makers[fn.Origin()].find(product) != nil {
			return fn.Origin(), product
		}
	}
	return nil, Product{}
}

// MakerOperands returns, for each variable that a returned literal captures,
// the operand of the function that made it, or -1 if the variable is another.
func (p *Package) MakerOperands(t Target) []int {
	if t.Func == nil {
		return p.makers[t.Obj.(*types.Func)].find(t.Product).Captures
	}
	operands := make([]int, len(t.Func.Captured))
	for i, v := range t.Func.Captured {
		operands[i] = -1
		if len(p.stores[v]) == 0 {
			operands[i] = slices.Index(t.Func.Parent.Operands, v)
		}
	}
	return operands
}
