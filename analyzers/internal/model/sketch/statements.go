package sketch

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
)

func (k *sketcher) node(n ast.Node) {
	switch n := n.(type) {
	case *ast.AssignStmt:
		if n.Tok == token.ASSIGN || n.Tok == token.DEFINE {
			k.assignment(n, n.Lhs, n.Rhs, n.Tok == token.DEFINE)
		} else {
			k.count(n, n.Lhs[0], 0, k.expr(n.Rhs[0]))
		}
	case *ast.IncDecStmt:
		direction := Up
		if n.Tok == token.DEC {
			direction = Down
		}
		k.count(n, n.X, direction)
	case *ast.ValueSpec:
		k.declaration(n)
	case *ast.ExprStmt:
		k.discard(n, n.X)
	case *ast.SendStmt:
		k.evaluate(n, k.expr(n.Value))
	case *ast.GoStmt:
		if call := k.pkg.CallAt(n.Call); call != nil && k.f.Sig.Results().Len() == 0 && isRecursive(call) {
			k.call(n.Call)
		} else {
			k.later(n.Call)
		}
	case *ast.DeferStmt:
		if !k.runsAtReturn(n.Call) {
			k.later(n.Call)
		}
	case *ast.ReturnStmt:
		k.ret(n)
	case ast.Expr:
		k.kept[n] = k.keep(n, k.expr(n))
		for _, v := range k.switched[n] {
			k.assign(n, k.variable(v), k.kept[n])
		}
	}
}

func (k *sketcher) assignment(code ast.Node, lhs, rhs []ast.Expr, declares bool) {
	first := len(k.steps)
	values := k.values(rhs, len(lhs))
	if _, isCall := ast.Unparen(rhs[0]).(*ast.CallExpr); isCall && len(rhs) == 1 && len(k.steps) > first {
		k.markBlanks(k.steps[len(k.steps)-1], lhs)
	}
	for i := range values {
		if len(rhs) > 1 {
			values[i] = k.keep(code, values[i])
		}
	}
	for i, e := range lhs {
		if isBlank(e) {
			continue
		}
		to := k.target(e)
		if !declares && to.Sort == Object && isStruct(k.info.TypeOf(e)) {
			to = &Node{Op: Whole, Args: []*Node{to}} // pointers to it see the new content
		}
		k.assign(code, to, values[i])
	}
}

func (k *sketcher) markBlanks(step *Node, lhs []ast.Expr) {
	if isBlank(lhs[len(lhs)-1]) {
		step.Flags |= Blank
	}
	if len(step.Results) > 1 && step.Results[0].Sort == Object && isBlank(lhs[0]) {
		step.Flags |= Unused
	}
}

// values sketches the n values that exprs yield: one each, or all from one.
func (k *sketcher) values(exprs []ast.Expr, n int) []*Node {
	var values []*Node
	for _, e := range exprs {
		if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && len(exprs) < n {
			values = k.call(call)
		} else {
			values = append(values, k.value(e))
		}
	}
	if len(values) == 1 && n == 2 { // comma, ok
		values[0] = k.keep(exprs[0], values[0])
		ok := &Node{Op: Compute, Sort: Truth, Args: []*Node{values[0]}}
		if assertion, is := ast.Unparen(exprs[0]).(*ast.TypeAssertExpr); is && kube.IsStatusError(k.info.TypeOf(assertion.Type)) {
			ok = hasStatus(values[0])
		}
		values = append(values, ok)
	}
	return values
}

func (k *sketcher) declaration(spec *ast.ValueSpec) {
	if len(spec.Values) > 0 {
		names := make([]ast.Expr, len(spec.Names))
		for i, name := range spec.Names {
			names[i] = name
		}
		k.assignment(spec, names, spec.Values, true)
		return
	}
	for _, name := range spec.Names {
		if v := k.info.Defs[name]; v != nil {
			k.assign(spec, k.variable(v), k.zero(v.Type()))
		}
	}
}

func (k *sketcher) count(code ast.Node, counter ast.Expr, direction Flags, by ...*Node) {
	next := typed(Count, k.info.TypeOf(counter), append([]*Node{k.expr(counter)}, by...)...)
	next.Flags = direction
	k.assign(code, k.target(counter), next)
}

func (k *sketcher) discard(code ast.Node, e ast.Expr) {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok {
		return
	}
	first := len(k.steps)
	results := k.call(call)
	if len(k.steps) > first && k.syntax[k.steps[len(k.steps)-1]].node == call {
		k.steps[len(k.steps)-1].Flags |= Dropped
	}
	for _, result := range results {
		if result.Op != Load {
			k.evaluate(code, result)
		}
	}
}

// later sketches a call that runs at some other time. Only its operands are
// evaluated here; a literal is then looked at by itself.
func (k *sketcher) later(call *ast.CallExpr) {
	operands := []*Node{k.expr(call.Fun)}
	for _, arg := range call.Args {
		operands = append(operands, k.expr(arg))
	}
	k.evaluate(call, operands...)
}

// runsAtReturn reports whether a deferred call is sketched at each return
// after it. It is if it can change the results: a literal, or a call that is
// given the address of a variable.
func (k *sketcher) runsAtReturn(call *ast.CallExpr) bool {
	_, literal := ast.Unparen(call.Fun).(*ast.FuncLit)
	return literal || slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
		address, ok := arg.(*ast.UnaryExpr)
		return ok && address.Op == token.AND
	})
}

func (k *sketcher) ret(stmt *ast.ReturnStmt) {
	results := k.f.Sig.Results()
	var values []*Node
	if len(stmt.Results) > 0 {
		values = k.values(stmt.Results, results.Len())
	}
	for i := range values {
		values[i] = k.keep(stmt, values[i])
	}
	if results.Len() > 0 && results.At(0).Name() != "" {
		for i, value := range values {
			k.assign(stmt, k.variable(results.At(i)), value)
		}
		values = nil
		for v := range results.Variables() {
			values = append(values, k.variable(v))
		}
	}
	for _, call := range slices.Backward(k.deferred) {
		if call.Pos() < stmt.Pos() {
			k.call(call)
		}
	}
	step := k.emit(&Node{Op: Return, Args: values}, stmt)
	if results.Len() > 0 {
		step.Sort = sortOf(results.At(results.Len() - 1).Type())
	}
	if k.mistaken[stmt] {
		step.Flags |= Mistaken
	}
	k.out.GoesOn = k.out.GoesOn || k.mayGoOn(stmt)
}

// mayGoOn reports whether stmt may tell a poller to try again. These cannot:
//
//	return true, ...
//	return false, err
//	return err == nil, err
func (k *sketcher) mayGoOn(stmt *ast.ReturnStmt) bool {
	if len(stmt.Results) != 2 {
		return true
	}
	done, err := stmt.Results[0], stmt.Results[1]
	switch flow.Constant(k.info, done) {
	case flow.True:
		return false
	case flow.False:
		_, wrapped := ast.Unparen(err).(*ast.CallExpr)
		return !wrapped && (k.guards[stmt] == nil || types.ExprString(k.guards[stmt]) != types.ExprString(err))
	}
	x, isNil, ok := flow.Edge{Kind: flow.If, Cond: ast.Unparen(done), Holds: true}.Nilness(k.info)
	return !ok || !isNil || types.ExprString(x) != types.ExprString(err)
}

func (k *sketcher) assign(code ast.Node, to, value *Node) {
	k.emit(&Node{Op: Assign, Args: []*Node{to, value}}, code)
}

func (k *sketcher) evaluate(code ast.Node, values ...*Node) {
	k.emit(&Node{Op: Evaluate, Args: values}, code)
}

// keep evaluates value now, for later use.
func (k *sketcher) keep(code ast.Node, value *Node) *Node {
	switch value.Op {
	case Nil, Bool, Text, Number:
		return value
	}
	kept := k.temporary(nil)
	kept.Sort, kept.Type = value.Sort, value.Type
	k.assign(code, kept, value)
	return kept
}
