package retry

import (
	"cmp"
	"go/ast"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A write is an instruction that may have a conflict, with what happens after
// each of its outcomes.
type write struct {
	writeKey
	// id is its index in the run's writes. Those of one instruction share their order.
	id, order    int
	role         role
	precondition precondition
	around       *cycle
	client       cell
	// retried says that it lies in a callee, which has a retry of its own around it.
	retried bool
	// argument is what the instruction gives a callee to send, if that is known.
	argument ast.Expr
	// through leads from the instruction to the write.
	through chain.Chain

	// started says that it is reached before anything has failed. Sent is what it
	// sends then, and passed what has happened on the way.
	started bool
	sent    object
	passed  flags

	retries []*retry
	// mayRepeat says that a test which is not understood may bring another attempt.
	mayRepeat bool
	// breaks are the reasons seen why a conflict does not bring another attempt.
	breaks map[Kind]ast.Node
	// nameless is a read by the name in its empty result.
	nameless ast.Node
	// second is what is wrong with it as the answer to another write's conflict.
	second consensus
	// inherited is the bug that a callee's risk is here, if it stands for one.
	inherited *bug
}

type writeKey struct {
	frame *frame
	instr ir.Instr
	n     int // tells apart the writes of a callee
}

type role uint8

const (
	plainWrite   role = iota
	funcOperand       // the call of a func that the caller gives
	errorOperand      // a write of the caller's, whose error the function is given
)

// A precondition says how sure it is that a write can have a conflict.
type precondition uint8

const (
	presumed       precondition = iota // a call that is out of sight
	mayHaveVersion                     // a write that is not known to send a resourceVersion
	hasVersion
)

// A retry is a cycle that leads back towards a write, with what is seen when
// the write is reached again.
type retry struct {
	*cycle
	// repeats are the outcomes after which the write is reached again.
	repeats errs
	tested  bool
	// third says that a third attempt was reached, and limited that some path to
	// it could have been cut short. If only the caller's context could, that is until.
	third, limited bool
	until          cell
	resend         consensus
	// hidden are the returns that do not tell that the attempts have run out.
	hidden []hiddenFailure
	// tells says that the last attempt returns its error from inside the loop,
	// so that the loop never runs out.
	tells bool
}

func (w *write) retry(c *cycle) *retry {
	i := slices.IndexFunc(w.retries, func(t *retry) bool { return t.cycle == c })
	if i < 0 {
		i, w.retries = len(w.retries), append(w.retries, &retry{cycle: c})
	}
	return w.retries[i]
}

// writeHere returns the nth write of the instruction.
func (x *step) writeHere(n int, p precondition) *write {
	key := writeKey{x.frame, x.instr, n}
	w := x.writeAt[key]
	if w == nil {
		w = &write{writeKey: key, id: len(x.run.writes), order: len(x.run.writes) + 1, breaks: map[Kind]ast.Node{}}
		if x.instr != nil {
			w.around = x.here()
		}
		if w.id > 0 && x.run.writes[w.id-1].instr == x.instr {
			w.order = x.run.writes[w.id-1].order
		}
		x.writeAt[key], x.run.writes = w, append(x.run.writes, w)
	}
	w.precondition = max(w.precondition, p)
	return w
}

func (x *step) noteBreak(kind Kind, cause ast.Node) {
	for w := range x.writesOf(&x.state) {
		w.breaks[kind] = cmp.Or(w.breaks[kind], cause)
	}
}

// attempt runs a write. The state goes on with its success, and forks into the
// phases that assume an outcome. Finish gives a state the write's results.
func (x *step) attempt(w *write, sent object, finish func(*step, errs)) {
	for _, s := range x.reach(w, sent) {
		fork := step{run: x.run, state: s, frame: x.frame, instr: x.instr}
		finish(&fork, s.outcome)
		x.forks = append(x.forks, fork.state)
	}
	if x.passWrite(); !x.ended {
		finish(x, noError|unrelated)
	}
}

// passWrite notes that the state has gone through writes whose outcome it does not assume.
func (x *step) passWrite() {
	x.flags &^= reread
	x.ended = x.ended || x.outcome != 0 && x.state.writes.IsEmpty()
}

// reach notes that the state has come to a write, and returns the states that assume its outcomes.
func (x *step) reach(w *write, sent object) states {
	if refused := x.state.writes.Get(w.id); refused != nil {
		var again states
		if x.stage == returning && x.again(w, *refused, sent) {
			again = states{x.assume(w, sent, x.outcome)}
			again[0].repeated = true
		}
		x.state.writes = x.state.writes.Set(w.id, nil)
		return again
	}
	x.secondWrite(w, sent)
	if x.outcome != 0 && !x.examinesToo(w) {
		return nil
	}
	if x.outcome == 0 {
		w.started, w.passed = true, x.flags
		if x.until != 0 {
			w.passed |= limited
		}
	}
	if x.outcome == 0 || w.sent.Version == 0 {
		w.sent = sent
	}
	start := x.state
	start.phase, start.notes = phase{epoch: x.epoch, since: x.epoch + 1}, notes{}
	return states{start.assume(w, sent, conflict), start.assume(w, sent, otherError), start.assume(w, sent, noError)}
}

// examinesToo reports whether only the first conflict has led to a write that may have a
// retry of its own. One behind a recursive call is left to the run of its own function.
func (s *state) examinesToo(w *write) bool {
	recurs := s.retry != nil && s.retry.isRecursion()
	return !w.started && s.outcome == conflict && s.epoch == 1 && !recurs && w.around.mayRetry() != nil
}

func (s state) assume(w *write, sent object, outcome errs) state {
	s.outcome, s.stage, s.own, s.around = outcome, reacting, w, w.around
	s.writes = dataflow.Map[*object]{}.Set(w.id, &sent)
	s.refused, s.holder, s.dropped = &sent, nil, nil
	s.flags &^= noticed | stored | shadowed | reread | mayReread | mayChange | tookLock | unchanged
	if outcome != noError {
		s.epoch++
	}
	return s
}

// again records that the write is reached once more, and reports whether
// there is something to learn from a further round.
func (x *step) again(w *write, refused, sent object) bool {
	if x.has(unclear) {
		w.mayRepeat = w.mayRepeat || x.outcome == conflict
		return false
	}
	t := w.retry(x.retry)
	if t.repeats |= x.outcome; x.outcome != conflict {
		return x.outcome == otherError && !x.repeated
	}
	t.tested = t.tested || x.has(tested)
	t.limited = t.limited || x.has(limited) || !mayEqual(t.until, x.until)
	t.until = cmp.Or(t.until, x.until)
	t.third = t.third || x.repeated
	if !x.repeated && !w.retried {
		t.resend.add(x.judgeResend(w, refused, sent))
	}
	return !x.repeated
}

// secondWrite judges a write that answers another's conflict without a cycle.
func (x *step) secondWrite(w *write, sent object) {
	if x.outcome == conflict && x.has(tested) && x.retry == nil && x.stage == reacting && !x.has(unclear) &&
		w.precondition == hasVersion && sent.Key == x.refused.Key {
		w.second.add(x.judgeSecond(w, *x.refused, sent))
	}
}

// assumeErrorOperands returns the states in which an operand is a write's error.
func (x *step) assumeErrorOperands() (all states) {
	for i, operand := range x.frame.fn.Operands {
		if !x.isError(operand.Type) {
			continue
		}
		for _, err := range operandErrors {
			w := x.writeHere(i<<8|int(err), presumed)
			w.role = errorOperand
			outcome := err
			if err == flattened {
				outcome = conflict
			}
			start := step{run: x.run, frame: x.frame, state: x.state}
			start.since = 1
			start.state = start.assume(w, object{Version: noVersion}, outcome)
			start.bind(operand, errorValue(err))
			all = append(all, start.state)
		}
	}
	return all
}

var operandErrors = []errs{noError, conflict, flattened, otherError}
