package systemtest

import (
	"go/ast"
	"go/parser"
	"go/types"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/ctrlvet/ctrlvet/analyzers"
)

// at returns the package of size n, in the directory named for the growth.
func (g growth) at(t testing.TB, n int) tree {
	files := tree{g.name + "/code.go": "package " + g.name + "\n" + g.generate(n)}
	return withImports(t, files, importsOf(t, fixture(t, "shapes")))
}

func (g growth) sourceSize(t testing.TB, n int) float64 {
	return float64(len(g.at(t, n)[g.name+"/code.go"]))
}

func TestLargeCodeIsAnalysedInFull(t *testing.T) {
	var trees []tree
	for _, g := range growths {
		trees = append(trees, g.at(t, g.size))
	}
	findings := newModule(t, merged(trees...)).findings(t, "./...")
	for _, g := range growths {
		got := map[string]int{}
		for _, f := range within(g.name, findings) {
			got[f.Rule]++
		}
		assert.Equal(t, g.want, got, g.name)
	}
}

// The cost of such a recursion is polynomial, but not linear, so it is not among the growths.
func TestRecursionThatHandsOnFuncsIsAnalysedInFull(t *testing.T) {
	g := growth{name: "exchange", generate: exchangedFuncs}
	findings := newModule(t, g.at(t, 3)).findings(t, "./...")
	assert.True(t, slices.ContainsFunc(findings, func(f finding) bool { return f.Rule == "staleretry" }), findings)
}

// BenchmarkScaling runs all rules, fixes included, on each growth at a tenth of
// its size and at the whole. The second line of a pair also gives the ratios,
// which should stay below 15 unless that of the source's bytes is higher still.
func BenchmarkScaling(b *testing.B) {
	shapes := newModule(b, fixture(b, "shapes")).load(b, ".")
	for _, g := range growths {
		b.Run(g.name, func(b *testing.B) {
			var small cost
			b.Run("1x", func(b *testing.B) { small = analyse(b, g.typeCheck(b, g.size/10, shapes)) })
			b.Run("10x", func(b *testing.B) {
				if large := analyse(b, g.typeCheck(b, g.size, shapes)); small != (cost{}) {
					b.ReportMetric(large.seconds/small.seconds, "x-time")
					b.ReportMetric(large.bytes/small.bytes, "x-bytes")
					b.ReportMetric(g.sourceSize(b, g.size)/g.sourceSize(b, g.size/10), "x-source")
				}
			})
		})
	}
}

// typeCheck returns the package of size n, on the imports of another. go/packages
// would compile it too, which takes the compiler minutes.
func (g growth) typeCheck(b *testing.B, n int, like *packages.Package) *packages.Package {
	name := filepath.Join(newModule(b, g.at(b, n)).path, g.name, "code.go")
	file, err := parser.ParseFile(like.Fset, name, nil, parser.ParseComments|parser.SkipObjectResolution)
	require.NoError(b, err)
	info := &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Instances:    map[*ast.Ident]types.Instance{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		Scopes:       map[ast.Node]*types.Scope{},
		FileVersions: map[*ast.File]string{},
	}
	path := fixtureModule + "/" + g.name
	checked, err := (&types.Config{Importer: importer(like.Imports)}).Check(path, like.Fset, []*ast.File{file}, info)
	require.NoError(b, err)
	pkg := *like
	pkg.ID, pkg.PkgPath, pkg.Name, pkg.CompiledGoFiles = path, path, g.name, []string{name}
	pkg.Syntax, pkg.Types, pkg.TypesInfo = []*ast.File{file}, checked, info
	pkg.Imports = nil // the libraries are known by table, and have no facts to give
	return &pkg
}

type importer map[string]*packages.Package

func (i importer) Import(path string) (*types.Package, error) { return i[path].Types, nil }

// A cost is what one analysis takes and allocates.
type cost struct{ seconds, bytes float64 }

func analyse(b *testing.B, pkg *packages.Package) cost {
	b.ReportAllocs()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for b.Loop() {
		graph, err := checker.Analyze(analyzers.All(), []*packages.Package{pkg}, &checker.Options{Sequential: true})
		require.NoError(b, err)
		for _, action := range graph.Roots {
			require.NoError(b, action.Err)
		}
		require.True(b, slices.ContainsFunc(graph.Roots, func(a *checker.Action) bool { return len(a.Diagnostics) > 0 }))
	}
	runtime.ReadMemStats(&after)
	return cost{b.Elapsed().Seconds() / float64(b.N), float64(after.TotalAlloc-before.TotalAlloc) / float64(b.N)}
}
