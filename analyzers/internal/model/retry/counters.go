package retry

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// recountsAttempts reports whether a test after a loop asks how the loop ended.
//
//	if attempt == limit { return errBusy }
func (x *step) recountsAttempts(cond value) bool {
	return cond.is(counted) && x.ranOut == byLimit && x.retry.loop != nil && !x.retry.holds(x.here())
}

// inBounds decides a test that repeats the condition of its loop.
//
//	for i := 0; i < limit; i++ {
//		if i == limit { // never
func (x *step) inBounds(test *ir.Branch) dataflow.Truth {
	loop := test.Block().Loop
	op, ok := test.Cond.(*ir.Op)
	if !ok || loop == nil || loop.Head == test.Block() || op.Kind != ir.Equal && op.Kind != ir.Less {
		return dataflow.Unknown
	}
	head, ok := last(loop.Head).(*ir.Branch)
	if !ok || head.Stmt != loop.Syntax || !loop.Holds(loop.Head.Succs[0].Loop) {
		return dataflow.Unknown
	}
	bound, ok := head.Cond.(*ir.Op)
	if !ok || bound.Kind != ir.Less {
		return dataflow.Unknown
	}
	switch a, b := op.Args[0], op.Args[1]; {
	case x.staysSame(loop, a, bound.Args[0]) && x.staysSame(loop, b, bound.Args[1]):
		return dataflow.TruthOf(op.Kind == ir.Less)
	case x.staysSame(loop, b, bound.Args[0]) && x.staysSame(loop, a, bound.Args[1]):
		return dataflow.False
	}
	return dataflow.Unknown
}

// staysSame reports whether a and b are one constant, or one variable that the body of a for statement leaves alone.
func (x *step) staysSame(loop *ir.Loop, a, b ir.Value) bool {
	if c, ok := a.(*ir.Const); ok {
		other, ok := b.(*ir.Const)
		return ok && x.constant(c.Value) == x.constant(other.Value)
	}
	use, _ := a.(*ir.Local)
	other, _ := b.(*ir.Local)
	statement, _ := loop.Syntax.(*ast.ForStmt)
	if use == nil || other == nil || statement == nil || use.Var != other.Var || use.Var.Captured || use.Var.Addressed {
		return false
	}
	return !slices.ContainsFunc(x.shapeOf(x.frame.fn).assigns[use.Var], func(assign *ir.Assign) bool {
		return loop.Holds(assign.Block().Loop) && assign.Syntax() != statement.Post
	})
}

// isWhile matches a for statement with a condition and no post statement. The loop may be nil.
func isWhile(loop *ir.Loop) bool {
	if loop == nil {
		return false
	}
	statement, ok := loop.Syntax.(*ast.ForStmt)
	return ok && statement.Cond != nil && statement.Post == nil
}

// stepsItself matches a loop whose body moves its index on. A round that does not do so has the same item again.
//
//	for i := 0; i < len(items); {
//		...
//		i++
func (p *program) stepsItself(c *cycle) bool {
	if !isWhile(c.loop) {
		return false
	}
	test, ok := c.loop.Syntax.(*ast.ForStmt).Cond.(*ast.BinaryExpr)
	if !ok || test.Op != token.LSS {
		return false
	}
	name, _ := test.X.(*ast.Ident)
	variable, _ := p.pkg.Info.Uses[name].(*types.Var)
	index := c.frame.fn.Var(variable)
	if index == nil || index.Captured || index.Addressed {
		return false
	}
	steps := slices.DeleteFunc(slices.Clone(p.shapeOf(c.frame.fn).assigns[index]), func(a *ir.Assign) bool { return !c.loop.Holds(a.Block().Loop) })
	return len(steps) > 0 && !slices.ContainsFunc(steps, func(a *ir.Assign) bool { _, step := a.Syntax().(*ast.IncDecStmt); return !step })
}
