// Package taint finds what the cluster decides in a value: the content of API
// objects and what is computed from it, the errors of requests, and the types
// of tombstones, watch events and unstructured content.
//
// # Values
//
// A [Value] is a tree with a node for each field, key or element that differs
// from the whole. A node holds flows: a set of kinds, or a part of one of the
// function's operands, which each caller fills in. An API object is cluster data
// by its type, unless the function or, for [Trace.Informed], its callers are seen to build or check it. In an error or a boolean,
// the kinds are those that decide whether it is nil or true.
//
// Values join node by node, by union. A test takes away the kinds that it rules out.
//
// To ask whether a value comes from the cluster, give [Trace.Value] to [Result.Kinds].
//
// # Why it ends
//
// Kinds are finite, and so are paths and trees:
//
//   - A node that holds a value and also a part of it, as p does after p = p.next, keeps the value.
//   - A recursion does not add the paths of a callee to those of its arguments,
//     and keeps only the root of a tree that it builds.
//   - A path through a tree has at most one step whose type can hold itself,
//     and what comes out of an interface has only the parts of its own type.
//   - An interface or func variable that changes holds no field inside one of the same name.
//
// A large summary has one path or part, with a fork, for those that differ only in their fields.
//
// # What it gives up
//
// All of that loses taint and adds none. So do these:
//
//   - A store is seen through the name that it uses, and through what that name
//     was last taken from, but not through other pointers.
//   - What a package keeps between calls is followed within that package, and
//     through one field, queue or variable.
//   - A number or a flag from an operand is not followed into a field, nor is a
//     pointer from one of the program's own objects to another.
//   - A package that does not import the API is given data only as text, as any,
//     as an error or in a flat struct.
//   - A callee that validates text on some path is taken to do so on all.
//   - A call that reads like an earlier one, whose result was validated, returns the same.
package taint
