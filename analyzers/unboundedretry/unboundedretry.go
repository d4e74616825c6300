package unboundedretry

import (
	_ "embed"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/retry"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/bound"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/report"
)

//go:embed doc.go
var doc string

// Analyzer reports conflict retries that nothing can end.
var Analyzer = report.Rule{
	Name:     "unboundedretry",
	Doc:      doc,
	InTests:  true,
	Requires: []*analysis.Analyzer{index.Analyzer, retry.Analyzer, effects.Analyzer},
	Find:     find,
}.Analyzer()

func find(pass *analysis.Pass) []report.Finding {
	editor := edit.New(pass)
	var findings []report.Finding
	for f := range retry.Bugs(pass, retry.Endless) {
		way, remedy := f.Through(), "use retry.RetryOnConflict"
		if f.Inherited {
			way, remedy = "", "give it a context that ends, or a timeout"
		}
		fix, noFix := bound.Fix(editor, effects.Of(pass), f)
		findings = append(findings, report.Finding{
			At:    head(f.Entry.Node()),
			Cause: f.Kind.Stored(),
			Chain: f.Route(),
			Message: fmt.Sprintf("%s retries a conflict%s with no attempt limit, deadline or cancellation, "+
				"so an object that keeps changing holds it up for ever; %s", subject(index.Of(pass), f), way, remedy),
			Fix:   fix,
			NoFix: noFix,
		})
	}
	return findings
}

// head returns the part of a loop to point at.
func head(loop ast.Node) analysis.Range {
	switch loop := loop.(type) {
	case *ast.ForStmt:
		return edit.Range(loop.For, loop.For+token.Pos(len("for")))
	case *ast.RangeStmt:
		return edit.Range(loop.For, loop.X.End())
	case *ast.LabeledStmt:
		return loop.Label
	case *ast.CallExpr:
		return loop.Fun
	}
	return loop
}

func subject(pkg *callgraph.Package, f retry.Bug) string {
	switch loop := f.Entry.Node().(type) {
	case *ast.LabeledStmt:
		return "`goto " + loop.Label.Name + "`"
	case *ast.CallExpr:
		call := pkg.CallAt(loop)
		if call.Callee == nil {
			return "this call"
		}
		if kube.Lookup(call.Callee).Retries() || call.In.Cycle == 0 {
			return "`" + types.ExprString(loop.Fun) + "`"
		}
		return "the recursive call of `" + call.Callee.Name() + "`"
	}
	return "this loop"
}
