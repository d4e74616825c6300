package alias

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A keep leaves a value in a field or a variable, where another function may find it:
//
//	c.byName[name] = pod     c.changes <- pod     c.queue.Add(pod)     c.current = pod
//
// A container holds cached objects if any is put in it. A plain field does only
// if all that it is given is one, since its struct may have many instances.
type keep struct {
	holder *types.Var
	value  shape
	// at leads from a container to its items. It is empty for a plain field.
	at access.Steps
}

// holder returns the field or variable of this package that v is, if functions may meet there.
func (r *run) holder(v ir.Value) *types.Var {
	held := heldIn(v)
	switch {
	case held == nil || held.Pkg() != r.pkg.Types:
		return nil
	case held.IsField() || held.Kind() == types.PackageVar:
		return held
	}
	if _, channel := held.Type().Underlying().(*types.Chan); held.Kind() == types.LocalVar && (channel || r.types.isContainer(held.Type())) {
		return held
	}
	return nil
}

func (r *run) keep(holder *types.Var, at access.Steps, v *value) {
	if holder == nil {
		return
	}
	lasts := func(s source) bool {
		return !s.Steps.EndsIn(access.Beyond) && (s.Kind != cached || !r.origins.Key(s.Origin).evicted)
	}
	if s := r.shapeOf(v).filter(lasts); s != nil || at == "" {
		r.outcome().keeps = append(r.outcome().keeps, keep{holder, s, at})
	}
}

// put adds v to a channel or a library's container.
func (r *run) put(container ir.Value, v *value) {
	r.keep(r.holder(container), access.Element, v)
	r.add(r.placesAt(r.eval(container), access.Element), v)
}

func (r *run) keepAssigned(instr *ir.Assign, v *value) {
	switch to := instr.To.(type) {
	case *ir.Element:
		if r.types.isObjectOrHolder(to.Type()) {
			r.keep(r.holder(to.X), access.Element, v)
			if slices.ContainsFunc(r.at(r.eval(to.X), access.Element).refs(), func(x ref) bool { return x.kind == cached && x.origin.Kept == nil }) {
				r.keepCopies(to.X, v)
			}
		}
	case *ir.Field:
		r.keepInField(to.Field, instr.From, v)
	}
}

// keepCopies notes that v takes the place of a container's items. If that is
// a deep copy, other functions are not known to find cached objects there.
func (r *run) keepCopies(container ir.Value, v *value) {
	if from := v.refs(); len(from) == 1 && from[0].copy && from[0].parent == nil {
		r.keep(r.holder(container), "", nil)
	}
}

func (r *run) keepInField(field *types.Var, from ir.Value, v *value) {
	switch element := gotype.Elem(field.Type()); {
	case field.Pkg() != r.pkg.Types || ir.IsNil(from) || r.types.isContainer(field.Type()):
	case element != nil && r.types.isObjectOrHolder(element):
		if op, ok := from.(*ir.Op); ok && op.Kind == ir.Append && len(op.Args) > 1 && heldIn(op.Args[0]) == field.Origin() {
			r.keep(field.Origin(), access.Element, r.at(r.eval(op.Args[1]), access.Element))
		}
	case !field.Exported() && (kube.IsObject(field.Type()) || types.IsInterface(field.Type())): // importers could store anything
		r.keep(field.Origin(), "", v)
	}
}

// container calls a method of a work queue, a sync.Map or a store that is no informer's.
func (r *run) container(method types.Object, in invocation) []*value {
	container := in.args[0]
	if kube.Fills(method) {
		for _, arg := range in.args[1:] {
			r.put(container.source, arg.value)
		}
	}
	if len(in.results) == 0 || !r.types.mayRefer(in.results[0].Type) {
		return nil
	}
	item := r.at(container.value, access.Element)
	if kube.Lookup(method).Request.Verb == kube.List {
		item = r.allocate(allocation{instr: r.instr, role: "list"}, access.Element, item)
	}
	return []*value{item}
}

// findKept notes the holders of cached objects, and reports whether there are new ones.
func (a *analyzer) findKept() (more bool) {
	var keeps []keep
	mixed := map[*types.Var]bool{}
	for _, f := range a.pkg.Funcs {
		for _, k := range a.found[f].keeps {
			mixed[k.holder] = mixed[k.holder] || k.at == "" && !k.value.isCachedObject()
			keeps = append(keeps, k)
		}
	}
	for _, k := range keeps {
		if known := a.kept[k.holder]; known == nil && !mixed[k.holder] && k.value.has(cached) {
			k.value = k.value.only(cached)
			a.kept[k.holder], more = &k, true
		}
	}
	return more
}

// orKept returns v, the value of place, unless that holds cached objects and the function has not set it.
func (r *run) orKept(place ir.Value, v *value) *value {
	if len(r.kept) == 0 {
		return v
	}
	k := r.kept[r.holder(place)]
	if use, ok := place.(*ir.Local); k == nil || ok && use.Var.Obj != k.holder {
		return v
	}
	if at := r.locate(place); k.holder.IsField() && (len(at) != 1 || len(v.refs()) != 1 || v.refs()[0].place != at[0].place || !at[0].isFound()) {
		return v
	}
	p := r.root(k, root{lasting: true})
	if at := r.along(p, k.at); r.memory.Get(at.block.id) == nil {
		r.set(at, valueOf(ref{place: at}))
		for _, l := range k.value {
			r.set(r.along(at, l.At), r.keptValue(k.holder, l.From))
		}
	}
	return r.content(p)
}

func (r *run) keptValue(holder *types.Var, from []source) *value {
	var all refs
	for _, s := range from {
		origin := r.origin(originKey{at: r.f.Source.Outermost().Cursor.Node(), variable: holder}, func() chain.Chain { return s.Read })
		origin.Kept = holder
		all = append(all, r.at(r.cachedValue(origin), s.Steps).refs()...)
	}
	return valueOf(all.sorted()...)
}
