//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"example.com/testdata/e2e/fixtures/staleretry"
	"example.com/testdata/e2e/harness"
)

func TestStaleRetryReadOnce(t *testing.T) {
	c := newContest(t)
	c.rivalWins(1)
	err := staleretry.ReadOnce(t.Context(), c.api, contested)
	if harness.Fixed() {
		assert.NoError(t, err)
		c.holds(both)
	} else {
		assert.True(t, apierrors.IsConflict(err), err)
		c.holds(onlyTheirs)
	}
}
