package requeue

// Why there is no fix.
const (
	otherPackage   = "the code to change is in another package; change it there"
	bareReturn     = "the return does not spell its results; leave the requeue out where the error is set"
	sharedReturn   = "other errors take the same return; test for NotFound right after the Get"
	hiddenNotFound = "the returned error hides the NotFound; test for it right after the Get"
	splitByHand    = "what follows the wait must run in a later reconcile; note the progress in the object, and return RequeueAfter"

	testWantsResult   = "%s expects the requeue beside an error; return one or the other, and change the test"
	testWantsNotFound = "%s expects the NotFound; return client.IgnoreNotFound(err), and change the test"
	testWantsNumber   = "%s expects the number as it is; give it a unit here and in the test"
	testWantsRequeue  = "%s expects Requeue; return the pause as RequeueAfter, and change the test"
)

// What to check.
const (
	leftOut         = "check that %s may be left out"
	priority        = "check that the Result has no Priority, which does count beside an error"
	resultUsed      = "check that no caller, decorator or deferred call uses the Result beside an error"
	resultCounts    = "check that the Result, which counts once the error is nil, asks for no requeue"
	otherNotFound   = "check that a NotFound from this call is always about the request's own object"
	mayAppear       = "check that the object is gone for good, and not one that is yet to appear"
	staysPositive   = "check that the delay stays above zero, or else no requeue follows"
	nilErrorUsed    = "check that no caller, decorator or deferred call takes a nil error to mean that the object exists"
	notRetried      = "check that %s need not be repeated for a deleted object"
	unitMeant       = "check that %s are meant"
	scaledElsewhere = "check that nothing else that uses this value gives it a unit"
	comesSooner     = "check that an event may bring the next reconcile before the delay is over"
)
