// Package load type-checks packages from source, and so compiles nothing.
//
// go/packages supplies the import graph. The checking is done here, one package
// at a time, because only the types need to outlive it: syntax is most of the
// memory, and of a library the function bodies are never even parsed.
package load

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// Options say what to load.
type Options struct {
	Dir      string
	Patterns []string
	Tags     string
	Tests    bool
	// Modules are the dependencies to read in full.
	Modules []string
	// Progress, if set, is told how many packages have been checked.
	Progress func(done, total int)
}

// A Program is the packages that were asked for, and all that they import.
type Program struct {
	Fset *token.FileSet
	// Roots are the packages to report on. One with tests of its own is there
	// only with them, so that each file is in one root.
	Roots []*Package

	options Options
	sizes   types.Sizes
	named   map[string]bool
	byID    map[string]*Package
	// files are those that were named in place of packages.
	files []string
	// overlay holds the edited text of files that have not been written yet.
	overlay map[string][]byte
	// unavailable holds imports that edits need and the go command cannot supply yet.
	unavailable map[string]Remedy
}

// A Package is one node of the import graph.
type Package struct {
	ID, Path, Dir string
	// Subject is Path, or for an external test the package that it tests.
	Subject string
	Module  *packages.Module
	// Files are the Go files that the user sees.
	Files []string
	// Ignored are those that the build configuration leaves out.
	Ignored []string
	Imports map[string]*Package
	Root    bool
	// Own says that the files are the user's to edit.
	Own bool
	// Types is nil until the package is checked.
	Types *types.Package

	// full says that function bodies are read, and the package is analysed.
	full bool
	// compiled replaces Files if cgo has rewritten them.
	compiled []string
	// added are the keys of Imports that only an edit needs.
	added []string
}

// NeedCompiledGoFiles and NeedTypesSizes are left out: for either, the go command
// hashes every file and compiles the C code of every dependency.
const graphMode = packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps |
	packages.NeedModule | packages.NeedForTest

// List finds the packages. It is an error if one is broken or a pattern matches nothing.
func List(options Options) (*Program, error) {
	p := &Program{
		Fset:        token.NewFileSet(),
		options:     options,
		named:       make(map[string]bool),
		byID:        make(map[string]*Package),
		overlay:     make(map[string][]byte),
		unavailable: make(map[string]Remedy),
	}
	patterns, err := p.resolveFiles()
	if err != nil {
		return nil, err
	}
	listed, err := p.goList(graphMode, options.Tests, patterns)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(p.checkDirectories(listed), listErrors(listed), p.checkWildcards(listed), p.checkFiles(listed)); err != nil {
		return nil, err
	}
	if p.sizes, err = p.targetSizes(); err != nil {
		return nil, err
	}
	roots := withoutVariants(listed)
	for _, root := range roots {
		p.named[root.PkgPath] = true
	}
	for _, root := range roots {
		pkg := p.add(root)
		pkg.Root, pkg.Subject = true, cmp.Or(root.ForTest, root.PkgPath)
		p.Roots = append(p.Roots, pkg)
	}
	return p, p.runCgo()
}

// Named returns the import paths of the packages that were asked for.
func (p *Program) Named() map[string]bool { return p.named }

// Loaded returns the types of all packages that have been checked, in a fixed order.
func (p *Program) Loaded() []*types.Package {
	var loaded []*types.Package
	for _, id := range slices.Sorted(maps.Keys(p.byID)) {
		if checked := p.byID[id].Types; checked != nil {
			loaded = append(loaded, checked)
		}
	}
	return loaded
}

func (p *Program) goList(mode packages.LoadMode, tests bool, patterns []string) ([]*packages.Package, error) {
	cfg := &packages.Config{Mode: mode, Dir: p.options.Dir, Tests: tests}
	// go list keeps most of what it allocates, so collecting often only slows it.
	// The user's own GOGC comes later, and wins.
	cfg.Env = append([]string{"GOGC=400"}, os.Environ()...)
	if p.options.Tags != "" {
		cfg.BuildFlags = []string{"-tags=" + p.options.Tags}
	}
	listed, err := packages.Load(cfg, patterns...)
	if err != nil {
		if _, missing := exec.LookPath("go"); missing != nil {
			return nil, fmt.Errorf("the go command is needed to find packages: %w", missing)
		}
		// Keep the go command's words, and drop those that go/packages puts first.
		text := err.Error()
		if _, stderr, ok := strings.Cut(text, "stderr: "); ok && strings.TrimSpace(stderr) != "" {
			text = stderr
		}
		return nil, errors.New(strings.TrimSpace(text))
	}
	return listed, nil
}

func listErrors(listed []*packages.Package) error {
	var messages []string
	for pkg := range packages.Postorder(listed) {
		for _, err := range pkg.Errors {
			messages = append(messages, strings.TrimPrefix(err.Error(), "-: "))
		}
	}
	return joinMessages(messages)
}

// withoutVariants drops the generated test mains, and each package that is also there with its tests.
func withoutVariants(listed []*packages.Package) []*packages.Package {
	drop := make(map[string]bool)
	for _, pkg := range listed {
		if pkg.ForTest != "" {
			drop[pkg.ForTest+".test"] = true
			drop[pkg.PkgPath] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(listed), func(pkg *packages.Package) bool {
		return pkg.ForTest == "" && drop[pkg.ID]
	})
}

// add puts a listed package and its imports into the graph.
func (p *Program) add(listed *packages.Package) *Package {
	if pkg := p.byID[listed.ID]; pkg != nil {
		return pkg
	}
	m := listed.Module
	pkg := &Package{
		ID:      listed.ID,
		Path:    listed.PkgPath,
		Dir:     listed.Dir,
		Module:  m,
		Own:     isOwn(listed),
		Files:   listed.GoFiles,
		Ignored: listed.IgnoredFiles,
		Imports: make(map[string]*Package, len(listed.Imports)),
		full:    p.named[listed.PkgPath] || m != nil && (m.Version == "" || slices.Contains(p.options.Modules, m.Path)),
	}
	if pkg.Path == "unsafe" {
		pkg.Types = types.Unsafe
	}
	p.byID[pkg.ID] = pkg
	for path, imported := range listed.Imports {
		pkg.Imports[path] = p.add(imported)
	}
	return pkg
}

// isOwn tells the user's packages from dependencies, vendored or not, and the standard library.
func isOwn(pkg *packages.Package) bool {
	if pkg.Module != nil {
		return pkg.Module.Main
	}
	// The standard library, or GOPATH mode.
	first, _, _ := strings.Cut(pkg.PkgPath, "/")
	vendored := strings.Contains(filepath.ToSlash(pkg.Dir), "/vendor/")
	return !vendored && strings.Contains(first, ".")
}

// joinMessages makes one error of the first few distinct messages.
func joinMessages(messages []string) error {
	const most = 20
	if len(messages) == 0 {
		return nil
	}
	seen := make(map[string]bool)
	messages = slices.DeleteFunc(messages, func(m string) bool {
		repeat := seen[m]
		seen[m] = true
		return repeat
	})
	if more := len(messages) - most; more > 0 {
		messages = append(messages[:most], fmt.Sprintf("and %d more errors", more))
	}
	return errors.New(strings.Join(messages, "\n"))
}
