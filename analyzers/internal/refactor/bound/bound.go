// Package bound rewrites a retry that nothing can end, so that it gives up.
//
// A retry whose rounds fit a closure becomes retry.RetryOnConflict or retry.OnError
// (helper.go, exits.go). Any other keeps its shape and counts its attempts
// (counter.go, recursion.go, budget.go), and a poller gets a timeout (poller.go).
// The last conflict then takes the way that other errors take already, so the fix
// is safe if that way leads to a caller who handles it, and the author set no pace
// that the limit cuts short.
package bound

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/retry"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A rewrite is one fix in the making.
type rewrite struct {
	*attempt.Attempt
	info *types.Info
	b    *edit.Builder
}

// Fix returns the fix of an endless retry, or why there is none.
func Fix(editor *edit.Editor, p *effects.Package, f retry.Bug) (*edit.Fix, string) {
	if b := editor.Fix(f.Entry); b.Withheld() != "" || endPoll(b, p, f) {
		return b.Done("Let the poll end"), b.Withheld()
	}
	a := attempt.Of(p, f)
	if a == nil || a.Form == attempt.Closure || a.Form == attempt.SecondWrite {
		return nil, noAttempt
	}
	r := rewrite{Attempt: a, info: p.Info}
	if !r.errorDecides() {
		return nil, notByError
	}
	for _, form := range []func(rewrite) string{rewrite.spendBudget, rewrite.useHelper, rewrite.count} {
		r.b = editor.Fix(a.Write)
		r.b.Claim(edit.Range(a.Stmts[0].Node().Pos(), a.Stmts[len(a.Stmts)-1].Node().End()))
		if title := form(r); title != "" {
			if r.b.Check() == "" {
				r.b.Unsafe(attempt.Redone(p, a.Repeater, a.Write))
			}
			if fix := r.b.Done(title); fix != nil {
				return fix, ""
			}
		}
	}
	return nil, r.b.Withheld()
}

// errorDecides reports whether it is the error of a write that makes the retry go on, and not some other result.
func (r rewrite) errorDecides() bool {
	loop, _ := r.Repeater.Node().(*ast.ForStmt)
	testsAtTop, writes := loop != nil && loop.Cond != nil && !r.Onward(effects.Success).Reaches(r.Pkg.Call(r.Write)), r.writes()
	otherCause := func(way inspector.Cursor) bool {
		return !slices.ContainsFunc(writes, func(w rewrite) bool {
			return w.After(effects.Conflict).Passes(way.Node()) && !w.After(effects.Success).Passes(way.Node())
		})
	}
	return len(r.Again(r.After(effects.Conflict))) > 0 && (testsAtTop || !slices.ContainsFunc(r.Again(r.After(effects.Success)), otherCause))
}

// writes returns r, and a rewrite for each other write of the attempt that is retried by its own test for a conflict.
func (r rewrite) writes() []rewrite {
	all, seen := []rewrite{r}, r.tests(kube.TestsConflict)
	for _, call := range r.Func.Source.Calls {
		if call.Cursor == r.Write || !r.Holds(call.Cursor) || stmt.ErrorOf(r.info, call.Cursor.Parent().Node()) == nil || r.Pkg.Call(call.Cursor) == nil {
			continue
		}
		w := rewrite{r.At(call.Cursor), r.info, r.b}
		if tests := w.tests(kube.TestsConflict); len(tests) > 0 && !slices.Contains(seen, tests[0]) && len(w.Again(w.After(effects.Conflict))) > 0 {
			all, seen = append(all, w), append(seen, tests...)
		}
	}
	return all
}

func (r rewrite) unsafe(reason string, args ...any) { r.b.Unsafe(fmt.Sprintf(reason, args...)) }

// checkPace looks for a sign that the author means the retry to last.
func (r rewrite) checkPace() {
	pause := r.Pkg.OfTrace(r.After(effects.Conflict))
	if r.Form == attempt.Recursion { // leave out the recursive call, and those that were deferred
		t, ways := r.After(effects.Conflict), r.Ends()
		pause = r.Pkg.OfInstrs(r.Func, func(i ir.Instr) bool {
			return t.Reaches(i) && !effects.In(i, ways...) && i.Syntax().Pos() > r.Write.Node().Pos()
		})
	}
	what := cmp.Or(pause.Beyond(^effects.Wait), pause.Beyond(^effects.Unknown))
	before := r.Pkg.Of(r.BeforeWrite()...)
	if what = cmp.Or(what, before.Beyond(^effects.Wait), r.Head().Beyond(^(effects.Wait | effects.Unknown))); what == "" && !before.Calls() {
		what = "the channel operation"
	}
	if what != "" {
		r.unsafe(ownPace, what)
	} else if r.OutlastsOtherErrors() {
		r.unsafe(outlasts)
	}
}

// checkItems looks for a loop in the attempt, whose items would share the limit although each meets just one conflict.
func (r rewrite) checkItems() {
	for loop := range r.Write.Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		if r.Holds(loop) {
			r.unsafe(sharedLimit)
		}
	}
}

// wayOut are the classes that may come between the last conflict and its return.
const wayOut = effects.Log | effects.Read | effects.Release | effects.Acquire

// checkWayOut looks at the way by which other errors leave, and reports whether anything comes of them.
func (r rewrite) checkWayOut(t *dataflow.Trace) bool {
	e := r.Pkg.OfTrace(t)
	if what := e.Lasting(wayOut, r.Func.Source.Cursor); what != "" {
		r.unsafe(leadsTo, what)
	}
	// The trace is that of another error, and does not show where a later test leads a conflict.
	if slices.ContainsFunc(t.Instrs, func(i ir.Instr) bool {
		call, ok := i.(*ir.Call)
		return ok && r.Form == attempt.Loop && !effects.In(i, r.Repeater) && kube.Lookup(call.Callee).Errors == kube.TestsConflict
	}) {
		r.unsafe(mistaken, "`"+r.Func.Source.Name+"`")
	}
	if effects.PassesUp(t) {
		checkCallers(r.b, r.Pkg.Callers(r.Func.Source))
		return true
	}
	if name := "`" + r.Func.Source.Name + "`"; effects.Tells(t) {
		r.unsafe(onlyLogged, name)
	} else {
		r.unsafe(likeOthers, name)
	}
	return r.Pkg.Heeds(t, r.After(effects.Success))
}

func checkCallers(b *edit.Builder, h effects.Handling) {
	switch {
	case h.Doubt() != "":
		b.Unsafe(h.Doubt())
	case h.Logs != "":
		b.Unsafe(fmt.Sprintf(onlyLogged, h.Logs))
	case h.Mistakes != "":
		b.Unsafe(fmt.Sprintf(mistaken, h.Mistakes))
	case h.Marks != "":
		b.Unsafe(fmt.Sprintf(likeOthers, h.Marks))
	}
}
