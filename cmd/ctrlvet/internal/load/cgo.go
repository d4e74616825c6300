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

// cgoImports are the packages that cgo's output may import and the user's file need not.
var cgoImports = []string{"runtime/cgo", "syscall"}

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
	// Asking for imports too would have it compile the C code of those.
	listed, err := p.goList(packages.NeedName|packages.NeedFiles|packages.NeedCompiledGoFiles, false, slices.Sorted(maps.Keys(variants)))
	if err != nil {
		return err
	}
	support, err := p.goList(graphMode, false, cgoImports)
	if err != nil {
		return err
	}
	if err := listErrors(slices.Concat(listed, support)); err != nil {
		return err
	}
	for _, translated := range listed {
		for _, pkg := range variants[translated.PkgPath] {
			tests := slices.DeleteFunc(slices.Clone(pkg.Files), func(name string) bool { return slices.Contains(translated.GoFiles, name) })
			pkg.compiled = slices.Concat(translated.CompiledGoFiles, tests)
			for _, imported := range support {
				if pkg.Imports[imported.ID] == nil && !reaches(imported, pkg.Path) {
					pkg.Imports[imported.ID] = p.add(imported)
				}
			}
		}
	}
	return nil
}

// reaches reports whether pkg is, or imports, the package with that path.
func reaches(pkg *packages.Package, path string) bool {
	for below := range packages.Postorder([]*packages.Package{pkg}) {
		if below.PkgPath == path {
			return true
		}
	}
	return false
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
