package attempt

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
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

// Redone returns what a user must check before the retry of a write may fail, or "". The work that leads
// there has ended in success so far. Whoever gets the new error will have it done again, or find it marked as done.
func Redone(p *effects.Package, retry, write inspector.Cursor) string {
	seen := map[*callgraph.Func]bool{}
	for todo := []inspector.Cursor{retry}; len(todo) > 0; todo = todo[1:] {
		f := p.Enclosing(todo[0])
		if f == nil || f.Test {
			continue
		}
		lowered, leading := p.Around(todo[0]), p.Leading(todo[0])
		before := p.OfInstrs(lowered, func(i ir.Instr) bool {
			call, isCall := i.(*ir.Call)
			if _, defers := i.(*ir.Defer); defers || !leading[i] || isCall && (call.Mode == ir.Deferred || kube.Lookup(call.Callee).Queue != 0) {
				return false
			}
			// A first try before the retry leads there only if it has failed.
			mayBeFirstTry := isCall && f == p.Enclosing(write) && p.OfInstr(lowered, i).Has(effects.Write)
			return !mayBeFirstTry || effects.Follow(lowered, call, effects.Success, nil).Reaches(p.Call(write))
		})
		what := before.Beyond(^effects.Write)
		if edit.ReturnsError(p.Info, todo[0]) { // any other is no part of what is tried again
			before.Stores = slices.DeleteFunc(before.Stores, func(s access.Path) bool { return s.Var == nil || kube.IsObject(s.Var.Type()) })
			what = before.Lasting(^(effects.Write | effects.Unknown), f.Outermost().Cursor)
		}
		if what != "" && f.Cycle == 0 { // in a recursion that work is the attempt itself
			return "check that " + what + " does no harm when the failure is tried again"
		}
		if !seen[f] {
			seen[f] = true
			for _, call := range p.Runners(f) {
				todo = append(todo, call.Cursor)
			}
		}
	}
	return ""
}

// HidesTimeouts reports whether client-go's helpers may return nil for an
// attempt that timed out or was cancelled.
func HidesTimeouts(b *edit.Builder) bool {
	return kube.RetryHidesCancellation(b.Version(kube.ClientGoModule))
}
