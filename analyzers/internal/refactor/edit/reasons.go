package edit

// Why a builder gives a fix up by itself.
const (
	generated       = "the file is generated or uses cgo; change its source by hand"
	otherFile       = "the fix would need an edit in another file; make the change by hand"
	noPlace         = "the fix needs a statement where Go allows none; give the statement a line of its own, and run again"
	noName          = "the fix needs `%s`, which this file cannot import; make the change by hand"
	noErrorResult   = "the function returns no error; give it one, or handle the failure here"
	tooMany         = "the function has more findings than one run fixes; fix the earlier ones, and run again"
	tangled         = "the edits of the fix do not fit together here; make the change by hand"
	wouldNotCompile = "the fixed code would not compile (%s); make the change by hand, and fix that too"
)
