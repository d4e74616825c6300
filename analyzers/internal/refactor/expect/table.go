package expect

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A Case is a run for one row of a table.
type Case struct {
	Run
	// Row is nil for a test that has no table.
	Row *ast.CompositeLit
}

// value returns what e stands for in this case, or nil for a column that the row leaves out.
func (c Case) value(e ast.Expr) ast.Expr {
	switch e := access.Bare(c.tests.pkg.Info, e).(type) {
	case *ast.Ident:
		// Inside the row, such a variable is another row that this one borrows from.
		if c.Row != nil && (e.Pos() < c.Row.Pos() || c.Row.End() <= e.Pos()) && c.tests.structOf(e) == c.tests.structOf(c.Row) {
			return c.Row
		}
	case *ast.StarExpr:
		return c.value(e.X)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return c.value(e.X)
		}
	case *ast.SelectorExpr:
		switch outer := c.value(e.X).(type) {
		case nil:
			return nil
		case *ast.CompositeLit:
			if inner := Field(c.tests.pkg.Info, outer, e.Sel.Name); inner != nil {
				return c.value(inner)
			}
			return nil
		}
	case *ast.CallExpr:
		if c.tests.pkg.Info.Types[e.Fun].IsBuiltin() && types.ExprString(e.Fun) == "len" {
			return c.value(e.Args[0]) // it is zero if that is
		}
	}
	return access.Bare(c.tests.pkg.Info, e)
}

// Field returns what a literal of a struct gives to a field, or nil.
func Field(info *types.Info, literal *ast.CompositeLit, name string) ast.Expr {
	fields, _ := info.TypeOf(literal).Underlying().(*types.Struct)
	for i, elt := range literal.Elts {
		if pair, keyed := elt.(*ast.KeyValueExpr); keyed && types.ExprString(pair.Key) == name {
			return pair.Value
		} else if !keyed && fields != nil && fields.Field(i).Name() == name {
			return elt
		}
	}
	return nil
}

// isZero reports whether e is known to be a zero value in this case. It may be nil.
func (c Case) isZero(e ast.Expr) bool {
	if e != nil {
		e = c.value(e)
	}
	switch e := e.(type) {
	case nil:
		return true
	case *ast.KeyValueExpr:
		return c.isZero(e.Value)
	case *ast.CompositeLit:
		return e != c.Row && !slices.ContainsFunc(e.Elts, func(elt ast.Expr) bool { return !c.isZero(elt) })
	}
	known := c.tests.pkg.Info.Types[e]
	return known.IsNil() || known.Value != nil && slices.Contains([]string{"0", `""`, "false"}, known.Value.ExactString())
}

// decides returns the truth of a condition on the row. It is nil for any other.
func (c Case) decides(cond ast.Expr) constant.Value {
	switch cond := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		if inner := c.decides(cond.X); inner != nil {
			return constant.MakeBool(!constant.BoolVal(inner))
		}
	case *ast.BinaryExpr:
		if cond.Op == token.LAND || cond.Op == token.LOR {
			x, y, enough := c.decides(cond.X), c.decides(cond.Y), constant.MakeBool(cond.Op == token.LOR)
			if x == enough || y == enough {
				return enough
			} else if x == y {
				return x
			}
		} else if c.isColumn(cond.X) && c.isZero(cond.Y) {
			return constant.MakeBool(c.isZero(cond.X) == (cond.Op == token.EQL))
		}
	default:
		if c.isColumn(cond) {
			return constant.MakeBool(!c.isZero(cond))
		}
	}
	return nil
}

func (c Case) isColumn(e ast.Expr) bool { return c.value(e) != access.Bare(c.tests.pkg.Info, e) }

// reaches reports whether the row lets the test get to a place.
func (c Case) reaches(at inspector.Cursor) bool {
	for around := range at.Enclosing() {
		if kind := around.ParentEdgeKind(); kind == edge.IfStmt_Body || kind == edge.IfStmt_Else {
			if c.decides(around.Parent().Node().(*ast.IfStmt).Cond) == constant.MakeBool(kind == edge.IfStmt_Else) {
				return false
			}
		}
		if stmt.Listed(around) && slices.ContainsFunc(stmt.Before(around), c.leaves) {
			return false
		}
	}
	return true
}

// leaves reports whether a statement is an if by which the row ends.
func (c Case) leaves(at inspector.Cursor) bool {
	guard, ok := at.Node().(*ast.IfStmt)
	if !ok {
		return false
	}
	switch stmt.Last(guard.Body).(type) {
	case *ast.ReturnStmt, *ast.BranchStmt:
		return c.decides(guard.Cond) == constant.MakeBool(true)
	}
	return false
}

// Words returns the text of the value that is wanted, and the strings that name or describe the row.
func (c Case) Words(want Want) (words string) {
	if want.Value != nil {
		words = types.ExprString(want.Value)
	}
	if c.Row == nil {
		return words
	}
	for _, elt := range c.Row.Elts {
		if pair, keyed := elt.(*ast.KeyValueExpr); keyed {
			elt = pair.Value
		}
		if text, ok := elt.(*ast.BasicLit); ok {
			words += text.Value
		}
	}
	return words
}
