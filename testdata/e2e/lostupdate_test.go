//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/testdata/e2e/fixtures/lostupdate"
	"example.com/testdata/e2e/harness"
)

func TestLostUpdate(t *testing.T) {
	for name, test := range map[string]struct {
		run  fixture
		left map[string]string
	}{
		"CopiesVersion":          {func(c *contest) error { return lostupdate.CopiesVersion(c.t.Context(), c.api, contested) }, onlyOurs},
		"ReadsOverChange":        {func(c *contest) error { return lostupdate.ReadsOverChange(c.t.Context(), c.Client, c.original) }, onlyTheirs},
		"KeepsOldMap":            {func(c *contest) error { return lostupdate.KeepsOldMap(c.t.Context(), c.api, c.original) }, onlyOurs},
		"ReadsFirst":             {func(c *contest) error { return lostupdate.ReadsFirst(c.t.Context(), c.Client, c.key()) }, onlyTheirs},
		"VersionOnCallersObject": {func(c *contest) error { return lostupdate.VersionOnCallersObject(c.t.Context(), c.Client, c.original) }, onlyOurs},
		"OldValue":               {func(c *contest) error { return lostupdate.OldValue(c.t.Context(), c.Client, c.key()) }, onlyOurs},
		"VersionAfterConflict":   {byName(lostupdate.VersionAfterConflict), onlyOurs},
		"ClearsVersion":          {byName(lostupdate.ClearsVersion), onlyOurs},
		"SecondWrite":            {func(c *contest) error { return lostupdate.SecondWrite(c.t.Context(), c.api, c.original) }, onlyOurs},
	} {
		t.Run(name, func(t *testing.T) {
			c := newContest(t)
			c.rivalWins(1)
			if err := test.run(c); harness.Fixed() {
				c.keepsBoth(err)
			} else {
				assert.NoError(t, err)
				c.holds(test.left)
			}
		})
	}
}

func TestLostUpdateSparesNamesake(t *testing.T) {
	each(t, map[string]fixture{
		"ReadsOverChange": func(c *contest) error { return lostupdate.ReadsOverChange(c.t.Context(), c.Client, c.original) },
	}, func(c *contest, run fixture) {
		c.rivalRecreates()
		if err := run(c); harness.Fixed() {
			assert.ErrorContains(c.t, err, "deleted and created again")
			c.holds(nil)
		} else {
			assert.NoError(c.t, err)
		}
	})
}
