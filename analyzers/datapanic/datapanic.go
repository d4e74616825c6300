package datapanic

import (
	_ "embed"
	"go/ast"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/crash"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/report"
)

//go:embed doc.go
var doc string

// Analyzer reports panics and exits that cluster data can set off.
var Analyzer = report.Rule{
	Name:     "datapanic",
	Doc:      doc,
	Requires: []*analysis.Analyzer{index.Analyzer, callback.Analyzer, crash.Analyzer},
	Find:     find,
}.Analyzer()

func find(pass *analysis.Pass) []report.Finding {
	faults := outermost(crash.Of(pass))
	if len(faults) == 0 {
		return nil
	}
	fixOf := fixes(pass, faults)
	var findings []report.Finding
	for _, fault := range faults {
		findings = append(findings, report.Finding{
			At:      fault.At.Node(),
			Message: message(fault),
			Chain:   chain.Named(names(fault)),
			Cause:   [...]string{crash.Stop: "stop", crash.Must: "must", crash.Assertion: "assertion"}[fault.Form],
			Fix:     fixOf[fault.At.Node()],
		})
	}
	return findings
}

// outermost leaves out the assertions in the operand of another, so that
// m["spec"].(map[string]any)["size"].(int64) is one finding.
func outermost(faults []crash.Fault) []crash.Fault {
	inner := map[ast.Node]bool{}
	for _, fault := range faults {
		if e, ok := fault.At.Node().(*ast.TypeAssertExpr); ok {
			for n := range ast.Preorder(e.X) {
				_, inner[n] = n.(*ast.TypeAssertExpr)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(faults), func(f crash.Fault) bool { return inner[f.At.Node()] })
}
