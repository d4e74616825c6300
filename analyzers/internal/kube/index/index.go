// Package index reads a package in the light of the library table. It is where
// the program layer, which knows nothing of Kubernetes, is given that knowledge.
package index

import (
	"go/types"
	"reflect"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/settings"
)

// Analyzer indexes the packages whose code is read; see [Of].
var Analyzer = &analysis.Analyzer{
	Name:       "ctrlvetindex",
	Doc:        "index functions and resolve calls for ctrlvet's rules",
	Requires:   []*analysis.Analyzer{settings.Analyzer},
	FactTypes:  callgraph.Facts(),
	ResultType: reflect.TypeFor[*callgraph.Package](),
	Run: func(pass *analysis.Pass) (any, error) {
		if !settings.Of(pass).Covers(pass) {
			return (*callgraph.Package)(nil), nil
		}
		return callgraph.New(pass, settings.Of(pass), library{}), nil
	},
}

// Of returns the package of a pass whose analyzer requires [Analyzer].
// It returns nil for a library, whose code is not read.
func Of(pass *analysis.Pass) *callgraph.Package { return pass.ResultOf[Analyzer].(*callgraph.Package) }

type library struct{}

func (library) Describes(method *types.Func) bool {
	return kube.Lookup(method).IsRequest()
}

func (library) NeverReturns(callee types.Object) bool {
	return kube.Lookup(callee).Ends != 0
}

func (library) Callbacks(types.Object) []callgraph.Callback { return nil }
