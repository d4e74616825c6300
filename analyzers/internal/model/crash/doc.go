// Package crash finds the places where cluster data decides whether
// long-running code panics or exits.
//
// Such a bug has three parts, which may be many calls apart: a [Site] that
// crashes on some value, a place where that value is cluster data, and a root,
// such as Reconcile, that leads there.
//
// # Values
//
// A function's summary is a set of needs. A [Need] is what it takes of one operand
// to crash, as a flow of package taint, or that the function finds the data by
// itself. A call turns the needs of its callee into those of the caller, and
// summaries join by union. All sites with one need share a node, which links to
// the nodes of the callees, so a call costs the same however many lie below it.
//
// A need that is met at a root reports the sites below it. So does one that is
// met in a function whose callers are out of sight, on stronger evidence. The
// other sites are left to the importers.
//
// # Why it ends
//
// A recursion does not add the paths of a callee to those of its arguments, so
// a function has finitely many needs.
//
// # What it gives up
//
//   - A function that defers a recover is taken to stop every panic after that.
//   - Tests and their doubles have no sites, and are no callers.
package crash
