package absence

import (
	"go/constant"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

func (sc *scan) edge(s state, e ir.Edge) (state, bool) {
	if e.Branch == nil {
		return s, true
	}
	if x := ir.NilTest(e.Branch.Cond); x == nil || !kube.IsError(x.Type()) {
		s = s.branched()
	}
	return sc.assume(s, e.Branch.Cond, e.Holds), true
}

// assume returns the state in which a condition has the given value.
func (sc *scan) assume(s state, cond ir.Value, holds bool) state {
	for cond, holds := range ir.Implied(cond, holds) {
		if test, ok := cond.(*ir.Op); ok && (test.Kind == ir.Equal || test.Kind == ir.Less) {
			s = sc.compare(s, test, holds)
		} else {
			s = sc.learn(s, sc.eval(s, cond), holds)
		}
	}
	return s
}

// compare learns from a comparison whether its sides are zero.
func (sc *scan) compare(s state, test *ir.Op, holds bool) state {
	for i, side := range test.Args {
		if n := shortened(side); n != nil {
			s = sc.learn(s, sc.eval(s, n), true)
		}
		p := sc.eval(s, side)
		if p == nil {
			continue
		}
		other, isConst := test.Args[1-i].(*ir.Const)
		if test.Kind == ir.Equal && holds {
			s = sc.announce(s, p, side, other)
		}
		switch {
		case !isConst && (p.step == length || p.step == entry && holds):
			s = sc.learn(s, p, true) // i < len(x), labels[k] == name
		case !isConst:
		case holdsForZero(test, i, other.Value) != holds:
			s = sc.learn(s, p, true)
		case test.Kind == ir.Equal && holds, p.step == length:
			s = sc.learn(s, p, false)
		}
	}
	return s
}

// holdsForZero returns the value of a comparison with c if its side i is zero.
func holdsForZero(test *ir.Op, i int, c constant.Value) bool {
	switch {
	case test.Kind == ir.Equal:
		return IsZero(c)
	case c.Kind() == constant.String:
		return i == 0 && !IsZero(c)
	case i == 0:
		return constant.Sign(c) > 0
	}
	return constant.Sign(c) < 0
}

// IsZero reports whether c is the zero value of its type. Nil stands for nil.
func IsZero(c constant.Value) bool {
	return c == nil || slices.Contains([]string{"0", "false", `""`}, c.ExactString())
}

// learn returns the state in which the value at p is zero, or is not.
func (sc *scan) learn(s state, p *place, isSet bool) state {
	if p == nil {
		return s
	}
	if p.step == length || isSet && (p.step == entry || p.step == controller) {
		s = sc.learn(s, p.parent, isSet)
	}
	switch {
	case !isSet:
		return s.with(p.ifZero...)
	case p.parent == nil || p.gap.Name != "":
		s = s.with(p)
	}
	if companion := kube.Companion(p.step.Name()); companion != "" {
		s = s.with(sc.at(p.parent, access.Field(companion)))
	}
	return s.with(p.ifSet...)
}

// announce takes a field such as Type, which has just been found to have some
// value, for a check of the fields beside it. That of a condition speaks for the status.
func (sc *scan) announce(s state, p *place, v ir.Value, value *ir.Const) state {
	text := ""
	if value != nil {
		if IsZero(value.Value) || value.Value.Kind() != constant.String {
			return s
		}
		text = constant.StringVal(value.Value)
	}
	field, ok := ir.Origin(v).(*ir.Field)
	if !ok || p.parent == nil || !holdsParts(field.X.Type()) || !kube.Announces(field.X.Type(), field.Field.Name(), text) {
		return s
	}
	if p = p.parent; p.step == access.Element && p.parent.step == conditions {
		p = p.parent.parent
	}
	return s.with(sc.at(p, access.Beyond))
}

const conditions access.Steps = ".Conditions"
