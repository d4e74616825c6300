package kube

import (
	"cmp"
	_ "embed"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

//go:embed filled.txt
var filledText string

// filled has the fields in filled.txt by their struct, and an entry for each group there.
var filled = sync.OnceValue(func() map[string][]string {
	fields := map[string][]string{"meta": nil, "policy": nil, "coordination": nil, "rbac": nil}
	for line := range strings.Lines(filledText) {
		if words := strings.Fields(line); words[0] != "#" {
			group, _, _ := strings.Cut(words[0], ".")
			fields[group], fields[words[0]] = nil, words[1:]
		}
	}
	return fields
})

// MayOmit reports whether the JSON of the struct owner may leave out the field.
func MayOmit(owner types.Type, field *types.Var) bool {
	fields, ok := owner.Underlying().(*types.Struct)
	for i := 0; ok && i < fields.NumFields(); i++ {
		if fields.Field(i) == field {
			tag := reflect.StructTag(fields.Tag(i)).Get("json")
			return strings.Contains(tag, ",omitempty") || strings.Contains(tag, ",omitzero")
		}
	}
	return false
}

// ServerFills reports whether the API server defaults or requires a field that
// [MayOmit]. It is known only for the common groups of built-in kinds.
func ServerFills(owner types.Type, field *types.Var) (fills, known bool) {
	path, name, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(TypeName(owner), "k8s.io/api/"), APIMachineryModule+"/pkg/apis/"), ".")
	group, _, _ := strings.Cut(path, "/")
	_, known = filled()[group]
	return slices.Contains(filled()[group+"."+name], field.Name()), known && IsLibrary(field.Pkg())
}

// AlwaysSet reports whether the API server stores no object of a built-in kind
// in which these fields lead to nil. The kind is a [TypeName] that pkg can see.
func AlwaysSet(pkg *types.Package, kind string, fields []string) (set bool) {
	dot := strings.LastIndex(kind, ".")
	home := findImport(pkg, func(path string) bool { return path == kind[:max(dot, 0)] })
	if home == nil || home.Scope().Lookup(kind[dot+1:]) == nil {
		return false
	}
	t := home.Scope().Lookup(kind[dot+1:]).Type()
	for _, name := range fields {
		owner := gotype.Deref(cmp.Or(gotype.Elem(t), t))
		found, index, _ := types.LookupFieldOrMethod(owner, true, nil, name)
		field, ok := found.(*types.Var)
		if !ok {
			return false
		}
		fills, known := ServerFills(owner, field)
		set, t = known && (fills || len(index) == 1 && !MayOmit(owner, field)) || name == "Labels" && AlwaysLabelled(owner), field.Type()
	}
	// Only a Pod itself is given these.
	return set && (!slices.Contains(fields, "Template") || !matches("EnableServiceLinks Priority PreemptionPolicy Tolerations", fields[len(fields)-1]))
}

// AlwaysLabelled reports whether every object of type t has labels: the API
// server gives them to a Namespace, and the kubelet to its Node.
func AlwaysLabelled(t types.Type) bool {
	return matches("k8s.io/api/core/v1.Namespace k8s.io/api/core/v1.Node", TypeName(t))
}

// A Selection is what a List chooses its objects by.
type Selection int

// The selections, which may be combined.
const (
	ByLabels Selection = 1 << iota
	ByFields
)

// SelectionOf returns the selection of a list option's type, or of a field of ListOptions, by its name.
func SelectionOf(name string) Selection {
	switch {
	case matches("LabelSelector "+ClientPath+".*Labels* "+APIMachineryModule+"/pkg/labels.Selector", name):
		return ByLabels
	case matches("FieldSelector "+ClientPath+".MatchingFields*", name):
		return ByFields
	}
	return 0
}

// Discriminates reports whether the name of a field is that of a union's discriminator.
func Discriminates(field string) bool { return strings.HasSuffix(field, "Type") }

// Announces reports whether a field of owner with this value tells which of the
// fields near it are set: the Type of a union or of a condition, a Phase, or the
// name by which a program picks its own volume or variable.
func Announces(owner types.Type, field, value string) bool {
	if field == "Name" {
		return matches("k8s.io/api/core/v1.Volume k8s.io/api/core/v1.EnvVar", TypeName(owner))
	}
	return (Discriminates(field) || field == "Phase") && !matches("Pending Failed Unknown", value) && !IsObject(owner)
}

// companions has the fields that are never set without another one beside them.
var companions = map[string]string{
	"DeletionTimestamp": "DeletionGracePeriodSeconds",
	"CompletionTime":    "StartTime", "Active": "StartTime", "Succeeded": "StartTime", "Failed": "StartTime",
	"PodIP": "PodIPs", "HostIP": "HostIPs", "PodCIDR": "PodCIDRs",
}

// Companion returns the field that is set whenever this one of the same struct is, or "".
func Companion(field string) string { return companions[field] }

// SelectsTemplate reports whether a field of owner is a Pod template that must have the labels of a selector.
func SelectsTemplate(owner types.Type, field *types.Var) bool {
	return field.Name() == "Template" && declaredIn(owner, "k8s.io/api/apps")
}

// SeldomAbsent reports whether those who write a built-in struct set this field,
// given as Struct.Field, although the server does not ask them to.
func SeldomAbsent(field string) bool {
	return matches("LeaseSpec.RenewTime ServiceReference.Path", field)
}

// IsCustom reports whether t is, or points to, an object or a list of a kind that is not built in.
func IsCustom(t types.Type) bool {
	return IsObject(t) && !types.IsInterface(t) && !declaredIn(t, "k8s.io/api", APIMachineryModule)
}

// The members that the fixes of optional fields write.
var (
	PtrDeref = Member{"k8s.io/utils/ptr", "Deref"}
	NewError = Member{"errors", "New"}
)

// HasPtr reports whether a release brings a k8s.io/utils that has [PtrDeref].
func HasPtr(apimachinery Release) bool { return apimachinery.AtLeast("v0.29") }

// A MetadataUse is what a function has to do with a part of the metadata of its
// first operand that may be absent.
type MetadataUse struct {
	// Field is Labels, Annotations, OwnerReferences or [ControllerField].
	Field string
	// Returns says that its result is that part. Otherwise it is true only if the part is there.
	Returns bool
}

// ControllerField stands for the owner reference of an object's controller.
const ControllerField = "controller"
