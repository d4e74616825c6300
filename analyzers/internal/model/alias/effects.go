package alias

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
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

func (e *effects) empty() bool { return len(e.Writes)+len(e.Results)+len(e.Stores)+len(e.Calls) == 0 }

// yieldsCached reports whether a caller gets a cached object in any way.
func (e *effects) yieldsCached() bool {
	has := func(s shape) bool { return s.has(cached) }
	return slices.ContainsFunc(e.Results, has) ||
		slices.ContainsFunc(e.Stores, func(s store) bool { return has(s.Value) }) ||
		slices.ContainsFunc(e.Calls, func(c call) bool { return slices.ContainsFunc(c.Args, has) })
}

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
		if len(s.Value) == 0 {
			parts = append(parts, s.Place.String()+" becomes new")
		}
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
	Negated bool   // as in the cached object's Origin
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
	// Option is a boolean operand that must have the value that its path spells.
	Option source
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

	// home is set if the call hands over a cached object.
	home *home
}

// A Chain names the functions along a way, leaving out the middle of a long one.
type Chain struct {
	Names  []string
	Length int
}

const (
	maxNames    = 7
	literalName = "a func literal"
)

func chainOf(name string) Chain { return Chain{Names: []string{name}, Length: 1} }

func (c Chain) then(rest Chain) Chain {
	names := slices.Concat(c.Names, rest.Names)
	if len(names) > maxNames {
		names = slices.Replace(names, maxNames/2, len(names)-maxNames/2, "…")
	}
	return Chain{Names: names, Length: c.Length + rest.Length}
}

func (c Chain) String() string { return strings.Join(c.Names, " → ") }
