package ir

import (
	"go/constant"
	"go/types"
	"maps"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// A Setting is an operand, or a field of one if Field is not empty.
type Setting struct {
	Operand int
	Field   string
}

// A Switch is a setting for which a constant decides what the function does:
//
//	func save(pod *corev1.Pod, dryRun bool)
//	func save(pod *corev1.Pod, options struct{ dryRun bool })
type Switch struct {
	Setting
	// Cases are the constants that the function tells apart.
	Cases []constant.Value

	typ types.Type
	// passedOn says that a callee may tell others apart.
	passedOn bool
}

// OtherCase stands for any constant that is not among a switch's cases.
var OtherCase = constant.MakeUnknown()

// Switches returns the settings of f that are switches.
func (f *Func) Switches() []Switch { return f.switches }

// Case returns c, or OtherCase if the switch treats it like any other.
func (s Switch) Case(c constant.Value) constant.Value {
	if s.passedOn || slices.ContainsFunc(s.Cases, func(known constant.Value) bool { return same(known, c) }) {
		return c
	}
	return OtherCase
}

// Given returns the variant of f whose settings have these constants.
// It has the same instructions, but fewer edges.
func (f *Func) Given(constants map[Setting]constant.Value) *Func {
	variant := *f
	variant.assumed = maps.Clone(constants)
	// A setting keeps its constant only if no assignment to it can run.
	for size := -1; size != len(variant.assumed); {
		size = len(variant.assumed)
		for instr := range variant.Instrs() {
			if assign, ok := instr.(*Assign); ok {
				changed, ok := f.settingOf(assign.To)
				maps.DeleteFunc(variant.assumed, func(s Setting, _ constant.Value) bool {
					return ok && s.Operand == changed.Operand && (changed.Field == "" || s == changed)
				})
			}
		}
	}
	return &variant
}

// IsVariant reports whether f comes from [Func.Given].
func (f *Func) IsVariant() bool { return f.assumed != nil }

// ConstantFor returns the constant that a call in f gives to a setting of its callee, or nil.
func (f *Func) ConstantFor(s Setting, operands []Value) constant.Value {
	if s.Operand >= len(operands) || operands[s.Operand] == nil {
		return nil
	}
	if s.Field == "" {
		return f.Constant(operands[s.Operand])
	}
	literal, ok := Origin(operands[s.Operand]).(*Composite)
	if !ok {
		return nil
	}
	for _, entry := range literal.Entries {
		if entry.Field != nil && entry.Field.Name() == s.Field {
			return f.Constant(entry.Value)
		}
	}
	for field := range gotype.Core(literal.Type()).(*types.Struct).Fields() {
		if field.Name() == s.Field {
			return f.Constant(zero(field.Type()))
		}
	}
	return nil
}

// settingOf returns the setting that v is, if only f's own assignments can change that.
func (f *Func) settingOf(v Value) (s Setting, ok bool) {
	if field, ok := v.(*Field); ok {
		s.Field, v = field.Field.Name(), field.X
	}
	use, ok := v.(*Local)
	if !ok || !use.Var.Fixed() && (!use.Var.operand || use.Var.Addressed || use.Var.Captured) {
		return s, false
	}
	s.Operand = slices.Index(f.Operands, use.Var)
	return s, s.Operand >= 0
}

func (f *Func) findSwitches() {
	var found []*Switch
	switchOf := func(v Value) *Switch {
		setting, ok := f.settingOf(Origin(v))
		basic, _ := v.Type().Underlying().(*types.Basic)
		if !ok || basic == nil || basic.Info()&(types.IsBoolean|types.IsInteger|types.IsString) == 0 {
			return new(Switch) // which nobody keeps
		}
		i := slices.IndexFunc(found, func(s *Switch) bool { return s.Setting == setting })
		if i < 0 {
			i, found = len(found), append(found, &Switch{Setting: setting, typ: v.Type()})
		}
		return found[i]
	}
	if !slices.ContainsFunc(f.Operands, maySwitch) {
		return
	}
	for instr := range f.Instrs() {
		switch instr := instr.(type) {
		case *Branch:
			noteCases(instr.Cond, switchOf)
		case *Call:
			if len(instr.List) == 0 || instr.List[0].Func == nil && !f.Pkg.Reads(instr.List[0].Obj) {
				continue
			}
			for _, arg := range f.OperandsOf(instr, instr.List[0]) {
				if f.isEnum(arg.Type()) {
					switchOf(arg).passedOn = true
					noteCases(arg, switchOf)
				}
			}
		}
	}
	for _, s := range found {
		// A test for "" or 0 alone checks an argument; it selects no mode.
		selects := func(c constant.Value) bool { return f.isEnum(s.typ) || !same(c, zero(s.typ).(*Const).Value) }
		if s.passedOn || slices.ContainsFunc(s.Cases, selects) {
			f.switches = append(f.switches, *s)
		}
	}
}

func maySwitch(operand *Var) bool {
	switch operand.Type.Underlying().(type) {
	case *types.Basic, *types.Struct:
		return true
	}
	return false
}

// noteCases adds the constants that a condition tells apart.
func noteCases(cond Value, switchOf func(Value) *Switch) {
	test, ok := Origin(cond).(*Op)
	switch {
	case !ok && gotype.Is(cond.Type(), types.IsBoolean):
		switchOf(cond).Cases = []constant.Value{constant.MakeBool(false), constant.MakeBool(true)}
	case !ok:
	case test.Kind == Not || test.Kind == And || test.Kind == Or, test.Kind == Equal && gotype.Is(test.Args[0].Type(), types.IsBoolean):
		for _, arg := range test.Args {
			noteCases(arg, switchOf)
		}
	case test.Kind == Equal:
		if c, ok := test.Args[1].(*Const); ok && c.Value != nil {
			s := switchOf(test.Args[0])
			s.Cases = append(s.Cases, c.Value)
		}
	}
}

// isEnum reports whether t has few values: bool, or a basic type of the user's.
func (f *Func) isEnum(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	_, basic := t.Underlying().(*types.Basic)
	return basic && (gotype.Is(t, types.IsBoolean) || ok && f.Pkg.Owns(named.Obj().Pkg()))
}
