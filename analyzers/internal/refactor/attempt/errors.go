package attempt

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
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
// attempt that timed out or was cancelled, unless they are told to retry that.
func HidesTimeouts(b *edit.Builder) bool {
	return kube.RetryHidesCancellation(b.Version(kube.ClientGoModule))
}

// MayRetryTimeouts reports whether a fix may avoid [HidesTimeouts] by [Retriable].
// A write that timed out may have been stored, so the code of the attempt must
// do no harm if it runs again on what it has made.
func (a *Attempt) MayRetryTimeouts(b *edit.Builder, code []inspector.Cursor) bool {
	return b.Version(kube.ClientGoModule) != "" && !a.addsUp(code)
}

// Retriable declares, just before at, a predicate for retry.OnError that accepts
// what any of the tests does. It returns the declaration and the name.
func Retriable(b *edit.Builder, at inspector.Cursor, tests []string) (declaration, name string) {
	if HidesTimeouts(b) {
		declaration = "// client-go 0.34 to 0.36 report a timeout or cancellation as success unless it is retriable.\n"
		if interrupted := b.Member(at, kube.Interrupted); !slices.Contains(tests, interrupted) {
			tests = append(slices.Clip(tests), interrupted)
		}
	}
	name = b.Name(at, "retriable")
	return fmt.Sprintf("%s%s := func(err error) bool {\nreturn %s(err)\n}", declaration, name, strings.Join(tests, "(err) || ")), name
}

// addsUp reports whether code may build on what it overwrites, as n++ and append
// do, or does more than read, log and make the write.
func (a *Attempt) addsUp(code []inspector.Cursor) bool {
	var loads, stores []access.Path
	for _, c := range parts(code) {
		e, call := a.Pkg.Of(c), a.mainCall(c)
		switch {
		case call != nil && call.Only() != nil && call.Only().Cycle == 0 && e.Classes != effects.Print:
			if a.addsUp(stmt.In(call.Only().Cursor.Child(call.Only().Body))) {
				return true
			}
			if result := gotype.First(a.Pkg.Info.TypeOf(call.Expr)); e.Classes == 0 && result != nil && !kube.IsError(result) && !isGuard(c) {
				loads = append(loads, e.Loads...)
			}
		case a.onlyWrites(c, e):
			continue
		case e.Has(^(effects.Print | effects.Read | effects.Wait | effects.Exit)) && !slices.Contains(a.Ends(), c):
			return true
		case e.Classes == 0 && !isGuard(c) && (call == nil || !a.setsOrCopies(call)):
			loads = append(loads, e.Loads...)
		}
		if e.Classes&^effects.Print == 0 {
			stores = append(stores, e.Stores...)
		}
	}
	stores = slices.DeleteFunc(stores, func(p access.Path) bool {
		return p.Var != nil && (kube.IsError(p.Var.Type()) || !p.Steps.Indirect() && !kube.IsObject(types.NewPointer(p.Var.Type())) && stmt.Declares(p.Var, code...))
	})
	_, found := effects.Overlap(loads, stores)
	return found
}

// onlyWrites reports whether a statement, whose effect is e, makes the retry's write and changes nothing for it.
func (a *Attempt) onlyWrites(c inspector.Cursor, e effects.Effect) bool {
	changes := slices.ContainsFunc(e.Stores, func(p access.Path) bool { return p.Var == nil || p.Steps.Plain() != "" && kube.IsObject(p.Var.Type()) })
	isWrite := a.Request.Valid() && c.Contains(a.Request) || c.Contains(a.site) && !changes
	return isWrite && !e.Has(^(effects.Write | effects.Read | effects.Print))
}

// parts returns the simple statements of some code, and the expressions that steer it.
func parts(code []inspector.Cursor) (all []inspector.Cursor) {
	for _, c := range code {
		switch c.Node().(type) {
		case *ast.BlockStmt, *ast.IfStmt, *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.CaseClause, *ast.LabeledStmt:
			all = append(all, parts(slices.Collect(c.Children()))...)
		default:
			all = append(all, c)
		}
	}
	return all
}

// isGuard reports whether c only decides whether something is done, and so would see that it has been.
func isGuard(c inspector.Cursor) bool {
	s, ok := c.Parent().Node().(*ast.IfStmt)
	return ok && s.Cond == c.Node() && s.Else == nil
}

// mainCall returns the call that c is, assigns or returns, or nil.
func (a *Attempt) mainCall(c inspector.Cursor) *callgraph.Call {
	n := c.Node()
	switch s := n.(type) {
	case *ast.ExprStmt:
		n = s.X
	case *ast.AssignStmt:
		n = s.Rhs[0]
	case *ast.ReturnStmt:
		if len(s.Results) == 1 {
			n = s.Results[0]
		}
	}
	if call, ok := n.(*ast.CallExpr); ok {
		return a.Pkg.CallAt(call)
	}
	return nil
}

// setsOrCopies matches DeepCopy, and a library's helper such as AddFinalizer.
func (a *Attempt) setsOrCopies(call *callgraph.Call) bool {
	entry := kube.Lookup(call.Callee)
	return entry.Copy == kube.Deep || entry.Changes(0) && call.Receiver() == nil && len(call.Expr.Args) > 1
}
