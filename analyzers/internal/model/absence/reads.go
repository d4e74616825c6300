package absence

import (
	"cmp"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// request marks what a client has read.
func (sc *scan) request(s state, call *ir.Call, e *kube.Entry) state {
	r, from := e.Request, fromServer
	if r.Client == kube.Lister {
		from = fromCache
	}
	var p *place
	var t types.Type
	switch {
	case e.Object.Upserts():
		p, t = sc.eval(s, call.Args[kube.UpsertedArgument]), call.Args[kube.UpsertedArgument].Type()
	case r.Verb != kube.Get && r.Verb != kube.List:
		return s
	case r.Client == kube.Runtime && r.Object >= 0:
		p, t = sc.eval(s, call.Args[r.Object]), call.Args[r.Object].Type()
	case len(call.Results) > 0:
		p, t = sc.root(call.Results[0]), call.Results[0].Type
	default:
		return s
	}
	if r.Verb == kube.Get && slices.ContainsFunc(call.Args, func(v ir.Value) bool { return sc.namesOther(s, v, p) }) {
		s = s.with(sc.at(p, reread))
	}
	if r.Verb != kube.List || p == nil {
		return sc.read(s, p, t, from)
	}
	s = sc.read(s, p, t, from)
	if useOf(t) == Index {
		p.gap, t = Gap{Name: callgraph.NameOf(call.Callee)}, gotype.Elem(t)
	} else {
		p, t = sc.at(p, access.Field(kube.ItemsField)), kube.ItemOf(t)
	}
	var by kube.Selection
	for _, option := range call.Args {
		by |= selection(option)
	}
	item := sc.at(p, access.Element)
	if by&kube.ByLabels != 0 || t != nil && kube.AlwaysLabelled(t) {
		s = s.with(sc.metadata(item, "Labels"))
	}
	if by&kube.ByFields != 0 { // most indexes are of the owner
		s = s.with(sc.at(sc.metadata(item, "OwnerReferences"), access.Beyond))
	}
	return s
}

// namesOther reports whether an argument of the Get of p is the name of an object that the function is given.
func (sc *scan) namesOther(s state, arg ir.Value, p *place) bool {
	if key, _ := ir.Result(arg); key != nil && len(key.Operands) == 1 {
		arg = key.Operands[0]
	}
	for v := range ir.Parts(ir.Origin(arg)) {
		if other := sc.eval(s, v); other != p && slices.Contains(sc.operands, other) && kube.IsObject(v.Type()) {
			return true
		}
	}
	return false
}

// read marks p as a stored object of type t.
func (sc *scan) read(s state, p *place, t types.Type, from origin) state {
	if kube.AlwaysLabelled(t) {
		s = s.with(sc.metadata(p, "Labels"))
	}
	if kube.IsCustom(t) {
		s = s.with(sc.at(p, custom))
	}
	return s.with(sc.at(p, from))
}

// selection returns what an argument of a List may choose the objects by.
func selection(v ir.Value) kube.Selection {
	switch v := ir.Origin(v).(type) {
	case *ir.Const:
		return 0
	case *ir.Addr:
		return selection(v.X)
	case *ir.Composite:
		by := kube.SelectionOf(kube.TypeName(v.Type()))
		for _, e := range v.Entries {
			if e.Field != nil {
				by |= kube.SelectionOf(e.Field.Name())
			} else {
				by |= selection(e.Value)
			}
		}
		return by
	}
	if call, _ := ir.Result(v); call != nil && kube.Lookup(call.Callee).SelectsAll || kube.IsContext(v.Type()) ||
		kube.IsObject(v.Type()) || gotype.Is(v.Type(), types.IsConstType) {
		return 0
	}
	return cmp.Or(kube.SelectionOf(kube.TypeName(v.Type())), kube.ByLabels|kube.ByFields)
}
