package taint

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// Guard returns the nearest test on the way to the statement at. It is the if
// statement or the case clause around it, or a statement just before it that
// leaves unless the test fails: an if, a switch or a search loop.
func Guard(at inspector.Cursor) (inspector.Cursor, bool) {
	for ; ; at = at.Parent() {
		switch at.Node().(type) {
		case *ast.FuncDecl, *ast.FuncLit, *ast.File:
			return at, false
		}
		switch at.ParentEdgeKind() {
		case edge.IfStmt_Body, edge.IfStmt_Else:
			return at.Parent(), true
		case edge.BlockStmt_List, edge.CaseClause_Body, edge.CommClause_Body:
			if before, ok := previous(at); ok && sifts(before.Node()) {
				return before, true
			}
			if at.ParentEdgeKind() == edge.CaseClause_Body {
				return at.Parent(), true
			}
			if at.ParentEdgeKind() == edge.CommClause_Body {
				return at, false
			}
		}
	}
}

// previous returns the statement before at, passing over the calls that log.
func previous(at inspector.Cursor) (inspector.Cursor, bool) {
	for {
		var ok bool
		if at, ok = at.PrevSibling(); !ok {
			return at, false
		}
		if _, isCall := at.Node().(*ast.ExprStmt); !isCall {
			return at, true
		}
	}
}

// sifts reports whether n leaves when its test holds, and else goes on.
func sifts(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.IfStmt:
		return leaves(n.Body.List)
	case *ast.SwitchStmt:
		return allLeave(n.Body)
	case *ast.TypeSwitchStmt:
		return allLeave(n.Body)
	case *ast.RangeStmt:
		return match(n.Body) != nil
	case *ast.ForStmt:
		return match(n.Body) != nil
	}
	return false
}

func leaves(list []ast.Stmt) bool {
	if len(list) == 0 {
		return false
	}
	switch list[len(list)-1].(type) {
	case *ast.ReturnStmt, *ast.BranchStmt:
		return true
	}
	return false
}

func allLeave(clauses *ast.BlockStmt) bool {
	return !slices.ContainsFunc(clauses.List, func(clause ast.Stmt) bool { return !leaves(clause.(*ast.CaseClause).Body) })
}

// match returns the test of a loop that returns what it searches for, or as
// soon as an attempt has no error; or nil.
func match(body *ast.BlockStmt) *ast.IfStmt {
	for _, each := range body.List {
		test, ok := each.(*ast.IfStmt)
		if !ok || !leaves(test.Body.List) {
			continue
		}
		if _, returns := stmt.Last(test.Body).(*ast.ReturnStmt); len(body.List) == 1 || returns && isNilTest(test.Cond) {
			return test
		}
	}
	return nil
}

func isNilTest(cond ast.Expr) bool {
	test, ok := cond.(*ast.BinaryExpr)
	return ok && test.Op == token.EQL && types.ExprString(test.Y) == "nil"
}

func cases(clauses *ast.BlockStmt) []ast.Expr {
	var list []ast.Expr
	for _, clause := range clauses.List {
		list = append(list, clause.(*ast.CaseClause).List...)
	}
	return list
}

// tests returns the operands of the !, && and || in cond.
func tests(cond ast.Expr) []ast.Expr {
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return tests(e.X)
		}
	case *ast.BinaryExpr:
		if isLogical(e) {
			return append(tests(e.X), tests(e.Y)...)
		}
	}
	return []ast.Expr{ast.Unparen(cond)}
}
