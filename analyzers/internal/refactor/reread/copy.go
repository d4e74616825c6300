package reread

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// copy returns the text of steps that stay where they are, for the place just before at.
func (r *rewrite) copy(steps []*step, at inspector.Cursor) (text string) {
	copied := nodesOf(slices.DeleteFunc(slices.Clone(steps), r.isLogLine))
	for i, c := range copied {
		if len(stmt.Exits(r.info, c)) > 0 || isCondition(c) {
			r.checkCopiedExit(at)
			r.checkGuardErrors(c)
		}
		code := c
		if isCondition(c) {
			code = r.withoutReadTest(c)
		}
		if !r.canCopy(code, at, copied[:i]) {
			r.withhold(entangled, r.object.text)
		}
		if isCondition(c) {
			text += r.copyCondition(c, code, at)
			continue
		}
		scratch := r.spell(c, at, afterGuard)
		shared := func(v *types.Var) bool {
			return !kube.IsError(v.Type()) && (!stmt.Declares(v, copied...) || r.usedElsewhere(v, copied) || stmt.Mentions(r.info, v, r.Stmts...))
		}
		if slices.ContainsFunc(stmt.Defined(r.info, c), shared) {
			r.assignInstead(scratch, c)
		}
		if r.own != nil && r.leadsToWrite(r.own) {
			r.shareError(scratch, c, at)
		} else {
			r.keepErrorsApart(scratch, c, copied[:i])
		}
		text += scratch.Text(c.Node()) + "\n"
	}
	return text
}

// canCopy reports whether c means the same just before at, after the copies of earlier code.
// An error that those do not set must not come from the read, nor give way to the write's.
func (r *rewrite) canCopy(c, at inspector.Cursor, earlier []inspector.Cursor) bool {
	return r.meansTheSame(c, at, earlier) && !slices.ContainsFunc(stmt.FreeErrors(r.info, c), func(err *types.Var) bool {
		return !r.setsError(earlier, err) && (err == r.readError() || r.b.Lookup(at, err.Name()) != err || stmt.Assigns(r.info, err, r.Stmts...))
	})
}

// setsError reports whether the copy of one of the statements declares err for those that follow.
func (r *rewrite) setsError(nodes []inspector.Cursor, err *types.Var) bool {
	return slices.ContainsFunc(nodes, func(c inspector.Cursor) bool {
		return stmt.ErrorOf(r.info, c.Node()) == err || slices.Contains(stmt.Defined(r.info, c), err)
	})
}

// shareError has a copy that comes before the write use the attempt's error of the same name, which it must not hide.
func (r *rewrite) shareError(b *edit.Builder, c, at inspector.Cursor) {
	err := stmt.ErrorOf(r.info, c.Node())
	if err == nil {
		return
	}
	there, _ := r.b.Lookup(at, err.Name()).(*types.Var)
	switch assign := c.Node().(*ast.AssignStmt); {
	case there == nil || !stmt.Assigns(r.info, there, r.Stmts...):
		if stmt.OnlyError(assign) {
			b.Replace(edit.Operator(assign), ":=")
		}
	case stmt.OnlyError(assign):
		b.Replace(edit.Operator(assign), "=")
	case !stmt.Declares(there, stmt.Before(at)...) && b.Text(edit.Operator(assign)) != "=":
		r.withhold(entangled, r.object.text)
	}
}

// keepErrorsApart has a copy that comes after the write declare the errors that it sets, as the write's must outlast it.
func (r *rewrite) keepErrorsApart(b *edit.Builder, c inspector.Cursor, earlier []inspector.Cursor) {
	head := stmt.Head(c)
	own := stmt.ErrorOf(r.info, head.Node())
	if own != nil && !r.setsError(earlier, own) {
		if assign := head.Node().(*ast.AssignStmt); stmt.OnlyError(assign) {
			b.Replace(edit.Operator(assign), ":=")
		} else if b.Text(edit.Operator(assign)) == "=" {
			r.withhold(entangled, r.object.text)
		}
	}
	for target := range stmt.Targets(c) {
		if v := stmt.Var(r.info, target); v != nil && kube.IsError(v.Type()) && v != own && !stmt.Declares(v, c) && !r.setsError(earlier, v) {
			r.withhold(entangled, r.object.text)
		}
	}
}

// hides reports whether a copy of the steps would capture a variable that the statements after it use.
func (r *rewrite) hides(steps []*step, rest ...inspector.Cursor) bool {
	for _, c := range nodesOf(steps) {
		for _, v := range append(stmt.Defined(r.info, c), stmt.ErrorOf(r.info, c.Node())) {
			if v == nil || len(rest) == 0 {
				continue
			}
			there, _ := r.b.Lookup(rest[0], v.Name()).(*types.Var)
			if there != nil && (there != v || kube.IsError(v.Type())) && stmt.Mentions(r.info, there, rest...) {
				return true
			}
		}
	}
	return false
}

// withoutReadTest returns x for `err == nil && x`, where err is that of the read. A new read is used only if it succeeds.
func (r *rewrite) withoutReadTest(cond inspector.Cursor) inspector.Cursor {
	and, ok := cond.Node().(*ast.BinaryExpr)
	if ok && and.Op == token.LAND && stmt.IsNilTest(r.info, and.X, r.readError()) && !stmt.Assigns(r.info, r.readError(), nodesOf(r.region)...) {
		return cond.Child(and.Y)
	}
	return cond
}

// copyCondition returns a guard that ends the retry unless the part of a condition around it still holds.
func (r *rewrite) copyCondition(cond, part, at inspector.Cursor) string {
	scratch := r.editor.Fix(cond)
	r.rename(scratch, part)
	fails := scratch.Text(part.Node())
	if cond.Parent().ChildAt(edge.IfStmt_Body, -1).Contains(r.anchor) {
		fails = stmt.Negate(scratch, part.Node().(ast.Expr))
	}
	x, c := r.skipRetry(cond, at)
	return "if " + fails + " {\n" + r.text(x, scratch, c, at) + "\n}\n"
}

// checkCopiedExit makes sure that a guard can end the retry from just before at.
func (r *rewrite) checkCopiedExit(at inspector.Cursor) {
	if r.RetriesAnyError() || r.Form != attempt.Closure && len(r.Pkg.Pending(r.anchor)) > 0 || r.holdsSomething(at) {
		r.withhold(noWayOut, r.object.text)
	}
	r.b.Unsafe(r.newFailure())
}

// holdsSomething reports whether a return just before at would skip a release.
func (r *rewrite) holdsSomething(at inspector.Cursor) bool {
	for c := range stmt.Preceding(at) {
		return r.Holds(c) && len(r.Pkg.Pending(c)) > 0
	}
	return false
}
