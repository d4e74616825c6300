package bound

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/flow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/outcome"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/stmt"
)

// replaceLoop rewrites for {...}, whose counter may stay for the logs.
func (r *rewrite) replaceLoop() {
	b, loop, whole := r.b, r.retry.Node().(*ast.ForStmt), stmt.Holding(r.retry)
	if loop.Cond != nil && flow.Constant(r.info, loop.Cond) != flow.True || r.leavesLocked(whole) {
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
	returns, last := r.loopReturns(whole)
	if !last {
		if r.onlyBreaksSucceed(); r.onlyLast {
			b.Refuse()
		}
		before, err := r.run(whole, body())
		b.Replace(whole.Node(), init+before+r.onFailure(whole, err, "return"))
		return
	}
	results := r.carryResults(whole, returns)
	b.Replace(whole.Node(), init+r.runLast(whole, body(), results))
}

// leavesLocked reports whether a lock that was taken before the retry is released without defer.
func (r *rewrite) leavesLocked(from inspector.Cursor) bool {
	for _, top := range r.round {
		for _, n := range stmt.Own[*ast.CallExpr](top) {
			if call := r.p.CallAt(n); call != nil && kube.Synchronizes(call.Callee) && strings.HasSuffix(call.Callee.Name(), "Lock") {
				after := stmt.After(from)
				return len(after) > 0 && stmt.Unlocks(r.info, after[0])
			}
		}
	}
	return stmt.Unlocks(r.info, from)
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

// onlyBreaksSucceed rewrites the exits of a loop that has code after it, which
// must run after a break and not after a return.
func (r *rewrite) onlyBreaksSucceed() {
	for c, ret := range r.returnsOf() {
		if r.becomes[c] = "return nil"; ret == nil {
			continue
		}
		if !r.returnsError() || len(ret.Results) == 0 {
			r.b.Refuse()
			return
		}
		s, last := r.At[c], len(ret.Results)-1
		call, _ := ret.Results[last].(*ast.CallExpr)
		fails := s.Err != nil && stmt.Var(r.info, ret.Results[last]) == s.Err && s.Kinds&outcome.Nil == 0 ||
			call != nil && r.p.CallAt(call) != nil && kube.NewError(r.p.CallAt(call).Callee)
		if !fails || slices.ContainsFunc(ret.Results[:last], func(e ast.Expr) bool { return !r.isZero(e) }) {
			r.b.Refuse()
		}
		r.becomes[c] = "return " + r.b.Text(ret.Results[last])
	}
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

// goesOnPolling reports whether ret is the `return false, nil` of a poller's condition.
func (r *rewrite) goesOnPolling(ret *ast.ReturnStmt) bool {
	return r.retry == r.fn.Cursor && len(ret.Results) == 2 && flow.Constant(r.info, ret.Results[0]) == flow.False && stmt.IsNil(r.info, ret.Results[1])
}

// replacePoller rewrites a poller that nothing ends. Its interval becomes the pause.
func (r *rewrite) replacePoller() {
	b := r.b
	poller, _ := r.retry.Parent().Node().(*ast.CallExpr)
	if poller == nil || kube.RetryHidesCancellation(b.Version(kube.ClientGoModule)) {
		b.Refuse()
		return
	}
	_, known := kube.Retry(r.p.CallAt(poller).Callee)
	interval := slices.IndexFunc(poller.Args, func(e ast.Expr) bool { return kube.TypeName(r.info.TypeOf(e)) == "time.Duration" })
	if !known || interval < 0 || len(r.pauses) > 0 {
		b.Refuse()
		return
	}
	for c, ret := range r.returnsOf() {
		if !r.endsPoll(c, ret) {
			b.Refuse()
		}
		r.becomes[c] = "return " + b.Text(ret.Results[1])
	}
	r.rewriteRound("")
	body := r.bodyText(r.fn.Body.Lbrace+1, r.fn.Body.Rbrace)
	if len(r.fn.Operands) == 1 && stmt.Mentions(r.info, r.fn.Operands[0], r.round...) && b.Text(poller.Args[0]) != r.fn.Operands[0].Name() {
		body = r.fn.Operands[0].Name() + " := " + b.Text(poller.Args[0]) + "\n" + body
	}
	b.Replace(poller, r.call(r.retry.Parent(), poller.Args[interval], "func() error {\n"+body+"\n}"))
}

// endsPoll reports whether a condition's return ends the poll whatever happens:
// true, an error that is not nil, or `err == nil, err`.
func (r *rewrite) endsPoll(c inspector.Cursor, ret *ast.ReturnStmt) bool {
	s, err := r.At[c], stmt.Var(r.info, ret.Results[1])
	if test, ok := ret.Results[0].(*ast.BinaryExpr); ok {
		return test.Op == token.EQL && err != nil && stmt.Var(r.info, test.X) == err && stmt.IsNil(r.info, test.Y)
	}
	if call, ok := ret.Results[1].(*ast.CallExpr); ok && r.p.CallAt(call) != nil && kube.NewError(r.p.CallAt(call).Callee) {
		return true
	}
	return flow.Constant(r.info, ret.Results[0]) == flow.True || err != nil && err == s.Err && s.Kinds&outcome.Nil == 0
}
