// Package cachemutation reports changes to an object that belongs to an informer's cache.
//
// Listers, stores and indexers return the cache's own objects, and handlers,
// filters, predicates, map funcs and index funcs are given them. The rule
// follows such an object through variables, fields, closures, helpers and your
// other packages to a write: an assignment, a delete, an in-place sort, an
// append to a shortened slice, a setter such as SetLabels or AddFinalizer, or a
// controller-runtime call that decodes the server's reply into it. It knows
// that a shallow copy still shares its maps, slices and pointers, and so does
// the result of a controller-runtime read with UnsafeDisableDeepCopy.
//
// There is one finding for each object, at the first write or at the call that
// hands the object over. If all callers of an unexported helper leave it a cached
// object and do no more with that, the one finding is in the helper. Test files
// are not checked.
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
// the package makes for itself is no informer's.
//
// # The fix
//
// The fix copies the object before the first write, or before the first alias
// of it is taken, so that the rest of the function sees the change as it did
// before. Where only a map or a slice of plain values is changed, it clones that.
//
// It is safe when the copy goes on to the API server, in that function or in a
// helper of its package. Otherwise it is unsafe, since other code may count on
// finding the change in the cache. It is also unsafe where it parts two names
// for the object that are compared with each other, as in "old := node".
//
// There is none when nothing goes on to look at the change, which was then made
// for the cache's other readers: use a transform function, or keep the state
// elsewhere. Nor is there one when the object is also reached by a way that the
// copy would leave behind, such as a field.
//
// # What it cannot see
//
//   - An object that goes from one package to another through a queue, a channel
//     or a map, or through a plain field that is also given other objects.
//   - Which item of a slice or a map is meant. If one is cached, all count as
//     cached, until one is replaced by a copy.
//   - UnsafeDisableDeepCopy that is set for a whole cache.
//   - Writes by reflection, in generated code, or in a dependency other than
//     the standard and Kubernetes libraries.
//   - A call through an interface or a func value, unless all the functions that
//     it may run change the object, or they are the entries of a table.
//   - An object that is stored deep in a linked list or a tree.
package cachemutation
