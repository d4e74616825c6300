package retry

import (
	"cmp"
	"go/ast"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
)

// A bug is a [Bug] before it is located. With a condition it is only a risk.
type bug struct {
	judgement
	write *write
	// loop is what repeats the write, and entry the same or the call that leads to it.
	loop, entry ast.Node
}

// bugs draws the conclusions from a finished run.
func (r *run) bugs() []bug {
	retried := map[*cycle]bool{}
	for _, w := range r.writes {
		for _, t := range w.retries {
			retried[t.cycle] = retried[t.cycle] || w.precondition > presumed && w.isRetry(t)
		}
	}
	var bugs []bug
	for _, w := range r.writes {
		add := func(j judgement, c *cycle) {
			// An object that goes to Create too has no resourceVersion.
			if j.kind == 0 || r.created.Has(j.source) {
				return
			}
			b := bug{judgement: j, write: w}
			if c != nil {
				b.loop, b.entry = c.syntax(), c.frame.siteOf(c.syntax())
			}
			bugs = append(bugs, b)
		}
		for _, t := range w.retries {
			add(w.resendBug(t), t.cycle)
			add(r.limitBug(w, t), t.cycle)
			add(r.exhaustionBug(w, t), t.cycle)
		}
		if !w.started { // only a conflict leads to it
			add(w.second.judgement, nil)
		}
		around := w.around.mayRetry()
		add(w.breakBug(around, retried[around]), around)
		if w.inherited != nil && !r.created.Has(w.inherited.source) {
			bugs = append(bugs, *w.inherited)
		}
	}
	return bugs
}

// repeatsOn reports whether t goes round because of the outcome. A cycle in
// which success leads to the write again is a worker, a timer or a loop over items.
func (w *write) repeatsOn(t *retry, outcome errs) bool {
	return t.repeats&outcome != 0 && !slices.ContainsFunc(w.retries, func(inner *retry) bool {
		return inner.depth >= t.depth && inner.repeats&noError != 0
	})
}

func (w *write) isRetry(t *retry) bool { return w.repeatsOn(t, conflict) }

func (w *write) resendBug(t *retry) judgement {
	// What an outer retry sends first is no second attempt: the inner one's is.
	inner := slices.ContainsFunc(w.retries, func(other *retry) bool { return other.depth > t.depth && other.repeats&conflict != 0 })
	switch {
	case w.precondition != hasVersion || inner:
	case !w.isRetry(t):
		// Sending a refused version again is futile in any loop that expects conflicts.
		if t.tested && t.resend.kind == Stale && !t.isRecursion() {
			return t.resend.judgement
		}
	case w.nameless != nil && t.resend.seen:
		return judgement{kind: Emptied, cause: w.nameless}
	default:
		return t.resend.judgement
	}
	return judgement{}
}

func (r *run) limitBug(w *write, t *retry) judgement {
	switch {
	case !w.isRetry(t) && (!t.tested || !r.stepsItself(t.cycle)) || !t.third || t.limited || w.precondition != hasVersion && !t.tested:
		return judgement{}
	case t.until != 0:
		return judgement{kind: Endless, source: t.until, condition: neverEnds}
	}
	return judgement{kind: Endless}
}

func (r *run) exhaustionBug(w *write, t *retry) judgement {
	if t.tells || w.precondition == presumed && !t.tested {
		return judgement{}
	}
	if t.isRecursion() && w.isRetry(t) && dropsError(t.call) && r.class(t.call.Results[len(t.call.Results)-1].Type) == errorClass && t.call.Mode == ir.Direct {
		return judgement{kind: ResultDropped, cause: t.syntax()}
	}
	for _, h := range t.hidden {
		switch {
		case !w.repeatsOn(t, h.outcome):
		// A call that only giving up leads to is the author's way of dealing with it.
		case h.notice != nil && !r.followsSuccess(w, h.notice), h.unlessShared != nil && r.followsSuccess(w, h.unlessShared):
		case h.says != 0 && (h.says != dataflow.True || r.saysOnSuccess(w, h.in) != h.says):
		case cmp.Or(h.told, t.call) != nil && dropsError(cmp.Or(h.told, t.call)):
			return judgement{kind: ResultDropped, cause: cmp.Or(h.told, t.call).Syntax()}
		default:
			return judgement{kind: h.kind, cause: h.at}
		}
	}
	return judgement{}
}

// saysOnSuccess returns the bool that f returns when w succeeds.
func (r *run) saysOnSuccess(w *write, f *ir.Func) (says dataflow.Truth) {
	for _, b := range f.Blocks {
		if r.followsSuccess(w, last(b)) {
			says |= r.returned[last(b)]
		}
	}
	return says
}

// breakBug says why a conflict never brings the attempt that was meant to follow.
func (w *write) breakBug(around *cycle, otherWriteRetried bool) judgement {
	recursive := w.frame.fn.Source.Cycle != 0
	if around == nil && !recursive || w.precondition != hasVersion {
		return judgement{}
	}
	var repeats errs
	for _, t := range w.retries {
		if t.cycle == around || t.isRecursion() {
			repeats |= t.repeats
		}
	}
	kinds := []Kind{WrongError, Flattened, PollStops, Swallowed}
	i := slices.IndexFunc(kinds, func(k Kind) bool { return w.breaks[k] != nil })
	switch {
	case i < 0 || w.mayRepeat || repeats&(conflict|noError) != 0:
	case kinds[i] == PollStops && repeats&otherError != 0: // it singles conflicts out to stop
	case kinds[i] == Swallowed && (otherWriteRetried || w.isBestEffort(around)):
	default:
		return judgement{kind: kinds[i], cause: w.breaks[kinds[i]]}
	}
	return judgement{}
}

// isBestEffort reports whether a poll's write has its error assigned to _.
func (w *write) isBestEffort(around *cycle) bool {
	call := w.instr.(*ir.Call)
	return around != nil && around.helper.Kind == kube.Poll && dropsError(call) && isAssigned(call)
}
