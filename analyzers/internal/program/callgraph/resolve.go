package callgraph

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// Targets are the functions that a call may run. A finding needs a complete
// list on which all agree, and one target is enough to excuse; but see Each.
type Targets struct {
	List     []Target
	Complete bool
	// Each says that the targets are the entries of a table, all of which are
	// there to be run. As with the cases of a switch, one is enough for a finding.
	Each bool
	// Param is the parameter that holds the func, or the table, if nothing else
	// is ever stored in it. It may belong to an enclosing function. List then
	// holds what this package's callers pass for it.
	Param *types.Var
}

// A Target is one function that a call may run.
type Target struct {
	// Func is set if its body is in this package.
	Func *Func
	// Obj is nil for a literal. Otherwise it is a function, a method, a client's
	// or a library's interface method, or an interface method, field or
	// variable that the package which declares it has wired.
	Obj types.Object
	// Bound says that the target has a receiver that is not among the arguments.
	Bound bool
	// Maker is the call that returned the target, a literal that may use the
	// call's arguments. If that lies in another package, Obj is the function
	// which returns it.
	Maker *Call
	// Constructor is the function of another package that returned the
	// receiver of the interface method Obj, and knows what that runs.
	Constructor *types.Func
	// Product says which result of such a function it is.
	Product Product
}

// fits reports whether t takes and returns as many values as sig.
func (t Target) fits(sig *types.Signature) bool {
	var own *types.Signature
	if t.Func != nil {
		own = t.Func.Sig
	} else if own, _ = gotype.Core(t.Obj.Type()).(*types.Signature); own == nil || t.Maker != nil {
		return true
	}
	params := own.Params().Len()
	if own.Recv() != nil && !t.Bound {
		params++
	}
	return params == sig.Params().Len() && own.Results().Len() == sig.Results().Len()
}

// Resolve returns the functions that e may stand for: a func, or a slice or map
// of them. What tests store in fields and convert to interfaces is left out.
func (p *Package) Resolve(e ast.Expr) Targets {
	return p.remember(result{e, -1}, func() Targets { return p.targets(e) })
}

// A result is one of those of a call or, for -1, any other expression.
type result struct {
	expr ast.Expr
	i    int
}

// remember resolves an expression once, since a model asks in each of its states.
func (p *Package) remember(r result, resolve func() Targets) Targets {
	p.mu.Lock()
	defer p.mu.Unlock()
	t, known := p.asked[r]
	if !known {
		t = resolve()
		p.asked[r] = t
	}
	return t
}

// Wiring is [Package.Resolve] for a function, an interface method, a field or a variable.
func (p *Package) Wiring(obj types.Object) Targets {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch obj := obj.(type) {
	case *types.Func:
		return p.funcTargets(obj)
	case *types.Var:
		if gotype.IsFunc(gotype.Elem(obj.Type())) {
			return p.funcsOf(p.elements(p.traceVariable(obj.Origin())))
		}
		return p.funcsOf(p.traceVariable(obj.Origin()))
	}
	return Targets{}
}

// Implementations is [Package.Wiring] for a method of the user's interface
// that has the shape of a client's, and so is otherwise its own target.
func (p *Package) Implementations(m *types.Func) Targets {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.implementations(m.Origin())
}

// ResolveResult is [Package.Resolve] for result i of a call.
func (p *Package) ResolveResult(call *ast.CallExpr, i int) Targets {
	return p.remember(result{call, i}, func() Targets { return p.funcsOf(p.trace(call, i)) })
}

// targetsOfCall sees through a func that runs another only once, if the caller
// has made it. One that lives longer has most often run already.
func (p *Package) targetsOfCall(call *Call) Targets {
	t := p.targets(call.Expr.Fun)
	if len(t.List) == 0 {
		if once := p.memoiser(call.Expr.Fun); once != nil && once.In == call.In {
			return p.targets(once.Expr.Args[0])
		}
	}
	return t
}

// memoiser returns the call of sync.OnceValue or its like that e comes from, or nil.
func (p *Package) memoiser(e ast.Expr) *Call {
	if made, ok := p.onlyOrigin(e).(*ast.CallExpr); ok && p.passage(p.callOf(made)) == Memoises {
		return p.callOf(made)
	}
	return nil
}

func (p *Package) targets(e ast.Expr) Targets {
	e = ast.Unparen(e)
	if t, named := p.namedTargets(e); named {
		return t
	}
	from := p.trace(e, 0)
	if e != nil && gotype.IsFunc(gotype.Elem(p.Info.TypeOf(e))) {
		from = p.elements(from)
	}
	t := p.funcsOf(from)
	// An interface may have held funcs of other types, which an assertion has ruled out.
	if sig, ok := gotype.Core(p.Info.TypeOf(e)).(*types.Signature); ok {
		if misfit := func(t Target) bool { return !t.fits(sig) }; slices.ContainsFunc(t.List, misfit) {
			t.List = slices.DeleteFunc(slices.Clone(t.List), misfit)
			t.Complete = t.Complete && len(t.List) > 0
		}
	}
	// A field of a table's row, as in step.run(), is that table's column.
	if field, ok := e.(*ast.SelectorExpr); ok && len(t.List) > 1 && p.Info.Selections[field] != nil {
		t.Each = t.Each || p.trace(field.X, 0).each
	}
	return t
}

// namedTargets resolves a literal, or an expression that names a function or a method.
func (p *Package) namedTargets(e ast.Expr) (Targets, bool) {
	switch e := e.(type) {
	case *ast.FuncLit:
		return only(Target{Func: p.byNode[e]}), true
	case *ast.IndexExpr:
		return p.namedTargets(e.X)
	case *ast.IndexListExpr:
		return p.namedTargets(e.X)
	}
	fn, ok := p.named(e).(*types.Func)
	if !ok {
		return Targets{}, false
	}
	selector, _ := e.(*ast.SelectorExpr)
	switch sel := p.Info.Selections[selector]; {
	case sel != nil && sel.Kind() == types.MethodExpr:
		t := p.funcTargets(fn)
		t.List = slices.Clone(t.List)
		for i := range t.List {
			t.List[i].Bound = false
		}
		return t, true
	case sel != nil:
		// A promoted method is that of whatever the embedded field holds.
		if fields := access.Fields(sel); len(fields) > 0 {
			embedded := fields[len(fields)-1]
			return p.dispatch(embedded.Type(), fn, func() *origins { return p.traceVariable(embedded.Origin()) }), true
		}
		return p.dispatch(sel.Recv(), fn, func() *origins { return p.trace(selector.X, 0) }), true
	}
	return p.funcTargets(fn), true
}

func only(t Target) Targets { return Targets{List: []Target{t}, Complete: true} }

// dispatches reports whether fn is an interface method that is known only by its implementations.
func (p *Package) dispatches(fn *types.Func) bool {
	return isDynamic(fn) && p.Owns(fn.Pkg()) && !p.Library.Describes(fn.Origin())
}

func (p *Package) funcTargets(fn *types.Func) Targets {
	if fn = fn.Origin(); p.dispatches(fn) {
		return p.implementations(fn)
	}
	return only(Target{Func: p.byObject[fn], Obj: fn, Bound: fn.Signature().Recv() != nil})
}

// A question asks for the functions that some origins are or, with a method, have.
type question struct {
	from   *origins
	method *types.Func
	// stored stands in for from where each trace of an expression makes new origins.
	stored ast.Expr
}

// answer remembers the union of some lists of targets. A cycle adds none.
func (p *Package) answer(q question, collect func(add func(Targets))) Targets {
	if t, ok := p.resolved[q]; ok {
		return t
	}
	all, seen := Targets{Complete: true}, map[Target]bool{}
	p.resolved[q] = all
	collect(func(t Targets) {
		all.Complete = all.Complete && t.Complete
		for _, target := range t.List {
			if !seen[target] {
				seen[target] = true
				all.List = append(all.List, target)
			}
		}
	})
	all.Complete = all.Complete && len(all.List) > 0
	if q.from != nil {
		all.Complete, all.Each = all.Complete && !q.from.open, q.from.each
	}
	p.resolved[q] = all
	return all
}

func (p *Package) funcsOf(from *origins) Targets {
	t := p.answer(question{from: from}, func(add func(Targets)) {
		for _, o := range from.list {
			add(p.funcsAt(o))
		}
	})
	t.Param = from.param
	return t
}

func (p *Package) funcsAt(o origin) Targets {
	if o.wired != nil {
		return only(Target{Obj: o.wired})
	}
	if literal := p.byNode[o.expr]; literal != nil {
		return only(Target{Func: literal, Maker: o.maker})
	}
	if o.maker == nil || o.maker.Expr != o.expr {
		if t, named := p.namedTargets(ast.Unparen(o.expr)); named {
			return t
		}
		if from := p.trace(o.expr, 0); len(from.list) != 1 || from.list[0] != o {
			return p.funcsIn(o.expr, from) // it was stored in an interface or a table
		}
		return Targets{}
	}
	if fn, product := p.maker(o, ""); fn != nil {
		return only(Target{Obj: fn, Maker: o.maker, Product: product})
	}
	return Targets{}
}

// funcsIn is funcsOf for the origins of e, which may lead back to e.
func (p *Package) funcsIn(e ast.Expr, from *origins) Targets {
	return p.answer(question{stored: e}, func(add func(Targets)) { add(p.funcsOf(from)) })
}

// methodsOf returns the method m of the concrete values that an interface may hold.
func (p *Package) methodsOf(from *origins, m *types.Func) Targets {
	return p.answer(question{from: from, method: m}, func(add func(Targets)) {
		for _, o := range from.list {
			if fn, product := p.maker(o, m.Name()); fn != nil {
				add(only(Target{Obj: m.Origin(), Bound: true, Constructor: fn, Product: product}))
				continue
			}
			t := gotype.All(p.Info.TypeOf(o.expr))[o.result]
			if t == nil || types.IsInterface(t) {
				add(Targets{})
				continue
			}
			method, _, _ := types.LookupFieldOrMethod(t, true, m.Pkg(), m.Name())
			if impl, ok := method.(*types.Func); ok { // others have failed a type assertion
				add(p.funcTargets(impl))
			}
		}
	})
}
