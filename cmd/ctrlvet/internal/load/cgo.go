package load

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"slices"

	"golang.org/x/tools/go/packages"
)

// runCgo has the go command translate the cgo files of the packages that are
// analysed, in which every expression needs its type. Libraries do without.
func (p *Program) runCgo() error {
	variants := make(map[string][]*Package)
	cgoFiles := make(map[string]bool)
	for _, pkg := range p.byID {
		if pkg.full && slices.ContainsFunc(pkg.Files, func(name string) bool { return isCgo(name, cgoFiles) }) {
			variants[pkg.Path] = append(variants[pkg.Path], pkg)
		}
	}
	if len(variants) == 0 {
		return nil
	}
	listed, err := p.goList(graphMode|packages.NeedCompiledGoFiles, false, slices.Sorted(maps.Keys(variants)))
	if err != nil {
		return err
	}
	if err := listErrors(listed); err != nil {
		return err
	}
	for translated := range packages.Postorder(listed) {
		for _, pkg := range variants[translated.PkgPath] {
			tests := slices.DeleteFunc(slices.Clone(pkg.Files), func(name string) bool { return slices.Contains(translated.GoFiles, name) })
			pkg.compiled = slices.Concat(translated.CompiledGoFiles, tests)
			for path, imported := range translated.Imports {
				if pkg.Imports[path] == nil {
					pkg.Imports[path] = p.add(imported)
				}
			}
		}
	}
	return nil
}

// isCgo reports whether the file imports "C". If it cannot be read, the check will say so.
func isCgo(name string, known map[string]bool) bool {
	if cgo, ok := known[name]; ok {
		return cgo
	}
	known[name] = false
	if text, err := os.ReadFile(name); err == nil && bytes.Contains(text, []byte(`"C"`)) {
		file, _ := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
		known[name] = importsC(file)
	}
	return known[name]
}

func importsC(file *ast.File) bool {
	return slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` })
}
