package retry

import (
	"cmp"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/sketch"
)

// strength says how sure it is that a step can have a conflict.
type strength uint8

const (
	presumed  strength = iota // a call that is not in sight, where the author expects a conflict
	requested                 // a write that is not known to send a resourceVersion
	versioned                 // a write that sends one
)

// request notes that the code asks the server, and returns the client's identity.
func (s *state) request(client, ctx value) int {
	if ctx.is(deadline) && ctx.born < s.since {
		s.flags |= limited
	}
	if s.spent == byLimit {
		s.spent = 0
	}
	return client.cell
}

// read runs a Read step.
func (r *run) read(f *frame, s *state, n *sketch.Node) {
	args := r.evalAll(f, s, n.Args)
	client, name := s.request(args[0], args[1]), r.nameIn(s, args[2])
	if name.kind == part && s.outcome == conflict && r.object(s, name.cell).origin == emptied {
		s.scenario.nameless = n
	}
	if n.Is(sketch.Cached) {
		client = 0
	}
	if n.Is(sketch.Unused) {
		s.dropped = n
	}
	reply := r.fresh(f, s, n)
	reply.marks |= present
	o := object{version: reply.cell, readAt: s.epoch, origin: read, key: r.identity(s, name), client: client, read: n}
	if o.space = args[0].space; o.space == 0 && args[2].kind == thing {
		o.space = r.namespace(s, r.field(s, args[2].cell, "Namespace"))
	}
	if s.outcome == conflict && (o.key == s.refused.key || len(n.Results) > 1 && n.Results[0].Type == s.refused.typ && s.refused.typ != "") {
		s.flags |= reread
	}
	for i, result := range n.Results {
		switch {
		case i == 0 && result.Sort != sketch.Error:
			o.typ = result.Type
			s.objects = s.objects.Set(reply.cell, o)
			r.bind(f, s, result, reply)
		default:
			r.bind(f, s, result, r.fresh(f, s, result))
		}
	}
	if len(args) > 3 && args[3].kind == thing {
		o.typ = r.object(s, args[3].cell).typ
		s.objects = s.objects.Set(args[3].cell, o)
	}
}

// write runs a Write step.
func (r *run) write(f *frame, n *sketch.Node, s state) states {
	args := r.evalAll(f, &s, n.Args)
	client, target := s.request(args[0], args[1]), args[2]
	if target.kind != thing {
		target = r.fresh(f, &s, n.Args[2])
	}
	sent, strength := r.sent(&s, n, target, args[3:])
	if !sameClient(sent, object{client: client}) && sent.lent != nil {
		sent.origin = built // one cluster's object is another's desired state
	}
	reply := r.fresh(f, &s, n)
	reply.marks |= present
	return r.attempt(f, n, s, sent, strength, func(s *state) {
		o := r.object(s, target.cell)
		stored := object{version: reply.cell, readAt: reply.born, origin: read, key: o.key, space: o.space, typ: o.typ, client: client}
		failed := s.via == n && s.outcome != noError
		if failed {
			stored.origin = emptied
		} else if o.changed && strength != presumed {
			r.markUnsent(s, o, value{})
		}
		switch {
		case !n.Is(sketch.InPlace):
			s.objects = s.objects.Set(reply.cell, stored)
			r.setResults(f, s, n, reply)
		case !failed:
			s.objects = s.objects.Set(target.cell, stored)
		}
	})
}

// sent returns the object as a write sends it: with the resourceVersion that
// the server will check.
func (r *run) sent(s *state, n *sketch.Node, target value, rest []value) (object, strength) {
	o := r.object(s, target.cell)
	switch version := r.precondition(s, o, rest); {
	case n.Is(sketch.Versions):
		return o, versioned
	case version != 0:
		return object{version: version, readAt: r.versionAt(version), origin: built, lent: n, changed: true}, versioned
	case len(rest) == 0 || rest[0].kind != patch:
		return o, requested
	case rest[0].cell == 0: // the patch is the whole object
		return o, versioned
	}
	base := r.object(s, rest[0].cell)
	switch {
	case rest[0].is(locked):
		if base.version != o.version {
			o.version, o.lent = base.version, n
		}
		return o, versioned
	case base.origin == read && o.version != base.version && o.origin != built && o.readAt <= base.readAt && o.key == base.key:
		// The object's own resourceVersion differs from the base's, so it lands in the patch.
		return o, versioned
	}
	return o, requested
}

// precondition returns the resourceVersion in the arguments of a patch or a
// delete of o, or 0. One of another object is only data, as in an annotation.
func (r *run) precondition(s *state, o object, args []value) int {
	i := slices.IndexFunc(args, func(v value) bool { return v.is(stamped) })
	if i < 0 {
		return 0
	}
	version := args[i].version
	namesOwner := func(v value) bool {
		return v.kind == part && v.path == "Name" && v.version == version || r.identity(s, v) == r.object(s, version).key
	}
	if o.version != version && !slices.ContainsFunc(args, namesOwner) {
		return 0
	}
	return version
}

// attempt runs a step that may conflict. It continues the current phase with
// the step's success, and starts the phases that assume each outcome. The
// function apply gives a state the step's results, except for the error.
func (r *run) attempt(f *frame, n *sketch.Node, s state, sent object, strength strength, apply func(*state)) states {
	sc := r.scenarioAt(f, n, strength)
	finish := func(s state, outcome errs) state {
		apply(&s)
		if len(n.Results) > 0 && n.Op != sketch.Retry {
			r.bind(f, &s, n.Results[len(n.Results)-1], errorValue(outcome))
		}
		return s
	}
	assume := func(s state, outcome errs) state {
		s.outcome, s.via, s.loop, s.refused, s.dropped = outcome, n, nil, sent, nil
		s.epoch++
		s.flags &^= noticed | stowed | blind | reread
		return finish(s, outcome)
	}
	if s.scenario == sc && s.loop != nil {
		if !r.again(&s, sent) {
			return nil
		}
		s.repeated = true
		return states{assume(s, s.outcome)}
	}

	r.secondWrite(&s, sc, sent)
	passed := s
	passed.via, passed.flags = nil, s.flags&^reread
	passed = finish(passed, noError|unrelated)
	passed.via = s.via
	out := states{passed}
	// A write that only a conflict leads to has a scenario of its own too.
	if s.scenario != nil && (sc.started || s.outcome != conflict || s.epoch > 1) || sc.around == nil && strength != versioned {
		return out
	}
	sc.started = sc.started || s.scenario == nil
	sc.read = cmp.Or(sc.read, sent.read)
	s.phase, s.notes = phase{scenario: sc, epoch: s.epoch}, notes{since: s.epoch + 1}
	out = append(out, assume(s, conflict))
	if sc.around != nil {
		out = append(out, assume(s, setback), assume(s, noError))
	}
	return out
}
