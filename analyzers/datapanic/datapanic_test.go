package datapanic_test

import (
	"testing"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/analyzers/datapanic"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/ruletest"
)

func TestRule(t *testing.T) {
	ruletest.Suite{Rule: datapanic.Analyzer, Others: analyzers.All()}.Run(t)
}
