package origin

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/flow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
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
	var value Value
	for i := range reach {
		guard, ok := Guard(at)
		if !ok {
			break
		}
		v, onError := t.guard(s, guard)
		if i == 0 || onError {
			value = value.Join(v)
		}
		if onError {
			break
		}
		at = guard
	}
	return value
}

// Guard returns the nearest test on the way to the statement at. It is the if
// statement or the case clause around it, or a statement just before it that
// leaves unless the test fails: an if, a switch or a search loop.
func Guard(at inspector.Cursor) (inspector.Cursor, bool) {
	for ; ; at = at.Parent() {
		switch at.Node().(type) {
		case *ast.FuncDecl, *ast.FuncLit, *ast.File:
			return at, false
		}
		switch at.ParentEdgeKind() {
		case edge.IfStmt_Body, edge.IfStmt_Else:
			return at.Parent(), true
		case edge.BlockStmt_List, edge.CaseClause_Body, edge.CommClause_Body:
			if before, ok := previous(at); ok && sifts(before.Node()) {
				return before, true
			}
			if at.ParentEdgeKind() == edge.CaseClause_Body {
				return at.Parent(), true
			}
			if at.ParentEdgeKind() == edge.CommClause_Body {
				return at, false
			}
		}
	}
}

// previous returns the statement before at, passing over the calls that log.
func previous(at inspector.Cursor) (inspector.Cursor, bool) {
	for {
		var ok bool
		if at, ok = at.PrevSibling(); !ok {
			return at, false
		}
		if _, isCall := at.Node().(*ast.ExprStmt); !isCall {
			return at, true
		}
	}
}

// sifts reports whether n leaves when its test holds, and else goes on.
func sifts(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.IfStmt:
		return leaves(n.Body.List)
	case *ast.SwitchStmt:
		return allLeave(n.Body)
	case *ast.TypeSwitchStmt:
		return allLeave(n.Body)
	case *ast.RangeStmt:
		return match(n) != nil
	}
	return false
}

func leaves(list []ast.Stmt) bool {
	if len(list) == 0 {
		return false
	}
	switch list[len(list)-1].(type) {
	case *ast.ReturnStmt, *ast.BranchStmt:
		return true
	}
	return false
}

func allLeave(clauses *ast.BlockStmt) bool {
	return !slices.ContainsFunc(clauses.List, func(clause ast.Stmt) bool { return !leaves(clause.(*ast.CaseClause).Body) })
}

// match returns the test of a loop that returns what it searches for, or nil.
func match(loop *ast.RangeStmt) *ast.IfStmt {
	if len(loop.Body.List) != 1 {
		return nil
	}
	test, ok := loop.Body.List[0].(*ast.IfStmt)
	if !ok || !leaves(test.Body.List) {
		return nil
	}
	return test
}

// guard returns what decides a test, given the state s at the statement that
// it guards, and whether it is a test of an error.
func (t *Trace) guard(s state, at inspector.Cursor) (value Value, onError bool) {
	var conds []ast.Expr
	switch n := at.Node().(type) {
	case *ast.IfStmt:
		conds = []ast.Expr{n.Cond}
	case *ast.RangeStmt:
		conds = []ast.Expr{match(n).Cond}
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

func cases(clauses *ast.BlockStmt) []ast.Expr {
	var list []ast.Expr
	for _, clause := range clauses.List {
		list = append(list, clause.(*ast.CaseClause).List...)
	}
	return list
}

// tests returns the operands of the !, && and || in cond.
func tests(cond ast.Expr) []ast.Expr {
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return tests(e.X)
		}
	case *ast.BinaryExpr:
		if isLogical(e) {
			return append(tests(e.X), tests(e.Y)...)
		}
	}
	return []ast.Expr{ast.Unparen(cond)}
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
func (t *Trace) unmatchedType(s state, stmt *ast.TypeSwitchStmt) Value {
	const jsonTypes = 5 // map, list, string, number and boolean
	var value Value
	var json int
	for _, typ := range cases(stmt.Body) {
		if !t.info.Types[typ].IsNil() {
			value = value.Join(t.mismatch(s, flow.Switched(stmt), typ))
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
func (t *Trace) unmatched(stmt *ast.SwitchStmt) Value {
	list := cases(stmt.Body)
	if len(list) == 0 || t.exhausts(stmt.Tag, list) {
		return nil
	}
	return t.compare(t.states[stmt.Tag], stmt.Tag, list[0])
}

// compare returns what decides a comparison. Data decides one with a constant
// or with another part of itself. Between different things it is a check of
// consistency, as is the test of a name or of what the program has kept.
func (t *Trace) compare(s state, x, y ast.Expr) Value {
	if t.fixed(x) {
		x, y = y, x
	}
	switch {
	case kube.IsError(t.info.TypeOf(x)):
		return t.eval(s, x)
	case t.info.Types[y].IsNil() && !t.optional(s, x):
		return t.eval(s, x).Part(entirety).Only(Emptied)
	case t.unrelated(x, y):
		return nil
	}
	return t.decision(t.eval(s, x).Join(t.eval(s, y)))
}

func (t *Trace) decision(v Value) Value {
	return v.Part(entirety).Only(Text | Errors).rewrite(func(f Flow) Flow {
		if v := t.Variable(f.From); v != nil && t.Kept(v) {
			f.Kinds = 0
		}
		return f
	})
}

func (t *Trace) unrelated(x, y ast.Expr) bool {
	return !t.fixed(x) && !t.fixed(y) && (t.root(x) == nil || t.root(x) != t.root(y))
}

func (t *Trace) fixed(e ast.Expr) bool {
	return t.info.Types[e].Value != nil || t.info.Types[e].IsNil()
}

// optional reports whether data, and not the caller or a lookup in the
// program's own state, decides whether x is nil.
func (t *Trace) optional(s state, x ast.Expr) bool {
	if t.nature(t.info.TypeOf(x)).given != nil {
		return false
	}
	switch def := ast.Unparen(t.definition(s, x)).(type) {
	case *ast.CallExpr:
		return t.pkg.CallAt(def) != nil && t.library(t.pkg.CallAt(def)) != nil
	case *ast.Ident:
		return false
	}
	return true
}

// root returns the first variable in e.
func (t *Trace) root(e ast.Expr) *types.Var {
	for n := range ast.Preorder(e) {
		if id, ok := n.(*ast.Ident); ok && t.variableOf(id) != nil {
			return t.variableOf(id)
		}
	}
	return nil
}

// presence returns what decides whether a map has a key.
func (t *Trace) presence(s state, e *ast.IndexExpr) Value {
	if _, dispatches := flow.Core(elementOf(t.info.TypeOf(e.X))).(*types.Signature); dispatches || t.isTable(e.X) {
		return t.decision(t.eval(s, e.Index))
	}
	if elem := elementOf(t.info.TypeOf(e.X)); IsText(elem) || holds(elem) == all || kube.IsParsed(elem) {
		return t.decision(t.eval(s, e.X))
	}
	return nil
}

// isTable reports whether e is a map that is filled once, by a literal.
func (t *Trace) isTable(e ast.Expr) bool {
	v := t.variableOf(e)
	if v == nil || len(t.pkg.Stores(v)) != 1 {
		return false
	}
	literal, ok := t.pkg.Stores(v)[0].Value.(*ast.CompositeLit)
	return ok && len(literal.Elts) > 0
}
