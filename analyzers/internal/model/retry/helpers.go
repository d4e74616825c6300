package retry

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A helper is one call of a retry helper or a poller, or of a function whose
// summary says how it calls a func.
type helper struct {
	// attempt is the call of that func.
	attempt invocation
	cycle   *cycle
	// begin returns the helper's protocol, and prepare the arguments of an attempt.
	begin      func(*step) protocol
	prepare    func(*step) []value
	predicates []ir.Value
	// end gives a state the results of the helper's call.
	end func(x *step, results []value, err value)

	next states
}

// helperOf returns the helper that a call runs, or nil. The helper gathers its states in out.
func (r *run) helperOf(f *frame, call *ir.Call) *libraryHelper {
	retrier, guessed := r.retrierOf(call)
	args := spread(call.Args)
	if retrier.Kind == 0 || retrier.Func >= len(args) {
		return nil
	}
	i := slices.IndexFunc(args[retrier.Func:], func(arg ir.Value) bool { return gotype.IsFunc(arg.Type()) })
	if i < 0 {
		return nil
	}
	retrier.Func += i
	fn := args[retrier.Func]
	sig := gotype.Core(fn.Type()).(*types.Signature)
	h := &libraryHelper{helper: r.newHelper(f, call, sig)}
	h.attempt.fn, h.attempt.targets = fn, f.fn.Targets(fn)
	h.predicates = predicates(retrier, args)
	h.begin = func(x *step) protocol {
		p := x.protocol(retrier, args)
		p.Guessed = guessed
		return p
	}
	h.prepare = func(x *step) []value {
		params := make([]value, sig.Params().Len())
		if len(params) > 0 && r.class(sig.Params().At(0).Type()) == contextClass && r.class(args[0].Type()) == contextClass {
			if params[0] = x.eval(args[0]); h.cycle.helper.RunsOut {
				params[0].Marks, params[0].born, params[0].until = deadline, 0, 0
			}
		}
		return params
	}
	h.end = func(x *step, results []value, err value) {
		for i, result := range call.Results {
			switch {
			case r.class(result.Type) == errorClass:
				x.bind(result, err)
			case len(results) == len(call.Results):
				x.bind(result, results[i])
			default:
				x.bind(result, x.fresh(i, r.info(result.Type)))
			}
		}
		h.out = append(h.out, x.state)
	}
	return h
}

type libraryHelper struct {
	helper
	out states
}

func (h *libraryHelper) run(all states) states {
	h.repeat(all)
	// A poll that only waits for something does end.
	h.cycle.ends = h.cycle.ends || h.out.index(phase{}) >= 0
	if i := all.index(phase{}); i >= 0 && !h.cycle.ends {
		h.end(h.stepIn(all[i]), nil, errorValue(noError|unrelated))
	}
	return h.out
}

func (r *run) newHelper(f *frame, call *ir.Call, attempt *types.Signature) helper {
	c := r.cycle(cycleKey{frame: f, call: call}, r.cycleOf(f, call.Block().Loop), 2)
	h := helper{cycle: c, attempt: invocation{run: r, frame: f, call: call, around: c}}
	for result := range attempt.Results().Variables() {
		h.attempt.results = append(h.attempt.results, &ir.Var{Type: result.Type()})
	}
	return h
}

func (h *helper) stepIn(s state) *step {
	return &step{run: h.attempt.run, state: s, frame: h.attempt.frame, instr: h.attempt.call}
}

// repeat runs attempts until no state is new.
func (h *helper) repeat(pending states) {
	r := h.attempt.run
	if len(pending) > 0 {
		h.cycle.helper = h.begin(h.stepIn(pending[0]))
	}
	for begun := pending; len(pending) > 0; {
		for _, e := range h.attempt.invoke(pending, h.prepare) {
			h.finish(e)
		}
		before := begun
		begun, _ = r.merge(before, r.gather(h.next))
		pending, h.next = begun.since(before), nil
	}
}

// finish decides, as the helper does, whether an attempt is the last.
func (h *helper) finish(e exit) {
	x, err := h.stepIn(e.state), errorValue(noError)
	if h.attempt.isFallible() && len(e.results) > 0 {
		err = e.results[len(e.results)-1]
	}
	if h.cycle.holds(x.around) && x.outcome == conflict && !x.has(unclear) && !err.is(obscure) {
		h.checkAttempt(x, e, err)
	}
	if h.predicates == nil {
		h.decide(x, h.goesOn(x, e.results, err), e.results, err)
		return
	}
	if err.isNil().May(true) {
		h.leave(h.stepIn(x.state), e.results, errorValue(noError))
	}
	if err.Errs &^= noError; err.isNil().May(false) && err.Errs != 0 || err.Kind == thing {
		for _, answer := range h.ask(x.state, err) {
			h.decide(h.stepIn(answer.state), answer.results[0], e.results, err)
		}
	}
}

// goesOn returns whether a helper without predicates tries again.
func (h *helper) goesOn(x *step, results []value, err value) value {
	failed := boolValue(err.isNil().Not(), err.Marks)
	switch p := h.cycle.helper; p.Kind {
	case kube.OnConflict:
		return x.isConflict(err)
	case kube.Poll:
		if len(results) < 2 {
			return boolValue(dataflow.False, 0)
		}
		return x.decision(err.isNil().And(results[0].isTrue().Not()), results)
	case kube.OnAnyError:
		failed.Truth = failed.Truth.And(dataflow.TruthOf(!err.is(permanent)))
	case kube.OnMarkedError:
		failed.Truth = failed.Truth.And(dataflow.TruthOf(err.is(retryable)))
	case kube.UntilMatch:
		return boolValue(h.mismatches(x, results, failed.Truth), failed.Marks)
	default:
		errs := err.asError()
		if errs&(flattened|unrelated) != 0 {
			errs = errs&^(flattened|unrelated) | otherError
		}
		failed.Truth = dataflow.TruthOf(errs&p.Again != 0) | dataflow.TruthOf(errs&^p.Again == 0)
		if errs == conflict && p.Again == conflict {
			x.flags |= tested
		}
	}
	return failed
}

// mismatches returns whether Gomega's Eventually tries again for want of success.
func (h *helper) mismatches(x *step, results []value, failed dataflow.Truth) dataflow.Truth {
	switch {
	case !expectsSuccess(h.attempt.call):
		return dataflow.TruthOf(len(results) > 1).And(failed)
	case x.has(asserted):
		return dataflow.True
	case len(results) > 0 && results[0].Kind == boolean:
		return failed.Or(results[0].Truth.Not())
	}
	return failed
}

// ask calls the predicates, of which one must accept the error.
func (h *helper) ask(s state, err value) (answers []exit) {
	for _, predicate := range h.predicates {
		in := h.attempt
		in.fn, in.targets, in.results = predicate, in.frame.fn.Targets(predicate), []*ir.Var{{Type: types.Typ[types.Bool]}}
		in.within(sequel{phase: s.phase, err: err.Errs}, func() {
			answers = append(answers, in.invoke(states{s}, func(*step) []value { return []value{err} })...)
		})
	}
	return slices.DeleteFunc(answers, func(e exit) bool { return len(e.results) == 0 })
}

func (h *helper) decide(x *step, again value, results []value, err value) {
	if again.isTrue() == dataflow.Unknown {
		x.choose(again, func() bool { return true })
	}
	if again.isTrue().May(false) {
		h.leave(h.stepIn(x.state), results, err)
	}
	if !again.isTrue().May(true) {
		return
	}
	if p := h.cycle.helper; x.outcome != 0 && h.cycle.holds(x.around) {
		if x.goRound(h.cycle); x.retry == h.cycle && (p.Limited || p.Until != 0) {
			if x.limit(p.Until); p.Limited {
				x.limit(0)
			}
		}
		if p.RunsOut && p.Kind != kube.UntilMatch && x.outcome != noError {
			h.runOut(h.stepIn(x.state), results, err)
		}
	}
	h.next = append(h.next, x.state)
}

func (h *helper) runOut(x *step, results []value, err value) {
	if x.retry == h.cycle {
		x.ranOut, x.told, x.flags = byHelper, h.attempt.call, x.flags&^noticed
	}
	if h.cycle.helper.Kind == kube.Poll {
		err = errorValue(otherError)
	}
	h.leave(x, results, err)
}

func (h *helper) leave(x *step, results []value, err value) {
	if x.outcome != 0 && h.cycle.holds(x.around) {
		if h.cycle.helper.Kind == kube.UntilMatch {
			return // the test fails, or else nothing shows how the write fared
		}
		if x.stage = movedOn; x.ranOut != byHelper {
			x.exhaustion = exhaustion{}
		}
	}
	h.end(x, results, err)
}
