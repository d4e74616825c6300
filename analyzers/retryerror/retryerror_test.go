package retryerror_test

import (
	"testing"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/ruletest"
	"github.com/ctrlvet/ctrlvet/analyzers/retryerror"
)

func TestFindingsAndFixes(t *testing.T) {
	ruletest.Suite{Rule: retryerror.Analyzer, Others: analyzers.All()}.Run(t)
}
