// Package cachemutation reports changes to an object that belongs to an informer's cache.
//
// Listers, stores and indexers return the cache's own objects, and handlers,
// filters, predicates, map funcs and index funcs are given them. The rule
// follows such an object through variables, fields, closures, helpers, queues,
// channels and your other packages to a write: an assignment, a delete, an
// in-place sort, an append to a shortened slice, a setter such as SetLabels or
// AddFinalizer, or a controller-runtime call that decodes the server's reply
// into it. It knows that a shallow copy still shares its maps, slices and
// pointers, and so does the result of a controller-runtime read with
// UnsafeDisableDeepCopy.
//
// A plugin or a hook that another of your packages calls is checked like a
// handler, if all those calls give it a cached object.
//
// One copy fixes all that a function writes to an object, so that is one finding,
// at the first write or at the call that hands the object over. An ignore comment
// there covers them all. A baseline records each part that is written, so a write
// to another part is new. If all callers of an unexported helper leave it a cached
// object and do no more with that, the finding is in the helper. Test files are
// not checked.
//
// # Why it matters
//
// Every controller in the process reads the same object, without a lock. A
// write to one of its maps can end the process with "concurrent map read and
// map write". And if the update then fails, the cache keeps a state that the
// server never had: the next sync finds its work already done and never tries
// again.
//
// # Wrong
//
//	node, err := c.nodes.Get(name)
//	if err != nil {
//		return err
//	}
//	node.Spec.Unschedulable = true
//	_, err = c.client.CoreV1().Nodes().Update(ctx, node, metav1.UpdateOptions{})
//
// # Right
//
//	node, err := c.nodes.Get(name)
//	if err != nil {
//		return err
//	}
//	node = node.DeepCopy()
//	node.Spec.Unschedulable = true
//	_, err = c.client.CoreV1().Nodes().Update(ctx, node, metav1.UpdateOptions{})
//
// A transform function may change its argument, the slice that List returns may
// be sorted, and controller-runtime's Get and List return copies. A store that
// the package makes for itself is no informer's. A write that cannot run is not
// reported, such as one that fills in the replicas which the server has defaulted,
// or one for an object that has no resourceVersion yet.
//
// # The fix
//
// The fix copies the object before the first write, or before the first alias
// of it is taken, as by a defer, so that the rest of the function sees the change as it did.
// Where only a map or a slice of plain values is changed, it clones that.
//
//	 if node.Spec.Unschedulable {
//	 	return nil
//	 }
//	+node = node.DeepCopy()
//	 node.Spec.Unschedulable = true
//
// It is safe if the copy goes to the API server, and nothing that runs afterwards
// can look at the object by another name.
//
//	| Needs -unsafe-fixes when | Check that |
//	|---|---|
//	| the copy is not sent to the API server after its last change, by a request that stores that part, on every path but one that returns an error or finds no change | no other reader of the cache needs the change |
//	| it is returned, stored, or handed to code out of sight | that code does not take it for the cache's object |
//	| the function or a caller goes on to use another object of that kind or a part of one, a search of the cache, or code out of sight, also in a defer or a loop's next round | this does not count on seeing the change |
//	| a loop takes it from objects that were read before, as by a key, or it or a poll reads the same key again | no later round takes the same one |
//	| it is compared with a second name for it, as after "old := node" | that name is meant to keep the old state |
//
// There is no fix where a copy is known to break something: the pointer is
// compared or is a map's key, another name is to see the change, or the change
// is made only for a worker or another reader of the cache. Nor is there one in
// a plugin, whose caller may count on the change, or where a test of the package looks
// for the change in an object that it has handed over. The finding then says why.
//
// # What it cannot see
//
// The rule is silent where it is chosen at run time whether a write meets a cached object:
//
//   - which object a field or a key gives, where copies or new objects are stored too;
//   - which function a field or a variable holds, unless all of them write, or they are the entries of a table;
//   - whether an object that is never asserted to a type is an Unstructured, whose
//     GetLabels returns a copy, in a package that handles such.
//
// It does not look at
//
//   - what another package leaves in a queue or a map, or sets up, as with UnsafeDisableDeepCopy for a whole cache;
//   - an object in a context's value, or deep in a linked list or a tree;
//   - writes by reflection, in generated code, or in a dependency other than the standard and Kubernetes libraries.
package cachemutation
