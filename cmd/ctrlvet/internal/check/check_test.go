package check

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"reflect"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/cache"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/load"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/testtree"
)

const module = `
-- go.mod --
module example.com/m
go 1.22
-- a/a.go --
package a
type T struct{}
func (T) Method() {}
func Func() {}
-- b/b.go --
package b
import "example.com/m/a"
var V a.T
//line grammar.y:90
func B() { a.Func() }
-- b/b_test.go --
package b
-- c/c.go --
package c
import "example.com/m/b"
func C() { b.V.Method() }
`

func run(t *testing.T, a *analysis.Analyzer, patterns ...string) ([]Finding, error) {
	t.Helper()
	dir := testtree.New(t, module).Dir
	program, err := load.List(load.Options{Dir: dir, Patterns: patterns, Tests: true})
	require.NoError(t, err)
	checker, err := New(program, []*analysis.Analyzer{a}, dir)
	require.NoError(t, err)
	err = errors.Join(checker.Check()...)
	return Group{checker}.Findings(), err
}

type declared struct{ In string }

func (*declared) AFact() {}

// calls exports a fact on each function, and reports each use of one that has it.
var calls = &analysis.Analyzer{
	Name: "calls", Doc: "report calls", FactTypes: []analysis.Fact{new(declared)}, ResultType: reflect.TypeFor[[]analyzers.Report](),
	Run: func(pass *analysis.Pass) (any, error) {
		visible := len(pass.AllObjectFacts())
		var reports []analyzers.Report
		for n := range ast.Preorder(pass.Files[0]) {
			id, _ := n.(*ast.Ident)
			if fn, ok := pass.TypesInfo.Defs[id].(*types.Func); ok {
				pass.ExportObjectFact(fn, &declared{pass.Pkg.Name()})
			}
			var fact declared
			if fn, ok := pass.TypesInfo.Uses[id].(*types.Func); ok && pass.ImportObjectFact(fn, &fact) {
				message := fmt.Sprintf("%s.%s, of %d", fact.In, fn.Name(), visible)
				r := analyzers.Report{Diagnostic: analysis.Diagnostic{Pos: id.Pos(), End: id.End(), Message: message}}
				r.Routes = []analyzers.Route{{Place: analyzers.PlaceOf(pass.Fset, id), Cause: message, Message: message}}
				r.Place = r.Routes[0].Place
				r.Bug = analyzers.Bug{Origin: r.Place, Cause: message}
				reports = append(reports, r)
			}
		}
		return reports, nil
	},
}

func describe(findings []Finding) []string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%s:%d:%d %s | %s", f.File, f.Start.Line, f.Start.Column, f.Message, f.Text.Line(f.Start.Line)))
	}
	return lines
}

func TestFactsFlowAsUnderVet(t *testing.T) {
	const inB, inC = "b/b.go:5:14 a.Func, of 2 | func B() { a.Func() }", "c/c.go:3:16 a.Method, of 2 | func C() { b.V.Method() }"

	// Once each despite the test variant, at the real line, and c does not see a.Func.
	findings, err := run(t, calls, "./...")
	require.NoError(t, err)
	assert.Equal(t, []string{inB, inC}, describe(findings))

	findings, err = run(t, calls, "./c")
	require.NoError(t, err)
	assert.Equal(t, []string{inC}, describe(findings), "imports give facts, and no findings")
}

func TestPackageThatIsBuiltAgainForATestIsAnalysedOnce(t *testing.T) {
	tree := testtree.New(t, module+"-- a/a_test.go --\npackage a\n-- a/x_test.go --\npackage a_test\nimport \"example.com/m/b\"\nvar _ = b.B\n")
	var analysesOfB atomic.Int32
	counting := *calls
	counting.Run = func(pass *analysis.Pass) (any, error) {
		if pass.Pkg.Name() == "b" {
			analysesOfB.Add(1)
		}
		return calls.Run(pass)
	}
	program, err := load.List(load.Options{Dir: tree.Dir, Patterns: []string{"./a", "./c"}, Tests: true})
	require.NoError(t, err)
	checker, err := New(program, []*analysis.Analyzer{&counting}, tree.Dir)
	require.NoError(t, err)
	require.NoError(t, errors.Join(checker.Check()...))
	assert.Contains(t, describe(Group{checker}.Findings()), "a/x_test.go:3:11 b.B, of 2 | var _ = b.B")
	assert.Equal(t, int32(1), analysesOfB.Load())
}

func TestAnalyzerFailureFailsTheRun(t *testing.T) {
	for want, fail := range map[string]func() error{
		"internal failure of failing in package example.com/m/a: in a.Func": func() error { panic("in a.Func") },
		"failing could not finish package example.com/m/a: in a.Func":       func() error { return errors.New("in a.Func") },
	} {
		failing := &analysis.Analyzer{Name: "failing", Doc: "fail", FactTypes: calls.FactTypes, Run: func(*analysis.Pass) (any, error) { return nil, fail() }}
		_, err := run(t, failing, "./c")
		assert.ErrorContains(t, err, want)
	}
}

func TestFileThatIsSavedDuringTheRunIsNotCached(t *testing.T) {
	t.Setenv("CTRLVET_CACHE", t.TempDir())
	tree := testtree.New(t, module)
	original := tree.Read("c/c.go")
	check := func(meanwhile func(*load.Program)) []Finding {
		program, err := load.List(load.Options{Dir: tree.Dir, Patterns: []string{"./c"}})
		require.NoError(t, err)
		meanwhile(program)
		checker, err := New(program, []*analysis.Analyzer{calls}, tree.Dir)
		require.NoError(t, err)
		checker.UseCache(cache.Open(), cache.Digest{})
		require.NoError(t, errors.Join(checker.Check()...))
		return Group{checker}.Findings()
	}
	assert.Empty(t, check(func(p *load.Program) {
		p.Digest(p.Roots[0])
		tree.Write("c/c.go", "package c\n")
	}))
	tree.Write("c/c.go", original)
	assert.Len(t, check(func(*load.Program) {}), 1)
}
