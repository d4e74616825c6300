package golangci_test

import (
	"testing"

	"github.com/golangci/plugin-module-register/register"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers"
	_ "github.com/ctrlvet/ctrlvet/analyzers/golangci"
)

func names(list []*analysis.Analyzer) []string {
	var out []string
	for _, a := range list {
		out = append(out, a.Name)
	}
	return out
}

func TestPlugin(t *testing.T) {
	newPlugin, err := register.GetPlugin("ctrlvet")
	require.NoError(t, err)
	build := func(t *testing.T, settings map[string]any) []string {
		plugin, err := newPlugin(settings)
		require.NoError(t, err)
		assert.Equal(t, register.LoadModeTypesInfo, plugin.GetLoadMode())
		list, err := plugin.BuildAnalyzers()
		require.NoError(t, err)
		require.NoError(t, analysis.Validate(list))
		return names(list)
	}

	t.Run("runs everything by default", func(t *testing.T) {
		assert.Equal(t, names(analyzers.All()), build(t, nil))
	})
	t.Run("leaves out a rule that is off", func(t *testing.T) {
		got := build(t, map[string]any{"rules": map[string]any{"staleretry": false}})
		assert.NotContains(t, got, "staleretry")
		assert.Len(t, got, len(analyzers.All())-1)
	})
	t.Run("rejects settings that turn every rule off", func(t *testing.T) {
		off := make(map[string]any)
		for _, name := range names(analyzers.Rules()) {
			off[name] = false
		}
		plugin, err := newPlugin(map[string]any{"rules": off})
		require.NoError(t, err)
		_, err = plugin.BuildAnalyzers()
		assert.ErrorIs(t, err, analyzers.ErrAllOff)
	})
	t.Run("rejects settings that exclude every file", func(t *testing.T) {
		build(t, map[string]any{"exclude": []any{"analyzers", "cmd"}})
		plugin, err := newPlugin(map[string]any{"exclude": []any{"analyzers", "cmd", "internal"}})
		require.NoError(t, err)
		_, err = plugin.BuildAnalyzers()
		assert.ErrorContains(t, err, "exclude every Go file")
	})
	t.Run("rejects an unknown key", func(t *testing.T) {
		_, err := newPlugin(map[string]any{"unsafe-fix": true})
		assert.ErrorContains(t, err, "unsafe-fixes")
	})
}
