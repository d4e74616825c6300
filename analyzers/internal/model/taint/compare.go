package taint

import (
	"go/ast"
	"go/types"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// compare returns what decides a comparison. Data decides one with a constant
// or with another part of itself. Between different things it is a check of
// consistency, as is the test of a name or of what the program has kept.
func (t *Trace) compare(s state, x, y ast.Expr) Value {
	if t.fixed(x) {
		x, y = y, x
	}
	switch {
	case kube.IsError(t.info.TypeOf(x)):
		return t.eval(s, x)
	case t.info.Types[y].IsNil() && !t.optional(s, x):
		return t.eval(s, x).Part(entirety).Only(Emptied)
	case t.unrelated(x, y):
		return nil
	}
	return t.decision(t.eval(s, x).Join(t.eval(s, y)))
}

func (t *Trace) decision(v Value) Value {
	return v.Part(entirety).Only(Text | Errors).rewrite(func(f Flow) Flow {
		if v := t.Variable(f.From); v != nil && t.Kept(v) {
			f.Kinds = 0
		}
		return f
	})
}

func (t *Trace) unrelated(x, y ast.Expr) bool {
	return !t.fixed(x) && !t.fixed(y) && (t.root(x) == nil || t.root(x) != t.root(y))
}

func (t *Trace) fixed(e ast.Expr) bool {
	return t.info.Types[e].Value != nil || t.info.Types[e].IsNil()
}

// optional reports whether data, and not the caller or a lookup in the
// program's own state, decides whether x is nil.
func (t *Trace) optional(s state, x ast.Expr) bool {
	if t.nature(t.info.TypeOf(x)).given != nil {
		return false
	}
	switch def := ast.Unparen(t.definition(s, x)).(type) {
	case *ast.CallExpr:
		return t.pkg.CallAt(def) != nil && t.library(t.pkg.CallAt(def)) != nil
	case *ast.Ident:
		return false
	}
	return true
}

// root returns the first variable in e.
func (t *Trace) root(e ast.Expr) *types.Var {
	for n := range ast.Preorder(e) {
		if id, ok := n.(*ast.Ident); ok && t.variableOf(id) != nil {
			return t.variableOf(id)
		}
	}
	return nil
}

// presence returns what decides whether a map has a key.
func (t *Trace) presence(s state, e *ast.IndexExpr) Value {
	if _, dispatches := gotype.Core(elementOf(t.info.TypeOf(e.X))).(*types.Signature); dispatches || t.isTable(e.X) {
		return t.decision(t.eval(s, e.Index))
	}
	if elem := elementOf(t.info.TypeOf(e.X)); IsText(elem) || holds(elem) == all || kube.IsParsed(elem) {
		return t.decision(t.eval(s, e.X))
	}
	return nil
}

// isTable reports whether e is a map that is filled once, by a literal.
func (t *Trace) isTable(e ast.Expr) bool {
	v := t.variableOf(e)
	if v == nil || len(t.pkg.Stores(v)) != 1 {
		return false
	}
	literal, ok := t.pkg.Stores(v)[0].Value.(*ast.CompositeLit)
	return ok && len(literal.Elts) > 0
}
