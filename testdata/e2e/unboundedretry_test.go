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
	"OnlyBreaks":         func(c *contest) error { return unboundedretry.OnlyBreaks(c.t.Context(), c.api, contested) },
	"PausesLonger":       func(c *contest) error { return unboundedretry.PausesLonger(c.t.Context(), c.api, contested) },
	"UntilSuccess":       func(c *contest) error { return unboundedretry.UntilSuccess(c.t.Context(), c.api, contested) },
	"RecursionWithDefer": func(c *contest) error { return unboundedretry.RecursionWithDefer(c.t.Context(), c.api, contested) },
	"KeepsBudget":        func(c *contest) error { return unboundedretry.KeepsBudget(c.t.Context(), c.api, contested, 4) },
	"GotoThenWork": func(c *contest) error {
		var done bool
		err := unboundedretry.GotoThenWork(c.t.Context(), c.api, contested, &done)
		assert.Equal(c.t, err == nil, done)
		return err
	},
	"RecursionWithResult": func(c *contest) error {
		version, err := unboundedretry.RecursionWithResult(c.t.Context(), c.api, contested)
		if err == nil {
			assert.Equal(c.t, c.stored().ResourceVersion, version)
		}
		return err
	},
	"HeadHoldsPause":       byName(unboundedretry.HeadHoldsPause),
	"WhileEither":          byName(unboundedretry.WhileEither),
	"BreaksWithResult":     byName(unboundedretry.BreaksWithResult),
	"ReturnsBare":          byName(unboundedretry.ReturnsBare),
	"CallsClosure":         byName(unboundedretry.CallsClosure),
	"NeverCountsUp":        func(c *contest) error { return unboundedretry.NeverCountsUp(c.t.Context(), c.api, contested, 0) },
	"RecursionPassesPause": func(c *contest) error { return unboundedretry.RecursionPassesPause(c.t.Context(), c.api, contested, 0) },
	"LogsUntilSuccess": func(c *contest) error {
		return handled(func() { unboundedretry.LogsUntilSuccess(c.t.Context(), c.api, contested) })
	},
	"WhileConflict": func(c *contest) error { return unboundedretry.WhileConflict(c.t.Context(), c.api, contested) },
	"Recursion":     func(c *contest) error { return unboundedretry.Recursion(c.t.Context(), c.api, contested) },
	"Goto":          func(c *contest) error { return unboundedretry.Goto(c.t.Context(), c.Client, c.key()) },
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

func TestUnboundedRetryOfTwoWrites(t *testing.T) {
	const contestedWrites = 30
	// The rival comes before each write, or only before the second one of each attempt.
	for _, every := range []int{1, 2} {
		c := newContest(t)
		c.BeforeWrite(func(write int) {
			if write%every == 0 && write <= contestedWrites {
				c.rivalWrites(write)
			}
		})
		if err := unboundedretry.TwoWrites(t.Context(), c.api, contested); harness.Fixed() {
			c.endsInConflict(err)
			assert.Equal(t, 5*every, c.Writes())
		} else {
			assert.NoError(t, err)
			assert.Equal(t, contestedWrites+2, c.Writes())
		}
	}
}

func TestUnboundedPollEnds(t *testing.T) {
	each(t, map[string]fixture{
		"Poller":              func(c *contest) error { return unboundedretry.Poller(c.api, contested) },
		"PollsInfinitely":     func(c *contest) error { return unboundedretry.PollsInfinitely(c.t.Context(), c.api, contested) },
		"PollsWithoutTimeout": byName(unboundedretry.PollsWithoutTimeout),
		"PollsUntilNever":     byName(unboundedretry.PollsUntilNever),
		"PollsInHelper":       func(c *contest) error { return unboundedretry.PollsInHelper(c.api, contested) },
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
