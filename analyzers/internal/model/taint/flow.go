package taint

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
)

// A Flow is one way into a value: from the cluster, or from a part of a source.
type Flow struct {
	From Source
	// Path leads to that part. If it ends in [access.Beyond], all inside the part counts.
	Path access.Steps
	// Kinds are those that arrive or, from a source, those that get through.
	Kinds Kind
	// Computed says that the value is not the part itself, but made from it.
	Computed bool
	// Gives are the kinds that it then has, if they are others.
	Gives Kind
}

// A Source is a value that a function does not know. Its operands count from 1.
// A negative one is a variable that others store into: a package's, or a channel.
type Source int

// Cluster is the source of what is cluster data whoever calls the function.
const Cluster Source = 0

// Operand returns the index of the operand that s is, or a negative number.
func (s Source) Operand() int { return int(s) - 1 }

func variable(v *types.Var) Source { return Source(-v.Origin().Pos()) }

func (s Source) value() *Value { return build([]Flow{{From: s, Kinds: all}}, nil) }

// copies reports whether the value is a part of a source, with all inside it.
func (f Flow) copies() bool { return f.From != Cluster && !f.Computed }

// parses reports whether f may be on its way to a parser. No comparison minds that text is empty.
func (f Flow) parses() bool { return f.Kinds&empty != 0 }

func (f Flow) only(kinds Kind) Flow {
	if f.Gives == 0 {
		f.Kinds &= kinds
	} else if f.Gives &= kinds; f.Gives == 0 {
		f.Kinds = 0
	}
	return f
}

func (f Flow) giving(kinds Kind) Flow {
	switch {
	case f.From != Cluster:
		f.Computed, f.Gives = true, cmp.Or(kinds, f.Gives)
	case f.Kinds != 0:
		f.Kinds = cmp.Or(kinds, f.Kinds)
	}
	return f
}

// inside returns the flow into a part of the value.
func (f Flow) inside(step access.Steps) Flow {
	switch {
	case f.copies():
		if isPathKey(step) {
			step = pathKey + "]"
		} else if isAnyKey(step) {
			step = anyKey + "]"
		}
		// A test of an event's type or of an object's kind speaks for the parts too.
		ruledOut := ^f.Kinds & (Event | anyKind)
		if ruledOut&anyKind != 0 {
			ruledOut |= Foreign | Untyped
		}
		f.Path, f.Kinds = f.Path+step, all&^ruledOut
	case f.From == Cluster:
		f.Kinds = f.Kinds.inside(step)
	case f.Gives != 0:
		if f.Gives = f.Gives.inside(step); f.Gives == 0 {
			f.Kinds = 0
		}
	default:
		f.Kinds &= derived
	}
	return f
}

// Given returns what f carries if its source is v.
func (f Flow) Given(v *Value) *Value { return f.given(v, false) }

func (f Flow) given(v *Value, recursive bool) *Value {
	for step := range f.Path.All() {
		switch {
		case v == nil:
			return nil
		case step == access.Beyond:
			v = v.flat()
		case recursive:
			v = v.rewrite(withoutPath).part(step)
		default:
			v = v.part(step)
		}
	}
	if f.Computed {
		return v.turn(f.Kinds, f.Gives)
	}
	return v.Without(all &^ f.Kinds)
}

// Across returns a callee's flow in the terms of a caller that gives it these
// operands. In a recursion it leaves out the flows whose paths would grow.
func (f Flow) Across(operands []*Value, recursive bool) *Value {
	i := f.From.Operand()
	switch {
	case i < 0:
		return &Value{Flows: []Flow{f}}
	case i >= len(operands) || operands[i] == nil:
		return nil
	}
	return f.given(operands[i], recursive)
}

// withoutPath drops a flow from inside an operand.
func withoutPath(f Flow) Flow {
	if f.copies() && f.Path != "" {
		return Flow{}
	}
	return f
}

// normal sorts and merges the flows in place.
func normal(flows []Flow) []Flow {
	if !slices.IsSortedFunc(flows, order) {
		slices.SortFunc(flows, order)
	}
	out := flows[:0]
	var prefixes []Flow // the copies so far whose path, as text, the next may begin with
	for _, f := range flows {
		if last := len(out) - 1; last >= 0 && out[last].From == f.From && out[last].class() == f.class() && out[last].Path == f.Path {
			out[last].Kinds |= f.Kinds
			continue
		}
		if f.Kinds == 0 {
			continue
		}
		if f.copies() {
			prefixes = slices.DeleteFunc(prefixes, func(p Flow) bool { return p.From != f.From || !strings.HasPrefix(string(f.Path), string(p.Path)) })
			if slices.ContainsFunc(prefixes, func(p Flow) bool { return f.Path.Within(p.Path) }) {
				continue
			}
			prefixes = append(prefixes, f)
		}
		out = append(out, f)
	}
	if len(out) == 0 {
		return nil
	}
	return out
}

// union returns the flows of two sorted lists. That is the first itself if the second adds nothing.
func union(a, b []Flow) []Flow {
	if len(b) == 0 || slices.Equal(a, b) {
		return a
	}
	merged, rest := make([]Flow, 0, len(a)+len(b)), a
	for _, f := range b {
		for ; len(rest) > 0 && order(rest[0], f) <= 0; rest = rest[1:] {
			merged = append(merged, rest[0])
		}
		merged = append(merged, f)
	}
	if merged = normal(append(merged, rest...)); slices.Equal(merged, a) {
		return a
	}
	return merged
}

func order(a, b Flow) int {
	if c := cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.class(), b.class())); c != 0 {
		return c
	}
	return strings.Compare(string(a.Path), string(b.Path))
}

// class is the same for two flows that treat their source alike.
func (f Flow) class() int {
	if f.Computed {
		return 1 + int(f.Gives)
	}
	return 0
}

func (f Flow) String() string {
	if f.From == Cluster {
		return fmt.Sprintf("%#x", f.Kinds)
	}
	return fmt.Sprintf("%#x of #%d%s as %#x", f.Kinds, f.From, f.Path, f.class())
}
