package crash

import (
	"go/ast"
	"go/types"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// forTests reports whether f is generated, or is there for tests: in a file that
// imports a test framework, or as a method of a test double.
func (x *finder) forTests(f *callgraph.Func) bool {
	if recv := f.Outermost().Sig.Recv(); f.Test || f.Generated || recv != nil && kube.IsTestDouble(typeName(recv.Type())) {
		return true
	}
	for file := range f.Cursor.Enclosing((*ast.File)(nil)) {
		return slices.ContainsFunc(file.Node().(*ast.File).Imports, func(spec *ast.ImportSpec) bool {
			path, _ := strconv.Unquote(spec.Path.Value)
			return kube.IsTestFramework(path)
		})
	}
	return false
}

func typeName(t types.Type) string {
	if named, ok := types.Unalias(gotype.Deref(t)).(*types.Named); ok {
		return named.Obj().Name()
	}
	return ""
}

// isEntry reports whether f may be called for cluster data by code out of sight.
func (x *finder) isEntry(f *callgraph.Func) bool {
	file := filepath.Base(x.pass.Fset.File(f.Body.Pos()).Name())
	if x.called[f] || x.wires(f) || kube.IsTestDouble(f.Name) || kube.IsTestDouble(file) {
		return false
	}
	return x.perObject(f) || !x.wires(f.Outermost()) && !launches(f.Outermost())
}

// perObject reports whether f looks like the work on one object.
func (x *finder) perObject(f *callgraph.Func) bool {
	return x.takesObject(f) || f.Obj != nil && f.Sig.Params().Len() > 0 && kube.HandlesItem(f.Obj.Name())
}

// readsByName reports whether f has the shape of a request for one object: it takes a context and a name, and may fail.
func readsByName(f *callgraph.Func) bool {
	isName := func(v *types.Var) bool { return gotype.Is(v.Type(), types.IsString) || kube.NamesObject(v.Type()) }
	isContext := func(v *types.Var) bool { return kube.IsContext(v.Type()) }
	return returnsError(f) && slices.ContainsFunc(f.Operands, isContext) && slices.ContainsFunc(f.Operands, isName)
}

func (x *finder) takesObject(f *callgraph.Func) bool {
	return slices.ContainsFunc(f.Operands, func(v *types.Var) bool { return x.taint.ByType(v.Type()) != nil })
}

// launches reports whether f sets long-running work going, which a process does once.
func launches(f *callgraph.Func) bool {
	return f.Obj != nil && kube.StartsWork(f.Obj.Name()) ||
		slices.ContainsFunc(f.Calls, func(c *callgraph.Call) bool { return kube.Lookup(c.Callee).Root != 0 })
}

// wires reports whether f, which may be nil, is start-up code by what it is or does.
func (x *finder) wires(f *callgraph.Func) bool {
	wires, known := x.startUp[f]
	if !known && f != nil {
		wires = f.Obj != nil && f.Sig.Recv() == nil && (f.Name == "init" || f.Name == "main" && x.pkg.Types.Name() == "main") ||
			slices.ContainsFunc(f.Operands, func(v *types.Var) bool { return kube.IsWiringParam(v.Type()) }) ||
			slices.ContainsFunc(f.Calls, func(c *callgraph.Call) bool { return kube.Lookup(c.Callee).StartUp }) ||
			x.constructs(f)
		x.startUp[f] = wires
	}
	return wires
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
