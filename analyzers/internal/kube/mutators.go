package kube

import (
	"go/types"
	"slices"
	"strings"
)

// A Mutation is a library function's write into one of its operands.
type Mutation struct {
	// Operand counts a method's receiver as 0 and its parameters from 1, and
	// a plain function's parameters from 0.
	Operand int
	// Part leads from the operand to the memory that is written, in steps
	// separated by dots: "*" follows a pointer, "[]" enters a map or a slice,
	// and any other step is a field. An API object behind an interface is
	// taken to embed an ObjectMeta.
	Part string
}

// Changes returns the operands that a library function writes into, numbered
// as in [Mutation]. Calls to an API server are not among them, although some
// decode the reply into their argument.
func Changes(fn *types.Func) []int {
	var operands []int
	for _, m := range Mutations(fn) {
		operands = append(operands, m.Operand)
	}
	return slices.Compact(operands)
}

// Mutations returns what a library function writes, in the order of its operands.
func Mutations(fn *types.Func) []Mutation {
	if fn == nil || fn.Pkg() == nil {
		return nil
	}
	if part, ok := Setter(fn); ok {
		return []Mutation{{0, part}}
	}
	if sig := fn.Signature(); fn.Name() == "DeepCopyInto" && sig.Recv() != nil && sig.Params().Len() == 1 {
		return []Mutation{{1, "*"}}
	}
	pkg, name := fn.Pkg().Path(), memberName(fn)
	if pkg == unstructuredPath && strings.HasPrefix(name, "Unstructured.Set") {
		return []Mutation{{0, "*.Object.[]"}}
	}
	return mutators[pkg][name]
}

// AliasMutations is [Mutations] for the functions that controller-runtime's
// root package exports as variables, such as ctrl.SetControllerReference.
func AliasMutations(v *types.Var) []Mutation {
	if v.Pkg() == nil || v.Pkg().Path() != "sigs.k8s.io/controller-runtime" {
		return nil
	}
	return mutators[controllerutilPath][v.Name()]
}

// Setter returns the part of its receiver that a metadata setter such as
// SetLabels replaces by its argument. Unstructured's setters copy instead.
func Setter(fn *types.Func) (part string, ok bool) {
	return metadataAccessor(fn, "Set")
}

// Getter returns the part of its receiver that a metadata getter such as
// GetLabels returns. Unstructured's getters return copies instead.
func Getter(fn *types.Func) (part string, ok bool) {
	return metadataAccessor(fn, "Get")
}

func metadataAccessor(fn *types.Func, verb string) (string, bool) {
	field, ok := strings.CutPrefix(fn.Name(), verb)
	if !ok || fn.Pkg() == nil || fn.Pkg().Path() != metav1Path || field == "ObjectMeta" || field == "ListMeta" {
		return "", false
	}
	switch owner, _, _ := strings.Cut(memberName(fn), "."); owner {
	case "ObjectMeta", "ListMeta":
		return "*." + field, true
	case "Object":
		return "*.ObjectMeta." + field, true
	}
	return "", false
}

// memberName returns "Type.Method" for a method and the name of a function.
func memberName(fn *types.Func) string {
	recv := fn.Origin().Signature().Recv()
	if recv == nil {
		return fn.Name()
	}
	t := types.Unalias(recv.Type())
	if pointer, ok := t.(*types.Pointer); ok {
		t = types.Unalias(pointer.Elem())
	}
	if named, ok := t.(*types.Named); ok {
		return named.Obj().Name() + "." + fn.Name()
	}
	return "." + fn.Name()
}

const (
	metav1Path         = "k8s.io/apimachinery/pkg/apis/meta/v1"
	unstructuredPath   = metav1Path + "/unstructured"
	controllerutilPath = "sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

var (
	firstElements = []Mutation{{0, "[]"}}
	firstPointee  = []Mutation{{0, "*"}}
	secondPointee = []Mutation{{1, "*"}}
	thirdPointee  = []Mutation{{2, "*"}}

	mapMutators = map[string][]Mutation{
		"Clear": firstElements, "Copy": firstElements, "DeleteFunc": firstElements, "Insert": firstElements,
	}
	sliceMutators = map[string][]Mutation{
		"Compact": firstElements, "CompactFunc": firstElements, "Delete": firstElements, "DeleteFunc": firstElements,
		"Replace": firstElements, "Reverse": firstElements,
		"Sort": firstElements, "SortFunc": firstElements, "SortStableFunc": firstElements,
	}
	decoders = map[string][]Mutation{
		"Unmarshal": secondPointee, "UnmarshalStrict": secondPointee, "UnmarshalCaseSensitivePreserveInts": secondPointee,
		"Decoder.Decode": secondPointee, "YAMLOrJSONDecoder.Decode": secondPointee, "YAMLToJSONDecoder.Decode": secondPointee,
	}
	mergers = map[string][]Mutation{
		"Merge": firstPointee, "MergeWithOverwrite": firstPointee, "Map": firstPointee, "MapWithOverwrite": firstPointee,
	}
)

// mutators is keyed by package path and then by memberName.
var mutators = map[string]map[string][]Mutation{
	"maps":                    mapMutators,
	"golang.org/x/exp/maps":   mapMutators,
	"slices":                  sliceMutators,
	"golang.org/x/exp/slices": sliceMutators,
	"sort": {
		"Slice": firstElements, "SliceStable": firstElements, "Sort": firstElements, "Stable": firstElements,
		"Strings": firstElements, "Ints": firstElements, "Float64s": firstElements,
		"StringSlice.Sort": firstElements, "IntSlice.Sort": firstElements, "Float64Slice.Sort": firstElements,
	},

	"encoding/json":                     decoders,
	"sigs.k8s.io/json":                  decoders,
	"sigs.k8s.io/yaml":                  decoders,
	"k8s.io/apimachinery/pkg/util/json": decoders,
	"k8s.io/apimachinery/pkg/util/yaml": decoders,
	"dario.cat/mergo":                   mergers,
	"github.com/imdario/mergo":          mergers,

	metav1Path: {
		"SetMetaDataAnnotation":        {{0, "*.Annotations.[]"}},
		"SetMetaDataLabel":             {{0, "*.Labels.[]"}},
		"ResetObjectMetaForStatus":     {{0, "*.ObjectMeta"}},
		"AddLabelToSelector":           {{0, "*.MatchLabels.[]"}},
		"TypeMeta.SetGroupVersionKind": {{0, "*.Kind"}},
		"Type.SetAPIVersion":           {{0, "*.TypeMeta.APIVersion"}},
		"Type.SetKind":                 {{0, "*.TypeMeta.Kind"}},
	},
	unstructuredPath: {
		"SetNestedField": firstElements, "SetNestedMap": firstElements, "SetNestedSlice": firstElements,
		"SetNestedStringMap": firstElements, "SetNestedStringSlice": firstElements, "RemoveNestedField": firstElements,
		"Unstructured.SetUnstructuredContent": {{0, "*.Object"}},
		"Unstructured.UnmarshalJSON":          firstPointee,
	},
	"k8s.io/apimachinery/pkg/api/meta": {
		"SetStatusCondition":              {{0, "*.[]"}},
		"RemoveStatusCondition":           firstPointee,
		"SetList":                         {{0, "*.Items"}},
		"MetadataAccessor.SetLabels":      {{1, "*.ObjectMeta.Labels"}},
		"MetadataAccessor.SetAnnotations": {{1, "*.ObjectMeta.Annotations"}},
	},
	"k8s.io/apimachinery/pkg/api/resource": {
		"Quantity.Add": firstPointee, "Quantity.Sub": firstPointee, "Quantity.Mul": firstPointee,
		"Quantity.Neg": firstPointee, "Quantity.RoundUp": firstPointee,
		"Quantity.Set": firstPointee, "Quantity.SetMilli": firstPointee, "Quantity.SetScaled": firstPointee,
	},
	"k8s.io/apimachinery/pkg/runtime": {
		"UnstructuredConverter.FromUnstructured":               thirdPointee,
		"unstructuredConverter.FromUnstructured":               thirdPointee,
		"unstructuredConverter.FromUnstructuredWithValidation": thirdPointee,
		"Scheme.Convert":                      thirdPointee,
		"ObjectConvertor.Convert":             thirdPointee,
		"DecodeInto":                          thirdPointee,
		"Scheme.Default":                      secondPointee,
		"ObjectDefaulter.Default":             secondPointee,
		"Unstructured.SetUnstructuredContent": {{0, "*.Object"}},
	},
	"k8s.io/apimachinery/pkg/runtime/schema": {
		"ObjectKind.SetGroupVersionKind": {{0, "*.Kind"}},
	},
	"github.com/openshift/library-go/pkg/operator/resource/resourcemerge": {
		"EnsureObjectMeta": secondPointee,
		"MergeMap":         {{1, "*.[]"}},
	},
	"k8s.io/kubernetes/pkg/api/v1/pod": {"UpdatePodCondition": {{0, "*.Conditions.[]"}}},
	controllerutilPath: {
		"AddFinalizer":              {{0, "*.ObjectMeta.Finalizers"}},
		"RemoveFinalizer":           {{0, "*.ObjectMeta.Finalizers.[]"}},
		"SetControllerReference":    {{1, "*.ObjectMeta.OwnerReferences"}},
		"SetOwnerReference":         {{1, "*.ObjectMeta.OwnerReferences"}},
		"RemoveOwnerReference":      {{1, "*.ObjectMeta.OwnerReferences.[]"}},
		"RemoveControllerReference": {{1, "*.ObjectMeta.OwnerReferences.[]"}},
	},
}
