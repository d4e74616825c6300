// Package unboundedretry reports conflict retries that nothing can end.
//
// It finds a conflict that is retried by a recursion (direct, mutual, or through
// a closure or time.AfterFunc), a for loop, a goto or a poller, where no attempt
// limit, deadline or cancellation lies on the way from one attempt to the next.
//
// A counter that is never spent, never tested, or skipped by conflicts is no limit.
// Nor is a context that is only handed on to API calls, unless the function gave it
// a deadline. An endless loop around a bounded retry is reported, and so is a call
// that gives context.Background() to a helper which polls until its context ends.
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
// A loop, goto or recursion that retries just the conflict of one write becomes
// retry.RetryOnConflict. A fixed pause becomes its backoff.
//
//	-for {
//	+return retry.RetryOnConflict(retry.DefaultRetry, func() error {
//	 	...
//	 	_, err = nodes.Update(ctx, node, metav1.UpdateOptions{})
//	-	if !apierrors.IsConflict(err) {
//	-		return err
//	-	}
//	-}
//	+	return err
//	+})
//
// One that retries other kinds of error too becomes retry.OnError.
//
//	+retriable := func(err error) bool {
//	+	return apierrors.IsConflict(err) || apierrors.IsTooManyRequests(err)
//	+}
//	+return retry.OnError(retry.DefaultRetry, retriable, func() error {
//
// Any other keeps its shape, and treats the fifth conflict like any other error: one
// that returns what it wrote, makes another write, cleans up after an error or pauses
// longer each time; a loop that logs or wraps other errors; and a goto with work after
// it. So does each on client-go 0.34 to 0.36, whose helpers return nil when the first
// try times out or is cancelled.
//
//	-for {
//	+for attempt := 1; ; attempt++ {
//	 	...
//	-	if !apierrors.IsConflict(err) {
//	+	if !apierrors.IsConflict(err) || attempt >= 5 {
//	 		return nil, err
//	 	}
//	 }
//
// A recursion with a defer, or with work after the call, counts in a parameter.
//
//	 func save(ctx context.Context, name string) error {
//	+	return trySave(ctx, name, 1)
//	+}
//	+
//	+func trySave(ctx context.Context, name string, attempt int) error {
//	 	...
//	-	if apierrors.IsConflict(err) {
//	-		err = save(ctx, name)
//	+	if apierrors.IsConflict(err) && attempt < 5 {
//	+		err = trySave(ctx, name, attempt+1)
//	 	}
//
// A recursion that tests a budget, and has no other use for that number, gets to spend
// it. A poller gets a timeout. A helper that polls in another file gets the caller's
// context instead.
//
//	| Needs -unsafe-fixes when | Check that |
//	|---|---|
//	| the retry pauses, polls or outlasts other errors | it is not meant to wait something out |
//	| a round may go on without getting to the write | it may count as an attempt |
//	| a conflict starts a list of items again | the limit is enough for all of them together |
//	| only the way of a conflict does some work, such as giving back a lock | the last conflict may skip that |
//	| other errors are marked, here or in a caller: by a sentinel, a type, a flag or as terminal | the mark fits the last conflict |
//	| a recursion that becomes a loop drops the result of its call, or changes it | that result may be returned as it is |
//	| a spent budget may end without an error | the write may be given up in that way |
//	| an error leads to an action or an exit, here, in a deferred call or in a caller | the last conflict may do so too |
//	| the function does not return other errors, but logs or keeps them | that is enough for the last conflict |
//	| a caller drops the error, only logs it, or goes on after it | the write may be given up |
//	| the function or a caller has made another write by then, called code that is out of sight, or stored to lasting memory | that does no harm on the next try |
//	| a caller forgives a conflict, acts on it or retries it | that is right for this conflict too |
//
// There is no fix for a mutual recursion, or where the function cannot report the
// last conflict. The finding then says why.
//
// # What it cannot see
//
//   - A loop that also goes round after a write that succeeded: it is taken for a
//     worker or a timer, unless it has an index that only a conflict leaves as it is.
//   - Whether a limit is ever reached. Any exit that depends on a changing counter,
//     the clock, a channel or a call that is out of sight counts as one.
package unboundedretry
