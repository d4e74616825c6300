package taint

import (
	"go/types"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// A nature is what follows from a value's type alone.
type nature struct {
	// holds are the kinds that the value can have as a whole.
	holds Kind
	// given is what it has if nothing is known about where it comes from.
	given Value
	// object is set for an API object.
	object bool
}

func (r *Result) nature(t types.Type) *nature {
	n := r.natures[t]
	if n != nil {
		return n
	}
	n = &nature{holds: holds(t), object: kube.IsObject(t)}
	if n.holds&Loose != 0 && !r.loose(t) {
		n.holds &^= Loose | Shaped
	}
	r.natures[t] = n // before the elements, which may have the type t
	switch elem := elementOf(t); {
	case n.object || kube.IsObjectMeta(t) || kube.IsAdmissionRequest(t):
		n.given = Of(Object)
	case kube.IsReconcileRequest(t):
		n.given = Of(Name)
	case elem != nil:
		n.given = r.nature(elem).given.within(element)
	}
	return n
}

// loose reports whether a value of type t has room for one of any type. Those
// that have none, as most API types, cannot hold unstructured content.
func (r *Result) loose(t types.Type) bool {
	if loose, known := r.looseTypes[t]; known {
		return loose
	}
	r.looseTypes[t] = false // ends a recursive type
	var loose bool
	switch under := gotype.Core(t).(type) {
	case *types.Interface, *types.Signature:
		loose = true
	case *types.Struct:
		for field := range under.Fields() {
			loose = loose || r.loose(field.Type())
		}
	case interface{ Elem() types.Type }:
		loose = r.loose(under.Elem())
	}
	r.looseTypes[t] = loose
	return loose
}

func holds(t types.Type) Kind {
	if t == nil || kube.IsPlumbing(t) {
		return 0
	}
	switch under := gotype.Core(t).(type) {
	case *types.Signature:
		if !isIterator(t) {
			return 0
		}
	case *types.Basic:
		if under.Info()&types.IsBoolean != 0 {
			return all &^ (Name | Status | Encoded | Loose | Shaped | Transport)
		}
		return Content | Encoded
	case *types.Interface:
		if under.Empty() {
			return all
		}
		if kube.IsError(t) {
			return all &^ (Encoded | Loose | Shaped)
		}
	}
	if IsText(t) {
		return Content | Encoded
	}
	return inherited
}

// isIterator reports whether t is a function that a loop can range over.
func isIterator(t types.Type) bool {
	sig, ok := gotype.Core(t).(*types.Signature)
	if !ok || sig.Params().Len() != 1 || sig.Results().Len() > 0 {
		return false
	}
	yield, ok := gotype.Core(sig.Params().At(0).Type()).(*types.Signature)
	return ok && yield.Params().Len() > 0 && yield.Results().Len() == 1
}

// elementOf returns the type of the elements of a slice, array, map or channel, or nil.
func elementOf(t types.Type) types.Type {
	if t == nil {
		return nil
	}
	if container, ok := gotype.Core(gotype.Deref(t)).(interface{ Elem() types.Type }); ok {
		return container.Elem()
	}
	return nil
}

// IsText reports whether t is a string or bytes, or a slice or map of those.
func IsText(t types.Type) bool {
	const depth = 3 // as in map[string][]byte; it also ends a recursive type
	for i := 0; i < depth && t != nil; i++ {
		if basic, ok := gotype.Core(gotype.Deref(t)).(*types.Basic); ok {
			return basic.Info()&types.IsString != 0 || i > 0 && basic.Kind() == types.Byte
		}
		t = elementOf(t)
	}
	return false
}

// wellFormed reports whether a value of type t prints as text that parses again.
func wellFormed(t types.Type) bool {
	if basic, ok := gotype.Core(gotype.Deref(t)).(*types.Basic); ok {
		return basic.Info()&types.IsString == 0
	}
	return kube.IsParsed(t)
}

// Mismatch returns the kinds of a value of type from that make an assertion to
// the type to fail.
func Mismatch(from, to types.Type) Kind {
	iface, ok := from.Underlying().(*types.Interface)
	switch {
	case !ok || kube.IsTombstone(to):
		return 0
	case kube.IsError(from) && kube.IsError(to):
		return 0
	case kube.IsError(from):
		return Transport
	case isJSON(to):
		return Untyped | Unset
	}
	if _, generic := types.Unalias(to).(*types.TypeParam); generic {
		return Untyped | Unset | Tombstone | Emptied | Event
	}
	var kinds Kind
	if iface.Empty() && holds(to) != all {
		kinds = Tombstone | Emptied
	}
	if !kube.IsStatus(to) {
		kinds |= Event
	}
	return kinds
}

// isJSON reports whether t is a type that people expect in unstructured content.
func isJSON(t types.Type) bool {
	switch types.Unalias(t).(type) {
	case *types.Basic, *types.Map, *types.Slice:
		return true
	}
	return false
}
