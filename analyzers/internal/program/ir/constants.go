package ir

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// A Switch is an operand for which a constant decides what the function does:
//
//	func save(pod *corev1.Pod, dryRun bool)
type Switch struct {
	Operand int
	// Cases are the constants that the function tells apart.
	Cases []constant.Value
	// passedOn says that a callee may tell others apart.
	passedOn bool
}

// OtherCase stands for any constant that is not among a switch's cases.
var OtherCase = constant.MakeUnknown()

// Switches returns the operands of f that are switches.
func (f *Func) Switches() []Switch { return f.switches }

// Case returns c, or OtherCase if the switch treats it like any other.
func (s Switch) Case(c constant.Value) constant.Value {
	if s.passedOn || slices.ContainsFunc(s.Cases, func(known constant.Value) bool { return same(known, c) }) {
		return c
	}
	return OtherCase
}

func same(x, y constant.Value) bool { return x.Kind() == y.Kind() && constant.Compare(x, token.EQL, y) }

// Given returns the variant of f whose operands have these constants, by index.
// It has the same instructions, but fewer edges.
func (f *Func) Given(constants map[int]constant.Value) *Func {
	variant := *f
	variant.assumed = map[*Var]constant.Value{}
	for i, c := range constants {
		variant.assumed[f.Operands[i]] = c
	}
	// An operand keeps its constant only if no assignment to it can run.
	for again := true; again; {
		again = false
		for instr := range variant.Instrs() {
			if assign, ok := instr.(*Assign); ok {
				if to, ok := assign.To.(*Local); ok && variant.assumed[to.Var] != nil {
					delete(variant.assumed, to.Var)
					again = true
				}
			}
		}
	}
	return &variant
}

// IsVariant reports whether f comes from [Func.Given].
func (f *Func) IsVariant() bool { return f.assumed != nil }

// Constant returns the value that v is known to have in f, or nil.
func (f *Func) Constant(v Value) constant.Value {
	if c := f.constant(v); c != nil && c.Kind() != constant.Unknown {
		return c
	}
	return nil
}

func (f *Func) constant(v Value) constant.Value {
	switch v := Origin(v).(type) {
	case *Const:
		return v.Value
	case *Local:
		return f.assumed[v.Var]
	case *Op:
		return f.fold(v)
	}
	return nil
}

func (f *Func) fold(v *Op) constant.Value {
	if v.Kind < Not || v.Kind > Equal {
		return nil
	}
	x := f.constant(v.Args[0])
	if v.Kind == Not {
		if x == nil {
			return nil
		}
		return constant.UnaryOp(token.NOT, x, 0)
	}
	y := f.constant(v.Args[1])
	decisive := constant.MakeBool(v.Kind == Or)
	switch {
	case v.Kind != Equal && (x == decisive || y == decisive):
		return decisive
	case x == nil || y == nil:
		return nil
	case v.Kind != Equal:
		return y
	case x.Kind() == y.Kind() && x.Kind() != constant.Unknown:
		return constant.MakeBool(same(x, y))
	}
	if _, isCase := v.Args[1].(*Const); isCase && x.Kind() == constant.Unknown {
		return constant.MakeBool(false)
	}
	return nil
}

func (f *Func) findSwitches() {
	found := map[*Var]*Switch{}
	for i, v := range f.Operands {
		if _, basic := v.Type.Underlying().(*types.Basic); basic && (v.Fixed() || v.operand && !v.Addressed && !v.Captured) && gotype.Is(v.Type, types.IsBoolean|types.IsInteger|types.IsString) {
			found[v] = &Switch{Operand: i}
		}
	}
	if len(found) == 0 {
		return
	}
	for instr := range f.Instrs() {
		for v := range Values(instr) {
			f.noteSwitch(v, found)
		}
		if call, ok := instr.(*Call); ok && len(call.List) > 0 && (call.List[0].Func != nil || f.Pkg.Reads(call.List[0].Obj)) {
			for _, arg := range f.OperandsOf(call, call.List[0]) {
				if s := switchOf(arg, found); s != nil && f.isEnum(arg.Type()) {
					s.passedOn = true
				}
			}
		}
	}
	for _, v := range f.Operands {
		// A test for "" or 0 alone checks an argument; it selects no mode.
		if s := found[v]; s != nil && (s.passedOn || slices.ContainsFunc(s.Cases, func(c constant.Value) bool {
			return f.isEnum(v.Type) || !same(c, zero(v.Type).(*Const).Value)
		})) {
			f.switches = append(f.switches, *s)
		}
	}
}

func (f *Func) noteSwitch(v Value, found map[*Var]*Switch) {
	if s := switchOf(v, found); s != nil && gotype.Is(v.Type(), types.IsBoolean) {
		s.Cases = []constant.Value{constant.MakeBool(false), constant.MakeBool(true)}
	}
	if test, ok := v.(*Op); ok && test.Kind == Equal {
		c, _ := test.Args[1].(*Const)
		if s := switchOf(test.Args[0], found); s != nil && c != nil && c.Value != nil {
			s.Cases = append(s.Cases, c.Value)
		}
	}
}

func switchOf(v Value, found map[*Var]*Switch) *Switch {
	if use, ok := Origin(v).(*Local); ok {
		return found[use.Var]
	}
	return nil
}

// isEnum reports whether t has few values: bool, or a basic type of the user's.
func (f *Func) isEnum(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return gotype.Is(t, types.IsBoolean) || ok && f.Pkg.Owns(named.Obj().Pkg())
}
