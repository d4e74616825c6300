package retry

import (
	"cmp"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
)

// An exporter puts a finished run in terms that a caller can use.
type exporter struct {
	*run
	b        behaviour
	exported map[cell]cell
	// outcomes holds the exits that assume an outcome of each write.
	outcomes map[*write][]*exit
}

func (r *run) behaviour(exits []exit, bugs []bug) behaviour {
	source := r.root.fn.Source
	e := &exporter{run: r, exported: map[cell]cell{}, outcomes: map[*write][]*exit{}}
	e.b = behaviour{Name: r.nameOf(source.Obj), Does: r.does[source]}
	exits = r.gatherExits(r.root.expected(succeeding(exits)))
	for i := range exits {
		if exits[i].outcome == 0 {
			e.b.Normal = e.effect(&exits[i])
		}
		for w := range r.writesOf(&exits[i].state) {
			e.outcomes[w] = append(e.outcomes[w], &exits[i])
		}
	}
	e.addWrites()
	for _, c := range r.callbacks {
		e.addCall(c, bugs)
	}
	for _, b := range bugs {
		if b.condition != 0 {
			e.b.Risks = append(e.b.Risks, risk{b.kind, b.condition, e.cell(b.source), e.cell(b.write.client), r.chainTo(b.write), r.placeOf(b.loop), r.placeOf(b.cause)})
		}
	}
	for source := range r.created.All() {
		if r.isOuter(source) {
			e.b.Created = append(e.b.Created, e.cell(source))
		}
	}
	return e.b
}

// succeeding leaves out the exits on which the function fails by itself, unless it always does.
func succeeding(exits []exit) []exit {
	fails := func(e exit) bool { return e.outcome == 0 && e.failsOtherwise() }
	if !slices.ContainsFunc(exits, fails) || !slices.ContainsFunc(exits, func(e exit) bool { return e.outcome == 0 && !fails(e) }) {
		return exits
	}
	exits = slices.DeleteFunc(exits, fails)
	for _, e := range exits {
		if last := len(e.results) - 1; e.outcome == 0 {
			e.results[last] = e.results[last].join(errorValue(unrelated))
		}
	}
	return exits
}

// gatherExits joins the exits of each phase, by halves as [run.gather] does.
func (r *run) gatherExits(exits []exit) []exit {
	half := len(exits) / 2
	if half == 0 {
		return slices.Clip(exits)
	}
	out, index := r.gatherExits(exits[:half]), map[phase]int{}
	for i := range out {
		index[out[i].phase] = i
	}
	for _, e := range r.gatherExits(exits[half:]) {
		if i, ok := index[e.phase]; ok {
			out[i] = r.joinExits(out[i], e)
		} else {
			out = append(out, e)
		}
	}
	return out
}

func (r *run) joinExits(a, b exit) exit {
	a.state, a.results = r.join(a.state, b.state), slices.Clone(a.results)
	for i := range min(len(a.results), len(b.results)) {
		a.results[i] = a.results[i].join(b.results[i])
	}
	return a
}

// after returns the join of the exits that follow an outcome of w, or nil.
func (e *exporter) after(w *write, outcome errs) (joined *exit) {
	for _, next := range e.outcomes[w] {
		if next.outcome == outcome && joined == nil {
			joined = next
		} else if next.outcome == outcome {
			joined = new(e.joinExits(*joined, *next))
		}
	}
	return joined
}

// conflictResult returns the errors that the function may return after w's conflict.
func (e *exporter) conflictResult(w *write) (all errs) {
	for _, exit := range e.outcomes[w] {
		if n := len(exit.results); exit.outcome == conflict && n > 0 {
			all |= exit.results[n-1].asError()
		}
	}
	return all
}

// A way is what a caller can tell one write from another by.
type way struct {
	source, version cell
	returned        errs
	retried         bool
}

func (e *exporter) addWrites() {
	var ways dataflow.Numbering[way]
	surest := map[way]*write{}
	for _, w := range e.writes {
		if w.role == errorOperand && len(e.outcomes[w]) > 0 {
			e.b.Given = append(e.b.Given, givenError{w.n >> 8, errs(w.n), e.effect(e.after(w, e.outcomes[w][0].outcome))})
		}
		// To the caller of a queue's worker, each call is about another item.
		if w.precondition == presumed || !w.started || len(e.outcomes[w]) == 0 || e.b.Does&dequeues != 0 {
			continue
		}
		if e.created.Has(w.sent.Version) {
			w.sent.Version, w.sent.Origin = noVersion, built
		}
		key := e.wayOf(w)
		if ways.Of(key); surest[key] == nil || surest[key].precondition < w.precondition {
			surest[key] = w
		}
	}
	for key := range ways.All() {
		e.b.Writes = append(e.b.Writes, e.write(surest[key], key.retried))
	}
}

func (e *exporter) wayOf(w *write) way {
	key := way{returned: e.conflictResult(w) &^ unrelated, retried: w.retried || slices.ContainsFunc(w.retries, w.isRetry)}
	if e.isOuter(w.sent.Source) && w.precondition == hasVersion {
		key.source = w.sent.Source
	}
	if e.isOuter(w.sent.Version) && w.precondition == hasVersion {
		key.version = w.sent.Version
	}
	return key
}

func (e *exporter) write(w *write, retried bool) calleeWrite {
	out := calleeWrite{
		Sent: e.object(0, w.sent), Precondition: w.precondition, Client: e.cell(w.client), Retried: retried,
		Passed: w.passed & (limited | mayReread | mayChange), Chain: e.chainTo(w),
	}
	if w.around.mayRetry() == nil {
		out.Flattened = e.placeOf(w.breaks[Flattened])
	}
	for _, outcome := range []errs{conflict, otherError, noError} {
		if exit := e.after(w, outcome); exit != nil {
			effect := e.effect(exit)
			if retried { // its limits are those of the callee's own retry
				effect.Flags &^= limited
			}
			out.Exits = append(out.Exits, outcomeEffect{outcome, effect})
		}
	}
	return out
}

func (e *exporter) addCall(c *callback, bugs []bug) {
	call := calleeCall{Func: e.cell(c.fn), Before: e.effect(&c.before), Conflict: noError}
	if w := c.write; w != nil {
		call.Conflict = e.conflictResult(w)
		call.Protocol.Limited = true
		for _, t := range w.retries {
			if t.repeats&noError == 0 {
				call.Protocol.Again |= t.repeats
			}
			if w.isRetry(t) && t.third && !t.limited && !slices.ContainsFunc(bugs, func(b bug) bool { return b.write == w && b.condition == 0 }) {
				call.Protocol.Limited, call.Protocol.Until = false, e.cell(t.until)
			}
		}
		call.Protocol.RunsOut = call.Protocol.Limited && call.Conflict&ofWrite != 0
	}
	if c.helper != nil && c.helper.helper.Kind == kube.Poll {
		call.Protocol = c.helper.helper
		call.Protocol.Until = e.cell(call.Protocol.Until)
	}
	e.b.Calls = append(e.b.Calls, call)
}

func (e *exporter) cell(id cell) cell {
	if number, ok := e.exported[id]; ok || id <= 0 {
		return cmp.Or(number, id)
	}
	c := e.cells[id]
	out := portableCell{Type: c.typ, Later: c.born > 0}
	if c.outer {
		out = portableCell{Kind: c.kind, Type: c.typ, Operand: c.n, Parent: e.cell(c.parent), Index: e.cell(c.index), Steps: c.steps}
	}
	e.b.Cells = append(e.b.Cells, out)
	e.exported[id] = cell(len(e.b.Cells))
	return e.exported[id]
}

func (e *exporter) value(v value) value {
	switch v.Kind {
	case closure, pointer:
		return value{}
	case failure:
		v.Cell, v.Version = 0, 0
	}
	return value{Kind: v.Kind, Truth: v.Truth, Errs: v.Errs, Marks: v.Marks, Cell: e.cell(v.Cell), Path: v.Path, Version: e.cell(v.Version), Space: e.cell(v.Space)}
}

func (e *exporter) object(id cell, o object) objectAt {
	out := objectAt{Cell: e.cell(id), Read: o.read != nil, Object: object{
		Source: e.cell(o.Source), Version: e.cell(o.Version), Origin: o.Origin, Type: o.Type,
		Key: e.cell(o.Key), Space: e.cell(o.Space), Client: e.cell(o.Client), Swap: o.Swap, Escaped: o.Escaped,
	}}
	for path, c := range o.changes.All() {
		e.budget.Spend(1)
		out.Changes = append(out.Changes, changeAt{e.paths.Key(path), e.value(c.value), c.class})
	}
	return out
}

// effect returns what an exit has done to the caller's memory, and to the memory that it hands over.
func (e *exporter) effect(from *exit) effect {
	x := step{run: e.run, state: from.state, frame: e.root}
	out := effect{Flags: from.flags &^ (shadowed | asserted)}
	if from.until != 0 {
		out.Flags |= limited
	}
	var reached dataflow.Numbering[cell]
	for id := range e.touched.All() {
		reached.Of(id)
	}
	reach := func(v value) value {
		if v.failed() && v.cause != nil {
			out.Cause = e.placeOf(v.cause)
		}
		if v.Kind == thing || v.Kind == part || v.Kind == patch {
			reached.Of(v.Cell)
		}
		return e.value(v)
	}
	for _, v := range from.results {
		out.Results = append(out.Results, reach(v))
	}
	for id := range reached.All() { // a field may lead to more
		if o := from.objects.Get(int(id)); o.Version != 0 {
			out.Objects = append(out.Objects, e.object(id, o))
		}
		for _, field := range e.cells[id].fields {
			e.budget.Spend(1)
			if v := x.field(id, field); v.failed() || v.Kind == patch || x.isContent(v) || !e.isOuter(id) && (field == name || field == namespace) {
				out.Fields = append(out.Fields, fieldAt{e.cell(id), field, reach(v)})
			}
		}
	}
	return out
}
