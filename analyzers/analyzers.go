// Package analyzers lists ctrlvet's rules and joins them for a driver.
package analyzers

import (
	"errors"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/cachemutation"
	"github.com/ctrlvet/ctrlvet/analyzers/datapanic"
	"github.com/ctrlvet/ctrlvet/analyzers/heavyhandler"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/report"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/settings"
	"github.com/ctrlvet/ctrlvet/analyzers/lostupdate"
	"github.com/ctrlvet/ctrlvet/analyzers/noopwrite"
	"github.com/ctrlvet/ctrlvet/analyzers/optionalfield"
	"github.com/ctrlvet/ctrlvet/analyzers/requeue"
	"github.com/ctrlvet/ctrlvet/analyzers/retryerror"
	"github.com/ctrlvet/ctrlvet/analyzers/staleretry"
	"github.com/ctrlvet/ctrlvet/analyzers/unboundedretry"
)

// Rules returns every rule, for its name and documentation. The order is their
// rank: where two fixes would overlap, the earlier rule's is offered.
//
// To run several rules, take them from [All] or [Configure].
func Rules() []*analysis.Analyzer {
	return []*analysis.Analyzer{
		staleretry.Analyzer,
		lostupdate.Analyzer,
		unboundedretry.Analyzer,
		retryerror.Analyzer,
		cachemutation.Analyzer,
		datapanic.Analyzer,
		heavyhandler.Analyzer,
		optionalfield.Analyzer,
		noopwrite.Analyzer,
		requeue.Analyzer,
	}
}

// All returns the analyzers to hand to a driver, with the default settings: every
// rule, joined so that no two of their fixes overlap, and the check of ignore comments.
func All() []*analysis.Analyzer {
	return report.Join(Rules(), ruleNames())
}

// Configure is like [All], but the analyzers run with the settings s, and the
// rules that are off are left out. In a workspace, others are the settings of
// the remaining modules. Analyzers from different calls can run side by side.
func Configure(s *Settings, others ...*Settings) ([]*analysis.Analyzer, error) {
	all := append([]*Settings{s}, others...)
	rules := slices.DeleteFunc(Rules(), func(rule *analysis.Analyzer) bool {
		return !slices.ContainsFunc(all, func(s *Settings) bool { return s.Enabled(rule.Name) })
	})
	if len(rules) == 0 {
		return nil, ErrAllOff
	}
	return settings.Bind(report.Join(rules, ruleNames()), s, others...), nil
}

// Unimported is a package fact with which a driver can say that nothing imports
// the package. Its analysis is then quicker, and its other facts are incomplete.
type Unimported = summary.Unimported

// ErrAllOff is the error for settings under which a run could only pass.
var ErrAllOff = errors.New("every rule is off, so nothing was checked")

func ruleNames() []string {
	var names []string
	for _, rule := range Rules() {
		names = append(names, rule.Name)
	}
	return names
}
