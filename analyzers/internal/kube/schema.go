package kube

import (
	"cmp"
	"go/types"
	"strings"
)

// A Field says what the API server lets into a field of an API object.
type Field int

// The kinds of field.
const (
	// OtherField belongs to no built-in kind.
	OtherField Field = iota
	// BuiltInField is checked by the server.
	BuiltInField
	// FreeField is one of a built-in kind that users fill as they like.
	FreeField
	// RawField holds JSON that no schema describes. In a status it is what the program has collected from others.
	RawField
	// AddressField holds an IP address or a range, or is still empty.
	AddressField
	// NameField holds an object's name.
	NameField
	// ServerField is filled by the server, or is as plain as a namespace or an address.
	ServerField
)

// FieldOf classifies a field.
func FieldOf(field *types.Var) Field {
	if field.Pkg() == nil {
		return OtherField
	}
	switch path, name := field.Pkg().Path(), field.Name(); {
	case path == MetaV1Path && name == "Name":
		return NameField
	case path == MetaV1Path && matches("UID ResourceVersion APIVersion Kind Namespace", name), path == APIMachineryModule+"/pkg/types" && name == "Namespace":
		return ServerField
	case name == "Raw" && (path == APIMachineryModule+"/pkg/runtime" || within(path, "k8s.io/apiextensions-apiserver")):
		return RawField
	case path != MetaV1Path && !within(path, "k8s.io/api"):
		return OtherField
	case matches("IP CIDR CIDRs PodCIDRs", name):
		return ServerField
	case matches("PodIP HostIP PodCIDR", name):
		return AddressField
	case matches("Annotations Labels OwnerReferences *Data Object OldObject Value Args Command Image Message Parameters VolumeAttributes", name):
		return FreeField
	}
	return BuiltInField
}

// MarksStored reports whether a field of an object's metadata is set in every stored object, and in no other.
func MarksStored(field string) bool { return matches("UID ResourceVersion CreationTimestamp", field) }

// IsStatusField reports whether a field of an API object is its status.
func IsStatusField(field *types.Var) bool { return field.Name() == "Status" }

// IsNameField reports whether a field of the struct owner, a part of an API object, names something.
func IsNameField(owner types.Type, field *types.Var) bool {
	return field.Name() == "Name" && declares(owner, "DeepCopyInto")
}

// IsContentField reports whether a field of an unstructured object, or of a list, leads to whole objects.
func IsContentField(name string) bool { return name == "Object" || name == "Items" }

// The names in the API that the models ask about.
const (
	KindField      = "Kind"
	MetadataKey    = "metadata"
	TombstoneField = "Obj"
	ErrorEvent     = "ERROR"
)

// IsStoredKey reports whether every object has a string under this key.
func IsStoredKey(key string) bool { return key == "apiVersion" || key == "kind" }

// IsStoredMetadataKey is [IsStoredKey] for the keys of the metadata.
func IsStoredMetadataKey(key string) bool {
	return matches("name uid resourceVersion creationTimestamp", key)
}

// IsSectionKey reports whether an object has a map under this key, if it has anything.
func IsSectionKey(key string) bool { return key == "spec" || key == "status" || key == "data" }

// IsConventionalKey reports whether all kinds give the same shape to what they have under this key.
func IsConventionalKey(key string) bool {
	return matches("metadata conditions containers initContainers ephemeralContainers", key)
}

// IsBuiltInKind reports whether kind is one of the common kinds whose schema is
// compiled into the API server.
func IsBuiltInKind(kind string) bool {
	return matches(`Pod ReplicaSet ReplicationController Deployment DaemonSet StatefulSet Job CronJob
		Service Endpoints EndpointSlice Ingress NetworkPolicy ConfigMap Secret ServiceAccount Namespace Node
		PersistentVolume PersistentVolumeClaim StorageClass Role ClusterRole RoleBinding ClusterRoleBinding
		HorizontalPodAutoscaler PodDisruptionBudget ResourceQuota LimitRange CustomResourceDefinition APIService
		MutatingWebhookConfiguration ValidatingWebhookConfiguration`, kind)
}

// IsIdentity reports whether obj is the field or the getter of an object's name,
// namespace or UID.
func IsIdentity(obj types.Object) bool {
	return obj != nil && obj.Pkg() != nil && within(obj.Pkg().Path(), MetaV1Path) && IsIdentityField(strings.TrimPrefix(obj.Name(), "Get"))
}

// IsIdentityField is [IsIdentity] for the name of a field of ObjectMeta.
func IsIdentityField(name string) bool { return name == "Name" || name == "Namespace" || name == "UID" }

// UpdateWithoutVersion returns whether the API server accepts an update with no
// resourceVersion of an object of type t, and then overwrites whatever is
// stored, or rejects it as invalid. It returns 0 if the type does not tell the kind.
func UpdateWithoutVersion(t types.Type) Tolerance {
	name := TypeName(t)
	rest, builtIn := strings.CutPrefix(name, "k8s.io/api/")
	switch {
	case builtIn:
		group, _, _ := strings.Cut(rest, "/")
		_, kind, _ := strings.Cut(rest, ".")
		return cmp.Or(unconditionalUpdates[group+"."+kind], unconditionalUpdates[group])
	case !IsObject(t) || types.IsInterface(t):
		return 0
	case declaredIn(t, APIMachineryModule, "k8s.io/kubernetes", "github.com/openshift/api"):
		return 0 // any kind, or one that a server with its own rules may hold
	}
	return Rejected // a custom resource, its definition, or an APIService
}

// unconditionalUpdates has what AllowUnconditionalUpdate returns in the API
// server of Kubernetes 1.36, by the folder of a group and for its exceptions.
var unconditionalUpdates = map[string]Tolerance{
	"apps": Accepted, "autoscaling": Accepted, "batch": Accepted, "core": Accepted, "discovery": Accepted,
	"events": Accepted, "extensions": Accepted, "flowcontrol": Accepted, "networking": Accepted, "rbac": Accepted,
	"resource": Accepted, "scheduling": Accepted,

	"admissionregistration": Rejected, "apiserverinternal": Rejected, "certificates": Rejected, "coordination": Rejected,
	"node": Rejected, "policy": Rejected, "storage": Rejected, "storagemigration": Rejected,

	"certificates.CertificateSigningRequest": Accepted,
	"resource.ResourcePoolStatusRequest":     Rejected,
	"storage.StorageClass":                   Accepted,
	"storage.VolumeAttributesClass":          Accepted,
}

// IsBookkeeping reports whether a field of an API object is one that says what
// the object is, and not what it holds. Setting it changes nothing in the cluster.
func IsBookkeeping(field string) bool {
	return matches("TypeMeta Kind APIVersion GroupVersionKind ObjectKind ManagedFields UID", field)
}
