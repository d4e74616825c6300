package kube

import (
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
)

// A Mutation is a library function's write into one of its operands.
type Mutation struct {
	Operand int
	// Part leads from the operand to the memory that is written, in steps
	// separated by dots: "*" follows a pointer, "[]" enters a map or a slice,
	// and any other step is a field. An API object behind an interface is
	// taken to embed an ObjectMeta.
	Part string
}

// Steps returns Part as an access path.
func (m Mutation) Steps() (steps access.Steps) {
	for step := range strings.SplitSeq(m.Part, ".") {
		if step == "" || step == "*" || step == "[]" {
			steps += access.Steps(step)
		} else {
			steps += access.Field(step)
		}
	}
	return steps
}

// An Alias says that a part of a library function's result is a shallow copy
// of a part of an operand. Operands and parts are written as in [Mutation]; a
// last step "&" takes an address, and an iterator counts as a slice.
type Alias struct {
	Result  int
	At      string
	Operand int
	From    string
}

// The mutations and aliases that several rows have.
var (
	firstElements = []Mutation{{0, "[]"}}
	firstPointee  = []Mutation{{0, "*"}}
	secondPointee = []Mutation{{1, "*"}}
	thirdPointee  = []Mutation{{2, "*"}}

	sameValue    = []Alias{{}}
	sameElements = []Alias{{At: "[]", From: "[]"}}
	anElement    = []Alias{{From: "[]"}}
)

// Depth is how much of a value a copy has for itself.
type Depth int

const (
	// Shallow copies the first level of a map or a slice.
	Shallow Depth = iota + 1
	// Deep shares nothing.
	Deep
)

// An Accessor is a getter or a setter of metadata, on typed and unstructured objects alike.
type Accessor struct {
	// Field is "Labels" for GetLabels and SetLabels.
	Field string
	Sets  bool
	// Part is the memory that it returns or replaces by its argument, written as
	// in [Mutation]. It is empty for Unstructured's accessors, which copy.
	Part string
}

// An ObjectFlow is how a library function passes an object, and with it the
// resourceVersion, from an operand to its result or to another operand.
type ObjectFlow int

const (
	// ReturnsCopy returns a copy, or a conversion, of its first argument or its receiver.
	ReturnsCopy ObjectFlow = iota + 1
	// ReturnsSame returns its first argument, or a view of it.
	ReturnsSame
	// ReturnsKey returns the name of its argument.
	ReturnsKey
	// CopiesInto replaces its second operand, not counting a converter or a
	// scheme, by its first.
	CopiesInto
	// PatchesFrom returns a patch that is computed against its first argument.
	PatchesFrom
	// ReturnsDifference returns the raw patch that leads from its first argument to its second.
	ReturnsDifference
	// ReplacesAny may replace any object, by reflection.
	ReplacesAny
	// GetsAndUpdates reads into an object, calls a function and updates the object.
	GetsAndUpdates
	// GetsAndPatches is like GetsAndUpdates, with a patch that takes no lock.
	GetsAndPatches
	// PatchesWhole is a patch that sends the whole object.
	PatchesWhole
	// ReplacesBody returns the option that makes a subresource write send its argument.
	ReplacesBody
)

// Upserts reports whether the function is like CreateOrUpdate(ctx, client, object, mutate).
func (f ObjectFlow) Upserts() bool { return f == GetsAndUpdates || f == GetsAndPatches }

// UpsertedArgument is the argument that such a function reads the server's object into.
const UpsertedArgument = 2
