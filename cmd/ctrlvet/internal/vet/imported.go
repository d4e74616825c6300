package vet

import (
	"encoding/json"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// reportIfImported makes an own package report its findings even if go vet wants
// only its facts. The cache does not tell the two requests apart, so after
// "go vet ./b", "go vet ./..." would show nothing for what b imports.
//
// A build of the package that is never asked for by itself stays silent, or
// each finding would be shown twice. So does any if files are to be written.
func (u *unit) reportIfImported(rules []*analysis.Analyzer, writesFiles bool) error {
	imported := u.VetxOnly && u.own() && !writesFiles && (u.ModulePath == "" || !hasTests(u.Dir))
	for _, rule := range rules {
		run := rule.Run
		rule.Requires = append(slices.Clone(rule.Requires), underTest)
		rule.Run = func(pass *analysis.Pass) (any, error) {
			if imported && pass.ResultOf[underTest].(bool) {
				pass.Report = func(analysis.Diagnostic) {}
			}
			return run(pass)
		}
	}
	if !imported {
		return nil
	}
	u.VetxOnly = false
	text, err := json.Marshal(u.Config)
	if err != nil {
		return err
	}
	return os.WriteFile(u.file, text, 0o600)
}

// underTest tells whether a package was built with tests, or against one that was.
var underTest = &analysis.Analyzer{
	Name:       "ctrlvetundertest",
	Doc:        "mark the packages that are built only for a test",
	FactTypes:  []analysis.Fact{new(underTestFact)},
	ResultType: reflect.TypeFor[bool](),
	Run: func(pass *analysis.Pass) (any, error) {
		isTest := func(f *ast.File) bool { return strings.HasSuffix(pass.Fset.File(f.FileStart).Name(), "_test.go") }
		marked := func(p *types.Package) bool { return pass.ImportPackageFact(p, new(underTestFact)) }
		if !slices.ContainsFunc(pass.Files, isTest) && !slices.ContainsFunc(pass.Pkg.Imports(), marked) {
			return false, nil
		}
		pass.ExportPackageFact(new(underTestFact))
		return true, nil
	},
}

type underTestFact struct{}

func (*underTestFact) AFact() {}

// hasTests reports whether the package in dir has tests of its own in every
// build configuration. Then go vet reports on it only together with them.
func hasTests(dir string) bool {
	entries, _ := os.ReadDir(dir) // if in doubt, report
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return isPlainTest(dir, e.Name()) })
}

func isPlainTest(dir, name string) bool {
	if !strings.HasSuffix(name, "_test.go") {
		return false
	}
	file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, parser.PackageClauseOnly|parser.ParseComments)
	if err != nil || strings.HasSuffix(file.Name.Name, "_test") {
		return false
	}
	for _, group := range file.Comments {
		if slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return constraint.IsGoBuild(c.Text) || constraint.IsPlusBuild(c.Text) }) {
			return false
		}
	}
	onAnySystem, _ := new(build.Context).MatchFile(dir, name)
	return onAnySystem
}

// testedDirs lists the directories below dir for which [hasTests] holds. It goes
// into the cache key, since a package's silence must end with its last test.
func testedDirs(root, dir string) []string {
	var dirs []string
	if hasTests(filepath.Join(root, dir)) {
		dirs = append(dirs, dir)
	}
	if filepath.Base(dir) == "vendor" { // it may be a package, but holds none of the user's
		return dirs
	}
	entries, _ := os.ReadDir(filepath.Join(root, dir)) // what cannot be read is not vetted either
	for _, e := range entries {
		if e.IsDir() && !slices.Contains([]string{".git", "node_modules"}, e.Name()) {
			dirs = append(dirs, testedDirs(root, filepath.Join(dir, e.Name()))...)
		}
	}
	return dirs
}
