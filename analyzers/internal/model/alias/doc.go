// Package alias finds the writes to memory that belongs to an informer's cache.
//
// # Values
//
// A place is a root and some steps from there. A root is a variable, an
// allocation, an operand, or a cached object. A value is the set of places that
// it may be a shallow copy of, and the fields that were set since:
//
//	cached, _ := lister.Get(name)     cached: {object}
//	pod := *cached                    pod: {object*}
//	pod.Labels = map[string]string{}  pod: {object*}, with Labels: {new}
//	pod.Annotations["a"] = "b"        writes object*.Annotations[]
//
// A write to a cached object is a [Mutation]. What a function does to its
// operands, and what its results share, is its summary. Only types that can be a
// part of an API object, or hold one, have values at all.
//
// A state also has facts about flags, errors, nil and an object's type, and the
// outcome of any test that the function repeats.
//
// An interface method or a func field that only importers fill is a hook. Where all its
// calls pass a cached object, a fact makes that an origin in what they put there.
//
// # Join
//
// Values join by union, and facts by intersection. A shared place that only one
// side has keeps that side's facts as its conditions, so it is gone again
// where a later test contradicts them:
//
//	if changes { pod = pod.DeepCopy() }
//	if changes { pod.Spec.NodeName = "" }
//
// # Why it ends
//
// A function has finitely many roots, and no path follows a recursive field twice:
// it ends in "anywhere beyond" instead. So does a path that grows in a loop or in
// a recursion. A recursion's summary is replaced only by a larger one. A large
// summary has one path, with forks, for those that differ only in their fields.
//
// # What it gives up
//
// Code that cannot be seen writes nothing and returns nothing shared. One place
// stands for all elements of a slice or a map: to store a copy in one replaces
// all, and a key that is no loop's picks a new one if there is any. What is stored
// deep in a list or a tree, or by a recursive call, is lost. So is a part of an
// object in a struct of a package that knows no API type. Two tests that read the
// same are taken to agree, whatever lies between them. Each of these hides a write
// rather than inventing one.
package alias
