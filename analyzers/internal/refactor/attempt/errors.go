package attempt

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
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

// HidesTimeouts reports whether client-go's helpers may return nil for an
// attempt that timed out or was cancelled.
func HidesTimeouts(b *edit.Builder) bool {
	return kube.RetryHidesCancellation(b.Version(kube.ClientGoModule))
}
