package cases

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDirectoryWithSettingsIsASetOfItsOwn(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"a/strict/settings.yaml": {Data: []byte("strict")},
		"a/strict/fix/x.go":      {},
		"a/stricter/x.go":        {},
		"other/x.go":             {},
	}))
	sets, err := List(dir, "a")
	require.NoError(t, err)
	assert.Equal(t, []Set{
		{Name: "default", Dirs: []string{"a/stricter"}},
		{Name: "a/strict", Dirs: []string{"a/strict/fix"}, Settings: []byte("strict")},
	}, sets)
}
