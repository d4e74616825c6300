package reread

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/outcome"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// runsOut reports whether the retry is a loop whose header ends it.
func (j *job) runsOut() bool {
	loop, _ := j.retry.Node().(*ast.ForStmt)
	_, ranges := j.retry.Node().(*ast.RangeStmt)
	return ranges || loop != nil && loop.Cond != nil
}

// retried follows the attempt of a loop or a poll, and returns the kinds of the
// write's error after which that goes on. Both are zero if it cannot be followed.
func (j *job) retried() (*outcome.Attempt, outcome.Kinds) {
	a, ok := outcome.Follow(j.info, j.attempt, j.write)
	if !ok || j.closure && !j.poll {
		return nil, 0
	}
	var kinds outcome.Kinds
	if _, isLabel := j.retry.Node().(*ast.LabeledStmt); !isLabel {
		kinds = a.End.Kinds
	}
	for c, s := range a.At {
		if s.Written && j.goesOn(c) {
			kinds |= s.Kinds
		}
	}
	return a, kinds &^ outcome.Nil
}

// goesOn reports whether a statement may start the next attempt of a loop or a poll.
func (j *job) goesOn(c inspector.Cursor) bool {
	switch n := c.Node().(type) {
	case *ast.BranchStmt:
		return n.Tok != token.BREAK && stmt.Target(j.info, c) == j.retry
	case *ast.ReturnStmt:
		return j.poll && len(n.Results) == 2 && flow.Constant(j.info, n.Results[0]) != flow.True && stmt.IsNil(j.info, n.Results[1])
	}
	return false
}

// outlastsFailures reports whether a loop or a poll that the fix keeps goes on
// after any error. It is there to ride out an outage, so a failed read must not end it.
func (j *job) outlastsFailures() bool {
	_, kinds := j.retried()
	return kinds&outcome.Other != 0 && !j.endless
}

func (j *job) retriesOnlyConflicts() bool {
	if call, ok := j.retry.Parent().Node().(*ast.CallExpr); ok && j.closure && !j.poll {
		retrier := kube.Lookup(j.p.CallAt(call).Callee).Retry
		return retrier.Kind == kube.OnConflict
	}
	a, kinds := j.retried()
	return a != nil && kinds == a.Conflict()
}

// afterFailedRead returns the statements that deal with the error of the new read.
func (r *rewrite) afterFailedRead(err string) string {
	switch {
	case !r.outlastsFailures():
		return r.giveUp(err)
	case r.poll:
		return r.logError(err) + "return false, nil"
	case !r.runsOut() || r.attemptCounts():
		r.unsafe = true
		return r.giveUp(err)
	}
	a, _ := r.retried()
	var text string
	if last := stmt.ErrorOf(r.info, r.write.Parent().Node()); last != nil && r.b.Lookup(r.point, last.Name()) == last {
		text = last.Name() + " = " + err + "\n"
	} else {
		text = r.logError(err)
	}
	for _, top := range r.attempt {
		for c, s := range stmt.Own[*ast.ExprStmt](top) {
			if call := r.callOf(c); call != nil && kube.Lookup(call.Callee).Clock == kube.Pauses && a.At[c].Written && a.At[c].Kinds&outcome.Other != 0 && r.meansTheSame(c, nil) {
				return text + r.b.Text(s) + "\ncontinue"
			}
		}
	}
	return text + "continue"
}

// attemptCounts reports whether the loop's body steps or tests a variable of
// the loop's header, so that skipping the body could get round the limit.
func (j *job) attemptCounts() bool {
	for id, v := range stmt.Vars(j.info, j.retry) {
		if j.inAttempt(id) {
			continue
		}
		for _, top := range j.attempt {
			for c, test := range stmt.Own[*ast.BinaryExpr](top) {
				if types.Identical(types.Default(j.info.TypeOf(test)), types.Typ[types.Bool]) && stmt.Mentions(j.info, v, c) {
					return true
				}
			}
		}
		if stmt.Assigns(j.info, v, j.attempt...) {
			return true
		}
	}
	return false
}

// laterRound returns the test for a round after the first, if the loop counts upwards.
func (r *rewrite) laterRound() string {
	var counter *types.Var
	first := "0"
	switch loop := r.retry.Node().(type) {
	case *ast.RangeStmt:
		if t, ok := r.info.TypeOf(loop.X).Underlying().(*types.Basic); ok && t.Info()&types.IsInteger != 0 && loop.Key != nil {
			counter = stmt.Var(r.info, loop.Key)
		}
	case *ast.ForStmt:
		init, _ := loop.Init.(*ast.AssignStmt)
		post, _ := loop.Post.(*ast.IncDecStmt)
		if init != nil && post != nil && post.Tok == token.INC && r.info.Types[init.Rhs[0]].Value != nil &&
			stmt.Var(r.info, init.Lhs[0]) == stmt.Var(r.info, post.X) {
			counter, first = stmt.Var(r.info, post.X), r.b.Text(init.Rhs[0])
		}
	}
	if counter == nil || stmt.Assigns(r.info, counter, r.attempt...) || r.b.Lookup(r.point, counter.Name()) != counter {
		return ""
	}
	return counter.Name() + " > " + first
}
