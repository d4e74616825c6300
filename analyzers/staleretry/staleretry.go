package staleretry

import (
	_ "embed"
	"fmt"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/retry"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/reread"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/report"
)

//go:embed doc.go
var doc string

// Analyzer reports retries that send the same resourceVersion again after a conflict.
var Analyzer = report.Rule{
	Name:     "staleretry",
	Doc:      doc,
	InTests:  true,
	Requires: []*analysis.Analyzer{retry.Analyzer, effects.Analyzer},
	Find:     find,
}.Analyzer()

func find(pass *analysis.Pass) []report.Finding {
	editor := edit.New(pass)
	var findings []report.Finding
	for f := range retry.Bugs(pass, retry.Stale, retry.OldBase, retry.OldLock, retry.Emptied, retry.NoVersion) {
		fix, noFix := reread.Fix(editor, effects.Of(pass), f)
		findings = append(findings, report.Finding{
			At:      f.Site.Node(),
			Cause:   f.Kind.Stored(),
			Chain:   f.Route(),
			Message: fmt.Sprintf(message(pass, f), f.Object(pass.TypesInfo), f.Through()),
			Fix:     fix,
			NoFix:   noFix,
		})
	}
	return findings
}

// message returns a format for the object and the way to the write.
func message(pass *analysis.Pass, f retry.Bug) string {
	switch {
	case f.Kind == retry.NoVersion:
		return "%s is sent%s without a resourceVersion while the retry drops what it reads, so " +
			f.WithoutVersion(pass.TypesInfo) + "; change and send the object that was read"
	case f.Kind == retry.Emptied:
		return "%s is replaced by the empty result of the failed write%s, so the next attempt cannot succeed; " +
			"keep the result in another variable and get the object inside the retry"
	case f.Kind == retry.OldBase:
		return "%s is patched%s under a lock on a base from before the conflict, so every attempt fails; " +
			"take the base after the read, inside the retry"
	case f.Kind == retry.OldLock:
		return "%s is written%s on condition of a resourceVersion from before the conflict, so every attempt fails; " +
			"get it and build the request inside the retry"
	case f.Cause.Valid():
		return "%s is sent again%s with a resourceVersion from before the conflict, so every attempt fails; " +
			"get it inside the retry and leave its resourceVersion as it was read"
	}
	return "%s is sent again%s after a conflict without being re-read, so every attempt fails; get and change it inside the retry"
}
