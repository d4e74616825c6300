package callgraph

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// traceCall returns the origins of result i of a call or a conversion.
func (p *Package) traceCall(e *ast.CallExpr, i int) *origins {
	if p.Info.Types[e.Fun].IsType() {
		if to := p.Info.TypeOf(e); gotype.Is(to, types.IsNumeric) && !types.Identical(to, p.Info.TypeOf(e.Args[0])) || p.Info.Types[e].Value != nil {
			return leaf(e)
		}
		return p.traceInto(p.Info.TypeOf(e), e.Args[0], 0)
	}
	call := p.callOf(e)
	var from *origins
	switch callee := call.Callee.(type) {
	case *types.Builtin:
		if callee.Name() == "append" {
			from = unionOf(p.trace(e.Args[0], 0), p.rest(e, 1))
		}
	case *types.Func:
		if f := p.FuncOf(callee); f != nil && i < f.Sig.Results().Len() {
			from = p.returnedBy(call, f, i)
		} else if i == 0 {
			from = p.passedBy(call)
		}
	default:
		from = p.madeByValue(call, i)
	}
	if from == nil {
		return &origins{list: []origin{{expr: e, maker: call, result: i}}}
	}
	return from
}

func unionOf(all ...*origins) *origins {
	var u union
	for _, o := range all {
		u.add(o)
	}
	return &u.origins
}

func (p *Package) passage(call *Call) Passage {
	if fn, ok := call.Callee.(*types.Func); ok && fn.Pkg() != nil && !p.Owns(fn.Pkg()) {
		return p.Library.Passage(fn)
	}
	return 0
}

// passedBy returns the origins of what a library function passes on, or nil.
func (p *Package) passedBy(call *Call) *origins {
	first := func() *origins {
		if call.Receiver() != nil {
			return p.trace(call.Receiver(), 0)
		}
		if sig := call.Callee.(*types.Func).Signature(); sig.Variadic() && sig.Params().Len() == 1 {
			return p.rest(call.Expr, 0)
		}
		return p.trace(call.Expr.Args[0], 0)
	}
	switch p.passage(call) {
	case PassesAll:
		return first()
	case PassesOne:
		one := *p.elements(first())
		one.open, one.param = true, nil // the library may have others
		return &one
	case Concatenates:
		all := *p.elements(first())
		all.param = nil
		return &all
	}
	return nil
}

// madeByValue returns the origins of what a call of a func value returns, as
// in h = middleware(h), or nil if that value is not known.
func (p *Package) madeByValue(call *Call, i int) *origins {
	maker := call.Expr.Fun
	if t := gotype.All(p.Info.TypeOf(call.Expr))[i]; !gotype.IsFunc(t) && !types.IsInterface(t) {
		return nil
	}
	if once := p.memoiser(maker); once != nil {
		maker = once.Expr.Args[0]
	}
	makers := p.targets(maker)
	if !makers.Complete || slices.ContainsFunc(makers.List, func(t Target) bool {
		// What a local literal makes shares variables with the caller, which a maker's copies would hide.
		return t.Func == nil || t.Bound || t.Func.Literals != nil && call.In != nil && t.Func.Outermost() == call.In.Outermost()
	}) {
		return nil
	}
	var u union
	for _, t := range makers.List {
		u.add(p.returnedBy(call, t.Func, i))
	}
	u.param = nil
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

// returnedBy returns the origins of result i of f, as seen by a call that may be nil.
func (p *Package) returnedBy(call *Call, f *Func, i int) *origins {
	returned := *p.returned(f, i)
	if k := slices.Index(f.Operands, returned.param); k >= 0 && call != nil && call.Callee != nil && !returned.each && p.inserted[returned.param] == nil {
		// It returns what it is given, so other calls do not count.
		if operands := call.Operands(Target{Bound: call.Receiver() != nil}); k < len(operands) && operands[k] != nil {
			return p.traceInto(returned.param.Type(), operands[k], 0)
		}
	}
	returned.param, returned.list = nil, slices.Clone(returned.list)
	for j, from := range returned.list {
		if literal := p.byNode[from.expr]; literal != nil && literal.Parent == f && from.maker == nil {
			returned.list[j].maker = call
		}
	}
	return &returned
}

func (p *Package) returned(f *Func, i int) *origins {
	result := f.Sig.Results().At(i)
	return p.once(version{v: result}, func(u *union) {
		p.addStores(result, u)
		var values []ast.Expr
		for _, ret := range f.Returns {
			switch len(ret.Results) {
			case 0:
			case f.Sig.Results().Len():
				values = append(values, ret.Results[i])
				u.add(p.traceInto(result.Type(), ret.Results[i], 0))
			default:
				u.add(p.traceInto(result.Type(), ret.Results[0], i))
			}
		}
		u.each = u.each || len(u.list) > 1 && len(values) == u.parts && p.isChosen(result, f, values)
	})
}
