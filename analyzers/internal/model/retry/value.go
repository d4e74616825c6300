package retry

import (
	"go/ast"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
)

// An epoch counts the failures that have been assumed so far. What is read in
// epoch 0 is old; what is read after the first conflict is not.
type epoch int32

// A value is what is known about a variable or an expression. A summary keeps
// the exported fields.
type value struct {
	Kind  kind
	Truth dataflow.Truth // of a boolean
	Errs  errs           // of a failure
	Marks marks

	// Cell is the identity of a thing, the owner of a part, the variables of a
	// closure, the base of a patch, or the object of a failure's write.
	Cell cell
	// Path leads to a part, or is a constant's text.
	Path access.Steps
	// Version is the resourceVersion that a part's owner had when the part was
	// taken, or that a versioned value holds. For a failure it is the object before the write.
	Version cell
	// Space is the identity of a client's namespace, or 0.
	Space cell

	// born is when the value was made, and stepped when it was last counted up or down.
	born, stepped epoch
	// until is the caller's context or channel, if only that makes the value volatile.
	until cell
	// index is a closure's target, a pointer's slot, or a failure's place among variadic arguments.
	index int32
	// cause is where a conflict was flattened.
	cause ast.Node
}

type kind uint8

// A join of two kinds of the same age keeps the later one.
const (
	null     kind = iota + 1
	constant      // a string or a number
	boolean
	thing // anything with only an identity, API objects included
	part  // something inside an API object
	patch
	pointer // to a variable that is no struct
	closure
	failure // an error, or a list of them
)

type marks uint32

const (
	// What is known of a value's age and origin.

	present  marks = 1 << iota // not nil
	foreign                    // comes from code that is out of sight
	volatile                   // may differ from one evaluation to the next
	counted                    // depends on the clock, or on a counter that each attempt changes
	renewed                    // depends on a part of an object that was read after the conflict
	raised                     // a counter whose only change in this epoch is x++
	lowered                    // or x--

	// What has become of the write's error.

	obscure   // depends on it in a way that is not understood
	quoted    // holds the text of a conflict
	wrapped   // has a message of the author's around it
	tagged    // or an error type or a sentinel of the author's
	permanent // is marked to end a library's retry
	retryable // is marked to go on with one

	// Contexts, timeouts and backoffs.

	endless  // never ends; 0 as a timeout
	deadline // ends by itself

	// Parts and requests.

	edited    // has changes in it
	detached  // no longer shares memory with its owner
	locked    // a patch that sends its base's resourceVersion
	versioned // holds a resourceVersion, as a raw patch or a precondition may
	holdsFunc // a struct or a list with a closure in it

	// derived are the marks that a result takes from its operands.
	derived = volatile | counted | renewed | obscure | quoted
	// certain are those that survive a join only if both values have them.
	certain = present | endless | locked | raised | lowered | versioned | detached
)

func (v value) is(m marks) bool { return v.Marks&m != 0 }

func (v value) with(m marks) value {
	v.Marks |= m
	return v
}

// errs is the set of errors that a value may be.
type errs uint8

const (
	noError    errs = 1 << iota
	conflict        // the conflict that the write is assumed to return
	flattened       // that conflict, no longer recognisable
	otherError      // the write's error when that is assumed to be no conflict, or a timeout
	unrelated       // any error of something else

	ofWrite = conflict | flattened | otherError
)

func errorValue(e errs) value { return value{Kind: failure, Errs: e} }

func boolValue(t dataflow.Truth, m marks) value {
	return value{Kind: boolean, Truth: t, Marks: m & derived}
}

func (v value) isZero() bool { return v.Path == "" || v.is(endless) }

// failed reports whether v may be the error of the write.
func (v value) failed() bool { return v.Kind == failure && v.Errs&ofWrite != 0 }

// takeVersion notes that v is made from x, if that holds a resourceVersion.
func (v *value) takeVersion(x value) {
	if v.Kind == thing && (x.is(versioned) || x.Kind == part && x.Path == resourceVersion) {
		v.Marks, v.Version = v.Marks|versioned, x.Version
	}
}

func (v value) isTrue() dataflow.Truth {
	if v.Kind == boolean {
		return v.Truth
	}
	return dataflow.Unknown
}

func (v value) isNil() dataflow.Truth {
	switch {
	case v.Kind == null, v.Kind == failure && v.Errs == noError:
		return dataflow.True
	case v.Kind == failure && v.Errs&noError == 0, v.Kind == closure, v.is(present):
		return dataflow.False
	}
	return dataflow.Unknown
}

func (v value) asError() errs {
	switch v.Kind {
	case failure:
		return v.Errs
	case null:
		return noError
	}
	return noError | unrelated
}

// join merges the values that two paths give a variable. Of two objects it
// keeps the newer.
func (v value) join(w value) value {
	switch {
	case v.Kind == 0:
		return w
	case w.Kind == 0:
		return v
	}
	out := v
	if v.Kind != w.Kind && (min(v.Kind, w.Kind) < thing || max(v.Kind, w.Kind) == failure || v.born == w.born) {
		if w.Kind > v.Kind {
			out = w
		}
	} else if w.born > v.born && v.stepped == 0 {
		out = w
	}
	out.Marks = (v.Marks|w.Marks)&^certain | v.Marks&w.Marks&certain
	out.stepped = max(v.stepped, w.stepped)
	switch out.Kind {
	case boolean:
		out.Truth = v.isTrue() | w.isTrue()
	case failure:
		if v.Version != w.Version {
			out.Cell, out.Version = 0, 0
		}
		if out.Errs = v.asError() | w.asError(); v.cause != nil {
			out.cause = v.cause
		} else {
			out.cause = w.cause
		}
	case constant:
		if v.Path != w.Path || v.Kind != w.Kind {
			out.Kind = thing
		}
	case closure:
		if v.Kind == w.Kind && v.index != w.index {
			out.index = 0
		}
	}
	return out
}
