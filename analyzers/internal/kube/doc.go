// Package kube is all that ctrlvet knows about libraries. Their code is never
// analysed, since inference would find file writes under logging and locks
// under a queue.
//
// [Lookup] returns the [Entry] of a function. Three sources fill it, and for
// each field the first that says anything wins:
//
//  1. the shape of a client's method (clients.go), so that generated
//     clientsets and narrowed interfaces count;
//  2. the rows of the table (table_*.go), a package's own before those of a
//     tree that holds it, and otherwise from top to bottom;
//  3. the conventions that hold in any package, such as MustX (conventions.go).
//
// Types are recognised by plain functions, such as [IsObject].
//
// # Adding a function
//
// Read its source, and add a row under its package in the library's file:
//
//	{"Sort SortFunc", Entry{Mutates: firstElements}},
//
// A row lists functions and variables by name, and methods as Type.Method, by
// the type that declares them. A * stands for any text but the dot. If no
// field of Entry says what a model needs to know, add a constant or a field;
// models do not compare the names of functions.
//
// The tests hold the rows against the standard library and the modules in
// testdata/go.mod. Rows for another library or release go in a section that
// says so in its unpinned field.
package kube
