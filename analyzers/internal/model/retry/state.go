package retry

import (
	"cmp"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/sketch"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
)

// A state is what holds on the paths that share a phase.
type state struct {
	phase
	notes
	vars    dataflow.Map[value] // of the current function
	fields  dataflow.Map[value]
	objects dataflow.Map[object]
}

// A phase says what is assumed about one write, and how far the code has come
// since. States of different phases are never merged. In the zero phase
// nothing is assumed yet.
type phase struct {
	scenario *scenario
	outcome  errs // conflict, setback or noError
	epoch    epoch

	// via is the step of the current function in which the write had its
	// outcome, or nil if that was elsewhere.
	via *sketch.Node
	// loop is what has led back towards the write since then. The first and
	// the last loop to have done so stay set.
	loop, first, last *sketch.Node
	// items is a loop over items in which the write's item has had its turn.
	items    *sketch.Node
	loops    uint8 // how many loops, from the inside out, have repeated it
	repeated bool  // last has already brought a second attempt
	over     bool  // the code has moved on to something else
	spent    spent
}

// spent says that the attempts may have run out.
type spent uint8

const (
	byLimit  spent = iota + 1 // the last thing tested was a counter or the clock
	byHelper                  // a retry helper has given up
)

// notes are what the paths of a phase have passed.
type notes struct {
	flags flags
	// since is the epoch in which the current loop first failed.
	since   epoch
	refused object // what the write sent

	// holder is the function that should tell its caller when attempts are
	// spent, and result the call that told holder, if any.
	holder *sketch.Func
	result *sketch.Node
	// notice is the first call after a limit was reached.
	notice *sketch.Node
	// dropped is a read whose result nothing uses.
	dropped *sketch.Node
}

type flags uint8

const (
	tested  flags = 1 << iota // the error was recognised as a conflict
	noticed                   // something has looked at the error
	limited                   // a counter, clock or channel could have ended the loop
	unclear                   // a branch depended on the error in an unknown way
	reread                    // the refused object has been read again, and not yet written
	stowed                    // the error has been put into a field or an element
	blind                     // code that is not in sight may have touched any object
)

func (n notes) has(f flags) bool { return n.flags&f != 0 }

// states holds at most one state for each phase.
type states []state

// add merges s into a copy of all, and reports whether that changed anything.
func (r *run) add(all states, s state) (states, bool) {
	for i, old := range all {
		if old.phase != s.phase {
			continue
		}
		joined, changed := r.join(old, s)
		if !changed {
			return all, false
		}
		out := append(states(nil), all...)
		out[i] = joined
		return out, true
	}
	return append(slices.Clip(all), s), true
}

// gather is like merge, for a list that nothing else refers to.
func (r *run) gather(all states, more ...state) states {
	for _, s := range more {
		if i := slices.IndexFunc(all, func(old state) bool { return old.phase == s.phase }); i >= 0 {
			all[i], _ = r.join(all[i], s)
		} else {
			all = append(all, s)
		}
	}
	return all
}

// gatherAll gathers by halves, so that no state is joined with the sum of all others.
func (r *run) gatherAll(all states) states {
	half := len(all) / 2
	if half == 0 {
		return slices.Clip(all)
	}
	return r.gather(r.gatherAll(all[:half]), r.gatherAll(all[half:])...)
}

func (r *run) merge(all, more states) (states, bool) {
	changed := false
	for _, s := range more {
		var grew bool
		all, grew = r.add(all, s)
		changed = changed || grew
	}
	return all, changed
}

func (r *run) join(old, next state) (state, bool) {
	out := old
	out.flags |= next.flags
	out.notice, out.dropped = cmp.Or(old.notice, next.notice), cmp.Or(old.dropped, next.dropped)
	out.vars, _ = old.vars.Join(next.vars, joinValues)
	out.fields, _ = old.fields.Join(next.fields, joinFields)
	out.objects, _ = old.objects.Join(next.objects, r.joinObjects)
	return out, out != old
}

// moveOn notes that whatever the code does next is no attempt of this loop.
func (s *state) moveOn() { s.loop, s.over = nil, true }

// look notes that the code has used the values.
func (s *state) look(values ...value) {
	for _, v := range values {
		if v.failed() {
			s.flags |= noticed
		}
	}
}
