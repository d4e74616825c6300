package edit

import (
	"go/ast"
	"go/parser"
	"go/token"
)

// A reference is a name that some source uses and does not declare.
type reference struct {
	name string
	// qualifier is set for the x of x.f.
	qualifier bool
}

// references counts the references of a file. Edited text has no type
// information, so this relies on the parser's own resolution of names.
func references(src []byte) map[reference]int {
	syntax, err := parser.ParseFile(token.NewFileSet(), "", src, 0)
	counts := map[reference]int{}
	if err != nil {
		return counts
	}
	qualifiers := map[ast.Expr]bool{}
	for n := range ast.Preorder(syntax) {
		if sel, ok := n.(*ast.SelectorExpr); ok {
			qualifiers[sel.X] = true
		}
	}
	for _, id := range syntax.Unresolved {
		counts[reference{id.Name, qualifiers[id]}]++
	}
	return counts
}

// usesOf sums the counts of the references that go through an import.
func (f *file) usesOf(spec *ast.ImportSpec, counts map[reference]int) int {
	imported := f.info.PkgNameOf(spec)
	if imported == nil {
		return 0
	}
	if imported.Name() != "." {
		return counts[reference{imported.Name(), true}]
	}
	sum := 0
	for r, count := range counts {
		if token.IsExported(r.name) && imported.Imported().Scope().Lookup(r.name) != nil {
			sum += count
		}
	}
	return sum
}
