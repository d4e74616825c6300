//go:build e2e

package e2e

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"

	"example.com/testdata/e2e/fixtures/retryerror"
	"example.com/testdata/e2e/harness"
)

// byName runs a fixture that reads the contested object itself.
func byName(f func(context.Context, typedcore.ConfigMapInterface, string) error) fixture {
	return func(c *contest) error { return f(c.t.Context(), c.api, contested) }
}

// handled returns the error that f gives to HandleError, if any.
func handled(f func()) (told error) {
	handlers := utilruntime.ErrorHandlers
	defer func() { utilruntime.ErrorHandlers = handlers }()
	utilruntime.ErrorHandlers = []utilruntime.ErrorHandler{func(_ context.Context, err error, _ string, _ ...any) { told = err }}
	f()
	return told
}

func TestRetryErrorNeverFires(t *testing.T) {
	each(t, map[string]fixture{
		"Flattens":           byName(retryerror.Flattens),
		"FlattensTwice":      byName(retryerror.FlattensTwice),
		"FlattensInTwoFiles": byName(retryerror.FlattensInTwoFiles),
		"OnlyText":           byName(retryerror.OnlyText),
		"FormatsFirst":       byName(retryerror.FormatsFirst),
		"FlattensConflicts":  byName(retryerror.FlattensConflicts),
		"OwnWords":           byName(retryerror.OwnWords),
		"PollStops":          byName(retryerror.PollStops),
		"PollReturnsAll":     byName(retryerror.PollReturnsAll),
		"TestsWrongError":    byName(retryerror.TestsWrongError),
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

func TestRetryErrorIsSwallowed(t *testing.T) {
	each(t, map[string]fixture{
		"LogsWrite":        byName(retryerror.LogsWrite),
		"ReturnsNil":       byName(retryerror.ReturnsNil),
		"DropsWrite":       byName(retryerror.DropsWrite),
		"DropsBothResults": byName(retryerror.DropsBothResults),
		"MixesUpErrors":    byName(retryerror.MixesUpErrors),
		"ShadowsWrite":     byName(retryerror.ShadowsWrite),
		"ReadOverwrites":   func(c *contest) error { return retryerror.ReadOverwrites(c.t.Context(), c.Client, c.original) },
	}, func(c *contest, run fixture) {
		c.rivalWins(1)
		if err := run(c); harness.Fixed() {
			c.keepsBoth(err)
		} else {
			assert.NoError(c.t, err)
			c.holds(onlyTheirs)
		}
	})
}

func TestRetryErrorFailureIsLost(t *testing.T) {
	each(t, map[string]fixture{
		"DropsResult":       byName(retryerror.DropsResult),
		"GoesOn":            byName(retryerror.GoesOn),
		"TestsUnsetError":   byName(retryerror.TestsUnsetError),
		"OverwritesResult":  byName(retryerror.OverwritesResult),
		"ShadowsError":      byName(retryerror.ShadowsError),
		"RunsOut":           byName(retryerror.RunsOut),
		"RunsOutAndGoesOn":  byName(retryerror.RunsOutAndGoesOn),
		"ShadowsWithObject": byName(retryerror.ShadowsWithObject),
		"ReturnsReadError":  byName(retryerror.ReturnsReadError),
		"TellsNobody": func(c *contest) error {
			return handled(func() { retryerror.TellsNobody(c.t.Context(), c.api, contested) })
		},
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
		"SaysTrue":      func(c *contest) bool { return retryerror.SaysTrue(t.Context(), c.api, contested) },
		"SaysTrueLater": func(c *contest) bool { return retryerror.SaysTrueLater(t.Context(), c.api, contested) },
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

func TestRetryErrorKeepsOwnWords(t *testing.T) {
	c := newContest(t)
	c.Intercept(func(req *http.Request) *apierrors.StatusError {
		if req.Method == http.MethodPut {
			return apierrors.NewBadRequest("refused")
		}
		return nil
	})
	assert.EqualError(t, retryerror.OwnWords(t.Context(), c.api, contested), "cannot mark contested")
}

func TestRetryErrorSparesLaterItems(t *testing.T) {
	c := newContest(t)
	err := retryerror.DropsEachResult(t.Context(), c.api, []string{"missing", contested})
	assert.Equal(t, harness.Fixed(), apierrors.IsNotFound(err), err)
	c.holds(onlyOurs)
}
