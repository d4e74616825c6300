package callgraph

import (
	"go/types"
)

// MethodsOf returns the method m of the concrete values that the interface in
// v may hold, also where m is a library's. The variable may be nil.
func (p *Package) MethodsOf(v *types.Var, m *types.Func) Targets {
	if v == nil {
		return Targets{}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.methodsOf(p.traceVariable(v), m)
}

// MethodsOfResult is [Package.MethodsOf] for the first result of any of the functions.
func (p *Package) MethodsOfResult(funcs Targets, m *types.Func) Targets {
	p.mu.Lock()
	defer p.mu.Unlock()
	returned := union{origins: origins{open: !funcs.Complete}}
	for _, t := range funcs.List {
		if t.Func == nil {
			return Targets{}
		}
		returned.add(p.returnedBy(nil, t.Func, 0))
	}
	return p.methodsOf(&returned.origins, m)
}

// Makers returns the functions out of sight whose results v may hold. The variable may be nil.
func (p *Package) Makers(v *types.Var) (makers []types.Object) {
	if v == nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, o := range p.traceVariable(v).list {
		if o.maker != nil && o.maker.Expr == o.expr {
			makers = append(makers, o.maker.Callee)
		}
	}
	return makers
}
