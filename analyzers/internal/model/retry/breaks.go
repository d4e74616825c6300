package retry

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// checkAttempt notes why an attempt that had a conflict does not ask for another.
func (h *helper) checkAttempt(x *step, e exit, err value) {
	at := h.attempt.call.Syntax()
	if e.ret != nil {
		at = e.ret.Syntax()
	}
	switch p := h.cycle.helper; {
	case p.Guessed || p.Kind == kube.UntilMatch:
	case x.retry == h.cycle:
		// if tries++; tries == 3 { return true, nil }
		if x.ranOut == byLimit && !x.has(noticed) && err.isNil() == dataflow.True && (p.Kind != kube.Poll || e.results[0].isTrue() == dataflow.True) {
			x.hide(hiddenFailure{kind: ExhaustionHidden, at: at})
		}
	case x.retry != nil || x.around.mayRetry() != h.cycle:
	case p.Kind == kube.Poll && len(e.results) == 2:
		switch done := e.results[0].isTrue(); {
		case done == dataflow.False && err.Errs == conflict && x.has(tested) && !err.is(wrapped):
			x.noteBreak(PollStops, at)
		case done == dataflow.False && err.failed() && e.ret != nil && !x.mayGoOn(e.ret):
			x.noteBreak(PollStops, at)
		case done == dataflow.True && err.isNil() == dataflow.True && !x.has(noticed):
			x.noteBreak(Swallowed, at)
		}
	case err.asError()&conflict != 0 || err.Kind == thing || !h.retriesConflicts(x.state):
	case err.asError()&flattened != 0:
		x.noteBreak(Flattened, err.cause)
	// Otherwise the author has seen the conflict, and leaves it to the next sync.
	case !x.has(tested) || x.has(reread) || e.ret != nil && x.holder != nil && returnsShadowed(e.ret, x.holder):
		x.noteBreak(Swallowed, at)
	}
}

// returnsShadowed reports whether ret returns another variable of the name of the one that holds the error.
func returnsShadowed(ret *ir.Return, holder *ir.Var) bool {
	root, _ := ir.PathOf(ret.Results[len(ret.Results)-1])
	use, ok := root.(*ir.Local)
	return ok && use.Syntax() != nil && use.Var != holder && use.Var.Obj != nil && use.Var.Obj.Name() == holder.Obj.Name()
}

func (h *helper) retriesConflicts(s state) bool {
	if h.predicates == nil {
		p := h.cycle.helper
		return p.Kind == kube.OnConflict || p.Kind == kube.OnAnyError || p.Again&conflict != 0
	}
	return slices.ContainsFunc(h.ask(s, errorValue(conflict)), func(e exit) bool { return e.results[0].isTrue() == dataflow.True })
}

// mayGoOn reports whether the condition that holds ret has a way to tell a poller to try again.
func (x *step) mayGoOn(ret *ir.Return) bool {
	f := x.pkg.Lower(x.pkg.Enclosing(x.cursorOf(ret.Syntax())))
	for instr := range f.Instrs() {
		if ret, ok := instr.(*ir.Return); ok && len(ret.Results) == 2 && !x.stops(f, ret) {
			return true
		}
	}
	return false
}

// stops matches the returns that end a poll for certain:
//
//	return true, ...
//	if err != nil { return false, err }
//	return err == nil, err
func (x *step) stops(f *ir.Func, ret *ir.Return) bool {
	done, err := ret.Results[0], ret.Results[1]
	if done := f.Constant(done); done != nil && done.String() == "true" {
		return true
	}
	if call, _ := ir.Result(err); call != nil && kube.Lookup(call.Callee).Errors != 0 {
		return true
	}
	same := func(v ir.Value) bool {
		a, ok := v.(*ir.Local)
		b, alike := err.(*ir.Local)
		return ok && alike && a.Var == b.Var
	}
	test := x.shapeOf(f).onError[ret.Block()]
	return test != nil && same(ir.NilTest(test.Cond)) || same(ir.NilTest(done))
}
