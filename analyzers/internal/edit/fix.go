// Package edit builds the source edits of a suggested fix.
package edit

import "golang.org/x/tools/go/analysis"

// A Fix mends one fault, in one file.
type Fix struct {
	// Title is a verb phrase: "Get pod inside the retry".
	Title string
	// Unsafe marks a fix that compiles but needs a person's judgement.
	Unsafe bool
	Edits  []analysis.TextEdit
}
