package cachemutation

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// onlyDefinition returns the assignment that gives the variable the object, if there is just one.
func (p *plan) onlyDefinition() (inspector.Cursor, bool) {
	if len(p.definitions) != 1 || p.definitions[0].whole.ParentEdgeKind() != edge.AssignStmt_Rhs {
		return inspector.Cursor{}, false
	}
	value := p.definitions[0].whole
	assign := value.Parent().Node().(*ast.AssignStmt)
	name, _ := assign.Lhs[value.ParentEdgeIndex()].(*ast.Ident)
	return value.Parent(), len(assign.Lhs) == len(assign.Rhs) && p.Info.ObjectOf(name) == p.variable
}

// isSecondName matches what was meant to be a copy:
//
//	updated := pod
func (p *plan) isSecondName() bool {
	assign, ok := p.onlyDefinition()
	return ok && p.names(p.definitions[0].whole.Node().(ast.Expr), p.definitions[0].variable) &&
		assign.Node().(*ast.AssignStmt).Tok == token.DEFINE
}

// remembersOld matches a second name that is only compared with the plan's
// variable, and so was meant not to see the change:
//
//	old := pod
func (p *plan) remembersOld(u *use) bool {
	assign, ok := u.name.Parent().Node().(*ast.AssignStmt)
	return ok && assign.Tok == token.DEFINE && len(u.into) == 1 &&
		!slices.ContainsFunc(p.uses[u.into[0]], func(old *use) bool { return !p.compares(old) })
}

// compares reports whether u, a use of the original, is set against the plan's variable:
//
//	api.Patch(ctx, updated, client.MergeFrom(pod))
//	updated.Status.Phase != pod.Status.Phase
func (p *plan) compares(u *use) bool {
	for cur := range u.name.Enclosing() {
		switch cur.Node().(type) {
		case *ast.CallExpr, *ast.BinaryExpr:
			if slices.ContainsFunc(p.later, func(other *use) bool { return cur.Contains(other.name) && !p.readsIdentity(other) }) {
				return true
			}
		case ast.Stmt:
			return false
		}
	}
	return false
}

// loopItem returns s[i] if all needs are of that item in a range over s, and
// the statement of the loop's body before which to copy it.
func (p *plan) loopItem() (item ast.Node, before inspector.Cursor, ok bool) {
	loop, ok := p.before.Node().(*ast.RangeStmt)
	if !ok || loop.Value != nil || loop.Key == nil || !p.names(loop.X, p.variable) {
		return nil, before, false
	}
	body := p.before.ChildAt(edge.RangeStmt_Body, -1)
	for _, u := range p.later {
		if !body.Contains(u.name) {
			continue
		}
		indexed, ok := u.name.Parent().Node().(*ast.IndexExpr)
		if !ok || !p.names(indexed.Index, base(p.Info, loop.Key)) {
			return nil, before, false
		}
		item = indexed
	}
	needs := slices.DeleteFunc(slices.Clone(p.needs), func(need inspector.Cursor) bool { return need.Node() == loop.X })
	if item == nil || !body.Contains(needs[0]) || !body.Contains(needs[len(needs)-1]) {
		return nil, before, false
	}
	for before = needs[0]; before.Parent() != body; {
		before = before.Parent()
	}
	return item, before, true
}

func (p *plan) names(e ast.Expr, v *types.Var) bool {
	name, ok := e.(*ast.Ident)
	return ok && p.Info.Uses[name] == v
}

// onlyUse returns the expression for the variable, if that is read only once
// from the plan's statement on, and not in a loop there.
func (p *plan) onlyUse() (inspector.Cursor, bool) {
	rest := slices.DeleteFunc(slices.Clone(p.later), func(u *use) bool { return u.name.Node().Pos() < p.before.Node().Pos() })
	if len(rest) != 1 || p.field != "" || p.variable.Kind() == types.ResultVar {
		return inspector.Cursor{}, false
	}
	for cur := range rest[0].name.Enclosing() {
		if repeats(cur) && cur.Node().Pos() > p.variable.Pos() && !slices.ContainsFunc(p.definitions, func(u *use) bool { return cur.Contains(u.whole) }) {
			return inspector.Cursor{}, false
		}
	}
	return rest[0].name, true
}

// mayBeNil reports whether the plan's statement may be what checks that there is an object.
func (p *plan) mayBeNil() bool {
	switch p.before.Node().(type) {
	case *ast.IfStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt:
		return !p.given && !p.followsErrorCheck() || slices.ContainsFunc(p.later, func(u *use) bool {
			_, compared := u.whole.Parent().Node().(*ast.BinaryExpr)
			return compared && types.Identical(p.Info.TypeOf(u.whole.Node().(ast.Expr)), p.typ)
		})
	}
	return false
}

// followsErrorCheck matches, above the plan's statement:
//
//	obj, err := lister.Get(name)
//	if err != nil { ...; return }
func (p *plan) followsErrorCheck() bool {
	if len(p.definitions) != 1 || p.definitions[0].whole.ParentEdgeKind() != edge.AssignStmt_Rhs {
		return false
	}
	read := p.definitions[0].whole.Parent()
	next, ok := read.NextSibling()
	if !ok || next == p.before || !read.Parent().Contains(p.before) {
		return false
	}
	guard, ok := next.Node().(*ast.IfStmt)
	if !ok || guard.End() > p.before.Node().Pos() || len(guard.Body.List) == 0 {
		return false
	}
	results := read.Node().(*ast.AssignStmt).Lhs
	test, compares := guard.Cond.(*ast.BinaryExpr)
	_, leaves := guard.Body.List[len(guard.Body.List)-1].(*ast.ReturnStmt)
	return leaves && compares && test.Op == token.NEQ && p.Info.Types[test.Y].IsNil() &&
		len(results) == 2 && p.names(test.X, base(p.Info, results[1]))
}
