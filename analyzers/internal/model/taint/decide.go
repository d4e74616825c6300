package taint

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
)

// Decides returns what decides whether the statement at is reached.
//
// That is its nearest guard alone: a test of the program's own state is an
// invariant, even in a branch that cluster data has chosen. Only a failed call
// reaches through, as in
//
//	if err != nil {
//		if tries > 5 {
//			panic(err)
func (t *Trace) Decides(at inspector.Cursor) Value {
	s, reached := t.stateAt(at)
	if !reached {
		return nil
	}
	const reach = 3 // a test further away has more to do with other statements
	guard, ok := Guard(at)
	if !ok {
		return nil
	}
	value, onError := t.guard(s, guard)
	if !onError && t.qualifies(guard) {
		value = nil
	}
	for i := 1; i < reach && !onError; i++ {
		if guard, ok = Guard(guard); !ok {
			break
		}
		if v, isError := t.guard(s, guard); isError && (guard.Contains(at) || t.leavesOnSuccess(guard.Node())) {
			return value.Join(v)
		}
	}
	return value
}

// leavesOnSuccess reports whether only a failed call gets past n.
func (t *Trace) leavesOnSuccess(n ast.Node) bool {
	test, ok := n.(*ast.IfStmt)
	return !ok || slices.ContainsFunc(tests(test.Cond), func(e ast.Expr) bool {
		x, isNil, ok := flow.Edge{Kind: flow.If, Cond: e, Holds: true}.Nilness(t.info)
		return ok && isNil && kube.IsError(t.info.TypeOf(x))
	})
}

// qualifies reports whether guard only narrows the check of consistency around it:
//
//	if cached.Node != pod.Node {
//		if pod.Node != "" {
func (t *Trace) qualifies(guard inspector.Cursor) bool {
	inner, ok := guard.Node().(*ast.IfStmt)
	if !ok || guard.Parent().ParentEdgeKind() != edge.IfStmt_Body {
		return false
	}
	outer, ok := guard.Parent().Parent().Node().(*ast.IfStmt).Cond.(*ast.BinaryExpr)
	test, compares := inner.Cond.(*ast.BinaryExpr)
	return ok && compares && outer.Op == token.NEQ && test.Op == token.NEQ && t.unrelated(outer.X, outer.Y) &&
		slices.Contains([]string{types.ExprString(outer.X), types.ExprString(outer.Y)}, types.ExprString(test.X))
}

// guard returns what decides a test, given the state s at the statement that
// it guards, and whether it is a test of an error.
func (t *Trace) guard(s state, at inspector.Cursor) (value Value, onError bool) {
	var conds []ast.Expr
	switch n := at.Node().(type) {
	case *ast.IfStmt:
		conds = []ast.Expr{n.Cond}
	case *ast.RangeStmt:
		conds = []ast.Expr{match(n.Body).Cond}
	case *ast.ForStmt:
		conds = []ast.Expr{match(n.Body).Cond}
	case *ast.TypeSwitchStmt:
		return t.unmatchedType(s, n), false
	case *ast.SwitchStmt:
		if n.Tag != nil {
			return t.unmatched(n).Join(t.errorEvent(s, n.Tag)), false
		}
		conds = cases(n.Body)
	case *ast.CaseClause:
		owner := at.Parent().Parent()
		tagged, ok := owner.Node().(*ast.SwitchStmt)
		switch {
		case n.List == nil:
			return t.guard(s, owner)
		case !ok:
			return nil, false
		case tagged.Tag != nil:
			return t.compare(t.states[tagged.Tag], tagged.Tag, n.List[0]).Join(t.errorEvent(s, tagged.Tag)), false
		}
		conds = n.List
	}
	for _, cond := range conds {
		v, isError := t.conditionOf(s, cond)
		value, onError = value.Join(v), onError || isError
	}
	return value, onError
}

// conditionOf is guard for one condition. If any of its tests checks
// consistency, the others only say when to, as in 0 <= i && i < len(list).
func (t *Trace) conditionOf(s state, cond ast.Expr) (value Value, onError bool) {
	var invariant bool
	for _, test := range tests(cond) {
		v, isError := t.test(s, test)
		value, onError = value.Join(v), onError || isError
		if comparison, ok := test.(*ast.BinaryExpr); ok && !isError {
			invariant = invariant || t.unrelated(comparison.X, comparison.Y)
		}
	}
	if invariant && !onError {
		return nil, false
	}
	return value, onError
}

// test returns what decides one test. Errors and types are taken as they are
// in s, since the tests in between may have ruled some out.
func (t *Trace) test(s state, test ast.Expr) (value Value, onError bool) {
	before, reached := t.states[test]
	if !reached {
		return nil, false
	}
	if assertion, ok := t.definition(before, test).(*ast.TypeAssertExpr); ok && t.firsts[assertion] != nil {
		return t.mismatch(s, assertion.X, assertion.Type), false
	}
	ast.Inspect(test, func(n ast.Node) bool {
		if e, ok := n.(ast.Expr); ok && kube.IsError(t.info.TypeOf(e)) && !t.info.Types[e].IsType() {
			value, onError = value.Join(t.eval(s, e)), true
			return false
		}
		_, literal := n.(*ast.FuncLit)
		return !literal
	})
	if onError {
		return value.Only(^Transport), true
	}
	if comparison, ok := test.(*ast.BinaryExpr); ok {
		value = t.errorEvent(s, comparison.X)
	}
	return value.Join(t.eval(before, test)), false
}

// errorEvent returns what decides whether e, the type of a watch event, can be Error in s.
func (t *Trace) errorEvent(s state, e ast.Expr) Value {
	if field, ok := e.(*ast.SelectorExpr); ok && kube.IsEventType(t.info.TypeOf(e)) {
		return t.eval(s, field.X).Only(Event)
	}
	return nil
}

// mismatch returns what decides whether x has the type typ.
func (t *Trace) mismatch(s state, x, typ ast.Expr) Value {
	return t.eval(s, x).Part(entirety).Only(Mismatch(t.info.TypeOf(x), t.info.TypeOf(typ)))
}

// unmatchedType returns what decides whether no case of a type switch matches.
func (t *Trace) unmatchedType(s state, choice *ast.TypeSwitchStmt) Value {
	const jsonTypes = 5 // map, list, string, number and boolean
	var value Value
	var json int
	for _, typ := range cases(choice.Body) {
		if !t.info.Types[typ].IsNil() {
			value = value.Join(t.mismatch(s, flow.Switched(choice), typ))
		}
		if isJSON(t.info.TypeOf(typ)) {
			json++
		}
	}
	if json >= jsonTypes {
		return value.Only(^(Untyped | Unset))
	}
	return value
}

// unmatched returns what decides whether no case of a switch matches.
func (t *Trace) unmatched(choice *ast.SwitchStmt) Value {
	list := cases(choice.Body)
	if len(list) == 0 || t.exhausts(choice.Tag, list) {
		return nil
	}
	return t.compare(t.states[choice.Tag], choice.Tag, list[0])
}
