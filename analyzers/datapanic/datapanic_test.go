package datapanic_test

import (
	"testing"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/analyzers/datapanic"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/ruletest"
)

func TestFindingsAndFixes(t *testing.T) {
	ruletest.Suite{Rule: datapanic.Analyzer, Others: analyzers.All(), Reasons: true}.Run(t)
}
