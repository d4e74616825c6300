package retry

import (
	"go/ast"
	"go/types"
	"iter"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
)

var storedNames = map[Kind]string{
	Stale: "stale", OldBase: "old-base", OldLock: "old-lock", Emptied: "emptied", NoVersion: "no-version",
	Endless:       "endless",
	CopiedVersion: "copied-version", ClearedVersion: "cleared-version", NotReapplied: "not-reapplied", StaleField: "stale-field",
	Flattened: "flattened", Swallowed: "swallowed", WrongError: "wrong-error", PollStops: "poll-stops",
	ResultDropped: "result-dropped", ExhaustionHidden: "exhaustion-hidden", NoSteps: "no-steps",
	ExhaustionSaysTrue: "exhaustion-hidden", ExhaustionUntested: "exhaustion-hidden",
}

// Bugs yields the bugs of the given kinds, for a pass whose analyzer requires [Analyzer].
func Bugs(pass *analysis.Pass, kinds ...Kind) iter.Seq[Bug] {
	return func(yield func(Bug) bool) {
		more := true
		for _, f := range pass.ResultOf[Analyzer].([]Bug) {
			if more && slices.Contains(kinds, f.Kind) {
				f.In.Do(func() { more = yield(f) })
			}
		}
	}
}

// Stored returns the name under which baselines keep a bug of this kind.
func (k Kind) Stored() string { return storedNames[k] }

// Route returns the way from the site to the write, or nil if they are one.
func (f Bug) Route() chain.Chain {
	if len(f.Chain) < 2 {
		return nil
	}
	return f.Chain
}

// Object names the object that is sent, for a message.
func (f Bug) Object(info *types.Info) string {
	e := f.Sent
	if address, ok := e.(*ast.UnaryExpr); ok {
		e = address.X
	}
	if _, ok := access.Of(info, e); ok {
		return "`" + types.ExprString(access.Bare(info, e)) + "`"
	}
	return "the object"
}

// Through names the functions that lead to the write, as in " through a → b",
// or returns "" if the site is the write.
func (f Bug) Through() string {
	if len(f.Chain) < 2 {
		return ""
	}
	return " through " + f.Chain[:len(f.Chain)-1].String()
}

// WithoutVersion says what the server makes of the object if that has no resourceVersion.
func (f Bug) WithoutVersion(info *types.Info) string {
	const overwrites, refuses = "the write overwrites other writers' changes", "the server refuses the write as invalid"
	if f.Sent != nil {
		switch kube.UpdateWithoutVersion(info.TypeOf(f.Sent)) {
		case kube.Accepted:
			return overwrites
		case kube.Rejected:
			return refuses
		}
	}
	return overwrites + " or, for a custom resource, " + refuses
}
