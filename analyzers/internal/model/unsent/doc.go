// Package unsent follows each change to an API object to the write that stores
// it, or that drops it.
//
// # Values
//
// An instruction is a list of events on places: a change, a read, a copy, a
// write to the server and so on. The state says of each change whether it is
// still in memory, has been copied into the base of a patch, or has been ignored
// by a write or overwritten by its reply. A function's summary is the events on the objects that
// it is given and on the one that it returns, in no order, and which of them it
// hands to its func operands.
//
// # Join
//
// A change keeps the stages of all paths. It is dropped if a write drops it on
// one path, and nothing on any path stores it, copies it or makes it again.
//
// # Why it ends
//
// A function has finitely many changes, and a change four stages. Summaries
// only grow, and name no more of a place than a field of the spec, the status
// or the metadata.
//
// # What it gives up
//
//   - Which paths go together, and which element of a list is changed.
//   - A change that a helper makes to an object which it also sends.
//   - Objects that a helper reaches through a struct or a collection. It may do anything with them.
package unsent
