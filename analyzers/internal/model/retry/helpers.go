package retry

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/sketch"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
)

// A helperCall is one call of a retry helper or a poller.
type helperCall struct {
	*run
	f    *frame
	n    *sketch.Node
	args []value
	via  *sketch.Node // of the state before the call

	limited bool // something can end it
	runsOut bool // and that is a number of steps or a timeout
	entries states
	work    states
	out     states
}

// helper runs a Retry step.
func (r *run) helper(f *frame, n *sketch.Node, s state) states {
	h := &helperCall{run: r, f: f, n: n, args: r.evalAll(f, &s, n.Args), via: s.via}
	h.limited, h.runsOut = n.Retrier.Bounded, n.Retrier.Bounded
	for _, i := range n.Retrier.Limits {
		if limit := h.args[i]; limit.kind != none && !limit.is(endless) {
			h.limited = true
			h.runsOut = h.runsOut || limit.is(deadline) || n.Args[i].Sort != sketch.Ctx && i < n.Retrier.Func
		}
	}
	before := s
	s.via = nil
	for h.schedule(s); len(h.work) > 0; h.work = h.work[1:] {
		for _, e := range h.try(h.work[0]) {
			h.finish(e)
		}
	}
	// A poll that only waits for something does end.
	if !slices.ContainsFunc(h.out, func(s state) bool { return s.scenario == before.scenario }) {
		r.setResults(f, &before, n, errorValue(noError|unrelated))
		h.out = r.gather(h.out, before)
	}
	return h.out
}

func (h *helperCall) schedule(s state) {
	var changed bool
	if h.entries, changed = h.add(h.entries, s); changed {
		i := slices.IndexFunc(h.entries, func(e state) bool { return e.phase == s.phase })
		h.work = append(h.work, h.entries[i])
	}
}

// try runs the helper's function once.
func (h *helperCall) try(s state) []exit {
	fn := h.args[h.n.Retrier.Func]
	if fn.fn != nil {
		var args []value
		if len(fn.fn.Params) > 0 && h.n.Args[0].Sort == sketch.Ctx {
			args = []value{h.args[0]}
			if h.runsOut {
				args[0].marks, args[0].born = deadline, 0
			}
		}
		if exits, followed := h.enter(h.f, h.n, h.n, fn, args, s); followed {
			return expected(exits)
		}
	}
	s.flags |= blind
	tries := states{s}
	if h.n.Retrier.Kind == kube.OnConflict {
		tries = h.attempt(h.f, h.n, s, object{version: noVersion}, presumed, func(*state) {})
	}
	var exits []exit
	for _, s := range tries {
		err := errorValue(noError)
		if s.via == h.n {
			err = errorValue(s.outcome)
		}
		exits = append(exits, exit{s, []value{truthValue(flow.True, 0), err}, h.n})
	}
	return exits
}

// finish decides, as the helper does, whether an attempt is the last.
func (h *helperCall) finish(e exit) {
	if len(e.results) == 0 {
		return
	}
	err := e.results[len(e.results)-1]
	if e.via != nil && e.outcome == conflict && e.last == nil && e.scenario.around == h.n && !e.has(unclear) && !err.is(murky) {
		h.checkAttempt(e, err)
	}
	switch h.n.Retrier.Kind {
	case kube.OnConflict:
		again := isConflict(&e.state, err)
		h.decide(e.state, again, err)
	case kube.OnError:
		if err.isNil().May(true) {
			h.leave(e.state, errorValue(noError))
		}
		if err.isNil().May(false) {
			err.errs &^= noError
			for _, verdict := range h.ask(e.state, err) {
				h.decide(verdict.state, verdict.results[0], err)
			}
		}
	case kube.Poll:
		done := e.results[0]
		h.decide(e.state, truthValue(err.isNil().And(done.isTrue().Not()), err.marks|done.marks), err)
	}
}

// ask calls the predicate of OnError.
func (h *helperCall) ask(s state, err value) []exit {
	if retriable := h.args[h.n.Retrier.Func-1]; retriable.fn != nil {
		if exits, followed := h.enter(h.f, retriable.fn.Params[0], nil, retriable, []value{err}, s); followed {
			return exits
		}
	}
	return []exit{{state: s, results: []value{truthValue(flow.Unknown, murky)}}}
}

// checkAttempt notes why an attempt that had a conflict does not ask for another.
func (h *helperCall) checkAttempt(e exit, err value) {
	if h.n.Retrier.Kind == kube.Poll {
		goesOn := h.args[h.n.Retrier.Func].fn.GoesOn
		switch done := e.results[0].isTrue(); {
		case done == flow.False && err.errs == conflict && e.has(tested) && !err.is(wrapped),
			done == flow.False && err.failed() && !goesOn:
			e.scenario.note(PollStops, e.ret)
		case done == flow.True && err.isNil() == flow.True && !e.has(noticed) && !e.scenario.write.Is(sketch.Blank):
			e.scenario.note(Swallowed, e.ret)
		}
		return
	}
	if err.asError()&conflict != 0 || err.kind == thing || !h.retriesConflicts(e.state) {
		return
	}
	if err.asError()&flattened != 0 {
		e.scenario.note(Flattened, err.cause)
	} else if !e.has(tested) || e.has(reread) { // otherwise the author leaves it to the next sync
		e.scenario.note(Swallowed, e.ret)
	}
}

func (h *helperCall) retriesConflicts(s state) bool {
	if h.n.Retrier.Kind == kube.OnConflict {
		return true
	}
	return slices.ContainsFunc(h.ask(s, errorValue(conflict)), func(e exit) bool { return e.results[0].isTrue() == flow.True })
}

func (h *helperCall) decide(s state, again, err value) {
	if again.isTrue() == flow.Unknown && s.scenario != nil {
		s.choose(again, true)
	}
	if again.isTrue().May(false) {
		h.leave(s, err)
	}
	if !again.isTrue().May(true) {
		return
	}
	if s.via == nil {
		h.schedule(s)
		return
	}
	if !h.repeat(h.f, &s, h.n) {
		return
	}
	if h.limited && s.last == h.n {
		s.flags |= limited
	}
	if h.runsOut && s.outcome != noError {
		spent := s
		spent.spent, spent.result = byHelper, h.n
		spent.flags &^= noticed
		if h.n.Retrier.Kind == kube.Poll {
			err = errorValue(setback)
		}
		h.leave(spent, err)
	}
	s.via = nil
	h.schedule(s)
}

func (h *helperCall) leave(s state, err value) {
	if s.via != nil || s.last == h.n {
		s.via = h.n
		s.moveOn()
		if s.spent != byHelper {
			s.spent, s.holder = 0, nil
		}
	} else {
		s.via = h.via
	}
	if len(h.n.Results) > 0 {
		h.bind(h.f, &s, h.n.Results[len(h.n.Results)-1], err)
	}
	h.out = h.gather(h.out, s)
}
