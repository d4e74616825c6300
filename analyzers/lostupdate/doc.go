// Package lostupdate reports retries that succeed and lose a write.
//
// After a conflict, the next attempt
//
//   - puts a fresh resourceVersion on an object that was read earlier, or clears it;
//   - reads the object again and does not redo the change; or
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
// a fresh resourceVersion on an object that it built wholly from desired state.
//
// # The fix
//
// The change moves to below the read, with the locals that were derived from the
// old object. A copied resourceVersion is deleted, and the attempt is then mended
// as for staleretry. Before a single second write the change is repeated.
//
// The fix is safe when the function gets the object itself. It needs -unsafe-fixes
// when the object comes from the caller, whose own changes would no longer be sent
// after a conflict; a recreated object of the same name is then refused. So it does
// when the change would no longer show in an object that the caller holds, or calls
// a function that ctrlvet cannot look into.
//
// There is none when the change is out of sight or cannot be repeated, when the
// resourceVersion was cleared, or when an attempt that follows a failed read or
// write could take its own unsent change for stored, or make it twice.
//
// # What it cannot see
//
//   - A change that is redone only in part: any change to the fresh object passes.
//   - Whether a parameter was read or built, unless its direct caller shows it, or
//     the function edits its content or first sends it as it is.
//   - A list that a merge patch replaces: there is no conflict, so no retry.
package lostupdate
