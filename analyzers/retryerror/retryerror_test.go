package retryerror_test

import (
	"testing"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/ruletest"
	"github.com/ctrlvet/ctrlvet/analyzers/retryerror"
)

func TestFindingsAndFixes(t *testing.T) {
	ruletest.Suite{Rule: retryerror.Analyzer, Others: analyzers.All(), Reasons: true}.Run(t)
}

func TestFixesKeepCancellationOnClientGo35(t *testing.T) {
	ruletest.Suite{
		Rule: retryerror.Analyzer, Others: analyzers.All(), Reasons: true,
		Patterns: []string{"./clientgo35/fix/retryerror"},
		Versions: map[string]string{"k8s.io/client-go": "v0.35.1"},
	}.Run(t)
}
