package kube

import (
	"go/types"
	"slices"
	"strings"
)

// An Alias says that a part of a library function's result is a shallow copy
// of a part of an operand. Operands and parts are written as in [Mutation]; a
// last step "&" takes an address, and an iterator counts as a slice.
type Alias struct {
	Result  int
	At      string
	Operand int
	From    string
}

// Aliases returns what the results of a library function share with its operands.
func Aliases(fn *types.Func) []Alias {
	if fn.Pkg() == nil {
		return nil
	}
	if part, ok := Getter(fn); ok {
		return []Alias{{From: part}}
	}
	return aliases[fn.Pkg().Path()][memberName(fn)]
}

// IsDeepCopy reports whether fn is a generated DeepCopy method or one of its variants.
func IsDeepCopy(fn *types.Func) bool {
	return fn.Signature().Recv() != nil && strings.HasPrefix(fn.Name(), "DeepCopy")
}

// IsClone reports whether fn copies the first level of a map or a slice.
func IsClone(fn *types.Func) bool {
	return fn.Name() == "Clone" && len(Aliases(fn)) > 0
}

// Keeps reports whether fn is the method of a library's container that holds on
// to its argument, such as a queue's Add or a sync.Map's Store.
func Keeps(fn *types.Func) bool {
	return fn.Signature().Recv() != nil && slices.ContainsFunc([]string{"Add", "Insert", "LoadOrStore", "Push", "Store"}, func(verb string) bool {
		return strings.HasPrefix(fn.Name(), verb)
	})
}

// IsIdentity reports whether obj is the field or the getter of an object's name,
// namespace or UID.
func IsIdentity(obj types.Object) bool {
	return obj != nil && obj.Pkg() != nil && within(obj.Pkg().Path(), metav1Path) && IsIdentityField(strings.TrimPrefix(obj.Name(), "Get"))
}

// IsIdentityField is [IsIdentity] for the name of a field of ObjectMeta.
func IsIdentityField(name string) bool { return name == "Name" || name == "Namespace" || name == "UID" }

// IsUnstructuredObject reports whether t is a pointer to an Unstructured,
// whose metadata getters return copies.
func IsUnstructuredObject(t types.Type) bool {
	pointer, ok := types.Unalias(t).(*types.Pointer)
	if !ok {
		return false
	}
	named, ok := types.Unalias(pointer.Elem()).(*types.Named)
	return ok && named.Obj().Name() == "Unstructured" && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == unstructuredPath
}

var (
	sameValue    = []Alias{{}}
	sameElements = []Alias{{At: "[]", From: "[]"}}
	anElement    = []Alias{{From: "[]"}}

	mapAliases   = map[string][]Alias{"Clone": sameElements, "Values": sameElements, "All": sameElements, "Collect": sameElements}
	sliceAliases = map[string][]Alias{
		"Clip": sameValue, "Compact": sameValue, "CompactFunc": sameValue, "Delete": sameValue, "DeleteFunc": sameValue,
		"Replace": sameValue,
		"All":     sameElements, "Backward": sameElements, "Clone": sameElements, "Collect": sameElements,
		"Insert": sameElements, "SortedFunc": sameElements, "SortedStableFunc": sameElements, "Values": sameElements,
		"Concat":  {{At: "[]", From: "[].[]"}},
		"MaxFunc": anElement, "MinFunc": anElement,
	}
)

// aliases is keyed by package path and then by memberName.
var aliases = map[string]map[string][]Alias{
	"maps":                    mapAliases,
	"golang.org/x/exp/maps":   mapAliases,
	"slices":                  sliceAliases,
	"golang.org/x/exp/slices": sliceAliases,
	"sort":                    {"Reverse": sameValue},
	"k8s.io/utils/ptr": {
		"To":    {{At: "*"}},
		"Deref": {{From: "*"}},
	},
	metav1Path: {
		"ObjectMeta.GetObjectMeta":         sameValue,
		"ObjectMetaAccessor.GetObjectMeta": sameValue,
		"TypeMeta.GetObjectKind":           sameValue,
		"GetControllerOfNoCopy":            {{From: "*.ObjectMeta.OwnerReferences.[].&"}},
	},
	unstructuredPath: {
		"Unstructured.GetObjectKind":       sameValue,
		"Unstructured.UnstructuredContent": {{From: "*.Object"}},
		"NestedFieldNoCopy":                anElement,
	},
	"k8s.io/apimachinery/pkg/runtime": {
		"Object.GetObjectKind":             sameValue,
		"Unstructured.UnstructuredContent": {{From: "*.Object"}},
	},
	"k8s.io/apimachinery/pkg/api/meta": {
		"Accessor":                     sameValue,
		"FindStatusCondition":          {{From: "[].&"}},
		"MetadataAccessor.Labels":      {{Operand: 1, From: "*.ObjectMeta.Labels"}},
		"MetadataAccessor.Annotations": {{Operand: 1, From: "*.ObjectMeta.Annotations"}},
	},
	"k8s.io/kubernetes/pkg/scheduler/util": {
		"As": {{}, {Result: 1, Operand: 1}},
	},
}
