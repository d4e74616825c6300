package analyzers

import (
	"go/ast"
	"go/token"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/report"
)

// A Report is a diagnostic with its function, its call chain and what became of
// its fix. The result of each analyzer of [All] is a []Report.
type Report = report.Report

// A Route is one way to the bug of a report.
type Route = report.Route

// A Bug is what the routes of one report have in common.
type Bug = report.Bug

// Function names the declaration around pos, as a [Report] does.
func Function(file *ast.File, pos token.Pos) string { return report.Function(file, pos) }

// A Place is a stretch of a user's file.
type Place = chain.Place

// PlaceOf returns where r lies.
func PlaceOf(fset *token.FileSet, r analysis.Range) Place { return chain.PlaceOf(fset, r) }

// A Fix is the change that a rule offers for a finding.
type Fix = report.Fix

// An Edit replaces the bytes from Start up to End by Text.
type Edit = edit.Splice

// Apply returns src with the edits of one or more fixes made. Unlike go vet
// and golangci-lint, it does not format a file that was not formatted before.
func Apply(src []byte, edits []Edit) ([]byte, error) {
	return edit.Apply(src, edits)
}
