package load

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// An Outline is a package's declarations, parsed but not yet type-checked.
type Outline struct {
	program *Program
	pkg     *Package
	fset    *token.FileSet
	syntax  []*ast.File
}

// Outline parses what importers need of a package.
func (p *Program) Outline(pkg *Package, fset *token.FileSet) (*Outline, error) {
	if len(pkg.Files) == 0 && pkg.errors != nil {
		return nil, p.ListError(pkg)
	}
	syntax, err := p.parse(pkg, fset, 0, func(_ string, text []byte) []byte { return declarations(text) })
	for _, file := range syntax {
		file.Decls = slices.DeleteFunc(file.Decls, func(decl ast.Decl) bool { return deleteSpecs(decl, token.VAR, trimValues) })
	}
	if !pkg.Full && err == nil {
		dropHidden(syntax)
	}
	return &Outline{p, pkg, fset, syntax}, err
}

// deleteSpecs deletes specs from a declaration of that kind, and reports whether none is left.
func deleteSpecs(decl ast.Decl, kind token.Token, del func(ast.Spec) bool) bool {
	group, ok := decl.(*ast.GenDecl)
	if !ok || group.Tok != kind {
		return false
	}
	group.Specs = slices.DeleteFunc(group.Specs, del)
	return len(group.Specs) == 0
}

// trimValues cuts from a var spec what has no bearing on the variables' types,
// which is often a large table. It reports whether the spec declares nothing.
func trimValues(s ast.Spec) bool {
	spec := s.(*ast.ValueSpec)
	if spec.Type != nil {
		spec.Values = nil
	}
	for _, value := range spec.Values {
		ast.Inspect(value, emptyLiteral)
	}
	return !slices.ContainsFunc(spec.Names, func(name *ast.Ident) bool { return name.Name != "_" })
}

func emptyLiteral(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.FuncLit:
		n.Body.List = nil
	case *ast.CompositeLit:
		if array, ok := n.Type.(*ast.ArrayType); ok {
			if _, counted := array.Len.(*ast.Ellipsis); counted {
				return false
			}
		}
		n.Elts = nil
	}
	return true
}

// DropUnusedImports removes the imports that only function bodies needed, and
// returns the others. About half of a program's libraries are then never read.
func (o *Outline) DropUnusedImports() []*Package {
	var used []*Package
	for _, file := range o.syntax {
		qualifiers := map[string]bool{".": true}
		ast.Inspect(file, func(n ast.Node) bool {
			if selector, ok := n.(*ast.SelectorExpr); ok {
				if id, ok := selector.X.(*ast.Ident); ok {
					qualifiers[id.Name] = true
				}
			}
			return true
		})
		unused := func(s ast.Spec) bool {
			spec := s.(*ast.ImportSpec)
			path, _ := strconv.Unquote(spec.Path.Value)
			imported := o.pkg.Imports[path]
			switch {
			case imported == nil:
				return false
			case spec.Name == nil && qualifiers[imported.Name], spec.Name != nil && qualifiers[spec.Name.Name]:
				used = append(used, imported)
				return false
			}
			return true
		}
		file.Decls = slices.DeleteFunc(file.Decls, func(decl ast.Decl) bool { return deleteSpecs(decl, token.IMPORT, unused) })
	}
	slices.SortFunc(used, byID)
	return slices.Compact(used)
}

// Check returns the types that the package declares.
func (o *Outline) Check(imported Imported) (*types.Package, error) {
	var messages []string
	config := o.program.typesConfig(o.pkg, imported, &messages)
	config.IgnoreFuncBodies, config.FakeImportC = true, true
	checked, _ := config.Check(o.pkg.Path, o.fset, o.syntax, nil) // messages has them all
	forgetLines(o.fset, o.syntax)
	if slices.ContainsFunc(o.syntax, importsC) {
		return checked, nil // without cgo's types the errors mean nothing
	}
	// A library's declarations seldom need the newer language that it allows.
	messages = slices.DeleteFunc(messages, func(m string) bool { return strings.Contains(m, "requires newer Go version") })
	return checked, o.program.codeError(o.pkg, messages)
}

// forgetLines drops the files from the set. Importers then cannot depend on
// where a declaration stands, and need no new analysis when it moves.
func forgetLines(fset *token.FileSet, files []*ast.File) {
	for _, file := range files {
		fset.RemoveFile(fset.File(file.FileStart))
	}
}
