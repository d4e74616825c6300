package heavyhandler_test

import (
	"testing"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/analyzers/heavyhandler"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/ruletest"
)

func TestFindingsAndFixes(t *testing.T) {
	ruletest.Suite{Rule: heavyhandler.Analyzer, Others: analyzers.All()}.Run(t)
}
