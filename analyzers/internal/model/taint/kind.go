package taint

import (
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
)

// A Kind is a set of ways in which the cluster decides a value.
type Kind uint32

// The kinds of content, by what the API server lets through.
const (
	// Text is whatever a user writes, and what is computed from that.
	Text Kind = 1 << iota
	// Validated is a field of a built-in kind, which the server has checked.
	Validated
	// Name is the name of an object.
	Name
	// Status lies in the status of one of the program's own kinds, which it writes itself.
	Status

	// identifier is a field called Name in a custom resource. It may be empty, but
	// a schema or a webhook most often keeps it to the characters of a name.
	identifier

	// The others are what the markers of a custom resource's field admit.
	enumerated
	empty
	noQuantity
	noInteger
	noDuration
	noPattern

	// The kinds of unstructured content say what lies under its keys.
	topLevel // the keys of an object
	metadata // those of its metadata
	sparse   // a key may be missing
	anyKind  // a value has the type that some schema gives it
	freeForm // a value may have any type

	// Missing is a value under a key that need not be there.
	Missing
	// Foreign is a value whose type is chosen by the schema of an unknown kind.
	Foreign
	// Untyped is a value whose type a user chooses.
	Untyped

	// Failure is the error of a request to the API server.
	Failure
	// Probe is the error of a read whose reply is dropped, or the last of several.
	Probe
	// Transport is such an error that need not be a StatusError.
	Transport
	// Absent is a lister's NotFound, the only error that it has.
	Absent

	// Tombstone may be a cache.DeletedFinalStateUnknown.
	Tombstone
	// Emptied is the object in a tombstone, which may be nil.
	Emptied
	// Event is a watch event, or its object, and may be of type Error.
	Event
)

// The sets of kinds.
const (
	// Content are the kinds of an object's fields.
	Content = topLevel - 1
	// Dynamic are those of a value in unstructured content.
	Dynamic = Missing | Foreign | Untyped
	// Errors say that a request went wrong.
	Errors = Failure | Probe | Absent
	// Object is what an API object holds.
	Object = Text | empty | topLevel | sparse | anyKind

	all = Event<<1 - 1
	// derived are the kinds that survive a computation.
	derived = Content | Errors
	// byDynamicType are those that go once the type of a value is known.
	byDynamicType = Dynamic | Transport | Tombstone | Emptied | Event
)

// inside returns the kinds of a part of a value that has the kinds k.
func (k Kind) inside(step access.Steps) Kind {
	part := k & (derived | sparse | anyKind | freeForm | Event)
	if field := step.Name(); field != "" {
		switch {
		case k&topLevel != 0 && kube.IsContentField(field):
			return part | topLevel
		case k&(topLevel|freeForm) != 0: // a typed object keeps under any what its schema does not know
			return part | freeForm | Dynamic
		}
		return part
	}
	if step != access.Element && k&(sparse|freeForm) != 0 {
		part |= Missing
	}
	if k&anyKind != 0 {
		part |= Foreign
	}
	// No schema vouches for a path that is chosen at run time.
	if k&freeForm != 0 || k&anyKind != 0 && isPathKey(step) {
		return part | freeForm | Untyped
	}
	return k.underKey(strings.Trim(string(step), "[]"), part)
}

// underKey takes from the kinds of a part what the conventions of the API rule out.
func (k Kind) underKey(key string, part Kind) Kind {
	switch {
	case k&topLevel != 0 && key == kube.MetadataKey:
		return part&^(Dynamic|anyKind) | metadata
	case k&topLevel != 0 && kube.IsStoredKey(key), k&metadata != 0 && kube.IsStoredMetadataKey(key):
		return part &^ Dynamic
	case k&topLevel != 0 && kube.IsSectionKey(key):
		return part &^ Foreign
	case kube.IsConventionalKey(key):
		return part &^ (Foreign | anyKind)
	}
	return part
}

// rejectedBy returns the kinds of text on which a function may fail.
func rejectedBy(failure kube.Failure) Kind {
	const malformed = Text | Validated | Status | identifier | empty
	switch failure {
	case kube.OnTextButNames:
		return malformed
	case kube.OnPattern:
		return malformed&^identifier | noPattern
	case kube.OnQuantity:
		return malformed | Name | noQuantity
	case kube.OnInteger:
		return malformed | Name | noInteger
	case kube.OnDuration:
		return malformed | Name | noDuration
	}
	return malformed | Name
}
