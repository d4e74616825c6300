package retryerror

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/outcome"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// returnLastError mends a function that reports success when its attempts have run out.
func (f fixer) returnLastError() *edit.Fix {
	body, isLoop := f.loopBody()
	if !isLoop || f.Loop.Contains(f.Cause) {
		if fix := f.returnRetryError(); fix != nil {
			return fix
		}
		return f.returnWriteError()
	}
	a, ok := outcome.Follow(f.info, stmt.In(body), f.Site)
	ret, isReturn := f.Cause.Node().(*ast.ReturnStmt)
	if !ok || !isReturn || !edit.ReturnsError(f.info, f.Cause) || f.p.Enclosing(f.Loop) != f.p.Enclosing(f.Cause) {
		return nil
	}
	write := f.Site.Parent()
	err := stmt.ErrorOf(f.info, write.Node())
	if err == nil {
		return nil
	}
	ways := f.waysOn(a, body, err)
	if outer := f.returned(ret); outer != nil && outer != err && outer.Name() == err.Name() && !ways.overwritten && stmt.Declares(err, body) && len(ways.ignoring) == 0 {
		f.unshadow(body, err)
		if ways.doubtful {
			f.b.Unsafe("check that the error was not ignored on purpose")
		}
		return f.b.Done("Assign the " + err.Name() + " that is returned")
	}
	last := f.keepLastError(write, err, ret)
	for _, branch := range ways.unwritten {
		f.b.InsertBefore(branch, last+" = "+a.At[branch].Err.Name())
	}
	for _, branch := range ways.ignoring {
		f.b.InsertBefore(branch, last+" = nil")
	}
	loop := stmt.Holding(f.Loop)
	if ways.doubtful {
		f.b.Unsafe("check that the error was not ignored on purpose")
	}
	if f.inLoop(loop.Parent()) || stmt.Following(loop) != f.Cause && stmt.Interrupts(f.p, loop) {
		f.b.Unsafe("check that the new return may skip the work after it")
	}
	return f.b.Done("Return the last attempt's error")
}

// ways are how a loop goes on with an error.
type ways struct {
	// ignoring break on an error that they ask for by name, or on none; unwritten continue after a failed read.
	ignoring, unwritten []inspector.Cursor
	// doubtful says that it breaks on an error which may have been meant to be ignored.
	doubtful bool
	// overwritten says that a round may end with another error in the place of the write's.
	overwritten bool
}

func (f fixer) waysOn(a *outcome.Attempt, body inspector.Cursor, err *types.Var) ways {
	w := ways{overwritten: a.End.Kinds != 0 && a.End.Err != err}
	for branch, n := range stmt.Own[*ast.BranchStmt](body) {
		s := a.At[branch]
		if stmt.Target(f.info, branch) != f.Loop {
			continue
		}
		w.overwritten = w.overwritten || s.Written && s.Err != err
		switch {
		case n.Tok == token.CONTINUE && !s.Written && s.Err != nil && s.Kinds&outcome.Nil == 0:
			w.unwritten = append(w.unwritten, branch)
		case n.Tok != token.BREAK || s.Written && s.Kinds == outcome.Nil:
		case s.Kinds&(outcome.Other|a.Conflict()) == 0:
			w.ignoring = append(w.ignoring, branch)
		default:
			w.doubtful = true
		}
	}
	return w
}

func (f fixer) loopBody() (inspector.Cursor, bool) {
	if f.Loop.Valid() && f.Loop.Contains(f.Site) {
		switch f.Loop.Node().(type) {
		case *ast.ForStmt:
			return f.Loop.ChildAt(edge.ForStmt_Body, -1), true
		case *ast.RangeStmt:
			return f.Loop.ChildAt(edge.RangeStmt_Body, -1), true
		}
	}
	return inspector.Cursor{}, false
}

// returned returns the variable whose error ret returns, or nil.
func (f fixer) returned(ret *ast.ReturnStmt) *types.Var {
	if n := len(ret.Results); n > 0 {
		return stmt.Var(f.info, ret.Results[n-1])
	}
	results := edit.Results(f.info, f.Cause)
	return results.At(results.Len() - 1)
}

// unshadow turns each := that names err into =, and declares its other variables first.
func (f fixer) unshadow(body inspector.Cursor, err *types.Var) {
	for c, assign := range stmt.Own[*ast.AssignStmt](body) {
		if assign.Tok != token.DEFINE || stmt.ErrorOf(f.info, assign) != err {
			continue
		}
		for _, e := range assign.Lhs {
			if v := stmt.Var(f.info, e); v != nil && v != err && stmt.Declares(v, c) {
				if !stmt.Listed(c) && f.b.Lookup(c, v.Name()) != nil || f.uses(assign.Rhs, v.Name()) {
					f.b.Refuse()
				}
				f.b.InsertBefore(stmt.Holding(c), "var "+v.Name()+" "+f.b.Type(c, v.Type()))
			}
		}
		f.b.Replace(edit.Operator(assign), "=")
	}
}

// uses reports whether the expressions name a variable that a declaration before them would hide.
func (f fixer) uses(exprs []ast.Expr, name string) bool {
	return slices.ContainsFunc(exprs, func(e ast.Expr) bool {
		for n := range ast.Preorder(e) {
			if id, ok := n.(*ast.Ident); ok && id.Name == name {
				return true
			}
		}
		return false
	})
}

// keepLastError saves the error of each write in a new variable, whose name it
// returns, and has the function return that after the loop.
func (f fixer) keepLastError(write inspector.Cursor, err *types.Var, ret *ast.ReturnStmt) string {
	b, loop := f.b, stmt.Holding(f.Loop)
	last := b.Name(loop, "lastErr")
	b.InsertBefore(loop, "var "+last+" error")
	assign := write.Node().(*ast.AssignStmt)
	guard, inIf := write.Parent().Node().(*ast.IfStmt)
	switch {
	case !inIf:
		b.InsertAfter(write, last+" = "+err.Name())
	case assign.Tok == token.ASSIGN && stmt.Listed(write.Parent()):
		b.Replace(edit.Range(guard.Pos(), assign.Pos()), "")
		b.Replace(edit.Range(assign.End(), guard.Cond.Pos()), "\n"+last+" = "+err.Name()+"\nif ")
	case stmt.OnlyError(assign) && !stmt.Assigns(f.info, err, write.Parent().Child(guard.Body)):
		b.Replace(edit.Operator(assign), "=")
		for id, v := range stmt.Vars(f.info, write.Parent()) {
			if v == err {
				b.Replace(id.Node(), last)
			}
		}
	default:
		b.Refuse()
	}
	if next, _ := loop.NextSibling(); next == f.Cause && (f.returnsNil(next) || len(ret.Results) == 1 && f.returned(ret) == err) {
		b.Replace(ret.Results[0], last)
		return last
	}
	if stmt.Unlocks(f.p, loop) {
		b.Refuse()
	}
	b.InsertAfter(loop, "if "+last+" != nil {\n"+b.Return(loop, last)+"\n}")
	return last
}
