// Package staleretry reports retries that send the same resourceVersion again after a conflict.
//
// A retry is a loop, a goto, a recursion, a function given to
// retry.RetryOnConflict, retry.OnError or a poller of package wait, or your own
// wrapper around one of these. The rule follows the object from one attempt to
// the next, through helpers and your other packages, and reports when no path
// reads it again. That includes:
//
//   - a Get whose result is dropped, shadowed, about another object, or
//     overwritten with the old metadata;
//   - a patch with an optimistic lock whose base was taken before the retry;
//   - a raw patch or a delete precondition that holds an old resourceVersion;
//   - obj, err = Update(obj), which leaves an empty object after a failure;
//   - a retry that drops its Get and sends a literal with no resourceVersion,
//     which overwrites whatever is stored.
//
// Test files are checked too.
//
// # Why it matters
//
// The server refuses a write whose resourceVersion is not the stored one, and
// will refuse it just the same next time. Such a retry passes every test without
// a rival writer. On a busy cluster it sleeps through its backoff and then fails.
//
// # Wrong
//
//	dep, err := api.Get(ctx, name, metav1.GetOptions{})
//	if err != nil {
//		return err
//	}
//	dep.Spec.Paused = true
//	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
//		_, err := api.Update(ctx, dep, metav1.UpdateOptions{})
//		return err
//	})
//
// # Right
//
//	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
//		dep, err := api.Get(ctx, name, metav1.GetOptions{})
//		if err != nil {
//			return err
//		}
//		dep.Spec.Paused = true
//		_, err = api.Update(ctx, dep, metav1.UpdateOptions{})
//		return err
//	})
//
// An optimistic first try with a read after the conflict is right too, and so is
// a read from a lister or in a callee. Create, a patch without a resourceVersion,
// and a loop that leaves on conflict or moves on to another object are not reported.
//
// # The fix
//
// Every attempt becomes read, change, write, and your backoff stays. The statements
// that depend on the object's content move into the attempt, with their guards and
// log lines. A guard that skipped the code after the retry still does.
//
// A Get in the same function moves with them, unless its error gets special
// handling, the object is used later, the retry outlasts any error, or client-go is
// 0.34 to 0.36 and would report a cancelled read as success. Then the first attempt
// uses the object at hand, and later ones get it again and refuse a recreated object
// of the same name. A few statements that cannot move, such as a change in an outer
// block, are copied for those attempts. An attempt that already reads the object
// only has to keep it from the empty result of a failed write.
//
// The fix needs -unsafe-fixes when
//
//   - the object comes from the caller, a lister or a list: a caller's own changes
//     are lost on a conflict, and your role must allow get;
//   - a change calls a function that ctrlvet cannot look into, or takes a value from
//     another object of the same type;
//   - requests about the object lie between the read and a change of its status or
//     finalizers. They are not repeated, so the retry fails if the generation changes;
//   - a failed read has to end a loop that outlasts other errors.
//
// There is none when no change is in sight or a caller in the package changes the
// object too; when a change talks to a server, sets the resourceVersion, or reads
// what is changed or unlocked before the retry; and when the object is a literal,
// lives in a field, or is written twice.
//
// # What it cannot see
//
//   - A retry in which the object is given to code that is out of sight and
//     returns an error or takes a context: that code may have read it again.
//   - A retry that calls a func value which cannot be followed, such as the unlock
//     function that a helper returns: that too may have read the object.
//   - A retry that only a dependency runs, unless retry-wrappers names it.
//   - A resourceVersion that gets into a raw patch by comparing two objects.
//   - A refresh that happens on some paths only: one is enough to pass.
package staleretry
