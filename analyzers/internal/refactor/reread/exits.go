package reread

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// An exit is how a function goes on without doing anything more: "continue",
// or "return" with the text of the results before the error.
type exit string

// exitOf returns the exit that a statement takes and the error it returns, if any.
func (j *job) exitOf(n ast.Node) (exit, ast.Expr) {
	switch n := n.(type) {
	case *ast.BranchStmt:
		if n.Tok == token.CONTINUE && n.Label == nil {
			return "continue", nil
		}
	case *ast.ReturnStmt:
		results := j.fn.Sig.Results()
		if len(n.Results) != results.Len() {
			return "", nil
		}
		text, others, err := "return", n.Results, ast.Expr(nil)
		if last := len(others) - 1; last >= 0 && kube.IsError(results.At(last).Type()) {
			others, err = others[:last], others[last]
		}
		for _, e := range others {
			text += " " + j.editor.Fix(j.anchor).Text(e)
		}
		return exit(text), err
	}
	return "", nil
}

// exitAfter returns the exit that comes next after c.
func (j *job) exitAfter(c inspector.Cursor) (exit, ast.Expr) {
	next := stmt.Following(c)
	switch next.ParentEdgeKind() {
	case edge.FuncDecl_Body, edge.FuncLit_Body:
		return "return", nil
	case edge.ForStmt_Body, edge.RangeStmt_Body:
		return "continue", nil
	}
	return j.exitOf(next.Node())
}

// runs reports whether e is the call that runs the closure.
func (j *job) runs(e ast.Expr) bool {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	return ok && (j.runner != j.anchor || call == j.retry.Parent().Node())
}

// receipt returns the variable that receives the error of the closure's retry,
// and the `if err != nil` that follows, or else the statement that sets it.
// The variable is nil if the runner does anything else.
func (j *job) receipt() (err *types.Var, last inspector.Cursor) {
	assign, ok := header(j.runner).Node().(*ast.AssignStmt)
	if !ok || !j.runs(assign.Rhs[0]) {
		return nil, j.runner
	}
	err = stmt.ErrorOf(j.info, assign)
	if header(j.runner) != j.runner && !stmt.Guards(j.info, j.runner.Node(), err) {
		return nil, j.runner
	}
	if guarded := j.guarded(j.runner); guarded != nil {
		return err, guarded[len(guarded)-1]
	}
	return err, j.runner
}

// outcomes returns how the function goes on when the closure's retry succeeds
// and when it fails. Each is empty if there is more to do, or the error is lost.
func (j *job) outcomes() (success, failure exit) {
	if way, err := j.exitOf(j.runner.Node()); err != nil && j.runs(err) {
		return way, way
	}
	err, last := j.receipt()
	if err == nil {
		return "", ""
	}
	way, returned := j.exitAfter(last)
	passedOn := returned != nil && stmt.Var(j.info, returned) == err
	if passedOn || returned == nil || stmt.IsNil(j.info, returned) {
		success = way
	}
	guard, ok := last.Node().(*ast.IfStmt)
	if !ok && passedOn {
		return success, way
	}
	if ok && len(stmt.Exits(j.info, last)) == 1 {
		if way, returned := j.exitOf(stmt.Last(guard.Body)); returned != nil && j.fails(returned, err) {
			failure = way
		}
	}
	return success, failure
}

// fails reports whether e is an error for certain, given that failed is one.
func (j *job) fails(e ast.Expr, failed *types.Var) bool {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok {
		v := stmt.Var(j.info, e)
		return v != nil && (v == failed || v.Kind() == types.PackageVar)
	}
	c := j.p.CallAt(call)
	return c != nil && (kube.Lookup(c.Callee).NewError ||
		kube.Lookup(c.Callee).Data == kube.Wraps && len(call.Args) > 0 && j.fails(call.Args[0], failed))
}

// failedAt returns the error that the nearest if statement around c has found not to be nil.
func (j *job) failedAt(c inspector.Cursor) *types.Var {
	for around := range c.Enclosing((*ast.IfStmt)(nil)) {
		s := around.Node().(*ast.IfStmt)
		if test, ok := s.Cond.(*ast.BinaryExpr); ok && stmt.Guards(j.info, s, stmt.Var(j.info, test.X)) {
			return stmt.Var(j.info, test.X)
		}
		break
	}
	return nil
}

// failure returns the error of an exit that returns one for certain, or nil.
func (j *job) failure(c inspector.Cursor) ast.Expr {
	if _, err := j.exitOf(c.Node()); err != nil && j.fails(err, j.failedAt(c)) {
		return err
	}
	return nil
}

// translate returns what an exit of the function becomes inside the attempt,
// if the function then still goes on in the same way.
func (j *job) translate(b *edit.Builder, c inspector.Cursor) (string, bool) {
	if !j.closure {
		_, returns := c.Node().(*ast.ReturnStmt)
		return b.Text(c.Node()), returns
	}
	success, failure := j.outcomes()
	way, err := j.exitOf(c.Node())
	switch {
	case way == "":
		return "", false
	case err == nil || stmt.IsNil(j.info, err):
		return j.finish("true", "nil"), way == success
	case j.failure(c) != nil:
		return j.finish("false", b.Text(err)), way == failure
	}
	return j.finish("true", b.Text(err)), way == success && success == failure
}

// finish returns the statement by which the closure returns err.
func (j *job) finish(done, err string) string {
	if j.poll {
		return "return " + done + ", " + err
	}
	return "return " + err
}

// postponable reports whether an exit that the closure cannot take may be taken
// after the retry instead. One flag serves all exits that read the same.
func (j *job) postponable(c inspector.Cursor) bool {
	way, returned := j.exitOf(c.Node())
	if err, _ := j.receipt(); !j.closure || err == nil || way == "" || returned != nil && !stmt.IsNil(j.info, returned) {
		return false
	}
	// The exit used to come before what the code after the retry completes.
	if stmt.Unlocks(j.p, j.anchor) || stmt.Interrupts(j.p, j.anchor) {
		return false
	}
	b := j.editor.Fix(c)
	for _, v := range stmt.Vars(j.info, c) {
		if j.derived[v] || b.Lookup(j.anchor, v.Name()) != v || v != j.root && stmt.Assigns(j.info, v, slices.Concat(j.between, j.attempt)...) {
			return false
		}
	}
	if !j.postponed.Valid() {
		j.postponed = c
	}
	return b.Text(c.Node()) == b.Text(j.postponed.Node())
}

// leave returns the statements that stand for an exit inside the attempt:
//
//	skip := false
//	err := retry.RetryOnConflict(backoff, func() error {
//		if done(obj) { skip = true; return nil }
//	...
//	if skip { return false, nil }
func (r *rewrite) leave(c inspector.Cursor) (string, bool) {
	if text, ok := r.translate(r.b, c); ok || !r.postponable(c) {
		return text, ok
	}
	if r.skip == "" {
		r.skip = r.b.Name(r.anchor, "skip", "skipped")
		_, last := r.receipt()
		r.b.InsertBefore(r.anchor, r.skip+" := false")
		r.b.InsertAfter(last, "if "+r.skip+" {\n"+r.editor.Fix(c).Text(c.Node())+"\n}")
	}
	return r.skip + " = true\n" + r.finish("true", "nil"), true
}

// giveUp returns the statements that end the retry with err.
func (r *rewrite) giveUp(err string) string {
	switch {
	case r.closure:
		return r.finish("false", err)
	case edit.ReturnsError(r.info, r.point) && !stmt.Unlocks(r.p, r.anchor):
		r.unsafe = r.unsafe || stmt.Interrupts(r.p, r.anchor)
		return r.b.Return(r.point, err)
	case r.fn.Sig.Results().Len() == 0 && r.runsOut():
		// The code after such a loop already copes with running out of tries.
		return r.logError(err) + "break"
	}
	r.b.Refuse()
	return ""
}

func (r *rewrite) logError(err string) string {
	return r.b.Qualify(r.point, kube.UtilRuntimePath, "HandleError") + "(" + err + ")\n"
}
