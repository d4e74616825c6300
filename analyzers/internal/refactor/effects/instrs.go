package effects

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A reader finds the effects of the instructions of one function.
type reader struct {
	f       *ir.Func
	memory  *memory
	summary func(callgraph.Target, []ir.Value) (Summary, bool)
}

// link records what the function's variables may point into.
func (r reader) link() {
	for instr := range r.f.Instrs() {
		switch instr := instr.(type) {
		case *ir.Assign:
			for _, to := range target(instr) {
				r.memory.copy(to, instr.From)
			}
		case *ir.Receive:
			r.memory.link(location{local: instr.Value, steps: access.Beyond}, shared)
		case *ir.Call:
			r.linkCall(instr)
		}
	}
}

// target returns where an assignment stores. A temporary variable does not stand for its value there.
func target(assign *ir.Assign) []location {
	if v, ok := assign.To.(*ir.Local); ok {
		return []location{{local: v.Var}}
	}
	return locate(assign.To, "")
}

func (r reader) linkCall(call *ir.Call) {
	entry := kube.Lookup(call.Callee)
	if entry.Accessor.Sets && entry.Accessor.Part != "" {
		for _, to := range locate(call.Operands[0], access.Steps(entry.Accessor.Part)) {
			r.memory.copy(to, call.Args[0])
		}
	}
	for _, result := range call.Results {
		if !HasPointers(result.Type) {
			continue
		}
		for _, k := range r.behaviourOf(call).results {
			r.memory.add(result, k) // its sources do not come to point into each other
		}
	}
}

// read adds the effect of an instruction to e.
func (r reader) read(instr ir.Instr, e *Effect) {
	var loads, stores []location
	switch instr := instr.(type) {
	case *ir.Assign:
		loads, stores = slices.Concat(r.loads(instr.From), r.keys(instr.To)), target(instr)
	case *ir.Defer:
		r.read(instr.Call, e)
	case *ir.Call:
		b := r.behaviourOf(instr)
		e.add(b.classes, instr.Syntax())
		loads, stores = r.callLoads(instr), b.stores
	case *ir.Send:
		e.add(Unknown, instr.Syntax())
		loads, stores = r.loads(instr.Chan, instr.Value), locate(instr.Value, access.Beyond)
	case *ir.Receive:
		e.add(classOfReceive(instr), instr.Syntax())
		loads = r.loads(instr.Chan)
	case *ir.Branch:
		loads = r.loads(instr.Cond)
	case *ir.Return:
		loads = r.loads(instr.Results...)
	}
	if e.loaded == nil {
		e.loaded, e.changed = map[location]bool{}, map[location]bool{}
	}
	for _, l := range loads {
		e.Loads = append(e.Loads, spelled(r.memory.newNames(l, e.loaded))...)
	}
	for _, l := range stores {
		if !e.changed[l] {
			names := r.memory.places(l)
			e.changed[l], e.Stores, e.stored = true, append(e.Stores, names...), append(e.stored, names)
		}
	}
}

// classOfReceive is Wait for <-time.After(d) and <-ctx.Done(), which take nothing from anybody.
// A timer that is kept in a variable fires only once.
func classOfReceive(receive *ir.Receive) Class {
	if maker, _ := ir.Result(receive.Chan); maker != nil {
		if entry := kube.Lookup(maker.Callee); entry.Clock != 0 && maker.Syntax() == receive.Chan.Syntax() || entry.Lifetime == kube.TellsEnd {
			return Wait
		}
	}
	return Unknown
}

// loads returns what evaluating the values reads, as exactly as they spell it.
func (r reader) loads(values ...ir.Value) (all []location) {
	for _, v := range values {
		if v == nil {
			continue
		}
		all = append(all, r.keys(v)...)
		root, steps := ir.PathOf(v)
		switch root := root.(type) {
		case *ir.Local:
			all = append(all, location{local: root.Var, steps: steps})
		case *ir.Global:
			all = append(all, location{global: root.Var, steps: steps})
		case *ir.Composite:
			for _, entry := range root.Entries {
				all = append(all, r.loads(entry.Key, entry.Value)...)
			}
			all = append(all, r.loads(root.Size)...)
		case *ir.Op:
			all = append(all, r.loads(root.Args...)...)
		case *ir.FuncValue:
			all = append(all, r.loads(root.Recv)...)
			if root.Literal != nil {
				for _, captured := range root.Literal.Captured {
					all = append(all, location{local: r.f.Var(captured)})
				}
			}
		}
	}
	return all
}

// keys returns what the indexes and bounds on the way to a place read.
func (r reader) keys(place ir.Value) []location {
	switch v := place.(type) {
	case *ir.Element:
		return append(r.keys(v.X), r.loads(v.Key)...)
	case *ir.Field:
		return r.keys(v.X)
	case *ir.Deref:
		return r.keys(v.X)
	case *ir.Addr:
		return r.keys(v.X)
	case *ir.Op:
		if v.Kind == ir.Slice {
			return append(r.keys(v.Args[0]), r.loads(v.Args[1:]...)...)
		}
	}
	return nil
}

func (r reader) callLoads(call *ir.Call) (all []location) {
	entry := kube.Lookup(call.Callee)
	switch {
	case entry.Accessor.Sets:
		return r.loads(call.Args...)
	case entry.Accessor.Field != "" && entry.Accessor.Field != "Object":
		return locate(call.Operands[0], metadata(call.Operands[0], entry.Accessor.Field))
	case entry.Object == kube.ReturnsKey:
		object := call.Operands[0]
		return slices.Concat(locate(object, metadata(object, "Namespace")), locate(object, metadata(object, "Name")))
	}
	for _, l := range r.loads(append(slices.Clip(call.Args), call.Func)...) {
		all = append(all, l.then(access.Beyond))
	}
	for _, t := range call.List {
		all = append(all, r.loads(r.f.OperandsOf(call, t)...)...)
	}
	return all
}

// metadata returns the steps to a field of the metadata that v points to, or is part of.
func metadata(v ir.Value, field string) access.Steps {
	if kube.IsObjectMeta(gotype.Deref(v.Type())) {
		return access.Pointee.Then(access.Field(field))
	}
	return access.Pointee.Then(access.Field("ObjectMeta")).Then(access.Field(field))
}
