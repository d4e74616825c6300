package ruletest

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/report"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/settings"
)

// Advice returns, by function, what a rule tells the user: "fix: " and what to
// check, or "none: " and why there is no fix.
func Advice(t *testing.T, rule *analysis.Analyzer, s settings.Settings, patterns ...string) map[string]string {
	t.Helper()
	graph, err := checker.Analyze(settings.Bind([]*analysis.Analyzer{rule}, &s), Load(t, patterns...), nil)
	require.NoError(t, err)
	told := map[string]string{}
	for _, act := range graph.Roots {
		require.NoError(t, act.Err)
		for _, r := range act.Result.([]report.Report) {
			if r.Fix != nil {
				told[r.Function] += "fix: " + r.Fix.Check
			} else {
				told[r.Function] += "none: " + r.NoFix
			}
		}
	}
	return told
}
