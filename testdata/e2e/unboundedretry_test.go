//go:build e2e

package e2e

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"example.com/testdata/e2e/fixtures/unboundedretry"
	"example.com/testdata/e2e/harness"
)

var unboundedRetries = map[string]fixture{
	"Loop": func(c *contest) error {
		stored, err := unboundedretry.Loop(c.t.Context(), c.api, contested)
		if err == nil {
			assert.Equal(c.t, c.stored(), stored)
		}
		return err
	},
	"Breaks": func(c *contest) error {
		done, err := unboundedretry.Breaks(c.t.Context(), c.api, contested)
		assert.Equal(c.t, err == nil, done)
		return err
	},
	"Recursion": func(c *contest) error { return unboundedretry.Recursion(c.t.Context(), c.api, contested) },
	"Goto":      func(c *contest) error { return unboundedretry.Goto(c.t.Context(), c.Client, c.key()) },
}

func TestUnboundedRetryLongConflict(t *testing.T) {
	const conflicts = 30
	each(t, unboundedRetries, func(c *contest, run fixture) {
		c.rivalWins(conflicts)
		if err := run(c); harness.Fixed() {
			c.endsInConflict(err)
			assert.LessOrEqual(c.t, c.Writes(), 5)
		} else {
			assert.NoError(c.t, err)
			assert.Equal(c.t, conflicts+1, c.Writes(), "only the rival's tiring ends it")
		}
	})
}

func TestUnboundedPollEnds(t *testing.T) {
	each(t, map[string]fixture{
		"Poller":        func(c *contest) error { return unboundedretry.Poller(c.api, contested) },
		"PollsInHelper": func(c *contest) error { return unboundedretry.PollsInHelper(c.api, contested) },
	}, func(c *contest, run fixture) {
		c.rivalWins(30)
		err := run(c)
		assert.Equal(c.t, harness.Fixed(), err != nil, err)
	})
}

func TestUnboundedPollEndsWithItsCaller(t *testing.T) {
	c := newContest(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := unboundedretry.DropsContext(ctx, c.api, contested); harness.Fixed() {
		assert.ErrorIs(t, err, context.Canceled)
	} else {
		assert.NoError(t, err)
	}
}

func TestUnboundedRetryStillRetries(t *testing.T) {
	each(t, unboundedRetries, func(c *contest, run fixture) {
		c.rivalWins(1)
		c.keepsBoth(run(c))
	})
}

func TestUnboundedRetryStillRetriesOtherErrors(t *testing.T) {
	c := newContest(t)
	c.Intercept(func(req *http.Request) *apierrors.StatusError {
		if req.Method == http.MethodPut && c.Writes() == 1 {
			return apierrors.NewTimeoutError("slow", 0)
		}
		return nil
	})
	assert.NoError(t, unboundedRetries["Goto"](c))
	assert.Equal(t, 2, c.Writes())
	c.holds(onlyOurs)
}
