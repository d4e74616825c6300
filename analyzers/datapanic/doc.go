// Package datapanic reports panics and exits that cluster data can set off in long-running code.
//
// It finds
//
//   - a panic, a Fatal or an os.Exit that depends on an API object or on the error of a request;
//   - a Must or OrDie function, a library's or your own, that is given such data;
//   - an unchecked type assertion on a tombstone, a watch event, an API error or unstructured content.
//
// It follows the data field by field, through closures, callees and your other
// packages, and through the queues, channels and maps of one package. It reports
// the line that must change, with the calls that lead there as related places.
//
// It is silent on start-up code and test doubles, under a recover, on a panic
// that guards the program's own state, and on data that cannot be malformed:
// because the function or its callers have checked it, or a kubebuilder marker
// (Enum, Pattern, Format, a validation rule) has the API server do so.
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
// # The fix
//
// The crash becomes an error. No zero value ever stands in for the bad one.
//
//	-size := resource.MustParse(db.Spec.Size)
//	+size, err := resource.ParseQuantity(db.Spec.Size)
//	+if err != nil {
//	+	return ctrl.Result{}, fmt.Errorf("invalid db.Spec.Size: %w", err)
//	+}
//
//	 DeleteFunc: func(obj any) {
//	-	pod := obj.(*corev1.Pod)
//	+	if tombstone, ok := obj.(cache.DeletedFinalStateUnknown); ok {
//	+		obj = tombstone.Obj
//	+	}
//	+	pod, ok := obj.(*corev1.Pod)
//	+	if !ok {
//	+		utilruntime.HandleError(fmt.Errorf("obj is %T, not *corev1.Pod", obj))
//	+		return
//	+	}
//	 	queue.Add(pod.Spec.NodeName)
//	 },
//
// An unexported helper gains an error result and loses the "must" in its name,
// and its callers in the package pass the error up; a test fails on it. A loop that
// logs other errors and goes on does so with this one. A worker requeues its item.
// If Reconcile
// cannot get its own object, it returns client.IgnoreNotFound(err).
//
//	| The fix is unsafe when | Check that |
//	|---|---|
//	| the return skips a store, an unknown call or the other rounds of a loop | that work may be skipped |
//	| the function or a caller has changed the program's state by then, or has run code out of sight | that may stay, as no restart undoes it |
//	| an exit has so far cut off a deferred call that does more than log, read or release | it may run after a failure |
//	| the check moves ahead of other calls, and either has an effect | their order does not matter |
//	| only one kind of error leads to an exit | the restart is not its cure |
//	| the function has never returned an error, and a caller would skip a release or other items | they may be skipped |
//	| a tombstone is also given to other code, and does not always crash | that code does not need it |
//	| a caller goes on, or acts, after an error | it may do so after this one |
//	| a caller returns a result or another error in its place, or is code out of sight | it may go on without the value |
//	| the error would end a worker, or a loop or a poll that serves other objects | that may end, as no restart follows |
//	| a filter drops the object, or an update handler fails on the old one | the handler may see a delete, or miss the correction |
//	| a failed request is only logged | something repeats it, as the restart did |
//	| a lock is released on the way out | what it guards may be left half done |
//	| a helper's signature changes | no file outside the build calls it |
//	| a worker, a map func or a loop goes on with the next object | this one may be skipped |
//	| your own Must function or Fatal is no longer called | it did no more than crash |
//
// There is no fix if an exported function would need an error result, or if a
// caller or a deferred call would drop the error or crash on it, or if a test expects
// the panic. The finding then says what to do by hand. A function gets at most 20 fixes at a time.
//
// # Strict mode
//
// With -datapanic.strict, or "datapanic: {strict: true}" in the settings, it also reports
//
//   - a crash on the status of your own kinds, which your program writes itself;
//   - a panic under a plain test of a built-in field, such as a pod's containers;
//   - a watchdog: a periodic exit on a read whose reply is dropped, or after several failures;
//
// and, where no Reconcile, handler, webhook, worker or endless loop is seen to lead there,
//
//   - a panic in a function that is given no object, unless it takes a context and a name and returns an error;
//   - a panic on a built-in field that does not parse;
//   - an assertion on the type of an unstructured value that is there, which its kind's schema may guarantee.
//
// # What it cannot see
//
//   - Nil pointers and indexes out of range.
//   - Data in a context's value, or that another package has left in a queue or a map.
//   - Validation by a webhook, by a package that imports this one, or by a schema
//     that is not made from markers. Ignore such a finding, and give the validation
//     as the reason.
//   - A check that a filter makes of a list's elements, or whose verdict is a string.
//   - Whether an exported function without callers runs in a controller at all. It
//     assumes so for data but not for a failed request, and not under directories
//     such as test, e2e, fake, examples and hack.
package datapanic
