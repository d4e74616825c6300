package analyzers

import (
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/report"
)

// A Report is a diagnostic with its function, its call chain and what became of
// its fix. The result of each analyzer of [All] is a []Report.
type Report = report.Report

// A Fix is the mend that a rule knows for a finding.
type Fix = report.Fix

// An Edit replaces the bytes from Start up to End by Text.
type Edit = edit.Splice

// Apply returns src with the edits of one or more fixes made. Unlike go vet's
// and golangci-lint's, the result needs no formatter, so other lines stay as they are.
func Apply(src []byte, edits []Edit) ([]byte, error) {
	return edit.Apply(src, edits)
}
