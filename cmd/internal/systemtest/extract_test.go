package systemtest

import (
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

// load type-checks one package from source, and its imports from export data.
func (w workdir) load(t testing.TB, pattern string) *packages.Package {
	t.Helper()
	pkgs, err := packages.Load(&packages.Config{Dir: w.path, Mode: packages.LoadSyntax | packages.NeedModule}, pattern)
	require.NoError(t, err)
	require.Len(t, pkgs, 1)
	require.Empty(t, pkgs[0].Errors)
	return pkgs[0]
}

// An extractor moves calls, assertions and stores of one file into new functions.
type extractor struct {
	*source
	pkg     *packages.Package
	imports map[string]string
	choose  func() bool
	// elsewhere says that the functions go into the package "helpers".
	elsewhere bool
	count     *int // of the functions made so far, in all files
	functions strings.Builder
}

// extracted returns the package with the chosen parts moved into helpers. If
// helperPath is set they make up a package of that path, in the directory
// helpers. Either way a helper's file has the name of the file that it is from.
func extracted(t testing.TB, pkg *packages.Package, files tree, helperPath string, choose func() bool) tree {
	imports, out, count := importsOf(t, files), tree{}, 0
	if helperPath != "" {
		imports["helpers"] = helperPath
	}
	for _, file := range pkg.Syntax {
		name := filepath.Base(pkg.Fset.File(file.Pos()).Name())
		x := &extractor{source: &source{File: file, text: files[name]}, pkg: pkg, imports: imports, choose: choose, elsewhere: helperPath != "", count: &count}
		out[name] = x.edited(file.FileStart, file.FileEnd, x.editsWithin(file))
		if x.elsewhere {
			out["helpers/"+name] = "package helpers\n" + x.functions.String()
		} else {
			out[name] += x.functions.String()
		}
	}
	return withImports(t, out, imports)
}

// editsWithin replaces the outermost chosen nodes below root by calls.
func (x *extractor) editsWithin(root ast.Node) []splice {
	var edits []splice
	ast.Inspect(root, func(n ast.Node) bool {
		if n == nil || !x.movable(n) || !x.choose() {
			return true
		}
		edits = append(edits, splice{n.Pos(), n.End(), x.move(n)})
		return false
	})
	return edits
}

// movable reports whether n means the same in a function that gets its operands by value.
func (x *extractor) movable(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.CallExpr, *ast.TypeAssertExpr:
	case *ast.AssignStmt:
		if _, toVariable := n.Lhs[0].(*ast.Ident); toVariable {
			return false
		}
	default:
		return false
	}
	_, ok := x.operands(n)
	return ok
}

// operands returns what n takes from the function around it: variables, their
// fields and function literals. It fails if n needs a name that is out of reach.
func (x *extractor) operands(n ast.Node) (operands []ast.Expr, ok bool) {
	info, ok := x.pkg.TypesInfo, true
	ast.Inspect(n, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			operands = append(operands, n)
			return false
		case *ast.SelectorExpr:
			if field, isField := info.Uses[n.Sel].(*types.Var); isField && field.Pkg() == x.pkg.Types {
				operands = append(operands, n)
				return false
			}
		case *ast.Ident:
			obj := info.Uses[n]
			if _, isImport := obj.(*types.PkgName); isImport || obj == nil || obj.Pkg() != x.pkg.Types {
				break
			}
			if _, isVar := obj.(*types.Var); isVar {
				operands = append(operands, n)
			} else if x.elsewhere {
				ok = false
			}
		}
		return true
	})
	return operands, ok
}

// move declares a function that does what n does, and returns the call of it.
func (x *extractor) move(n ast.Node) string {
	var params, args []string
	var edits []splice
	operands, _ := x.operands(n)
	for _, operand := range operands {
		arg := x.slice(operand.Pos(), operand.End())
		if lit, ok := operand.(*ast.FuncLit); ok {
			arg = x.edited(lit.Pos(), lit.End(), x.editsWithin(lit))
		}
		i := slices.Index(args, arg)
		if i < 0 {
			i, args = len(args), append(args, arg)
			params = append(params, fmt.Sprintf("arg%d %s", i, x.typeOf(operand)))
		}
		edits = append(edits, splice{operand.Pos(), operand.End(), fmt.Sprint("arg", i)})
	}
	body, results := x.edited(n.Pos(), n.End(), edits), "()"
	if expr, ok := n.(ast.Expr); ok {
		results = x.typeOf(expr)
	}
	if results != "()" {
		body = "return " + body
	}
	if assertion, ok := n.(*ast.TypeAssertExpr); ok && strings.HasPrefix(results, "(") {
		body = "value, ok := " + x.edited(assertion.Pos(), assertion.End(), edits) + "\nreturn value, ok"
	}

	*x.count++
	name := fmt.Sprint("step", *x.count)
	qualifier := ""
	if x.elsewhere {
		name, qualifier = fmt.Sprint("Step", *x.count), "helpers."
	}
	fmt.Fprintf(&x.functions, "\nfunc %s(%s) %s {\n%s\n}\n", name, strings.Join(params, ", "), results, body)
	return qualifier + name + "(" + strings.Join(args, ", ") + ")"
}

// typeOf spells the type of e. For a call that is its list of results.
func (x *extractor) typeOf(e ast.Expr) string {
	typ := x.pkg.TypesInfo.TypeOf(e)
	tuple, ok := typ.(*types.Tuple)
	if !ok {
		return types.TypeString(typ, x.qualify)
	}
	var results []string
	for v := range tuple.Variables() {
		results = append(results, types.TypeString(v.Type(), x.qualify))
	}
	return "(" + strings.Join(results, ", ") + ")"
}

func (x *extractor) qualify(pkg *types.Package) string {
	if pkg == x.pkg.Types {
		return ""
	}
	for _, name := range slices.Sorted(maps.Keys(x.imports)) {
		if x.imports[name] == pkg.Path() {
			return name
		}
	}
	name := fmt.Sprint(pkg.Name(), len(x.imports))
	x.imports[name] = pkg.Path()
	return name
}
