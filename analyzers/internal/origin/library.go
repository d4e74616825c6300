package origin

import (
	"go/ast"
	"go/constant"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/flow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/summary"
)

// An operand is the receiver or an argument of a library's function.
type operand struct {
	value Value
	typ   types.Type
}

func (t *Trace) libraryOperands(s state, call *summary.Call) []operand {
	var operands []operand
	if receiver := call.Receiver(); receiver != nil {
		value := t.eval(s, receiver)
		if sel := t.info.Selections[ast.Unparen(call.Expr.Fun).(*ast.SelectorExpr)]; len(sel.Index()) > 1 && t.nature(sel.Recv()).given == nil {
			value = nil // a method of an embedded client, lock or logger
		}
		operands = append(operands, operand{value, t.info.TypeOf(receiver)})
	}
	typs := t.argumentTypes(call.Expr)
	for i, value := range t.arguments(s, call.Expr) {
		operands = append(operands, operand{value, typs[i]})
	}
	return operands
}

func (t *Trace) libraryResults(s state, call *summary.Call, fn *types.Func, typs []types.Type) []Value {
	results := make([]Value, len(typs))
	switch handling := kube.HandlingOf(fn); {
	case handling == kube.Vouches:
		return results
	case handling == kube.Watches:
		return []Value{Of(Event)}
	case handling == kube.Compares && len(call.Expr.Args) >= 2:
		return []Value{t.compare(s, call.Expr.Args[0], call.Expr.Args[1])}
	}
	operands := t.libraryOperands(s, call)
	for i, typ := range typs {
		if kube.IsError(typ) {
			results[i] = t.libraryError(call, fn, operands)
		} else {
			results[i] = t.libraryResult(s, call, fn, operands, typ)
		}
	}
	return results
}

func (t *Trace) libraryResult(s state, call *summary.Call, fn *types.Func, operands []operand, typ types.Type) Value {
	if len(operands) == 0 {
		return nil
	}
	switch kube.HandlingOf(fn) {
	case kube.Copies:
		return operands[0].value
	case kube.Names:
		return operands[0].value.Derived().turn(Content, Name)
	case kube.Navigates:
		return t.navigate(s, call, operands[0].value)
	case kube.Formats:
		operands = t.formatted(call, operands)
	}
	if work := kube.WorkOf(fn); work == kube.APIRead || work == kube.APIRequest {
		return Of(Text)
	}
	if !kube.ReadsArguments(fn) {
		operands = operands[:1]
	}
	if kube.ConfigFields(typ) != nil && kube.ConfigFields(operands[0].typ) != nil {
		return operands[0].value // CopyConfig and the like
	}
	var value Value
	for _, o := range operands {
		if !IsText(typ) || !wellFormed(o.typ) {
			value = value.Join(o.value.Derived())
		}
	}
	if kube.HandlingOf(fn) == kube.Encodes || IsText(typ) && value.Kinds()&Encoded != 0 {
		return value.turn(Content, Encoded)
	}
	return value
}

// navigate returns what unstructured.NestedString and its like find in content.
// They are used on nothing but API objects, so the text is the cluster's.
func (t *Trace) navigate(s state, call *summary.Call, content Value) Value {
	keys, top := t.navigated(s, call.Expr, maxKeys)
	return under(keys, top, content.Part(entry)).Join(Of(Text))
}

var verb = regexp.MustCompile(`%[-+# 0-9.]*[^-+# 0-9.]`)

// formatted returns the operands of Sprintf that reach its result as they are.
func (t *Trace) formatted(call *summary.Call, operands []operand) []operand {
	format, _ := t.text(call.Expr.Args[0])
	verbs := slices.DeleteFunc(verb.FindAllString(format, -1), func(v string) bool { return v == "%%" })
	if len(verbs) != len(operands)-1 {
		return operands
	}
	kept := operands[:1:1]
	for i, v := range verbs {
		if strings.HasSuffix(v, "s") || strings.HasSuffix(v, "v") {
			kept = append(kept, operands[i+1])
		}
	}
	return kept
}

// text returns the value of a constant string.
func (t *Trace) text(e ast.Expr) (string, bool) {
	if value := t.info.Types[e].Value; value != nil && value.Kind() == constant.String {
		return constant.StringVal(value), true
	}
	return "", false
}

// libraryError returns what decides whether a library's function fails.
func (t *Trace) libraryError(call *summary.Call, fn *types.Func, operands []operand) Value {
	switch kube.WorkOf(fn) {
	case kube.APIRead, kube.APIWrite, kube.APIRequest:
		return Of(Failure | Transport)
	}
	handling := kube.HandlingOf(fn)
	var value Value
	for i, o := range operands {
		receiver := i == 0 && call.Receiver() != nil
		switch {
		case kube.IsError(o.typ) && kube.IsNotFoundFilter(fn):
			value = value.Join(o.value.Only(^Absent))
		case kube.IsError(o.typ) || kube.IsError(elementOf(o.typ)):
			value = value.Join(o.value.within(""))
		case handling == kube.Wraps:
			value = value.Join(o.value.Only(Errors).within(""))
		case handling == kube.Decodes && i == len(operands)-1 && !IsText(o.typ):
			// What is decoded into decides nothing, but it may tell who sent the text.
			if kube.IsAdmissionRequest(o.typ) {
				value = value.Join(Of(Text))
			}
		case kube.AsksForType(fn):
			// Whoever instantiates a type parameter has chosen the type.
			if _, generic := types.Unalias(o.typ).(*types.TypeParam); !generic && kube.RejectsTombstone(fn) {
				value = value.Join(remote(o.value.Only(Text | Tombstone | Emptied).within("")))
			}
		case kube.RejectsTombstone(fn):
			value = value.Join(o.value.Only(Text | Tombstone | Emptied).within(""))
		case t.nature(o.typ).object && kube.RejectsText(fn):
			value = value.Join(o.value.Derived())
		case t.nature(o.typ).object && !kube.WorkOf(fn).Blocks():
			value = value.Join(remote(o.value.Derived()))
		case kube.RejectsText(fn) && !wellFormed(o.typ) && (receiver && !isParser(fn) || !receiver && kube.ReadsArguments(fn)):
			value = value.Join(Malformed(fn, o.value, o.typ))
		}
	}
	return value
}

// isParser reports whether a method fails on its argument, whatever its receiver is.
func isParser(fn *types.Func) bool {
	return fn.Name() == "Parse" || strings.HasPrefix(fn.Name(), "Unmarshal")
}

// Refuses returns what decides whether a call of a Must function panics: its
// error, or the operands that it has to parse. It has no cause to parse what it
// takes as an interface, such as the values for a template.
func (t *Trace) Refuses(call *summary.Call, callee types.Object) Value {
	s, reached := t.stateAt(call.Cursor)
	sig, ok := flow.Core(t.info.TypeOf(call.Expr.Fun)).(*types.Signature)
	if !reached || !ok {
		return nil
	}
	if sig.Params().Len() == 0 {
		return t.eval(s, call.Receiver()).Derived().Only(Text)
	}
	typs := t.argumentTypes(call.Expr)
	values := t.arguments(s, call.Expr)
	if i := slices.IndexFunc(typs, kube.IsError); i >= 0 {
		return values[i].Only(^Transport)
	}
	var value Value
	for i, v := range values {
		param := sig.Params().At(min(i, sig.Params().Len()-1)).Type()
		if IsText(param) || kube.ConfigFields(param) != nil || t.nature(param).object {
			value = value.Join(Malformed(callee, v, typs[i]))
		}
	}
	return value
}

// Malformed returns what in an operand of type typ can make callee reject it.
func Malformed(callee types.Object, v Value, typ types.Type) Value {
	if fields := kube.ConfigFields(typ); fields != nil {
		var parts Value
		for _, field := range fields {
			parts = parts.Join(v.Part(field))
		}
		return parts.Derived().Only(Text)
	}
	if kube.AcceptsNames(callee) {
		return v.Derived().Only(Content &^ Name)
	}
	return v.Derived().Only(Content)
}

func (t *Trace) libraryWrites(s state, call *summary.Call, fn *types.Func) state {
	exprs := call.Expr.Args
	if receiver := call.Receiver(); receiver != nil {
		exprs = slices.Concat([]ast.Expr{receiver}, exprs)
	}
	handling := kube.HandlingOf(fn)
	target := t.written(fn, handling, exprs)
	if target < 0 || target >= len(exprs) {
		return s
	}
	var value Value
	for i, e := range exprs {
		if i == target || wellFormed(t.info.TypeOf(e)) {
			continue
		}
		if v := t.eval(s, e); fn.Name() == "DeepCopyInto" {
			value = value.Join(v)
		} else {
			value = value.Join(v.Derived())
		}
	}
	if handling == kube.Decodes && kube.IsAdmissionRequest(t.info.TypeOf(exprs[target])) {
		value = Of(Object) // only the API server sends one
	} else if handling == kube.Decodes {
		value = value.turn(Text|Status, Object|Untyped).Join(value.turn(Encoded, Text))
	}
	return t.add(s, exprs[target], value)
}

// written returns the operand that a library's function fills from the others, or -1.
func (t *Trace) written(fn *types.Func, handling kube.Handling, operands []ast.Expr) int {
	switch handling {
	case kube.Appends, kube.Saves:
		return 0
	case kube.Decodes:
		for i := len(operands) - 1; i >= 0; i-- {
			if typ := t.info.TypeOf(operands[i]); shares(typ) || i == 0 {
				return i
			}
		}
	}
	for _, m := range kube.Mutations(fn) {
		if m.Part == "*" {
			return m.Operand
		}
	}
	return -1
}
