package unboundedretry_test

import (
	"testing"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/ruletest"
	"github.com/ctrlvet/ctrlvet/analyzers/unboundedretry"
)

func TestFindingsAndFixes(t *testing.T) {
	ruletest.Suite{Rule: unboundedretry.Analyzer, Others: analyzers.All()}.Run(t)
}
