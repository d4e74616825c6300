// Package index reads a package in the light of the library table. It is where
// the program layer, which knows nothing of Kubernetes, is given that knowledge.
package index

import (
	"go/types"
	"reflect"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/settings"
)

// Analyzer indexes the packages whose code is read; see [Of].
var Analyzer = &analysis.Analyzer{
	Name:       "ctrlvetindex",
	Doc:        "index functions and resolve calls for ctrlvet's rules",
	Requires:   []*analysis.Analyzer{settings.Analyzer},
	FactTypes:  callgraph.Facts(),
	ResultType: reflect.TypeFor[*ir.Package](),
	Run: func(pass *analysis.Pass) (any, error) {
		if !settings.Of(pass).Covers(pass) {
			return (*ir.Package)(nil), nil
		}
		return ir.New(callgraph.New(pass, settings.Of(pass), library{})), nil
	},
}

// Of returns the package of a pass whose analyzer requires [Analyzer].
// It returns nil for a library, whose code is not read.
func Of(pass *analysis.Pass) *callgraph.Package {
	if pkg := IR(pass); pkg != nil {
		return pkg.Package
	}
	return nil
}

// IR is [Of], with the instructions of the package's functions.
func IR(pass *analysis.Pass) *ir.Package { return pass.ResultOf[Analyzer].(*ir.Package) }

// Model completes the analyzer of a model. Its result is what run returns for a
// package whose code is read, and the zero R for a library.
func Model[R any](a analysis.Analyzer, run func(*analysis.Pass, *ir.Package) R) *analysis.Analyzer {
	a.Requires = append(a.Requires, Analyzer)
	a.ResultType = reflect.TypeFor[R]()
	a.Run = func(pass *analysis.Pass) (_ any, err error) {
		defer callgraph.Catch(&err)
		var result R
		if pkg := IR(pass); pkg != nil {
			result = run(pass, pkg)
		}
		return result, nil
	}
	return &a
}

type library struct{}

func (library) Describes(method *types.Func) bool {
	return kube.Lookup(method).IsRequest()
}

func (library) NeverReturns(callee types.Object) bool {
	return kube.Lookup(callee).Ends != 0
}

func (library) Group(callee types.Object) callgraph.GroupUse { return kube.Lookup(callee).Group }

func (library) Passage(callee types.Object) callgraph.Passage { return kube.Lookup(callee).Passes }

func (library) Callbacks(callee types.Object) []callgraph.Callback { return kube.Lookup(callee).Calls }
