package taint

import (
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// library runs a call of a function that is known by table.
func (x *run) library(e *kube.Entry, operands []argument) {
	for i, result := range x.instr.Results {
		switch {
		case result.Unused:
		case kube.IsError(result.Type):
			x.results[i] = x.failure(e, operands)
		case e.IsRequest():
			if !wellFormed(result.Type) && e.Request.Verb != kube.Watch {
				x.results[i] = Of(Object)
			}
		case kube.ImplementsError(result.Type) && !types.IsInterface(result.Type): // as field.Invalid makes
			x.results[i] = x.decides(x.s, x.instr)
		case isBool(result.Type) && e.Data != kube.Compares:
			x.results[i] = x.result(e, operands, result.Type).Only(x.compared() | Errors)
		case !kube.IsPlumbing(result.Type):
			x.results[i] = x.result(e, operands, result.Type)
		}
	}
	if r := e.Request; r.Client == kube.Runtime && r.Object >= 0 && r.Object < len(x.instr.Args) && !r.Verb.Writes() {
		x.s = x.add(x.s, x.instr.Args[r.Object], Of(Object))
	} else if i := written(e, operands); i >= 0 {
		x.s = x.add(x.s, operands[i].source, x.filling(e, operands, i))
	}
}

// result returns a result that is no error.
func (x *run) result(e *kube.Entry, operands []argument, typ types.Type) *Value {
	switch {
	case e.Data == kube.Watches:
		return Of(Event)
	case e.Work == kube.APIRead || e.Work == kube.APIRequest:
		return Of(Text)
	case len(operands) == 0 || e.Data == kube.Sanitizes || e.Data == kube.Encodes || e.Work.Blocks() && e.Work != kube.FileIO:
		return nil
	case e.Data == kube.Compares && len(x.instr.Args) >= 2:
		return x.compare(x.s, x.instr.Args[0], x.instr.Args[1])
	case e.Data == kube.Copies, kube.ConfigFields(typ) != nil && kube.ConfigFields(operands[0].source.Type()) != nil:
		return operands[0].value
	case e.Data == kube.Names || e.Object == kube.ReturnsKey:
		return operands[0].value.flat().turn(Content, Name)
	case e.Data == kube.Navigates:
		return x.navigate(operands[0].value, typ)
	case e.Queue == kube.Dequeues, e.Synchronizes():
		if isBool(typ) {
			return nil
		}
		return x.selected(operands[0].value, access.Element, typ)
	case e.Data == kube.Formats:
		return x.formatted(operands)
	case e.FromReceiver:
		operands = operands[:1]
	}
	if gotype.IsFunc(typ) && e.Data != kube.Derives {
		return nil
	}
	return x.computed(operands, IsText(typ))
}

// computed returns what is made from all the operands. A number adds nothing malformed to text.
func (x *run) computed(operands []argument, text bool) (value *Value) {
	for _, o := range operands {
		if list, variadic := o.source.(*ir.Composite); variadic && list.Syntax() == nil {
			value = value.Join(x.computed(x.entries(list), text))
		} else if typ := o.source.Type(); !gotype.IsFunc(typ) && (!text || !wellFormed(typ)) {
			value = value.Join(o.value.flat())
		}
	}
	return value
}

func (x *run) entries(list *ir.Composite) (args []argument) {
	for _, entry := range list.Entries {
		args = append(args, x.argument(entry.Value))
	}
	return args
}

var verb = regexp.MustCompile(`%[-+# 0-9.]*[^-+# 0-9.]`)

// formatted returns what of the operands of Sprintf reaches its result as it is.
func (x *run) formatted(operands []argument) *Value {
	list, ok := operands[len(operands)-1].source.(*ir.Composite)
	if !ok || operands[len(operands)-1].value == nil {
		return x.computed(operands, true)
	}
	format, _ := constantText(operands[0].source)
	verbs := slices.DeleteFunc(verb.FindAllString(format, -1), func(v string) bool { return v == "%%" })
	kept := operands[:1:1]
	for i, arg := range x.entries(list) {
		if len(verbs) != len(list.Entries) || strings.HasSuffix(verbs[i], "s") || strings.HasSuffix(verbs[i], "v") {
			kept = append(kept, arg)
		}
	}
	return x.computed(kept, true)
}

// navigate returns what unstructured.NestedString and its like find in content.
// They are used on nothing but API objects, so the text is the cluster's.
func (x *run) navigate(content *Value, typ types.Type) *Value {
	for _, slot := range keysOf(x.instr) {
		content = content.part(slot.Step)
	}
	if types.IsInterface(typ) {
		return content.Join(Of(Text))
	}
	return content.Without(Dynamic).Join(Of(Text))
}

// keysOf returns the way that a call such as NestedMap(m, "spec", "limits") takes.
func keysOf(call *ir.Call) []Slot {
	someKey := Slot{keyed(" "), true}
	list, ok := call.Args[len(call.Args)-1].(*ir.Composite)
	if !ok {
		return []Slot{someKey}
	}
	var slots []Slot
	for _, entry := range list.Entries {
		if key, ok := constantText(entry.Value); ok {
			slots = append(slots, Slot{Step: keyed(key)})
		} else {
			slots = append(slots, Slot{Step: someKey.Step})
		}
	}
	return slots
}

// written returns the operand that the function fills from the others, or -1.
func written(e *kube.Entry, operands []argument) int {
	switch {
	case len(operands) < 2:
		return -1
	case e.Data == kube.Appends, e.Data == kube.Saves, e.Queue == kube.Enqueues, e.Keeps && e.Synchronizes():
		return 0
	}
	for _, m := range e.Mutates {
		copies := m.Operand == 0 && types.Identical(operands[0].source.Type(), operands[1].source.Type())
		if m.Operand < len(operands) && (m.Part == string(access.Pointee) || m.Part == string(access.Element) && (copies || e.Keeps)) {
			return m.Operand
		}
	}
	for i, operand := range slices.Backward(operands) {
		if typ := operand.source.Type(); e.Data == kube.Decodes && (i == 0 || shares(typ) && !IsText(typ)) {
			return i
		}
	}
	return -1
}

// filling returns what the function puts into operand i.
func (x *run) filling(e *kube.Entry, operands []argument, i int) *Value {
	into, others := operands[i].source.Type(), slices.Concat(operands[:i], operands[i+1:])
	switch {
	case e.Queue == kube.Enqueues:
		return operands[1].value.within(Slot{access.Element, true})
	case e.Synchronizes():
		return operands[len(operands)-1].value.within(Slot{access.Element, true})
	case len(others) == 1 && types.Identical(gotype.Deref(into), gotype.Deref(others[0].source.Type())):
		return others[0].value
	case e.Data != kube.Decodes:
		return x.computed(others, true)
	case kube.IsAdmissionRequest(into): // only the API server sends one
		return Of(Object)
	}
	text := x.computed(others, true).Without(Name)
	return text.Join(text.turn(Text, Text|freeForm|Untyped))
}

// failure returns what decides whether the function fails.
func (x *run) failure(e *kube.Entry, operands []argument) (value *Value) {
	results := x.instr.Results
	switch {
	case e.Request.Client == kube.Lister:
		if e.Request.Verb == kube.Get && len(results) == 2 {
			return Of(Absent)
		}
		return nil
	case e.Work == kube.APIRead && len(results) == 2 && results[0].Unused:
		return Of(Probe | Transport)
	case e.IsRequest() || e.Work == kube.APIRead || e.Work == kube.APIWrite || e.Work == kube.APIRequest:
		return Of(Failure | Transport)
	case e.NewError:
		value = x.decides(x.s, x.instr)
	case e.Tombstones != 0 && len(operands) > 0:
		return keyError(e, operands[0].value)
	case e.Fails.RejectsText():
		value = x.rejected(e, operands)
	}
	for _, o := range operands {
		value = value.Join(x.errorsIn(o))
	}
	if e.Reason == kube.NotFound {
		return value.Without(Absent)
	}
	return value
}

// errorsIn returns what decides the errors that an operand is, or lists.
func (x *run) errorsIn(o argument) (value *Value) {
	list, variadic := o.source.(*ir.Composite)
	switch {
	case o.value == nil:
	case kube.IsError(o.source.Type()):
		return o.value.Only(all)
	case variadic:
		for _, entry := range x.entries(list) {
			value = value.Join(x.errorsIn(entry))
		}
	case kube.IsError(gotype.Elem(o.source.Type())):
		return o.value.part(access.Element).Only(all)
	}
	return value
}

// keyError returns what decides whether a key function, or an accessor, fails on an object.
func keyError(e *kube.Entry, object *Value) (value *Value) {
	if e.Tombstones == kube.Rejected {
		value = object.Only(Tombstone | Emptied)
	}
	if e.Fails != kube.OnType {
		value = value.Join(object.turn(Content, Text))
	}
	return value
}

// rejected returns what in its operands can make a parser fail.
func (x *run) rejected(e *kube.Entry, operands []argument) (value *Value) {
	kinds, target := rejectedBy(e.Fails), written(e, operands)
	for i, o := range operands {
		typ := o.source.Type()
		switch receiver := i < len(operands)-len(x.instr.Args); {
		case i == target && kube.IsAdmissionRequest(typ):
			value = value.Join(Of(Text))
		case i == target, receiver && len(operands) > 1 && e.Data != kube.Decodes, wellFormed(typ), gotype.IsFunc(typ):
		case kube.ConfigFields(typ) != nil:
			for _, field := range kube.ConfigFields(typ) {
				value = value.Join(o.value.part(access.Field(field)).flat().Only(kinds &^ Name))
			}
		case IsText(typ):
			value = value.Join(o.value.flat().Only(kinds))
		case !e.Must: // a selector in a built-in kind has been through the same parser
			value = value.Join(o.value.flat().Only(kinds &^ (Validated | Name)))
		}
	}
	return value
}

// Refuses returns what decides whether a library's Must function panics: the
// error that it is given, or the text that it has to parse.
func (t *Trace) Refuses(call *ir.Call, e *kube.Entry) *Value {
	x := &run{Trace: t, instr: call, s: t.before[call]}
	operands := x.arguments(call.Operands)
	if i := slices.IndexFunc(operands, func(o argument) bool { return kube.IsError(o.source.Type()) }); i >= 0 {
		return operands[i].value.Only(all &^ Transport)
	}
	// It has no cause to parse what it takes as an interface, such as the values for a template.
	sig := gotype.Core(call.Func.Type()).(*types.Signature)
	for i := range call.Args {
		if param := sig.Params().At(i).Type(); !IsText(param) && kube.ConfigFields(param) == nil {
			operands[len(operands)-len(call.Args)+i].value = nil
		}
	}
	return x.rejected(e, operands)
}
