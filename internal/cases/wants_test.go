package cases

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWantMustMatchSomethingParticular(t *testing.T) {
	for _, text := range []string{`""`, `"."`, `"datapanic"`, `"panic"`, `"a tombstone" "\\w+"`} {
		_, err := parsePatterns("datapanic", text)
		require.ErrorContains(t, err, "matches any finding", text)
	}
	patterns, err := parsePatterns("datapanic", `"a panic" "a tombstone"`)
	require.NoError(t, err)
	assert.Len(t, patterns, 2)
}
