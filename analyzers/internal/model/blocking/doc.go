// Package blocking finds the slow work that a function does before it returns,
// itself or through the functions that it calls.
//
// # Values
//
// A [Summary] is a set of works and a set of uses. A [Work] is a slow
// function, such as Secret.Delete, with one chain of calls that leads to it. A [Use]
// is work that depends on a value which others supply: the call of a func
// operand, of a method of an interface, or a read through a controller-runtime
// client, whose type does not say whether it has a cache. A [Wait] is a sleep or
// a poll that constants show to be long.
//
// # Join
//
// A function's summary is the union of those of its instructions, as one path
// is enough to hold a caller up. So is that of a table of funcs. Of any other
// choice of targets the quickest counts, since a finding needs evidence.
//
// # Why it ends
//
// A summary has one work for each function, one use for each value and method and
// one wait for each place, and keeps the chain that it first found. It only grows.
//
// # What it gives up
//
//   - How often a path is taken, and how long other work than a wait lasts.
//   - The second call of a slow function, unless an ignore comment excuses the first.
//   - The arguments with which a func operand is called.
//
// It leaves out on purpose the work of a goroutine that nobody waits for, of a
// sync.Once that outlives the call, of a path that ends the process, and of an
// exported getter when its cache misses.
package blocking
