package load

import (
	"go/parser"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
)

// A Remedy is the command that makes an import available.
type Remedy string

// The remedies for an import that vendor/ or go.sum lacks.
const (
	Vendor Remedy = "go mod vendor"
	Tidy   Remedy = "go mod tidy"
)

// Edit replaces the text of files, in memory. The next Check covers their
// packages and those that import them.
func (p *Program) Edit(texts map[string][]byte) error {
	maps.Copy(p.overlay, texts)
	var edited []*Package
	for _, pkg := range p.byID {
		if pkg.full && slices.ContainsFunc(pkg.Files, func(name string) bool { return texts[name] != nil }) {
			edited = append(edited, pkg)
		}
	}
	p.forget(edited)
	for _, pkg := range edited {
		for _, path := range pkg.added {
			delete(pkg.Imports, path)
		}
		pkg.added = p.newImports(pkg)
	}
	return p.link(edited)
}

// Unavailable returns the imports that edits have added and that cannot be
// loaded until a command is run. Uses of them go unchecked.
func (p *Program) Unavailable() map[string]Remedy {
	needed := make(map[string]Remedy)
	for _, pkg := range p.byID {
		for _, path := range pkg.added {
			if remedy := p.unavailable[path]; remedy != "" {
				needed[path] = remedy
			}
		}
	}
	return needed
}

// forget drops the types of the packages and of all that import them.
func (p *Program) forget(stale []*Package) {
	importers := make(map[*Package][]*Package)
	for _, pkg := range p.byID {
		for _, imported := range pkg.Imports {
			importers[imported] = append(importers[imported], pkg)
		}
	}
	for queue := slices.Clone(stale); len(queue) > 0; queue = queue[1:] {
		if pkg := queue[0]; pkg.Types != nil {
			pkg.Types = nil
			queue = append(queue, importers[pkg]...)
		}
	}
}

// newImports returns what the package's edited files import and the go command did not list.
func (p *Program) newImports(pkg *Package) []string {
	var paths []string
	for _, name := range pkg.Files {
		if p.overlay[name] == nil {
			continue
		}
		file, _ := parser.ParseFile(token.NewFileSet(), name, p.overlay[name], parser.ImportsOnly) // Check reports errors
		for _, spec := range file.Imports {
			if path, err := strconv.Unquote(spec.Path.Value); err == nil && pkg.Imports[path] == nil {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// link finds the packages for the imports that edits have added.
func (p *Program) link(edited []*Package) error {
	unknown := make(map[string]bool)
	for _, pkg := range edited {
		for _, path := range pkg.added {
			if p.byID[path] == nil && p.unavailable[path] == "" {
				unknown[path] = true
			}
		}
	}
	if len(unknown) > 0 {
		listed, err := p.goList(graphMode, false, slices.Sorted(maps.Keys(unknown)))
		if err != nil {
			return err
		}
		for _, pkg := range listed {
			if err := listErrors([]*packages.Package{pkg}); err == nil {
				p.add(pkg)
			} else {
				p.unavailable[pkg.ID] = remedyFor(err)
			}
		}
	}
	for _, pkg := range edited {
		for _, path := range pkg.added {
			if imported := p.byID[path]; imported != nil {
				pkg.Imports[path] = imported
			}
		}
	}
	return nil
}

// remedyFor reads the go command's error. There is none for a package that does not exist.
func remedyFor(err error) Remedy {
	switch text := err.Error(); {
	case strings.Contains(text, "-mod=vendor"), strings.Contains(text, "vendor/modules.txt"):
		return Vendor
	case strings.Contains(text, "missing go.sum entry"), strings.Contains(text, "updates to go.mod needed"):
		return Tidy
	}
	return ""
}
