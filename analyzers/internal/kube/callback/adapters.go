package callback

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// followAdapted hands f's role on to the func values that f calls:
//
//	func OnPod(changed func(*Pod)) cache.ResourceEventHandler {
//		return cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) { changed(obj.(*Pod)) }}
//	}
func (s *search) followAdapted(f *callgraph.Func, d demand) {
	for _, call := range dynamicCalls(f) {
		inner := d
		inner.adapted = true
		hidden := s.hiddenBy(f, call)
		inner.NoTombstone, inner.Copied = d.NoTombstone || hidden.NoTombstone, d.Copied|hidden.Copied
		wrapped := call.Param != nil && s.pkg.Owner(call.Param) == d.resultOf
		if s.follow(call.Expr.Fun, inner) || wrapped {
			s.forwards[call] = s.forwards[call] || d.Kind != 0
		}
	}
}

// dynamicCalls returns the calls that f makes through variables and fields, and waits for.
func dynamicCalls(f *callgraph.Func) []*callgraph.Call {
	var calls []*callgraph.Call
	for _, call := range f.Calls {
		if call.Go {
			continue
		}
		if _, dynamic := call.Callee.(*types.Var); dynamic || isElement(call) {
			calls = append(calls, call)
		} else if _, literal := ast.Unparen(call.Expr.Fun).(*ast.FuncLit); literal {
			calls = append(calls, dynamicCalls(call.List[0].Func)...)
		}
	}
	return calls
}

func isElement(call *callgraph.Call) bool {
	_, indexed := ast.Unparen(call.Expr.Fun).(*ast.IndexExpr)
	return indexed && call.Callee == nil
}

// wraps returns the parameters that f returns, or that a literal which it returns calls.
func (s *search) wraps(f *callgraph.Func) []slot {
	if f.Sig.Results().Len() == 0 || signature(f.Sig.Results().At(0).Type()) == nil {
		return nil
	}
	var wraps []slot
	add := func(param *types.Var, hidden role) {
		if i := slices.Index(f.Operands, param); i >= 0 {
			wraps = append(wraps, slot{Operand: i, Role: hidden})
		}
	}
	for _, ret := range f.Returns {
		if len(ret.Results) == 0 {
			continue
		}
		returned := s.pkg.Resolve(ret.Results[0])
		add(returned.Param, role{})
		for _, target := range returned.List {
			if target.Func != nil && target.Func.Parent == f {
				for _, call := range dynamicCalls(target.Func) {
					add(call.Param, s.hiddenBy(target.Func, call))
				}
			}
		}
	}
	return wraps
}

// hiddenBy returns what the adapter f keeps from the function that it calls.
func (s *search) hiddenBy(f *callgraph.Func, call *callgraph.Call) role {
	var hidden role
	for i, arg := range call.Expr.Args {
		if !s.derives(f, arg) {
			hidden.Copied |= 1 << i
		}
	}
	hidden.NoTombstone = len(call.Expr.Args) != 1 || !s.passesUnseen(f, call)
	return hidden
}

// derives reports whether e is a parameter of f, or a part of one, under any name.
func (s *search) derives(f *callgraph.Func, e ast.Expr) bool {
	for seen := map[*types.Var]bool{}; ; {
		path, ok := access.Of(s.pkg.Info, e)
		if ok && path.Var.Kind() == types.ParamVar {
			return slices.Contains(f.Operands, path.Var)
		}
		if !ok || seen[path.Var] || len(s.pkg.Stores(path.Var)) == 0 {
			return false
		}
		seen[path.Var], e = true, s.pkg.Stores(path.Var)[0].Value
	}
}

// passesUnseen reports whether the argument of call is a parameter that f
// neither asserts nor tests, so that a tombstone arrives as it came.
func (s *search) passesUnseen(f *callgraph.Func, call *callgraph.Call) bool {
	arg, ok := call.Expr.Args[0].(*ast.Ident)
	if !ok || !slices.ContainsFunc(f.Operands, func(v *types.Var) bool { return v == s.pkg.Info.Uses[arg] }) {
		return false
	}
	for use := range f.Cursor.Preorder((*ast.Ident)(nil)) {
		if s.pkg.Info.Uses[use.Node().(*ast.Ident)] != s.pkg.Info.Uses[arg] || use.Node() == arg {
			continue
		}
		if use.ParentEdgeKind() != edge.CallExpr_Args || use.Parent().ParentEdgeKind() != edge.ExprStmt_X {
			return false
		}
	}
	return true
}
