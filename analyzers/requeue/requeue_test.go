package requeue_test

import (
	"testing"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/ruletest"
	"github.com/ctrlvet/ctrlvet/analyzers/requeue"
)

func TestFindingsAndFixes(t *testing.T) {
	ruletest.Suite{Rule: requeue.Analyzer, Others: analyzers.All(), Reasons: true}.Run(t)
}
