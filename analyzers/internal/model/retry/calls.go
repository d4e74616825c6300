package retry

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/sketch"
)

// call runs a Call step.
func (r *run) call(f *frame, n *sketch.Node, s state) states {
	operands := r.evalAll(f, &s, n.Args)
	callees := []value{operands[0]}
	if n.Is(sketch.Method) || operands[0].fn == nil {
		callees = r.targets(nil, n.Targets)
	}
	if len(callees) > 1 && f.dispatch == nil {
		dispatching := *f
		dispatching.dispatch = n
		f = &dispatching
	}
	r.checkPredicate(f, &s, n, callees, operands)
	var out states
	unfollowed := len(callees) == 0
	for _, callee := range callees {
		if callee.fn == nil {
			unfollowed = true
			continue
		}
		args := operands[1:]
		if n.Is(sketch.Method) {
			args = operands
		}
		if !r.isWorthFollowing(f, n, &s, callee, args) {
			out = append(out, r.opaque(f, n, s, operands, callee.fn)...)
			continue
		}
		exits, followed := r.enter(f, n, aroundOf(f, n), callee, args, s)
		if !followed {
			out = append(out, r.opaque(f, n, s, operands, callee.fn)...)
		}
		for _, e := range expected(exits) {
			r.setResults(f, &e.state, n, e.results...)
			if n.Is(sketch.Unused) && callee.fn.Traits&(sketch.Requests|sketch.Writes) == sketch.Requests {
				e.dropped = n
			}
			out = append(out, e.state)
		}
	}
	if unfollowed {
		out = append(out, r.opaque(f, n, s, operands, nil)...)
	}
	return r.gatherAll(out)
}

// isWorthFollowing reports whether a call can tell something about a retry
// that the callee's own run does not.
func (r *run) isWorthFollowing(f *frame, n *sketch.Node, s *state, callee value, args []value) bool {
	fn := callee.fn
	// A predicate of the user's must be asked about success too, or the loop would seem to go on.
	isOutcome := func(v value) bool { return v.failed() || v.is(quoted) || v.kind == failure && s.via != nil && !s.over }
	if fn.ID != fn.Decl || slices.ContainsFunc(args, func(v value) bool { return v.kind == closure || isOutcome(v) }) {
		return true
	}
	inRetry := aroundOf(f, n) != nil || s.scenario != nil || f.fn.Traits&sketch.TestsConflict != 0
	inRoot := f.fn.Decl == r.root.Decl
	if fn.Traits&sketch.Writes != 0 && (inRetry || inRoot && fn.Traits&(sketch.Repeats|sketch.TestsConflict) != 0) {
		return true
	}
	if !inRetry && !inRoot && f.depth > maxLookups {
		return false
	}
	return fn.Traits&sketch.SetsVersion != 0 && fn.Holds || fn.Gives
}

// maxLookups is how many calls deep the origin of an object is looked for
// before a retry starts. Further down it counts as given by a caller.
const maxLookups = 4

func (r *run) targets(callees []value, ids []string) []value {
	for _, id := range ids {
		fn := r.program.Func(id)
		if fn != nil && fn.Targets != nil {
			callees = r.targets(callees, fn.Targets)
		} else {
			callees = append(callees, value{fn: fn})
		}
	}
	return callees
}

func (r *run) setResults(f *frame, s *state, n *sketch.Node, results ...value) {
	for i, v := range results[:min(len(results), len(n.Results))] {
		r.bind(f, s, n.Results[i], v)
	}
}

// expected leaves out the exits on which something else has gone wrong, while
// a write is assumed to fail.
func expected(exits []exit) []exit {
	unexpected := func(e exit) bool {
		return e.scenario != nil && e.ret.Sort == sketch.Error && e.results[len(e.results)-1] == errorValue(unrelated)
	}
	usual := map[phase]bool{}
	for _, e := range exits {
		usual[e.phase] = usual[e.phase] || !unexpected(e)
	}
	return slices.DeleteFunc(exits, func(e exit) bool { return unexpected(e) && usual[e.phase] })
}

// opaque runs a call that is not followed. Unless the callee's traits say
// otherwise, it may have read an object again.
func (r *run) opaque(f *frame, n *sketch.Node, s state, operands []value, callee *sketch.Func) states {
	var (
		all    marks
		traits sketch.Traits
	)
	if callee != nil {
		traits = callee.Traits
	}
	own := n.Is(sketch.Own) && traits&(sketch.SetsVersion|sketch.CallsUnknown) == 0
	onData, hasContext := false, false
	for i, v := range operands {
		all |= v.marks
		if v.stepped >= s.since && v.born < s.since {
			all |= counted
		}
		onData = onData || v.kind == part || n.Args[i].Sort == sketch.Object
		hasContext = hasContext || n.Args[i].Sort == sketch.Ctx && !v.is(endless)
	}
	fallible := len(n.Results) > 0 && n.Results[len(n.Results)-1].Sort == sketch.Error
	r.expose(f, &s, n, operands, own, fallible || hasContext)
	switch {
	case n.Is(sketch.Clock):
		all |= counted
	case all&counted != 0 && n.Is(sketch.Asserts):
		s.flags |= limited
	}
	if !onData && !operands[0].is(endless) {
		all |= volatile
	}
	for _, result := range n.Results {
		v := r.compute(f, &s, result, operands, all)
		// A context that is only handed on to requests is no limit.
		if v.kind == failure && (!hasContext || traits&sketch.Requests != 0) {
			v.marks &^= volatile
		}
		if v.marks |= operands[0].marks & endless; !n.Is(sketch.Library) {
			v.marks |= outside
		}
		r.bind(f, &s, result, v)
	}
	s.look(operands...)
	if fallible && !n.Is(sketch.Own|sketch.Library|sketch.Asserts) && callee == nil && expectsConflict(f, n) {
		// Beside the write, such a call may be there to wait: limiter.Wait(ctx).
		if hasContext && !onData && len(n.Results) == 1 && s.scenario != nil && s.scenario.write != n {
			s.flags |= limited
		}
		return r.attempt(f, n, s, object{version: noVersion}, presumed, func(*state) {})
	}
	return states{s}
}

// expose applies to the operands of a call what the callee may do to them.
func (r *run) expose(f *frame, s *state, n *sketch.Node, operands []value, own, mayRead bool) {
	hasObject := false
	for i, v := range operands {
		isObject := n.Args[i].Sort == sketch.Object
		hasObject = hasObject || isObject || v.kind == part && v.path != "Name" && v.path != "Namespace"
		switch {
		case i > 0 && v.kind == closure:
			s.flags |= blind
		case isObject && v.kind == thing && !own && mayRead:
			o := r.object(s, v.cell)
			o.version, o.readAt, o.changed, o.lent = r.fresh(f, s, n).cell, s.epoch, true, nil
			s.objects = s.objects.Set(v.cell, o)
		case own && n.Is(sketch.Stores) && (isObject || v.kind == part && n.Args[i].Sort != sketch.Truth && v.path != "Name"):
			r.mutate(s, n, v, "*")
		case !own || n.Is(sketch.Changes):
			r.escape(s, v)
		}
		if i == 0 && v.kind == thing && !isObject && s.scenario != nil && n.Is(sketch.Method) && n.Is(sketch.Library|sketch.Stores) {
			r.setField(s, v.cell, "stepped", value{kind: thing}) // as by backoff.Step()
		}
	}
	// A callback of the caller's can reach the object without being given it.
	if !own && !hasObject && !n.Is(sketch.Method) && (operands[0].is(outside) || operands[0].kind == closure) {
		s.flags |= blind
	}
}

// expectsConflict reports whether the author believes that a step may conflict.
func expectsConflict(f *frame, n *sketch.Node) bool {
	around := aroundOf(f, n)
	return around != nil && (f.fn.Traits&sketch.TestsConflict != 0 || around.Retrier.Kind == kube.OnConflict)
}
