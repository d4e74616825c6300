package report

import (
	"slices"

	"golang.org/x/tools/go/analysis"
)

// A Report is a diagnostic with the details that [analysis.Diagnostic] has no room for.
type Report struct {
	analysis.Diagnostic
	// Function is the enclosing declaration: Name, or Type.Method.
	Function string
	// Chain names the functions that lead from cause to effect.
	Chain []string
	// Fix is nil if the rule knows none. Otherwise the diagnostic carries it,
	// unless it is withheld or clashes with a fix of higher rank.
	Fix *Fix
}

// A Fix is the mend that a rule knows for a finding.
type Fix struct {
	Title  string
	Unsafe bool
	// Withheld says that the fix is unsafe and the settings do not ask for those.
	Withheld bool
	// Edits apply this fix alone. Those of the diagnostic are for applying
	// all fixes together, and may differ in the imports.
	Edits []analysis.TextEdit
}

// reportChosen runs a rule's analyzer, which requires its finder and a chooser.
func reportChosen(pass *analysis.Pass) (any, error) {
	finder, chooser := pass.Analyzer.Requires[0], pass.Analyzer.Requires[1]
	offered := pass.ResultOf[chooser].(chosen)
	var reports []Report
	for _, f := range pass.ResultOf[finder].(*found).findings {
		reports = append(reports, emit(pass, f, offered[f.Fix]))
	}
	return reports, nil
}

// emit reports one finding. Every diagnostic passes through here.
func emit(pass *analysis.Pass, f located, edits []analysis.TextEdit) Report {
	r := Report{
		Diagnostic: analysis.Diagnostic{Pos: f.At.Pos(), End: f.At.End(), Message: f.Message + " (" + pass.Analyzer.Name + ")"},
		Function:   f.src.function(f.At.Pos()),
		Chain:      f.Chain,
	}
	if f.Fix != nil {
		r.Fix = &Fix{Title: f.Fix.Title, Unsafe: f.Fix.Check != "", Withheld: f.withheld, Edits: f.Fix.Edits}
	}
	if edits != nil {
		// Drivers sort edits in place, and rules that run at once may share a fix.
		r.SuggestedFixes = []analysis.SuggestedFix{{Message: f.Fix.Title, TextEdits: slices.Clone(edits)}}
	}
	pass.Report(r.Diagnostic)
	return r
}
