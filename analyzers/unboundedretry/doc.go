// Package unboundedretry reports conflict retries that nothing can end.
//
// It finds a conflict that is retried by a recursion (direct, mutual or through
// a closure), a for loop, a goto or a poller, where no attempt limit, deadline or
// cancellation lies on the way from one attempt to the next. A counter that is
// never spent, never tested, or skipped by conflicts is no limit. Nor is a context
// that is only handed on to API calls, unless the function gave it a deadline.
//
// Test files are checked too.
//
// # Why it matters
//
// An object that other writers keep changing, such as a Node or a Lease, holds
// the worker for as long as they do, and every other item waits. Without a pause
// the loop also hammers the API server, and a recursion grows its stack.
//
// # Wrong
//
//	for {
//		node, err := nodes.Get(ctx, name, metav1.GetOptions{})
//		if err != nil {
//			return err
//		}
//		node.Spec.Unschedulable = true
//		_, err = nodes.Update(ctx, node, metav1.UpdateOptions{})
//		if !apierrors.IsConflict(err) {
//			return err
//		}
//	}
//
// # Right
//
//	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
//		node, err := nodes.Get(ctx, name, metav1.GetOptions{})
//		if err != nil {
//			return err
//		}
//		node.Spec.Unschedulable = true
//		_, err = nodes.Update(ctx, node, metav1.UpdateOptions{})
//		return err
//	})
//
// Queue workers, requeues, periodic loops and polls that only read are not retries.
//
// # The fix
//
// The loop, goto, recursion or endless poller becomes retry.RetryOnConflict, or
// retry.OnError where other errors were retried too. A fixed pause becomes a
// backoff of five tries; otherwise one of client-go's defaults is used, and a pause
// that varies stays in the attempt. Results still reach the caller, and so does the
// last conflict. On client-go 0.34 to 0.36 the fix also keeps the attempt's own
// error, since the helper returns nil for a cancelled first try. A recursion that
// tests a budget gets to spend it instead.
//
// The fix needs -unsafe-fixes when running out of tries can only be logged or leaves
// work half done, the attempt has a second write, the recursion changes its
// arguments, or an error of your own making would now be retried.
//
// There is none for a mutual recursion, a defer or a goto out of the attempt, a
// lock that is released without defer, results without an error, a poller on
// client-go 0.34 to 0.36 or with a condition from elsewhere, a write in a function
// literal inside the loop, or a loop in which more than the kind of error decides
// whether to go on.
//
// # What it cannot see
//
//   - A loop that also goes round after a write that succeeded: it is taken for a
//     worker or a timer.
//   - Whether a limit is ever reached. Any exit that depends on a changing counter,
//     the clock, a channel or a call that is out of sight counts as one.
//   - A recursion in which each function has a write of its own.
package unboundedretry
