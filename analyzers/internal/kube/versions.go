package kube

import (
	"go/types"
	"slices"
	"strings"
)

// Accessor returns the metadata field that a getter or setter stands for, on
// typed and unstructured objects alike: "Labels" for GetLabels and SetLabels.
func Accessor(callee types.Object) (field string, sets, ok bool) {
	fn, isFunc := callee.(*types.Func)
	if !isFunc || fn.Pkg() == nil || fn.Signature().Recv() == nil || !within(fn.Pkg().Path(), metav1Path) {
		return "", false, false
	}
	name := strings.Replace(fn.Name(), "UnstructuredContent", "Object", 1)
	params, results := fn.Signature().Params().Len(), fn.Signature().Results().Len()
	if field, ok := strings.CutPrefix(name, "Set"); ok && params == 1 && results == 0 {
		return field, true, true
	}
	field, ok = strings.CutPrefix(name, "Get")
	return field, false, (ok || name == "Object") && params == 0 && results == 1
}

// Carriage is how a library function carries an object, and with it the
// resourceVersion, from an operand to its result or to another operand.
type Carriage int

const (
	// ReturnsCopy returns a copy, or a conversion, of its first argument or its receiver.
	ReturnsCopy Carriage = iota + 1
	// ReturnsSame returns its first argument, or a view of it.
	ReturnsSame
	// ReturnsKey returns the name of its argument.
	ReturnsKey
	// CopiesInto replaces its second operand, not counting a converter or a
	// scheme, by its first.
	CopiesInto
	// PatchesFrom returns a patch that is computed against its first argument.
	PatchesFrom
	// GetsAndUpdates reads into an object, calls a function and updates the object.
	GetsAndUpdates
	// GetsAndPatches is like GetsAndUpdates, with a patch that takes no lock.
	GetsAndPatches
)

const apiRuntimePath = "k8s.io/apimachinery/pkg/runtime"

var carriages = map[string]Carriage{
	apiRuntimePath + ".UnstructuredConverter.ToUnstructured":   ReturnsCopy,
	apiRuntimePath + ".unstructuredConverter.ToUnstructured":   ReturnsCopy,
	apiRuntimePath + ".UnstructuredConverter.FromUnstructured": CopiesInto,
	apiRuntimePath + ".unstructuredConverter.FromUnstructured": CopiesInto,
	apiRuntimePath + ".Scheme.Convert":                         CopiesInto,
	apiRuntimePath + ".DeepCopyJSON":                           ReturnsCopy,

	"encoding/json.Marshal":   ReturnsCopy,
	"encoding/json.Unmarshal": CopiesInto,
	"maps.Clone":              ReturnsCopy,
	"slices.Clone":            ReturnsCopy,

	"k8s.io/apimachinery/pkg/api/meta.Accessor": ReturnsSame,
	crClientPath + ".WithSubResourceBody":       ReturnsSame,
	crClientPath + ".ObjectKeyFromObject":       ReturnsKey,
	crClientPath + ".MergeFrom":                 PatchesFrom,
	crClientPath + ".MergeFromWithOptions":      PatchesFrom,
	crClientPath + ".StrategicMergeFrom":        PatchesFrom,

	controllerutilPath + ".CreateOrUpdate": GetsAndUpdates,
	runtimePath + ".CreateOrUpdate":        GetsAndUpdates,
	controllerutilPath + ".CreateOrPatch":  GetsAndPatches,
}

// Carries returns how callee carries an object, or 0. The generated DeepCopy
// methods count wherever they are declared.
func Carries(callee types.Object) Carriage {
	if fn, ok := callee.(*types.Func); ok && fn.Signature().Recv() != nil {
		switch fn.Name() {
		case "DeepCopy", "DeepCopyObject":
			return ReturnsCopy
		case "DeepCopyInto":
			return CopiesInto
		}
	}
	return carriages[Name(callee)]
}

// IsOptimisticLock reports whether t is the option that makes a patch send the
// resourceVersion of its base.
func IsOptimisticLock(t types.Type) bool {
	return TypeName(t) == crClientPath+".MergeFromWithOptimisticLock"
}

// IsSubResourceBody reports whether callee is the option that replaces the
// object which a subresource write sends.
func IsSubResourceBody(callee types.Object) bool {
	return Name(callee) == crClientPath+".WithSubResourceBody"
}

// IsPatch reports whether t is controller-runtime's client.Patch.
func IsPatch(t types.Type) bool { return TypeName(t) == crClientPath+".Patch" }

// IsWholePatch reports whether obj is client.Merge, which sends the whole object.
func IsWholePatch(obj types.Object) bool { return Name(obj) == crClientPath+".Merge" }

// APIFunc is [API] for a func value, such as a client's method that was handed
// to a generic helper. It knows Get and Update, by their options.
func APIFunc(sig *types.Signature) (Op, bool) {
	if sig.Results().Len() != 2 {
		return Op{}, false
	}
	for param := range sig.Params().Variables() {
		switch TypeName(param.Type()) {
		case metav1Path + ".GetOptions":
			return Op{Verb: Get, Client: Clientset, Object: -1}, true
		case metav1Path + ".UpdateOptions":
			return Op{Verb: Update, Client: Clientset, Object: objectParam(sig)}, objectParam(sig) >= 0
		}
	}
	return Op{}, false
}

// Computes reports whether a library function's result depends on its operands
// alone, and it changes none but those that [Mutations] lists. Logging counts.
func Computes(callee types.Object) bool {
	if callee == nil {
		return false
	}
	if callee.Pkg() == nil {
		return true
	}
	path := callee.Pkg().Path()
	return isLogger(path) || slices.ContainsFunc(computing, func(root string) bool { return within(path, root) })
}

var computing = []string{
	"bytes", "cmp", "encoding", "errors", "fmt", "maps", "path", "reflect", "regexp", "slices", "sort", "strconv", "strings",
	"k8s.io/api", "k8s.io/utils/ptr", "k8s.io/utils/pointer", "k8s.io/utils/strings", "k8s.io/client-go/tools/record",
	"k8s.io/apimachinery/pkg/api", "k8s.io/apimachinery/pkg/apis", "k8s.io/apimachinery/pkg/conversion",
	"k8s.io/apimachinery/pkg/fields", "k8s.io/apimachinery/pkg/labels", "k8s.io/apimachinery/pkg/runtime/schema",
	"k8s.io/apimachinery/pkg/types", "k8s.io/apimachinery/pkg/util/sets", "k8s.io/apimachinery/third_party",
	"github.com/google/go-cmp", controllerutilPath, runtimePath + "/pkg/log",
}

// Lifetime is what is known about when a context or a stop channel ends.
type Lifetime int

const (
	// NeverEnds is context.Background and its like.
	NeverEnds Lifetime = iota + 1
	// HasDeadline ends by itself.
	HasDeadline
	// LikeParent ends with the context that it is made from.
	LikeParent
)

var lifetimes = map[string]Lifetime{
	"context.Background":            NeverEnds,
	"context.TODO":                  NeverEnds,
	"context.WithoutCancel":         NeverEnds,
	waitPath + ".NeverStop":         NeverEnds,
	"context.WithTimeout":           HasDeadline,
	"context.WithTimeoutCause":      HasDeadline,
	"context.WithDeadline":          HasDeadline,
	"context.WithDeadlineCause":     HasDeadline,
	"context.WithValue":             LikeParent,
	waitPath + ".ContextForChannel": LikeParent,
}

// LifetimeOf describes the result of a function, or a variable. It returns 0
// if anybody may cancel that.
func LifetimeOf(obj types.Object) Lifetime { return lifetimes[Name(obj)] }
