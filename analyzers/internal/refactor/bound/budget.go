package bound

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// spendBudget has a recursion count with the parameter that it tests and passes on as it is.
//
//	if apierrors.IsConflict(err) && budget > 0 {
//		return save(ctx, pod, budget)
func (r rewrite) spendBudget() (title string) {
	if r.Form != attempt.Recursion {
		return ""
	}
	params := r.Func.Source.Sig.Params()
	for i, arg := range r.Repeater.Node().(*ast.CallExpr).Args {
		if i >= params.Len() || stmt.Var(r.info, arg) != params.At(i) || !gotype.Is(params.At(i).Type(), types.IsInteger) {
			continue
		}
		if step := r.stepOf(params.At(i), arg); step != "" {
			r.b.Insert(arg.End(), step)
			r.checkSpent()
			return "Count the attempts with " + params.At(i).Name()
		}
	}
	return ""
}

// stepOf returns -1 for a budget that decides against 0 whether to go on, and +1 for one that must stay below a limit.
// A number that the attempt uses in any other way, such as a count of replicas, is no budget.
func (r rewrite) stepOf(v *types.Var, passed ast.Expr) string {
	var uses []inspector.Cursor
	for id, other := range stmt.Vars(r.info, r.Func.Source.Cursor.Child(r.Func.Source.Body)) {
		if other == v && id.Node() != passed && !r.onlyShows(id) {
			uses = append(uses, id)
		}
	}
	if len(uses) != 1 {
		return ""
	}
	test, ok := uses[0].Parent().Node().(*ast.BinaryExpr)
	if !ok || test.X != uses[0].Node() || test.Pos() < r.Write.Node().Pos() || test.Op.Precedence() != token.EQL.Precedence() {
		return ""
	}
	holder := stmt.Holding(uses[0])
	allows := holder.Contains(r.Repeater)
	forbids := len(stmt.Exits(r.info, holder)) > 0 && test.Pos() < r.Repeater.Node().Pos()
	switch limit := r.info.Types[test.Y].Value; {
	case !allows && !forbids:
	case limit != nil && limit.String() == "0":
		return "-1"
	case allows == (test.Op == token.LSS || test.Op == token.LEQ):
		return "+1"
	}
	return ""
}

// onlyShows reports whether a value goes into a log line, the text of an error or the length of a pause.
func (r rewrite) onlyShows(value inspector.Cursor) bool {
	for c := range value.Enclosing((*ast.CallExpr)(nil)) {
		if call := r.Pkg.CallAt(c.Node().(*ast.CallExpr)); call != nil && stmt.Holding(value).Contains(c) {
			entry := kube.Lookup(call.Callee)
			if entry.Logs() || entry.NewError || entry.Clock == kube.Pauses {
				return true
			}
		}
	}
	return false
}

// checkSpent looks at the way that a conflict takes once the budget is spent, which has never run.
func (r rewrite) checkSpent() {
	t, again := r.After(effects.Conflict), r.Ends()
	spent := func(i ir.Instr) bool { return !effects.In(i, again...) }
	if what := r.Pkg.OfReached(t, spent).Lasting(wayOut|effects.Wait, r.Func.Source.Cursor); what != "" {
		r.unsafe(leadsTo, what)
	}
	if r.OutlastsOtherErrors() {
		r.unsafe(outlasts)
	}
	for _, ret := range t.Returns {
		switch err := t.Returned(ret); {
		case spent(ret) && r.Pkg.Classifies(t, ret) && r.After(effects.PlainError).Reaches(ret):
			r.unsafe(likeOthers, "`"+r.Func.Source.Name+"`")
		case !spent(ret), err.Fails():
		case err == dataflow.Zero && !effects.Tells(t):
			r.b.Withhold(errorLost)
		default:
			r.unsafe(spentQuietly, "`"+r.Func.Source.Name+"`")
		}
	}
	checkCallers(r.b, r.Pkg.Callers(r.Func.Source))
}
