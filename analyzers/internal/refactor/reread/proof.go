package reread

import (
	"go/ast"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// prove makes a fix unsafe unless the function does after a conflict what it would have
// done had the other writer come first. That is so for this code, and is claimed for no other:
//
//	the read          the function's own, of one Get by name                    checkChanges, checkRead
//	the recipe        logs, reads, exits; stores to the object and its own      checkRepeatable
//	other statements  anything up to the first guard; from there on log         checkAsides
//	                  lines, and values that are only computed
//	a failed attempt  logs, reads, pauses, locks; stores to the object before   checkAttempt
//	                  the write, and those of which nothing is left over
//	the retry's error is not sorted by its kind, or a guard's has none          checkGuardErrors
//	later code        uses the object only once the change is stored            checkLaterUses
//	deferred calls    whatever does not depend on how the function ends         effects.Deferred
func (r *rewrite) prove() {
	if r.b.Withheld() != "" || r.b.Check() != "" {
		return
	}
	r.checkAsides()
	r.checkAttempt()
	r.checkLaterUses()
	if what := r.Pkg.Deferred(r.Pkg.Around(r.anchor).Source); what != "" {
		r.unsafe(failureActs, what)
	}
}

// checkAsides looks at what is done only once a guard has been passed, as that may now turn the update down afterwards.
func (r *rewrite) checkAsides() {
	guarded, allowed := r.movedRead, effects.Print|effects.Read|effects.Wait
	if r.IsAssertion() {
		allowed |= effects.Exit
	} else if !r.Pkg.Of(r.recipe()...).Has(effects.Exit) { // which would keep a lock
		allowed |= effects.Acquire | effects.Release
	}
	for _, s := range r.region {
		if s.role == recipe {
			guarded = guarded || len(r.exits(s)) > 0 || s.Has(effects.Exit) || isCondition(s.first())
			continue
		}
		// The object's resourceVersion has vouched for a later read of it too.
		if i := slices.IndexFunc(s.Loads, r.isOlderCopy); i >= 0 && !r.isLogLine(s) && r.wasRead(s.Loads[i].Var, r.anchor) {
			r.unsafe(olderCopy, s.Loads[i].Var.Name())
			return
		}
		if what := s.Lasting(allowed, r.Pkg.Around(r.anchor).Source.Cursor); what != "" && guarded {
			r.unsafe(doneInVain, what)
			return
		}
	}
}

// checkAttempt looks at a failed attempt. So far all have seen one object, and so done the same.
func (r *rewrite) checkAttempt() {
	t := r.After(effects.Conflict)
	afterConflict := r.Pkg.OfInstrs(r.Func, func(i ir.Instr) bool {
		call, isCall := i.(*ir.Call)
		return t.Reaches(i) && r.Has(i) && !effects.In(i, r.Write.Parent()) && (!isCall || call.Mode == ir.Direct && i.Syntax() != r.Repeater.Node())
	})
	if r.own == nil && r.object.isAmong(afterConflict.Stores) {
		r.unsafe(changeAfterConflict, r.object.text)
	}
	failed := r.Failed()
	what := failed.Beyond(attempt.Repeatable | effects.Write)
	if what == "" && r.Form != attempt.SecondWrite {
		what = r.Pkg.Of(r.BeforeWrite()...).Beyond(attempt.Repeatable)
	}
	reads := func(v kube.Verb) bool { return !v.Writes() }
	if what == "" && len(slices.DeleteFunc(requests(r.Pkg.Call(r.Write).Site, map[*callgraph.Func]bool{}), reads)) > 1 {
		what = r.Pkg.Of(r.Write).Beyond(attempt.Repeatable)
	}
	if what != "" {
		r.unsafe(repeated, what)
		return
	}
	stores := slices.DeleteFunc(failed.Besides(r.object.place.Var).Stores, func(p access.Path) bool {
		return p.Var != nil && kube.IsObject(p.Var.Type()) && (p.Var == r.sent.place.Var || r.own != nil && p.Var == r.own.into)
	})
	if p, left := r.Leftover(stores); left {
		r.unsafe(leftOver, effects.Describe(p))
	}
}

// mayChangeTwice reports whether an attempt does the same with the object of the one before, as it must after a read that has failed.
func (r *rewrite) mayChangeTwice(moved []*step) bool {
	parts := slices.DeleteFunc(r.Pkg.Of(r.Write).Stores, func(p access.Path) bool { return p.Steps == r.object.place.Steps })
	return !r.object.isAmong(parts) && r.idempotent(slices.Concat(nodesOf(moved), r.BeforeWrite()))
}

// checkLaterUses looks for code that finds a new read in the object, where it has always found the change.
func (r *rewrite) checkLaterUses() {
	uses := func(i ir.Instr) bool { _, returns := i.(*ir.Return); return !returns }
	endsEarly := r.own != nil && slices.ContainsFunc(r.BeforeWrite(), r.MayGoOn)
	if r.IsAssertion() || !r.isUsedLater() {
		return
	}
	if r.object.isAmong(r.Later(effects.Conflict, uses)) || endsEarly && r.object.isAmong(r.Later(effects.Success, uses)) {
		r.unsafe(noLongerChanged, r.object.text)
	}
}

// checkGuardErrors looks at the errors of a guard that is copied into a closure, which then come out of the helper.
func (r *rewrite) checkGuardErrors(guard inspector.Cursor) {
	if r.Form != attempt.Closure || !r.Helper.Valid() || r.IsAssertion() {
		return
	}
	hasKind := func(c inspector.Cursor) bool {
		err := r.translate(c, afterGuard).err
		call, isCall := err.(*ast.CallExpr)
		return err != nil && (!isCall || !effects.MakesText(r.Pkg.Around(c).CallAt(call)))
	}
	if slices.ContainsFunc(stmt.Exits(r.info, guard), hasKind) && r.Pkg.Handling(r.Helper).TestsOthers != "" {
		r.unsafe(takenForWrite)
	}
}

// checkMovedRead looks at the ways by which the read's error leaves, now that it passes through the helper.
func (r *rewrite) checkMovedRead() {
	if r.IsAssertion() {
		r.unsafe(readRetried, r.object.text)
	}
	if r.Form != attempt.Closure || len(r.exits(r.readStep())) == 0 {
		return
	}
	kept := r.kindOf(r.origin.read.call)&dataflow.TheError != 0
	if r.hidesFailedRead() {
		if asker := r.Pkg.Callers(r.Pkg.Enclosing(r.origin.read.call)).TestsOthers; asker != "" {
			r.unsafe(timeoutAsText, asker)
		}
	}
	if t := r.afterRetry(effects.Failure); kept && t != nil && slices.ContainsFunc(t.Returns, r.wraps) {
		if asker := r.Pkg.Callers(t.Func.Source).TestsOthers; asker != "" {
			r.unsafe(nowWrapped, asker)
		}
	}
}
