package datapanic

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A test says how to check the extra result of an expression.
type test struct {
	// values and flags are wishes for the names of the two results. The first
	// flag is "ok" or "err".
	values, flags []string
	// leave returns the statements to run if it fails.
	leave func(at inspector.Cursor, flag string) string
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
func (r *rewrite) checked(at inspector.Cursor, text string, t test) {
	if r.isJumpedOver(stmt.Holding(at)) {
		r.Withhold(jumpedOver)
	}
	if statement := stmt.Holding(at); r.defines(at) {
		assign := at.Parent().Node().(*ast.AssignStmt)
		flag := r.flag(statement, statement, t.flags)
		check := fmt.Sprintf("if %s {\n%s\n}", t.failure(flag), t.leave(statement, flag))
		r.Replace(at.Node(), text)
		r.Insert(assign.Lhs[len(assign.Lhs)-1].End(), ", "+flag)
		if branch, ok := statement.Node().(*ast.IfStmt); ok {
			r.locals = append(r.locals, local{types.ExprString(assign.Lhs[0]), statement.Parent()})
			r.Replace(edit.Range(branch.Pos(), assign.Pos()), "")
			r.Replace(edit.Range(assign.End(), branch.Cond.Pos()), "\n"+check+"\nif ")
		} else {
			r.InsertAfter(statement, check)
		}
		return
	}
	statement, conjunct, ok := r.slot(at)
	if _, several := r.info.TypeOf(at.Node().(ast.Expr)).(*types.Tuple); several || !ok {
		r.Withhold(noRoom)
		return
	}
	from := statement
	if conjunct.Valid() {
		from = conjunct
	}
	passed, moved := r.overtaken(at, from), r.pkg.Of(at)
	if what := passed.Lasting(0, from); what != "" {
		r.Unsafe(fmt.Sprintf(runsEarlier, what))
	} else if len(passed.Loads) > 0 && moved.Lasting(effects.Exit|effects.Log, at) != "" {
		r.Unsafe(fmt.Sprintf(runsEarlier, "the calls to its left"))
	}
	value, flag := r.local(statement, from, t.values...), r.flag(statement, from, t.flags)
	lines := fmt.Sprintf("%s, %s := %s\nif %s {\n%s\n}", value, flag, text, t.failure(flag), t.leave(from, flag))
	r.Replace(at.Node(), value)
	r.reuse(at, blockOf(statement, from), value)
	if conjunct.Valid() {
		r.nest(statement, conjunct, lines)
	} else {
		r.InsertBefore(statement, lines)
	}
}

// isJumpedOver reports whether a goto leads from above a statement to a later one of its block.
func (x *fixer) isJumpedOver(statement inspector.Cursor) bool {
	for _, earlier := range stmt.Before(statement) {
		for jump, branch := range stmt.Own[*ast.BranchStmt](earlier) {
			if branch.Tok == token.GOTO && slices.Contains(stmt.After(statement), stmt.Target(x.info, jump)) {
				return true
			}
		}
	}
	return false
}

// defines reports whether at is the whole right side of a := that declares all on its left.
// That is a statement, or begins an if and has names that the block can spare.
func (r *rewrite) defines(at inspector.Cursor) bool {
	assign, ok := at.Parent().Node().(*ast.AssignStmt)
	return ok && assign.Tok == token.DEFINE && len(assign.Rhs) == 1 &&
		!slices.ContainsFunc(assign.Lhs, func(e ast.Expr) bool { return r.info.Uses[e.(*ast.Ident)] != nil }) &&
		(stmt.Listed(at.Parent()) || r.mayLeaveIf(at.Parent()))
}

// mayLeaveIf reports whether the one variable of an if's first statement can be declared before the if.
func (r *rewrite) mayLeaveIf(init inspector.Cursor) bool {
	branch, names := init.Parent(), init.Node().(*ast.AssignStmt).Lhs
	if init.ParentEdgeKind() != edge.IfStmt_Init || !stmt.Listed(branch) || len(names) != 1 {
		return false
	}
	name := names[0].(*ast.Ident).Name
	return name != "_" && name != "err" && name != "ok" && r.Lookup(branch, name) == nil && !r.declares(branch.Parent(), name) &&
		!slices.ContainsFunc(r.mentions(branch.Parent(), branch, name), func(at inspector.Cursor) bool { return !branch.Contains(at) })
}

// slot returns the statement before which the expression at can be evaluated.
// If that depends on the first tests of an if, it also returns the one that holds at.
func (r *rewrite) slot(at inspector.Cursor) (statement, conjunct inspector.Cursor, ok bool) {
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
func (r *rewrite) nest(statement, conjunct inspector.Cursor, lines string) {
	and := conjunct.Parent().Node().(*ast.BinaryExpr)
	between := edit.Range(and.X.End(), and.Y.Pos())
	if r.nested[and] == "" {
		if r.Comments(between) != "" {
			r.Withhold(noRoom)
		}
		r.Insert(statement.Node().End(), "\n}")
	}
	r.nested[and] += lines + "\n"
	r.Replace(between, " {\n"+r.nested[and]+"if ")
}

// overtaken returns the effect of the calls and receives that stay, which at passes on its way to the front of from.
func (r *rewrite) overtaken(at, from inspector.Cursor) effects.Effect {
	return r.pkg.OfInstrs(r.pkg.Around(at), func(instr ir.Instr) bool {
		_, isCall := instr.(*ir.Call)
		_, receives := instr.(*ir.Receive)
		return (isCall || receives) && effects.In(instr, from) && instr.Syntax().End() <= at.Node().Pos() && !r.crashes[instr.Syntax()]
	})
}

func hasCall(info *types.Info, e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		if call, ok := n.(*ast.CallExpr); ok && !info.Types[call.Fun].IsType() && !info.Types[call.Fun].IsBuiltin() {
			return true
		}
	}
	return false
}
