package datapanic

import (
	_ "embed"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/crash"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/report"
)

//go:embed doc.go
var doc string

// Analyzer reports panics and exits that cluster data can set off.
var Analyzer = report.Rule{
	Name:     "datapanic",
	Doc:      doc,
	Requires: []*analysis.Analyzer{callback.Analyzer, crash.Analyzer, effects.Analyzer},
	Find:     find,
	Exported: func(pass *analysis.Pass) []chain.Chain { return crash.Of(pass).Exported },
}.Analyzer()

func find(pass *analysis.Pass) (findings []report.Finding) {
	crashes := crash.Of(pass).Crashes
	for i, fix := range fixes(pass, crashes) {
		c := crashes[i]
		findings = append(findings, report.Finding{
			At: c.At, Origin: c.Origin, Cause: cause(c), Message: message(c),
			Before: c.Reach.Chain, Chain: c.Chain, Fix: fix.Fix, NoFix: fix.whyNot,
		})
	}
	return findings
}
