package alias

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// agreed returns what a call does that may run any of the targets. Its
// operands begin with a receiver if bound is set.
//
// All targets must agree on what happens to the arguments. One is enough for
// the receiver: only a type that was given a cached object can change it.
func (a *analyzer) agreed(targets callgraph.Targets, bound bool) (effects, bool) {
	var all []effects
	for _, target := range targets.List {
		e, known := a.effectsOf(target, bound)
		if !known || !targets.Complete {
			return effects{}, false
		}
		all = append(all, e)
	}
	if len(all) == 0 {
		return effects{}, false
	}
	agreed := all[0]
	for _, e := range all[1:] {
		agreed = meet(agreed, e, bound)
	}
	return agreed, true
}

// effectsOf returns what one target does, or false if its code is not read.
func (a *analyzer) effectsOf(target callgraph.Target, bound bool) (effects, bool) {
	e, known := a.table.Of(target)
	// A lister may be behind a func value, or an interface with only Get.
	if op := kube.Lookup(target.Obj).Request; op.Client == kube.Lister {
		object := link{From: source{Kind: cached}}
		if op.Verb == kube.List {
			object.At = element
		}
		e, known = effects{Results: []shape{{object}}}, true
	}
	if e.empty() {
		return effects{}, known
	}
	return e.through(a.name(target), target.Bound, bound), known
}

// meet returns what two targets agree on.
func meet(e, other effects, bound bool) effects {
	var both effects
	receiver := func(s source) bool { return bound && s.Kind == operand && s.Operand == 0 }
	for _, w := range slices.Concat(e.Writes, other.Writes) {
		inBoth := func(same func(write) bool) bool {
			return slices.ContainsFunc(e.Writes, same) && slices.ContainsFunc(other.Writes, same)
		}
		switch {
		case receiver(w.Place), inBoth(func(v write) bool { return blockOf(v) == blockOf(w) }):
		case w.Place.Kind == operand && inBoth(func(v write) bool { return v.Place.Kind == operand && v.Place.Operand == w.Place.Operand }):
			w.Place.Path = beyond // they agree that it changes, but not on where
		default:
			continue
		}
		both.Writes = append(both.Writes, w)
	}
	for _, c := range slices.Concat(e.Calls, other.Calls) {
		if slices.ContainsFunc(slices.Concat(c.Args...), func(l link) bool { return receiver(l.From) }) {
			both.Calls = append(both.Calls, c)
		}
	}
	both.Writes, both.Calls = distinctWrites(both.Writes), distinctCalls(both.Calls)
	for i := range min(len(e.Results), len(other.Results)) {
		var result shape
		if s, t := e.Results[i], other.Results[i]; s.has(cached) && t.has(cached) || s.has(operand) && t.has(operand) {
			result = s
		}
		both.Results = append(both.Results, result)
	}
	return both
}

// through returns e as seen from outside the named function, with its
// operands renumbered if only one of it and its caller counts a receiver.
func (e *effects) through(name Chain, hasReceiver, wantsReceiver bool) effects {
	return e.converted(func(s source) source {
		switch {
		case s.Kind == cached:
			s.Read = name.then(s.Read)
		case s.Kind == operand && hasReceiver && !wantsReceiver:
			s.Operand-- // the receiver becomes -1, which no call supplies
		case s.Kind == operand && wantsReceiver && !hasReceiver:
			s.Operand++
		}
		return s
	}, func(h how) how {
		h.Chain = name.then(h.Chain)
		return h
	})
}

// portable returns the effects of a function literal without what ties them to
// its package, so that every driver gives importers the same fact.
func (e *effects) portable() effects {
	out := e.converted(func(s source) source {
		if s.Kind == captured {
			return source{}
		}
		s.origin = nil
		return s
	}, func(h how) how {
		h.site = site{}
		return h
	})
	out.Writes = slices.DeleteFunc(out.Writes, func(w write) bool { return w.Place.Kind == local })
	out.Stores = slices.DeleteFunc(out.Stores, func(s store) bool { return s.Place.Kind == local })
	return out
}

func (e *effects) converted(convert func(source) source, relocate func(how) how) effects {
	reshape := func(s shape) shape {
		return mapped(s, func(l link) link { return link{l.At, convert(l.From)} })
	}
	return effects{
		Writes: mapped(e.Writes, func(w write) write {
			return write{convert(w.Place), relocate(w.How), w.Type, convert(w.Option)}
		}),
		Results: mapped(e.Results, reshape),
		Stores:  mapped(e.Stores, func(s store) store { return store{convert(s.Place), reshape(s.Value)} }),
		Calls: mapped(e.Calls, func(c call) call {
			return call{convert(c.Func), mapped(c.Args, reshape), relocate(c.How), c.home}
		}),
	}
}

func mapped[S ~[]T, T any](in S, f func(T) T) S {
	out := slices.Clone(in)
	for i, x := range out {
		out[i] = f(x)
	}
	return out
}
