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
			all = all.Join(of(nil, r.worst(v.parts())))
		case v.Own() != nil && v.Parts != nil:
			all = all.Join(of(anObject.Flows, r.worst(v.Parts)))
		default:
			return anObject
		}
	}
	if calls == nil {
		return anObject
	}
	return all
}

// worst takes what comes from a caller's own operands for the worst that gets
// through. Parts that the calls of a function share are converted once.
func (r *Result) worst(p *Parts) *Parts {
	if p == nil || r.kept.worst[p] != nil {
		return r.kept.worst[p]
	}
	var kinds Kind
	for _, f := range p.Value.Own() {
		if isCluster(f) {
			kinds |= f.Kinds
		} else {
			kinds |= cmp.Or(f.Gives, f.Kinds&(Text|empty))
		}
	}
	value := of(Of(kinds).Own(), r.worst(p.Value.parts()))
	r.kept.worst[p] = &Parts{Part{p.Slot, value}, r.worst(p.Before), r.worst(p.After)}
	return r.kept.worst[p]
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
			sites = r.asStep().Of(f)
		} else if f.Escapes() {
			return nil
		}
		callers = nil
		for _, site := range sites {
			if !site.In.Test {
				callers = append(callers, site.In)
			}
		}
	}
	for _, caller := range slices.Compact(callers) {
		made := r.informedCalls(caller)[f]
		if made == nil {
			return nil
		}
		calls = append(calls, made...)
	}
	return calls
}

// asStep returns the calls that run the entries of a table.
func (r *Result) asStep() *callgraph.CallerIndex {
	if r.kept.steps == nil {
		r.kept.steps = new(callgraph.CallerIndex)
		for _, f := range r.pkg.Funcs {
			for _, call := range f.Calls {
				if call.Each {
					r.kept.steps.Add(call, call.List)
				}
			}
		}
	}
	return r.kept.steps
}

type byCallee map[*callgraph.Func][]Call

// informedCalls returns the calls that f makes, or nil if the model skips it or it is in a recursion that is under way.
func (r *Result) informedCalls(f *callgraph.Func) byCallee {
	calls, known := r.kept.informed[f]
	if known || skipped(f) {
		return calls
	}
	r.kept.informed[f], calls = nil, byCallee{}
	t := r.trace(r.pkg.Lower(f), r.handedTo(f))
	for instr := range t.f.Instrs() {
		call, _ := instr.(*ir.Call)
		for _, c := range t.calls[call] {
			calls[c.Target.Func] = append(calls[c.Target.Func], c)
		}
	}
	r.kept.informed[f] = calls
	return calls
}
