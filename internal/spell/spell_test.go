package spell

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNearest(t *testing.T) {
	names := []string{"staleretry", "unboundedretry", "retryerror", "datapanic", "heavyhandler"}
	for word, want := range map[string]string{
		"staleretyr":    "staleretry",
		"stale-retry":   "staleretry",
		"DataPanic":     "datapanic",
		"heavy":         "heavyhandler",
		"unbounded":     "unboundedretry",
		"panic":         "datapanic",
		"retryerrors":   "retryerror",
		"heavyhandlers": "heavyhandler",
	} {
		assert.Equal(t, want, Nearest(word, names), word)
	}
	assert.Contains(t, names, Nearest(strings.Repeat("x", 1<<20), names))
}
