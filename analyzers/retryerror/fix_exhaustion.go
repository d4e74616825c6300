package retryerror

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// returnLastError is for a function that reports success when its attempts have run out.
func (r rewrite) returnLastError() string {
	a := r.attempt
	ret, isReturn := r.Cause.Node().(*ast.ReturnStmt)
	switch {
	case !isReturn || !edit.ReturnsError(r.info, r.Cause):
		return ""
	case r.Entry.Valid() && r.p.Enclosing(r.Entry) == r.p.Enclosing(r.Cause) && stmt.ErrorOf(r.info, r.Entry.Parent().Node()) != nil:
		return r.returnRetryError(ret)
	case a == nil || a.Form != attempt.Loop || a.Holds(r.Cause):
		if a != nil && a.Form == attempt.Closure && a.Holds(r.Cause) && !a.Polls() {
			r.unsafe(goesOn)
		}
		return r.returnWriteError()
	}
	err := r.loopError()
	if err == nil {
		return ""
	}
	if r.assignInstead(err, r.returned(ret)) {
		r.checkCallers(r.Cause)
		return "Assign the " + err.Name() + " that is returned"
	}
	last, loop := r.keepLastError(err), stmt.Holding(a.Repeater)
	unset, neverSet := r.neverSet(r.returned(ret), r.Cause)
	if next, _ := loop.NextSibling(); next == r.Cause && len(ret.Results) == 1 && (r.returnsNil(next) || r.returned(ret) == err || neverSet) {
		if r.b.Replace(ret.Results[0], last); neverSet {
			r.b.Delete(unset)
		}
		r.checkCallers(r.Cause)
	} else {
		r.b.InsertAfter(loop, "if "+last+" != nil {\n"+r.fail(loop, last)+"\n}")
	}
	return "Return the last attempt's error"
}

// returnFalse is for a function that returns true when its attempts have run out.
func (r rewrite) returnFalse() string {
	ret, isReturn := r.Cause.Node().(*ast.ReturnStmt)
	err := r.loopError()
	if !isReturn || err == nil || len(ret.Results) != 1 {
		return ""
	}
	r.unsafe(nowFails)
	a, loop := r.attempt, stmt.Holding(r.attempt.Repeater)
	if next, _ := loop.NextSibling(); next == r.Cause && len(a.Again(a.After(effects.Success))) == 0 && !stmt.Has[*ast.CallExpr](r.Cause) {
		for _, c := range r.jumps(token.BREAK) {
			r.b.Replace(c.Node(), r.b.Text(ret))
		}
		r.b.Replace(ret.Results[0], "false")
	} else {
		r.b.InsertAfter(loop, "if "+r.keepLastError(err)+" != nil {\nreturn false\n}")
		r.checkReturn(loop)
	}
	return "Return false when the attempts run out"
}

// testLastError is for a test after the loop of an error that a read overwrites, or that the loop hides.
func (r rewrite) testLastError() string {
	err := r.loopError()
	for _, tested := range stmt.Vars(r.info, r.Cause) {
		if err == nil || !kube.IsError(tested.Type()) {
			continue
		}
		if r.unsafe(nowFails); !r.assignInstead(err, tested) {
			r.b.InsertAfter(stmt.Holding(r.attempt.Repeater), fmt.Sprintf("if %s == nil {\n%[1]s = %s\n}", tested.Name(), r.keepLastError(err)))
		}
		return "Test the last attempt's error"
	}
	return ""
}

// loopError returns the variable that takes the write's error, in a loop that the cause follows, or nil.
func (r rewrite) loopError() *types.Var {
	a := r.attempt
	if a == nil || a.Form != attempt.Loop || a.Holds(r.Cause) || a.Func.Source != r.p.Enclosing(r.Cause) {
		return nil
	}
	r.checkLoopEnd()
	return stmt.ErrorOf(r.info, a.Write.Parent().Node())
}

// assignInstead has the loop store the write's error in the outer variable that
// err hides, and reports whether that is enough. The outer one may be nil.
func (r rewrite) assignInstead(err, outer *types.Var) bool {
	a := r.attempt
	overwritten := slices.ContainsFunc(a.Again(a.After(effects.Conflict)), func(way inspector.Cursor) bool {
		return !slices.Contains(a.After(effects.Conflict).Holders(way.Node()), err)
	})
	hides := outer != nil && outer != err && outer.Name() == err.Name() && stmt.Declares(err, a.Stmts...)
	return hides && !overwritten && len(r.resets()) == 0 && r.unshadow(err)
}

// checkLoopEnd proves that the loop ends after a failed write only when its attempts are used up.
func (r rewrite) checkLoopEnd() {
	a := r.attempt
	if loop, ok := a.Repeater.Node().(*ast.ForStmt); ok && loop.Cond != nil {
		if _, decides := effects.Overlap(r.p.Of(a.Repeater.Child(loop.Cond)).Loads, r.p.Of(a.Stmts...).Stores); decides {
			r.unsafe(otherEnd)
		}
	}
	for _, c := range r.jumps(token.BREAK) {
		if a.After(effects.PlainError).Passes(c.Node()) || a.After(effects.Conflict).Passes(c.Node()) {
			r.unsafe(otherEnd)
		}
	}
}

// jumps returns the loop's own breaks or continues.
func (r rewrite) jumps(kind token.Token) (all []inspector.Cursor) {
	for c, n := range stmt.Own[*ast.BranchStmt](r.attempt.Body()) {
		if n.Tok == kind && stmt.Target(r.info, c) == r.attempt.Repeater {
			all = append(all, c)
		}
	}
	return all
}

// resets returns the jumps at which the last write's error is not the outcome:
// those that skip the write, and breaks for an error that is asked for by name.
func (r rewrite) resets() (resets []inspector.Cursor) {
	a := r.attempt
	for _, c := range slices.Concat(r.jumps(token.BREAK), r.jumps(token.CONTINUE)) {
		n := c.Node().(*ast.BranchStmt)
		named := n.Tok == token.BREAK && a.After(effects.NoConflict).Passes(n) && !a.After(effects.PlainError).Passes(n) && !a.After(effects.Conflict).Passes(n)
		if named || n.Pos() < a.Write.Node().Pos() {
			resets = append(resets, c)
		}
	}
	if !slices.Contains(a.Stmts, stmt.Holding(a.Write)) {
		r.unsafe(otherEnd) // a round may pass the write by
	}
	return resets
}

// returned returns the variable whose error ret returns, or nil.
func (r rewrite) returned(ret *ast.ReturnStmt) *types.Var {
	if n := len(ret.Results); n > 0 {
		return stmt.Var(r.info, ret.Results[n-1])
	}
	results := edit.Results(r.info, r.Cause)
	return results.At(results.Len() - 1)
}

// unshadow turns each := that names err into =, and declares its other variables
// first. It reports false if one of those would hide a variable in use.
func (r rewrite) unshadow(err *types.Var) bool {
	var stores []inspector.Cursor
	for c, assign := range stmt.Own[*ast.AssignStmt](r.attempt.Body()) {
		if assign.Tok != token.DEFINE || stmt.ErrorOf(r.info, assign) != err {
			continue
		}
		if slices.ContainsFunc(stmt.Defined(r.info, c), func(v *types.Var) bool { return v != err && stmt.Declares(v, c) && r.b.Lookup(c, v.Name()) != nil }) {
			return false
		}
		stores = append(stores, c)
	}
	for _, c := range stores {
		for _, v := range stmt.Defined(r.info, c) {
			if v != err && stmt.Declares(v, c) {
				r.b.InsertBefore(stmt.Holding(c), "var "+v.Name()+" "+r.b.Type(c, v.Type()))
			}
		}
		r.b.Replace(edit.Operator(c.Node().(*ast.AssignStmt)), "=")
	}
	return true
}

// keepLastError saves the error of each write in a new variable, and returns its name.
func (r rewrite) keepLastError(err *types.Var) string {
	b, loop, store := r.b, stmt.Holding(r.attempt.Repeater), r.attempt.Write.Parent()
	last := b.Name(loop, "lastErr")
	b.InsertBefore(loop, "var "+last+" error")
	assign := store.Node().(*ast.AssignStmt)
	if store.ParentEdgeKind() == edge.IfStmt_Init && assign.Tok == token.DEFINE && stmt.OnlyError(assign) && !stmt.Assigns(r.info, err, store.Parent().ChildAt(edge.IfStmt_Body, -1)) {
		b.Replace(edit.Operator(assign), "=")
		for id, v := range stmt.Vars(r.info, store.Parent()) {
			if v == err {
				b.Replace(id.Node(), last)
			}
		}
	} else if !stmt.InsertAfter(b, r.info, store, last+" = "+err.Name()) {
		b.Withhold(unknownShape)
	}
	for _, c := range r.resets() {
		outcome := "nil"
		if failed := stmt.Failed(r.info, c); failed != nil && c.Node().Pos() < assign.Pos() {
			outcome = failed.Name()
		}
		b.InsertBefore(c, last+" = "+outcome)
	}
	return last
}

// returnRetryError is for a function that stores the error of a retry helper, and
// then overwrites it or returns another in its place.
func (r rewrite) returnRetryError(ret *ast.ReturnStmt) string {
	const title = "Return the error of the retry"
	store := r.Entry.Parent()
	err := stmt.ErrorOf(r.info, store.Node())
	switch returned := r.returned(ret); {
	case returned == nil || len(ret.Results) == 0:
		return ""
	case returned != err && stmt.Failed(r.info, r.Cause) == err && r.b.Lookup(r.Cause, err.Name()) == err:
		r.b.Replace(ret.Results[len(ret.Results)-1], err.Name())
		r.checkCallers(r.Cause)
	case returned == err && stmt.Listed(store):
		r.b.InsertAfter(store, "if "+err.Name()+" != nil {\n"+r.fail(store, err.Name())+"\n}")
	default:
		return ""
	}
	return title
}
