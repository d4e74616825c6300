package settings

import (
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"
)

// Analyzer gives each pass its settings: the defaults, or those given to [Bind].
var Analyzer = &analysis.Analyzer{
	Name:       "ctrlvetsettings",
	Doc:        "provide ctrlvet's settings to its rules",
	ResultType: reflect.TypeFor[*Settings](),
	Run:        func(*analysis.Pass) (any, error) { return new(Settings), nil },
}

// Of returns the settings of a pass whose analyzer requires [Analyzer].
func Of(pass *analysis.Pass) *Settings {
	return pass.ResultOf[Analyzer].(*Settings)
}

// Bind returns copies of the analyzers, and of all that they require, that run
// with the settings s. In a workspace, others are those of the remaining modules.
func Bind(analyzers []*analysis.Analyzer, s *Settings, others ...*Settings) []*analysis.Analyzer {
	all := append([]*Settings{s}, others...)
	provider := *Analyzer
	provider.Run = func(pass *analysis.Pass) (any, error) { return forModule(all, pass.Module), nil }
	return copies{Analyzer: &provider}.of(analyzers)
}

// forModule returns the module's own settings or, for a dependency, the first
// that name it.
func forModule(all []*Settings, m *analysis.Module) *Settings {
	for _, s := range all {
		if m != nil && (s.Module == m.Path || m.Version != "" && slices.Contains(s.Modules, m.Path)) {
			return s
		}
	}
	return all[0]
}

// copies maps each analyzer to its copy.
type copies map[*analysis.Analyzer]*analysis.Analyzer

func (c copies) of(originals []*analysis.Analyzer) []*analysis.Analyzer {
	var list []*analysis.Analyzer
	for _, original := range originals {
		if c[original] == nil {
			c[original] = standIn(original, c.of(original.Requires))
		}
		list = append(list, c[original])
	}
	return list
}

// standIn returns an analyzer that runs the original on the results of other
// requirements. The original finds them under the names that it knows.
func standIn(original *analysis.Analyzer, requires []*analysis.Analyzer) *analysis.Analyzer {
	a := *original
	a.Requires = requires
	a.Run = func(pass *analysis.Pass) (any, error) {
		inner := *pass
		inner.Analyzer, inner.ResultOf = original, make(map[*analysis.Analyzer]any)
		for i, required := range original.Requires {
			inner.ResultOf[required] = pass.ResultOf[requires[i]]
		}
		return original.Run(&inner)
	}
	return &a
}
