//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/testdata/e2e/fixtures/retryerror"
	"example.com/testdata/e2e/harness"
)

func TestRetryErrorNeverFires(t *testing.T) {
	each(t, map[string]fixture{
		"Flattens":      func(c *contest) error { return retryerror.Flattens(c.t.Context(), c.api, contested) },
		"FlattensTwice": func(c *contest) error { return retryerror.FlattensTwice(c.t.Context(), c.api, contested) },
		"PollStops":     func(c *contest) error { return retryerror.PollStops(c.t.Context(), c.api, contested) },
	}, func(c *contest, run fixture) {
		c.rivalWins(1)
		if err := run(c); harness.Fixed() {
			c.keepsBoth(err)
		} else {
			assert.Error(c.t, err)
			assert.Equal(c.t, 1, c.Writes())
		}
	})
}

func TestRetryErrorFailureIsLost(t *testing.T) {
	each(t, map[string]fixture{
		"DropsResult":  func(c *contest) error { return retryerror.DropsResult(c.t.Context(), c.api, contested) },
		"ShadowsError": func(c *contest) error { return retryerror.ShadowsError(c.t.Context(), c.api, contested) },
	}, func(c *contest, run fixture) {
		c.rivalWins(always)
		if err := run(c); harness.Fixed() {
			c.endsInConflict(err)
		} else {
			assert.NoError(c.t, err)
			assert.NotContains(c.t, c.stored().Data, "ours")
		}
	})
}

func TestRetryErrorNoSteps(t *testing.T) {
	c := newContest(t)
	c.rivalWins(1)
	if err := retryerror.NoSteps(t.Context(), c.api, contested); harness.Fixed() {
		c.keepsBoth(err)
	} else {
		assert.Zero(t, c.Writes())
	}
}

func TestRetryErrorPassesForDone(t *testing.T) {
	for name, done := range map[string]func(*contest) bool{
		"SaysTrue": func(c *contest) bool { return retryerror.SaysTrue(t.Context(), c.api, contested) },
		"TestsOtherError": func(c *contest) bool {
			ok := true
			retryerror.TestsOtherError(t.Context(), c.api, contested, func() { ok = false })
			return ok
		},
	} {
		c := newContest(t)
		c.rivalWins(always)
		assert.Equal(t, !harness.Fixed(), done(c), name)

		c = newContest(t)
		c.rivalWins(1)
		assert.True(t, done(c), name)
		c.holds(both)
	}
}
