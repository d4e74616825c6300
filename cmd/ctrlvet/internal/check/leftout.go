package check

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/load"
)

// leftOut guards the files that were not checked: those of another build
// configuration, and tests that the flags or the settings let the run do without.
type leftOut struct {
	checked map[string]bool
	// bodies holds the offsets of the braces of each file's functions.
	bodies map[string][]int
	// harms holds the answers so far, since to apply a patch formats its whole file.
	harms map[string]string
}

func newLeftOut(checked map[string]bool) leftOut {
	return leftOut{checked, map[string][]int{}, map[string]string{}}
}

// harm says how a patch would break such a file of its directory, if it would.
func (l leftOut) harm(p Patch) string {
	files := slices.DeleteFunc(slices.Clone(load.FolderAt(filepath.Dir(p.Path)).GoFiles()), func(file string) bool { return l.checked[file] })
	if len(files) == 0 {
		return ""
	}
	key := fmt.Sprint(p.Path, l.outsideBodies(p))
	if _, known := l.harms[key]; !known {
		l.harms[key] = harmTo(files, p)
	}
	return l.harms[key]
}

// outsideBodies returns those of a patch's edits that other files may notice.
func (l leftOut) outsideBodies(p Patch) []analyzers.Edit {
	if l.bodies[p.Path] == nil {
		file := parse(p.Text.Bytes)
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Body != nil {
				l.bodies[p.Path] = append(l.bodies[p.Path], int(f.Body.Lbrace-file.FileStart), int(f.Body.Rbrace-file.FileStart))
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(p.Edits), func(e analyzers.Edit) bool {
		next, _ := slices.BinarySearch(l.bodies[p.Path], e.Start)
		return next%2 == 1 && e.End <= l.bodies[p.Path][next]
	})
}

func harmTo(files []string, p Patch) string {
	fixed, err := analyzers.Apply(p.Text.Bytes, p.Edits)
	if err != nil { // -fix reports it
		return ""
	}
	for _, file := range files {
		text, _ := os.ReadFile(file) // then it uses no name
		if name := clash(p.Text.Bytes, fixed, text); name != "" {
			return fmt.Sprintf("the fix would change `%s` for %s too, which this run leaves out; change both by hand", name, filepath.Base(file))
		}
	}
	return ""
}

// clash returns a name by which an edit to a file would break another file of
// its package or an external test, or "". No type check covers that file, so it goes by names alone.
func clash(before, after, leftOut []byte) string {
	old, edited, other := parse(before), parse(after), parse(leftOut)
	had, has, theirs := topLevel(old), topLevel(edited), topLevel(other)
	switch other.Name.Name {
	case old.Name.Name:
	case old.Name.Name + "_test": // it has a scope of its own, and sees only what is exported
		maps.DeleteFunc(had, func(name, _ string) bool { return !ast.IsExported(name) })
		clear(theirs)
	default:
		return ""
	}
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
