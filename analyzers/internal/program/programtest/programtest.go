// Package programtest turns Go source into a lowered package, for the tests of
// the program layer.
package programtest

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/settings"
)

// Library describes functions by name. Only panic never returns.
type Library map[string]callgraph.Callback

// Describes reports false.
func (Library) Describes(*types.Func) bool { return false }

// NeverReturns reports whether callee is panic.
func (Library) NeverReturns(callee types.Object) bool { return callee.Name() == "panic" }

// Group knows Wait and Done.
func (Library) Group(callee types.Object) callgraph.GroupUse {
	if callee == nil {
		return 0
	}
	return map[string]callgraph.GroupUse{"Wait": callgraph.Awaits, "Done": callgraph.Leaves}[callee.Name()]
}

// Passage returns none.
func (Library) Passage(types.Object) callgraph.Passage { return 0 }

// Callbacks returns the entry of callee.
func (l Library) Callbacks(callee types.Object) []callgraph.Callback {
	if how, ok := l[callee.Name()]; ok {
		return []callgraph.Callback{how}
	}
	return nil
}

// Load indexes the declarations in src. The pass drops all facts.
func Load(t testing.TB, src string, library Library) (*analysis.Pass, *ir.Package) {
	t.Helper()
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", "package p\n"+src, parser.SkipObjectResolution)
	require.NoError(t, err)
	info := &types.Info{
		Types:      map[ast.Expr]types.TypeAndValue{},
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       map[*ast.Ident]types.Object{},
		Implicits:  map[ast.Node]types.Object{},
		Instances:  map[*ast.Ident]types.Instance{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
	pkg, err := (&types.Config{Importer: importer.Default()}).Check("p", fset, []*ast.File{file}, info)
	require.NoError(t, err)
	pass := &analysis.Pass{
		Fset: fset, Files: []*ast.File{file}, Pkg: pkg, TypesInfo: info,
		ImportPackageFact: func(*types.Package, analysis.Fact) bool { return false },
		AllObjectFacts:    func() []analysis.ObjectFact { return nil },
		ExportObjectFact:  func(types.Object, analysis.Fact) {},
		ExportPackageFact: func(analysis.Fact) {},
	}
	return pass, ir.New(callgraph.New(pass, new(settings.Settings), library))
}

// Func returns the declared function of that name.
func Func(t testing.TB, pkg *ir.Package, name string) *callgraph.Func {
	t.Helper()
	for _, f := range pkg.Funcs {
		if f.Obj != nil && f.Name == name {
			return f
		}
	}
	require.FailNow(t, "no function "+name)
	return nil
}
