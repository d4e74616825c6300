package retry

import (
	"cmp"
	"go/ast"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
)

// An object is what is known about an API object. Other memory of the caller's
// has one too, for its changes. A summary keeps the exported fields.
type object struct {
	// Source is the read, the operand or the literal that its content came from,
	// and Version the one that its resourceVersion came from, or noVersion.
	Source, Version cell
	Origin          origin
	Type            typeInfo
	// Key, Space and Client are the identities of its name, its namespace and the
	// client that read it. The last two are 0 if they are not known.
	Key, Space, Client cell
	// Swap says how it came by a resourceVersion that is not its own.
	Swap swap
	// Escaped says that it may have changes besides those that are listed.
	Escaped bool

	readAt    epoch
	read      ast.Node
	swappedAt ast.Node
	// changes are numbered by path. Overwritten are those that a read has wiped out unsent.
	changes, overwritten dataflow.Map[change]
	// staleField is where it got a map or a list of an earlier read.
	staleField staleField
}

const noVersion cell = -1

type origin uint8

const (
	given   origin = iota // by a caller, or by code that is out of sight
	built                 // from desired state
	fetched               // from the server or a cache
	emptied               // the result of a write that failed
)

type swap uint8

const (
	copiedVersion  swap = iota + 1 // from another object
	clearedVersion                 // it was set to ""
	baseVersion                    // that of the base of a patch with a lock
	rawVersion                     // one in a raw patch, a precondition or an apply configuration
)

// A change is a store into a part of an object.
type change struct {
	at    ast.Node
	value value
	class class
}

type staleField struct {
	at ast.Node
	// source is the object that it came from. With a condition that may be desired state.
	source    cell
	condition condition
}

// The paths of an object's parts. Those of metadata leave out ObjectMeta, as its accessors do.
const (
	objectMeta      access.Steps = ".ObjectMeta"
	resourceVersion access.Steps = ".ResourceVersion"
	name            access.Steps = ".Name"
	namespace       access.Steps = ".Namespace"
	status          access.Steps = ".Status"
	content         access.Steps = ".Object" // of an Unstructured
)

// The keys that lead to the resourceVersion in an Unstructured's map.
const (
	metadataKey access.Steps = "metadata"
	versionKey  access.Steps = "resourceVersion"
)

// extend adds steps to the path of a part. A walk down a recursive type ends
// where it takes a field for the second time.
func extend(path, steps access.Steps) access.Steps {
	for step := range steps.All() {
		switch {
		case step == access.Pointee || step == access.Address:
		case path == objectMeta:
			path = step
		case step == access.Element && path.EndsIn(step):
		case step != access.Element && strings.Contains(string(path)+".", string(step)+"."),
			step != access.Element && strings.Contains(string(path), string(step+access.Element)):
			return path
		default:
			path += step
		}
	}
	return path
}

// collection returns the path of the map or list whose element path is, or else path.
func collection(path access.Steps) access.Steps {
	return access.Steps(strings.TrimSuffix(string(path), string(access.Element)))
}

func (o object) isChanged() bool { return o.Escaped || !o.changes.IsEmpty() }

// isCopyOf reports whether o and old may be two reads of one object, and not
// namesakes of another kind, in another namespace or in another cluster.
func (o object) isCopyOf(old object) bool {
	return o.Key == old.Key && mayEqual(o.Client, old.Client) && mayEqual(o.Space, old.Space) && mayEqual(o.Type.Name, old.Type.Name)
}

// mayEqual compares two things of which the zero value means "not known".
func mayEqual[T comparable](a, b T) bool {
	var unknown T
	return a == unknown || b == unknown || a == b
}

// joinObjects keeps the newer of two states of an object, as [value.join] does.
func (m *memory) joinObjects(id int, a, b object) object {
	if m.cells[id].outer { // the path that did not touch it left it as it was given
		a, b = cmp.Or(a, m.initially(cell(id))), cmp.Or(b, m.initially(cell(id)))
	}
	switch {
	case b.Version == 0:
		return a
	case a.Version == 0, b.readAt > a.readAt:
		return b
	case b.readAt < a.readAt:
		return a
	case a.Origin != fetched && b.Origin == fetched:
		a, b = b, a
	case m.bornAt(b.Version) > m.bornAt(a.Version), a.Swap == 0 && b.Swap == copiedVersion:
		a.Version, a.Swap, a.swappedAt = b.Version, b.Swap, b.swappedAt
	}
	a.Escaped = a.Escaped || b.Escaped
	a.changes, _ = a.changes.Join(b.changes, firstChange)
	a.overwritten, _ = a.overwritten.Join(b.overwritten, firstChange)
	a.staleField = cmp.Or(a.staleField, b.staleField)
	return a
}

func firstChange(_ int, a, b change) change { return cmp.Or(a, b) }
