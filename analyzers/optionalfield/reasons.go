package optionalfield

// Why there is no fix.
const (
	otherPackage = "the use lies in another package; check the value there, or before the call"
	repeats      = "a check would repeat %s; keep the value in a variable, and check that"
	twoParts     = "the map lies in a part that may be absent too, and that a fix cannot make; check that by hand"
	conditional  = "the value is used only after another part of its statement; add the check there by hand"
	keepsLock    = "leaving here would skip a release; release by defer, and add the check"
	lostStore    = "a map that is made here would not reach the object, so the store would be lost; make it in the object"
	testPanics   = "%s expects a panic; add the check, and change the test"
)

// What to check.
const (
	zeroDefault  = "check that %s is the right value where `%s` is not set"
	testAnswer   = "check that the test should be %s where `%s` is absent"
	callOrder    = "check that the call of `%s` may come after the new test"
	skipsItem    = "check that an item without `%s` may be skipped"
	isError      = "check that it is an error if `%s` is absent"
	zeroResults  = "check that `%s` is right where `%s` is absent"
	mapOfCopy    = "check that the new map reaches the object, since `%s` may be a copy"
	secondHolder = "check that no earlier copy of `%s` needs the new entry, since that stays nil"
	setBackLate  = "check that nothing needs the new entry in the object before `%s` is put back"
	emptyMap     = "check that `%s` may be empty instead of nil when nothing is stored"
	addsPart     = "check that `%s` should be added where it is absent"
	recovered    = "check that `%s` does not count on the panic, which it recovers from"
	staysAbsent  = "check that `%s` may stay absent"
)
