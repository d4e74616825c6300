package reread

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/stmt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/summary"
)

// A site is where a retry stands in its function.
type site struct {
	fn *summary.Func
	// anchor is the statement that holds the retry. The statement that runs it,
	// runner, is the next one if anchor only stores a closure in a variable.
	anchor, runner inspector.Cursor
	// attempt are the statements that are repeated.
	attempt []inspector.Cursor
	// closure is set if they are a function literal's, and poll if that is a
	// condition of package wait.
	closure, poll bool
}

func (j *job) findSite() bool {
	switch j.retry.Node().(type) {
	case *ast.FuncLit:
		j.closure, j.attempt = true, stmt.In(j.retry.ChildAt(edge.FuncLit_Body, -1))
	case *ast.ForStmt:
		j.attempt = stmt.In(j.retry.ChildAt(edge.ForStmt_Body, -1))
	case *ast.RangeStmt:
		j.attempt = stmt.In(j.retry.ChildAt(edge.RangeStmt_Body, -1))
	case *ast.LabeledStmt:
		j.attempt = append([]inspector.Cursor{j.retry.ChildAt(edge.LabeledStmt_Stmt, -1)}, stmt.After(stmt.Holding(j.retry))...)
	default:
		return false
	}
	if j.fn = j.p.Enclosing(j.retry.Parent()); j.fn == nil || !j.inAttempt(j.write) {
		return false
	}
	j.anchor = stmt.Holding(j.retry)
	j.runner = j.anchor
	return !j.closure || j.findRunner()
}

func (j *job) inAttempt(c inspector.Cursor) bool { return within(c, j.attempt) }

func within(c inspector.Cursor, nodes []inspector.Cursor) bool {
	return slices.ContainsFunc(nodes, func(n inspector.Cursor) bool { return n.Contains(c) })
}

// findRunner makes sure that the closure runs at once, and not after further changes.
func (j *job) findRunner() bool {
	for c := j.retry; c != j.anchor; c = c.Parent() {
		switch c.ParentEdgeKind() {
		case edge.CallExpr_Args, edge.AssignStmt_Rhs, edge.ReturnStmt_Results, edge.ExprStmt_X, edge.IfStmt_Init:
		default:
			return false
		}
	}
	use := j.retry
	if assign, ok := j.anchor.Node().(*ast.AssignStmt); ok && len(assign.Lhs) == 1 {
		if v := stmt.Var(j.info, assign.Lhs[0]); v != nil && isFunc(v.Type()) {
			after := stmt.After(j.anchor)
			if len(after) == 0 || !stmt.Mentions(j.info, v, after[0]) || stmt.Mentions(j.info, v, after[1:]...) ||
				stmt.Has[*ast.DeferStmt](after[0]) || stmt.Has[*ast.GoStmt](after[0]) {
				return false
			}
			j.runner = after[0]
			for id, other := range stmt.Vars(j.info, j.runner) {
				if other == v && use.ParentEdgeKind() != edge.CallExpr_Args {
					use = id
				}
			}
		}
	}
	if use.ParentEdgeKind() != edge.CallExpr_Args {
		return false
	}
	j.poll = j.takesCondition(use)
	results := j.info.TypeOf(j.retry.Node().(ast.Expr)).(*types.Signature).Results()
	return j.poll || results.Len() == 1 && kube.IsError(results.At(0).Type())
}

// takesCondition reports whether the parameter for arg is one of wait's condition types.
func (j *job) takesCondition(arg inspector.Cursor) bool {
	sig, ok := j.info.TypeOf(arg.Parent().Node().(*ast.CallExpr).Fun).Underlying().(*types.Signature)
	return ok && arg.ParentEdgeIndex() < sig.Params().Len() &&
		strings.HasPrefix(kube.TypeName(sig.Params().At(arg.ParentEdgeIndex()).Type()), kube.WaitPath+".Condition")
}

func isFunc(t types.Type) bool {
	_, ok := t.Underlying().(*types.Signature)
	return ok
}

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

// outcomes returns how the function goes on when the closure's retry succeeds
// and when it fails. Each is empty if there is more to do, or the error is lost.
func (j *job) outcomes() (success, failure exit) {
	if way, err := j.exitOf(j.runner.Node()); err != nil {
		if call, ok := ast.Unparen(err).(*ast.CallExpr); ok && (j.runner != j.anchor || call == j.retry.Parent().Node()) {
			return way, way
		}
		return "", ""
	}
	guard, _ := j.runner.Node().(*ast.IfStmt)
	err, last := stmt.ErrorOf(j.info, j.runner.Node()), j.runner
	if guard != nil {
		err = stmt.ErrorOf(j.info, guard.Init)
	} else if next, ok := last.NextSibling(); ok && stmt.Guards(j.info, next.Node(), err) && next.Node().(*ast.IfStmt).Init == nil {
		guard, last = next.Node().(*ast.IfStmt), next
	}
	if guard == nil {
		if way, returned := j.exitAfter(last); err != nil && returned != nil && stmt.Var(j.info, returned) == err {
			return way, way
		}
		return "", ""
	}
	if !stmt.Guards(j.info, guard, err) {
		return "", ""
	}
	if way, returned := j.exitOf(stmt.Last(guard.Body)); returned != nil && j.fails(returned, err) && j.exits(last) == 1 {
		failure = way
	}
	if way, returned := j.exitAfter(last); returned == nil || stmt.IsNil(j.info, returned) || stmt.Var(j.info, returned) == err {
		success = way
	}
	return success, failure
}

// exitAfter returns the exit that comes next after c.
func (j *job) exitAfter(c inspector.Cursor) (exit, ast.Expr) {
	if next, ok := c.NextSibling(); ok {
		return j.exitOf(next.Node())
	}
	switch c.Parent().ParentEdgeKind() {
	case edge.FuncDecl_Body, edge.FuncLit_Body:
		return "return", nil
	case edge.ForStmt_Body, edge.RangeStmt_Body:
		return "continue", nil
	case edge.IfStmt_Body, edge.IfStmt_Else:
		return j.exitAfter(stmt.Holding(c.Parent()))
	}
	return "", nil
}

// exits counts the statements by which control leaves c early.
func (j *job) exits(c inspector.Cursor) int {
	n := 0
	for range stmt.Own[*ast.ReturnStmt](c) {
		n++
	}
	for branch := range stmt.Own[*ast.BranchStmt](c) {
		if !c.Contains(stmt.Target(j.info, branch)) {
			n++
		}
	}
	return n
}

// fails reports whether e is an error for certain, given that failed is one.
func (j *job) fails(e ast.Expr, failed *types.Var) bool {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok {
		v := stmt.Var(j.info, e)
		return v != nil && (v == failed || v.Kind() == types.PackageVar)
	}
	c := j.p.CallAt(call)
	return c != nil && (kube.NewError(c.Callee) ||
		strings.HasPrefix(kube.Name(c.Callee), "github.com/pkg/errors.W") && j.fails(call.Args[0], failed))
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

// translate returns what a return statement of the function becomes inside the
// closure, if the function then still returns the same.
func (j *job) translate(b *edit.Builder, ret inspector.Cursor) (string, bool) {
	success, failure := j.outcomes()
	way, err := j.exitOf(ret.Node())
	switch {
	case way == "":
		return "", false
	case err == nil || stmt.IsNil(j.info, err):
		return j.finish("true", "nil"), way == success
	case j.fails(err, j.failedAt(ret)):
		return j.finish("false", b.Text(err)), way == failure
	}
	return j.finish("true", b.Text(err)), way == success && way == failure
}

// finish returns the statement by which the closure returns err.
func (j *job) finish(done, err string) string {
	if j.poll {
		return "return " + done + ", " + err
	}
	return "return " + err
}

// giveUp returns the statements that end the retry at a given place with err.
func (j *job) giveUp(b *edit.Builder, at inspector.Cursor, err string) string {
	loop, _ := j.retry.Node().(*ast.ForStmt)
	_, ranges := j.retry.Node().(*ast.RangeStmt)
	switch {
	case j.closure:
		return j.finish("false", err)
	case edit.ReturnsError(j.info, at) && !stmt.Unlocks(j.info, j.anchor):
		return b.Return(at, err)
	case j.fn.Sig.Results().Len() == 0 && (ranges || loop != nil && loop.Cond != nil):
		// The code after such a loop already copes with running out of tries.
		return b.Qualify(at, kube.UtilRuntimePath, "HandleError") + "(" + err + ")\nbreak"
	}
	b.Refuse()
	return ""
}
