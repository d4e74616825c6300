package stmt

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
)

// Defined returns the variables on the left of a := or in a var statement, old and new.
func Defined(info *types.Info, c inspector.Cursor) (vars []*types.Var) {
	var names []ast.Expr
	switch n := c.Node().(type) {
	case *ast.AssignStmt:
		if n.Tok == token.DEFINE {
			names = n.Lhs
		}
	case *ast.DeclStmt:
		for _, spec := range Own[*ast.ValueSpec](c) {
			for _, name := range spec.Names {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		if v := Var(info, name); v != nil {
			vars = append(vars, v)
		}
	}
	return vars
}

// Redeclare adapts statements to new variables that a fix declares above them
// in their block: a := that would declare nothing new becomes =.
func Redeclare(b *edit.Builder, info *types.Info, stmts []inspector.Cursor, names []string) {
	for _, c := range stmts {
		vars := Defined(info, c)
		if len(vars) == 0 || slices.ContainsFunc(vars, func(v *types.Var) bool { return Declares(v, c) && !slices.Contains(names, v.Name()) }) {
			continue
		}
		if assign, ok := c.Node().(*ast.AssignStmt); ok {
			b.Replace(edit.Operator(assign), "=")
		} else if !Has[*ast.CallExpr](c) {
			b.Delete(c)
		}
	}
}

// InsertAfter puts lines right after an assignment. If that begins an if
// statement, it becomes a statement of its own. InsertAfter reports false if
// its variables would then hide others that are still in use.
func InsertAfter(b *edit.Builder, info *types.Info, c inspector.Cursor, lines string) bool {
	if Listed(c) {
		b.InsertAfter(c, lines)
		return true
	}
	holder := c.Parent()
	if c.ParentEdgeKind() != edge.IfStmt_Init || !Listed(holder) {
		return false
	}
	var names []string
	for _, v := range Defined(info, c) {
		hidden, _ := b.Lookup(holder, v.Name()).(*types.Var)
		switch {
		case hidden != nil && Declares(hidden, Before(holder)...) && OnlyError(c.Node().(*ast.AssignStmt)) && !blankIsNamed(b, c):
			b.Replace(edit.Operator(c.Node().(*ast.AssignStmt)), "=")
		case hidden != nil && !Declares(hidden, Before(holder)...) && Mentions(info, hidden, After(holder)...):
			return false
		}
		names = append(names, v.Name())
	}
	Redeclare(b, info, After(holder), names)
	b.Replace(edit.Range(holder.Node().Pos(), c.Node().Pos()), "")
	b.Replace(edit.Range(c.Node().End(), holder.Node().(*ast.IfStmt).Cond.Pos()), "\n"+strings.TrimSpace(lines+"\nif")+" ")
	return true
}

// blankIsNamed reports whether the fix has put a new name in the first place of an assignment.
func blankIsNamed(b *edit.Builder, c inspector.Cursor) bool {
	assign := c.Node().(*ast.AssignStmt)
	return len(assign.Lhs) > 1 && b.Text(assign.Lhs[0]) != "_"
}

// Negate returns the text of the opposite of a condition.
func Negate(b *edit.Builder, cond ast.Expr) string {
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return b.Text(ast.Unparen(e.X))
		}
	case *ast.BinaryExpr:
		opposite, ok := map[token.Token]string{token.EQL: " != ", token.NEQ: " == ", token.LSS: " >= ", token.GTR: " <= ", token.LEQ: " > ", token.GEQ: " < "}[e.Op]
		if ok {
			return b.Text(e.X) + opposite + b.Text(e.Y)
		}
		return "!(" + b.Text(e) + ")"
	}
	return "!" + b.Text(cond)
}
