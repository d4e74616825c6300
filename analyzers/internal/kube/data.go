package kube

// A DataFlow is what a library function makes of the data in its operands.
type DataFlow int

// The kinds of data flow.
const (
	// Derives computes its results from its operands.
	Derives DataFlow = iota
	// Copies returns its first operand, or a copy.
	Copies
	// Sanitizes returns what is well formed whatever it was given.
	Sanitizes
	// Names returns the name, or the key, of its first operand.
	Names
	// Formats takes a format and its arguments.
	Formats
	// Wraps makes an error, which may hold others.
	Wraps
	// Compares tells whether its two operands are equal.
	Compares
	// Navigates returns a part of the unstructured content in its first operand.
	Navigates
	// Encodes marshals its operand.
	Encodes
	// Decodes parses text into its last operand.
	Decodes
	// Appends adds its other operands to its first.
	Appends
	// Saves writes a file, whose name then stands for the content.
	Saves
	// Watches returns the channel of a watch.
	Watches
	// PassesEvents gives every event of a watch, errors too, to the conditions among its arguments.
	PassesEvents
	// Validates returns true, or an empty list, only for text of a known form.
	Validates
	// Searches looks for its second operand in its first.
	Searches
)

// A Failure is what in its operands can make a function fail.
type Failure int

const (
	// OnText fails on malformed text.
	OnText Failure = iota + 1
	// OnTextButNames does too, but takes an object's name: in a key, a selector or a document.
	OnTextButNames
	// OnQuantity fails on all text but a resource quantity.
	OnQuantity
	// OnInteger fails on all text but a number.
	OnInteger
	// OnDuration fails on all text but a duration.
	OnDuration
	// OnPattern fails on all text but a regular expression.
	OnPattern
	// OnType fails on its operand's Go type alone, whatever is in it.
	OnType
	// Independently fails for reasons of its own, as a disk or a network does.
	// Encoders count, since they take any text.
	Independently
)

// RejectsText reports whether malformed text in an operand may be the cause.
func (f Failure) RejectsText() bool { return f != 0 && f < OnType }

// Tolerance says whether a function, or the API server, takes a kind of input.
type Tolerance int

// The tolerances.
const (
	Accepted Tolerance = iota + 1
	Rejected
)
