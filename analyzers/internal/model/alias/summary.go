package alias

import (
	"fmt"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
)

// effects is the summary of a function: what it does to memory, in terms that
// its callers can apply to their own arguments.
type effects struct {
	Calls   []call
	Writes  []write
	Stores  []store
	Keeps   []keeping
	Results []shape
}

// A source is a ref as a caller sees it. One of the kind own is new memory.
type source struct {
	Kind       kind
	Index, Nth int
	Steps      access.Steps
	Short      bool
	When       []guard
	// Read leads to the read of a cached object. Origin is its number in its package.
	Read   chain.Chain
	Origin int
}

// A guard is a condition as a caller sees it. It is about a result, an option
// among the operands or, with the kind own, the first Index steps of its source.
type guard struct {
	Kind  kind
	Index int
	Steps access.Steps
	Fact  fact
}

// A shape is a value as a caller sees it. A link comes before those inside it,
// and what they leave out is new memory.
type shape []link

// A link says what the part at the end of some steps may be a copy of.
type link struct {
	At   access.Steps
	From []source
}

// A write changes a caller's memory.
type write struct {
	To      source
	Chain   chain.Chain
	Decoded bool
	// Site is the number of a literal's write in its package.
	Site int
}

// A store makes a caller's place refer to other memory.
type store struct {
	To    source
	Value shape
}

// A call is that of a func which only a caller knows: an operand or one of its
// methods, or else a package variable or a hook that an importer sets.
type call struct {
	Operand int
	Method  string
	Global  string
	// Hook is the number of such a call in its package.
	Hook int
	Args []shape
	// Chain ends at the call, whose step is yet to be named.
	Chain chain.Chain
}

// A keeping leaves a value in a container, which is known by its number in its package.
type keeping struct {
	Holder int
	At     access.Steps
	Value  shape
}

// upTo returns the steps to what one of the source's guards is about.
func (s source) upTo(g guard) access.Steps {
	if g.Kind != own {
		return g.Steps
	}
	rest := s.Steps
	for range g.Index {
		_, rest = rest.Cut()
	}
	return s.Steps[:len(s.Steps)-len(rest)]
}

// effect is the same for two sources that differ only in their steps.
func (s source) effect() string {
	s.Steps, s.Read = "", nil
	return fmt.Sprint(s)
}

func (w write) effect() string {
	return fmt.Sprint(w.To.effect(), w.Site, w.Chain[len(w.Chain)-1])
}

func (s store) effect() string { return fmt.Sprint(s.To.effect(), s.Value) }

// folded returns s with a fork for the links, and the sources, that differ only in a field's name.
func (s shape) folded() shape {
	for i, l := range s {
		s[i].From = access.Fold(l.From, func(from *source) *access.Steps { return &from.Steps }, source.effect)
	}
	return access.Fold(s, func(l *link) *access.Steps { return &l.At }, func(l link) string { return fmt.Sprint(l.From) })
}

func (s shape) has(k kind) bool {
	return slices.ContainsFunc(s, func(l link) bool {
		return slices.ContainsFunc(l.From, func(from source) bool { return from.Kind == k })
	})
}

// size grows with all that the effects say.
func (e *effects) size() int {
	shapes := slices.Clone(e.Results)
	for _, c := range e.Calls {
		shapes = append(shapes, c.Args...)
	}
	for _, s := range e.Stores {
		shapes = append(shapes, s.Value)
	}
	for _, k := range e.Keeps {
		shapes = append(shapes, k.Value)
	}
	n := len(e.Calls) + len(e.Writes) + len(e.Stores)
	for _, l := range slices.Concat(shapes...) {
		n += len(l.From)
	}
	return n
}

// addCall keeps one call of each func, with all the arguments that it is given.
func (e *effects) addCall(c call) {
	i := slices.IndexFunc(e.Calls, func(d call) bool {
		return d.Operand == c.Operand && d.Method == c.Method && d.Global == c.Global && d.Hook == c.Hook
	})
	if i < 0 {
		e.Calls = append(e.Calls, c)
		return
	}
	for j, arg := range c.Args[:min(len(c.Args), len(e.Calls[i].Args))] {
		e.Calls[i].Args[j] = e.Calls[i].Args[j].plus(arg)
	}
}

func (e *effects) addKeeping(holder int, k keep) {
	if k.at == "" || !k.value.has(operand) {
		return
	}
	if i := slices.IndexFunc(e.Keeps, func(other keeping) bool { return other.Holder == holder && other.At == k.at }); i >= 0 {
		e.Keeps[i].Value = e.Keeps[i].Value.plus(k.value.only(operand))
	} else {
		e.Keeps = append(e.Keeps, keeping{holder, k.at, k.value.only(operand)})
	}
}

// plus returns the shape of a value that has one of two.
func (s shape) plus(other shape) shape {
	s = slices.Clone(s)
	for _, l := range other {
		i := slices.IndexFunc(s, func(m link) bool { return m.At == l.At })
		if i < 0 {
			s = append(s, l)
			continue
		}
		for _, from := range l.From {
			if !slices.ContainsFunc(s[i].From, from.same) {
				s[i].From = append(slices.Clip(s[i].From), from)
			}
		}
	}
	slices.SortStableFunc(s, func(l, m link) int { return len(l.At) - len(m.At) })
	return s
}

func (s source) same(t source) bool {
	return s.Kind == t.Kind && s.Index == t.Index && s.Nth == t.Nth && s.Steps == t.Steps && slices.Equal(s.When, t.When)
}

// filter returns s with nothing in the place of the sources that keep rejects. It is nil if nothing shared is left.
func (s shape) filter(keep func(source) bool) (kept shape) {
	for _, l := range s {
		l.From = slices.DeleteFunc(slices.Clone(l.From), func(from source) bool { return from.Kind != own && !keep(from) })
		if (shape{l}).isShared() || slices.ContainsFunc(kept, func(outer link) bool { return l.At.Within(outer.At) }) {
			kept = append(kept, l)
		}
	}
	return kept
}

func (s shape) only(k kind) shape { return s.filter(func(from source) bool { return from.Kind == k }) }

// isCachedObject reports whether s is that of a whole cached object, and nothing else.
func (s shape) isCachedObject() bool {
	return len(s) == 1 && s[0].At == "" && len(s[0].From) > 0 &&
		!slices.ContainsFunc(s[0].From, func(from source) bool { return from.Kind != cached || from.Steps != "" })
}

func (s shape) isShared() bool { return s.has(operand) || s.has(cached) || s.has(callback) }

// add makes e the effects of a call that may also have the other's.
func (e *effects) add(other effects) {
	for _, w := range other.Writes {
		if !slices.ContainsFunc(e.Writes, func(v write) bool { return v.To.same(w.To) }) {
			e.Writes = append(e.Writes, w)
		}
	}
	for _, c := range other.Calls {
		e.addCall(c)
	}
	e.Stores = append(e.Stores, other.Stores...)
	e.Results = append(e.Results, make([]shape, max(len(other.Results)-len(e.Results), 0))...)
	for i, result := range other.Results {
		e.Results[i] = e.Results[i].plus(result)
	}
}

// renumbered returns e as seen through one more call, which gives some of the operands other numbers and hides the rest.
func (e *effects) renumbered(through chain.Chain, number func(int) (int, bool)) (out effects) {
	convert := func(s source) (source, bool) {
		visible := true
		if s.Kind == cached {
			s.Read = through.Then(s.Read)
		} else if s.Kind != own {
			s.Index, visible = number(s.Index)
		}
		s.When = slices.DeleteFunc(slices.Clone(s.When), func(g guard) bool { return g.Kind == operand })
		return s, visible
	}
	reshape := func(shapes ...shape) (converted []shape) {
		for _, s := range shapes {
			s = slices.Clone(s)
			for i, l := range s {
				s[i].From = nil
				for _, from := range l.From {
					if from, visible := convert(from); visible {
						s[i].From = append(s[i].From, from)
					}
				}
			}
			converted = append(converted, s)
		}
		return converted
	}
	for _, w := range e.Writes {
		if to, visible := convert(w.To); visible {
			out.Writes = append(out.Writes, write{To: to, Chain: through.Then(w.Chain), Decoded: w.Decoded})
		}
	}
	for _, s := range e.Stores {
		if to, visible := convert(s.To); visible {
			out.Stores = append(out.Stores, store{to, reshape(s.Value)[0]})
		}
	}
	for _, c := range e.Calls {
		if i, visible := number(c.Operand); visible && c.Hook == 0 || c.Global != "" {
			out.Calls = append(out.Calls, call{i, c.Method, c.Global, 0, reshape(c.Args...), through.Then(c.Chain)})
		}
	}
	out.Results = reshape(e.Results...)
	return out
}
