package callgraph

import (
	"go/ast"
	"go/types"
	"slices"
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

// Synthesize returns a literal inside f that is not in the source, nor in
// [Package.Funcs]: the func that a range statement or a library gives to an iterator.
func (f *Func) Synthesize(user ast.Node, sig *types.Signature) *Func {
	at, _ := f.Cursor.FindNode(user)
	return &Func{
		Index: -1, Name: f.Name, Cursor: at, Body: &ast.BlockStmt{Lbrace: user.Pos(), Rbrace: user.End() - 1}, Sig: sig,
		Parent: f, Test: f.Test, Generated: f.Generated, pkg: f.pkg,
	}
}
