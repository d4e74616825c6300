package kube

import (
	"go/types"
	"slices"
	"strings"
)

// Handling is what a library function makes of the data in its operands.
type Handling int

// The kinds of handling.
const (
	// Derives computes its results from its operands.
	Derives Handling = iota
	// Copies returns its first operand, or a copy.
	Copies
	// Vouches returns what is well formed whatever it was given.
	Vouches
	// Names returns the name or the namespace of its receiver.
	Names
	// Formats takes a format and its arguments.
	Formats
	// Wraps makes an error, which may hold others.
	Wraps
	// Compares tells whether its two operands are equal.
	Compares
	// Navigates returns a part of the unstructured content in its first operand.
	Navigates
	// Encodes marshals its operand.
	Encodes
	// Decodes parses text into its last operand.
	Decodes
	// Appends adds its other operands to its first.
	Appends
	// Saves writes a file, whose name then stands for the content.
	Saves
	// Watches returns the channel of a watch.
	Watches
)

const (
	resourcePath = "k8s.io/apimachinery/pkg/api/resource"
	watchPath    = "k8s.io/apimachinery/pkg/watch"
)

type handlingRow struct {
	handling Handling
	members  string // see listsMember
}

var handlingTable = map[string][]handlingRow{
	"fmt":     {{Formats, "Sprintf"}, {Wraps, "Errorf"}, {Appends, "Fprint*"}},
	"errors":  {{Wraps, "New Join"}},
	"strconv": {{Vouches, "Quote*"}},
	"regexp":  {{Vouches, "QuoteMeta"}},
	"net/url": {{Vouches, "QueryEscape PathEscape"}},
	"strings": {{Appends, "Builder.Write*"}, {Compares, "EqualFold"}},
	"bytes":   {{Appends, "Buffer.Write*"}, {Compares, "Equal"}},
	"reflect": {{Compares, "DeepEqual"}, {Vouches, "TypeOf ValueOf"}},
	"slices":  {{Copies, "Clone Sorted Values All Backward Collect"}, {Compares, "Equal"}},
	"maps":    {{Copies, "Clone Values All Collect"}, {Compares, "Equal"}},
	"os":      {{Saves, "WriteFile"}},

	"io/ioutil":       {{Saves, "WriteFile"}},
	"encoding/hex":    {{Vouches, "EncodeToString"}},
	"encoding/base32": {{Vouches, "Encoding.EncodeToString"}},
	"encoding/base64": {{Vouches, "Encoding.EncodeToString"}},

	"github.com/pkg/errors":        {{Wraps, "New Errorf Wrap* With*"}},
	"github.com/google/go-cmp/cmp": {{Compares, "Equal Diff"}},

	"k8s.io/utils/ptr":                                      {{Copies, "To Deref"}},
	"k8s.io/apimachinery/pkg/runtime":                       {{Copies, "Unstructured.UnstructuredContent DeepCopyJSON*"}, {Decodes, "Decoder.Decode"}},
	"k8s.io/apimachinery/third_party/forked/golang/reflect": {{Compares, "Equalities.Deep*"}},
	unstructuredPath:                                        {{Navigates, "Nested*"}, {Copies, "Unstructured.UnstructuredContent"}},
	watchPath:                                               {{Watches, "Interface.ResultChan"}},

	clientGoPath + "/rest":        {{Decodes, "Result.Into"}},
	clientGoPath + "/tools/watch": {{Watches, "RetryWatcher.ResultChan"}},
}

// HandlingOf returns what a function that is known only by table makes of its operands.
func HandlingOf(fn *types.Func) Handling {
	if fn.Pkg() == nil {
		return Derives
	}
	for _, row := range handlingTable[fn.Pkg().Path()] {
		if listsMember(row.members, memberName(fn)) {
			return row.handling
		}
	}
	name, isMethod := fn.Name(), fn.Signature().Recv() != nil
	switch {
	case IsDeepCopy(fn):
		return Copies
	case isMethod && listsMember("GetName GetNamespace", name):
		return Names
	case isMethod && listsMember("GetUID GetResourceVersion GetKind GetAPIVersion GetObjectKind GroupVersionKind", name):
		return Vouches
	case strings.HasPrefix(name, "Marshal"):
		return Encodes
	case listsMember("Unmarshal* Decode DecodeInto", name) && fn.Signature().Results().Len() == 1:
		return Decodes
	}
	return Derives
}

// ReadsArguments reports whether the results of fn are computed from its
// arguments. Those of most methods come from the receiver, and the arguments
// only choose among them, as in a set or a cache.
func ReadsArguments(fn *types.Func) bool {
	if fn.Signature().Recv() == nil {
		return true
	}
	return listsMember("Parse* Unmarshal* Decode* Compile* Validate* Convert* FromUnstructured* Replace* Find* Match* Split SetString AppendCertsFromPEM", fn.Name())
}

// RejectsText reports whether malformed text in an operand can make fn fail.
// Encoders take any text, and a disk or a network fails for reasons of its own.
func RejectsText(fn *types.Func) bool {
	if fn.Pkg() == nil || listsMember("fmt.Sscan*", Name(fn)) {
		return true
	}
	return !WorkOf(fn).Blocks() && !slices.Contains([]string{"fmt", "io", "os", "bufio"}, fn.Pkg().Path()) &&
		!listsMember("Marshal* Encode* JSONToYAML ToUnstructured Write*", fn.Name())
}

// RejectsTombstone reports whether fn fails when its operand is a tombstone.
func RejectsTombstone(fn *types.Func) bool {
	switch Name(fn) {
	case toolsCachePath + ".MetaNamespaceKeyFunc", toolsCachePath + ".ObjectToName",
		"k8s.io/apimachinery/pkg/api/meta.Accessor", "k8s.io/apimachinery/pkg/api/meta.CommonAccessor",
		"k8s.io/apimachinery/pkg/api/meta.TypeAccessor":
		return true
	}
	return false
}

// AsksForType reports whether fn fails on its operand's Go type alone, whatever is in it.
func AsksForType(fn *types.Func) bool {
	return fn.Pkg() != nil && fn.Pkg().Path() == "k8s.io/apimachinery/pkg/api/meta" && listsMember("Accessor CommonAccessor TypeAccessor ListAccessor ExtractList*", fn.Name())
}

// IsNotFoundTest reports whether callee tells whether an error is a NotFound.
func IsNotFoundTest(callee types.Object) bool { return Name(callee) == apiErrorsPath+".IsNotFound" }

// IsNotFoundFilter reports whether callee returns its error unless that is a NotFound.
func IsNotFoundFilter(callee types.Object) bool {
	return Name(callee) == crClientPath+".IgnoreNotFound"
}

// IsAcceptor reports whether callee returns true, or an empty list, only for
// text of a known form.
func IsAcceptor(callee types.Object) bool {
	name := Name(callee)
	return listsMember("regexp.Regexp.Match* regexp.Match* slices.Contains", name) ||
		listsMember("k8s.io/apimachinery/pkg/util/sets.Set.Has k8s.io/apimachinery/pkg/util/sets.String.Has", name) ||
		listsMember("k8s.io/apimachinery/pkg/util/validation.Is* net.ParseIP golang.org/x/mod/semver.IsValid", name)
}

// IsParsed reports whether t is the parsed form of some text, and prints as
// text that is well formed.
func IsParsed(t types.Type) bool {
	return listsMember(`time.Time net.IP net.IPNet net/netip.* regexp.Regexp `+
		resourcePath+".Quantity "+metav1Path+".Time "+metav1Path+".Duration "+
		`k8s.io/apimachinery/pkg/util/version.Version k8s.io/apimachinery/pkg/version.Info `+
		`k8s.io/apimachinery/pkg/labels.Selector k8s.io/apimachinery/pkg/fields.Selector `+
		`github.com/google/uuid.UUID github.com/blang/semver* github.com/Masterminds/semver*`, TypeName(t))
}

// IsPlumbing reports whether a value of type t holds no data that code reads back.
func IsPlumbing(t types.Type) bool {
	return listsMember("context.Context github.com/go-logr/logr.Logger k8s.io/klog* go.uber.org/zap.* sync.*", TypeName(t))
}

// IsAdmissionRequest reports whether t holds an object that the API server
// sends to a webhook.
func IsAdmissionRequest(t types.Type) bool {
	name := TypeName(t)
	return name == admissionPath+".Request" || strings.HasPrefix(name, "k8s.io/api/admission/") &&
		(strings.HasSuffix(name, ".AdmissionRequest") || strings.HasSuffix(name, ".AdmissionReview"))
}

// IsObjectMeta reports whether t is the metadata of an API object.
func IsObjectMeta(t types.Type) bool { return TypeName(t) == metav1Path+".ObjectMeta" }

// IsReconcileRequest reports whether t names the object to reconcile.
func IsReconcileRequest(t types.Type) bool { return TypeName(t) == crPkgPath+"reconcile.Request" }

// IsEvent reports whether t is a watch event.
func IsEvent(t types.Type) bool { return TypeName(t) == watchPath+".Event" }

// IsEventType reports whether t is the type of a watch event's Type.
func IsEventType(t types.Type) bool { return TypeName(t) == watchPath+".EventType" }

// IsStatus reports whether t is the object of a watch's Error event, or an
// interface that this has.
func IsStatus(t types.Type) bool {
	return TypeName(t) == metav1Path+".Status" || types.IsInterface(t) && !hasMethod(t, "GetName")
}

// PassesErrorEvents reports whether callee gives every event of a watch to the
// conditions among its arguments.
func PassesErrorEvents(callee types.Object) bool {
	name := Name(callee)
	return name == clientGoPath+"/tools/watch.UntilWithoutRetry" || name == clientGoPath+"/tools/watch.Until"
}
