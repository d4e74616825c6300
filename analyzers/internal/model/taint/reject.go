package taint

import (
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// libraryError returns what decides whether a library's function fails.
func (t *Trace) libraryError(call *callgraph.Call, fn *types.Func, operands []operand) Value {
	switch kube.Lookup(fn).Work {
	case kube.APIRead, kube.APIWrite, kube.APIRequest:
		return Of(Failure | Transport)
	}
	handling := kube.Lookup(fn).Data
	var value Value
	for i, o := range operands {
		receiver := i == 0 && call.Receiver() != nil
		switch {
		case kube.IsError(o.typ) && kube.Lookup(fn).Reason == kube.NotFound:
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
		case kube.Lookup(fn).Fails == kube.OnType:
			// Whoever instantiates a type parameter has chosen the type.
			if _, generic := types.Unalias(o.typ).(*types.TypeParam); !generic && kube.Lookup(fn).Tombstones == kube.Rejected {
				value = value.Join(remote(o.value.Only(Text | Tombstone | Emptied).within("")))
			}
		case kube.Lookup(fn).Tombstones == kube.Rejected:
			value = value.Join(o.value.Only(Text | Tombstone | Emptied).within(""))
		case t.nature(o.typ).object && kube.Lookup(fn).Fails.RejectsText():
			value = value.Join(o.value.Derived())
		case t.nature(o.typ).object && !kube.Lookup(fn).Work.Blocks():
			value = value.Join(remote(o.value.Derived()))
		case kube.Lookup(fn).Fails.RejectsText() && !wellFormed(o.typ) && (receiver && !isParser(fn) || !receiver && !kube.Lookup(fn).FromReceiver):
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
func (t *Trace) Refuses(call *callgraph.Call, callee types.Object) Value {
	s, reached := t.stateAt(call.Cursor)
	sig, ok := gotype.Core(t.info.TypeOf(call.Expr.Fun)).(*types.Signature)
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
	if kube.Lookup(callee).Fails == kube.OnTextButNames {
		return v.Derived().Only(Content &^ Name)
	}
	return v.Derived().Only(Content)
}
