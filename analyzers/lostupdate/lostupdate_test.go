package lostupdate_test

import (
	"testing"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/ruletest"
	"github.com/ctrlvet/ctrlvet/analyzers/lostupdate"
)

func TestFindingsAndFixes(t *testing.T) {
	ruletest.Suite{Rule: lostupdate.Analyzer, Others: analyzers.All(), Reasons: true}.Run(t)
}
