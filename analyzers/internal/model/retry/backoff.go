package retry

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// checkBackoffs finds the retry helpers in f that never make an attempt.
//
//	retry.RetryOnConflict(wait.Backoff{Duration: time.Second}, attempt)
func (p *program) checkBackoffs(f *callgraph.Func) {
	for _, call := range f.Calls {
		if !kube.Lookup(call.Callee).Retries() {
			continue
		}
		for i, arg := range call.Expr.Args {
			if p.lacksSteps(arg) {
				cause := call.Cursor.ChildAt(edge.CallExpr_Args, i)
				p.found = append(p.found, Bug{Kind: NoSteps, In: f.Outermost(), Site: call.Cursor, Entry: call.Cursor, Cause: cause})
			}
		}
	}
}

// lacksSteps reports whether e is a backoff that can only come from literals without Steps.
func (p *program) lacksSteps(e ast.Expr) bool {
	t := p.pkg.Info.TypeOf(e)
	if !kube.IsBackoff(t) {
		return false
	}
	if _, literal := ast.Unparen(e).(*ast.CompositeLit); !literal && (p.isExported(e) || p.setsSteps(t)) {
		return false
	}
	from := p.pkg.OriginsOf(e, 0)
	return !from.Open && len(from.Exprs) > 0 && len(from.Foreign) == 0 && !slices.ContainsFunc(from.Exprs, mayHaveSteps)
}

// isExported reports whether importers can change the variable or field that e names.
func (p *program) isExported(e ast.Expr) bool {
	path, ok := access.Of(p.pkg.Info, e)
	_, last := path.Steps.Last()
	return ok && ast.IsExported(cmp.Or(last.Name(), path.Var.Name()))
}

func mayHaveSteps(backoff ast.Expr) bool {
	literal, ok := backoff.(*ast.CompositeLit)
	return !ok || slices.ContainsFunc(literal.Elts, func(e ast.Expr) bool {
		pair, keyed := e.(*ast.KeyValueExpr)
		return !keyed || pair.Key.(*ast.Ident).Name == kube.BackoffSteps
	})
}

// setsSteps reports whether the package assigns to the Steps of some backoff.
func (p *program) setsSteps(backoff types.Type) bool {
	steps, _, _ := types.LookupFieldOrMethod(backoff, true, nil, kube.BackoffSteps)
	return slices.ContainsFunc(p.pkg.Stores(steps.(*types.Var)), func(s callgraph.Store) bool {
		if s.Value == nil {
			return true
		}
		value, _ := p.pkg.Root.FindNode(s.Value)
		return value.ParentEdgeKind() != edge.KeyValueExpr_Value
	})
}
