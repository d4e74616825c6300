package retry

import (
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/sketch"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
)

// An epoch counts the writes that have been assumed to fail so far. What is
// read in epoch 0 is old; what is read after the first conflict is not.
type epoch uint8

// A value is what is known about a variable or an expression.
type value struct {
	kind  kind
	marks marks
	truth flow.Truth // of a truth
	errs  errs       // of a failure
	index uint8      // of a failure among variadic arguments

	// born is when the value was made, and stepped when it was last counted up or down.
	born, stepped epoch

	// cell identifies a thing, the owner of a part, the variables of a
	// closure, or the base of a patch.
	cell    int
	path    string // of a part, or the content of a text
	version int    // that the owner of a part had when the part was taken, or that is stamped
	space   int    // the identity of a client's namespace, or 0
	fn      *sketch.Func
	cause   *sketch.Node // where a conflict was flattened
}

type kind uint8

// A join of two kinds of the same age keeps the later one.
const (
	none  kind = iota + 1 // nil
	text                  // a constant string
	truth                 // a boolean
	thing                 // anything with only an identity, API objects included
	part                  // something inside an API object
	patch
	closure
	failure // an error, or a list of them
)

type marks uint16

const (
	present  marks = 1 << iota // not nil
	outside                    // comes from code that is not in sight
	volatile                   // may differ from one evaluation to the next
	counted                    // depends on a counter that each attempt changes, or on the clock
	murky                      // depends on the failed write's error in a way that is not understood
	quoted                     // holds the text of a conflict
	wrapped                    // a conflict with a message of the author's around it
	endless                    // a context that never ends, or a timeout of 0
	deadline                   // a context that ends by itself
	locked                     // a patch that sends its base's resourceVersion
	edited                     // a part with changes in it
	raised                     // a counter whose only change in this epoch is x++
	lowered                    // or x--
	stamped                    // holds an object's resourceVersion, as a raw patch or a precondition may
	detached                   // a part that no longer shares memory with its owner

	// derived are the marks that a result takes from its operands.
	derived = volatile | counted | murky | quoted
)

func (v value) is(m marks) bool { return v.marks&m != 0 }

// errs is the set of errors that a value may be.
type errs uint8

const (
	noError   errs = 1 << iota
	conflict       // the conflict that the write is assumed to return
	flattened      // that conflict, no longer recognisable
	setback        // the write's failure when that is assumed not to be a conflict, or a timeout
	unrelated      // any other error

	ofWrite = conflict | flattened | setback
)

func errorValue(e errs) value { return value{kind: failure, errs: e} }

func truthValue(t flow.Truth, m marks) value { return value{kind: truth, truth: t, marks: m & derived} }

// failed reports whether v may be the error of the write.
func (v value) failed() bool { return v.kind == failure && v.errs&ofWrite != 0 }

// stamp notes that v is made from x, if that holds a resourceVersion.
func (v *value) stamp(x value) {
	if v.kind == thing && (x.is(stamped) || x.kind == part && x.path == "ResourceVersion") {
		v.marks, v.version = v.marks|stamped, x.version
	}
}

func (v value) isTrue() flow.Truth {
	if v.kind == truth {
		return v.truth
	}
	return flow.Unknown
}

func (v value) isNil() flow.Truth {
	switch {
	case v.kind == none, v.kind == failure && v.errs == noError:
		return flow.True
	case v.kind == failure && v.errs&noError == 0, v.kind == closure, v.is(present):
		return flow.False
	}
	return flow.Unknown
}

// joinValues merges the values that two paths give a variable. Of two objects
// it keeps the newer: one path that reads again is enough to excuse a retry.
func joinValues(_ int, a, b value) value {
	switch {
	case a.kind == 0:
		return b
	case b.kind == 0:
		return a
	}
	out := a
	if a.kind != b.kind && (a.kind < thing || b.kind < thing || a.kind == failure || b.kind == failure || a.born == b.born) {
		if b.kind > a.kind {
			out = b
		}
	} else if b.born > a.born && a.stepped == 0 {
		out = b
	}
	const certain = present | endless | locked | raised | lowered | stamped | detached
	out.marks = (a.marks|b.marks)&^certain | a.marks&b.marks&certain
	out.stepped = max(a.stepped, b.stepped)
	switch out.kind {
	case truth:
		out.truth = a.isTrue() | b.isTrue()
	case failure:
		out.errs = a.asError() | b.asError()
		if out.cause == nil {
			out.cause = b.cause
		}
	case text:
		if a.path != b.path || a.kind != b.kind {
			out.kind = thing
		}
	case closure:
		if a.kind == b.kind && a.fn != b.fn {
			out.fn = nil
		}
	}
	return out
}

func (v value) asError() errs {
	switch v.kind {
	case failure:
		return v.errs
	case none:
		return noError
	}
	return noError | unrelated
}

// joinFields is joinValues for fields, which have a value even if a path
// stored none.
func joinFields(slot int, a, b value) value {
	for _, v := range []*value{&a, &b} {
		if v.kind == 0 && (a.kind == truth || b.kind == truth) {
			*v = truthValue(flow.Unknown, 0)
		}
	}
	return joinValues(slot, a, b)
}
