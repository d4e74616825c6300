package cachemutation_test

import (
	"testing"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/analyzers/cachemutation"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/ruletest"
)

func TestAnalyzer(t *testing.T) {
	ruletest.Suite{Rule: cachemutation.Analyzer, Others: analyzers.All()}.Run(t)
}
