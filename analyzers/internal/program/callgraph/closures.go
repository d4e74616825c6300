package callgraph

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// capture notes that f uses the variable v, and reports whether that is news.
func (f *Func) capture(v *types.Var) (added bool) {
	if v.IsField() || v.Kind() == types.PackageVar {
		return false
	}
	for g := f; g.Parent != nil && !g.Declares(v) && !slices.Contains(g.Captured, v); g = g.Parent {
		g.Captured, added = append(g.Captured, v), true
	}
	return added
}

// Declares reports whether the local variable v belongs to f or to one of its literals.
func (f *Func) Declares(v *types.Var) bool {
	return f.Cursor.Node().Pos() <= v.Pos() && v.Pos() < f.Body.End()
}

// shareCaptures lets a literal that runs another of its declaration capture
// what that one does, so that it can hand those variables on.
func (p *Package) shareCaptures() {
	for changed := true; changed; {
		changed = false
		for _, f := range p.order {
			changed = f.Parent != nil && f.captureFor(f.callees) || changed
		}
	}
}

func (f *Func) captureFor(callees []*Func) (added bool) {
	for _, callee := range callees {
		if callee.Body == nil {
			added = f.captureFor(callee.callees) || added
		}
		for _, v := range callee.Captured {
			added = callee.Outermost() == f.Outermost() && f.capture(v) || added
		}
	}
	return added
}

// Made returns the one literal of its own, or function of the package, that the exported function f returns, or nil.
func (p *Package) Made(f *Func) *Func {
	if f.Obj == nil || !f.Obj.Exported() || f.Sig.Results().Len() == 0 || !gotype.IsFunc(f.Sig.Results().At(0).Type()) {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	returned := p.returnedBy(nil, f, 0)
	if returned.open || len(returned.list) != 1 {
		return nil
	}
	if literal := p.byNode[returned.list[0].expr]; literal != nil && literal.Outermost() == f {
		return literal
	}
	if fn, ok := p.named(returned.list[0].expr).(*types.Func); ok && fn.Signature().Recv() == nil {
		return p.FuncOf(fn)
	}
	return nil
}

// MakerOperands returns, for each variable that a returned literal captures,
// the operand of the function that made it, or -1 if the variable is another.
func (p *Package) MakerOperands(t Target) []int {
	if t.Func == nil {
		return p.makers[t.Obj.(*types.Func)].Captures
	}
	operands := make([]int, len(t.Func.Captured))
	for i, v := range t.Func.Captured {
		operands[i] = -1
		if len(p.stores[v]) == 0 {
			operands[i] = slices.Index(t.Func.Outermost().Operands, v)
		}
	}
	return operands
}

// Synthesize returns a literal inside f that is not in the source, nor in
// [Package.Funcs]: the func that a range statement gives to its iterator.
func (f *Func) Synthesize(loop *ast.RangeStmt, sig *types.Signature) *Func {
	at, _ := f.Cursor.FindNode(loop)
	return &Func{
		Index: -1, Name: f.Name, Cursor: at, Body: loop.Body, Sig: sig,
		Parent: f, Test: f.Test, Generated: f.Generated, pkg: f.pkg,
	}
}
