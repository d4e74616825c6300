package effects

import (
	"go/constant"
	"maps"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// holdings is nil until the call has run. A variable that is missing holds anything.
type holdings map[*ir.Var]Holding

func join(old, next holdings) (holdings, bool) {
	if old == nil || next == nil {
		if old == nil {
			return next, next != nil
		}
		return old, false
	}
	joined := holdings{}
	for _, h := range []holdings{old, next} {
		for v := range h {
			if both := old.variable(v) | next.variable(v); both&Anything == 0 || both&(TheError|ItsText) != 0 {
				joined[v] = both
			}
		}
	}
	return joined, !maps.Equal(joined, old)
}

func (h holdings) variable(v *ir.Var) Holding {
	if known, ok := h[v]; ok {
		return known
	}
	return Anything
}

func (h holdings) with(v *ir.Var, value Holding) holdings {
	if h.variable(v) == value {
		return h
	}
	h = maps.Clone(h)
	if h[v] = value; value == Anything {
		delete(h, v)
	}
	return h
}

// given adds what a test for nil proves of another error.
func (h holdings) given(e ir.Edge) holdings {
	if e.Branch == nil {
		return h
	}
	tested, ok := ir.NilTest(e.Branch.Cond).(*ir.Local)
	if !ok || !kube.IsError(tested.Type()) {
		return h
	}
	known := h.variable(tested.Var)
	switch {
	case e.Holds:
		known = Nil
	case known&Anything != 0:
		known = known&^(Anything|Nil) | NewError
	default:
		known &^= Nil
	}
	return h.with(tested.Var, known)
}

func truth(b bool) Holding {
	if b {
		return True
	}
	return Nil
}

func (h holdings) of(v ir.Value) Holding {
	switch v := v.(type) {
	case *ir.Local:
		return h.variable(v.Var)
	case *ir.Const:
		if v.Value == nil || v.Value.Kind() == constant.Bool {
			return truth(v.Value != nil && constant.BoolVal(v.Value))
		}
	case *ir.Global:
		if kube.IsError(v.Type()) {
			return NewError
		}
	case *ir.Op:
		return h.computed(v)
	}
	return h.madeFrom(v)
}

func (h holdings) computed(op *ir.Op) Holding {
	switch op.Kind {
	case ir.Convert:
		return h.of(op.Args[0])
	case ir.Not:
		if x := h.of(op.Args[0]); x == True || x == Nil {
			return truth(x == Nil)
		}
	case ir.And, ir.Or:
		decisive := truth(op.Kind == ir.Or)
		if x, y := h.of(op.Args[0]), h.of(op.Args[1]); x == decisive || y == decisive {
			return decisive
		} else if x == y && x.Only(True|Nil) {
			return x
		}
	case ir.Equal:
		if x := h.of(op.Args[0]); ir.IsNil(op.Args[1]) && kube.IsError(op.Args[0].Type()) && (x == Nil || x.Fails()) {
			return truth(x == Nil)
		}
	default:
		return h.madeFrom(op)
	}
	return Anything
}

// madeFrom returns ItsText if the error goes into one of the values, and otherwise Anything.
func (h holdings) madeFrom(values ...ir.Value) Holding {
	if h.among(values)&(TheError|ItsText) != 0 {
		return ItsText
	}
	return Anything
}

// among returns all that the variables in the values may be.
func (h holdings) among(values []ir.Value) (all Holding) {
	for _, v := range values {
		for part := range ir.Parts(v) {
			if use, ok := part.(*ir.Local); ok {
				all |= h[use.Var]
			}
		}
	}
	return all
}
