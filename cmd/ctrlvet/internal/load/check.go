package load

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A Unit is a package that has been read in full and has no errors.
type Unit struct {
	*Package
	Syntax  []*ast.File
	Info    *types.Info
	Sizes   types.Sizes
	parsed  map[string][]byte
	program *Program
}

// ReadFile returns the very bytes that were parsed, or else the file as it stands.
func (u *Unit) ReadFile(name string) ([]byte, error) {
	if text, ok := u.parsed[name]; ok {
		return text, nil
	}
	return u.program.read(name)
}

// A CodeError says that packages do not parse or type-check.
type CodeError struct {
	// Dirs are the directories of those packages.
	Dirs     []string
	messages []string
	// older is set if the binary may be to blame.
	older error
}

func (e *CodeError) Error() string { return errors.Join(joinMessages(e.messages), e.older).Error() }

// Check type-checks the packages that have not been checked yet, imports first,
// and calls visit, concurrently, for those that are read in full. A package is
// left out if one of its imports fails.
func (p *Program) Check(visit func(*Unit) error) error {
	all := new(CodeError)
	for _, err := range p.schedule(visit) {
		code, ok := errors.AsType[*CodeError](err)
		if !ok {
			return err
		}
		all.Dirs, all.messages = append(all.Dirs, code.Dirs...), append(all.messages, code.messages...)
	}
	if len(all.messages) == 0 {
		return nil
	}
	all.older = OlderThan(p.goCommand("env", "GOVERSION"))
	return all
}

// schedule runs the checks on all processors, and returns the failures in a fixed order.
func (p *Program) schedule(visit func(*Unit) error) []error {
	waiting, importers, ready := p.unchecked()
	type outcome struct {
		pkg *Package
		err error
	}
	outcomes := make(chan outcome)
	failed := make(map[string]error)
	done := 0
	for running := 0; running > 0 || len(ready) > 0; {
		for ; len(ready) > 0 && running < runtime.GOMAXPROCS(0); running++ {
			pkg := ready[0]
			ready = ready[1:]
			go func() { outcomes <- outcome{pkg, p.check(pkg, visit)} }()
		}
		o := <-outcomes
		running, done = running-1, done+1
		if p.options.Progress != nil {
			p.options.Progress(done, len(waiting))
		}
		if o.err != nil {
			failed[o.pkg.ID] = o.err
			continue
		}
		for _, importer := range importers[o.pkg] {
			if waiting[importer]--; waiting[importer] == 0 {
				ready = append(ready, importer)
			}
		}
	}
	var failures []error
	for _, id := range slices.Sorted(maps.Keys(failed)) {
		failures = append(failures, failed[id])
	}
	if len(failures) == 0 && done < len(waiting) { // only an edit can do that
		return []error{&CodeError{messages: []string{"the imports form a cycle"}}}
	}
	return failures
}

// unchecked returns, for each package that the roots need and that has no types
// yet, how many imports it waits for and who waits for it; and those that can start.
func (p *Program) unchecked() (waiting map[*Package]int, importers map[*Package][]*Package, ready []*Package) {
	waiting, importers = make(map[*Package]int), make(map[*Package][]*Package)
	var reach func(*Package)
	reach = func(pkg *Package) {
		if _, seen := waiting[pkg]; seen || pkg.Types != nil {
			return
		}
		waiting[pkg] = 0
		for _, imported := range pkg.Imports {
			if reach(imported); imported.Types == nil {
				waiting[pkg]++
				importers[imported] = append(importers[imported], pkg)
			}
		}
		if waiting[pkg] == 0 {
			ready = append(ready, pkg)
		}
	}
	for _, root := range p.Roots {
		reach(root)
	}
	return waiting, importers, ready
}

func (p *Program) check(pkg *Package, visit func(*Unit) error) error {
	unit := &Unit{program: p, Package: pkg, Sizes: p.sizes, parsed: make(map[string][]byte)}
	if err := p.parse(unit); err != nil {
		return err
	}
	checked, messages := p.typeCheck(unit)
	if len(messages) > 0 {
		return &CodeError{Dirs: []string{pkg.Dir}, messages: messages}
	}
	pkg.Types = checked
	if !pkg.full || len(pkg.Files) == 0 { // a package may be nothing but tests
		return nil
	}
	return visit(unit)
}

func (p *Program) parse(unit *Unit) error {
	names, mode := unit.Files, parser.SkipObjectResolution
	if unit.compiled != nil {
		names = unit.compiled
	}
	if unit.full {
		mode |= parser.ParseComments
	}
	var messages []string
	for _, name := range names {
		text, err := p.read(name)
		if err != nil {
			return err
		}
		if unit.full {
			unit.parsed[name] = text
		} else {
			text = declarations(text)
		}
		file, err := parser.ParseFile(p.Fset, name, text, mode)
		if list, ok := errors.AsType[scanner.ErrorList](err); ok {
			messages = append(messages, p.short(list[0].Error()))
		}
		unit.Syntax = append(unit.Syntax, file)
	}
	if len(messages) > 0 {
		return &CodeError{Dirs: []string{unit.Dir}, messages: messages}
	}
	return nil
}

func (p *Program) read(name string) ([]byte, error) {
	if text, ok := p.overlay[name]; ok {
		return text, nil
	}
	return os.ReadFile(name)
}

func (p *Program) typeCheck(unit *Unit) (*types.Package, []string) {
	var messages []string
	config := &types.Config{
		Importer:         importer{p, unit.Package},
		Sizes:            unit.Sizes,
		IgnoreFuncBodies: !unit.full,
		FakeImportC:      !unit.full,
		Error: func(err error) {
			if !strings.Contains(err.Error(), errUnavailable.Error()) {
				messages = append(messages, p.short(err.Error()))
			}
		},
	}
	if unit.full {
		unit.Info = newInfo()
		if unit.Module != nil {
			config.GoVersion = "go" + cmp.Or(unit.Module.GoVersion, "1.16") // the go command's default
		}
	}
	checked, _ := config.Check(unit.Path, p.Fset, unit.Syntax, unit.Info) // Error has them all
	switch {
	case unit.full:
	case slices.ContainsFunc(unit.Syntax, importsC):
		messages = nil // without cgo's types they mean nothing
	default:
		// A library's declarations seldom need the newer language that it allows.
		messages = slices.DeleteFunc(messages, func(m string) bool { return strings.Contains(m, "requires newer Go version") })
	}
	return checked, messages
}

func newInfo() *types.Info {
	return &types.Info{
		Types:        make(map[ast.Expr]types.TypeAndValue),
		Defs:         make(map[*ast.Ident]types.Object),
		Uses:         make(map[*ast.Ident]types.Object),
		Implicits:    make(map[ast.Node]types.Object),
		Instances:    make(map[*ast.Ident]types.Instance),
		Scopes:       make(map[ast.Node]*types.Scope),
		Selections:   make(map[*ast.SelectorExpr]*types.Selection),
		FileVersions: make(map[*ast.File]string),
	}
}

// short makes the file name that starts a message relative to the working directory.
func (p *Program) short(message string) string {
	// The type checker goes on after a line break and a tab. Any other break is the user's text.
	lines := strings.Split(strings.TrimPrefix(message, p.options.Dir+string(filepath.Separator)), "\n\t")
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(line, "\n", `\n`)
	}
	return strings.Join(lines, "\n\t")
}

// errUnavailable is no failure: go/types carries on, and accepts any use of the import.
var errUnavailable = errors.New("not available until the go command has run")

type importer struct {
	program *Program
	pkg     *Package
}

func (i importer) Import(path string) (*types.Package, error) {
	switch imported := i.pkg.Imports[path]; {
	case path == "unsafe":
		return types.Unsafe, nil
	case imported != nil:
		return imported.Types, nil
	case i.program.unavailable[path] != "":
		return nil, errUnavailable
	}
	return nil, fmt.Errorf("no module provides %s", path)
}
