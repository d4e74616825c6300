// Package sketch reduces functions to what matters to a retry: branches, calls,
// API requests, and the way of objects, errors and counters between them.
//
// A sketch holds no types or positions, so it can be a fact. That lets package
// attempt follow a retry through helpers and wrappers in other packages just
// as it follows the code in front of it.
package sketch

import "github.com/ctrlvet/ctrlvet/analyzers/internal/kube"

// A Func is the sketch of a function or a literal.
type Func struct {
	ID string
	// Name and Package are for messages.
	Name, Package string
	// Decl is the ID of the declaration that the function is or lies in.
	Decl      string
	Traits    Traits
	Method    bool
	Variadic  bool
	Recursive bool
	// Holds says that an operand is or holds an API object, and Gives that a
	// call may yield one, a part of one, or something else that a retry depends on.
	Holds, Gives bool
	// GoesOn says that some return may be "false, nil".
	GoesOn bool
	// Params are Load nodes, the receiver first.
	Params []*Node
	Blocks []Block
	// Loops are Loop nodes.
	Loops []*Node
	// Targets makes the function stand for an interface method or a variable.
	Targets []string
}

// A Block is a run of steps. With a Cond it has two edges, for true and false.
type Block struct {
	Steps []*Node
	Cond  *Node
	// Decides says that Cond may lead out of a loop or a function.
	Decides bool
	Edges   []Edge
}

// An Edge leads to a block. Loop counts from 1 in [Func.Loops], if the edge
// closes a loop.
type Edge struct{ To, Loop int }

// A Node is a step or an expression. Only steps can branch, so calls are steps
// that leave their results in variables.
type Node struct {
	Op    Op
	Sort  Sort
	Flags Flags
	Name  string
	Type  string // of an object, if it is concrete
	Var   int
	Args  []*Node

	// At and End are offsets in the declaration. Loop is the innermost loop
	// around a step that is not over items.
	At, End, Loop int
	// Results are the Load nodes that receive a step's results.
	Results []*Node
	// Targets are the IDs of all functions that a Call may run, if known.
	Targets []string
	Retrier kube.Retrier
}

// Op is the kind of a node.
type Op uint8

// Expressions.
const (
	Compute Op = iota + 1 // some value that depends on Args
	Nil
	Bool    // constant, true if Name is not empty
	Text    // constant Name
	Number  // constant
	Load    // variable Var
	Global  // package variable Name
	Field   // field Name of Args[0]
	Part    // field Name of the API object Args[0]
	Element // of Args[0], at Args[1] if there is one
	Whole   // what Args[0] points to, as the target of an assignment
	New     // a literal; Args are Init nodes
	Init    // field Name has the value Args[0]
	Copy    // of Args[0]
	Closure // function Name, with the receiver Args[0] if there is one
	Not
	And
	Or
	Equal
	Count    // arithmetic on Args
	Resize   // Args[0] with fewer elements, or with the other Args as more
	Narrow   // the client Args[0], for the namespace Args[1]
	Signal   // whether the channel Args[0] is ready
	Context  // a context or stop channel made from Args, see Flags
	Patch    // controller-runtime's patch against the base Args[0]
	Failure  // the result of a function that has a kube.ErrorRole, Var
	Mentions // whether the text Args[0] holds part of a conflict's message
	Loop     // an entry of Func.Loops
)

// Steps.
const (
	Assign   Op = iota + 64 // Args[0] = Args[1]
	Evaluate                // Args, for what they say about errors
	Change                  // writes into the part Name of Args[0]
	Call                    // Args[0] is the receiver or the func value
	Read                    // Args are the client, the context, the name, and the target if any
	Write                   // Args are the client, the context, the object, and the patch or the options
	Retry                   // calls the helper Retrier with Args
	Return                  // Args
)

// Sort is the kind of type that an expression has.
type Sort uint8

// The sorts. Other is for all types that no retry depends on.
const (
	Other Sort = iota
	Truth
	Error
	Object
	Collection // a map or a slice
	Function
	Ctx
)

// Flags qualify a node.
type Flags uint32

// Flags on expressions.
const (
	Shared   Flags = 1 << iota // Load: a literal captures the variable
	Zero                       // Number
	Locked                     // Patch, or the option that makes it so
	Endless                    // Context
	Deadline                   // Context
	Filled                     // New: it has fields or elements
	Items                      // Loop: it is no retry; each round has other work
	Up                         // Count: x++
	Down                       // Count: x--
	Opaque                     // New: an error that hides its cause
	Counted                    // Compute: a range that ends by itself

	// Flags on steps.

	Method   // Call: Args[0] is the receiver
	Spread   // Call: ends in "..."
	Own      // Call: its code is read; it has no sketch unless it matters
	Library  // Call: kube knows the package
	Asserts  // Call: of a testing library
	Clock    // Call: of package time
	Changes  // Call: an Own function may change an operand
	Stores   // Call: an Own function does change an operand
	Dropped  // a statement drops all results
	Unused   // nothing uses the object that it gets
	Blank    // the error is assigned to _
	Mistaken // Return: under a test of one error, it returns another variable
	Versions // Write: it sends the object's resourceVersion
	InPlace  // Write: the reply is decoded into the object
	Cached   // Read: from a lister
)

// Is reports whether n has any of the flags.
func (n *Node) Is(flags Flags) bool { return n.Flags&flags != 0 }
