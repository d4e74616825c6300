package requeue

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"time"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/report"
)

// nanoseconds finds
//
//	ctrl.Result{RequeueAfter: 30}
//	result.RequeueAfter = time.Duration(probe.PeriodSeconds)
func (c checker) nanoseconds() (findings []report.Finding) {
	seen := map[ast.Expr]bool{}
	var visit func(value ast.Expr, result int, isTerm bool)
	visit = func(value ast.Expr, result int, isTerm bool) {
		from := c.pkg.OriginsOf(value, result)
		for _, e := range from.Exprs {
			switch {
			case from.Updated: // d *= time.Second gives it a unit
			case c.isUnitless(e) && (!isTerm || c.unitOf(e).name() != ""):
				findings = append(findings, c.unitless(e, isTerm))
			case isSum(e) && !seen[e]:
				seen[e] = true
				visit(e.(*ast.BinaryExpr).X, 0, true)
				visit(e.(*ast.BinaryExpr).Y, 0, true)
			}
		}
	}
	for _, store := range c.delays() {
		visit(store.Value, store.Result, false)
	}
	return findings
}

func (c checker) unitless(e ast.Expr, isTerm bool) report.Finding {
	outcome := "the object is reconciled in a busy loop"
	if isTerm {
		outcome = "the object is reconciled at the wrong time"
	}
	finding := report.Finding{
		At: e, Cause: "nanoseconds " + kube.RequeueAfter,
		Message: fmt.Sprintf("`%s` has no unit, so as RequeueAfter it counts nanoseconds and %s; multiply it by a unit such as time.Second", types.ExprString(e), outcome),
	}
	finding.Fix, finding.NoFix = c.addUnit(e)
	return finding
}

func isSum(n ast.Node) bool {
	sum, ok := n.(*ast.BinaryExpr)
	return ok && (sum.Op == token.ADD || sum.Op == token.SUB)
}

// delays returns what the package stores in a RequeueAfter, or gives to another package for one.
func (c checker) delays() (all []callgraph.Store) {
	var field *types.Var
	for _, f := range c.pkg.Funcs {
		if returnsResult(f) {
			field = requeueAfterOf(f)
		}
		for _, call := range f.Calls {
			if f.Test || len(call.List) != 1 || call.List[0].Func != nil {
				continue
			}
			callee, _ := c.summaries.Of(nil, call.List[0], nil)
			for _, i := range callee.Delays {
				all = append(all, callgraph.Store{Value: call.Operands(call.List[0])[i]})
			}
		}
	}
	if field != nil {
		all = append(all, c.pkg.Stores(field)...)
	}
	scaled := map[*callgraph.Func]bool{} // as by result.RequeueAfter *= time.Second
	for _, s := range all {
		scaled[s.In] = scaled[s.In] || s.In != nil && s.Value == nil
	}
	return slices.DeleteFunc(all, func(s callgraph.Store) bool { return s.Value == nil || s.Test || scaled[s.In] })
}

// requeueAfterOf returns the field of the Result that f returns.
func requeueAfterOf(f *callgraph.Func) *types.Var {
	field, _, _ := types.LookupFieldOrMethod(f.Sig.Results().At(resultIndex(f)).Type(), true, nil, kube.RequeueAfter)
	return field.(*types.Var)
}

// delayOperands returns the operands that f stores in a RequeueAfter.
func (r *returns) delayOperands(f *callgraph.Func) (operands []int) {
	if f.Obj == nil || !f.Obj.Exported() || !slices.ContainsFunc(f.Operands, func(v *types.Var) bool { return kube.IsDuration(v.Type()) }) {
		return nil
	}
	for _, store := range r.pkg.Stores(requeueAfterOf(f)) {
		if store.In != f || store.Value == nil {
			continue
		}
		if i := slices.Index(f.Operands, r.pkg.OriginsOf(store.Value, store.Result).Param); i >= 0 {
			operands = append(operands, i)
		}
	}
	return operands
}

func (c checker) objectOf(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return c.pkg.Info.Uses[e]
	case *ast.SelectorExpr:
		return c.pkg.Info.Uses[e.Sel]
	}
	return nil
}

// isUnitless reports whether a duration is a plain number.
func (c checker) isUnitless(e ast.Expr) bool {
	info := c.pkg.Info
	if value := info.Types[e].Value; value != nil {
		// 1 is a way to say "at once", and nobody counts seconds by the million.
		n, _ := constant.Int64Val(constant.ToInt(value))
		return 1 < n && n < int64(time.Millisecond) && !c.hasUnit(e, n)
	}
	conversion, ok := e.(*ast.CallExpr)
	if !ok || !info.Types[conversion.Fun].IsType() {
		return false
	}
	number := conversion.Args[0]
	t := info.TypeOf(number)
	if kube.IsDuration(t) || !gotype.Is(t, types.IsNumeric) || c.holdsDuration(number) {
		return false
	}
	// Nanoseconds are kept in 64 bits, and do not go by the name of another unit.
	kind := gotype.Core(t).(*types.Basic).Kind()
	return c.unitOf(number).name() != "" || kind == types.Int32 || kind == types.Uint32 || kind == types.Int && c.objectOf(number) != nil
}

// holdsDuration reports whether a variable or field is given a duration's number, whatever its name says.
func (c checker) holdsDuration(number ast.Expr) bool {
	v, ok := c.objectOf(number).(*types.Var)
	return ok && slices.ContainsFunc(c.pkg.Stores(v), func(s callgraph.Store) bool { return s.Value != nil && c.isNanoseconds(s.Value) })
}

// isNanoseconds reports whether e is like int64(d), d.Nanoseconds() or n * int64(time.Second), and not like d / time.Second.
func (c checker) isNanoseconds(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.BinaryExpr:
		return e.Op != token.QUO && (c.isNanoseconds(e.X) || c.isNanoseconds(e.Y))
	case *ast.CallExpr:
		if c.pkg.Info.Types[e.Fun].IsType() {
			return c.isNanoseconds(e.Args[0])
		}
		if method, ok := e.Fun.(*ast.SelectorExpr); ok && method.Sel.Name == "Nanoseconds" {
			return c.isNanoseconds(method.X)
		}
	}
	return kube.IsDuration(c.pkg.Info.TypeOf(e))
}

// hasUnit reports whether a constant of n nanoseconds is made from a unit.
func (c checker) hasUnit(e ast.Expr, n int64) bool {
	for node := range ast.Preorder(e) {
		name, _ := node.(*ast.Ident)
		if unit, ok := c.pkg.Info.Uses[name].(*types.Const); ok && kube.IsDuration(unit.Type()) {
			return unit.Pkg().Path() == kube.Minute.Path || n%int64(time.Microsecond) == 0
		}
	}
	return false
}
