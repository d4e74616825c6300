package taint

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// Informed returns the trace in which an object that the function is given lacks
// what all its callers have ruled out. That takes a trace of each, so it is for
// a second look at what would otherwise be a finding:
//
//	if err := validate(db); err != nil { return err }
//	build(db)
func (t *Trace) Informed() *Trace {
	if t.informed == nil {
		t.kept.Lock()
		defer t.kept.Unlock()
		t.informed = t
		if handed := t.handedTo(t.f.Source); handed != nil {
			t.informed = t.trace(t.f, handed)
		}
	}
	return t.informed
}

// handedTo returns the objects among the operands of f that its callers have built, or in which they have checked a part.
func (r *Result) handedTo(f *callgraph.Func) (handed map[int]*Value) {
	for i, v := range slices.Concat(f.Operands, f.Captured) {
		object := r.operand(Source(i+1), v.Type())
		if r.traitsOf(v.Type()).given != Object || object == nil || !isCluster(object.Flows[0]) || len(object.Flows) > 1 {
			continue
		}
		var all *Value
		calls := r.callsOf(f)
		for _, call := range calls {
			if given := call.Operands[i]; slices.Equal(given.Own(), object.Flows) || given.Own() == nil && r.isBuilt(call.Sources[i]) {
				all = all.Join(given.mapped(anyText))
			} else {
				all = object
			}
		}
		if calls != nil && (all.parts() != nil || all == nil) {
			if handed == nil {
				handed = map[int]*Value{}
			}
			handed[i] = all
		}
	}
	return handed
}

// anyText takes what comes from a caller's own operands for the worst.
func anyText(f Flow) *Value {
	if isCluster(f) {
		return Of(f.Kinds)
	}
	return Of(Text | empty)
}

// isBuilt reports whether v, which may be nil, is a literal or comes from the user's code, so that all that went into it is known.
func (r *Result) isBuilt(v ir.Value) bool {
	if call, _ := ir.Result(v); call != nil {
		return r.Library(call) == nil && call.Complete
	}
	if address, ok := ir.Origin(v).(*ir.Addr); ok {
		v = address.X
	}
	_, literal := ir.Origin(v).(*ir.Composite)
	return literal
}

// callsOf returns the calls of f, or nil unless all are in sight.
func (r *Result) callsOf(f *callgraph.Func) (calls []Call) {
	callers := []*callgraph.Func{f.Parent}
	if f.Parent == nil {
		if f.Escapes() {
			return nil
		}
		callers = nil
		for _, site := range f.Callers {
			if !site.In.Test && !slices.Contains(callers, site.In) {
				callers = append(callers, site.In)
			}
		}
	}
	for _, caller := range callers {
		t, before := r.informedTrace(caller), len(calls)
		if t == nil {
			return nil
		}
		for instr := range t.f.Instrs() {
			call, _ := instr.(*ir.Call)
			for _, c := range t.calls[call] {
				if c.Target.Func == f {
					calls = append(calls, c)
				}
			}
		}
		if len(calls) == before {
			return nil
		}
	}
	return calls
}

// informedTrace returns the calls of f, or nil if the model skips it or it is in a recursion that is under way.
func (r *Result) informedTrace(f *callgraph.Func) *Trace {
	t, known := r.kept.informed[f]
	if !known && !skipped(f) {
		if r.kept.informed == nil {
			r.kept.informed = map[*callgraph.Func]*Trace{}
		}
		r.kept.informed[f] = nil
		whole := r.trace(r.pkg.Lower(f), r.handedTo(f))
		t = &Trace{f: whole.f, calls: whole.calls}
		r.kept.informed[f] = t
	}
	return t
}
