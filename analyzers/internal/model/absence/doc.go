// Package absence finds where a part of a stored object that may be absent is
// used as if it were there.
//
// # Values
//
// Each value stands for a place: a root, and steps from there. A pointer, what
// it points to and a copy of that are one place, as are all elements of a list.
// The state binds variables to places, and holds the places that are known to be
// there. Two steps that are no fields carry the rest: x.stored is there if x was
// read from the cluster, and x~ if all below x must be taken to be there, as
// after unknown code was given x.
//
// A summary lists the uses that a function leaves to its callers, what it makes
// sure of, how it calls its func operands, and what follows from each result.
//
// # Join
//
// A join keeps the bindings and the places of both sides. A place that only one
// side has is excused by the next branch, which may ask the same question again.
//
// # Why it ends
//
// No place is ever forgotten, and a function has finitely many.
//
// # What it gives up
//
//   - A call in a recursion, or of one of several implementations. It counts as unknown code.
//   - An object that is assigned to a field, appended, sent or yielded.
//   - Which parts a helper makes sure of, where they are very many and differ in one field.
//   - All but the first call of a func operand.
package absence
