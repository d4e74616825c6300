package retryerror

// Why there is no fix.
const (
	otherPackage  = "the error is lost in another package; return it from there"
	unknownShape  = "the write's error is not at hand where it is lost; keep it in a variable, and return it"
	notAStatement = "the retry does not stand as a plain statement with one result; keep its error, and return or log it"
	noWrapping    = "the new error is not one that %w can fix, nor returned at once; return a conflict as it is before you make that error"
	noAttempt     = "the retry is out of sight, so it is not known what it would repeat; check that, and return the conflict to it"
	wouldNotEnd   = "the retry would have no limit once it fires; limit it, and let it see the conflict"
	wouldBeStale  = "the retry would send the old content of `%s` once it fires; get and change it in each attempt, and let the retry see the conflict"
	countsTwice   = "a second attempt would add to %s again; add to it once the write has succeeded, and let the retry see the conflict"
	sentinelLost  = "a caller asks for `%s`, and would get a conflict in its place; return the write's error to the retry, and turn it into that error after the retry"
	noError       = "the function has no error to return; give it one, and return the last attempt's"
	keepsLock     = "returning the error would skip a release; release by defer, and return it"
)

// What to check.
const (
	repeated      = "check that %s may be repeated after a conflict"
	decidedBefore = "check that what is decided on `%s` before the retry holds for a newer one too"
	leftOver      = "check that %s may keep what a failed attempt has left in it"
	neverRan      = "check that the attempt works, as it has never run"
	ignored       = "check that the error is not ignored on purpose"
	callerSkips   = "check that a caller may skip %s after the new error"
	restSkipped   = "check that %s may be skipped for an item that has failed"
	onlyLogged    = "check that it is enough to log the failure"
	otherCaller   = "check that %s may now see a conflict from `%s`"
	mistaken      = "check that what %s does about a conflict is right for the last one of this retry"
	nowFails      = "check that the code for a failure is also right when the attempts run out"
	goesOn        = "check that the retry may go on from here, as the conflict now asks for another attempt"
	resultLost    = "check that the caller may go without `%s` after a failure"
	losesKind     = "check that no caller counts on `%s` after a conflict"
	otherEnd      = "check that the loop has failed whenever it ends after an error"
)
