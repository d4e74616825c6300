package absence

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A Summary is what a function needs of its operands, and what it tells about them.
type Summary struct {
	Needs []Need
	// Always lists what is there once it has returned.
	Always  []Part
	Results []Outcome
	Calls   []Callback
	// Unknown says that the function may do more.
	Unknown bool
}

// A Callback is a call of a func operand.
type Callback struct {
	Operand int
	// Args has a negative Operand for an argument that is no part of one.
	Args []Part
	// There lists what is there at the call.
	There []Part
	Chain chain.Chain
}

// A Part is a place in an operand.
type Part struct {
	Operand int
	Steps   access.Steps
}

// A Need is an unchecked use of a part.
type Need struct {
	Part
	Use Use
	// Gap is zero if the part is the operand itself, of which the caller knows more.
	Gap Gap
	// InHelper says that the use lies in a declared function that is called on the way.
	InHelper bool
	// Chain ends at the value that is used.
	Chain chain.Chain
	// Copied says that the use is of a deep copy of the object.
	Copied bool
}

// Last returns the step at the value that is used.
func (n Need) Last() chain.Step { return n.Chain[len(n.Chain)-1] }

// An Outcome describes one result.
type Outcome struct {
	// Is holds the part that it is whenever it is not zero, if there is one.
	Is  []Part
	Gap Gap
	// Has lists what is there in it.
	Has []access.Steps
	// IfSet and IfZero list what is there in the operands if it is not zero, and if it is.
	IfSet, IfZero []Part
}

func merge(obj types.Object, targets callgraph.Targets, of func(callgraph.Target) (Summary, bool)) Summary {
	merged := Summary{Unknown: true}
	if !targets.Complete || len(targets.List) != 1 {
		return merged
	}
	s, read := of(targets.List[0])
	if _, method := obj.(*types.Func); read && targets.List[0].Bound == method {
		return s
	}
	for _, need := range s.Needs {
		if need.Operand--; targets.List[0].Bound && need.Operand >= 0 { // the receiver is no operand of obj
			merged.Needs = append(merged.Needs, need)
		}
	}
	return merged
}

// common holds what all the lists that it has met have.
type common[T comparable] struct {
	items []T
	met   bool
}

func (c *common[T]) meet(items []T) {
	if c.met {
		items = slices.DeleteFunc(c.items, func(item T) bool { return !slices.Contains(items, item) })
	}
	c.items, c.met = items, true
}

func (c *common[T]) list() []T { return append([]T(nil), c.items...) }

// exits holds what the returns of a function have in common.
type exits struct {
	always  common[Part]
	results []resultExits
}

type resultExits struct {
	is, ifSet, ifZero common[Part]
	gap               common[Gap]
	has               common[access.Steps]
}

func (sc *scan) exit(s state, ret *ir.Return) {
	sc.exits.always.meet(sc.parts(s))
	if sc.exits.results == nil {
		sc.exits.results = make([]resultExits, len(ret.Results))
	}
	for i, v := range ret.Results {
		r, p := &sc.exits.results[i], sc.eval(s, v)
		literal, isLiteral := v.(*ir.Composite)
		switch c, isConst := v.(*ir.Const); {
		case isConst && IsZero(c.Value), isLiteral && len(literal.Entries) == 0 && gotype.IsStruct(v.Type()):
			r.ifZero.meet(sc.parts(s))
			continue
		case isConst:
			r.ifSet.meet(sc.parts(s))
		case gotype.Is(v.Type(), types.IsBoolean):
			r.ifSet.meet(sc.parts(sc.assume(s, v, true)))
			r.ifZero.meet(sc.parts(sc.assume(s, v, false)))
		default:
			r.ifSet.meet(sc.parts(sc.learn(s, p, true)))
			// A list of errors is empty only if each check has passed.
			if _, fresh := v.(*ir.Addr); p != nil && !fresh && !isLiteral && !s.knows(p) {
				r.ifZero.meet(sc.parts(sc.learn(s.branched(), p, false)))
			}
		}
		sc.describe(s, r, p, v.Type())
	}
}

// describe notes that a result may be the value of type t at p.
func (sc *scan) describe(s state, r *resultExits, p *place, t types.Type) {
	var is []Part
	var gap []Gap
	var has []access.Steps
	if part, ok := sc.part(p); ok {
		is = []Part{part}
	}
	if p != nil && p.gap.Name != "" {
		gap = []Gap{p.gap}
	}
	for _, mark := range []access.Steps{fromServer, fromCache, custom, copied, access.Beyond} {
		if s.below(p, mark) {
			has = append(has, mark)
		}
	}
	if is != nil && gap == nil && !holdsParts(sc.Func.Operands[is[0].Operand].Type) && !kube.IsObject(t) && !gotype.IsGeneric(t) {
		is = nil // the getters of other types would only swell the facts
	}
	if has != nil || is != nil {
		for _, known := range sc.known(s, p.root()) {
			if steps, below := known.from(p); below && !slices.Contains(has, steps) {
				has = append(has, steps)
			}
		}
	}
	r.is.meet(is)
	r.gap.meet(gap)
	r.has.meet(has)
}

// known returns the places in the roots that are there, or excused.
func (sc *scan) known(s state, roots ...*place) (known []*place) {
	for _, root := range roots {
		sc.Budget.Spend(len(root.below))
		known = append(known, root.below...)
	}
	return slices.DeleteFunc(known, func(p *place) bool { return !s.knows(p) })
}

// parts returns what is there in the operands.
func (sc *scan) parts(s state) (parts []Part) {
	for _, p := range sc.known(s, sc.operands...) {
		if part, ok := sc.part(p); ok {
			if t := sc.Func.Operands[part.Operand].Type; part.Steps != "" || mayBePart(t) || isFieldAddress(t) {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

// part returns p as the callers know it. A recursive type is followed once.
func (sc *scan) part(p *place) (Part, bool) {
	var steps access.Steps
	for ; p != nil && p.parent != nil; p = p.parent {
		if p.gap.Name != "" && slices.Contains(slices.Collect(steps.All()), p.step) {
			return Part{}, false
		}
		steps = p.step + steps
	}
	i := slices.Index(sc.operands, p)
	return Part{i, steps}, i >= 0
}

func (sc *scan) summary() Summary {
	needs := access.Fold(sc.needs, func(n *Need) *access.Steps { return &n.Steps }, func(n Need) string {
		n.Steps, n.Chain = "", chain.Chain{n.Last()}
		return fmt.Sprint(n)
	})
	always := sc.exits.always.list()
	s := Summary{Needs: needs, Calls: sc.calls}
	s.Always = access.Fold(always, func(p *Part) *access.Steps { return &p.Steps }, func(p Part) int { return p.Operand })
	sc.Budget.Keep(len(s.Needs) + len(s.Always))
	beyondAlways := func(c common[Part]) []Part {
		c.items = slices.DeleteFunc(c.items, func(p Part) bool { return slices.Contains(always, p) })
		return c.list()
	}
	for i, r := range sc.exits.results {
		o := Outcome{Is: r.is.list(), Has: r.has.list(), IfSet: beyondAlways(r.ifSet), IfZero: beyondAlways(r.ifZero)}
		if len(r.gap.items) > 0 {
			o.Gap = r.gap.items[0]
		}
		if len(o.Is)+len(o.Has)+len(o.IfSet)+len(o.IfZero) > 0 {
			s.Results = append(append(s.Results, make([]Outcome, i-len(s.Results))...), o)
		}
	}
	return s
}
