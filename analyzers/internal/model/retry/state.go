package retry

import (
	"cmp"
	"go/ast"
	"iter"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A state is what holds on the paths that share a phase.
type state struct {
	phase
	notes
	// writes holds what was sent by each write whose outcome is assumed, by its id.
	writes  dataflow.Map[*object]
	values  dataflow.Map[value]
	objects dataflow.Map[object]
}

// A phase says which outcome is assumed, and how far the code has come since.
// States of different phases are not joined. In the zero phase nothing has failed.
type phase struct {
	outcome errs // conflict, otherError or noError
	// epoch is now, and since is the epoch of the first failure in the current retry.
	epoch, since epoch
	stage        stage
	// own keeps a write's phases apart from those of others, until a later write is met.
	own *write

	// around is the innermost cycle around the write, and retry the one under examination.
	around, retry *cycle
	// repeated says that retry has already brought a second attempt.
	repeated bool
	// turn is a loop over items in which the write's item has had its turn.
	turn *cycle

	exhaustion
}

type stage uint8

const (
	reacting  stage = iota // to the write's outcome
	returning              // to the write, round the retry
	movedOn                // to something else
)

// exhaustion says that a retry's attempts may have run out.
type exhaustion struct {
	ranOut ranOut
	// reporter is the function that should tell its caller so, and told the call
	// whose result has told it, if any.
	reporter *frame
	told     *ir.Call
}

type ranOut uint8

const (
	byLimit  ranOut = iota + 1 // the last thing tested was a counter or the clock
	byHelper                   // a retry helper has given up
)

// notes are what the paths of a phase have passed.
type notes struct {
	flags flags
	// until is the caller's context or channel, if only that can end the retry.
	until cell
	// refused is what the latest write sent, and holder the variable that took its error.
	refused *object
	holder  *ir.Var
	// notice is the first call after a limit was reached.
	notice ir.Instr
	// skipped is a test that found no error after that.
	skipped ast.Node
	// dropped is a read whose result nothing uses.
	dropped ast.Node
}

type flags uint16

const (
	// What has become of the error.

	tested    flags = 1 << iota // it was recognised as a conflict
	noticed                     // something has looked at it
	stored                      // it is in a field or an element
	unclear                     // a branch depended on it in an unknown way
	shadowed                    // a test has asked another variable of its variable's name
	askedType                   // errors.Is or errors.As has looked for something of the author's in it
	asserted                    // it has failed the assertion of an attempt

	// What else has happened.

	limited   // a counter, a clock or a channel could have ended the retry
	reread    // the refused object has been read again, and not yet written
	mayReread // code that is out of sight may have read any object again
	mayChange // or may have changed it
	tookLock  // a mutex was locked
	unchanged // a part of the object was found to be as an earlier read had it
)

func (n notes) has(f flags) bool { return n.flags&f != 0 }

// look notes that the code has used the values.
func (s *state) look(values ...value) {
	if slices.ContainsFunc(values, value.failed) {
		s.flags |= noticed
	}
}

// limit notes something that can end the retry: the caller's context or channel
// until, or anything else if that is 0.
func (s *state) limit(until cell) {
	if until == 0 || !mayEqual(s.until, until) {
		s.flags |= limited
	}
	s.until = cmp.Or(s.until, until)
}

// writesOf yields the writes whose outcome s assumes.
func (r *run) writesOf(s *state) iter.Seq[*write] {
	return func(yield func(*write) bool) {
		for id := range s.writes.All() {
			if r.budget.Spend(1); !yield(r.writes[id]) {
				return
			}
		}
	}
}

// states holds at most one state for each phase.
type states []state

func (all states) index(p phase) int {
	for i := range all {
		if all[i].phase == p {
			return i
		}
	}
	return -1
}

// merge joins more into a copy of all, and reports whether that changed anything.
func (r *run) merge(all, more states) (states, bool) {
	out, changed := all, false
	for _, s := range more {
		r.budget.Spend(1 + len(out)/16)
		i := out.index(s.phase)
		if i >= 0 {
			if s = r.join(out[i], s); s == out[i] {
				continue
			}
		}
		if !changed {
			out, changed = slices.Clone(all), true
		}
		if i >= 0 {
			out[i] = s
		} else {
			out = append(out, s)
		}
	}
	return out, changed
}

// since returns the states that [run.merge] has changed or added, on its way from before to all.
func (all states) since(before states) (news states) {
	if len(before) == 0 {
		return all
	}
	for i := range all {
		if i >= len(before) || all[i] != before[i] {
			news = append(news, all[i])
		}
	}
	return news
}

// fewStates is as many as are quicker to compare in pairs than to copy.
const fewStates = 16

func (all states) areDistinct() bool {
	for i := range all {
		if all[:i].index(all[i].phase) >= 0 {
			return false
		}
	}
	return true
}

// gather joins the states of each phase. It does so by halves, since a join
// costs as much as two states differ, and neighbours differ least.
func (r *run) gather(all states) states {
	if len(all) <= fewStates && all.areDistinct() {
		return all
	}
	half := len(all) / 2
	// A new phase has just left the state in which nothing failed, and so shares most with those to come.
	out, _ := r.merge(r.gather(all[half:]), r.gather(all[:half]))
	return out
}

func (r *run) join(old, next state) state {
	out := old
	if out.flags |= next.flags; next.until != 0 {
		out.limit(next.until)
	}
	out.notice, out.skipped = cmp.Or(old.notice, next.notice), cmp.Or(old.skipped, next.skipped)
	out.dropped = cmp.Or(old.dropped, next.dropped)
	out.writes, _ = r.writeJoiner.Join(old.writes, next.writes)
	out.values, _ = r.valueJoiner.Join(old.values, next.values)
	out.objects, _ = r.objectJoiner.Join(old.objects, next.objects)
	return out
}

// thin lets all but the latest write share their phases, so that their number
// does not grow with the writes. Here is the innermost cycle around the code.
func (r *run) thin(all states, here *cycle) states {
	latest := 0
	for i := range all {
		if own := all[i].own; own != nil {
			latest = max(latest, own.order)
		}
	}
	out, changed := all, false
	for i, s := range all {
		if s.outcome == 0 || s.own != nil && (s.own.order == latest || s.own.role == errorOperand) {
			continue
		}
		if s.share(here); s.phase != all[i].phase {
			if !changed {
				out, changed = slices.Clone(all), true
			}
			out[i] = s
		}
	}
	if changed {
		return r.gather(out)
	}
	return out
}

// share takes from a phase all that ties it to code that it has left behind.
func (s *state) share(here *cycle) {
	s.own = nil
	for s.around != nil && !s.around.holds(here) {
		s.around = s.around.parent
	}
	if left := s.retry != nil && !s.retry.isRecursion() && !s.retry.holds(here); left && s.ranOut == 0 {
		s.retry, s.repeated, s.stage, s.exhaustion = nil, false, movedOn, exhaustion{}
	}
}
