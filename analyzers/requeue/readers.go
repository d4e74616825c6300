package requeue

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// readers says who, besides controller-runtime, may see the results of a package's reconcilers.
type readers struct {
	// registered has, by name, the types that the package itself hands to controller-runtime, as they are.
	registered map[string]bool
	// handedOut has, by name, the types that an exported function returns, or that are put in an interface with a Reconcile.
	handedOut map[string]bool
	// decorates says that the package runs a reconciler by an interface or a func value.
	decorates bool
	// scales says that a RequeueAfter may be used for more than a test against zero.
	scales bool
}

func readersIn(pass *analysis.Pass) readers {
	pkg, r := index.Of(pass), readers{registered: map[string]bool{}, handedOut: map[string]bool{}}
	register := func(reconciler ast.Expr) {
		if t := pkg.Info.TypeOf(reconciler); !types.IsInterface(t) {
			r.registered[kube.TypeName(t)] = true
		} else if from := pkg.OriginsOf(reconciler, 0); len(from.Exprs) == 1 && !from.Open && from.Inputs == nil {
			r.registered[kube.TypeName(pkg.Info.TypeOf(from.Exprs[0]))] = true
		}
	}
	for at := range pkg.Root.Preorder((*ast.Ident)(nil), (*ast.CallExpr)(nil)) {
		if in := pkg.Enclosing(at); in == nil || in.Test {
			continue
		}
		switch n := at.Node().(type) {
		case *ast.Ident:
			if field, ok := pkg.Info.Uses[n].(*types.Var); ok && kube.IsReconcilerOption(field) && storedAt(at) != nil {
				register(storedAt(at))
			}
			r.scales = r.scales || n.Name == kube.RequeueAfter && storedAt(at) == nil && !isComparedWithZero(pkg.Info, at.Parent())
		case *ast.CallExpr:
			call := pkg.CallAt(n)
			if call == nil {
				continue
			}
			if kube.Lookup(call.Callee).TakesReconciler && len(n.Args) > 0 {
				register(n.Args[0])
			}
			sig, _ := pkg.Info.TypeOf(n.Fun).Underlying().(*types.Signature)
			r.decorates = r.decorates || sig != nil && kube.SignatureRoot(sig) == kube.RootReconcile && typeutil.StaticCallee(pkg.Info, n) == nil
			r.scales = r.scales || call.Only() == nil && !kube.Lookup(call.Callee).Reports() &&
				slices.ContainsFunc(n.Args, func(arg ast.Expr) bool { return kube.IsResult(pkg.Info.TypeOf(arg)) })
		}
	}
	for conversion := range pkg.Conversions() {
		if method, _, _ := types.LookupFieldOrMethod(conversion.LHS, false, nil, "Reconcile"); method != nil {
			r.handedOut[kube.TypeName(conversion.RHS)] = true
		}
	}
	for _, f := range pkg.Funcs {
		if f.Obj != nil && f.Obj.Exported() && !f.Test && f.Sig.Results().Len() > 0 {
			r.handedOut[kube.TypeName(f.Sig.Results().At(0).Type())] = true
		}
	}
	return r
}

// storedAt returns what a literal or an assignment stores in the field that at names, or nil.
func storedAt(at inspector.Cursor) ast.Expr {
	if at.ParentEdgeKind() == edge.KeyValueExpr_Key {
		return at.Parent().Node().(*ast.KeyValueExpr).Value
	}
	field := at.Parent()
	if assign, ok := field.Parent().Node().(*ast.AssignStmt); ok && field.ParentEdgeKind() == edge.AssignStmt_Lhs && assign.Tok == token.ASSIGN && len(assign.Lhs) == len(assign.Rhs) {
		return assign.Rhs[field.ParentEdgeIndex()]
	}
	return nil
}

func isComparedWithZero(info *types.Info, at inspector.Cursor) bool {
	test, ok := at.Parent().Node().(*ast.BinaryExpr)
	return ok && info.Types[test.Y].Value != nil && info.Types[test.Y].Value.Kind() == constant.Int && constant.Sign(info.Types[test.Y].Value) == 0
}

// onlyLibrary reports whether no decorator can stand before a Reconcile. An importer, which
// is analysed later, may put one before any that it can name or is given, and must register itself.
func (r readers) onlyLibrary(f *callgraph.Func) bool {
	switch {
	case r.decorates:
		return false
	case f.Obj != nil && f.Sig.Recv() != nil && r.registered[receiver(f)]:
		return true
	case f.Obj == nil || f.Escapes():
		return false
	case f.Sig.Recv() == nil:
		return !f.Obj.Exported()
	}
	return !token.IsExported(shortName(receiver(f))) && !r.handedOut[receiver(f)]
}

// keepDelay reports whether a RequeueAfter that is set in f, which may be nil, gets to controller-runtime as it is.
func (r readers) keepDelay(f *callgraph.Func) bool {
	if r.scales || r.decorates || f == nil {
		return false
	}
	f = f.Outermost()
	return r.onlyLibrary(f) && answersLibrary(f) || f.Obj != nil && !f.Obj.Exported()
}
