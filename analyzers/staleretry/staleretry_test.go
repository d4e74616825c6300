package staleretry_test

import (
	"testing"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/ruletest"
	"github.com/ctrlvet/ctrlvet/analyzers/staleretry"
)

func TestFindingsAndFixes(t *testing.T) {
	ruletest.Suite{Rule: staleretry.Analyzer, Others: analyzers.All()}.Run(t)
}
