package bound

// Why there is no fix.
const (
	noAttempt   = "the retry goes through several functions; put its read, change and write into one retry.RetryOnConflict"
	notByError  = "another result than the write's error makes the retry go on; count the attempts where that is tested, and report the last one"
	noError     = "the function cannot report that the attempts ran out; give it an error result, and limit them"
	errorLost   = "the retry drops other errors, and would drop the last conflict too; return its error, and limit the attempts"
	keepsLock   = "giving up would skip a release; release by defer, and limit the attempts"
	noTailCall  = "the function has work left after calling itself; turn it into a loop with a limit"
	noContext   = "no context here can end the poll; pass one with a deadline"
	unknownPoll = "this kind of retry is limited by its options; give it a limit or a deadline"
)

// What to check.
const (
	idleRounds   = "check that a round which does not get to the write may count as an attempt"
	ownPace      = "check that a few attempts are enough, as %s may be there to wait something out"
	outlasts     = "check that a few attempts are enough, as the retry also outlasts other errors"
	leadsTo      = "check that the last conflict may lead to %s"
	lastSkips    = "check that the last conflict may skip %s"
	sharedLimit  = "check that a few attempts are enough for all items of the loop together"
	laterResult  = "check that %s may return the result of a later attempt as it is"
	spentQuietly = "check that %s may return no error when its budget is spent"
	onlyLogged   = "check that it is enough for %s to log the last conflict"
	likeOthers   = "check that %s may treat the last conflict as it does other errors"
	mistaken     = "check that what %s does about a conflict is right for the last one of this retry"
	timesOut     = "check that the poll may give up after %s"
	cancelled    = "check that the write may be given up when `%s` ends"
)
