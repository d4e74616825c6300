// Package settings holds the user's choices and hands them to the analyzers.
package settings

import (
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"
)

// Settings are the choices that change what the rules report.
// Functions are named as by [go/types.Func.FullName].
type Settings struct {
	UnsafeFixes bool
	Strict      bool

	BlockingCalls       []string
	HandlerConstructors []string
	RetryWrappers       []string

	// Modules are the dependencies to analyse like the user's own code.
	Modules []string
}

// Current is set by the driver before any analyzer runs.
var Current Settings

// Analyzer gives each pass its settings.
var Analyzer = &analysis.Analyzer{
	Name:       "ctrlvetsettings",
	Doc:        "provide ctrlvet's settings to its rules",
	ResultType: reflect.TypeFor[*Settings](),
	Run:        func(*analysis.Pass) (any, error) { return &Current, nil },
}

// Of returns the settings of a pass whose analyzer requires [Analyzer].
func Of(pass *analysis.Pass) *Settings {
	return pass.ResultOf[Analyzer].(*Settings)
}

// Covers reports whether the pass is over code that ctrlvet reads, as opposed
// to a library that it knows only by table.
func (s *Settings) Covers(pass *analysis.Pass) bool {
	m := pass.Module
	return m != nil && m.Path != "" && (m.Version == "" || slices.Contains(s.Modules, m.Path))
}
