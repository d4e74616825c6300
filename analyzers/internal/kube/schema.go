package kube

import (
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
