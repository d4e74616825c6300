package ruletest

import (
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

// files holds contents by file name.
type files map[string][]byte

// Load returns the type-checked packages of the testdata module that match the
// patterns, ready for checker.Analyze. Their Imports hold only other fixtures.
func Load(t testing.TB, patterns ...string) []*packages.Package {
	t.Helper()
	return load(t, Testdata(t), t.TempDir(), patterns).build(t, nil)
}

// fixtures are listed packages that can be type-checked again and again with
// other contents. An overlay would make go/packages load the libraries from source.
type fixtures struct {
	dir       string
	scratch   string // holds the replaced files, since analyzers read from the disk
	copyAll   bool
	roots     []*packages.Package
	own       []*packages.Package // roots and the fixtures that they import, callees first
	fset      *token.FileSet
	exports   map[string]string // export data file by import path
	libraries types.Importer
}

func (f *fixtures) list(t require.TestingT, mode packages.LoadMode, tests bool, patterns []string) []*packages.Package {
	cfg := &packages.Config{Mode: packages.NeedName | mode, Dir: f.dir, Tests: tests, Env: append(os.Environ(), "GOWORK=off")}
	pkgs, err := packages.Load(cfg, patterns...)
	require.NoError(t, err)
	require.NotEmpty(t, pkgs, "no package matches %s", patterns)
	for pkg := range packages.Postorder(pkgs) {
		require.Empty(t, pkg.Errors, pkg.ID)
	}
	return pkgs
}

func load(t require.TestingT, dir, scratch string, patterns []string) *fixtures {
	f := &fixtures{dir: dir, scratch: scratch, fset: token.NewFileSet(), exports: map[string]string{}}
	f.libraries = importer.ForCompiler(f.fset, "gc", func(path string) (io.ReadCloser, error) { return os.Open(f.exports[path]) })
	f.roots = f.list(t, packages.NeedFiles|packages.NeedImports|packages.NeedDeps|packages.NeedModule, true, patterns)
	// As under every driver, a package that has tests is analysed only with them.
	tested := map[string]bool{}
	for _, p := range f.roots {
		tested[p.PkgPath] = tested[p.PkgPath] || p.ID != p.PkgPath
	}
	f.roots = slices.DeleteFunc(f.roots, func(p *packages.Package) bool { return strings.HasSuffix(p.ID, ".test") || tested[p.ID] })
	for pkg := range packages.Postorder(f.roots) {
		if pkg.Module != nil && pkg.Module.Main {
			f.own = append(f.own, pkg)
		}
	}
	return f
}

// pretend writes the scratch directory's go.mod with other versions. If there
// are any, all files are read from there.
func (f *fixtures) pretend(t require.TestingT, versions map[string]string) {
	data, err := os.ReadFile(filepath.Join(f.dir, "go.mod"))
	require.NoError(t, err)
	for _, module := range slices.Sorted(maps.Keys(versions)) {
		data = fmt.Appendf(data, "replace %s => %s %s\n", module, module, versions[module])
	}
	require.NoError(t, os.WriteFile(filepath.Join(f.scratch, "go.mod"), data, 0o644))
	f.copyAll = len(versions) > 0
}

// build type-checks the fixtures, with some files' contents replaced.
func (f *fixtures) build(t require.TestingT, replaced files) []*packages.Package {
	built := map[string]*packages.Package{}
	for _, listed := range f.own {
		pkg := *listed
		pkg.Fset, pkg.CompiledGoFiles, pkg.Imports = f.fset, pkg.GoFiles, map[string]*packages.Package{}
		for path, imported := range listed.Imports {
			if own := built[imported.ID]; own != nil {
				pkg.Imports[path] = own
			}
		}
		for _, name := range pkg.GoFiles {
			pkg.Syntax = append(pkg.Syntax, f.parse(t, name, replaced))
		}
		built[pkg.ID] = &pkg
	}
	f.findLibraries(t, built)
	for _, listed := range f.own {
		f.typeCheck(t, built[listed.ID])
	}
	var roots []*packages.Package
	for _, root := range f.roots {
		roots = append(roots, built[root.ID])
	}
	return roots
}

func (f *fixtures) parse(t require.TestingT, name string, replaced files) *ast.File {
	src, ok := replaced[name]
	if !ok {
		var err error
		src, err = os.ReadFile(name)
		require.NoError(t, err)
	}
	if ok || f.copyAll {
		name = f.scratch + strings.TrimPrefix(name, f.dir)
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, src, 0o644))
	}
	syntax, err := parser.ParseFile(f.fset, name, src, parser.ParseComments|parser.SkipObjectResolution)
	require.NoError(t, err)
	return syntax
}

// findLibraries has the go command compile the libraries that are imported for the first time.
func (f *fixtures) findLibraries(t require.TestingT, pkgs map[string]*packages.Package) {
	var missing []string
	for _, pkg := range pkgs {
		for _, file := range pkg.Syntax {
			for _, spec := range file.Imports {
				if path, _ := strconv.Unquote(spec.Path.Value); pkg.Imports[path] == nil && f.exports[path] == "" && path != "unsafe" {
					missing = append(missing, path)
				}
			}
		}
	}
	if missing == nil {
		return
	}
	slices.Sort(missing)
	for _, lib := range f.list(t, packages.NeedExportFile, false, slices.Compact(missing)) {
		f.exports[lib.PkgPath] = lib.ExportFile
	}
}

type importerFunc func(string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

func (f *fixtures) typeCheck(t require.TestingT, pkg *packages.Package) {
	pkg.TypesSizes = types.SizesFor("gc", runtime.GOARCH)
	pkg.TypesInfo = &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Instances:    map[*ast.Ident]types.Instance{},
		Scopes:       map[ast.Node]*types.Scope{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		FileVersions: map[*ast.File]string{},
	}
	var problems []string
	cfg := types.Config{
		Sizes:     pkg.TypesSizes,
		GoVersion: "go" + pkg.Module.GoVersion,
		Importer: importerFunc(func(path string) (*types.Package, error) {
			if own := pkg.Imports[path]; own != nil {
				return own.Types, nil
			}
			return f.libraries.Import(path)
		}),
		Error: func(err error) { problems = append(problems, f.describe(err)) },
	}
	pkg.Types, _ = cfg.Check(pkg.PkgPath, f.fset, pkg.Syntax, pkg.TypesInfo) // each error is in problems
	if problems != nil {
		require.FailNow(t, pkg.ID+" does not compile", strings.Join(problems, "\n"))
	}
}

// describe quotes the lines around an error in fixed code, whose file goes when the test ends.
func (f *fixtures) describe(err error) string {
	var typeErr types.Error
	if !errors.As(err, &typeErr) {
		return err.Error()
	}
	at := f.fset.PositionFor(typeErr.Pos, false)
	src, readErr := os.ReadFile(at.Filename)
	if readErr != nil || !strings.HasPrefix(at.Filename, f.scratch) {
		return err.Error()
	}
	lines := strings.Split(string(src), "\n")
	return fmt.Sprintf("after the fixes: %v\n%s", err, strings.Join(lines[max(0, at.Line-8):min(len(lines), at.Line+4)], "\n"))
}
