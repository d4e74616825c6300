package retry

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
)

// Analyzer finds the bugs in a package's retries; see [Bugs].
var Analyzer = index.Model(analysis.Analyzer{
	Name:      "ctrlvetretry",
	Doc:       "follow conflicts through retries for ctrlvet's rules",
	FactTypes: []analysis.Fact{new(activities), new(summary.Fact[behaviours])},
}, find)

// Kind is what is wrong with a retry. Each says what [Bug.Cause] is.
type Kind int

const (
	// Stale sends the refused resourceVersion again. Cause, if any, put that
	// version on the object.
	Stale Kind = iota + 1
	// OldBase sends it again as the lock of a patch, whose base is not read again.
	OldBase
	// OldLock sends it again inside a raw patch or a precondition.
	OldLock
	// Emptied goes on with the empty result of the failed write. Cause, if
	// any, is a read by that result's name.
	Emptied
	// NoVersion sends a literal without a resourceVersion. Cause is the read
	// whose result is dropped.
	NoVersion

	// Endless has no limit, deadline or cancellation.
	Endless

	// CopiedVersion puts a fresh resourceVersion on an old object, at Cause.
	CopiedVersion
	// ClearedVersion clears the resourceVersion of an old object, at Cause.
	ClearedVersion
	// NotReapplied sends a fresh object without the change made at Cause.
	NotReapplied
	// StaleField puts an old object's map or list on a fresh one, at Cause.
	StaleField

	// Flattened hides the conflict from the retry, in the call or literal Cause.
	Flattened
	// Swallowed ends the attempt without the write's error, at the return Cause.
	Swallowed
	// WrongError asks whether another error is a conflict, in the call Cause.
	WrongError
	// PollStops returns the conflict to a poller, at the return Cause.
	PollStops
	// ResultDropped ignores the result of Cause: the helper, a wrapper of it,
	// or the recursive call.
	ResultDropped
	// ExhaustionHidden reports success at the return Cause, when the attempts
	// have run out.
	ExhaustionHidden
	// ExhaustionSaysTrue does so by the result true.
	ExhaustionSaysTrue
	// ExhaustionUntested finds no error then in the test Cause, and so goes on as after a success.
	ExhaustionUntested
	// NoSteps gives a helper the backoff Cause, which allows no attempt at all.
	NoSteps
)

// A Bug is a retry with something wrong. Its cursors are not valid where
// there is no such code in this package; Site always is.
type Bug struct {
	Kind Kind
	// In is the declaration in which the bug comes about.
	In *callgraph.Func
	// Site is the call in In that is the write or leads to it, and Chain leads
	// from there down to the write.
	Site  inspector.Cursor
	Chain chain.Chain
	Write inspector.Cursor
	// Sent is the API object among the arguments of Site, or nil.
	Sent ast.Expr
	// Read is the call that the first attempt's object comes from.
	Read inspector.Cursor
	// Loop is what repeats the write: a for, range or labelled statement, the
	// call of a retry helper or poller, or a recursive call. It is not valid
	// for a single second write. Entry is Loop, or the call in In that leads to it.
	Loop, Entry inspector.Cursor
	Cause       inspector.Cursor
	// Inherited says that the retry lies in a callee, and is wrong only for what Site gives that.
	Inherited bool

	// operand is the one whose old content is sent, if any.
	operand *types.Var
}
