package settings

import (
	"go/types"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
)

func TestExcludes(t *testing.T) {
	root := filepath.Join(t.TempDir(), "hack") // above the module, so it must not match
	require.NoError(t, os.Mkdir(root, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(root, "go.mod"), nil, 0o644))
	s, err := Parse("f.yaml", []byte(`exclude: [hack/, "**/zz_*.go", "cmd/*/old", {path: pkg/a.go, rules: datapanic}]`), rules)
	require.NoError(t, err)

	for file, want := range map[string]bool{
		"hack/a.go":        true,
		"hack/deep/a.go":   true,
		"hackers/a.go":     false,
		"pkg/hack/a.go":    false,
		"zz_a.go":          true,
		"pkg/deep/zz_a.go": true,
		"cmd/x/old/a.go":   true,
		"cmd/x/y/old/a.go": false,
		"pkg/a.go":         false,
	} {
		assert.Equal(t, want, s.Excludes("staleretry", filepath.Join(root, file)), file)
	}
	assert.True(t, s.Excludes("datapanic", filepath.Join(root, "pkg", "a.go")))
}

func TestCovers(t *testing.T) {
	s := &Settings{Modules: []string{"a.b/kit"}, Packages: map[string]bool{"a.b/lib/named": true, "net/http": true}}
	covers := func(pkg string, m *analysis.Module) bool {
		return s.Covers(&analysis.Pass{Pkg: types.NewPackage(pkg, "p"), Module: m})
	}
	assert.True(t, covers("a.b/own", &analysis.Module{Path: "a.b/own"}))
	assert.True(t, covers("a.b/kit/x", &analysis.Module{Path: "a.b/kit", Version: "v1.0.0"}))
	assert.True(t, covers("a.b/lib/named", &analysis.Module{Path: "a.b/lib", Version: "v1.0.0"}))
	assert.True(t, covers("a.b/lib", &analysis.Module{Path: "a.b/lib", Version: "v1.0.0", Replace: &analysis.Module{Path: "../lib"}}))
	assert.False(t, covers("a.b/lib", &analysis.Module{Path: "a.b/lib", Version: "v1.0.0", Replace: &analysis.Module{Path: "a.b/fork", Version: "v1.0.1"}}))
	assert.True(t, covers("net/http", nil))
	assert.True(t, covers("command-line-arguments", new(analysis.Module)))
	assert.False(t, covers("a.b/lib", &analysis.Module{Path: "a.b/lib", Version: "v1.0.0"}))
	assert.False(t, covers("fmt", nil))
	assert.False(t, covers("fmt", new(analysis.Module)))
}
