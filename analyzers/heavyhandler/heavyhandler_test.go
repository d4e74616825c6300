package heavyhandler_test

import (
	"testing"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/analyzers/heavyhandler"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/ruletest"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/settings"
)

func run(t *testing.T, s settings.Settings, dirs ...string) {
	t.Helper()
	suite := ruletest.Suite{Rule: heavyhandler.Analyzer, Others: analyzers.All(), Settings: s}
	for _, dir := range dirs {
		suite.Patterns = append(suite.Patterns, "./heavyhandler/"+dir)
	}
	suite.Run(t)
}

func TestFindingsAndFixes(t *testing.T) {
	run(t, settings.Settings{}, "informer", "runtime", "work", "inline", "wiring", "store", "wired", "operator", "fix/...")
}

func TestStrict(t *testing.T) {
	run(t, settings.Settings{Strict: true}, "strict")
}

func TestConfiguredFunctions(t *testing.T) {
	const sdk = "example.com/testdata/heavyhandler/sdk"
	run(t, settings.Settings{
		BlockingCalls:       []string{"(" + sdk + ".Client).Upload"},
		HandlerConstructors: []string{sdk + ".Subscribe"},
	}, "configured")
}
