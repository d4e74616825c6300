package check

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
)

// clash returns a name by which an edit to a file would break another file of
// its package, or "". It is for the files that the build configuration leaves
// out, which no type check covers, and so goes by names alone.
func clash(before, after, leftOut []byte) string {
	old, edited, other := parse(before), parse(after), parse(leftOut)
	if other.Name.Name != old.Name.Name {
		return ""
	}
	had, has, theirs := topLevel(old), topLevel(edited), topLevel(other)
	for n := range ast.Preorder(other) {
		if id, ok := n.(*ast.Ident); ok && had[id.Name] != "" && has[id.Name] != had[id.Name] {
			return id.Name
		}
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(has)), imported(edited)) {
		if theirs[name] != "" && had[name] == "" && !slices.Contains(imported(old), name) {
			return name
		}
	}
	return ""
}

// parse returns as much of a file as can be parsed.
func parse(text []byte) *ast.File {
	file, _ := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	return file
}

// topLevel describes a file's declarations, by name, as far as a fix may change them.
func topLevel(file *ast.File) map[string]string {
	names := make(map[string]string)
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.FuncDecl:
			names[n.Name.Name] += types.ExprString(n.Type) // methods may share a name
		case *ast.TypeSpec:
			names[n.Name.Name] += "type"
		case *ast.ValueSpec:
			for _, id := range n.Names {
				names[id.Name] += "value"
			}
		}
		return false
	})
	delete(names, "_")
	return names
}

// imported returns the names that a file's imports are likely to have.
func imported(file *ast.File) (names []string) {
	for _, spec := range file.Imports {
		if importPath, _ := strconv.Unquote(spec.Path.Value); spec.Name == nil {
			names = append(names, path.Base(importPath))
		} else {
			names = append(names, spec.Name.Name)
		}
	}
	return names
}
