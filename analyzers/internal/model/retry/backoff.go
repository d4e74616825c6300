package retry

import (
	"go/ast"
	"go/types"
	"slices"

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
		for _, arg := range call.Expr.Args {
			if literal := p.backoffLiteral(arg); literal != nil && !p.hasSteps(literal) {
				p.faults = append(p.faults, Fault{Kind: NoSteps, In: f.Outermost(), Site: call.Cursor, Entry: call.Cursor, Cause: p.cursorOf(arg)})
			}
		}
	}
}

// backoffLiteral returns the literal that a backoff is, directly or through a variable that nothing changes.
func (p *program) backoffLiteral(e ast.Expr) *ast.CompositeLit {
	if !kube.IsBackoff(p.pkg.Info.TypeOf(e)) {
		return nil
	}
	if path, ok := access.Of(p.pkg.Info, e); ok && !path.Var.Exported() && path == (access.Path{Var: path.Var}) && len(p.pkg.Stores(path.Var)) == 1 {
		if path.Var.Kind() == types.ParamVar || p.setsSteps(path.Var) {
			return nil
		}
		e = p.pkg.Stores(path.Var)[0].Value
	}
	literal, _ := ast.Unparen(e).(*ast.CompositeLit)
	return literal
}

func (p *program) hasSteps(literal *ast.CompositeLit) bool {
	return slices.ContainsFunc(literal.Elts, func(e ast.Expr) bool {
		pair, keyed := e.(*ast.KeyValueExpr)
		return !keyed || pair.Key.(*ast.Ident).Name == kube.BackoffSteps
	})
}

// setsSteps reports whether the package assigns to the Steps of some backoff like v.
func (p *program) setsSteps(v *types.Var) bool {
	steps, _, _ := types.LookupFieldOrMethod(v.Type(), true, nil, kube.BackoffSteps)
	return slices.ContainsFunc(p.pkg.Stores(steps.(*types.Var)), func(s callgraph.Store) bool {
		if s.Value == nil {
			return true
		}
		_, inLiteral := p.cursorOf(s.Value).Parent().Node().(*ast.KeyValueExpr)
		return !inLiteral
	})
}
