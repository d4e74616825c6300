package load

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"slices"

	"golang.org/x/tools/go/packages"
)

// cgoImports are the packages that cgo's output may import and the user's file need not.
var cgoImports = []string{"runtime/cgo", "syscall"}

// runCgo has the go command translate the cgo files of the packages that are
// analysed, in which every expression needs its type. Libraries do without.
func (p *Program) runCgo() error {
	variants := make(map[string][]*Package)
	for _, pkg := range p.byID {
		if pkg.Full && slices.ContainsFunc(pkg.Files, isCgo) {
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
	support, err := p.listAfresh(false, cgoImports)
	if err != nil {
		return err
	}
	p.learn(support)
	for _, translated := range listed {
		for _, pkg := range variants[translated.PkgPath] {
			p.useTranslation(pkg, translated)
		}
	}
	return nil
}

func (p *Program) useTranslation(pkg *Package, translated *packages.Package) {
	if failures, _ := p.errorsOf(translated); failures != nil { // such as a missing header
		pkg.errors = slices.Concat(pkg.errors, failures)
		return
	}
	tests := slices.DeleteFunc(slices.Clone(pkg.Files), func(name string) bool { return slices.Contains(translated.GoFiles, name) })
	pkg.compiled = slices.Concat(translated.CompiledGoFiles, tests)
	for _, id := range cgoImports {
		if imported := p.add(id); pkg.Imports[id] == nil && !reaches(imported, pkg.Path) {
			pkg.Imports[id] = imported
		}
	}
}

// reaches reports whether pkg is, or imports, the package with that path.
func reaches(pkg *Package, path string) bool {
	seen := map[*Package]bool{pkg: true}
	for queue := []*Package{pkg}; len(queue) > 0; queue = queue[1:] {
		if queue[0].Path == path {
			return true
		}
		for _, imported := range queue[0].Imports {
			if !seen[imported] {
				queue, seen[imported] = append(queue, imported), true
			}
		}
	}
	return false
}

// isCgo reports whether the file imports "C". If it cannot be read, the check will say so.
func isCgo(name string) bool {
	text, _ := header(name)
	if !isGo(name) || !bytes.Contains(text, []byte(`"C"`)) {
		return false
	}
	file, _ := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
	return importsC(file)
}

func importsC(file *ast.File) bool {
	return slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` })
}
