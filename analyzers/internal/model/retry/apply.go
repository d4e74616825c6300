package retry

import (
	"cmp"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
)

// apply runs a call by the callee's summary; see [invocation.reach] for nth.
func (in *invocation) apply(x *step, b *behaviour, operands []value, nth int) {
	if b.Unbound {
		operands = slices.Insert(slices.Clone(operands), 0, value{})
	}
	c := newInstance(x, b, operands)
	if b.Does&dequeues != 0 && x.outcome != 0 {
		return // the next item says nothing about this one
	}
	if x.outcome == 0 {
		c.inherit()
	}
	if in.repeatsFunc(x, c) {
		return
	}
	if b.Does&testsConflicts != 0 && len(operands) == 1 && operands[0].Kind != thing && len(in.results) == 1 && x.class(in.results[0].Type) == boolClass {
		x.checkTest(operands[0])
	}
	if b.Does&requests != 0 {
		x.ask(request{context: c.context()})
	}
	for _, call := range b.Calls {
		in.giveFunc(x, c.valueOf(call.Func))
	}
	for i := range b.Writes {
		in.forkAt(x, c, i, nth)
	}
	if len(b.Writes) > 0 {
		x.passWrite()
	}
	if !x.ended {
		in.finishNormally(x, c)
	}
}

// forkAt starts the phases that assume an outcome of the callee's ith write.
func (in *invocation) forkAt(x *step, c *instance, i, nth int) {
	write := &c.Writes[i]
	n := 1
	if nth >= 0 {
		n += nth<<16 + 1 + i
	}
	w := x.writeHere(n, write.Precondition)
	if w.retried, w.around = w.retried || write.Retried, in.around; w.through == nil {
		w.through, w.client = x.stepTo(c.Name).Then(write.Chain), c.valueOf(write.Client).Cell
	}
	if source := write.Sent.Object.Source; c.isOuter(source) && c.Cells[source-1].Kind == operandCell {
		if i := c.Cells[source-1].Operand - (len(c.operands) - len(in.spelled)); i >= 0 && i < len(in.spelled) {
			w.argument = in.spelled[i].Syntax()
		}
	}
	at := *x
	if at.flags |= write.Passed; x.marksOf(c.operands)&counted != 0 {
		at.limit(0)
	}
	scratch := at
	sent := c.objectOf(&scratch, write.Sent)
	if !mayEqual(sent.Client, w.client) && sent.Swap != 0 {
		sent.Origin = built
	}
	for _, s := range at.reach(w, sent) {
		for _, exit := range write.Exits {
			if exit.Outcome == s.outcome {
				fork := &step{run: x.run, state: s, frame: x.frame, instr: x.instr}
				if s.outcome == conflict && s.retry == nil && write.Flattened.File != "" {
					fork.noteBreak(Flattened, x.nodeAt(write.Flattened))
				}
				fork.flags |= exit.Effect.Flags
				fork.setThrough(c.operands)
				in.leave(fork, in.complete(fork, c.at(fork.epoch).apply(fork, &exit.Effect)))
			}
		}
	}
	if nth >= 0 || i == len(c.Writes)-1 { // alternatives share one write
		x.state.writes = at.state.writes
	}
}

// setThrough notes that a callee may set the variables whose addresses it is given, to its write's error too.
func (x *step) setThrough(operands []value) {
	for _, v := range operands {
		if v.Kind != pointer {
			continue
		}
		if old := x.pointee(v); x.outcome&ofWrite != 0 && x.stage == reacting && (old.Kind == null || old.Kind == failure) {
			x.storeIn(v, "", value{Kind: failure, Errs: x.outcome, Marks: obscure}, errorClass, false)
		} else {
			x.clobber(v)
		}
	}
}

// finishNormally runs a call in which no write is assumed to fail.
func (in *invocation) finishNormally(x *step, c *instance) {
	if in.handleError(x, c) {
		return
	}
	x.setThrough(c.operands)
	results := in.complete(x, c.apply(x, &c.Normal))
	if slices.ContainsFunc(results, x.isContent) {
		x.flags |= c.Normal.Flags & tookLock
	}
	for i := range results {
		switch v := &results[i]; {
		case v.Kind == thing && x.class(in.results[i].Type) == collectionClass && x.cells[v.Cell].instr == x.instr && !x.isContent(*v) && !v.is(versioned):
			*v = x.compute(x.cells[v.Cell].cellName, x.cells[v.Cell].typ, c.operands, v.Marks)
		case v.Kind == boolean && v.Truth == dataflow.Unknown, v.Kind == failure && v.Errs&unrelated != 0, v.Kind == thing && x.cells[v.Cell].instr == x.instr && !x.isContent(*v) && !v.is(endless):
			in.markResult(x, v, c.operands, c.Does&requests != 0)
		}
	}
	for _, w := range c.Writes {
		if x.flags |= c.Normal.Flags & limited; c.isOuter(w.Sent.Object.Source) {
			x.markSent(c.valueOf(w.Sent.Object.Source).Cell)
		}
	}
	if c.Does&(requests|writes) == requests && len(in.results) > 1 && in.results[0].Unused && x.class(in.results[0].Type) == objectClass {
		x.dropped = x.syntax()
	}
	in.leave(x, results)
}

// handleError runs a call that is given the write's error, and reports whether this is one.
func (in *invocation) handleError(x *step, c *instance) bool {
	if x.outcome == 0 {
		return false
	}
	x.look(c.operands...)
	i := slices.IndexFunc(c.operands, func(v value) bool { return v.failed() || v.is(quoted) || v.Kind == pointer && x.pointee(v).failed() })
	if i < 0 {
		i = slices.IndexFunc(c.Given, func(g givenError) bool {
			return g.Operand < len(c.operands) && c.operands[g.Operand].isNil() == dataflow.True
		})
		if i < 0 {
			return false
		}
		i = c.Given[i].Operand
	}
	err, handled := c.operands[i], false
	for _, given := range c.Given {
		if given.Operand != i || err.Kind == thing || err.is(obscure) || err.is(tagged) && given.Effect.Flags&askedType != 0 || err.asError()&given.Err == 0 {
			continue
		}
		each := *x
		if x.stage != movedOn || given.Err != noError {
			each.flags |= given.Effect.Flags & (tested | unclear | stored)
		}
		results := in.complete(&each, c.apply(&each, &given.Effect))
		for j := range results {
			if v := &results[j]; v.failed() {
				v.Marks, v.cause = v.Marks|err.Marks, cmp.Or(err.cause, v.cause)
			}
		}
		in.leave(&each, results)
		handled = true
	}
	if !handled && err.isNil() != dataflow.True {
		c.apply(x, &c.Normal)
		in.leave(x, in.guess(x, c.operands, true))
		return true
	}
	return handled
}

// complete gives a value to each result of which the summary knows nothing.
func (in *invocation) complete(x *step, known []value) []value {
	results := make([]value, len(in.results))
	for i, result := range in.results {
		results[i] = x.result(known, i, result)
		if x.class(result.Type) == funcClass && in.fn == in.call.Func {
			if made, ok := x.madeBy(in.call, i); ok {
				results[i] = made
			}
		}
	}
	return results
}
