package load

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"strings"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/cache"
)

// A Unit is a package that has been read in full and has no errors.
type Unit struct {
	*Package
	Fset   *token.FileSet
	Syntax []*ast.File
	Types  *types.Package
	Info   *types.Info
	Sizes  types.Sizes

	program *Program
	parsed  map[string][]byte
}

// ReadFile returns the very bytes that were parsed, or else the file as it is now.
func (u *Unit) ReadFile(name string) ([]byte, error) {
	if text, ok := u.parsed[name]; ok {
		return text, nil
	}
	return u.program.ReadFile(name)
}

// Declarations digests what importers can see of the source. It stays the same
// when a function's body or a comment is edited.
func (u *Unit) Declarations() cache.Digest {
	var words []byte
	for _, name := range u.sources() {
		text := declarations(bytes.Clone(u.parsed[name]))
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile(name, -1, len(text)), text, nil, 0)
		for _, kind, word := s.Scan(); kind != token.EOF; _, kind, word = s.Scan() {
			words = append(append(words, 0, byte(kind)), word...) // no word holds a zero
		}
	}
	return cache.DigestOf(words)
}

// Close ends the use of the unit's syntax. Its types stay valid.
func (u *Unit) Close() { forgetLines(u.Fset, u.Syntax) }

// Imported supplies the types of a package's imports.
type Imported func(*Package) *types.Package

// ListError returns what the go command has against the package, or nil.
func (p *Program) ListError(pkg *Package) error { return p.codeError(pkg, pkg.errors) }

// Read parses and type-checks the whole of a package.
func (p *Program) Read(pkg *Package, fset *token.FileSet, imported Imported) (*Unit, error) {
	unit := &Unit{Package: pkg, Fset: fset, Sizes: p.sizes, program: p, parsed: make(map[string][]byte)}
	var err error
	unit.Syntax, err = p.parse(pkg, unit.Fset, parser.ParseComments, func(name string, text []byte) []byte {
		unit.parsed[name] = text
		return text
	})
	if err != nil {
		return nil, err
	}
	unit.Info = newInfo(unit.Syntax)
	var messages []string
	config := p.typesConfig(pkg, imported, &messages)
	if pkg.Module != nil {
		config.GoVersion = "go" + cmp.Or(pkg.Module.GoVersion, "1.16") // the go command's default
	}
	unit.Types, _ = config.Check(pkg.Path, unit.Fset, unit.Syntax, unit.Info) // messages has them all
	return unit, p.codeError(pkg, messages)
}

func (pkg *Package) sources() []string {
	if pkg.compiled != nil {
		return pkg.compiled
	}
	return pkg.Files
}

// parse parses what prepare makes of each file.
func (p *Program) parse(pkg *Package, fset *token.FileSet, mode parser.Mode, prepare func(name string, text []byte) []byte) ([]*ast.File, error) {
	var files []*ast.File
	var messages []string
	for _, name := range pkg.sources() {
		text, err := p.sources.read(name)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(fset, name, prepare(name, text), mode|parser.SkipObjectResolution)
		if list, ok := errors.AsType[scanner.ErrorList](err); ok {
			messages = append(messages, p.short(list[0].Error()))
		}
		files = append(files, file)
	}
	return files, p.codeError(pkg, messages)
}

func (p *Program) typesConfig(pkg *Package, imported Imported, messages *[]string) *types.Config {
	return &types.Config{
		Importer: importer{p, pkg, imported},
		Sizes:    p.sizes,
		Error: func(err error) {
			if !strings.Contains(err.Error(), errUnavailable.Error()) {
				*messages = append(*messages, p.short(err.Error()))
			}
		},
	}
}

// newInfo makes the two large maps at their likely size, since growing them is slow.
func newInfo(files []*ast.File) *types.Info {
	const bytesPerEntry = 25 // of source, in a typical controller
	size := 0
	for _, file := range files {
		size += int(file.FileEnd - file.FileStart)
	}
	return &types.Info{
		Types:        make(map[ast.Expr]types.TypeAndValue, size/bytesPerEntry),
		Defs:         make(map[*ast.Ident]types.Object),
		Uses:         make(map[*ast.Ident]types.Object, size/bytesPerEntry),
		Implicits:    make(map[ast.Node]types.Object),
		Instances:    make(map[*ast.Ident]types.Instance),
		Scopes:       make(map[ast.Node]*types.Scope),
		Selections:   make(map[*ast.SelectorExpr]*types.Selection),
		FileVersions: make(map[*ast.File]string),
	}
}

// errUnavailable is no failure: go/types carries on, and accepts any use of the import.
var errUnavailable = errors.New("not available until the go command has run")

type importer struct {
	program  *Program
	pkg      *Package
	imported Imported
}

func (i importer) Import(path string) (*types.Package, error) {
	switch imported := i.pkg.Imports[path]; {
	case path == "unsafe":
		return types.Unsafe, nil
	case imported != nil:
		return i.imported(imported), nil
	case i.program.unavailable[path] != "":
		return nil, errUnavailable
	}
	if i.program.byID[path] != nil {
		return nil, errors.New("the imports form a cycle")
	}
	return nil, fmt.Errorf("no module provides %s", path)
}
