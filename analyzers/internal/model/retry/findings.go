package retry

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/report"
)

// causes are stored in baselines; see [report.Finding].
var causes = map[Kind]string{
	Stale: "stale", OldBase: "old-base", OldLock: "old-lock", Emptied: "emptied", Blind: "no-version",
	Endless:     "endless",
	VersionOnly: "copied-version", Unlocked: "cleared-version", NotRedone: "not-reapplied", OldPart: "stale-field",
	Flattened: "flattened", Swallowed: "swallowed", WrongError: "wrong-error", PollStops: "poll-stops",
	ResultDropped: "result-dropped", ExhaustionHidden: "exhaustion-hidden",
}

// Findings words the faults of the given kinds with describe, for a pass whose
// analyzer requires [Analyzer]. A function that was too large to follow is a
// finding of every retry rule, so that none passes it by accident.
func Findings(pass *analysis.Pass, describe func(Fault) report.Finding, kinds ...Kind) []report.Finding {
	var findings []report.Finding
	for _, f := range pass.ResultOf[Analyzer].([]Fault) {
		switch {
		case f.Kind == tooLarge:
			findings = append(findings, report.Finding{
				At:      f.Site.Node(),
				Cause:   "too-large",
				Message: f.In.Name + " has too many paths to follow, so its retries are not checked; split it up",
			})
		case slices.Contains(kinds, f.Kind):
			f.In.Do(func() {
				finding := describe(f)
				finding.Cause, finding.Chain = causes[f.Kind], chain.Named(f.Chain)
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
	names := f.Chain
	if len(names) == 0 {
		return ""
	}
	if len(names) > 4 {
		names = slices.Concat(names[:2], []string{"…"}, names[len(names)-1:])
	}
	return " through " + strings.Join(names, " → ")
}
