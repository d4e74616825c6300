package callgraph

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"sort"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// isStraight reports whether a statement that stores into the local variable v
// lies in the block of v, so that it runs before all that follows it there.
func isStraight(v *types.Var, statement inspector.Cursor, in *Func) bool {
	switch block := statement.Parent().Node().(type) {
	case *ast.DeclStmt, *ast.GenDecl:
		return true
	case *ast.BlockStmt, *ast.CaseClause:
		return in != nil && !v.IsField() && in.Declares(v) && (block.Pos() <= v.Pos() || block == in.Body)
	}
	return false
}

// traceUse returns the origins of a variable at one use. Of several funcs or
// interfaces that a local one is given in a row, that is the last:
//
//	h = logged(h)
//	h = timed(h)
func (p *Package) traceUse(v *types.Var, at token.Pos) *origins {
	stores := p.stores[v]
	if len(stores) == 0 || len(stores) == 1 && p.operands[v] == nil || !p.isOrdered(v) {
		return p.traceVariable(v)
	}
	next := sort.Search(len(stores), func(i int) bool { return stores[i].Value.End() > at })
	// A branch or a loop that follows may store again before the use.
	if next == 0 || !stores[next-1].straight || next < len(stores) && !stores[next].straight || stores[0].In.jumps {
		return p.traceVariable(v)
	}
	last := stores[next-1]
	return p.once(version{v, next}, func(u *union) { u.add(p.traceInto(v.Type(), last.Value, last.Result)) })
}

// isOrdered reports whether the places of its stores tell what a func or an interface variable holds.
func (p *Package) isOrdered(v *types.Var) bool {
	return (gotype.IsFunc(v.Type()) || types.IsInterface(v.Type())) && !v.IsField() && v.Kind() != types.PackageVar && !p.unordered[v]
}

// isChosen reports whether the branches of a function pick among funcs for a
// variable or a result. Each is then there to be run, as if its branch called it.
//
//	run := check
//	if pod.DeletionTimestamp != nil {
//		run = finalize
//	}
func (p *Package) isChosen(v *types.Var, in *Func, values []ast.Expr) bool {
	if len(values) < 2 || in == nil || !gotype.IsFunc(v.Type()) {
		return false
	}
	isCall := func(e ast.Expr) bool {
		_, ok := e.(*ast.CallExpr) // it may wrap one of the others
		return ok
	}
	isConstant := func(e ast.Expr) bool { return p.Info.Types[e].Value != nil } // it may decide
	return !slices.ContainsFunc(values, isCall) &&
		!slices.ContainsFunc(in.Callers, func(call *Call) bool { return slices.ContainsFunc(call.Expr.Args, isConstant) })
}

// isChosenVariable is [Package.isChosen] for a local variable that only branches assign again.
func (p *Package) isChosenVariable(v *types.Var) bool {
	stores := p.stores[v]
	if v.Kind() != types.LocalVar || len(stores) < 2 {
		return false
	}
	var values []ast.Expr
	for i, s := range stores {
		if s.Value == nil || s.In != stores[0].In || i > 0 && s.straight {
			return false
		}
		values = append(values, s.Value)
	}
	return p.isChosen(v, stores[0].In, values)
}
