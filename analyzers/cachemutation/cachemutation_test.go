package cachemutation_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/analyzers/cachemutation"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/report"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/ruletest"
)

func TestFindingsAndFixes(t *testing.T) {
	ruletest.Suite{Rule: cachemutation.Analyzer, Others: analyzers.All()}.Run(t)
}

// reports returns the rule's reports on some fixtures, by function.
func reports(t *testing.T, pattern string) map[string]report.Report {
	t.Helper()
	graph, err := checker.Analyze([]*analysis.Analyzer{cachemutation.Analyzer}, ruletest.Load(t, pattern), nil)
	require.NoError(t, err)
	byFunction := map[string]report.Report{}
	for _, act := range graph.Roots {
		require.NoError(t, act.Err)
		for _, r := range act.Result.([]report.Report) {
			byFunction[r.Function] = r
		}
	}
	return byFunction
}

func TestReasons(t *testing.T) {
	found := reports(t, "./cachemutation/fix")
	for function, want := range map[string]string{
		"binder.workersSync":                  "^fix: $",
		"binder.partGoesBack":                 "^fix: $",
		"binder.insideRetry":                  "^fix: $",
		"binder.sharedHelper":                 "^fix: $",
		"binder.deferHasIt":                   "^fix: $",
		"binder.deferredLiteralHasIt":         "^fix: $",
		"binder.takenByName":                  "^fix: check that no later round of the loop takes the same `pod`",
		"binder.nextRoundLooks":               "^fix: check that `other` in `binder.countFree`",
		"binder.deferredCallLooks":            "^fix: check that `other` in `binder.countOnHost`",
		"binder.changedAgainAfterSending":     "^fix: check that no other reader of the cache needs the change",
		"controller.meantAsCopy":              "^fix: check that what `updated` is compared with",
		"controller.anotherKindIsSent":        "^fix: .*`node` is not seen to go to the API server",
		"binder.handedToUnknownCode":          "^fix: check that the code which is handed `pod`",
		"binder.listsAgain":                   "^fix: check that `other` in `binder.countFree` does not count on",
		"binder.callerLooks":                  "^fix: check that `notes` in `binder.zoneOf` does not count on",
		"binder.callerOfRetryLooks":           "^fix: check that `other` in `binder.countFree`",
		"binder.fieldMayHoldIt":               "^fix: check that `b.Waiting` in",
		"binder.unknownCodeFollows":           "^fix: check that the call of `b.Done`",
		"binder.noFixWhenPointersAreCompared": "^none: `pod` is told from other objects by its pointer",
		"binder.noFixWhenPointerIsSearched":   "^none: `pod` is told from other objects by its pointer",
		"binder.noFixWhenPointerIsKey":        "^none: `pod` is told from other objects by its pointer",
		"binder.noFixWhenWorkerReadsTheNote":  "^none: the worker may count on finding the change in the cache",
		"binder.noFixWhenTakenFromChannel":    "^none: other code may count on what `changes` holds",
		"noFixWhenOnlyTheCacheShowsIt":        "^none: nothing here uses the change",
		"controller.noFixWhenGetterKeepsIt":   "^none: the function that returns `node` also keeps it",
		"controller.noFixWhenOriginalIsUsed":  "^none: `item` would not see a change to a copy",
		"controller.noFixThroughField":        "^none: no variable here holds the object",
		"controller.noFixWhenReadAgain":       "^none: no one statement comes after every read",
		"binder.argumentIsRead":               "^none: `TestArgumentIsRead` looks for the change",
		"binder.argumentIsCompared":           "^none: `TestArgumentIsCompared` looks for the change",
		"binder.storedObjectIsRead":           "^none: `TestStoredObjectIsRead` looks for the change",
		"binder.contentIsNoJSON":              "^none: `TestContentIsNoJSON` hands over unstructured content",
		"binder.otherPartIsRead":              "^fix: ",
		"binder.testedHelper":                 "^none: `TestHelper` looks for the change",
		"claimer.matchesAreCounted":           "^fix: check that `List` in",
		"claimer.itemIsEncoded":               "^fix: check that `GetByKey` in",
		"claimer.fieldHoldsPart":              "^fix: check that `c.notes` in",
		"claimer.enqueuedUnsent":              "^fix: check that no other reader of the cache needs the change",
		"claimer.readAgainAtOnce":             "^fix: check that no later round of the loop",
		"claimer.pollReadsAgain":              "^fix: check that no later round of the loop",
		"claimer.dryRunStoresNothing":         "^fix: .*`secret` is not seen to go to the API server",
		"claimer.onlyPartIsSent":              "^fix: .*`secret` is not seen to go to the API server",
		"claimer.syncOfWorkersLoop":           "^fix: $",
		"claimer.callerRepeatsKey":            "^fix: check that no later round of the loop",
		"claimer.callerVariesKey":             "^fix: $",
		"claimer.nextStepLooks":               "^fix: check that `secret` in",
		"claimer.runnerOfLiteralLooks":        "^fix: check that the call of `c.verified`",
		"keeper.callerWasGivenPart":           "^fix: check that `data` in `keeper.finish`",
		"keeper.callerWasGivenOtherMap":       "^fix: $",
		"keeper.getterGavePart":               "^fix: check that `data` in `keeper.readsPart`",
		"keeper.closureHasIt":                 "^fix: check that `cm` in `probeOf`",
		"keeper.itemWasTakenBefore":           "^fix: check that .* in `keeper.exports`",
		"keeper.earlierArgumentHasIt":         "^fix: check that `cm` in `keeper.judges`",
		"keeper.starterWaits":                 "^fix: check that `cm` in `keeper.waits`",
		"keeper.sentOnlySometimes":            "^fix: .*`cm` is not seen to go to the API server",
		"keeper.statusWriteDropsIt":           "^fix: .*`volume` is not seen to go to the API server",
		"keeper.statusWriteStoresIt":          "^fix: $",
		"noFixWhenSwitchMeetsNil":             "^none: `obj` has no DeepCopy that is sure to work",
	} {
		told := "none: " + found[function].NoFix
		if fix := found[function].Fix; fix != nil {
			told = "fix: " + fix.Check
		}
		assert.Regexp(t, want, told, function)
	}
}

// A baseline has an entry for each route, and so does not hide a write that is added later.
func TestEachWrittenPartIsARoute(t *testing.T) {
	r := reports(t, "./cachemutation/writes")["controller.oneFindingForManyWrites"]
	require.Len(t, r.Routes, 2)
	assert.Equal(t, "write Labels", r.Routes[0].Cause)
	assert.Equal(t, "write Spec", r.Routes[1].Cause)
	assert.Contains(t, r.Routes[1].Message, "`Spec.NodeName`")
}
