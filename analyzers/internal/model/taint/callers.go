package taint

import (
	"cmp"
	"go/types"
	"slices"
	"sync"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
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
		if handed := t.handedTo(t.f.Source); len(handed) > 0 {
			t.informed = t.trace(t.f, handed)
		}
	}
	return t.informed
}

// handedTo returns the operands of f that are, or have in a field, an object
// which its callers have built or in which they have checked a part.
func (r *Result) handedTo(f *callgraph.Func) map[int]*Value {
	handed, calls := map[int]*Value{}, sync.OnceValue(func() []Call { return r.callsOf(f) })
	for i, v := range slices.Concat(f.Operands, f.Captured) {
		operand := r.operand(Source(i+1), v.Type())
		if slices.Equal(operand.Own(), anObject.Flows) {
			if object := r.agreed(calls(), func(c Call) (*Value, ir.Value) { return c.Operands[i], c.Sources[i] }); object != anObject {
				handed[i] = object
			}
			continue
		}
		holder, ok := gotype.Core(gotype.Deref(v.Type())).(*types.Struct)
		if !ok || operand == nil {
			continue
		}
		for field := range holder.Fields() {
			if slot := r.fieldSlot(field); slices.Equal(r.operand(Source(i+1), field.Type()).Own(), anObject.Flows) {
				if object := r.agreed(calls(), func(c Call) (*Value, ir.Value) { return c.Operands[i].part(slot.Step), nil }); object != anObject {
					operand = operand.with(Part{slot, object})
					handed[i] = operand
				}
			}
		}
	}
	return handed
}

var anObject = Of(Object)

// agreed returns the join of the objects that the calls give. That is anObject if one tells nothing of its own.
func (r *Result) agreed(calls []Call, given func(Call) (*Value, ir.Value)) (all *Value) {
	for _, call := range calls {
		switch v, source := given(call); {
		case v.Own() == nil && r.isBuilt(source):
			all = all.Join(v.mapped(anyText))
		case v.Own() != nil && v.Parts != nil:
			all = all.Join(of(anObject.Flows, v.mapped(anyText).parts()))
		default:
			return anObject
		}
	}
	if calls == nil {
		return anObject
	}
	return all
}

// anyText takes what comes from a caller's own operands for the worst that gets through.
func anyText(f Flow) *Value {
	if isCluster(f) {
		return Of(f.Kinds)
	}
	return Of(cmp.Or(f.Gives, f.Kinds&(Text|empty)))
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
		sites := f.Callers
		if len(sites) == 0 {
			sites = r.asStep()[f]
		} else if f.Escapes() {
			return nil
		}
		callers = nil
		for _, site := range sites {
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

// asStep returns, for the functions in a table, the calls that run its entries.
func (r *Result) asStep() map[*callgraph.Func][]*callgraph.Call {
	if r.kept.steps == nil {
		r.kept.steps = map[*callgraph.Func][]*callgraph.Call{}
		for _, f := range r.pkg.Funcs {
			for _, call := range f.Calls {
				for _, t := range call.List {
					if call.Each {
						r.kept.steps[t.Func] = append(r.kept.steps[t.Func], call)
					}
				}
			}
		}
	}
	return r.kept.steps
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
