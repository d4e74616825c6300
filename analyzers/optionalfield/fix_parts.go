package optionalfield

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/absence"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// isStoredThrough reports whether the uses are fields of the object on the way to what an assignment sets.
func (f fixer) isStoredThrough(nested []use) bool {
	target := outermost(nested[len(nested)-1].Cursor)
	assign, ok := target.Parent().Node().(*ast.AssignStmt)
	return ok && assign.Tok == token.ASSIGN && len(assign.Lhs) == 1 && assign.Lhs[0] == target.Node() && stmt.Listed(target.Parent()) &&
		!slices.ContainsFunc(nested, func(u use) bool { return u.how == absence.Index || !f.isInObject(u.Cursor) })
}

// outermost returns the whole of a.b[i].c for any of its beginnings.
func outermost(c inspector.Cursor) inspector.Cursor {
	for slices.Contains([]edge.Kind{edge.SelectorExpr_X, edge.IndexExpr_X, edge.StarExpr_X, edge.ParenExpr_X}, c.ParentEdgeKind()) {
		c = c.Parent()
	}
	return c
}

// makeParts adds the absent parts that an assignment goes through. Where there is only something to clear, it skips that.
func (f fixer) makeParts(nested []use) {
	s := stmt.Holding(nested[0].Cursor)
	if stmt.IsNil(f.pkg.Info, s.Node().(*ast.AssignStmt).Rhs[0]) {
		f.Replace(s.Node(), fmt.Sprintf("if %s {\n%s\n}", strings.Join(f.checks(nested, false), " && "), f.Text(s.Node())))
		f.Unsafe(fmt.Sprintf(staysAbsent, nested[0]))
		return
	}
	f.Unsafe(fmt.Sprintf(addsPart, nested[0]))
	s = f.statementOf(nested)
	for _, u := range nested {
		f.makeBefore(s, u.Node().(ast.Expr))
	}
}

// makeBefore gives the pointer or map x a value before a statement, if it has none.
func (f fixer) makeBefore(s inspector.Cursor, x ast.Expr) {
	f.InsertBefore(s, fmt.Sprintf("if %s == nil {\n%[1]s = %s\n}", f.Text(x), f.empty(s, x)))
}

// empty returns the text of a new value for the pointer or map x.
func (f fixer) empty(at inspector.Cursor, x ast.Expr) string {
	t := f.pkg.Info.TypeOf(x)
	switch pointee := gotype.Deref(t); {
	case pointee == t:
		return f.Type(at, t) + "{}"
	case gotype.IsStruct(pointee):
		return "&" + f.Type(at, pointee) + "{}"
	default:
		return "new(" + f.Type(at, pointee) + ")"
	}
}
