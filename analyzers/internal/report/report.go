package report

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/settings"
	"github.com/ctrlvet/ctrlvet/internal/printable"
)

// A Report is a diagnostic with the details that [analysis.Diagnostic] has no room for.
type Report struct {
	analysis.Diagnostic
	Bug Bug
	// Place is that of the diagnostic, and Function the declaration around it.
	Place    chain.Place
	Function string
	// Routes are those that no comment excuses. The first gives the diagnostic its message.
	Routes []Route
	// Fix is nil if the rule knows none. Otherwise the diagnostic carries it,
	// unless it is withheld or clashes with a fix of higher rank.
	Fix *Fix
	// NoFix says why Fix is nil.
	NoFix string
}

// A Route is one way to a bug.
type Route struct {
	// Place is where it lies in the package, and Function the declaration around that.
	Place    chain.Place
	Function string
	Cause    string
	Message  string
	Chain    chain.Chain

	pos token.Pos
}

// A Fix is the change that a rule offers for a finding.
type Fix struct {
	Title string
	// Check says what the user must check. It is empty for a safe fix.
	Check string
	// Withheld says that the fix is unsafe and the settings do not ask for those.
	Withheld bool
	Edits    []analysis.TextEdit
}

// reportChosen runs a rule's analyzer, which requires its finder and a chooser.
func reportChosen(pass *analysis.Pass) (any, error) {
	rule := pass.ResultOf[pass.Analyzer.Requires[0]].(*found)
	offered := pass.ResultOf[pass.Analyzer.Requires[1]].(chosen)
	var reports []Report
	for _, g := range rule.groups {
		r := g.report(offered[g.fix])
		// golangci-lint would show each related position as an issue.
		if !settings.Of(rule.pass).Golangci {
			r.Related = g.related()
		}
		pass.Report(r.Diagnostic)
		reports = append(reports, r)
	}
	return reports, nil
}

// report returns the group's report. Offered says whether drivers may apply its fix.
func (g *group) report(offered bool) Report {
	r := Report{
		Diagnostic: analysis.Diagnostic{Pos: g.at.Pos(), End: g.at.End(), Message: g.routes[0].Message},
		Bug:        g.Bug,
		Place:      g.place,
		Function:   g.src.function(g.at.Pos()),
		Routes:     g.routes,
	}
	if g.fix == nil {
		r.NoFix = g.noFix
		return r
	}
	r.Fix = &Fix{Title: g.fix.Title, Check: g.fix.Check, Withheld: g.withheld, Edits: g.fix.Edits}
	if offered {
		// Drivers sort edits in place, and rules that run at once may share a fix.
		r.SuggestedFixes = []analysis.SuggestedFix{{Message: g.fix.Title, TextEdits: slices.Clone(g.fix.Edits)}}
	}
	return r
}

func (g *group) related() []analysis.RelatedInformation {
	var related []analysis.RelatedInformation
	for _, r := range g.routes {
		if r.pos != g.at.Pos() {
			related = append(related, analysis.RelatedInformation{Pos: r.pos, Message: "reached from " + r.Function})
		}
	}
	return slices.Compact(related)
}

// tagged adds the rule's name to a message, since go vet does not show it.
func tagged(message, rule string) string { return printable.Line(message) + " (" + rule + ")" }
