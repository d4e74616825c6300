package noopwrite

// Why there is no fix.
const (
	otherBlock       = "the change is not in the same block as the call; move it by hand"
	inHelper         = "another function has the mutate func; hand it the desired state, and set that there"
	doesMore         = "the statement that makes the change does more than that; move the change by hand"
	changedElsewhere = "the change is made elsewhere; copy the object before it, and pass the copy on"
	writesApart      = "the two writes are not in one block; make the change between them by hand"
	setAgain         = "other code on the way sets that field too, and a later change would undo that; move both by hand"
	hidden           = "`%s` means another variable where the change belongs; rename one, and move the change by hand"
	otherWriter      = "other code makes the write; add the missing one by hand"
	twoWrites        = "it takes two writes; send the other changes first, then set the status and send that"
	noMutate         = "there is no mutate func; add one that makes the change"
	builtElsewhere   = "the object is built elsewhere; pass one that has only its name, and copy the rest in the mutate func"
)

// What to check.
const (
	patchGrows     = "check that the patch may also hold what %s does to the object"
	otherPurpose   = "check that the change to %s is meant to be stored, and not only for the code that reads it"
	keptOut        = "check that the change is meant to be stored, since the patch is not empty without it"
	baseUsed       = "check that the other uses of `%s` do not need the change"
	computedLater  = "check that the change may be computed from %s as it is after the write"
	neededEarlier  = "check that nothing needs the change before the write, or when that fails"
	roleAllows     = "check that the controller's role allows the new request, and that the change is meant to be stored"
	otherChanges   = "check that this call has no other change to send"
	statusChanges  = "check that this call has no change of the status to send"
	replacesFields = "check that these fields may replace those of an existing object, with what the server or others have put there"
)
