package systemtest

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A source is a parsed file that collects edits to its text.
type source struct {
	*ast.File
	text  string
	edits []splice
}

type splice struct {
	from, to token.Pos
	text     string
}

func parse(t testing.TB, text string) *source {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.ParseComments|parser.SkipObjectResolution)
	require.NoError(t, err, text)
	return &source{File: file, text: text}
}

func (s *source) slice(from, to token.Pos) string {
	return s.text[from-s.FileStart : to-s.FileStart]
}

func (s *source) insert(at token.Pos, text string) {
	s.edits = append(s.edits, splice{at, at, text})
}

func (s *source) replace(n ast.Node, text string) {
	s.edits = append(s.edits, splice{n.Pos(), n.End(), text})
}

// edited returns the text between two positions with the given edits applied.
func (s *source) edited(from, to token.Pos, edits []splice) string {
	slices.SortStableFunc(edits, func(a, b splice) int { return cmp.Compare(a.from, b.from) })
	var out strings.Builder
	for _, e := range edits {
		out.WriteString(s.slice(from, e.from) + e.text)
		from = e.to
	}
	return out.String() + s.slice(from, to)
}

// String returns the whole file, edited.
func (s *source) String() string { return s.edited(s.FileStart, s.FileEnd, s.edits) }

// rewrite returns the files, each changed by edit and formatted.
func rewrite(t testing.TB, files tree, edit func(*source)) tree {
	t.Helper()
	out := tree{}
	for _, name := range files.names() {
		s := parse(t, files[name])
		edit(s)
		formatted, err := format.Source([]byte(s.String()))
		require.NoError(t, err, s.String())
		out[name] = string(formatted)
	}
	return out
}

// importName returns the name under which the fixtures know an import.
func importName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	return path.Base(importPath(spec))
}

func importPath(spec *ast.ImportSpec) string { return strings.Trim(spec.Path.Value, `"`) }

// importsOf maps the names of the files' imports to their paths.
func importsOf(t testing.TB, files tree) map[string]string {
	known := map[string]string{}
	for _, text := range files {
		for _, spec := range parse(t, text).Imports {
			known[importName(spec)] = importPath(spec)
		}
	}
	return known
}

// qualifiers returns the identifiers that stand before a dot and name a known import.
func (s *source) qualifiers(known map[string]string) []*ast.Ident {
	var ids []*ast.Ident
	for n := range ast.Preorder(s.File) {
		if sel, ok := n.(*ast.SelectorExpr); ok {
			if id, ok := sel.X.(*ast.Ident); ok && known[id.Name] != "" {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// withImports makes each file import exactly those known packages that it uses.
func withImports(t testing.TB, files tree, known map[string]string) tree {
	return rewrite(t, files, func(s *source) {
		specs := map[string]bool{}
		for _, id := range s.qualifiers(known) {
			spec := strconv.Quote(known[id.Name])
			if path.Base(known[id.Name]) != id.Name {
				spec = id.Name + " " + spec
			}
			specs[spec] = true
		}
		if len(s.Imports) > 0 {
			s.replace(s.Decls[0], "")
		}
		if len(specs) > 0 {
			s.insert(s.Name.End(), "\n\nimport (\n"+strings.Join(slices.Sorted(maps.Keys(specs)), "\n")+"\n)")
		}
	})
}

// freeNames returns the names in the files that their author could have chosen
// otherwise: variables, imports, and whatever else is not exported.
func freeNames(t testing.TB, files tree) []string {
	names := map[string]bool{}
	for _, text := range files {
		s := parse(t, text)
		for n := range ast.Preorder(s.File) {
			if id, ok := n.(*ast.Ident); ok && id != s.Name && id.Name != "_" && !id.IsExported() && types.Universe.Lookup(id.Name) == nil {
				names[id.Name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// renamed respells identifiers, imports among them. The program keeps its
// meaning so long as no two spellings become one.
func renamed(t testing.TB, files tree, names map[string]string) tree {
	return rewrite(t, files, func(s *source) {
		for n := range ast.Preorder(s.File) {
			switch n := n.(type) {
			case *ast.ImportSpec:
				if name, ok := names[importName(n)]; ok && n.Name == nil {
					s.insert(n.Pos(), name+" ")
				}
			case *ast.Ident:
				if name, ok := names[n.Name]; ok && n != s.Name {
					s.replace(n, name)
				}
			}
		}
	})
}

// dotImported imports the named packages into each file's own scope.
func dotImported(t testing.TB, files tree, names ...string) tree {
	return rewrite(t, files, func(s *source) {
		dotted := map[string]string{}
		for _, spec := range s.Imports {
			if slices.Contains(names, importName(spec)) {
				dotted[importName(spec)] = importPath(spec)
				s.replace(spec, ". "+spec.Path.Value)
			}
		}
		for _, id := range s.qualifiers(dotted) {
			s.edits = append(s.edits, splice{id.Pos(), id.End() + token.Pos(len(".")), ""})
		}
	})
}

// madeGeneric gives every function and type a type parameter.
func madeGeneric(t testing.TB, files tree) tree {
	return rewrite(t, files, func(s *source) {
		declared := map[string]*ast.Ident{}
		for n := range ast.Preorder(s.File) {
			switch n := n.(type) {
			case *ast.FuncDecl:
				if n.Recv == nil {
					declared[n.Name.Name] = n.Name
				}
			case *ast.TypeSpec:
				declared[n.Name.Name] = n.Name
			}
		}
		for n := range ast.Preorder(s.File) {
			if id, ok := n.(*ast.Ident); ok && declared[id.Name] == id {
				s.insert(id.End(), "[T any]")
			} else if ok && declared[id.Name] != nil {
				s.insert(id.End(), "[T]")
			}
		}
	})
}

// rangingOverFuncs makes every range statement use an iterator.
func rangingOverFuncs(t testing.TB, files tree) tree {
	known := importsOf(t, files)
	known["slices"] = "slices"
	return withImports(t, rewrite(t, files, func(s *source) {
		for n := range ast.Preorder(s.File) {
			if loop, ok := n.(*ast.RangeStmt); ok {
				operand := s.slice(loop.X.Pos(), loop.X.End())
				if loop.Key == nil {
					operand = "make([]int, " + operand + ")"
				}
				s.replace(loop.X, "slices.All("+operand+")")
			}
		}
	}), known)
}

// labelled makes every break and continue name its loop.
func labelled(t testing.TB, files tree) tree {
	return rewrite(t, files, func(s *source) {
		labels := map[ast.Node]string{}
		ast.PreorderStack(s.File, nil, func(n ast.Node, stack []ast.Node) bool {
			if _, ok := n.(*ast.BranchStmt); !ok {
				return true
			}
			loop := innermostLoop(stack)
			if labels[loop] == "" {
				labels[loop] = fmt.Sprint("loop", len(labels))
				s.insert(loop.Pos(), labels[loop]+":\n")
			}
			s.insert(n.End(), " "+labels[loop])
			return true
		})
	})
}

func innermostLoop(stack []ast.Node) ast.Node {
	for _, n := range slices.Backward(stack) {
		switch n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			return n
		}
	}
	return nil
}
