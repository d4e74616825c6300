package load

import (
	"go/parser"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A Remedy is the command that makes an import available.
type Remedy string

// The remedies for an import that vendor/ or go.sum lacks.
const (
	Vendor Remedy = "go mod vendor"
	Tidy   Remedy = "go mod tidy"
)

// Edit replaces the text of files, in memory.
func (p *Program) Edit(texts map[string][]byte) error {
	maps.Copy(p.sources.overlay, texts)
	var edited []*Package
	for _, pkg := range p.byID {
		if pkg.Full && slices.ContainsFunc(pkg.Files, func(name string) bool { return texts[name] != nil }) {
			edited = append(edited, pkg)
		}
	}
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

// newImports returns what the package's edited files import and the go command did not list.
func (p *Program) newImports(pkg *Package) []string {
	var paths []string
	for _, name := range pkg.Files {
		if p.sources.overlay[name] == nil {
			continue
		}
		file, _ := parser.ParseFile(token.NewFileSet(), name, p.sources.overlay[name], parser.ImportsOnly) // Read reports errors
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
		l, err := p.listAfresh(false, slices.Sorted(maps.Keys(unknown)))
		if err != nil {
			return err
		}
		p.learn(l)
		for _, pkg := range l.Matched {
			if messages := p.errorsBelow(pkg.ID, make(map[string]bool)); messages == nil {
				p.add(pkg.ID)
			} else {
				p.unavailable[pkg.ID] = remedyFor(strings.Join(messages, "\n"))
			}
		}
	}
	for _, pkg := range edited {
		for _, path := range pkg.added {
			// An import that would close a cycle stays unresolved, and so fails the type check.
			if imported := p.byID[path]; imported != nil && !reaches(imported, pkg.Path) {
				pkg.Imports[path] = imported
			}
		}
	}
	return nil
}

// errorsBelow returns the go command's errors for a package and all that it imports.
func (p *Program) errorsBelow(id string, seen map[string]bool) []string {
	if seen[id] {
		return nil
	}
	seen[id] = true
	messages := slices.Clone(p.listed[id].Errors)
	for _, imported := range p.listed[id].Imports {
		messages = append(messages, p.errorsBelow(imported, seen)...)
	}
	return messages
}

// remedyFor reads the go command's error. There is none for a package that does not exist.
func remedyFor(text string) Remedy {
	switch {
	case strings.Contains(text, "-mod=vendor"), strings.Contains(text, "vendor/modules.txt"):
		return Vendor
	case strings.Contains(text, "missing go.sum entry"), strings.Contains(text, "updates to go.mod needed"):
		return Tidy
	}
	return ""
}
