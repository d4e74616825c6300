package optionalfield_test

import (
	"testing"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/ruletest"
	"github.com/ctrlvet/ctrlvet/analyzers/optionalfield"
)

func TestFindingsAndFixes(t *testing.T) {
	ruletest.Suite{Rule: optionalfield.Analyzer, Others: analyzers.All(), Reasons: true}.Run(t)
}
