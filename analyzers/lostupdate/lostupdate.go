package lostupdate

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

// Analyzer reports retries that succeed and lose a write.
var Analyzer = report.Rule{
	Name:     "lostupdate",
	Doc:      doc,
	InTests:  true,
	Requires: []*analysis.Analyzer{retry.Analyzer, effects.Analyzer},
	Find:     find,
}.Analyzer()

// messages are formats for the object and the way to the write.
var messages = map[retry.Kind]string{
	retry.CopiedVersion: "%s is sent%s with a fresh resourceVersion on its old content, " +
		"so the retry undoes the write that caused the conflict; redo the change on the object that was just read",
	retry.NotReapplied: "%s is read again and sent%s without the change that was made to it before, " +
		"so the retry succeeds and the change is lost; redo the change after each read",
	retry.StaleField: "%s is sent%s with a map or list taken from an earlier read, " +
		"so the retry erases the entries that another writer added; edit the one that was just read",
}

func message(pass *analysis.Pass, f retry.Bug) string {
	if f.Kind == retry.ClearedVersion {
		return "%s is sent%s with its old content and no resourceVersion, so " +
			f.WithoutVersion(pass.TypesInfo) + "; read it again and redo the change"
	}
	return messages[f.Kind]
}

func find(pass *analysis.Pass) []report.Finding {
	editor := edit.New(pass)
	var findings []report.Finding
	for f := range retry.Bugs(pass, retry.CopiedVersion, retry.ClearedVersion, retry.NotReapplied, retry.StaleField) {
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
