package retry

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/report"
)

// causes are stored in baselines; see [report.Finding].
var causes = map[Kind]string{
	Stale: "stale", OldBase: "old-base", OldLock: "old-lock", Emptied: "emptied", Blind: "no-version",
	Endless:     "endless",
	VersionOnly: "copied-version", Unlocked: "cleared-version", NotRedone: "not-reapplied", OldPart: "stale-field",
	Flattened: "flattened", Swallowed: "swallowed", WrongError: "wrong-error", PollStops: "poll-stops",
	ResultDropped: "result-dropped", ExhaustionHidden: "exhaustion-hidden", NoSteps: "no-steps",
	ExhaustionSaysTrue: "exhaustion-hidden", ExhaustionUntested: "exhaustion-hidden",
}

// Findings words the bugs of the given kinds with describe, for a pass whose
// analyzer requires [Analyzer].
func Findings(pass *analysis.Pass, describe func(Fault) report.Finding, kinds ...Kind) []report.Finding {
	var findings []report.Finding
	for _, f := range pass.ResultOf[Analyzer].([]Fault) {
		if slices.Contains(kinds, f.Kind) {
			f.In.Do(func() {
				finding := describe(f)
				if finding.Cause = causes[f.Kind]; len(f.Chain) > 1 {
					finding.Chain = f.Chain
				}
				findings = append(findings, finding)
			})
		}
	}
	return findings
}

// Object names the object that is sent, for a message.
func (f Fault) Object(info *types.Info) string {
	e := f.Sent
	if address, ok := e.(*ast.UnaryExpr); ok {
		e = address.X
	}
	if _, ok := access.Of(info, e); ok {
		return types.ExprString(access.Bare(info, e))
	}
	return "the object"
}

// Through names the functions that lead to the write, as in " through a → b",
// or returns "" if the site is the write.
func (f Fault) Through() string {
	if len(f.Chain) < 2 {
		return ""
	}
	return " through " + f.Chain[:len(f.Chain)-1].String()
}

// WithoutVersion says what the server makes of the object if that has no resourceVersion.
func (f Fault) WithoutVersion(info *types.Info) string {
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
