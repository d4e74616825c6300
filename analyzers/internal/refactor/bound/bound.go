// Package bound rewrites a retry that nothing can end, so that it gives up.
//
// A retry whose rounds fit a closure becomes retry.RetryOnConflict or retry.OnError
// (helper.go, exits.go). Any other keeps its shape and counts its attempts (counter.go), and a poller
// gets a timeout (poller.go). The last conflict then takes the way that other
// errors take already, so the fix is safe if that way leads to a caller who
// handles it, and the author set no pace that the limit cuts short.
package bound

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/retry"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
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
	if !errorDecides(a) {
		return nil, notByError
	}
	var r rewrite
	for _, form := range []func(rewrite) string{rewrite.spendBudget, rewrite.useHelper, rewrite.count} {
		r = rewrite{a, p.Info, editor.Fix(a.Write)}
		r.b.Claim(edit.Range(a.Stmts[0].Node().Pos(), a.Stmts[len(a.Stmts)-1].Node().End()))
		if title := form(r); title != "" {
			if fix := r.b.Done(title); fix != nil {
				return fix, ""
			}
		}
	}
	return nil, r.b.Withheld()
}

// errorDecides reports whether it is the write's error that makes the retry go on, and not some other result.
func errorDecides(a *attempt.Attempt) bool {
	loop, _ := a.Repeater.Node().(*ast.ForStmt)
	testsAtTop := loop != nil && loop.Cond != nil
	return len(a.Again(a.After(effects.Conflict))) > 0 && (testsAtTop || len(a.Again(a.After(effects.Success))) == 0)
}

func (r rewrite) unsafe(reason string, args ...any) { r.b.Unsafe(fmt.Sprintf(reason, args...)) }

// checkPace looks for a sign that the author means the retry to last.
func (r rewrite) checkPace() {
	pause := r.Pkg.OfTrace(r.After(effects.Conflict))
	if r.Form == attempt.Recursion { // leave out the recursive call
		t, ways := r.After(effects.Conflict), r.Ends()
		pause = r.Pkg.OfInstrs(r.Func, func(i ir.Instr) bool { return t.Reaches(i) && !effects.In(i, ways...) })
	}
	what := pause.Beyond(^(effects.Wait | effects.Unknown))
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

// checkWayOut looks at the way by which other errors leave, and reports whether it tells of them.
func (r rewrite) checkWayOut(t *dataflow.Trace) bool {
	e := r.Pkg.OfTrace(t)
	if what := e.Lasting(effects.Log|effects.Read|effects.Release|effects.Acquire, r.Func.Source.Cursor); what != "" {
		r.unsafe(leadsTo, what)
	}
	if effects.PassesUp(t) {
		checkCallers(r.b, r.Pkg.Callers(r.Func.Source))
		return true
	}
	r.unsafe(onlyLogged, "`"+r.Func.Source.Name+"`")
	return effects.Tells(t)
}

func checkCallers(b *edit.Builder, h effects.Handling) {
	switch {
	case h.Doubt() != "":
		b.Unsafe(h.Doubt())
	case h.Logs != "":
		b.Unsafe(fmt.Sprintf(onlyLogged, h.Logs))
	case h.Mistakes != "":
		b.Unsafe(fmt.Sprintf(mistaken, h.Mistakes))
	}
}
