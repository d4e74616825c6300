package heavyhandler_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/analyzers/heavyhandler"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/ruletest"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/settings"
)

func TestFindingsAndFixes(t *testing.T) {
	ruletest.Suite{Rule: heavyhandler.Analyzer, Others: analyzers.All()}.Run(t)
}

func TestQueueForOldClientGo(t *testing.T) {
	ruletest.Suite{Rule: heavyhandler.Analyzer, Patterns: []string{"./clientgo30/..."}, Versions: map[string]string{kube.ClientGoModule: "v0.30.0"}}.Run(t)
}

func TestReasons(t *testing.T) {
	told := ruletest.Advice(t, heavyhandler.Analyzer, settings.Settings{}, "./heavyhandler/fix/...", "./heavyhandler/wired")
	for function, want := range map[string]string{
		"reaper.sameKey":           "^fix: $",
		"reloader.getsOne":         "^fix: check that the cache watches these objects",
		"reconciler.usesClientset": "^fix: .*scheme has this kind",
		"stepper.namespaceAndName": "^fix: check that the log lines which follow.*the rest of what the worker does",
		"stepper.wholeObject":      "^fix: .*in place of the event's",
		"stepper.changesState":     "^fix: .*`synced` changing once for each event",
		"stepper.hasBusySibling":   "^fix: .*the change to `s.gone` in the handlers",
		"stepper.isAwaited":        "^fix: .*HasSynced",
		"stepper.pauses":           "^fix: .*space the events out",
		"keeper.patches":           "^fix: .*after the handler has returned.*newer work for an object may replace",
		"shadow.creates":           "^fix: [^;]*after the handler has returned[^;]*$",
		"readsOnMiss":              "^none: the filter's answer depends on the work",
		"isDeferred":               "^none: the work is deferred",
		"handsErrorOn":             "^none: the work's error goes to a function",
		"onlyPauses":               "^none: a queue would only pause",
		"holdsLock":                "^none: the handler holds a lock",
		"calledAtStart":            "^none: other code calls the handler",
		"sharesMapWithDelete":      "^none: the work shares `cleaned`",
		"sharesObjectWithAdd":      "^none: the work shares `active`",
		"siblingStaysInline":       "^none: the work would overtake",
		"isAwaited":                "^none: the handler's HasSynced tells that `known`",
		"inTwoFiles":               "^none: the handlers are in several files",
		"isLong":                   "^none: most of the handler depends on the work",
		"importedWork":             "^none: the handler is written in another package",
		"liveReader":               "^none: other code may need this value",
	} {
		assert.Regexp(t, want, told[function], function)
	}
	assert.Contains(t, ruletest.Advice(t, heavyhandler.Analyzer, settings.Settings{Strict: map[string]bool{"heavyhandler": true}}, "./heavyhandler/strict")["heavy"], "none: a queue would not make the work lighter")
}
