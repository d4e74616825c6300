package crash

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// supportsTests reports whether the file of f imports a test framework.
func (x *finder) supportsTests(f *callgraph.Func) bool {
	for file := range f.Cursor.Enclosing((*ast.File)(nil)) {
		return slices.ContainsFunc(file.Node().(*ast.File).Imports, func(spec *ast.ImportSpec) bool {
			path, _ := strconv.Unquote(spec.Path.Value)
			return kube.IsTestFramework(path)
		})
	}
	return false
}

// wires reports whether f is start-up code by what it is or does.
func (x *finder) wires(f *callgraph.Func) bool {
	if f.Obj != nil && f.Sig.Recv() == nil && (f.Name == "init" || f.Name == "main" && x.pkg.Types.Name() == "main") {
		return true
	}
	return slices.ContainsFunc(f.Operands, func(v *types.Var) bool { return kube.IsWiringParam(v.Type()) }) ||
		slices.ContainsFunc(f.Calls, func(c *callgraph.Call) bool { return kube.Lookup(c.Callee).StartUp }) ||
		x.constructs(f)
}

// constructs reports whether f makes a component: a struct of this package with
// a method that is a root or, if f cannot even fail, with a client.
func (x *finder) constructs(f *callgraph.Func) bool {
	if f.Obj == nil || f.Sig.Recv() != nil || f.Sig.Results().Len() == 0 {
		return false
	}
	named, ok := types.Unalias(gotype.Deref(f.Sig.Results().At(0).Type())).(*types.Named)
	if !ok || named.Obj().Pkg() != x.pkg.Types {
		return false
	}
	for method := range named.Origin().Methods() {
		if g := x.pkg.FuncOf(method); g != nil {
			if _, isRoot := x.callbacks.RootOf(g); isRoot {
				return true
			}
		}
	}
	fields, ok := named.Underlying().(*types.Struct)
	return ok && !returnsError(f) &&
		slices.ContainsFunc(slices.Collect(fields.Fields()), func(v *types.Var) bool { return kube.TalksToCluster(v.Type()) })
}
