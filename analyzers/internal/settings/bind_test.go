package settings

import (
	"go/token"
	"go/types"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"
)

// model hands its settings to rule, which returns them.
var (
	model = &analysis.Analyzer{
		Name: "model", Doc: "model", Requires: []*analysis.Analyzer{Analyzer}, ResultType: Analyzer.ResultType,
		Run: func(pass *analysis.Pass) (any, error) { return Of(pass), nil },
	}
	rule = &analysis.Analyzer{
		Name: "rule", Doc: "rule", Requires: []*analysis.Analyzer{model}, ResultType: reflect.TypeFor[*Settings](),
		Run: func(pass *analysis.Pass) (any, error) { return pass.ResultOf[model], nil },
	}
)

func settingsSeenBy(t *testing.T, bound []*analysis.Analyzer, m packages.Module) *Settings {
	t.Helper()
	pkg := &packages.Package{Name: "p", PkgPath: m.Path, Fset: token.NewFileSet(), Types: types.NewPackage(m.Path, "p"), TypesSizes: types.SizesFor("gc", "amd64"), Module: &m}
	graph, err := checker.Analyze(bound, []*packages.Package{pkg}, nil)
	require.NoError(t, err)
	require.NoError(t, graph.Roots[0].Err)
	return graph.Roots[0].Result.(*Settings)
}

func TestTwoConfigurationsInOneProcess(t *testing.T) {
	rules, m := []*analysis.Analyzer{rule}, packages.Module{Path: "a.b/m"}
	strict, unsafe := &Settings{Strict: map[string]bool{"heavyhandler": true}}, &Settings{UnsafeFixes: true}
	first, second := Bind(rules, strict), Bind(rules, unsafe)

	assert.Same(t, strict, settingsSeenBy(t, first, m))
	assert.Same(t, unsafe, settingsSeenBy(t, second, m))
	assert.Equal(t, new(Settings), settingsSeenBy(t, rules, m))
}

func TestEachModuleOfAWorkspaceHasItsSettings(t *testing.T) {
	home, other := &Settings{Module: "a.b/home"}, &Settings{Module: "a.b/other", Modules: []string{"a.b/kit"}}
	bound := Bind([]*analysis.Analyzer{rule}, home, other)

	assert.Same(t, home, settingsSeenBy(t, bound, packages.Module{Path: "a.b/home"}))
	assert.Same(t, other, settingsSeenBy(t, bound, packages.Module{Path: "a.b/other"}))
	assert.Same(t, other, settingsSeenBy(t, bound, packages.Module{Path: "a.b/kit", Version: "v1.0.0"}))
	assert.Same(t, home, settingsSeenBy(t, bound, packages.Module{Path: "a.b/lib", Version: "v1.0.0"}))
}
