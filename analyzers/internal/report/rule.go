// Package report turns a rule's findings into diagnostics.
package report

import (
	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/settings"
)

// A Rule defines one analyzer.
type Rule struct {
	Name string
	// Doc is the text of the rule's doc.go.
	Doc string
	// InTests says whether the rule reports in _test.go files.
	InTests  bool
	Requires []*analysis.Analyzer
	// Find is called only for the packages that ctrlvet reads.
	Find func(*analysis.Pass) []Finding
}

// A Finding is one fault.
type Finding struct {
	At analysis.Range
	// Message is one lower-case sentence; the rule's name is added to it.
	Message string
	// Chain names the functions that lead from cause to effect.
	Chain []string
	Fix   *edit.Fix
}

// Analyzer returns the analyzer that runs the rule.
func (r Rule) Analyzer() *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:     r.Name,
		Doc:      r.Doc,
		Requires: append([]*analysis.Analyzer{settings.Analyzer}, r.Requires...),
		Run:      r.run,
	}
}

func (r Rule) run(pass *analysis.Pass) (any, error) {
	s := settings.Of(pass)
	if !s.Covers(pass) {
		return nil, nil
	}
	for _, f := range r.Find(pass) {
		d := analysis.Diagnostic{Pos: f.At.Pos(), End: f.At.End(), Message: f.Message + " (" + r.Name + ")"}
		if f.Fix != nil && (!f.Fix.Unsafe || s.UnsafeFixes) {
			d.SuggestedFixes = []analysis.SuggestedFix{{Message: f.Fix.Title, TextEdits: f.Fix.Edits}}
		}
		pass.Report(d)
	}
	return nil, nil
}
