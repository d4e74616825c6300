package kube

import (
	"go/types"
	"strings"
)

// StatusField is the field of an object that its status subresource stores.
const StatusField = "Status"

// An Endpoint is where a write of an object goes.
type Endpoint int

// The endpoints.
const (
	MainEndpoint Endpoint = iota + 1
	StatusEndpoint
	// OtherEndpoint is another subresource, or one that is not known.
	OtherEndpoint
)

// EndpointOf returns where a client's method sends its object. From is the method
// that returned the client, or nil, and subresource that method's constant argument.
func EndpointOf(method, from types.Object, subresource string) Endpoint {
	request := Lookup(method).Request
	switch {
	case request.Client == PatchHelper || request.Verb != Update && request.Verb != Patch:
		return OtherEndpoint
	case matches("SubResource*.* Status*.*", memberName(method.(*types.Func))) || takesSubresourceOptions(method):
		if from != nil && (from.Name() == "Status" || from.Name() == "SubResource" && subresource == "status") {
			return StatusEndpoint
		}
	case method.Name() == "UpdateStatus":
		return StatusEndpoint
	case method.Name() == "Update" || method.Name() == "Patch":
		return MainEndpoint
	}
	return OtherEndpoint
}

func takesSubresourceOptions(method types.Object) bool {
	params := method.Type().(*types.Signature).Params()
	options, ok := params.At(params.Len() - 1).Type().(*types.Slice)
	return ok && strings.HasPrefix(TypeName(options.Elem()), ClientPath+".SubResource")
}

// IsStatusMarker reports whether a comment gives a custom resource a status subresource.
func IsStatusMarker(comment string) bool {
	return strings.Trim(comment, "/ \t\r") == "+kubebuilder:subresource:status"
}

// IsBuiltIn reports whether the API server itself serves objects of type t.
// Each such kind that is stored and has a status has the subresource too.
func IsBuiltIn(t types.Type) bool {
	return declaredIn(t, "k8s.io/api", "k8s.io/apiextensions-apiserver", "k8s.io/kube-aggregator")
}

// IsUserMetadata reports whether a field of ObjectMeta is one that controllers change.
func IsUserMetadata(field string) bool {
	return matches("Labels Annotations Finalizers OwnerReferences", field)
}

// StatusWriteDrops reports whether a status write of an object of type t is known to
// drop a field of its metadata. It follows the strategies of Kubernetes 1.36.
func StatusWriteDrops(t types.Type, field string) bool {
	if !IsBuiltIn(t) {
		return UpdateWithoutVersion(t) == Rejected // a custom resource
	}
	name := TypeName(t)
	switch kind := name[strings.LastIndex(name, ".")+1:]; kind {
	case "Deployment":
		return field == "Labels"
	case "Pod":
		return field == "OwnerReferences"
	default:
		return matches("FlowSchema PriorityLevelConfiguration ResourceClaim ServiceCIDR ValidatingAdmissionPolicy VolumeAttachment", kind)
	}
}

// IsSetOnce reports whether a field of a built-in kind, given as "Spec.Selector",
// is immutable, so that only a create can set it.
func IsSetOnce(t types.Type, field string) bool {
	name := TypeName(t)
	kind := name[strings.LastIndex(name, ".")+1:]
	switch {
	case !IsBuiltIn(t):
		return false
	case matches("Job PersistentVolumeClaim Pod StorageClass", kind):
		return !strings.HasPrefix(field, MetadataField)
	case kind == "Service":
		return matches("Spec.ClusterIP*", field)
	}
	return matches("Type Immutable RoleRef RoleRef.* AddressType Spec.Selector Spec.ServiceName Spec.VolumeClaimTemplates Spec.PodManagementPolicy", field)
}
