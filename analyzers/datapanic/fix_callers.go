package datapanic

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// callersOf returns the calls, outside tests, that give f's results to their function.
func (x *fixer) callersOf(f *callgraph.Func) []*callgraph.Call {
	if e, ok := f.Cursor.Parent().Node().(*ast.CallExpr); ok {
		if call := x.pkg.CallAt(e); call != nil {
			if kube.Lookup(call.Callee).Retries() || e.Fun == f.Cursor.Node() {
				return []*callgraph.Call{call}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(f.Callers), func(c *callgraph.Call) bool { return c.In.Test })
}

func dropsError(call *callgraph.Call) bool {
	switch parent := call.Cursor.Parent().Node().(type) {
	case *ast.ExprStmt, *ast.GoStmt, *ast.DeferStmt:
		return true
	case *ast.AssignStmt:
		last, ok := parent.Lhs[len(parent.Lhs)-1].(*ast.Ident)
		return ok && last.Name == "_" && len(parent.Rhs) == 1
	}
	return false
}

// errorSurvives reports whether an error of f does not just crash somewhere else.
func (x *fixer) errorSurvives(f *callgraph.Func) bool {
	if survives, known := x.survives[f]; known {
		return survives
	}
	x.survives[f] = true
	x.survives[f] = !x.is(f, kube.Index) && !slices.ContainsFunc(x.callersOf(f), func(call *callgraph.Call) bool {
		return x.crashesAfter(call) || edit.ReturnsError(x.info, call.Cursor) && !x.errorSurvives(call.In)
	})
	return x.survives[f]
}

// crashesAfter reports whether the statement of a call, or the next, panics or exits.
func (x *fixer) crashesAfter(call *callgraph.Call) bool {
	statement := stmt.Holding(call.Cursor)
	next, ok := statement.NextSibling()
	if _, assigns := statement.Node().(*ast.AssignStmt); !ok || !assigns {
		next = statement
	}
	for _, each := range []inspector.Cursor{statement, next} {
		for at := range each.Preorder((*ast.CallExpr)(nil)) {
			if c := x.pkg.CallAt(at.Node().(*ast.CallExpr)); c != nil && c.In == call.In && !x.mendable[c.Expr] && x.crashesOnError(c) {
				return true
			}
		}
	}
	return false
}

func (x *fixer) crashesOnError(call *callgraph.Call) bool {
	stops := func(c *callgraph.Call) bool { return kube.Lookup(c.Callee).Ends != 0 }
	if stops(call) {
		return true
	}
	sig, ok := x.info.TypeOf(call.Expr.Fun).(*types.Signature)
	if !ok || sig.Params().Len() == 0 || !kube.IsError(sig.Params().At(sig.Params().Len()-1).Type()) {
		return false
	}
	return kube.Lookup(call.Callee).Must ||
		slices.ContainsFunc(call.List, func(t callgraph.Target) bool { return t.Func != nil && slices.ContainsFunc(t.Func.Calls, stops) })
}
