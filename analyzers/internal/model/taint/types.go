package taint

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// A typeInfo is what follows from a value's type alone.
type typeInfo struct {
	// given are its kinds if nothing is known about where it comes from.
	given Kind
	// nests says that it can hold another of its type.
	nests bool
	// opaque says that it is a dependency's, and not one for data: a client, a logger, a lock.
	opaque bool
}

func (r *Result) typeInfoOf(t types.Type) typeInfo {
	t = gotype.Deref(t)
	if _, basic := t.Underlying().(*types.Basic); basic {
		return typeInfo{}
	}
	if known, ok := r.typeInfos.Load(t); ok {
		return known.(typeInfo)
	}
	found := typeInfo{nests: gotype.Nests(t)}
	switch {
	case kube.IsObject(t) && !kube.WrapsObject(t), kube.IsObjectMeta(t), kube.IsAdmissionRequest(t):
		found.given = Object
	case kube.IsReconcileRequest(t):
		found.given = Name
	}
	if pkg := gotype.Pkg(t); pkg != nil && !r.pkg.Owns(pkg) && found.given == 0 && (gotype.IsStruct(t) || types.IsInterface(t)) {
		found.opaque = !kube.HoldsData(t)
	}
	r.typeInfos.Store(t, found)
	return found
}

// ByType returns the value of something of type t whose source is out of sight.
func (r *Result) ByType(t types.Type) *Value {
	if elem := gotype.Elem(t); elem != nil {
		return Of(r.typeInfoOf(elem).given).within(elements)
	}
	return Of(r.typeInfoOf(t).given)
}

// operand returns the value that a function starts with for an operand of type t.
func (r *Result) operand(from Source, t types.Type) *Value {
	switch given := r.typeInfoOf(t).given; {
	case kube.IsPlumbing(t), !r.SeesCluster && !isPlain(t):
		return nil
	case given == 0:
		return from.value()
	case types.IsInterface(t) || kube.IsUnstructured(t):
		// Its callers may know its kind, or take it from a watch.
		return from.value().Join(Of(Text))
	default:
		return Of(given)
	}
}

// isPlain reports whether cluster data can come as a value of type t to a package
// that knows nothing of the API: as text, as any, as an error, or in a flat struct.
func isPlain(t types.Type) bool {
	switch under := gotype.Core(gotype.Deref(t)).(type) {
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(under.Fields()), func(v *types.Var) bool { return !IsText(v.Type()) && !wellFormed(v.Type()) })
	case *types.Interface:
		return under.Empty() || kube.IsError(t)
	case *types.Slice, *types.Map:
		elem := gotype.Elem(under)
		return IsText(t) || gotype.Elem(gotype.Deref(elem)) == nil && isPlain(elem)
	}
	return true
}

// IsText reports whether t is a string or bytes, or a slice or map of those.
func IsText(t types.Type) bool {
	for seen := map[types.Type]bool{}; t != nil && !seen[t]; t = gotype.Elem(gotype.Deref(t)) {
		if basic, ok := gotype.Core(gotype.Deref(t)).(*types.Basic); ok {
			return basic.Info()&types.IsString != 0 || len(seen) > 0 && basic.Kind() == types.Byte
		}
		seen[t] = true
	}
	return false
}

func isString(t types.Type) bool { return gotype.Is(gotype.Deref(t), types.IsString) }

func isBool(t types.Type) bool { return gotype.Is(t, types.IsBoolean) }

// wellFormed reports whether a value of type t prints as text that parses again.
func wellFormed(t types.Type) bool {
	return gotype.Is(gotype.Deref(t), types.IsNumeric|types.IsBoolean) || kube.IsParsed(t)
}

// shares reports whether a store through a value of type t is seen by its copies.
func shares(t types.Type) bool {
	switch gotype.Core(t).(type) {
	case *types.Pointer, *types.Map, *types.Slice, *types.Chan, *types.Interface:
		return true
	}
	return false
}

// mismatch returns the kinds of a value of type from that make an assertion to the type to fail.
func mismatch(from, to types.Type) Kind {
	iface, ok := from.Underlying().(*types.Interface)
	_, generic := types.Unalias(to).(*types.TypeParam)
	switch {
	case !ok || kube.IsTombstone(to) || kube.IsError(to):
		return 0
	case kube.IsError(from):
		return Transport
	case IsJSON(to):
		return Dynamic
	case generic && iface.Empty():
		return Dynamic | Tombstone | Emptied | Event
	}
	var kinds Kind
	if other, ok := to.Underlying().(*types.Interface); iface.Empty() && (!ok || !other.Empty()) {
		kinds = Tombstone | Emptied
	}
	if generic || !kube.IsStatus(to) {
		kinds |= Event
	}
	return kinds
}

// IsJSON reports whether t is a type that people expect in unstructured content.
func IsJSON(t types.Type) bool {
	switch types.Unalias(t).(type) {
	case *types.Basic, *types.Map, *types.Slice:
		return true
	}
	return false
}
