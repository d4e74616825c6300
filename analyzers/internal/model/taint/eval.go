package taint

import (
	"fmt"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

func (t *Trace) eval(s state, v ir.Value) *Value {
	switch v := v.(type) {
	case *ir.Local:
		value := s.Get(v.Var.Index).value
		if obj := v.Var.Obj; t.SeesCluster && obj != nil && obj.Kind() == types.LocalVar && isChannel(obj.Type()) {
			return value.Join(variable(obj).value()) // another goroutine may send later
		}
		return value
	case *ir.Global:
		if t.SeesCluster && v.Var.Pkg() == t.pkg.Types && !kube.IsError(v.Type()) {
			return variable(v.Var).value()
		}
	case *ir.Field:
		return t.field(t.eval(s, v.X), v)
	case *ir.Element:
		element := t.selected(t.eval(s, v.X), keyStep(v.X, v.Key), v.Type())
		if v.Key != nil && isString(v.Type()) && t.isTable(v.X) { // a key that the table lacks gives ""
			element = element.Join(t.eval(s, v.Key).turn(Text, empty))
		}
		return element
	case *ir.Deref:
		return t.eval(s, v.X)
	case *ir.Addr:
		return t.eval(s, v.X)
	case *ir.Composite:
		return t.composite(s, v)
	case *ir.FuncValue:
		return t.closure(s, v)
	case *ir.Op:
		return t.operation(s, v)
	}
	return nil
}

func isChannel(t types.Type) bool {
	_, channel := gotype.Core(t).(*types.Chan)
	return channel || types.IsInterface(t) && kube.IsQueue(t)
}

// selected returns a part of v that has the type typ.
func (t *Trace) selected(v *Value, step access.Steps, typ types.Type) *Value {
	if v = v.part(step); v == nil {
		return nil
	}
	if t.typeInfoOf(typ).opaque {
		v = v.rewrite(withoutPath)
	}
	if !types.IsInterface(typ) && !isBool(typ) || isBool(typ) && slices.ContainsFunc(v.Flows, func(f Flow) bool { return f.Kinds&freeForm != 0 }) {
		v = v.Without(byDynamicType &^ Event)
	}
	// An object that a caller has put in a struct or a list is cluster data like any other.
	if given := t.typeInfoOf(typ).given; given != 0 && slices.ContainsFunc(v.Own(), func(f Flow) bool { return f.copies() && f.From > 0 }) {
		if types.IsInterface(typ) {
			return v.Join(Of(given))
		}
		return build([]Flow{{Kinds: given}}, v.Parts)
	}
	return v
}

// field returns a field of base, less what the API server does not let into that field.
func (t *Trace) field(base *Value, v *ir.Field) *Value {
	// The counters and flags of the program's own types are its own state.
	if base.parts().find(access.Field(v.Field.Name())) == nil && !v.Field.Exported() && gotype.Is(v.Type(), types.IsNumeric|types.IsBoolean) {
		return nil
	}
	value := t.selected(base, access.Field(v.Field.Name()), v.Type())
	if value == nil {
		return nil
	}
	from, to := t.admitted(v)
	switch {
	case from == 0:
		return value
	case to == 0:
		return value.Without(from)
	case gotype.Is(gotype.Deref(v.Type()), ^types.BasicInfo(0)):
		return value.replace(from, to)
	}
	// A flow from an operand must stay a copy, or the parts of the field would run together.
	change := func(f Flow) Flow {
		if f.From == Cluster && f.Kinds&from != 0 {
			f.Kinds = f.Kinds&^from | to
		}
		return f
	}
	if to == Status { // the fields inside do not say by themselves that they are status
		return value.mapped(func(f Flow) *Value { return &Value{Flows: []Flow{change(f)}} })
	}
	return value.rewrite(change)
}

// admitted returns the kinds that a field's value loses, and those that it has in their place.
func (t *Trace) admitted(v *ir.Field) (from, to Kind) {
	switch kube.FieldOf(v.Field) {
	case kube.NameField:
		return Content, Name
	case kube.ServerField:
		return Content, 0
	case kube.FreeField:
		return Validated, Text
	case kube.RawField:
		return Validated | Status, Text
	case kube.AddressField:
		return Text | Validated, empty
	case kube.BuiltInField:
		return Text | empty, Validated
	}
	if kube.IsStatusField(v.Field) && t.pkg.Owns(v.Field.Pkg()) && t.typeInfoOf(v.X.Type()).given != 0 {
		return Text | empty, Status
	}
	switch kinds, marked := t.markedKinds(v); {
	case !marked && kube.IsNameField(v.X.Type(), v.Field) && isString(v.Type()):
		return Text | empty, identifier
	case !marked:
		return 0, 0
	case kinds&empty != 0: // unless a test has ruled that out
		return Text, kinds &^ empty
	default:
		return Text | empty, kinds
	}
}

// stepText keeps a key from being read as several steps.
var stepText = strings.NewReplacer(".", "%d", "*", "%s", "[", "%o", "&", "%a", "~", "%t", "?", "%q", "%", "%%")

// keyStep returns the step to an element of container. The key may be nil.
func keyStep(container, key ir.Value) access.Steps {
	if _, isMap := gotype.Core(container.Type()).(*types.Map); !isMap || key == nil {
		return access.Element
	}
	if text, ok := constantText(key); ok {
		return keyed(text)
	}
	if key.Syntax() == nil {
		return access.Element
	}
	text := access.Steps(stepText.Replace(types.ExprString(key.Syntax()))) + "]"
	if part, ok := ir.Origin(key).(*ir.Element); ok {
		if split, _ := ir.Result(part.X); split != nil {
			return pathKey + text
		}
	}
	return anyKey + text
}

func keyed(key string) access.Steps { return access.Steps("[" + stepText.Replace(key) + "]") }

// constantText returns a constant as text.
func constantText(v ir.Value) (string, bool) {
	c, ok := ir.Origin(v).(*ir.Const)
	switch {
	case !ok || c.Value == nil:
		return "", false
	case c.Value.Kind() == constant.String:
		return constant.StringVal(c.Value), true
	}
	return c.Value.ExactString(), true
}

func (t *Trace) composite(s state, v *ir.Composite) *Value {
	var parts []Part
	var others *Value
	for _, entry := range v.Entries {
		value := stored(t.eval(s, entry.Value), entry.Value.Type())
		switch step := keyStep(v, entry.Key); {
		case entry.Field != nil:
			if value != nil {
				parts = append(parts, Part{t.fieldSlot(entry.Field), value})
			}
		case step == access.Element || isAnyKey(step):
			others = others.Join(value)
		default:
			parts = append(parts, Part{Slot{step, t.elementsOf(v.Type()).Nests}, value})
		}
	}
	if others != nil {
		parts = append(parts, Part{t.elementsOf(v.Type()), others})
	}
	if parts == nil {
		return nil
	}
	return new(Value).with(parts...)
}

// stored returns what is kept of a value of type t in a field or an element.
// Following every number that a program moves about would cost much and find little.
func stored(v *Value, t types.Type) *Value {
	if !gotype.Is(t, types.IsNumeric|types.IsBoolean) {
		return v
	}
	return v.rewrite(func(f Flow) Flow {
		if f.From != Cluster {
			return Flow{}
		}
		return f
	})
}

func (r *Result) fieldSlot(field *types.Var) Slot {
	return Slot{access.Field(field.Name()), r.typeInfoOf(field.Type()).nests}
}

// The parts of a func value, besides the variables that it captures.
var (
	returned = Slot{Step: access.Field("()")}  // its first result
	filled   = Slot{Step: access.Field("(0)")} // what it writes through its only parameter
)

// closure returns a func as a struct of what it captures and gives, so that this gets to wherever it is called.
func (t *Trace) closure(s state, v *ir.FuncValue) *Value {
	if v.Literal == nil {
		return nil
	}
	target, sig := callgraph.Target{Func: v.Literal}, v.Literal.Sig
	call := &Call{Operands: make([]*Value, sig.Params().Len()), Recursive: v.Literal.Cycle != 0}
	var parts []Part
	for i, obj := range v.Literal.Captured {
		var value *Value
		if captured := t.f.Var(obj); captured != nil {
			value = s.Get(captured.Index).value
		}
		// Where it is called, the component that it belongs to is at hand anyway.
		if call.Operands = append(call.Operands, value); value != nil && (IsText(obj.Type()) || slices.ContainsFunc(value.Flows, isCluster) || value.Parts != nil) {
			parts = append(parts, Part{Slot{captureStep(target, i), t.typeInfoOf(obj.Type()).nests}, value})
		}
	}
	gives := sig.Results().Len() > 0 && !isVerdict(sig.Results().At(0).Type()) && !t.typeInfoOf(sig.Results().At(0).Type()).nests
	if fills := sig.Params().Len() == 1 && gotype.IsStruct(gotype.Deref(sig.Params().At(0).Type())); gives || fills {
		summary, _ := t.of(target, nil)
		if gives {
			parts = append(parts, Part{returned, t.substitute(summary.Results.part(nth(0).Step), call)})
		}
		if fills {
			parts = append(parts, Part{filled, t.substitute(summary.Writes.part(nth(0).Step), call)})
		}
	}
	return new(Value).with(slices.DeleteFunc(parts, func(p Part) bool { return p.Value == nil })...)
}

func isCluster(f Flow) bool { return f.From == Cluster }

func captureStep(literal callgraph.Target, i int) access.Steps {
	var maker string
	if literal.Func != nil {
		maker = literal.Func.Name
	} else {
		maker = callgraph.NameOf(literal.Obj)
	}
	return access.Field(fmt.Sprint(stepText.Replace(maker), "#", i))
}

func (t *Trace) operation(s state, v *ir.Op) *Value {
	switch v.Kind {
	case ir.Unknown:
		return t.ByType(v.Type())
	case ir.Not, ir.Slice:
		return t.eval(s, v.Args[0])
	case ir.And, ir.Or, ir.Append:
		return t.eval(s, v.Args[0]).Join(t.eval(s, v.Args[1]))
	case ir.Arithmetic:
		var value *Value
		for _, arg := range v.Args {
			value = value.Join(t.eval(s, arg).Only(derived))
		}
		return value
	case ir.Convert:
		// The program can take apart again what it puts together as Key(namespace + "/" + name).
		if joined, ok := v.Args[0].(*ir.Op); ok && joined.Kind == ir.Arithmetic && isString(v.Type()) && t.pkg.Owns(gotype.Pkg(v.Type())) {
			return nil
		}
		return t.eval(s, v.Args[0])
	case ir.Assert, ir.Narrow:
		return t.narrowed(s, v)
	case ir.Len:
		if elem := gotype.Elem(v.Args[0].Type()); elem != nil && kube.ImplementsError(elem) {
			return t.eval(s, v.Args[0]).flat() // an error is collected only if there is one
		}
		return t.tested(t.eval(s, v.Args[0]))
	case ir.Key:
		if _, isSlice := gotype.Core(v.Args[0].Type()).(*types.Slice); !isSlice && isString(v.Type()) {
			return t.eval(s, v.Args[0]).Only(Content)
		}
	case ir.Equal, ir.Less:
		return t.compare(s, v.Args[0], v.Args[1])
	case ir.Is:
		return t.eval(s, v.Args[0]).Only(mismatch(v.Args[0].Type(), v.Tested))
	case ir.Has:
		return t.presence(s, v.Args[0], v.Args[1])
	}
	return nil
}

// narrowed returns the value of a type assertion.
func (t *Trace) narrowed(s state, v *ir.Op) *Value {
	x := t.eval(s, v.Args[0])
	if kube.IsTombstone(v.Type()) {
		return x.replace(Tombstone, Emptied).within(Slot{access.Field(kube.TombstoneField), true})
	}
	if v.Kind == ir.Assert {
		t.asserted = append(t.asserted, v.Args[0])
	}
	if given := t.typeInfoOf(v.Type()).given; given != 0 && x.parts() == nil {
		return Of(given)
	}
	return as(x, v.Type()).Without(byDynamicType)
}

// as returns what a value in an interface is if it has the type t: it lacks the parts of other types.
func as(v *Value, t types.Type) *Value {
	if v.parts() == nil || types.IsInterface(t) || gotype.IsFunc(t) {
		return v
	}
	return v.keeping(func(p Part) (*Value, bool) {
		if elem := gotype.Elem(gotype.Deref(t)); elem != nil {
			return as(p.Value, elem), p.Step.Name() == ""
		}
		if fields, ok := gotype.Core(gotype.Deref(t)).(*types.Struct); ok {
			for field := range fields.Fields() {
				if p.Step.Meets(access.Field(field.Name())) {
					return as(p.Value, field.Type()), true
				}
			}
		}
		return nil, false
	})
}

// Mismatch returns what decides whether an assertion in an instruction fails.
func (t *Trace) Mismatch(instr ir.Instr, assertion *ir.Op) *Value {
	x := assertion.Args[0]
	return t.Value(instr, x).Only(mismatch(x.Type(), assertion.Type()))
}
