package datapanic_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/analyzers/datapanic"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/ruletest"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/settings"
)

func TestRule(t *testing.T) {
	ruletest.Suite{Rule: datapanic.Analyzer, Others: analyzers.All()}.Run(t)
}

func TestReasons(t *testing.T) {
	told := ruletest.Advice(t, datapanic.Analyzer, settings.Settings{}, "./datapanic/reasons", "./datapanic/fix", "./datapanic/across")
	for function, want := range map[string]string{
		"Textbook":              "^fix: $",
		"Template":              "^fix: check that the call of `page.Execute` may be skipped",
		"InLoop":                "^fix: check that .* may be skipped after a failure$",
		"AfterAnotherCall":      "^fix: check that the expression may run before the call of `os.Getpid`",
		"callerGoesOn":          "^fix: check that the call of `c.Delete` may follow the new error$",
		"Reconciler.onlyLogged": "^fix: check that something repeats the failed request",
		"Reconciler.tested":     "^fix: .*does not take the new error for another$",
		"OwnFatal":              "^fix: check that nothing needs what `die` does before it stops$",
		"OwnMust":               "^fix: check that `MustShard` does no more than panic",
		"mustShard":             "^fix: .*a helper whose signature changes",
		"Admit":                 "^fix: .*way of reporting an earlier error",
		"Requests":              "^fix: check that the object may be skipped$",
		"Members.LockHeld":      "^fix: check that what is changed before `m.mu.Unlock..` may be left half done$",

		"Members.LockHeldSometimes": "^none: a return would skip `m.mu.Unlock..`",
		"FinishedByGoroutine":       "^none: a return would leave a WaitGroup waiting",
		"errorDropped":              "^none: `Dropper` would drop the new error",
		"callerExits":               "^none: `Exits` would crash on the new error",
		"indexers":                  "^none: an index func's error is a panic too",
		"Reconciler.withoutReading": "^none: a returned conflict would be retried with the same stale object",
		"Reconciler.Reconcile":      "none: only the callers of this code show",
		"Service.Reconcile":         "^none: the callee lets some errors pass",
		"Service.Sweep":             "^none: to go on with the next round would skip the loop's pause",
		"Service.Next":              "^none: the queue would hand out the item again without a pause",
		"OnlyIfUnmatched":           "^none: there is no place for a check",
		"NoVariant":                 "^none: the callee has no variant",
		"NoMessage":                 "^none: the call has no message",
		"DeadCode":                  "^none: code follows the call",
		"NoErrorResult":             "^none: .*its signature is used out of sight",
		"usedElsewhere":             "^none: .*is called in another file",
		"recursive":                 "^none: the error would have to pass through too many functions",
		"namedResult":               "^none: .*does not spell out what each return gives",
		"inPredicate":               "^none: this code can neither return an error nor skip the object",
		"ownTombstoneCode":          "^none: the handler has code of its own for tombstones",
		"keyInCallee":               "^none: other objects can make this call fail too",
		"exposingFilter":            "^none: a filter that unwraps tombstones lets them through",
		"handlerElsewhere":          "^none: the delete handler is in another file",
	} {
		assert.Regexp(t, want, told[function], function)
	}
}
