package datapanic

// Why there is no fix.
const (
	otherPackage   = "only an importer shows that this code is given cluster data, and a fix cannot edit both packages; return an error here, and pass that up"
	crowded        = "the function has more findings than one fix covers; fix those above first"
	noRoom         = "there is no place for a check before this expression; take it out into a statement, and check that"
	jumpedOver     = "a goto would jump over the new variables; check the value before the goto"
	noVariant      = "the callee has no variant that returns an error; write one, or check the value before the call"
	letsSomePass   = "the callee lets some errors pass; test for those here, and return the others"
	noMessage      = "the call has no message that a fix could make an error of; return one that says what is wrong"
	deadCode       = "code follows the call, and has never run; decide whether it should, and return an error"
	resendsStale   = "a returned conflict would be retried with the same stale object; get it inside the retry, and return the error"
	notOnlyTombs   = "other objects can make this call fail too; unwrap the tombstone in the handler, and return the error here"
	ownTombstones  = "the handler has code of its own for tombstones, which a fix would cut off; make that cover this use"
	exposesHandler = "a filter that unwraps tombstones lets them through to a delete handler that does not expect them; unwrap them in both"
	inLiteral      = "the function literal returns no error; check the value before it, or log the error there and return"
	fixedSignature = "`%s` returns no error, and its signature is used out of sight; give it an error result, and pass that up"
	bareReturns    = "`%s` does not spell out what each return gives; give it an error result, and pass that up"
	tooDeep        = "the error would have to pass through too many functions; handle it in `%s`"
	noWayOut       = "this code can neither return an error nor skip the object; log the error, and choose what it should do then"
	skipsPause     = "to go on with the next round would skip the loop's pause; log the error, pause, and then go on"
	noBackoff      = "the queue would hand out the item again without a pause; put it back with AddRateLimited, and Forget it only on success"
	indexFunc      = "an index func's error is a panic too; log the error, and return no keys"
	callerCrashes  = "%s would crash on the new error; make that handle it, and return it here"
	callerDrops    = "%s would drop the new error; make that handle it, and return it here"
	keepsWaiting   = "a return would leave a WaitGroup waiting for a goroutine that never starts; check the value before the Add"
	skipsRelease   = "a return would skip `%s`, which runs only on some paths; defer it, and return the error"
	testWantsPanic = "%s expects a panic; return an error, and have the test expect that"
)

// What to check.
const (
	lastWords     = "check that nothing needs what `%s` does before it stops"
	onlyPanics    = "check that `%s` does no more than panic on an error"
	newSignature  = "check that no file outside this build calls a helper whose signature changes"
	runsEarlier   = "check that the expression may run before %s"
	objectSkipped = "check that the object may be skipped"
	workSkipped   = "check that %s may be skipped after a failure"
	staysChanged  = "check that the change to %s may stay after a failure, as no restart undoes it now"
	roundsSkipped = "check that one failure may end the loop, and skip what follows it"
	notRepeated   = "check that something repeats the failed request, as the restart did"
	likeEarlier   = "check that the function's way of reporting an earlier error suits this one"
	mistaken      = "check that %s does not take the new error for another"
	halfDone      = "check that what is changed before `%s` may be left half done"
)
