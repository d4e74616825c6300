package reread

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// replayedPart returns the condition of a guard, whose body only matters if it
// leaves, and any other statement or condition as a whole.
func (j *job) replayedPart(c inspector.Cursor) inspector.Cursor {
	if guard, ok := c.Node().(*ast.IfStmt); ok && guard.Init == nil && guard.Else == nil {
		switch stmt.Last(guard.Body).(type) {
		case *ast.ReturnStmt, *ast.BranchStmt:
			return c.ChildAt(edge.IfStmt_Cond, -1)
		}
	}
	return c
}

func (j *job) replayable(c inspector.Cursor) bool {
	part := j.replayedPart(c)
	_, isStatement := part.Node().(ast.Stmt)
	return (isStatement || part.ParentEdgeKind() == edge.IfStmt_Cond) && j.effectsOf(part).risk != once
}

// replay returns the lines that do for a fresh object what the replayed
// statements and conditions did for the first. Tests with one outcome are joined.
func (r *rewrite) replay() string {
	var text, conds, body string
	flush := func() {
		if conds != "" {
			text, conds = text+"\nif "+conds+" {\n"+body+"\n}", ""
		}
	}
	if len(r.work) > 0 {
		generation := r.meta(r.root.Name(), "Generation")
		conds, body = generation+" != "+r.take("generation", generation), r.outdated()
	}
	for _, c := range r.replayed {
		if !r.meansTheSame(r.replayedPart(c), r.replayed) {
			r.b.Refuse()
		}
		switch cond, leave := r.retest(c); {
		case cond == "":
			flush()
			text += "\n" + r.copyOf(c)
		case conds != "" && leave == body:
			conds += " || " + cond
		default:
			flush()
			conds, body = cond, leave
		}
	}
	flush()
	return text
}

// retest returns the condition on which a fresh object would not have got past
// a guard or into an if statement, and what then to do. Both are empty if c is neither.
func (r *rewrite) retest(c inspector.Cursor) (cond, leave string) {
	part := r.replayedPart(c)
	switch test, _ := part.Node().(ast.Expr); {
	case test == nil:
		return "", ""
	case part != c:
		return r.b.Text(test), r.leaveLikeGuard(c)
	case c.Parent().ChildAt(edge.IfStmt_Body, -1).Contains(r.anchor):
		return negate(r.b, test), r.leavePast(c.Parent())
	default:
		return r.b.Text(test), r.outdated()
	}
}

// copyOf returns a statement as it reads in the attempt, where it assigns what it declared.
func (r *rewrite) copyOf(c inspector.Cursor) string {
	scratch := r.editor.Fix(c)
	for _, exit := range stmt.Exits(r.info, c) {
		scratch.Replace(exit.Node(), r.leaveOrFail(exit))
	}
	vars := r.definedBy(c)
	for _, v := range vars {
		if there := r.b.Lookup(r.point, v.Name()); there != v && (there == nil || !kube.IsError(v.Type())) {
			r.b.Refuse()
		}
	}
	switch s := c.Node().(type) {
	case *ast.AssignStmt:
		if s.Tok == token.DEFINE {
			scratch.Replace(edit.Operator(s), "=")
		}
	case *ast.DeclStmt:
		if len(vars) != 1 || stmt.Has[*ast.ValueSpec](c) && len(s.Decl.(*ast.GenDecl).Specs[0].(*ast.ValueSpec).Values) > 0 {
			r.b.Refuse()
			return ""
		}
		return vars[0].Name() + " = " + r.b.Zero(r.point, vars[0].Type())
	}
	return scratch.Text(c.Node())
}

// leaveLikeGuard returns the statements that end the retry as a guard would have ended the function.
func (r *rewrite) leaveLikeGuard(guard inspector.Cursor) string {
	body := stmt.In(guard.ChildAt(edge.IfStmt_Body, -1))
	exit := body[len(body)-1]
	if slices.ContainsFunc(body[:len(body)-1], func(c inspector.Cursor) bool { return r.reports(c) == nil }) ||
		r.effectsOf(exit).risk == once || !r.meansTheSame(exit, r.replayed) {
		return r.outdated()
	}
	return r.leaveOrFail(exit)
}

// leavePast returns the statements that end the retry as if the function had
// not entered the if statement around it.
func (r *rewrite) leavePast(around inspector.Cursor) string {
	if !r.closure || around.Node().(*ast.IfStmt).Else != nil {
		return r.outdated()
	}
	around = stmt.Holding(around)
	success, _ := r.outcomes()
	way, returned := r.exitAfter(around)
	err, last := r.receipt()
	if way != "" && way == success && (returned == nil || stmt.IsNil(r.info, returned)) || err != nil && stmt.Following(last) == stmt.Following(around) {
		return r.finish("true", "nil")
	}
	return r.outdated()
}

// leaveOrFail is like [rewrite.leave], but ends the retry with an error if nothing else will do.
func (r *rewrite) leaveOrFail(exit inspector.Cursor) string {
	if !r.closure && stmt.Unlocks(r.p, r.anchor) {
		return r.outdated()
	}
	if text, ok := r.leave(exit); ok {
		return text
	}
	if err := r.failure(exit); err != nil {
		return r.giveUp(r.b.Text(err))
	}
	return r.outdated()
}

func (r *rewrite) outdated() string {
	return r.giveUp(r.errorAbout(r.root.Name(), "has changed, and the update no longer applies"))
}

func negate(b *edit.Builder, e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return b.Text(ast.Unparen(e.X))
		}
	case *ast.BinaryExpr:
		switch e.Op {
		case token.EQL:
			return b.Text(e.X) + " != " + b.Text(e.Y)
		case token.NEQ:
			return b.Text(e.X) + " == " + b.Text(e.Y)
		}
		return "!(" + b.Text(e) + ")"
	}
	return "!" + b.Text(e)
}
