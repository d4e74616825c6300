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
// # What it cannot see
//
//   - A retry in which the object is given to code that is out of sight and
//     returns an error or takes a context: that code may have read it again.
//   - A retry that only a dependency runs, unless retry-wrappers names it.
//   - A resourceVersion inside the bytes of a raw patch.
//   - A refresh that happens on some paths only: one is enough to pass.
package staleretry
