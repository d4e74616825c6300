package attempt

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// Fails reports whether the error of a return is never nil.
func (a *Attempt) Fails(ret inspector.Cursor, err ast.Expr) bool {
	if call, ok := err.(*ast.CallExpr); ok {
		entry := a.Pkg.Entry(call)
		return entry.NewError || entry.Errors == kube.PassesOn && entry.Reason == "" && a.Fails(ret, call.Args[0])
	}
	if sel, ok := err.(*ast.SelectorExpr); ok {
		err = sel.Sel
	}
	v := stmt.Var(a.Pkg.Info, err)
	return v != nil && (v.Kind() == types.PackageVar || v == stmt.Failed(a.Pkg.Info, ret))
}

// MakesConflict reports whether code, or a function of the package that it calls, makes a conflict of its own.
func (a *Attempt) MakesConflict(nodes ...inspector.Cursor) bool {
	calls := slices.DeleteFunc(slices.Clone(a.Pkg.Enclosing(nodes[0]).Calls), func(call *callgraph.Call) bool {
		return !slices.ContainsFunc(nodes, func(c inspector.Cursor) bool { return c.Contains(call.Cursor) })
	})
	for seen := map[*callgraph.Func]bool{}; len(calls) > 0; calls = calls[1:] {
		if kube.Lookup(calls[0].Callee).Errors == kube.MakesConflict {
			return true
		}
		for _, t := range calls[0].List {
			if t.Func != nil && !seen[t.Func] {
				seen[t.Func], calls = true, append(calls, t.Func.Calls...)
			}
		}
	}
	return false
}

// HidesTimeouts reports whether client-go's helpers may return nil for an
// attempt that timed out or was cancelled.
func HidesTimeouts(b *edit.Builder) bool {
	return kube.RetryHidesCancellation(b.Version(kube.ClientGoModule))
}
