package kube

import (
	"cmp"
	"go/types"
	"strings"
)

// A Field says who writes a field of an object's metadata.
type Field int

// The kinds of field.
const (
	// FreeField is any field that users fill as they like.
	FreeField Field = iota
	// NameField holds a name, which the API server has validated.
	NameField
	// ServerField is filled by the API server.
	ServerField
)

// FieldOf classifies a field of an API object.
func FieldOf(field *types.Var) Field {
	switch {
	case field.Pkg() == nil || field.Pkg().Path() != MetaV1Path:
		return FreeField
	case matches("Name Namespace", field.Name()):
		return NameField
	case matches("UID ResourceVersion TypeMeta", field.Name()):
		return ServerField
	}
	return FreeField
}

// IsStoredKey reports whether every stored object has a value of the right
// type at the end of these keys.
func IsStoredKey(keys []string) bool {
	return matches("apiVersion kind metadata metadata.name metadata.uid metadata.resourceVersion metadata.creationTimestamp",
		strings.Join(keys, "."))
}

// IsOptionalKey reports whether an object has a value of the right type at the
// end of these keys if it has any.
func IsOptionalKey(keys []string) bool {
	return matches("spec status data metadata.namespace metadata.labels metadata.annotations metadata.finalizers "+
		"metadata.ownerReferences metadata.generation metadata.deletionTimestamp", strings.Join(keys, "."))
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
