package taint

import (
	"go/ast"
	"go/constant"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// An operand is the receiver or an argument of a library's function.
type operand struct {
	value Value
	typ   types.Type
}

func (t *Trace) libraryOperands(s state, call *callgraph.Call) []operand {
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

func (t *Trace) libraryResults(s state, call *callgraph.Call, fn *types.Func, typs []types.Type) []Value {
	results := make([]Value, len(typs))
	switch handling := kube.Lookup(fn).Data; {
	case handling == kube.Sanitizes:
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

func (t *Trace) libraryResult(s state, call *callgraph.Call, fn *types.Func, operands []operand, typ types.Type) Value {
	if len(operands) == 0 {
		return nil
	}
	switch kube.Lookup(fn).Data {
	case kube.Copies:
		return operands[0].value
	case kube.Names:
		return operands[0].value.Derived().turn(Content, Name)
	case kube.Navigates:
		return t.navigate(s, call, operands[0].value)
	case kube.Formats:
		operands = t.formatted(call, operands)
	}
	if work := kube.Lookup(fn).Work; work == kube.APIRead || work == kube.APIRequest {
		return Of(Text)
	}
	if kube.Lookup(fn).FromReceiver {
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
	if kube.Lookup(fn).Data == kube.Encodes || IsText(typ) && value.Kinds()&Encoded != 0 {
		return value.turn(Content, Encoded)
	}
	return value
}

// navigate returns what unstructured.NestedString and its like find in content.
// They are used on nothing but API objects, so the text is the cluster's.
func (t *Trace) navigate(s state, call *callgraph.Call, content Value) Value {
	keys, top := t.navigated(s, call.Expr, maxKeys)
	return under(keys, top, content.Part(entry)).Join(Of(Text))
}

var verb = regexp.MustCompile(`%[-+# 0-9.]*[^-+# 0-9.]`)

// formatted returns the operands of Sprintf that reach its result as they are.
func (t *Trace) formatted(call *callgraph.Call, operands []operand) []operand {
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
