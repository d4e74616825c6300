package bound

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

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
	known := kube.Lookup(r.p.CallAt(poller).Callee).Retries()
	interval := slices.IndexFunc(poller.Args, func(e ast.Expr) bool { return kube.IsDuration(r.info.TypeOf(e)) })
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
	err := stmt.Var(r.info, ret.Results[1])
	if test, ok := ret.Results[0].(*ast.BinaryExpr); ok {
		return test.Op == token.EQL && err != nil && stmt.Var(r.info, test.X) == err && stmt.IsNil(r.info, test.Y)
	}
	return flow.Constant(r.info, ret.Results[0]) == flow.True || r.fails(c, ret.Results[1])
}
