// Package staleretry reports retries that send the same resourceVersion again after a conflict.
//
// A retry is a loop, a goto, a recursion, a second write after a test for a
// conflict, or a function given to a retry helper: retry.RetryOnConflict,
// retry.OnError, a poller of package wait, Gomega's Eventually, a library such as
// cenkalti/backoff, or your own wrapper. The rule follows the object from one
// attempt to the next, through helpers and your other packages, and reports when
// no path reads it again. That includes:
//
//   - a Get whose result is dropped, shadowed, about another object, or
//     overwritten with the old metadata;
//   - a patch with an optimistic lock whose base was taken before the retry;
//   - a raw patch, a server-side apply or a delete precondition that holds an old resourceVersion;
//   - obj, err = Update(obj), which leaves an empty object after a failure;
//   - a retry that drops its Get and sends a literal with no resourceVersion.
//     That overwrites a ConfigMap, and is refused for a custom resource or a Lease.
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
// The read and the change move into the attempt, with the guards that look at the
// object. Your backoff stays.
//
//	-dep, err := api.Get(ctx, name, metav1.GetOptions{})
//	-if err != nil {
//	-	return err
//	-}
//	-dep.Spec.Paused = true
//	 return retry.RetryOnConflict(retry.DefaultRetry, func() error {
//	-	_, err := api.Update(ctx, dep, metav1.UpdateOptions{})
//	+	dep, err := api.Get(ctx, name, metav1.GetOptions{})
//	+	if err != nil {
//	+		return err
//	+	}
//	+	dep.Spec.Paused = true
//	+	_, err = api.Update(ctx, dep, metav1.UpdateOptions{})
//	 	return err
//	 })
//
// An attempt that has a read already uses that one. The first attempt keeps the
// object at hand, and a conflict leads to a new read, when the object comes from
// elsewhere, when the first try may come late or never, or when a failed read would
// end differently inside the retry.
//
// The guards are repeated after the new read, also those on the original of a DeepCopy, and
// on list.Items[i] before pod := &list.Items[i]. One that now fails ends the retry as it
// would have ended the function, or else with an error.
// An object that the function did not get by name must keep its UID. If the write has a
// branch for NotFound or the like, a new read that fails leaves the error to the next write.
//
//	 return retry.RetryOnConflict(retry.DefaultRetry, func() error {
//	+	dep.Spec.Paused = true
//	 	_, err := api.Update(ctx, dep, metav1.UpdateOptions{})
//	+	if apierrors.IsConflict(err) {
//	+		latest, getErr := api.Get(ctx, name, metav1.GetOptions{})
//	+		if getErr != nil {
//	+			return getErr
//	+		}
//	+		dep = latest
//	+	}
//	 	return err
//	 })
//
// The helpers of client-go 0.34 to 0.36 return nil when the first try times out or is
// cancelled. There the moved read passes such an error on as text, so that it still fails:
//
//	+if wait.Interrupted(err) {
//	+	err = fmt.Errorf("getting node: %v", err)
//	+}
//
// An object that is to replace the stored one, which the function gets only for its
// resourceVersion, takes that of the new read.
//
//	 wanted.ResourceVersion = stored.ResourceVersion
//	 return retry.RetryOnConflict(retry.DefaultRetry, func() error {
//	 	_, err := api.Update(ctx, wanted, metav1.UpdateOptions{})
//	+	if apierrors.IsConflict(err) {
//	+		latest, getErr := api.Get(ctx, wanted.Name, metav1.GetOptions{})
//	+		...
//	+		wanted.ResourceVersion = latest.ResourceVersion
//	+	}
//
// In Gomega's Eventually each attempt begins with the read, and asserts it as the
// attempt does its write.
//
//	-Expect(c.Get(ctx, key, job)).To(Succeed())
//	 Eventually(func(g Gomega) {
//	+	g.Expect(c.Get(ctx, key, job)).To(Succeed())
//	 	job.Spec.Suspend = new(true)
//	 	g.Expect(c.Update(ctx, job)).To(Succeed())
//	 }).Should(Succeed())
//
// The fix is safe if the function then does after a conflict what it would have done had
// the other writer come first. That is proved for a function that gets the object itself,
// and whose change and attempts only compute, log, read and pause. Anything else is unsafe:
//
//	| Needs -unsafe-fixes when | Check that |
//	|---|---|
//	| the object comes from the caller, a lister, a list or an earlier write | nothing has changed or tested it before, and your role may get it |
//	| a caller tests the object before it passes it in | what it found need not hold for a newer one |
//	| the change records an event, or it or the read calls code that is out of sight | that may be repeated |
//	| the getter stores to other memory, or the change builds on a map that the object only borrows | that may be repeated |
//	| the getter searches, has a fallback, or takes the name from the clock | it gives the same object each time |
//	| a request or unknown code uses the object before the retry | that need not be repeated |
//	| the change takes a value from an older copy, or one that unknown code may alter | the value still holds |
//	| the change builds on itself, as ++ does, and the retry outlasts other errors or makes a second write | it may count twice |
//	| the attempt reads by another name or client than the first read | it gets the same object |
//	| the attempt keeps what it read, or looks at it where the change has been made | it may see the change in place of what is stored |
//	| a deferred call uses the object, or later code does although the change may not be stored | it does not expect the change there |
//	| work lies between a guard and the retry | it does no harm if the guard fails after it |
//	| the attempt writes twice, records an event or calls code that is out of sight | that may be repeated for a newer object |
//	| a failed attempt leaves something in a flag, a counter or a list | that may stay |
//	| code after the retry sorts its errors, and a guard's has a kind | it may get that one too |
//	| a deferred call depends on how the function ends | it is right for a failed read too |
//	| the moved read's error gets wrapped or turned into text, or a log line follows it | that is no loss to a caller |
//	| on client-go 0.34 to 0.36, a caller asks which error the moved read has | it need not tell a timeout from other failures |
//	| other code calls the attempt's function too | that may get and change the object as well |
//	| the attempt changes the object after a conflict | the new read may lose that |
//	| the rounds of a loop around the retry share one read | nothing is left in the object from an earlier round |
//	| a guard that now fails leads to an action, or skips one | that is right for this error too |
//	| the change reads the generation, and other work is not redone | the status may claim a newer one |
//	| the read moves into Eventually | its failure may be retried, and need not fail the test at once |
//	| the whole status is carried over | nobody else writes it, and it may go to a newer version |
//	| the object replaces the stored one | it may overwrite what another writer has just stored |
//	| a literal is sent | the fields that it leaves out should keep their values |
//
// There is no fix when no change is in sight or a caller makes one too, or when the
// change writes to the cluster or to other memory, needs a lock, renames the object, is
// made in some rounds only, or sets the resourceVersion in any other way. Nor is there one when a guard cannot be
// repeated: the case of a switch around the retry, a loop's condition, or a test that is
// one with that of a read which cannot move. The finding then says why, and what to do
// by hand. A write of a custom resource's status is the exception: the new read gets
// all of that status.
//
// Nor is there a fix that would be wrong for certain:
//
//	| No fix when | Because |
//	|---|---|
//	| the change is ++, += or x = !x with no guard, and the retry goes on after a timeout | the write may have been stored, and would count twice |
//	| a caller returns unless a text is empty, and the change sets that text | it would overwrite what another writer has put there |
//
// # What it cannot see
//
//   - A retry that gives the object to code which is out of sight and returns an
//     error or takes a context: that code may have read it again.
//   - A library's retry helper whose name and signature do not show that it is
//     one, unless retry-wrappers names it.
//   - A refresh that happens on some paths only: one is enough to pass.
package staleretry
