package retry

import (
	"cmp"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/sketch"
)

// A fault is a [Fault] in terms of sketches.
type fault struct {
	*scenario
	kind        Kind
	loop, entry *sketch.Node
	cause       *sketch.Node
}

// faults draws the conclusions from a finished run.
func (r *run) faults() []fault {
	retried := map[*sketch.Node]bool{}
	for _, sc := range r.scenarios {
		for _, t := range sc.retries {
			retried[t.loop] = retried[t.loop] || sc.strength > presumed && t.isRetryOf(conflict)
		}
	}
	var faults []fault
	for _, sc := range r.scenarios {
		for _, t := range sc.retries {
			add := func(kind Kind, cause *sketch.Node) {
				if kind != 0 {
					faults = append(faults, fault{sc, kind, t.loop, t.site, cause})
				}
			}
			add(sc.resendFault(t))
			add(sc.limitFault(t), nil)
			add(r.silenceFault(sc, t))
		}
		if sc.second.kind != 0 {
			faults = append(faults, fault{scenario: sc, kind: sc.second.kind, cause: sc.second.cause})
		}
		if kind := sc.breakFault(retried[sc.around]); kind != 0 {
			faults = append(faults, fault{scenario: sc, kind: kind, loop: sc.around, cause: sc.breaks[kind]})
		}
	}
	return faults
}

// isRetryOf reports whether the loop goes round because of the outcome. One
// that also goes round on success is a worker, a timer or a loop over items.
func (t *retry) isRetryOf(outcome errs) bool {
	return t.repeats&outcome != 0 && t.repeats&noError == 0
}

func (sc *scenario) resendFault(t *retry) (Kind, *sketch.Node) {
	switch {
	case sc.strength != versioned:
		return 0, nil
	case !t.isRetryOf(conflict):
		// Sending a refused version again is futile in any loop that expects conflicts.
		if t.tested && t.resend.kind == Stale && t.loop.Op != sketch.Call {
			return Stale, t.resend.cause
		}
		return 0, nil
	case sc.nameless != nil && t.resend.seen:
		return Emptied, sc.nameless
	}
	return t.resend.kind, t.resend.cause
}

func (sc *scenario) limitFault(t *retry) Kind {
	if t.isRetryOf(conflict) && t.endless && !t.limited && (sc.strength == versioned || t.tested) {
		return Endless
	}
	return 0
}

func (r *run) silenceFault(sc *scenario, t *retry) (Kind, *sketch.Node) {
	if t.tells || sc.strength == presumed && !t.tested {
		return 0, nil
	}
	for _, s := range t.silences {
		// A call that only giving up leads to is the author's way of dealing with it.
		if !t.isRetryOf(s.outcome) || s.notice != nil && !r.afterSuccess[s.notice] {
			continue
		}
		if call := cmp.Or(s.result, t.loop); call.Is(sketch.Dropped | sketch.Blank) {
			return ResultDropped, call
		}
		return ExhaustionHidden, s.ret
	}
	return 0, nil
}

// breakFault says why a conflict never brings the attempt that was meant to follow.
func (sc *scenario) breakFault(otherWriteRetried bool) Kind {
	if sc.around == nil || sc.strength != versioned {
		return 0
	}
	var repeats errs
	for _, t := range sc.retries {
		if t.loop == sc.around || sc.around == recursion {
			repeats |= t.repeats
		}
	}
	if repeats&(conflict|noError) != 0 {
		return 0
	}
	kinds := []Kind{WrongError, Flattened, PollStops, Swallowed}
	i := slices.IndexFunc(kinds, func(k Kind) bool { return sc.breaks[k] != nil })
	switch {
	case i < 0:
		return 0
	case kinds[i] == PollStops && repeats&setback != 0: // it singles conflicts out to stop
		return 0
	case kinds[i] == Swallowed && otherWriteRetried: // a best-effort write beside the main one
		return 0
	}
	return kinds[i]
}
