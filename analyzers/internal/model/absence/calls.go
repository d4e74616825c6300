package absence

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

func (sc *scan) call(s state, call *ir.Call) state {
	e := kube.Lookup(call.Callee)
	if after, ok := sc.described(s, call, e); ok {
		return after
	}
	if e.Retries() && e.Retry.Func < len(call.Args) {
		return sc.callBack(s, site{call, nil}, call.Args[e.Retry.Func], nil)
	}
	known := call.Callee != nil && !sc.Func.Pkg.Owns(call.Callee.Pkg()) && kube.IsLibrary(call.Callee.Pkg())
	if !known {
		s, known = sc.run(s, site{call, nil}, call, sc.operandsFor(s, call.Args...))
	}
	for _, v := range call.Operands {
		if !known && holdsParts(v.Type()) {
			s = s.with(sc.at(sc.eval(s, v), access.Beyond))
		}
	}
	if call.Via != nil && len(call.Results) == 1 { // a library picks the items by what its predicate checks
		s = s.with(slices.Concat(sc.root(call.Results[0]).ifSet, sc.root(call.Results[0]).ifZero)...)
	}
	sc.derived(s, call)
	return sc.answered(sc.written(s, call, e), call, e)
}

// derived takes a call that makes something of a list, a map or a map's entry for a check of that:
//
//	tries, err := strconv.Atoi(pod.Annotations["tries"])
//	keys := slices.Sorted(maps.Keys(pod.Labels))
func (sc *scan) derived(s state, call *ir.Call) {
	for _, v := range call.Operands {
		p := sc.eval(s, v)
		if p == nil {
			continue
		}
		for _, result := range call.Results {
			r := sc.root(result)
			switch isError := kube.IsError(result.Type); {
			case p.step == entry && isError:
				r.ifZero = union(r.ifZero, p.parent)
			case p.step == entry:
				r.ifSet = union(r.ifSet, p.parent)
			case isError:
			case p.gap.Name != "" && useOf(v.Type()) != Deref:
				r.ifSet = union(r.ifSet, p)
			default:
				r.ifSet = union(r.ifSet, p.ifSet...)
			}
		}
	}
}

func union(all []*place, more ...*place) []*place {
	for _, p := range more {
		if !slices.Contains(all, p) {
			all = append(all, p)
		}
	}
	return all
}

// described handles the calls that read an object, or return a part or a copy of one.
func (sc *scan) described(s state, call *ir.Call, e *kube.Entry) (state, bool) {
	if e.IsRequest() || e.Object.Upserts() {
		return sc.request(s, call, e), true
	}
	if len(call.Operands) == 0 {
		return s, false
	}
	first := func() *place { return sc.eval(s, call.Operands[0]) }
	switch {
	case e.Accessor.Sets && isOptionalMetadata(e.Accessor.Field):
		part := sc.metadata(first(), e.Accessor.Field)
		return s.with(part, sc.at(part, access.Beyond)), true
	case len(call.Results) == 0:
		return s, false
	case isOptionalMetadata(e.Accessor.Field):
		return bind(s, call, sc.metadata(first(), e.Accessor.Field)), true
	case e.Metadata.Returns:
		return bind(s, call, sc.metadata(first(), e.Metadata.Field)), true
	case e.Metadata.Field != "":
		part := sc.metadata(first(), e.Metadata.Field)
		if sc.root(call.Results[0]).ifSet = []*place{part}; part != nil && part.step == controller {
			sc.root(call.Results[0]).ifSet = []*place{part, part.parent}
		}
		return s, true
	case e.Copy == kube.Deep:
		return bind(s.with(sc.at(first(), copied)), call, first()), true
	case e.Object == kube.ReturnsSame, e.Accessor.Field == kube.MetadataField:
		return bind(s, call, first()), true
	case e.Passes == callgraph.PassesAll && e.Mutates == nil:
		all := sc.root(call.Results[0])
		all.hold(sc.element(first(), call.Operands[0].Type()))
		return s, true
	case slices.Contains(e.Aliases, kube.Alias{From: "*"}) && gotype.Is(call.Results[0].Type, types.IsConstType):
		return bind(s, call, first()), true // ptr.Deref: a test of its result is one of the pointer
	}
	return s, false
}

func bind(s state, call *ir.Call, p *place) state {
	s.bound = s.bound.Set(call.Results[0].Index, p)
	return s
}

func isOptionalMetadata(field string) bool {
	return field == "Labels" || field == "Annotations" || field == "OwnerReferences" || field == "DeletionTimestamp"
}

// metadata returns the place of an optional part of an object's metadata.
func (sc *scan) metadata(object *place, field string) *place {
	if field == kube.ControllerField {
		return sc.gapAt(sc.metadata(object, "OwnerReferences"), controller, Gap{Name: "metav1.GetControllerOf"})
	}
	return sc.gapAt(object, access.Field(field), Gap{Name: kube.MetadataField + "." + field})
}

// written returns the state in which what a library function writes is there.
func (sc *scan) written(s state, call *ir.Call, e *kube.Entry) state {
	for _, m := range e.Mutates {
		if m.Operand >= len(call.Operands) {
			continue
		}
		steps := m.Steps().Plain()
		if before, last := steps.Last(); last == access.Element {
			steps = before
		}
		if v := call.Operands[m.Operand]; holdsParts(v.Type()) && useOf(v.Type()) == Deref || kube.IsObject(v.Type()) {
			s = s.with(sc.at(sc.eval(s, v), steps.Then(access.Beyond)))
		}
	}
	return s
}

// answered takes a question about a part, such as t.IsZero(), for a check of it.
// It also notes an error that is never nil.
func (sc *scan) answered(s state, call *ir.Call, e *kube.Entry) state {
	if len(call.Results) != 1 {
		return s
	}
	if result := call.Results[0]; kube.IsError(result.Type) && (e.NewError || e.Errors != 0) {
		return s.with(sc.root(result))
	} else if !gotype.Is(result.Type, types.IsBoolean|types.IsInteger) {
		return s
	}
	for _, v := range call.Operands {
		if p := sc.eval(s, v); p != nil && p.step == conditions {
			s = s.with(sc.at(p.parent, access.Beyond))
		} else if p != nil && sc.mayLack(p, v.Type()) {
			s = sc.learn(s, p, true)
		}
	}
	return s
}
