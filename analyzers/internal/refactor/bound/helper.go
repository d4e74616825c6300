package bound

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// useHelper hands the attempt to retry.RetryOnConflict, or to retry.OnError if more
// than conflicts are retried. It returns "" if the attempt does not fit a closure.
func (r rewrite) useHelper() (title string) {
	tests := r.retriedErrors()
	if len(tests) > 1 {
		narrowed := *r.Attempt
		narrowed.Final, r.Attempt = effects.PlainError, &narrowed
	}
	ways := r.Again(r.After(effects.Conflict))
	if !r.fitsClosure() || attempt.HidesTimeouts(r.b) {
		return ""
	}
	before, after, fits := r.translateExits(ways)
	onConflict := r.conflictOnly(ways)
	pause := slices.IndexFunc(onConflict, func(c inspector.Cursor) bool { return r.Pkg.Of(c).Has(effects.Wait) })
	backoff, steady := r.defaultBackoff(), true
	if pause >= 0 {
		backoff, steady = r.backoffOf(onConflict[pause])
		steady = steady && !r.Pkg.Of(onConflict[pause:]...).Has(effects.Acquire) // the helper would pause with that lock held
	}
	if !fits || !steady || !r.checkWayOut(r.After(effects.PlainError)) {
		return ""
	}
	r.checkPace()
	r.checkItems()
	r.checkLaterResults()
	at, helper, retried := r.Stmts[0], kube.RetryOnConflict, r.b.Member(r.Write, kube.IsConflict)
	if len(tests) > 1 {
		retried = r.b.Name(at, "retriable")
		before = fmt.Sprintf("%s := func(err error) bool {\nreturn %s(err)\n}\n%s", retried, strings.Join(tests, "(err) || "), before)
		helper, backoff = kube.RetryOnError, backoff+", "+retried
	}
	whole, fn := r.closure(ways, onConflict, pause, retried)
	if fn == "" {
		return ""
	}
	r.b.Replace(whole, fmt.Sprintf("%s%s(%s, %s)%s", before, r.b.Member(at, helper), backoff, fn, after))
	return "Limit the attempts with retry." + helper.Name
}

// closure returns the code of the retry, and the function that makes one attempt of it, or "".
func (r rewrite) closure(ways, onConflict []inspector.Cursor, pause int, retried string) (whole analysis.Range, fn string) {
	first := r.Stmts[0]
	whole = r.b.Lines(first, r.Stmts[len(r.Stmts)-1])
	start, end := whole.Pos(), whole.End()
	switch r.Form {
	case attempt.Loop:
		whole, start, end = stmt.Holding(r.Repeater).Node(), r.Body().Node().Pos()+1, r.Body().Node().End()-1
	case attempt.Label:
		whole, start = edit.Range(first.Node().Pos(), end), first.Node().(*ast.LabeledStmt).Colon+1
	}
	tail := ""
	if !r.shortenTail(onConflict, pause, retried) {
		if slices.ContainsFunc(ways, func(c inspector.Cursor) bool { return r.Error(c) == nil }) {
			return whole, ""
		}
		if tail = r.returnConflicts(ways); pause >= 0 {
			r.b.Delete(onConflict[pause])
		}
	}
	body := r.b.Text(edit.Range(start, end))
	if name := r.b.Text(r.Write.Node().(*ast.CallExpr).Fun); strings.TrimSpace(body) == "return "+name+"()" {
		return whole, name
	}
	if !strings.HasPrefix(body, " /") {
		body = "\n" + strings.TrimLeft(body, "\n")
	}
	return whole, "func() error {" + strings.TrimRight(body, "\n\t ") + tail + "\n}"
}

// fitsClosure reports whether the attempt goes on exactly when its write fails with an error that is retried.
func (r rewrite) fitsClosure() bool {
	if !r.isPlain() || r.cleansUp() {
		return false
	}
	for _, c := range r.Ends() {
		reachable := c != r.Body() || slices.Contains(r.Func.Blocks, r.Func.JumpAt(c.Node()))
		if reachable && !r.OnlyConflictReaches(c) {
			return false
		}
	}
	// The conflict of another write would be retried too.
	others := r.Pkg.OfInstrs(r.Func, func(i ir.Instr) bool {
		call, ok := i.(*ir.Call)
		return ok && r.Has(i) && i.Syntax() != r.Repeater.Node() && i.Syntax() != r.Write.Node() &&
			slices.ContainsFunc(call.Results, func(v *ir.Var) bool { return kube.IsError(v.Type) })
	})
	return !others.Has(effects.Write|effects.Unknown) && !r.MakesConflict(r.Stmts...) && !slices.ContainsFunc(r.Stmts, stmt.Has[*ast.DeferStmt])
}

// cleansUp reports whether the attempt does something after other errors, such as an Unlock,
// that it does not after a conflict. The helper would return the last conflict without that.
// In a loop, which takes two lines to limit, a log line or a wrapped error counts too.
func (r rewrite) cleansUp() bool {
	failed, conflict := r.After(effects.PlainError), r.After(effects.Conflict)
	only := func(i ir.Instr) bool { return r.Has(i) && failed.Reaches(i) && !conflict.Reaches(i) }
	reports := func(i ir.Instr) bool {
		call, ok := i.(*ir.Call)
		return ok && only(i) && (kube.Lookup(call.Callee).Errors == kube.PassesOn && kube.Lookup(call.Callee).Reason == "" || kube.Lookup(call.Callee).Reports())
	}
	return r.Pkg.OfInstrs(r.Func, only).Lasting(effects.Print|effects.Read, r.Func.Source.Cursor) != "" ||
		r.Form == attempt.Loop && slices.ContainsFunc(failed.Instrs, reports)
}

// isPlain reports whether nothing but the attempt's statements tells one round from the next.
func (r rewrite) isPlain() bool {
	switch n := r.Repeater.Node().(type) {
	case *ast.ForStmt:
		return n.Init == nil && n.Cond == nil && n.Post == nil
	case *ast.LabeledStmt:
		// All that follows the label would go into the closure, be it part of the retry or not.
		success := r.Pkg.OfTrace(r.After(effects.Success))
		return r.Repeater.Parent().Node() == r.Func.Source.Body && success.Lasting(effects.Print, r.Func.Source.Cursor) == ""
	case *ast.CallExpr:
		return len(r.Ends()) == 1 && r.isTailCall(r.Ends()[0]) && r.newArguments(n) == "" && r.alwaysRecurses() &&
			!slices.ContainsFunc(r.Func.Source.Operands, func(v *types.Var) bool { return stmt.Assigns(r.info, v, r.Stmts...) })
	}
	return false
}

// alwaysRecurses reports whether no conflict returns before the recursive call, or goes round it. The helper would retry that one too.
func (r rewrite) alwaysRecurses() bool {
	t := r.After(effects.Conflict)
	return !slices.ContainsFunc(t.Instrs, func(i ir.Instr) bool {
		if _, ok := i.(*ir.Branch); !ok || i.Syntax().End() > r.Repeater.Node().Pos() || t.Decides(i.Syntax()) {
			return false
		}
		c, found := r.Func.Source.Cursor.FindByPos(i.Syntax().Pos(), i.Syntax().End())
		if found {
			c = stmt.Holding(c)
		}
		return !found || c.Contains(r.Repeater) || len(stmt.Exits(r.info, c)) > 0
	})
}

// conflictOnly returns the calls that stand as statements and run only after a conflict.
func (r rewrite) conflictOnly(ways []inspector.Cursor) (calls []inspector.Cursor) {
	for _, s := range r.Stmts {
		for c := range stmt.Own[*ast.ExprStmt](s) {
			if r.After(effects.Conflict).Passes(c.Node()) && r.OnlyConflictReaches(c) && !slices.Contains(ways, c) {
				calls = append(calls, c)
			}
		}
	}
	return calls
}

func (r rewrite) defaultBackoff() string {
	if r.Request.Valid() {
		if write := r.Pkg.Entry(r.Request.Node().(*ast.CallExpr)); write.IsRequest() && write.Request.Client != kube.Runtime {
			return r.b.Member(r.Stmts[0], kube.DefaultRetry)
		}
	}
	return r.b.Member(r.Stmts[0], kube.DefaultBackoff) // the reads may come from a cache, which must catch up
}

// backoffOf returns the backoff that takes the place of a pause, if that is the same each time.
func (r rewrite) backoffOf(pause inspector.Cursor) (string, bool) {
	call, ok := pause.Node().(*ast.ExprStmt).X.(*ast.CallExpr)
	if !ok || r.Pkg.Entry(call).Clock != kube.Pauses || r.Pkg.Of(pause).Has(^effects.Wait) {
		return "", false
	}
	for _, v := range stmt.Vars(r.info, pause) {
		if stmt.Declares(v, r.Stmts...) || stmt.Assigns(r.info, v, r.Stmts...) {
			return "", false
		}
	}
	return fmt.Sprintf("%s{Steps: %d, Duration: %s}", r.b.Member(r.Stmts[0], kube.Backoff), kube.DefaultTries, r.b.Text(call.Args[0])), true
}

// shortenTail replaces all that follows the write, if it only sorts out the error:
//
//	if _, err := pods.Update(ctx, pod, opts); !apierrors.IsConflict(err) {     _, err = pods.Update(ctx, pod, opts)
//		return err                                                             return err
//	}
func (r rewrite) shortenTail(onConflict []inspector.Cursor, pause int, retried string) bool {
	holder, c := stmt.Holding(r.Write), r.Write.Parent()
	assign, _ := c.Node().(*ast.AssignStmt)
	err := stmt.ErrorOf(r.info, c.Node())
	if err == nil || !stmt.OnlyError(assign) || !slices.Contains(r.Stmts, holder) || c != holder && c.Parent() != holder || holder == r.Repeater {
		return false
	}
	rest := append([]inspector.Cursor{holder}, stmt.After(holder)...)
	for _, s := range rest {
		for at, n := range stmt.Own[ast.Stmt](s) {
			if at != c && !slices.Contains(onConflict, at) && !r.onlySorts(at, n, err) {
				return false
			}
		}
	}
	if hidden := r.b.Lookup(holder, err.Name()); hidden != nil && stmt.Declares(hidden, r.Stmts...) {
		r.b.Replace(edit.Operator(assign), "=")
	}
	if pause >= 0 {
		onConflict = slices.Delete(onConflict, pause, pause+1)
	}
	text := r.b.Text(assign) + "\n"
	if len(onConflict) > 0 {
		text += fmt.Sprintf("if %s(%s) {\n", retried, err.Name())
		for _, call := range onConflict {
			text += r.b.Text(r.b.Lines(call, call)) + "\n"
		}
		text += "}\n"
	}
	if text += "return " + err.Name(); len(assign.Lhs) == 1 && len(onConflict) == 0 {
		text = "return " + r.b.Text(r.Write.Node())
	}
	r.b.Replace(edit.Range(holder.Node().Pos(), rest[len(rest)-1].Node().End()), text)
	return true
}

// onlySorts reports whether a statement after the write does no more than return its error or go on.
func (r rewrite) onlySorts(c inspector.Cursor, n ast.Stmt, err *types.Var) bool {
	if slices.ContainsFunc(r.Ends(), func(end inspector.Cursor) bool { return end != r.Body() && end.Contains(c) }) {
		return true
	}
	switch n := n.(type) {
	case *ast.IfStmt:
		return r.After(effects.Conflict).Decides(n.Cond) && r.After(r.Final).Decides(n.Cond) && r.After(effects.Success).Decides(n.Cond)
	case *ast.ReturnStmt:
		if len(n.Results) == 0 {
			return r.Func.Source.Sig.Results().At(0) == err
		}
		last := n.Results[len(n.Results)-1]
		return stmt.Var(r.info, last) == err || stmt.IsNil(r.info, last) && !r.After(r.Final).Passes(n)
	}
	_, isBlock := n.(*ast.BlockStmt)
	_, isBreak := n.(*ast.BranchStmt)
	return isBlock || isBreak
}

// returnConflicts has each way to the next round return the conflict, and returns the text that must end the closure.
func (r rewrite) returnConflicts(ways []inspector.Cursor) (tail string) {
	for _, c := range ways {
		if text := "return " + r.Error(c).Name(); c == r.Body() {
			tail = "\n" + text
		} else {
			r.replaceWay(c, text)
		}
	}
	return tail
}
