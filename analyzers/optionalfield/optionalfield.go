package optionalfield

import (
	_ "embed"
	"fmt"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/absence"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/expect"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/report"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/settings"
)

//go:embed doc.go
var doc string

// Analyzer reports unchecked uses of cluster data that may be absent.
var Analyzer = report.Rule{
	Name:     "optionalfield",
	Doc:      doc,
	Requires: []*analysis.Analyzer{index.Analyzer, absence.Analyzer, effects.Analyzer},
	Find:     find,
	Exported: func(pass *analysis.Pass) []chain.Chain { return absence.Of(pass).Exported },
}.Analyzer()

// wordings has the first word of a cause, which baselines store, and the message.
var wordings = map[absence.Use]struct{ cause, message string }{
	absence.Deref: {"nil", "`%s` may be nil in an object from the cluster, and then this panics; check it first"},
	absence.Index: {"empty", "`%s` may be empty in what the cluster returns, and then this index panics; check its length first"},
	absence.Store: {"nil-map", "`%s` is nil in an object from the cluster that has none, and then this store panics; make the map first"},
}

func find(pass *analysis.Pass) (findings []report.Finding) {
	bugs, editor, tests := absence.Of(pass).Bugs, edit.New(pass), expect.In(pass)
	// A store into the cache's own object is cachemutation's: to make the map would be one more.
	cached := map[chain.Place]bool{}
	for _, bug := range bugs {
		cached[bug.Last().Place] = cached[bug.Last().Place] || bug.Cached && bug.Use == absence.Store
	}
	for _, bug := range bugs {
		if cached[bug.Last().Place] || bug.Gap.Doubtful && !settings.Of(pass).Strict["optionalfield"] {
			continue
		}
		use, wording := bug.Last(), wordings[bug.Use]
		f := report.Finding{
			At: bug.At, Origin: use.Place,
			Cause:   wording.cause + " " + bug.Gap.Name,
			Message: fmt.Sprintf(wording.message, use.Name),
		}
		if len(bug.Chain) > 1 {
			f.Chain = bug.Chain
		}
		f.Fix, f.NoFix = fix(editor, effects.Of(pass), tests, bug.Sites)
		if bug.Gap.Doubtful {
			f.Message += ", unless something out of sight always sets it"
		}
		findings = append(findings, f)
	}
	return findings
}
