package taint

import "strings"

// A Kind is a set of ways in which the cluster decides a value. In an error or
// a boolean, it is what decides whether the error is nil or the boolean true.
type Kind uint16

// The kinds.
const (
	// Text is the content of an API object, or computed from that.
	Text Kind = 1 << iota
	// Name is the name or the namespace of an API object.
	Name
	// Status is Text in the status of one of the program's own kinds, which the
	// program has written itself.
	Status
	// Encoded is Text that was marshalled, and so can be unmarshalled.
	Encoded

	// Loose content may have a value of any type under any key.
	Loose
	// Untyped is a value out of Loose content.
	Untyped
	// Shaped content has passed the schema of a built-in kind.
	Shaped
	// Unset is a value out of Shaped content: of the right type, or nil.
	Unset

	// Failure is the error of a request to the API server.
	Failure
	// Transport is a Failure that need not be a StatusError.
	Transport
	// Absent is a lister's NotFound, the only error that it has.
	Absent
	// Rejected is the error of a function that reads cluster data by itself.
	Rejected

	// Tombstone may be a cache.DeletedFinalStateUnknown.
	Tombstone
	// Emptied is the object in a tombstone, which may be nil.
	Emptied
	// Event is a watch event, or its object, and may be of type Error.
	Event

	all = Event<<1 - 1

	// Content are the kinds that a parser may reject.
	Content = Text | Name | Status
	// Errors are the kinds that say that a call went wrong.
	Errors = Failure | Absent | Rejected
	// Object is what an API object holds.
	Object = Text | Loose

	// derived are the kinds that survive a computation, and inherited those
	// that a part has from the whole.
	derived   = Content | Encoded | Errors
	inherited = derived | Loose | Shaped | Event
)

var kindNames = strings.Fields("text name status encoded loose untyped shaped unset failure transport absent rejected tombstone emptied event")

func (k Kind) String() string {
	if k == all {
		return "all"
	}
	var names []string
	for i, name := range kindNames {
		if k&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, "|")
}
