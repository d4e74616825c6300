package dataflow

import (
	"cmp"
	"go/constant"
	"go/types"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A Holding is a set of things that a value may be under a [Supposition].
type Holding uint8

// The things that a value may be.
const (
	TheError Holding = 1 << iota // the error that is followed, or one that wraps it
	ItsText                      // made from that error, but no test sees through it
	NewError                     // another error, and not nil
	Zero                         // nil, or false
	Set                          // true
	Anything
)

// Only reports whether h is nothing but some of the things.
func (h Holding) Only(things Holding) bool { return h&^things == 0 }

// Fails reports whether h is an error for certain.
func (h Holding) Fails() bool { return h.Only(TheError | ItsText | NewError) }

// As returns what a value of type typ holds if it has the truth t; see [Known.Truth].
func (t Truth) As(typ types.Type) Holding {
	switch isBool := gotype.Is(typ, types.IsBoolean); {
	case t == True && isBool:
		return Set
	case t == True, t == False && isBool:
		return Zero
	case t == False && isError(typ):
		return NewError
	}
	return Anything
}

func isError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

// Known is what follows from a supposition at one point.
type Known struct {
	// A variable that is missing holds anything.
	vars  Map[held]
	test  func(*ir.Op) Truth
	begun bool
}

type held struct {
	v *ir.Var
	Holding
}

func hold(v *ir.Var, h Holding) held {
	if h&Anything != 0 && h&(TheError|ItsText) == 0 {
		return held{}
	}
	return held{v, h}
}

func (h held) holding() Holding { return cmp.Or(h.Holding, Anything) }

func (k Known) join(next Known) (_ Known, changed bool) {
	if !k.begun || !next.begun {
		if next.begun {
			return next, true
		}
		return k, false
	}
	k.vars, changed = k.vars.Join(next.vars, func(_ int, a, b held) held { return hold(cmp.Or(a.v, b.v), a.holding()|b.holding()) })
	return k, changed
}

func (k Known) variable(v *ir.Var) Holding { return k.vars.Get(v.Index).holding() }

func (k Known) with(v *ir.Var, h Holding) Known {
	k.vars = k.vars.Set(v.Index, hold(v, h))
	return k
}

// given adds what a test for nil proves of an error.
func (k Known) given(e ir.Edge) Known {
	if e.Branch == nil {
		return k
	}
	tested, ok := ir.NilTest(e.Branch.Cond).(*ir.Local)
	if !ok || !isError(tested.Type()) {
		return k
	}
	switch h := k.variable(tested.Var); {
	case e.Holds:
		return k.with(tested.Var, Zero)
	case h&Anything != 0:
		return k.with(tested.Var, h&^(Anything|Zero)|NewError)
	default:
		return k.with(tested.Var, h&^Zero)
	}
}

// Truth returns the truth of a bool, or whether another value is nil.
func (k Known) Truth(v ir.Value) Truth {
	switch h := k.Of(v); {
	case h == Set:
		return True
	case h == Zero:
		return TruthOf(!gotype.Is(v.Type(), types.IsBoolean))
	case h.Fails() && isError(v.Type()):
		return False
	}
	return Unknown
}

// Of returns what v may be.
func (k Known) Of(v ir.Value) Holding {
	switch v := v.(type) {
	case *ir.Local:
		return k.variable(v.Var)
	case *ir.Const:
		if v.Value == nil || v.Value.Kind() == constant.Bool {
			return TruthOf(v.Value != nil && constant.BoolVal(v.Value)).AsBool()
		}
	case *ir.Global:
		if isError(v.Type()) {
			return NewError
		}
	case *ir.Op:
		if v.Kind == ir.Convert {
			return k.Of(v.Args[0])
		}
		if t := k.condition(v); t != 0 {
			return t.AsBool()
		}
	}
	if k.Among(v)&(TheError|ItsText) != 0 {
		return ItsText
	}
	return Anything
}

// AsBool returns what a bool with the truth t holds.
func (t Truth) AsBool() Holding { return t.As(types.Typ[types.Bool]) }

// condition returns the truth of a logical operation or a test, and 0 for any other.
func (k Known) condition(op *ir.Op) Truth {
	switch {
	case op.Kind == ir.Not:
		return k.Truth(op.Args[0]).Not()
	case op.Kind == ir.And:
		return k.Truth(op.Args[0]).And(k.Truth(op.Args[1]))
	case op.Kind == ir.Or:
		return k.Truth(op.Args[0]).Or(k.Truth(op.Args[1]))
	case ir.NilTest(op) != nil && isError(op.Args[0].Type()):
		return k.Truth(op.Args[0])
	case op.Kind == ir.Equal:
		return Unknown
	case k.test != nil:
		return k.test(op)
	}
	return 0
}

// Among returns all that is known of the variables in the values.
func (k Known) Among(values ...ir.Value) (all Holding) {
	for _, v := range values {
		for part := range ir.Parts(v) {
			if use, ok := part.(*ir.Local); ok {
				all |= k.vars.Get(use.Var.Index).Holding
			}
		}
	}
	return all
}
