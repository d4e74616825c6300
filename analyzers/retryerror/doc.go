// Package retryerror reports retries that cannot fire, or whose failure cannot reach the caller.
//
// A retry cannot fire when
//
//   - the conflict is flattened before the retry sees it: by %v, by its text, by
//     an aggregate or by an error type without Unwrap, here or in a callee;
//   - the attempt swallows the write's error, or IsConflict is asked about another;
//   - a poll that means to go on returns the conflict, which stops it;
//   - the backoff has no Steps, so that not even the first attempt is made.
//
// Its failure is lost when
//
//   - running out of attempts returns nil or true, as it does when err is shadowed
//     or overwritten, also in a loop that retries only other errors;
//   - the result of the retry helper or of the recursive call is dropped.
//
// Test files are checked too.
//
// # Why it matters
//
// The code looks as if it handles conflicts, and does so in no test. On a busy
// cluster the first kind fails at the first rival write. The second is worse: the
// caller is told that the object was written, and never tries again.
//
// # Wrong
//
//	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
//		...
//		if _, err := api.Update(ctx, dep, metav1.UpdateOptions{}); err != nil {
//			return fmt.Errorf("pausing %s: %v", name, err)
//		}
//		return nil
//	})
//
// # Right
//
//	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
//		...
//		if _, err := api.Update(ctx, dep, metav1.UpdateOptions{}); err != nil {
//			return fmt.Errorf("pausing %s: %w", name, err)
//		}
//		return nil
//	})
//
// It is fine to check the retry's result and only log it, to format the error
// after the retry, and to test for a conflict and leave it to the next sync. A
// function with no error to return may say "_ =" to drop the result.
//
// # The fix
//
// A flattened error is wrapped, in every function between the write and the retry:
//
//	-return fmt.Errorf("pausing %s: %v", name, err)
//	+return fmt.Errorf("pausing %s: %w", name, err)
//
// Wrapping also shows other errors to whoever asks which error it is. Where a caller
// does, or the new error takes nothing from the old, only the conflict is let through.
// So it is on client-go 0.34 to 0.36, whose
// helpers take a wrapped cancellation for success, and before apimachinery 0.19.
//
//	+if apierrors.IsConflict(err) {
//	+	return err
//	+}
//	 return fmt.Errorf("pausing %s: %v", name, err)
//
// The other fixes are as small:
//
//   - IsConflict is asked about the write's error.
//   - A poll returns false, nil after a conflict.
//   - A read that overwrites the write's error gets a variable of its own.
//   - A shadowing := becomes =, or the last attempt's error is kept and returned.
//   - A function returns false, or a test sees the last write's error, when the attempts
//     run out. That is always unsafe: the code for a failure now runs in a new case.
//   - A dropped result or a swallowed error is returned, or else logged.
//     In a loop over a list or a map, the errors are collected for errors.Join,
//     so that the other items still get their turn.
//   - A backoff without Steps gets five, which is always unsafe: the attempt has never run.
//
// The fix is unsafe in these cases:
//
//	| Needs -unsafe-fixes when | Check that |
//	|---|---|
//	| the attempt does more than read, compute, log and make its write | that may be repeated |
//	| a failed attempt leaves something in a flag, a counter or a list | that may stay |
//	| code before the retry looks at an object of the kind that is written | what it found holds for a newer one too |
//	| work follows the last attempt of a loop, or code asks whether a poll timed out | that is right when conflicts use up the attempts |
//	| the attempt stops by a count of its own | the helper may go on from there |
//	| the error is assigned to _, may be a sentinel, or others than conflicts are swallowed too | it is not ignored on purpose |
//	| a new return skips work or other items, or a continue the rest of an item | they may be skipped |
//	| a caller drops the new error, acts on it, goes on after it, or skips work or an Unlock | that is right for this error too |
//	| a caller forgives a conflict, acts on it or retries it, and has so far got its text | that is right for this conflict too |
//	| the function or a caller has made another write by then, called code that is out of sight, or stored to lasting memory | that does no harm on the next try |
//	| a new return drops a result, or a conflict no longer gives the error that it did | no caller counts on that |
//	| the error can only be logged | that is enough |
//
// A retry is made to fire only if it has a limit and each attempt starts from a fresh
// read; otherwise the fix would trade this bug for another. There is no fix either
// where a return would skip a release, where a second attempt would add to a sum again, as
// with freed += n before the write, or where a caller asks for a sentinel that a conflict
// would no longer give.
//
// # What it cannot see
//
//   - What a library's function does with a conflict: one that takes an error and
//     returns one is taken to keep it.
//   - Whether a log line that only running out of attempts leads to admits the failure.
//     It is taken to, whatever its level and its words.
//   - That apimachinery before 0.19 does not see a conflict through %w.
//   - A flattened or swallowed error of a write that may carry no resourceVersion:
//     Create, Delete, Apply, or a patch without an optimistic lock.
package retryerror
