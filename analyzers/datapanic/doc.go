// Package datapanic reports panics and exits that cluster data can set off in long-running code.
//
// It finds a panic, a Fatal or an os.Exit that depends on an API object or on
// the error of a request; a Must or OrDie function, a library's or your own,
// that is given such data; and an unchecked type assertion on a tombstone, a
// watch event, an API error or unstructured content. It follows the data
// through variables, fields, closures, iterators, callees and your other packages.
//
// It is silent on start-up code, on a panic that guards the program's own
// state, on operands that cannot be malformed or were checked before, and on
// assertions that cannot fail, as in an add or update handler.
//
// # Why it matters
//
// Whoever can write one object can then stop the controller for all of them.
// The object is still there after the restart, so the process crash-loops until
// somebody edits it. controller-runtime recovers a panic in Reconcile and in a
// webhook, which then fail for that object alone; it does not recover one in a
// map func, a predicate or a goroutine, and nothing recovers a Fatal. The
// message says which applies.
//
// # Wrong
//
//	size := resource.MustParse(db.Spec.Size)
//
//	DeleteFunc: func(obj any) {
//		pod := obj.(*corev1.Pod)
//		queue.Add(pod.Spec.NodeName)
//	},
//
// # Right
//
//	size, err := resource.ParseQuantity(db.Spec.Size)
//	if err != nil {
//		return ctrl.Result{}, fmt.Errorf("invalid db.Spec.Size: %w", err)
//	}
//
//	DeleteFunc: func(obj any) {
//		if tombstone, ok := obj.(cache.DeletedFinalStateUnknown); ok {
//			obj = tombstone.Obj
//		}
//		pod, ok := obj.(*corev1.Pod)
//		if !ok {
//			utilruntime.HandleError(fmt.Errorf("obj is %T, not *corev1.Pod", obj))
//			return
//		}
//		queue.Add(pod.Spec.NodeName)
//	},
//
// # The fix
//
// The crash becomes an error. A Must call is replaced by its checked twin, an
// assertion gains its comma-ok, and a panic or a Fatal becomes a return of what
// it said. A delete handler or a filter first unwraps the tombstone, so that the
// delete is still handled. No zero value ever stands in for the bad one.
//
// The fix is safe where the function already returns an error, and in an
// informer's handler or filter, which logs the error and returns. It needs
// -unsafe-fixes where it
//
//   - gives an unexported helper, whose callers are all in the file, an error result;
//   - makes a queue worker requeue its item, or a webhook or HTTP handler reply with status 500;
//   - logs and skips the object in a map func, a periodic function or a loop that
//     runs as long as the process, where a return would stop the other objects too;
//   - logs a failed request in a handler, which nothing retries;
//   - returns between two steps that act on the same thing, or on the cluster;
//   - releases a lock, evaluates something ahead of another call, or takes your
//     own MustX for X without its error.
//
// There is none if an exported function would need an error result, if a caller
// drops the error or crashes on it, in a predicate, in an index func, whose error
// is a panic too, where a loop or a queue would try again without a pause, or where
// the return would skip a release other than a plain Unlock.
//
// # What it cannot see
//
//   - Nil pointers and indexes out of range.
//   - Data that goes through a queue, into a map of structs that outlives the
//     call, or to a function that only an importer wires in.
//   - An assertion on an object that was decoded from a manifest.
//   - A Fatal on a failed request or on meta.Accessor, unless a Reconcile, handler,
//     webhook, worker or endless loop is seen to reach it: at start-up that is
//     the right thing to do.
//   - Validation by a webhook or a schema, except kubebuilder's Enum marker.
//     Ignore such a finding, and give the validation as the reason.
//   - Whether an exported function without callers runs in a controller at all.
//     It assumes so, except under directories such as test, e2e, fake, examples and hack.
//
// It tells up to 64 fields and keys of one value apart; beyond that, cluster
// data in one counts for all.
package datapanic
