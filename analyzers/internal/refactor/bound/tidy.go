package bound

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/outcome"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// tidy drops the tests that no longer decide anything:
//
//	if apierrors.IsConflict(err) {
//		return err // was continue
//	}
//	return err
func (r *rewrite) tidy() {
	var tests []inspector.Cursor
	for _, top := range r.round[:r.dropTail()] {
		for c := range stmt.Own[*ast.IfStmt](top) {
			if stmt.Listed(c) {
				tests = append(tests, c)
			}
		}
	}
	for _, c := range slices.Backward(tests) {
		s := c.Node().(*ast.IfStmt)
		init, _ := s.Init.(*ast.AssignStmt)
		// The end of the loop's body returns the error that this if declares.
		needed := init != nil && slices.Contains(r.round, c) && r.loopsAtEnd() && r.End.Err != nil && stmt.Declares(r.End.Err, c.Child(init))
		idle := r.decidesNothing(c) && (s.Init == nil || init != nil && (init.Tok == token.ASSIGN || needed))
		switch {
		case idle && needed && len(init.Lhs) == 1 && len(r.staying(stmt.After(c))) == 0 && r.end == "return "+r.End.Err.Name():
			r.b.Replace(s, r.b.Comments(s)+"return "+r.b.Text(init.Rhs[0]))
			r.end = ""
		case idle && init != nil:
			r.b.Replace(s, r.b.Comments(edit.Range(init.End(), s.End()))+r.hoist(c, init))
		case idle && r.b.Comments(s) != "":
			r.b.Replace(s, strings.TrimSpace(r.b.Comments(s)))
			r.deleted = append(r.deleted, c)
		case idle:
			r.delete(c)
		case needed:
			r.b.Replace(edit.Range(s.Pos(), s.Cond.Pos()), r.hoist(c, init)+"\nif ")
		}
	}
}

// dropTail replaces the last statements of the round by one return, if they
// return the write's error whatever it is. It returns how many are left to tidy.
func (r *rewrite) dropTail() int {
	i := slices.IndexFunc(r.round, func(c inspector.Cursor) bool { return c.Contains(r.write) })
	write := r.write.Parent()
	assign, ok := write.Node().(*ast.AssignStmt)
	err, tail := stmt.ErrorOf(r.info, write.Node()), r.round[i:]
	if !ok || write != tail[0] && write.Parent() != tail[0] || !stmt.Listed(tail[0]) || !stmt.OnlyError(assign) ||
		r.End.Kinds != 0 && !r.meansError(r.end, r.End, err) || !r.passOn(tail, err) {
		return len(r.round)
	}
	whole := edit.Range(tail[0].Node().Pos(), r.b.Lines(tail[0], tail[len(tail)-1]).End())
	text := r.b.Comments(edit.Range(assign.End(), whole.End()))
	switch {
	case len(assign.Lhs) == 1 && stmt.Declares(err, write):
		text += "return " + r.b.Text(r.write.Node())
	case write == tail[0]:
		text += r.b.Text(assign) + "\nreturn " + err.Name()
	default:
		text += r.hoist(tail[0], assign) + "\nreturn " + err.Name()
	}
	r.b.Replace(whole, text)
	r.end = ""
	return i
}

// passOn reports whether the statements only write, test err, and return it.
func (r *rewrite) passOn(stmts []inspector.Cursor, err *types.Var) bool {
	for _, top := range stmts {
		for c, n := range stmt.Own[ast.Stmt](top) {
			switch n := n.(type) {
			case *ast.BlockStmt, *ast.SwitchStmt, *ast.CaseClause, *ast.IfStmt:
				for part := range c.Children() {
					if _, isTest := part.Node().(ast.Expr); isTest && !r.OnlyTests(part) {
						return false
					}
				}
			default:
				if n != r.write.Parent().Node() && !slices.Contains(r.deleted, c) && !r.meansError(r.becomes[c], r.At[c], err) {
					return false
				}
			}
		}
	}
	return true
}

// meansError reports whether a return statement's text returns err in a given state.
func (r *rewrite) meansError(text string, s outcome.State, err *types.Var) bool {
	return s.Err == err && (text == "return "+err.Name() || text == "return nil" && s.Kinds == outcome.Nil)
}

func (r *rewrite) delete(c inspector.Cursor) {
	r.b.Delete(c)
	r.deleted = append(r.deleted, c)
}

func (r *rewrite) staying(stmts []inspector.Cursor) []inspector.Cursor {
	return slices.DeleteFunc(stmts, func(c inspector.Cursor) bool { return slices.Contains(r.deleted, c) })
}

// decidesNothing reports whether the closure does the same whether or not it enters an if.
func (r *rewrite) decidesNothing(c inspector.Cursor) bool {
	s := c.Node().(*ast.IfStmt)
	body := r.staying(stmt.In(c.Child(s.Body)))
	if s.Else != nil || !r.OnlyTests(c.Child(s.Cond)) || len(body) > 1 {
		return false
	}
	if len(body) == 0 {
		return true
	}
	state := r.At[body[0]]
	otherwise := r.returnAfter(c, state)
	return otherwise != "" && (otherwise == r.becomes[body[0]] ||
		state.Err != nil && state.Kinds == outcome.Nil && r.becomes[body[0]] == "return nil" && otherwise == "return "+state.Err.Name())
}

// returnAfter returns the return statement that comes right after c in a given state, or "".
func (r *rewrite) returnAfter(c inspector.Cursor, state outcome.State) string {
	rest := r.staying(stmt.After(c))
	if len(rest) == 0 {
		if slices.Contains(r.round, c) {
			return r.end
		}
		return ""
	}
	if guard, ok := rest[0].Node().(*ast.IfStmt); ok && guard.Init == nil && len(guard.Body.List) > 0 &&
		stmt.Guards(r.info, guard, state.Err) && state.Kinds&outcome.Nil == 0 {
		return r.becomes[stmt.In(rest[0].Child(guard.Body))[0]]
	}
	return r.becomes[rest[0]]
}

// hoist returns the init statement of an if as a statement of its own.
func (r *rewrite) hoist(c inspector.Cursor, init *ast.AssignStmt) string {
	if init.Tok == token.DEFINE {
		for _, e := range init.Lhs {
			v := stmt.Var(r.info, e)
			if v == nil {
				continue
			}
			outer, _ := r.b.Lookup(c, v.Name()).(*types.Var)
			switch {
			case outer == nil:
			case stmt.Mentions(r.info, outer, stmt.After(c)...):
				r.b.Refuse()
			case stmt.Declares(outer, r.round...) && stmt.OnlyError(init):
				r.b.Replace(edit.Operator(init), "=")
			}
		}
	}
	return r.b.Text(init)
}
