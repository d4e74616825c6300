package bound

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/outcome"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// replaceLoop rewrites for {...}, whose counter may stay for the logs.
func (r *rewrite) replaceLoop() {
	b, loop, whole := r.b, r.retry.Node().(*ast.ForStmt), stmt.Holding(r.retry)
	if r.leavesLocked(whole) {
		b.Refuse()
	}
	init, post := "", ""
	if loop.Init != nil {
		init = b.Text(loop.Init) + "\n"
		for _, v := range stmt.Vars(r.info, r.retry.Child(loop.Init)) {
			if stmt.Declares(v, r.retry) && b.Lookup(whole, v.Name()) != nil {
				b.Refuse()
			}
		}
	}
	if loop.Post != nil {
		post = b.Text(loop.Post) + "\n"
	}
	body := func() string {
		r.rewriteRound(post)
		return r.bodyText(loop.Body.Lbrace+1, loop.Body.Rbrace)
	}
	r.dropOuterLabels()
	if r.loopTest() == nil {
		if returns, last := r.loopReturns(whole); last {
			results := r.carryResults(whole, returns)
			b.Replace(whole.Node(), init+r.runLast(whole, body(), results))
			return
		}
	}
	if r.onlyLast || r.fn.Sig.Results().Len() > 0 && !r.returnsError() {
		b.Refuse()
	}
	if kept := r.keptError(whole); kept != nil {
		for c, ret := range r.returnsOf() {
			if r.becomes[c] = "return " + kept.Name(); ret != nil {
				r.becomes[c] = b.Text(ret)
			}
		}
		before, err := r.run(whole, body())
		text := before + kept.Name() + " = " + err
		if test := r.loopTest(); test != nil {
			text = "if " + b.Text(test) + " {\n" + text + "\n}"
		}
		b.Replace(whole.Node(), init+text)
		return
	}
	if r.loopTest() != nil {
		b.Refuse()
	}
	r.unsafe = r.unsafe || stmt.Interrupts(r.p, whole)
	declaration, leave := r.leaveAfterLoop(whole)
	before, err := r.run(whole, body())
	b.Replace(whole.Node(), init+declaration+before+r.onFailure(whole, err, r.skipRest(whole))+leave)
}

// skipRest returns the statement that keeps the code after the loop from running,
// but not that for the other items of an outer loop.
func (r *rewrite) skipRest(loop inspector.Cursor) string {
	for outer := range loop.Parent().Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		if r.endsRoundOf(outer) {
			return ""
		}
		if r.fn.Cursor.Contains(outer) {
			return "continue"
		}
	}
	return "return"
}

// dropOuterLabels removes the label of an outer loop that only the round's exits name.
func (r *rewrite) dropOuterLabels() {
	for c := range stmt.Holding(r.retry).Parent().Enclosing((*ast.LabeledStmt)(nil)) {
		labelled := c.Node().(*ast.LabeledStmt)
		needed := !r.fn.Cursor.Contains(c)
		for branch, n := range stmt.Own[*ast.BranchStmt](r.fn.Cursor.Child(r.fn.Body)) {
			needed = needed || n.Label != nil && n.Label.Name == labelled.Label.Name && !slices.Contains(r.exits, branch)
		}
		if !needed {
			r.b.Replace(edit.Range(labelled.Pos(), labelled.Stmt.Pos()), r.b.Comments(edit.Range(labelled.Pos(), labelled.Stmt.Pos())))
		}
	}
}

// keptError returns the variable in which the loop leaves the write's error for
// the next statement to deal with, or nil. The loop may return only if that
// statement does nothing but to return the variable.
//
//	for apierrors.IsConflict(err) {
//		err = write()
//	}
//	return err
func (r *rewrite) keptError(loop inspector.Cursor) *types.Var {
	err, next := stmt.ErrorOf(r.info, r.write.Parent().Node()), stmt.Following(loop)
	if err == nil || stmt.Declares(err, loop) || !stmt.Listed(next) || !stmt.Mentions(r.info, err, next) || stmt.Assigns(r.info, err, next) {
		return nil
	}
	if test := r.loopTest(); test != nil && !r.decidedByKind(test) {
		return nil
	}
	following, _ := next.Node().(*ast.ReturnStmt)
	passesOn := following != nil && len(following.Results) == 1 && stmt.Var(r.info, following.Results[0]) == err
	for c, ret := range r.returnsOf() {
		if s := r.At[c]; ret == nil && (s.Err != err || s.Written && s.Kinds&r.retried != 0) || ret != nil && (!passesOn || len(ret.Results) != 1) {
			return nil
		}
	}
	return err
}

// decidedByKind reports whether nothing but the kind of the write's error decides a loop's test.
func (r *rewrite) decidedByKind(test ast.Expr) bool {
	yes, no := r.Split(test, outcome.State{Kinds: r.All(), Err: stmt.ErrorOf(r.info, r.write.Parent().Node())})
	return yes.Kinds&no.Kinds == 0
}

// leavesLocked reports whether a lock that was taken before the retry is released without defer.
func (r *rewrite) leavesLocked(from inspector.Cursor) bool {
	for _, top := range r.round {
		for _, n := range stmt.Own[*ast.CallExpr](top) {
			if call := r.p.CallAt(n); call != nil && kube.Lookup(call.Callee).Synchronizes() && strings.HasSuffix(call.Callee.Name(), "Lock") {
				after := stmt.After(from)
				return len(after) > 0 && stmt.Unlocks(r.p, after[0])
			}
		}
	}
	return stmt.Unlocks(r.p, from)
}

// returnsOf returns the return statement that each exit is. A break has none.
func (r *rewrite) returnsOf() map[inspector.Cursor]*ast.ReturnStmt {
	returns := map[inspector.Cursor]*ast.ReturnStmt{}
	for _, c := range r.exits {
		returns[c], _ = c.Node().(*ast.ReturnStmt)
	}
	return returns
}

// loopReturns reports whether every exit of the loop ends the function. A break
// does so if only a return follows the loop, and then takes that one's place.
func (r *rewrite) loopReturns(loop inspector.Cursor) (map[inspector.Cursor]*ast.ReturnStmt, bool) {
	returns := r.returnsOf()
	after := stmt.After(loop)
	following := &ast.ReturnStmt{}
	if len(after) > 0 {
		following, _ = after[0].Node().(*ast.ReturnStmt)
	}
	breaks := false
	for _, c := range r.exits {
		if returns[c] != nil {
			continue
		}
		if following == nil || len(following.Results) != r.fn.Sig.Results().Len() || len(after) == 0 && loop.Parent().Node() != r.fn.Body {
			return nil, false
		}
		if len(after) > 0 && !r.sameAt(after[0], c) {
			return nil, false
		}
		returns[c], breaks = following, true
	}
	switch {
	case breaks && len(after) > 0:
		r.b.Delete(after[0])
	case !breaks && !r.returnsError() && (len(after) > 0 || loop.Parent().Node() != r.fn.Body):
		r.b.InsertAfter(loop, "return")
	}
	return returns, true
}

// sameAt reports whether a return statement could stand in the place of a break.
// It could not if it would hand a retriable error to the helper, or runs other code.
func (r *rewrite) sameAt(ret, branch inspector.Cursor) bool {
	s := r.At[branch]
	for _, v := range stmt.Vars(r.info, ret) {
		if r.b.Lookup(branch, v.Name()) != v || kube.IsError(v.Type()) && (v != s.Err || s.Written && s.Kinds&r.retried != 0) {
			return false
		}
	}
	return !stmt.Has[*ast.CallExpr](ret)
}

// leaveAfterLoop rewrites the exits of a loop that has code after it, which must
// run after a break and not after a return. A return that may report success
// sets a flag; the results are its declaration and its test.
func (r *rewrite) leaveAfterLoop(loop inspector.Cursor) (declaration, test string) {
	flag := ""
	for _, c := range r.exits {
		ret, _ := c.Node().(*ast.ReturnStmt)
		if r.becomes[c] = "return nil"; ret == nil {
			continue
		}
		others := ret.Results
		if last := len(others) - 1; last >= 0 && r.returnsError() {
			others, r.becomes[c] = others[:last], "return "+r.b.Text(others[last])
			if r.fails(c, ret.Results[last]) && r.allZero(others) {
				continue
			}
		}
		// A flag must not outlive its attempt.
		if !r.allZero(others) || r.retried != r.Conflict() && r.becomes[c] != "return nil" || len(ret.Results) != r.fn.Sig.Results().Len() {
			r.b.Refuse()
		}
		if flag == "" {
			flag = r.b.Name(loop, "done", "finished")
		}
		r.becomes[c] = flag + " = true\n" + r.becomes[c]
	}
	if flag == "" {
		return "", ""
	}
	leave := "return"
	if r.returnsError() {
		leave = r.b.Return(r.write, "nil")
	}
	return flag + " := false\n", "\nif " + flag + " {\n" + leave + "\n}"
}

func (r *rewrite) allZero(results []ast.Expr) bool {
	return !slices.ContainsFunc(results, func(e ast.Expr) bool { return !r.isZero(e) })
}

// fails reports whether the error that the statement c returns is not nil.
func (r *rewrite) fails(c inspector.Cursor, err ast.Expr) bool {
	if call, ok := err.(*ast.CallExpr); ok {
		return r.p.CallAt(call) != nil && kube.Lookup(r.p.CallAt(call).Callee).NewError
	}
	s := r.At[c]
	return s.Err != nil && stmt.Var(r.info, err) == s.Err && s.Kinds&outcome.Nil == 0
}

// replaceGoto rewrites all from the label to the end of the function.
func (r *rewrite) replaceGoto() {
	if r.leavesLocked(r.retry) {
		r.b.Refuse()
	}
	r.replaceRest(r.retry, r.retry.Node().Pos(), r.retry.Node().(*ast.LabeledStmt).Colon+1)
}

// replaceRest replaces the function's body from pos on; the round begins at start.
func (r *rewrite) replaceRest(at inspector.Cursor, pos, start token.Pos) {
	results := r.carryResults(at, r.returnsOf())
	r.rewriteRound("")
	body := r.bodyText(start, r.fn.Body.Rbrace)
	r.b.Replace(edit.Range(pos, r.fn.Body.Rbrace), r.runLast(at, body, results)+"\n")
}
