package datapanic

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A test says how to check the extra result of an expression.
type test struct {
	// values and flags are wishes for the names of the two results. The first
	// flag is "ok" or "err".
	values, flags []string
	// leave returns the statements to run if it fails.
	leave func(at inspector.Cursor, flag string) (string, bool)
}

func (t test) failure(flag string) string {
	if t.flags[0] == "ok" {
		return "!" + flag
	}
	return flag + " != nil"
}

// checked replaces the expression at by text, which has one more result, and tests that:
//
//	v := f(x)        v, err := g(x)        use(f(x))        v, err := g(x)
//	                 if err != nil {...}                    if err != nil {...}
//	                                                        use(v)
func (m *mend) checked(at inspector.Cursor, text string, t test) bool {
	if statement := at.Parent(); m.defines(at) {
		assign := statement.Node().(*ast.AssignStmt)
		flag := m.flag(statement, statement, t.flags)
		exit, ok := t.leave(statement, flag)
		m.Replace(at.Node(), text)
		m.Insert(assign.Lhs[len(assign.Lhs)-1].End(), ", "+flag)
		m.InsertAfter(statement, fmt.Sprintf("if %s {\n%s\n}", t.failure(flag), exit))
		return ok
	}
	if _, several := m.info.TypeOf(at.Node().(ast.Expr)).(*types.Tuple); several {
		return false
	}
	statement, conjunct, ok := m.slot(at)
	if !ok {
		return false
	}
	from := statement
	if conjunct.Valid() {
		from = conjunct
	}
	if m.overtakes(at, from) {
		m.Unsafe("check that the moved expression may run before the calls to its left")
	}
	value, flag := m.local(statement, from, t.values...), m.flag(statement, from, t.flags)
	exit, ok := t.leave(from, flag)
	m.Replace(at.Node(), value)
	lines := fmt.Sprintf("%s, %s := %s\nif %s {\n%s\n}", value, flag, text, t.failure(flag), exit)
	if !conjunct.Valid() {
		m.InsertBefore(statement, lines)
		return ok
	}
	return m.nest(statement, conjunct, lines) && ok
}

// defines reports whether at is the whole right side of a := that declares all on its left.
func (m *mend) defines(at inspector.Cursor) bool {
	assign, ok := at.Parent().Node().(*ast.AssignStmt)
	return ok && assign.Tok == token.DEFINE && len(assign.Rhs) == 1 && stmt.Listed(at.Parent()) &&
		!slices.ContainsFunc(assign.Lhs, func(e ast.Expr) bool { return m.info.Uses[e.(*ast.Ident)] != nil })
}

// slot returns the statement before which the expression at can be evaluated.
// If that depends on the first tests of an if, it also returns the one that holds at.
func (m *mend) slot(at inspector.Cursor) (statement, conjunct inspector.Cursor, ok bool) {
	for ; !stmt.Listed(at); at = at.Parent() {
		parent := at.Parent()
		switch at.ParentEdgeKind() {
		case edge.BinaryExpr_Y:
			switch op := parent.Node().(*ast.BinaryExpr).Op; op {
			case token.LAND:
				statement, ok = splittable(parent)
				return statement, at, ok
			case token.LOR:
				return statement, conjunct, false
			}
		case edge.IfStmt_Cond:
			if parent.Node().(*ast.IfStmt).Init != nil {
				return statement, conjunct, false
			}
		case edge.SwitchStmt_Tag:
			if parent.Node().(*ast.SwitchStmt).Init != nil {
				return statement, conjunct, false
			}
		case edge.GenDecl_Specs:
			if at.ParentEdgeIndex() > 0 {
				return statement, conjunct, false
			}
		case edge.IfStmt_Else, edge.ForStmt_Cond, edge.ForStmt_Post, edge.CaseClause_List, edge.CommClause_Comm,
			edge.LabeledStmt_Stmt, edge.TypeSwitchStmt_Assign, edge.RangeStmt_Key, edge.RangeStmt_Value:
			return statement, conjunct, false
		}
	}
	return at, conjunct, true
}

// splittable returns the if statement, without an else, whose condition is the
// chain of && that and is in.
func splittable(and inspector.Cursor) (inspector.Cursor, bool) {
	for and.ParentEdgeKind() == edge.BinaryExpr_X && and.Parent().Node().(*ast.BinaryExpr).Op == token.LAND {
		and = and.Parent()
	}
	statement := and.Parent()
	return statement, and.ParentEdgeKind() == edge.IfStmt_Cond && statement.Node().(*ast.IfStmt).Else == nil
}

// nest puts lines between two tests of an if statement:
//
//	if a && b {...}        if a {
//	                           lines
//	                           if b {...}
//	                       }
func (m *mend) nest(statement, conjunct inspector.Cursor, lines string) bool {
	if m.nested[statement.Node()] {
		return false
	}
	m.nested[statement.Node()] = true
	and := conjunct.Parent().Node().(*ast.BinaryExpr)
	between := edit.Range(and.X.End(), and.Y.Pos())
	if hasComment(m.Text(between)) {
		return false
	}
	m.Replace(between, " {\n"+lines+"\nif ")
	m.Insert(statement.Node().End(), "\n}")
	return true
}

func hasComment(text string) bool { return slices.Contains([]byte(text), '/') }

// overtakes reports whether moving at to the front of from passes a call that stays.
func (m *mend) overtakes(at, from inspector.Cursor) bool {
	passes := false
	from.Inspect([]ast.Node{(*ast.CallExpr)(nil)}, func(each inspector.Cursor) bool {
		call := each.Node().(*ast.CallExpr)
		if call.Pos() >= at.Node().Pos() || m.mendable[call] {
			return false
		}
		passes = passes || call.End() <= at.Node().Pos() && hasCall(m.info, call)
		return true
	})
	return passes
}

func hasCall(info *types.Info, e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		if call, ok := n.(*ast.CallExpr); ok && !info.Types[call.Fun].IsType() && !info.Types[call.Fun].IsBuiltin() {
			return true
		}
	}
	return false
}

func sameFile(a, b inspector.Cursor) bool {
	for file := range a.Enclosing((*ast.File)(nil)) {
		return file.Contains(b)
	}
	return false
}
