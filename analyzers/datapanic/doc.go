// Package datapanic reports panics and exits that cluster data can set off in long-running code.
//
// It finds a panic, a Fatal or an os.Exit that depends on an API object or on
// the error of a request; a Must or OrDie function, a library's or your own,
// that is given such data; and an unchecked type assertion on a tombstone, a
// watch event, an API error or unstructured content. It follows the data
// through variables, fields, closures, callees and your other packages.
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
// TODO
//
// # What it cannot see
//
// TODO
package datapanic
