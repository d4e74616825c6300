package datapanic

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/guard"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// proveForgotten looks at what f has done on the way to a place. The restart wiped
// a mark such as c.done[key] = true, and the next try now finds it. Up to the last
// failure that f returns itself, its author has thought of what other code does.
// So has that of a caller, unless the way out is new to it.
func (r *rewrite) proveForgotten(f *callgraph.Func, at inspector.Cursor, seen map[*callgraph.Func]bool, isNew bool) {
	lowered, leading, since := r.pkg.Lower(f), r.pkg.Leading(failing(at)), r.lastFailure(f, at)
	maps.DeleteFunc(leading, func(instr ir.Instr, _ bool) bool { // a worker gives its item back
		call, ok := instr.(*ir.Call)
		return ok && kube.Lookup(call.Callee).Queue == kube.Dequeues
	})
	for _, p := range r.pkg.OfInstrs(lowered, func(instr ir.Instr) bool { return leading[instr] }).Outside(f.Cursor) {
		if p.Var != nil && holdsState(p.Var) {
			r.Unsafe(fmt.Sprintf(staysChanged, effects.Describe(p)))
			return
		}
	}
	recent := func(instr ir.Instr) bool { return leading[instr] && instr.Syntax().Pos() >= since }
	if what := r.pkg.OfInstrs(lowered, recent).Beyond(^effects.Unknown); what != "" && isNew {
		r.Unsafe(fmt.Sprintf(staysDone, what))
	}
	deferred := r.pkg.OfInstrs(lowered, func(instr ir.Instr) bool { _, ok := instr.(*ir.Defer); return ok && leading[instr] })
	if what := deferred.Beyond(^effects.Write); what != "" && r.crash.Exits {
		r.Unsafe(fmt.Sprintf(nowRuns, what))
	}
	if seen[f] || !edit.ReturnsError(r.info, at) {
		return
	}
	// If f has never failed, what its callers do about an error has never run, so each has a new exit too.
	seen[f], isNew = true, isNew && !slices.ContainsFunc(f.Returns, r.fails)
	for _, call := range r.pkg.Runners(f) {
		if call.In.Test || call.Defer || r.pkg.Call(call.Cursor) == nil || !isNew && r.Check() != "" {
			continue
		}
		// The earlier entries of a table have run too.
		if _, inLoop := innermostLoop(call.In, call.Cursor); inLoop && (len(call.List) > 1 || isNew && r.pkg.Handling(call.Cursor).Skips != "") {
			r.Unsafe(roundsSkipped)
		}
		for _, release := range r.skippedReleases(call) {
			r.Unsafe(fmt.Sprintf(workSkipped, "`"+r.In(call.Cursor).Text(release)+"`"))
		}
		r.proveForgotten(call.In, call.Cursor, seen, isNew)
	}
}

// skippedReleases returns the releases that are pending at a call, if its failure leads to none of them.
func (x *fixer) skippedReleases(call *callgraph.Call) []ast.Node {
	pending := x.pkg.Pending(failing(call.Cursor))
	if len(pending) > 0 && x.pkg.OfTrace(effects.Follow(x.pkg.Lower(call.In), x.pkg.Call(call.Cursor), effects.PlainError, nil)).Has(effects.Release) {
		return nil
	}
	return pending
}

// holdsState reports whether v may lead to the program's memory, and not just to the data at hand.
func holdsState(v *types.Var) bool {
	t := v.Type()
	isData := kube.IsAPIType(t) || kube.CopiesAsJSON(t) || kube.IsError(t)
	return !kube.IsObject(t) && (v.Kind() == types.RecvVar || v.Kind() == types.PackageVar || !isData)
}

// lastFailure returns the end of the last statement, on the way to a place, that gives
// up the function's work, or whose error is the reason for the crash.
func (r *rewrite) lastFailure(f *callgraph.Func, at inspector.Cursor) token.Pos {
	failed := r.failed(at)
	for _, earlier := range slices.Backward(before(f.Cursor, at)) {
		if failed != nil && stmt.ErrorOf(r.info, earlier.Node()) == failed {
			return earlier.Node().End()
		}
		for _, ret := range stmt.Own[*ast.ReturnStmt](earlier) {
			if r.fails(ret) {
				return earlier.Node().End()
			}
		}
	}
	return token.NoPos
}

// fails reports whether a return may tell of a failure.
func (x *fixer) fails(ret *ast.ReturnStmt) bool {
	return len(ret.Results) == 0 || !stmt.IsNil(x.info, ret.Results[len(ret.Results)-1])
}

// singlesOut reports whether only one kind of error leads to a place. Its author may count on the restart.
func (x *fixer) singlesOut(at inspector.Cursor) bool {
	call := x.pkg.Call(at)
	if call == nil {
		return false
	}
	for g := range guard.Of(x.pkg.Around(at))[call.Block().Index].Outwards() {
		for cond, holds := range ir.Implied(g.Edges[0].Branch.Cond, g.Edges[0].Holds) {
			if test, _ := ir.Result(cond); test != nil && holds && kube.Lookup(test.Callee).Errors == kube.TestsOther && kube.Lookup(test.Callee).Reason != kube.NotFound {
				return true
			}
		}
	}
	return false
}
