package sharing

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/summary"
)

// effects is what a function does to memory, in terms that its callers can
// apply to their own arguments. Unexported fields mean nothing outside the
// function's package.
type effects struct {
	Writes  []write
	Results []shape
	Stores  []store
	Calls   []call
}

func (*effects) AFact() {}

func (e *effects) String() string {
	var parts []string
	for _, w := range e.Writes {
		parts = append(parts, "writes "+w.Place.String())
	}
	for i, result := range e.Results {
		for _, l := range result {
			parts = append(parts, fmt.Sprintf("result %d.%s is %s", i, l.At, l.From))
		}
	}
	for _, s := range e.Stores {
		for _, l := range s.Value {
			parts = append(parts, fmt.Sprintf("%s%s becomes %s", s.Place, l.At, l.From))
		}
	}
	for _, c := range e.Calls {
		parts = append(parts, "calls "+c.Func.String())
	}
	return strings.Join(parts, "; ")
}

// A source is a ref as a caller sees it.
type source struct {
	Kind    rootKind // operand, captured, cached, or local for anything new
	Operand int
	Path    path
	Short   bool
	Read    Chain  // leads to the read of a cached object
	Global  string // names a func-valued package variable as kube.Name does

	variable *types.Var
	origin   *Origin
}

func (s source) String() string {
	switch {
	case s.Kind == operand:
		return fmt.Sprintf("operand %d.%s", s.Operand, s.Path)
	case s.Kind == captured:
		return fmt.Sprintf("%s.%s", s.variable.Name(), s.Path)
	case s.Kind == cached:
		return "cached." + string(s.Path)
	case s.Global != "":
		return s.Global
	}
	return "new"
}

// A shape is a value as a caller sees it: its links are sorted by At, and what
// they leave out is new memory.
type shape []link

// A link says that the part at At may be a copy of From.
type link struct {
	At   path
	From source
}

func (s shape) has(kind rootKind) bool {
	return slices.ContainsFunc(s, func(l link) bool { return l.From.Kind == kind })
}

// A write changes a caller's memory. One stands for all in the same block.
type write struct {
	Place source
	How   how
	// Type names the type that an interface operand must have for the write to
	// happen, as kube.TypeName does. It is empty if any will do.
	Type string
}

// how describes a write, or a call that may lead to one.
type how struct {
	Chain Chain
	// Decoded says that a client decodes the server's reply into the place.
	Decoded bool

	site site
	// onlyFor is the Type of the callee's write that this one stands for.
	onlyFor string
}

// A store makes a caller's place refer to other memory.
type store struct {
	Place source
	Value shape
}

// A call is one of a func value that only a caller can resolve.
type call struct {
	Func source
	Args []shape
	How  how

	// checkedIn is the package whose callers need not look at cached arguments.
	checkedIn *types.Package
}

// A Chain names the functions along a way, leaving out the middle of a long one.
type Chain struct {
	Names  []string
	Length int
}

const maxNames = 7

func chainOf(name string) Chain { return Chain{Names: []string{name}, Length: 1} }

func (c Chain) then(rest Chain) Chain {
	names := slices.Concat(c.Names, rest.Names)
	if len(names) > maxNames {
		names = slices.Replace(names, maxNames/2, len(names)-maxNames/2, "…")
	}
	return Chain{Names: names, Length: c.Length + rest.Length}
}

func (c Chain) String() string { return strings.Join(c.Names, " → ") }

// agreed returns what a call does that may run any of the targets. Its
// operands begin with a receiver if bound is set.
//
// All targets must agree on what happens to the arguments. One is enough for
// the receiver: only a type that was given a cached object can change it.
func (a *analyzer) agreed(targets summary.Targets, bound bool) (effects, bool) {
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
		agreed = agreed.meet(e, bound)
	}
	return agreed, true
}

// effectsOf returns what one target does, or false if its code is not read.
func (a *analyzer) effectsOf(target summary.Target, bound bool) (effects, bool) {
	e, known := a.table.Of(target)
	// A lister may be behind a func value, or an interface with only Get.
	if op, ok := kube.API(target.Obj); ok && op.Client == kube.Lister {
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

func (e effects) empty() bool { return len(e.Writes)+len(e.Results)+len(e.Stores)+len(e.Calls) == 0 }

func (e effects) meet(other effects, bound bool) effects {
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
func (e effects) through(name Chain, hasReceiver, wantsReceiver bool) effects {
	convert := func(s source) source {
		switch {
		case s.Kind == cached:
			s.Read = name.then(s.Read)
		case s.Kind == operand && hasReceiver && !wantsReceiver:
			s.Operand-- // the receiver becomes -1, which no call supplies
		case s.Kind == operand && wantsReceiver && !hasReceiver:
			s.Operand++
		}
		return s
	}
	reshape := func(s shape) shape {
		return mapped(s, func(l link) link { return link{l.At, convert(l.From)} })
	}
	longer := func(h how) how {
		h.Chain = name.then(h.Chain)
		return h
	}
	return effects{
		Writes:  mapped(e.Writes, func(w write) write { return write{convert(w.Place), longer(w.How), w.Type} }),
		Results: mapped(e.Results, reshape),
		Stores:  mapped(e.Stores, func(s store) store { return store{convert(s.Place), reshape(s.Value)} }),
		Calls: mapped(e.Calls, func(c call) call {
			return call{convert(c.Func), mapped(c.Args, reshape), longer(c.How), c.checkedIn}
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
