package heavyhandler

import (
	_ "embed"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/heavyhandler/internal/fix"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/report"
)

//go:embed doc.go
var doc string

// Analyzer reports event handlers that do blocking work inline.
var Analyzer = report.Rule{
	Name:     "heavyhandler",
	Doc:      doc,
	Requires: []*analysis.Analyzer{index.Analyzer, callback.Analyzer, blocking.Analyzer, effects.Analyzer, slowAnalyzer},
	Find:     find,
	Exported: func(pass *analysis.Pass) []chain.Chain {
		return slices.Concat(blocking.Of(pass).Excused(), slowOf(pass).exported)
	},
}.Analyzer()

func find(pass *analysis.Pass) (findings []report.Finding) {
	slow := slowOf(pass)
	bugs := bugsOf(pass, slow.routes)
	for i, result := range fix.All(pass, bugs) {
		origin := bugs[i][0].Chain[0].Place
		if result.Fix != nil && result.At != nil && chain.PlaceOf(pass.Fset, result.At).File != origin.File {
			origin = chain.PlaceOf(pass.Fset, result.At) // a fix edits the file of its finding
		}
		for _, r := range bugs[i] {
			for _, r.Work = range standsFor(r.Work, r.Site.Works) {
				findings = append(findings, report.Finding{
					At: r.Site.Node, Origin: origin, Subject: harmOf(bugs[i][0].Work), Chain: r.Chain, Cause: cause(r.Work),
					Message: routeMessage(r, bugs[i], pass.Pkg), Fix: result.Fix, NoFix: result.NoFix,
				})
			}
		}
	}
	for _, s := range slow.supplies {
		for _, w := range standsFor(s.Work, s.all) {
			findings = append(findings, report.Finding{
				At: s.value, Subject: harmOf(s.Work), Chain: w.Chain, Cause: cause(w),
				Message: message(s.handler.Kind, "with this value, "+s.handler.Subject, "", w),
				NoFix:   fix.Supplied,
			})
		}
	}
	return findings
}
