package attempt

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// StartsAtOnce reports whether the first attempt is certain, and no time passes before it.
func (a *Attempt) StartsAtOnce() bool {
	if a.Form == Loop {
		return !a.Head().Has(effects.Wait|effects.Unknown) && a.hasFixedRounds()
	}
	first := a.Retrier(a.Helper).First
	if first != kube.AsTold {
		return first == kube.AtOnce
	}
	args := a.Pkg.Call(a.Helper).Args
	immediate := a.Pkg.Around(a.Helper).Constant(args[slices.IndexFunc(args, func(v ir.Value) bool { return gotype.Is(v.Type(), types.IsBoolean) })])
	return immediate != nil && constant.BoolVal(immediate)
}

// hasFixedRounds reports whether a loop has no limit, or a constant one.
func (a *Attempt) hasFixedRounds() bool {
	isConstant := func(e ast.Expr) bool { return a.Pkg.Info.Types[e].Value != nil }
	loop, ok := a.Repeater.Node().(*ast.ForStmt)
	if !ok {
		return isConstant(a.Repeater.Node().(*ast.RangeStmt).X)
	}
	init, declares := loop.Init.(*ast.AssignStmt)
	test, compares := loop.Cond.(*ast.BinaryExpr)
	return loop.Cond == nil || declares && compares && isConstant(init.Rhs[0]) && isConstant(test.Y)
}

// Head returns the effect of what a [Loop] does outside its body. It is empty for other forms.
func (a *Attempt) Head() effects.Effect {
	return a.Pkg.OfInstrs(a.Func, func(i ir.Instr) bool { return a.Form == Loop && effects.In(i, a.Repeater) && !effects.In(i, a.Body()) })
}

// MaySkipWrite reports whether a round may lead to the next one without having come to the write.
func (a *Attempt) MaySkipWrite() bool {
	return !a.IsAssertion() && slices.ContainsFunc(a.Ends(), func(c inspector.Cursor) bool {
		if a.FollowsWrite(c) || c == a.Body() && !slices.Contains(a.Func.Blocks, a.Func.JumpAt(c.Node())) {
			return false
		}
		if a.Form != Closure {
			return true
		}
		results := c.Node().(*ast.ReturnStmt).Results
		if a.Polls() && len(results) == 2 && !a.RetriesAnyError() {
			done := a.Pkg.Info.Types[results[0]].Value
			return (done == nil || !constant.BoolVal(done)) && !a.Fails(c, results[1])
		}
		return a.Polls() || a.RetriesAnyError() && (len(results) != 1 || !stmt.IsNil(a.Pkg.Info, results[0]))
	})
}

// MayFailAfterStoring reports whether another round may follow one in which a write has succeeded.
func (a *Attempt) MayFailAfterStoring() bool {
	if a.Form == SecondWrite {
		return false
	}
	t := a.After(effects.Success)
	mayConflict := a.Form == Closure && a.Pkg.OfTrace(t).Has(effects.Write|effects.Unknown) &&
		slices.ContainsFunc(t.Returns, func(ret *ir.Return) bool { return t.Returned(ret) != dataflow.Zero })
	goesOn := len(a.Again(t)) > 0 && (a.Form != Loop || a.Onward(effects.Success).Reaches(a.Pkg.Call(a.Write)))
	return mayConflict || goesOn || a.Pkg.Of(a.BeforeWrite()...).Has(effects.Write)
}
