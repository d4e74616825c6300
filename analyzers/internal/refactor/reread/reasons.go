package reread

// Why there is no fix.
const (
	noAttempt      = "the retry and its write lie in different functions; get and change the object inside the attempt"
	noVariable     = "the object that is sent has no variable of its own here; get and change it inside the attempt"
	readOutOfSight = "the read of `%s` is not in this function; make the change after that read"
	madeInside     = "`%s` is made in the attempt from something older; make it from what the attempt reads"
	noReader       = "no client here can get `%s`; pass in a function that reads it, and call that in each attempt"
	noChange       = "no change to `%s` is in sight; pass the change in as a function, and apply it to each object that is read"
	callerChanges  = "`%s` changes `%s` before the call; pass that change in as a function, and apply it to each object that is read"
	versionSet     = "the resourceVersion of `%s` is set by hand; get the object in each attempt, and copy only your own fields to it"
	notRepeatable  = "%s must not be repeated; do it once, and apply its result inside the attempt"
	operandChanges = "%s changes after it has gone into `%s`; keep that value, and apply it inside the attempt"
	changeLocked   = "`%s` is changed under a lock that the attempt does not hold; take the lock inside the attempt"
	usedOnTheWay   = "code on the way to the retry uses `%s`, and cannot be repeated as it stands; move it into the attempt, after a new read"
	workInBetween  = "%s uses `%s` between its changes; split the retry there"
	otherBase      = "the write uses both %s and `%s`; derive the two from the one object that each attempt reads"
	noPlace        = "a conflict has no single way to the next attempt; get `%s` at the top of each attempt"
	noWayOut       = "an error cannot end this retry; get `%s` in each attempt, and decide what a failure should do"
	readUnchecked  = "the attempt goes on when its read of `%s` fails; return that error, and send the object that was read"
	readMisses     = "what the attempt reads does not get into `%s`; read into that object, and keep its resourceVersion"
	changeTwice    = "an attempt could make its change to `%s` twice; get the object at the top of each attempt"
	entangled      = "the variables of the change to `%s` cannot be kept apart from the retry's; move the change into the attempt by hand"
)

// What to check.
const (
	unseenChanges       = "check that nothing changes `%s` before this point, as the new read would lose that"
	readDoesMore        = "check that the function which first gets `%s` neither changes nor tests it, as the attempt reads without that"
	earlierRounds       = "check that a new read of `%s` may take the place of what earlier rounds of the loop have left in it"
	changeAfterConflict = "check that the change to `%s` after a conflict may be lost to the new read"
	namesake            = "check that the change may go to a new object with the name of `%s`"
	newGeneration       = "check that `%s` may claim a generation that the work before the retry has not seen"
	ownStatus           = "check that nobody else writes the status of `%s`, and that it may go to a newer version"
	overwrites          = "check that `%s` may overwrite what another writer has just stored"
	newRead             = "check that your role may get `%s`"
	readRetried         = "check that a failed read of `%s` may be retried, and need not fail the test at once"
	repeated            = "check that %s may be repeated"
	notRepeated         = "check that %s need not be repeated for a newer `%s`"
	restores            = "check that the old `%s` is not meant to undo %s"
	operandMayAlter     = "check that %s stays the same between attempts"
	olderCopy           = "check that what is taken from `%s` is not out of date after a conflict"
	lostReply           = "check that the change may be made twice, as an attempt that fails may have stored it"
	failureActs         = "check that a failed read or check may lead to %s"
	failureSkips        = "check that a failed read or check may skip %s"
	noLongerChanged     = "check that no later code expects the change in `%s`"
	literalFields       = "check that the fields which the literal `%s` leaves out are meant to keep their stored values"
)
