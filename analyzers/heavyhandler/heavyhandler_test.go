package heavyhandler_test

import (
	"testing"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/analyzers/heavyhandler"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/ruletest"
)

func TestFindingsAndFixes(t *testing.T) {
	ruletest.Suite{Rule: heavyhandler.Analyzer, Others: analyzers.All(), Reasons: true}.Run(t)
}

func TestQueueForOldClientGo(t *testing.T) {
	ruletest.Suite{Rule: heavyhandler.Analyzer, Patterns: []string{"./clientgo30/..."}, Versions: map[string]string{kube.ClientGoModule: "v0.30.0"}}.Run(t)
}
