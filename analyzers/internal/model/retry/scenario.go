package retry

import (
	"cmp"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/sketch"
)

type scenarioKey struct {
	// write is the step, or the call that may lead to one of several: those
	// are judged together, so that one correct implementation excuses all.
	write  *sketch.Node
	site   *sketch.Node
	around *sketch.Node
}

// A scenario collects what happens after one write, reached from one place in
// the root, for each outcome that the write may have.
type scenario struct {
	scenarioKey
	strength strength
	frame    *frame
	started  bool
	read     *sketch.Node // of the object that the first attempt sends

	retries []*retry
	// breaks are the reasons seen why a conflict does not bring another attempt.
	breaks map[Kind]*sketch.Node
	// nameless is a read by the name in a failed write's empty result.
	nameless *sketch.Node
	// second is what the write sends when it follows another write's conflict.
	second verdict
}

// A retry is a loop, a helper or a recursive call that leads back towards a
// write, with what is seen when the write is reached again.
type retry struct {
	loop, site *sketch.Node
	// repeats are the outcomes after which the write is reached again.
	repeats errs
	tested  bool
	// endless says that a third attempt was reached, and limited that some
	// path to it could have been cut short.
	endless, limited bool
	resend           verdict
	silences         []silence
	// tells says that the last attempt returns its error from inside the loop,
	// so that the loop never runs out.
	tells bool
}

// A verdict is what all paths to a second attempt agree is wrong with it.
type verdict struct {
	seen  bool
	kind  Kind
	cause *sketch.Node
}

func (v *verdict) add(kind Kind, cause *sketch.Node) {
	if !v.seen {
		*v = verdict{true, kind, cause}
	} else if v.kind != kind {
		v.kind = 0
	}
}

// A silence is a return that does not tell that the attempts are spent.
type silence struct {
	outcome             errs
	ret, result, notice *sketch.Node
}

func (r *run) scenarioAt(f *frame, n *sketch.Node, strength strength) *scenario {
	key := scenarioKey{n, r.siteOf(f, n), aroundOf(f, n)}
	if n.Op == sketch.Retry {
		key.around = n
	}
	if f.dispatch != nil && key.site != n && strength == versioned {
		key.write = f.dispatch
	}
	sc := r.byKey[key]
	if sc == nil {
		sc = &scenario{scenarioKey: key, frame: f, breaks: map[Kind]*sketch.Node{}}
		r.byKey[key] = sc
		r.scenarios = append(r.scenarios, sc)
	}
	sc.strength = max(sc.strength, strength)
	return sc
}

// isBelow reports whether fn is on the way to the write.
func (sc *scenario) isBelow(fn *sketch.Func) bool {
	for g := sc.frame; g != nil && fn != nil; g = g.parent {
		if g.fn == fn {
			return true
		}
	}
	return false
}

func (sc *scenario) note(kind Kind, cause *sketch.Node) {
	sc.breaks[kind] = cmp.Or(sc.breaks[kind], cause)
}

func (sc *scenario) retry(loop, site *sketch.Node) *retry {
	i := slices.IndexFunc(sc.retries, func(t *retry) bool { return t.loop == loop })
	if i < 0 {
		i = len(sc.retries)
		sc.retries = append(sc.retries, &retry{loop: loop, site: site})
	}
	return sc.retries[i]
}

func (t *retry) silence(e *exit) {
	s := silence{e.outcome, e.ret, e.result, e.notice}
	if e.spent == byHelper {
		s.notice = nil
	}
	t.silences = append(t.silences, s)
}

// again records that the write is reached once more, and reports whether
// there is something to learn from a further round.
func (r *run) again(s *state, sent object) bool {
	if s.has(unclear) {
		return false
	}
	t := s.scenario.retry(s.loop, nil)
	t.repeats |= s.outcome
	if s.outcome != conflict {
		return s.outcome == setback && !s.repeated
	}
	t.tested = t.tested || s.has(tested)
	t.limited = t.limited || s.has(limited)
	t.endless = t.endless || s.repeated
	// What an outer loop sends first is no second attempt: the inner one's is.
	if !s.repeated && s.loops == 1 {
		t.resend.add(r.judgeResend(s, sent))
	}
	return !s.repeated
}

// secondWrite judges a write that answers another's conflict without a loop.
func (r *run) secondWrite(s *state, sc *scenario, sent object) {
	if s.outcome == conflict && s.has(tested) && s.last == nil && !s.over && !s.has(unclear) &&
		sc.strength == versioned && sent.key == s.refused.key {
		sc.second.add(r.judgeLoss(s, sent))
	}
}

// judgeResend says what is wrong with the object that a second attempt sends.
func (r *run) judgeResend(s *state, sent object) (Kind, *sketch.Node) {
	switch {
	case s.has(blind):
		return 0, nil
	case sent.origin == emptied:
		return Emptied, nil
	case sent.version == noVersion:
		if s.dropped != nil && sent.origin == built {
			return Blind, s.dropped
		}
		return r.judgeLoss(s, sent)
	case sent.version != s.refused.version && (sent.key != s.refused.key || r.versionAt(sent.version) >= s.since):
		return r.judgeLoss(s, sent)
	case sent.lent != nil && sent.lent.Op == sketch.Write && sent.key == 0:
		return OldLock, nil
	case sent.lent != nil && sent.lent.Op == sketch.Write:
		return OldBase, nil
	}
	return Stale, sent.lent
}

// judgeLoss says how an attempt that will succeed loses a write.
func (r *run) judgeLoss(s *state, sent object) (Kind, *sketch.Node) {
	switch {
	case sent.version == noVersion && sent.cleared != nil && sent.readAt < s.since && s.refused.version != noVersion:
		return Unlocked, sent.cleared
	case s.has(blind) || r.versionAt(sent.version) < s.since:
		return 0, nil
	case sent.readAt < s.since:
		if sent.lent != nil && r.wasRead(s, sent) {
			return VersionOnly, sent.lent
		}
	case sent.spoiled != nil:
		return OldPart, sent.spoiled
	case sent.origin == read && !sent.changed:
		if change := r.unsent(s, sent); change.cause != nil {
			return NotRedone, change.cause
		}
	}
	return 0, nil
}

// wasRead reports whether o came from the cluster. What a caller gives may be
// desired state instead, unless the code sends it as it is or edits its content.
func (r *run) wasRead(s *state, o object) bool {
	if o.origin != given {
		return o.origin == read
	}
	return o.key == s.refused.key && s.refused.lent == nil || o.touched&r.bit(contentEdited) != 0
}
