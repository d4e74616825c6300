package noopwrite_test

import (
	"testing"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/ruletest"
	"github.com/ctrlvet/ctrlvet/analyzers/noopwrite"
)

func TestFindingsAndFixes(t *testing.T) {
	ruletest.Suite{Rule: noopwrite.Analyzer, Others: analyzers.All(), Reasons: true}.Run(t)
}
