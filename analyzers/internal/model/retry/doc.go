// Package retry is the one model of a retry: a write that can reach itself again
// when its error is assumed to be a conflict.
//
// # How it works
//
// A function is solved at most once: if it has a cycle around a write or tests for
// a conflict, if a callee leaves a retry to it, or if its summary is needed. At a
// write, the state in which nothing has failed goes on, and gives rise to three
// phases that assume a conflict, another error and success. In a phase everything
// else works. If the conflict leads round a cycle (a loop, a retry helper or a
// recursion) and success does not, the cycle is a retry, and the next two attempts
// answer the rules' questions: which resourceVersion is sent, what could have
// ended it, and where the error went.
//
// A call is one step. The callee's summary says which operands it reads again,
// changes and sends, and what it returns for each outcome. A retry inside it has
// been judged there, except for what only a caller can know, such as whether a
// context ever ends. Only a literal, and a function of the same package that is
// given one, is solved where it is called, since what it does depends on that.
//
// # Values and their join
//
// A variable holds a constant, the set of errors that it may be, a func, a part
// of an object, or the identity of something else: a cell. An API object is
// described by the read that its content came from, the read that its
// resourceVersion came from, and its changes. Everything carries the epoch in
// which it was made, which counts the failures assumed so far.
//
// Sets join by union. Of two objects the join keeps the newer, so one path that
// reads again is enough to excuse a retry.
//
// # Why it ends, in linear time
//
// Cells are named by their place in the code and their epoch. A cycle is gone
// round twice, and the cycles around a write are examined from the inside out,
// so epochs are bounded by their depth. Only the latest write has phases of its
// own; those of earlier writes are joined when they have come equally far.
//
// A block, and a function that is solved where it is called, runs again only for
// the states that have changed, so cycles that lie inside each other do not
// multiply their rounds. A recursion is not linear: each of its calls that a
// failure leads to is examined as a retry, through all of its functions.
//
// # What it gives up
//
// A pointer and what it points to are one value. Elements are told apart only by
// an index that is plainly another, and a range over items has one round. Calls within a recursion are unknown, unless
// only a failure leads to them. A function of another package is not solved again
// for the func that it is given: its summary says only how it repeats that.
package retry
