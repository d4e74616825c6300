package bound

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

func (r *rewrite) callsItself(call *callgraph.Call) bool {
	return call.Only() == r.fn
}

// selfCall returns the recursive call that a statement makes or returns, or nil.
func (r *rewrite) selfCall(c inspector.Cursor) *callgraph.Call {
	var e ast.Expr
	switch n := c.Node().(type) {
	case *ast.ReturnStmt:
		if len(n.Results) == 1 {
			e = n.Results[0]
		}
	case *ast.ExprStmt:
		if r.returnsNext(c, nil) {
			e = n.X
		}
	case *ast.AssignStmt:
		if n.Tok == token.ASSIGN && r.returnsNext(c, n.Lhs) {
			e = n.Rhs[0]
		}
	}
	if call, ok := e.(*ast.CallExpr); ok && r.callsItself(r.p.CallAt(call)) {
		return r.p.CallAt(call)
	}
	return nil
}

// returnsNext reports whether all that the function does after c is to return the given variables.
func (r *rewrite) returnsNext(c inspector.Cursor, vars []ast.Expr) bool {
	if !stmt.Listed(c) || r.fn.Sig.Results().Len() != len(vars) {
		return false
	}
	next := stmt.Following(c).Node()
	ret, ok := next.(*ast.ReturnStmt)
	return next == r.fn.Body || ok && slices.EqualFunc(ret.Results, vars, func(x, y ast.Expr) bool {
		return stmt.Var(r.info, x) != nil && stmt.Var(r.info, x) == stmt.Var(r.info, y)
	})
}

// spendBudget mends a recursion that tests a budget but passes it on as it is:
//
//	if apierrors.IsConflict(err) && budget > 0 {
//		return f(budget - 1)
func (r *rewrite) spendBudget() *edit.Fix {
	expr, ok := r.retry.Node().(*ast.CallExpr)
	if !ok || !r.callsItself(r.p.CallAt(expr)) {
		return nil
	}
	call := r.p.CallAt(expr)
	for i, arg := range call.Operands(call.List[0]) {
		if budget := r.fn.Operands[i]; arg != nil && stmt.Var(r.info, arg) == budget && !stmt.Assigns(r.info, budget, r.fn.Cursor) && r.requiresPositive(budget) {
			r.b.Replace(arg, budget.Name()+"-1")
			return r.b.Done("Spend " + budget.Name() + " on each attempt")
		}
	}
	return nil
}

// requiresPositive reports whether the recursive call is made only if v > 0.
func (r *rewrite) requiresPositive(v *types.Var) bool {
	compares := func(e ast.Expr, join token.Token, ops ...token.Token) bool {
		for todo := []ast.Expr{e}; len(todo) > 0; todo = todo[1:] {
			test, ok := ast.Unparen(todo[0]).(*ast.BinaryExpr)
			switch {
			case !ok:
			case test.Op == join:
				todo = append(todo, test.X, test.Y)
			case stmt.Var(r.info, test.X) == v && slices.Contains(ops, test.Op) && r.info.Types[test.Y].Value != nil && r.info.Types[test.Y].Value.String() == "0":
				return true
			}
		}
		return false
	}
	for c := r.retry; c != r.fn.Cursor; c = c.Parent() {
		if c.ParentEdgeKind() == edge.IfStmt_Body && compares(c.Parent().Node().(*ast.IfStmt).Cond, token.LAND, token.GTR) {
			return true
		}
		if stmt.Listed(c) && slices.ContainsFunc(stmt.Before(c), func(before inspector.Cursor) bool {
			guard, ok := before.Node().(*ast.IfStmt)
			if ok {
				_, ok = stmt.Last(guard.Body).(*ast.ReturnStmt)
			}
			return ok && compares(guard.Cond, token.LOR, token.LEQ, token.EQL)
		}) {
			return true
		}
	}
	return false
}

// replaceRecursion rewrites the body of a function that calls itself last.
func (r *rewrite) replaceRecursion() {
	for _, c := range r.jumps {
		r.becomes[c] = r.passArguments(c, r.selfCall(c))
		// Nothing is left for the return after `f(); return` to do.
		if next, ok := c.NextSibling(); ok && slices.Contains(r.exits, next) {
			r.exits = slices.DeleteFunc(r.exits, func(e inspector.Cursor) bool { return e == next })
			r.delete(next)
		}
	}
	for result := range r.fn.Sig.Results().Variables() {
		if !kube.IsError(result.Type()) && stmt.Mentions(r.info, result, r.round...) {
			r.b.Refuse() // each call had its own
		}
	}
	if use := r.onlyOuterCall(); use != nil {
		r.carryResults(r.round[0], r.returnsOf())
		r.rewriteRound("")
		r.b.Replace(use.Expr, r.call(use.Cursor, nil, r.b.Text(use.Expr.Fun)))
		r.b.Claim(r.fn.Body)
		r.joinDeclaration()
		return
	}
	start := r.b.Lines(r.round[0], r.round[0]).Pos()
	r.replaceRest(r.round[0], start, start)
}

// passArguments returns the assignment of the arguments that differ from the parameters.
func (r *rewrite) passArguments(at inspector.Cursor, call *callgraph.Call) string {
	var names, values []string
	for i, arg := range call.Operands(call.List[0]) {
		param := r.fn.Operands[i]
		switch {
		case arg != nil && stmt.Var(r.info, arg) == param:
		case arg == nil || r.b.Lookup(at, param.Name()) != param:
			r.b.Refuse()
		default:
			names, values = append(names, param.Name()), append(values, r.b.Text(arg))
		}
	}
	if names == nil {
		return ""
	}
	r.unsafe = true
	return strings.Join(names, ", ") + " = " + strings.Join(values, ", ") + "\n"
}

// onlyOuterCall returns the one call from outside of a recursive func() error
// in a local variable, which can itself be handed to the helper.
func (r *rewrite) onlyOuterCall() *callgraph.Call {
	v, _ := r.selfCall(r.jumps[0]).Callee.(*types.Var)
	if v == nil || v.Kind() != types.LocalVar || len(r.fn.Operands) > 0 || r.fn.Sig.Results().Len() != 1 || !r.returnsError() ||
		kube.RetryHidesCancellation(r.b.Version(kube.ClientGoModule)) {
		return nil
	}
	var calls []*callgraph.Call
	for id, other := range stmt.Vars(r.info, r.fn.Parent.Cursor) {
		if other != v || id.Node().Pos() < r.fn.Body.End() {
			continue
		}
		if k := id.Parent().ParentEdgeKind(); id.ParentEdgeKind() != edge.CallExpr_Fun || k == edge.ExprStmt_X || k == edge.GoStmt_Call || k == edge.DeferStmt_Call {
			return nil
		}
		calls = append(calls, r.p.CallAt(id.Parent().Node().(*ast.CallExpr)))
	}
	if len(calls) != 1 {
		return nil
	}
	return calls[0]
}

// joinDeclaration turns `var f func() error; f = ...` into `f := ...`.
func (r *rewrite) joinDeclaration() {
	assign, ok := r.fn.Cursor.Parent().Node().(*ast.AssignStmt)
	before, exists := r.fn.Cursor.Parent().PrevSibling()
	if !ok || !exists || len(assign.Lhs) != 1 {
		return
	}
	var declared []*types.Var
	for _, v := range stmt.Vars(r.info, before) {
		declared = append(declared, v)
	}
	if _, isDecl := before.Node().(*ast.DeclStmt); isDecl && len(declared) == 1 && declared[0] == stmt.Var(r.info, assign.Lhs[0]) {
		r.b.Delete(before)
		r.b.Replace(edit.Operator(assign), ":=")
	}
}
