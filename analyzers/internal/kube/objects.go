package kube

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// IsObject reports whether t is, or points to, an API object: a type with a
// resourceVersion, or runtime.Object. Lists count; ObjectMeta alone does not.
func IsObject(t types.Type) bool {
	if t == nil {
		return false
	}
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		// Looking up a method is slow, and most structs plainly have both or cannot have either.
		metas, others := embeddedMetas(u)
		return metas == 2 || (others > 0 || declares(t, "GetObjectKind") || declares(t, "GetResourceVersion")) &&
			hasMethod(t, "GetObjectKind") && hasMethod(t, "GetResourceVersion")
	case *types.Interface:
		return hasMethod(t, "DeepCopyObject") || hasMethod(t, "SetResourceVersion")
	}
	return false
}

// WrapsObject reports whether t is a struct that is an API object only in that it embeds one.
func WrapsObject(t types.Type) bool {
	fields, ok := t.Underlying().(*types.Struct)
	return ok && slices.ContainsFunc(slices.Collect(fields.Fields()), func(v *types.Var) bool { return v.Embedded() && IsObject(v.Type()) })
}

// HoldsData reports whether a library's struct or interface is one from which code reads back data.
func HoldsData(t types.Type) bool {
	return HoldsObjects(t) || IsQueue(t) || ConfigFields(t) != nil ||
		matches("sync.Map sync/atomic.Value sync/atomic.Pointer "+ClientGoModule+"/rest.TLSClientConfig "+APIMachineryModule+"/pkg/types.NamespacedName", TypeName(t))
}

// embeddedMetas counts the embedded fields that are TypeMeta, ObjectMeta or ListMeta, and the others.
func embeddedMetas(s *types.Struct) (metas, others int) {
	for field := range s.Fields() {
		if !field.Embedded() {
			continue
		}
		named, ok := field.Type().(*types.Named)
		if name := field.Name(); ok && (name == "TypeMeta" || name == "ObjectMeta" || name == "ListMeta") && named.Obj().Pkg().Path() == MetaV1Path {
			metas++
		} else {
			others++
		}
	}
	return metas, others
}

func declares(t types.Type, name string) bool {
	if named, ok := types.Unalias(t).(*types.Named); ok {
		for m := range named.Origin().Methods() {
			if m.Name() == name {
				return true
			}
		}
	}
	return false
}

// HoldsObjects reports whether a library's struct or interface type can be an
// API object, a part or a view of one, or an event that carries one.
func HoldsObjects(t types.Type) bool {
	fields, ok := t.Underlying().(*types.Struct)
	if !ok {
		return hasMethod(t, "DeepCopyObject") || hasMethod(t, "GetLabels") ||
			slices.Contains([]string{"k8s.io/apimachinery/pkg/runtime/schema.ObjectKind", "sort.Interface"}, TypeName(t))
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		for m := range named.Origin().Methods() {
			if m.Name() == "DeepCopyInto" {
				return true
			}
		}
	}
	for field := range fields.Fields() {
		_, generic := field.Type().(*types.TypeParam)
		if field.Exported() && (generic || isEmptyInterface(field.Type()) || IsObject(field.Type())) {
			return true
		}
	}
	return false
}

// IsObjectMeta reports whether t is the metadata of an API object.
func IsObjectMeta(t types.Type) bool { return TypeName(t) == MetaV1Path+".ObjectMeta" }

// IsUnstructured reports whether t is, or points to, an unstructured object or list.
func IsUnstructured(t types.Type) bool {
	name := TypeName(t)
	return name == unstructuredPath+".Unstructured" || name == unstructuredPath+".UnstructuredList"
}

// IsAdmissionRequest reports whether t holds an object that the API server
// sends to a webhook.
func IsAdmissionRequest(t types.Type) bool {
	name := TypeName(t)
	return name == AdmissionPath+".Request" || strings.HasPrefix(name, "k8s.io/api/admission/") &&
		(strings.HasSuffix(name, ".AdmissionRequest") || strings.HasSuffix(name, ".AdmissionReview"))
}

// IsReconcileRequest reports whether t names the object to reconcile.
func IsReconcileRequest(t types.Type) bool { return TypeName(t) == crPkgPath+"reconcile.Request" }

// IsGenericEvent reports whether t is controller-runtime's event for an object
// that was sent on a channel, and so comes from no cache.
func IsGenericEvent(t types.Type) bool { return untypedName(t) == crPkgPath+"event.GenericEvent" }

// IsDeleteEvent reports whether t is controller-runtime's event for an object that is gone.
func IsDeleteEvent(t types.Type) bool { return untypedName(t) == crPkgPath+"event.DeleteEvent" }

// IsEvent reports whether t is a watch event.
func IsEvent(t types.Type) bool { return TypeName(t) == watchPath+".Event" }

// IsEventType reports whether t is the type of a watch event's Type.
func IsEventType(t types.Type) bool { return TypeName(t) == watchPath+".EventType" }

// IsStatus reports whether t is the object of a watch's Error event, or an
// interface that this has.
func IsStatus(t types.Type) bool {
	return TypeName(t) == MetaV1Path+".Status" || types.IsInterface(t) && !hasMethod(t, "GetName")
}

// IsApplyConfiguration reports whether t is, or points to, what a server-side apply sends.
func IsApplyConfiguration(t types.Type) bool {
	return strings.HasSuffix(TypeName(t), "ApplyConfiguration")
}

// IsAPIType reports whether t is, or points to, an API object or a struct inside one.
func IsAPIType(t types.Type) bool { return declares(gotype.Deref(t), "DeepCopyInto") }

// CopiesAsJSON reports whether a value of type t may lie in unstructured content that is copied. DeepCopy panics on any other.
func CopiesAsJSON(t types.Type) bool {
	switch t := types.Unalias(types.Default(t)).(type) {
	case *types.Basic:
		return slices.Contains([]types.BasicKind{types.String, types.Int64, types.Float64, types.Bool, types.UntypedNil}, t.Kind())
	case *types.Map, *types.Slice:
		return isEmptyInterface(gotype.Elem(t))
	}
	return types.IsInterface(t) || TypeName(t) == "encoding/json.Number"
}

// IsDryRun reports whether a request's call names an option by which the server stores nothing.
func IsDryRun(info *types.Info, call ast.Node) bool {
	for n := range ast.Preorder(call) {
		if id, ok := n.(*ast.Ident); ok && strings.HasPrefix(id.Name, "DryRun") && info.Uses[id] != nil && IsLibrary(info.Uses[id].Pkg()) {
			return true
		}
	}
	return false
}
