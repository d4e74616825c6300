package retry

import (
	"go/ast"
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
