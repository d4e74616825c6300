// Package lostupdate reports retries that succeed and lose a write.
//
// After a conflict, the next attempt
//
//   - puts a fresh resourceVersion on an object that was read earlier, or clears it;
//   - reads the object again and does not redo the change, or redoes only part of it; or
//   - replaces a map or a list of the fresh object by one derived from the old.
//
// A single second write after a conflict counts as a retry here. Test files are
// checked too.
//
// # Why it matters
//
// The conflict said that somebody else had changed the object. These retries
// silence it without taking that change in, or without keeping their own. No
// error is ever logged: a finalizer comes back, or an annotation disappears.
//
// # Wrong
//
//	roster.Data[member] = "joined"
//	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
//		live, err := api.Get(ctx, roster.Name, metav1.GetOptions{})
//		if err != nil {
//			return err
//		}
//		roster.ResourceVersion = live.ResourceVersion
//		_, err = api.Update(ctx, roster, metav1.UpdateOptions{})
//		return err
//	})
//
// # Right
//
//	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
//		live, err := api.Get(ctx, roster.Name, metav1.GetOptions{})
//		if err != nil {
//			return err
//		}
//		live.Data[member] = "joined"
//		_, err = api.Update(ctx, live, metav1.UpdateOptions{})
//		return err
//	})
//
// A controller may put the status or spec that it computed on a fresh object, and
// a fresh resourceVersion on an object that it built wholly from desired state or
// was given as such. It may replace a map that it has found unchanged since the
// earlier read. A test may replace a field of its own object.
//
// # The fix
//
// The change moves to after the read, with the variables that were derived from the
// old object, and what was read is sent. Before a single second write the change is
// repeated.
//
//	-roster.Data[member] = "joined"
//	 return retry.RetryOnConflict(retry.DefaultRetry, func() error {
//	 	live, err := api.Get(ctx, name, metav1.GetOptions{})
//	 	if err != nil {
//	 		return err
//	 	}
//	-	roster.ResourceVersion = live.ResourceVersion
//	-	_, err = api.Update(ctx, roster, metav1.UpdateOptions{})
//	+	live.Data[member] = "joined"
//	+	_, err = api.Update(ctx, live, metav1.UpdateOptions{})
//	 	return err
//	 })
//
// Where the caller's object was sent, the new one must have its UID.
//
//	| Needs -unsafe-fixes when | Check that |
//	|---|---|
//	| the old object comes from the caller, a lister or a list | nothing has changed or tested it before |
//	| the attempt clears the resourceVersion, and no longer will | it is not meant to overwrite other writers |
//	| it does, and the function returns no error | the change may go to a new object of the same name |
//	| the change reads the generation, and other work is not redone | the status may claim a newer one |
//	| other code holds the old object | it does not expect the change there |
//	| a write or unknown code lies between the first read and the retry | the old content is not meant to undo that |
//	| a caller tests the object before it passes it in | what it found need not hold for a newer one |
//	| the change records an event, or calls code that is out of sight | that may be repeated |
//	| the change builds on itself, as ++ does, and the retry outlasts other errors or makes a second write | it may count twice |
//	| the first read goes through a function that the attempt does not use | that neither changes nor tests the object |
//	| the attempt reads by another name than the first read | it gets the same object |
//	| the attempt keeps what it read, or looks at it where the change has been made | it may see the change in place of what is stored |
//	| the attempt took only some of the parts that are changed | the others are meant to be sent too |
//	| the rounds of a loop around the retry share one read | nothing is left in the object from an earlier round |
//	| work follows a guard, or a failed attempt does more than compute, log, read and pause | it is right for a newer object too |
//	| later code or a deferred call looks at the object or at how the retry ended | it does not expect the change there |
//
// There is no fix when the change is out of sight, or it or a guard cannot be repeated, as
// for staleretry, when a guard would take the change for what is stored, or when the
// resourceVersion is cleared outside the attempt or before a single second write. The finding then says why.
//
// # What it cannot see
//
//   - Whether a parameter was read or built, unless a caller shows it, or the
//     function edits its content or first sends it as it is.
//   - A list that a merge patch replaces: there is no conflict, so no retry.
package lostupdate
