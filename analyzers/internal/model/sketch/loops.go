package sketch

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
)

var loopNodes = []ast.Node{(*ast.FuncLit)(nil), (*ast.CallExpr)(nil), (*ast.ReturnStmt)(nil), (*ast.BranchStmt)(nil)}

// mayRetry reports whether a for or range statement can be a retry. One that
// takes new work each round cannot, nor can one that success does not end,
// unless it asks about conflicts.
func (p *Program) mayRetry(loop inspector.Cursor, table *summary.Table[Traits]) bool {
	ends := false
	switch s := loop.Node().(type) {
	case *ast.RangeStmt:
		if overItems(p.pkg.Info, s) {
			return false
		}
	case *ast.ForStmt:
		ends = s.Cond != nil && !p.isCount(s.Cond)
	}
	var seen Traits
	loop.Inspect(loopNodes, func(cur inspector.Cursor) bool {
		switch n := cur.Node().(type) {
		case *ast.FuncLit:
			return false
		case *ast.CallExpr:
			if call := p.pkg.CallAt(n); call != nil {
				seen |= p.callTraits(call, table)
			}
		case *ast.BranchStmt:
			ends = ends || (n.Tok != token.CONTINUE || n.Label != nil) && !p.onError(cur)
		case *ast.ReturnStmt:
			ends = ends || !p.onError(cur)
		}
		return true
	})
	return seen&dequeues == 0 && (ends || seen&TestsConflict != 0)
}

// isCount reports whether cond compares two numbers.
func (p *Program) isCount(cond ast.Expr) bool {
	test, ok := ast.Unparen(cond).(*ast.BinaryExpr)
	return ok && isNumber(p.pkg.Info.TypeOf(test.X))
}

// onError reports whether stmt is directly under "if err != nil".
func (p *Program) onError(stmt inspector.Cursor) bool { return p.testedError(stmt) != nil }

// testedError returns err if stmt is directly under "if err != nil".
func (p *Program) testedError(stmt inspector.Cursor) ast.Expr {
	guard, ok := stmt.Parent().Parent().Node().(*ast.IfStmt)
	if !ok || guard.Body != stmt.Parent().Node() {
		return nil
	}
	x, isNil, ok := flow.Edge{Kind: flow.If, Cond: ast.Unparen(guard.Cond), Holds: true}.Nilness(p.pkg.Info)
	if !ok || isNil || !kube.IsError(p.pkg.Info.TypeOf(x)) {
		return nil
	}
	return x
}

// overItems reports whether each round of a range has another item to work
// on, unlike a range over a count, a ticker or a list of pauses.
func overItems(info *types.Info, s *ast.RangeStmt) bool {
	if isBlank(s.Key) && isBlank(s.Value) {
		return false
	}
	var elem types.Type
	switch t := info.TypeOf(s.X).Underlying().(type) {
	case *types.Basic:
		return t.Info()&types.IsInteger == 0
	case interface{ Elem() types.Type }:
		elem = t.Elem()
	case *types.Signature:
		// An iterator that yields only numbers counts attempts.
		isItem := func(e ast.Expr) bool { return !isBlank(e) && !isNumber(info.TypeOf(e)) }
		return isItem(s.Key) || isItem(s.Value)
	default:
		return true
	}
	return !kube.IsDuration(elem) && !kube.IsTime(elem)
}
