package retry

import (
	"cmp"
	"go/ast"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A hiddenFailure is a way out of a retry that looks like success, although its attempts have run out.
type hiddenFailure struct {
	kind    Kind
	outcome errs
	at      ast.Node
	// told is the call whose result said so, and notice the first call after the limit.
	told   *ir.Call
	notice ir.Instr
	// says is the function's bool result, which hides the failure only if success has the same.
	says dataflow.Truth
	in   *ir.Func
	// unlessShared is a return of a nil variable, which hides it only if success does not lead there.
	unlessShared ir.Instr
}

// pass notes an instruction that may be how the code says that it has given up.
func (x *step) pass() {
	switch {
	case x.outcome == noError:
		x.afterSuccess[x.instr] = append(x.afterSuccess[x.instr], x.state.writes)
	case x.ranOut == byLimit && (x.notice == nil || x.afterSuccess[x.notice] != nil):
		x.notice = x.instr
	}
}

// isRecord reports whether an assignment keeps something for later: in a field, a map or a list.
func isRecord(a *ir.Assign) bool {
	_, local := a.To.(*ir.Local)
	op, _ := a.From.(*ir.Op)
	return !local || op != nil && op.Kind == ir.Append
}

// followsSuccess reports whether an instruction runs after w has succeeded.
func (r *run) followsSuccess(w *write, instr ir.Instr) bool {
	r.budget.Spend(len(r.afterSuccess[instr]) / 16)
	return slices.ContainsFunc(r.afterSuccess[instr], func(writes dataflow.Map[*object]) bool { return writes.Get(w.id) != nil })
}

// findsNoError notes a test of an error variable that is nil although the write has failed.
func (x *step) findsNoError(test *ir.Branch, variable *ir.Var, err value) {
	switch {
	case x.outcome&ofWrite == 0 || variable.Obj == nil:
	case x.ranOut == byLimit && x.notice == nil && !x.retry.holds(x.here()):
		x.skipped = cmp.Or(x.skipped, test.Syntax())
	case x.stage == reacting && err.born < x.epoch && x.holder != nil && x.holder != variable && x.holder.Obj.Name() == variable.Obj.Name():
		x.flags |= shadowed
	}
}

// overwriteResult lets the next item succeed, if each has a retry whose result the loop does not look at.
//
//	for _, item := range items { err = retry.RetryOnConflict(...) }
func (x *step) overwriteResult(items *cycle) {
	if x.ranOut != byHelper || x.reporter != x.frame || x.has(noticed) || x.told.Block() != items.firstBlock() {
		return
	}
	for _, instr := range x.told.Block().Instrs {
		if assign, ok := instr.(*ir.Assign); ok && callOf(assign.From) == x.told {
			if to, ok := assign.To.(*ir.Local); ok && x.load(to.Var).failed() && x.isOnlyUse(to, items.loop) {
				x.bind(to.Var, errorValue(noError))
			}
		}
	}
}

// isOnlyUse reports whether a loop mentions a variable nowhere else.
func (x *step) isOnlyUse(use *ir.Local, loop *ir.Loop) bool {
	for _, b := range x.shapeOf(x.frame.fn).bodies[loop] {
		x.budget.Spend(len(b.Instrs))
		for _, instr := range b.Instrs {
			for v := range ir.Values(instr) {
				if other, ok := v.(*ir.Local); ok && other != use && other.Var == use.Var {
					return false
				}
			}
		}
	}
	return !use.Var.Captured && !use.Var.Addressed
}

// leaveFunction checks that a function whose attempts have run out says so.
func (x *step) leaveFunction(ret *ir.Return, results []value) {
	says := dataflow.Truth(0)
	if i := slices.IndexFunc(results, func(v value) bool { return v.Kind == boolean }); i >= 0 {
		says = results[i].Truth
	}
	if x.outcome == noError {
		x.pass()
		x.returned[ret] = says
	}
	if around := x.around.mayRetry(); x.outcome == conflict && x.has(shadowed) && x.retry == nil &&
		around != nil && around.frame == x.frame && around.holds(x.here()) && x.returnsNil(ret, results) {
		x.noteBreak(Swallowed, ret.Syntax())
	}
	if x.reporter != x.frame {
		return
	}
	switch {
	case x.ranOut == 0 || x.outcome == noError || x.has(unclear):
	case x.looksLikeSuccess(ret, results) && (!x.has(noticed) || x.returnsOldVariable(ret, results)):
		hidden := hiddenFailure{kind: ExhaustionHidden, at: ret.Syntax(), says: says, in: x.frame.fn}
		if x.has(noticed) {
			hidden.unlessShared = ret
		}
		if !x.hasErrorResult(ret) && x.skipped != nil {
			hidden.kind, hidden.at = ExhaustionUntested, x.skipped
		} else if !x.hasErrorResult(ret) && says != 0 {
			hidden.kind = ExhaustionSaysTrue
		}
		x.hide(hidden)
	case x.retry.loop != nil && x.ranOut == byLimit && x.retry.holds(x.here()):
		for w := range x.writesOf(&x.state) {
			w.retry(x.retry).tells = true
		}
	}
	if !x.retry.isRecursion() { // a recursion is left once for each attempt
		x.stage, x.reporter = movedOn, nil
	}
}

func (x *step) hide(h hiddenFailure) {
	if h.outcome, h.told = x.outcome, x.told; x.ranOut == byLimit {
		h.notice = x.notice
	}
	for w := range x.writesOf(&x.state) {
		if t := w.retry(x.retry); !slices.Contains(t.hidden, h) {
			t.hidden = append(t.hidden, h)
		}
	}
	x.flags |= noticed
}

func (x *step) hasErrorResult(ret *ir.Return) bool {
	n := len(ret.Results)
	return n > 0 && x.class(x.frame.fn.Source.Sig.Results().At(n-1).Type()) == errorClass
}

func (x *step) returnsNil(ret *ir.Return, results []value) bool {
	return x.hasErrorResult(ret) && results[len(results)-1].isNil() == dataflow.True
}

func (x *step) looksLikeSuccess(ret *ir.Return, results []value) bool {
	unseen := x.told != nil && dropsError(x.told)
	for _, v := range results {
		// Result{Requeue: true} is another way of saying it.
		if v.failed() || v.Kind == boolean && v.Truth == dataflow.Unknown || v.Kind == thing && v.is(edited) && !unseen {
			return false
		}
	}
	if x.hasErrorResult(ret) {
		return x.returnsNil(ret, results) && (unseen || !x.namesOutcome(ret))
	}
	if x.told != nil {
		// With no error to return, "_ =" is the way to say that it does not matter.
		return !isAssigned(x.told) || !unseen
	}
	return x.skipped != nil || slices.ContainsFunc(results, func(v value) bool { return v.Kind == boolean })
}

// namesOutcome matches a return of a constant that no other return has.
//
//	return busy, nil
func (x *step) namesOutcome(ret *ir.Return) bool {
	named, ok := ret.Results[0].(*ir.Const)
	if !ok || x.constant(named.Value).isZero() || x.afterSuccess[ret] != nil {
		return false
	}
	return !slices.ContainsFunc(x.frame.fn.Blocks, func(b *ir.Block) bool {
		other, ok := last(b).(*ir.Return)
		if !ok || other == ret {
			return false
		}
		c, ok := other.Results[0].(*ir.Const)
		return ok && x.constant(c.Value) == x.constant(named.Value)
	})
}

// returnsOldVariable matches a return of an error variable that was set before the failure.
//
//	if wait.Interrupted(err) { return lastErr }
func (x *step) returnsOldVariable(ret *ir.Return, results []value) bool {
	if !x.hasErrorResult(ret) {
		return false
	}
	n := len(results) - 1
	_, variable := ret.Results[n].Syntax().(*ast.Ident)
	return variable && !ir.IsNil(ret.Results[n]) && results[n].born < x.since
}

// dropsError reports whether nothing takes the error of a call.
func dropsError(call *ir.Call) bool {
	n := len(call.Results)
	return n > 0 && call.Results[n-1].Unused
}

// isAssigned reports whether a call is more than a statement.
func isAssigned(call *ir.Call) bool {
	_, statement := call.Site.Cursor.Parent().Node().(*ast.ExprStmt)
	return !statement
}
