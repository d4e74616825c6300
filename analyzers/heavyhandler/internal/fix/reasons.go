package fix

// Why there is no fix.
const (
	// Supplied is the reason for a value that makes another package's handler slow.
	Supplied = "other code may need this value as it is; give the handler a quick one of its own"

	otherPackage = "the handler is written in another package; move its work to a queue there"
	otherBuilds  = "the handlers are in files of different builds; give them a queue by hand, in a file that every build has"
	crowded      = "the file has more findings than one fix covers; fix those above first"
	tooLong      = "most of the handler depends on the work; have it enqueue a key, and move the rest to the worker"
	notBlocking  = "a queue would not make the work lighter; do it in the worker, or add an index"
	deferred     = "the work is deferred, or in a goroutine that the handler waits for; move it to a worker by hand"
	jumps        = "the handler has a goto, which cannot lead into or out of a queue's work; move the work to a worker by hand"
	redeclared   = "the work declares its own `%s`, and needs the handler's too; rename one, and run again"
	errorHanded  = "the work's error goes to a function that may act on it; move both to a worker by hand"
	otherCallers = "other code calls the handler and waits for its work; give the informer a function that only enqueues"
	tested       = "`%s` calls the handler and at once looks at the outcome, which a queue would delay; move the work to a function that the worker and the test call"
	answers      = "the %s's answer depends on the work; answer from the object or a cache, and do the work where the key is handled"
	holdsLock    = "the handler holds a lock during the work; move both to a worker by hand"
	onlyPause    = "a queue would only pause in the handler's place; enqueue a key with AddAfter"
	noGain       = "a queue could neither retry this work nor merge it, so events would wait as before; have the work return its error, and call it from a worker"
	awaitedState = "the handler's HasSynced tells that `%s` is filled in; move the work to a worker, and wait for that instead"
	outOfOrder   = "the work would overtake or trail what stays in the handlers; move both to one worker by hand"
	sharesState  = "the work shares `%s` with code that stays in the handlers; move both to one worker by hand"
)

// What to check.
const (
	cacheLags     = "check that the cache watches these objects and has synced by then, and that a copy which lags will do"
	sameNamespace = "check that the lister and the client are for the same namespace, if the kind has any"
	notInScheme   = "check that the manager's scheme has this kind, and that it may list and watch it"
	needsIndex    = "check that `%s` lists by no field that the cache has no index for"
	loggedAsDone  = "check that the log lines which follow do not say that the work is done"
	keysFollow    = "check that what is enqueued next may be handled before this key"
	workerDoes    = "check that the rest of what the worker does for a key is meant for this one too"
	cachedObject  = "check that the object which the worker finds in its cache will do in place of the event's"
	onceEach      = "check that nothing relies on `%s` changing once for each event, before the handler returns"
	reliesOnWork  = "check that %s in the handlers does not rely on the work being done"
	takenAsDone   = "check that nothing takes the handler's HasSynced to mean that the work is done"
	spacesOut     = "check that the pause is not there to space the events out"
	runsLater     = "check that the work may run later, when what the handler has tested may no longer hold"
	goesAhead     = "check that the rest of the handler may run before the work"
	neverEnds     = "check that its worker may live as long as the process"
	runsAgain     = "check that it may run again if it fails"
	replaced      = "check that newer work for an object may replace work that still waits"
	comesFirst    = "check that the reconcile may come before the work"
	sharedQueue   = "check that the whole process may share `%s`, or make that a field of the handler's owner"
)
