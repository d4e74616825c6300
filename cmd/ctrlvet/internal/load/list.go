// Package load finds packages and type-checks them from source, and so compiles nothing.
//
// go/packages supplies the import graph. The checking is done here, one package
// at a time, because only the types need to outlive it: syntax is most of the
// memory, and of a library the function bodies are never even parsed.
package load

import (
	"cmp"
	"fmt"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/cache"
)

// Options say what to load.
type Options struct {
	// Dir is where the go command runs. Env is added to its environment.
	Dir string
	Env []string
	// Base is the directory that messages name files from. The default is Dir.
	Base     string
	Patterns []string
	// MayBeEmpty allows wildcards that match nothing.
	MayBeEmpty bool
	Tags       string
	Tests      bool
	// Modules are the dependencies to read in full.
	Modules []string
	// Wanted, if set, says whether findings in a file could be reported. A
	// package without such a file is loaded only if another imports it.
	Wanted func(pkg *Package, file string) bool

	// Cache may be nil. Trees are the directories of the user's own modules,
	// which are watched for what would make a cached list of packages stale.
	Cache *cache.Store
	Trees []string
}

// A Program is the packages that were asked for, and all that they import.
type Program struct {
	// Roots are the packages to report on. One with tests of its own is there
	// only with them, so that each file is in one root.
	Roots []*Package
	// Unwanted were asked for too, but [Options.Wanted] turned down all their files.
	Unwanted []*Package

	options Options
	env     goEnv
	sizes   types.Sizes
	named   map[string]bool
	listed  map[string]*listed
	byID    map[string]*Package
	// files are those that were named in place of packages.
	files []string
	// brokenTests holds the errors of test files that are in no package.
	brokenTests []string
	sources     sources
	// unavailable holds imports that edits need and the go command cannot supply yet.
	unavailable map[string]Remedy
}

// A Package is one node of the import graph.
type Package struct {
	ID, Path, Name, Dir string
	// Subject is Path, or for an external test the package that it tests.
	Subject string
	Module  *packages.Module
	// Files are the Go files that the user sees.
	Files []string
	// Ignored are those that the build configuration leaves out.
	Ignored []string
	Imports map[string]*Package
	// Own says that the files are the user's to edit.
	Own bool
	// Full says that function bodies are read, and the package is analysed.
	Full bool
	// Plain is, for a root with tests of its own, the same package without them.
	Plain *Package
	// Original is set for a package that is built again only because an external
	// test imports it and it imports the package under test.
	Original *Package

	// errors are the go command's.
	errors []string
	// compiled replaces Files if cgo has rewritten them.
	compiled []string
	// added are the keys of Imports that only an edit needs.
	added []string
}

// List finds the packages. It is an error if a pattern matches nothing. That a
// package is broken shows only when it is read.
func List(options Options) (*Program, error) {
	options.Base = cmp.Or(options.Base, options.Dir)
	p := &Program{
		options:     options,
		named:       make(map[string]bool),
		listed:      make(map[string]*listed),
		byID:        make(map[string]*Package),
		sources:     sources{overlay: make(map[string][]byte)},
		unavailable: make(map[string]Remedy),
	}
	patterns, err := p.resolveFiles()
	if err != nil {
		return nil, err
	}
	if err := p.readEnv(); err != nil {
		return nil, err
	}
	if p.sizes = types.SizesFor("gc", p.env.GOARCH); p.sizes == nil {
		return nil, fmt.Errorf("this ctrlvet binary does not know GOARCH=%s", p.env.GOARCH)
	}
	l, err := p.list(patterns)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(p.checkDirectories(l.Matched), p.checkWildcards(l.Matched), p.checkFiles(l.Matched)); err != nil {
		return nil, err
	}
	p.learn(l)
	p.addRoots(withoutVariants(l.Matched))
	return p, p.runCgo()
}

// WithTests lists again, with their tests, the roots that hold one of the files.
// It returns nil if there are none.
func (p *Program) WithTests(files map[string][]byte) (*Program, error) {
	options := p.options
	options.Tests, options.Patterns, options.Wanted = true, nil, nil
	for _, root := range p.Roots {
		if slices.ContainsFunc(root.Files, func(name string) bool { return files[name] != nil }) {
			options.Patterns = append(options.Patterns, DirPattern(options.Dir, root.Dir))
		}
	}
	if options.Patterns == nil {
		return nil, nil
	}
	return List(options)
}

// Named returns the import paths of the packages that were asked for.
func (p *Program) Named() map[string]bool { return p.named }

// Packages returns the whole graph, in a fixed order.
func (p *Program) Packages() []*Package {
	return slices.SortedFunc(maps.Values(p.byID), byID)
}

func byID(a, b *Package) int { return strings.Compare(a.ID, b.ID) }

// withoutVariants drops the generated test mains, and each package that is also there with its tests.
func withoutVariants(matched []*listed) []*listed {
	drop := make(map[string]bool)
	for _, pkg := range matched {
		if pkg.ForTest != "" {
			drop[pkg.ForTest+".test"] = true
		}
		if pkg.ForTest == pkg.Path {
			drop[pkg.Path] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(matched), func(pkg *listed) bool { return drop[pkg.ID] })
}

func (p *Program) learn(l *listing) {
	for _, pkg := range l.all() {
		p.listed[pkg.ID] = cmp.Or(p.listed[pkg.ID], pkg)
	}
}

func (p *Program) addRoots(roots []*listed) {
	for _, root := range roots {
		p.named[root.Path] = true
	}
	for _, root := range roots {
		if pkg := p.newPackage(root); root.Files != nil && !p.Wants(pkg, pkg.Files) {
			p.Unwanted = append(p.Unwanted, pkg)
			continue
		}
		pkg := p.add(root.ID)
		p.Roots = append(p.Roots, pkg)
		if root.ForTest == root.Path {
			pkg.Plain = p.add(root.Path)
		}
		if p.options.Tests && p.Wants(pkg, pkg.Files) {
			p.brokenTests = append(p.brokenTests, p.listed[cmp.Or(pkg.Plain, pkg).ID].TestErrors...)
		}
	}
	slices.SortFunc(p.Roots, byID)
}

// Wants reports whether findings in one of these files of a root could be reported.
func (p *Program) Wants(pkg *Package, files []string) bool {
	return slices.ContainsFunc(files, func(file string) bool {
		return p.Asked(file) && (p.options.Wanted == nil || p.options.Wanted(pkg, file))
	})
}

// add puts a listed package and its imports into the graph.
func (p *Program) add(id string) *Package {
	if pkg := p.byID[id]; pkg != nil {
		return pkg
	}
	pkg := p.newPackage(p.listed[id])
	p.byID[id] = pkg
	for path, imported := range p.listed[id].Imports {
		pkg.Imports[path] = p.add(imported)
	}
	if pkg.Full && pkg.Subject != pkg.Path && p.listed[pkg.Path] != nil && !slices.ContainsFunc(pkg.Files, IsTest) {
		pkg.Original = p.add(pkg.Path)
	}
	return pkg
}

func (p *Program) newPackage(l *listed) *Package {
	m := l.Module
	return &Package{
		ID: l.ID, Path: l.Path, Name: l.Name, Dir: l.Dir, Subject: cmp.Or(l.ForTest, l.Path),
		Module:  m,
		Files:   l.Files,
		Ignored: l.Ignored,
		Imports: make(map[string]*Package, len(l.Imports)),
		Own:     isOwn(l),
		Full:    l.Path != "unsafe" && (p.named[l.Path] || m != nil && (isLocal(m) || slices.Contains(p.options.Modules, m.Path))),
		errors:  l.Errors,
	}
}

// isLocal reports whether a module is a main one, or is replaced by a directory.
func isLocal(m *packages.Module) bool { return cmp.Or(m.Replace, m).Version == "" }

// isOwn tells the user's packages from dependencies, copies in vendor, and the standard library.
func isOwn(pkg *listed) bool {
	if m := pkg.Module; m != nil {
		return m.Main || isLocal(m) && !strings.HasSuffix(filepath.ToSlash(pkg.Dir), "/vendor/"+pkg.Path)
	}
	// The standard library, or GOPATH mode.
	first, _, _ := strings.Cut(pkg.Path, "/")
	vendored := strings.Contains(filepath.ToSlash(pkg.Dir), "/vendor/")
	return !vendored && strings.Contains(first, ".")
}
