package datapanic

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/guard"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// outlasting are the classes that may have run before a new exit. A restart has not undone them either.
const outlasting = effects.Log | effects.Read | effects.Write | effects.Enqueue | effects.Wait | effects.Acquire | effects.Release | effects.Exit

// proveForgotten looks at what f and its callers have done on the way to a place. The restart wiped
// a mark such as c.done[key] = true, and the next try now finds it. So they may only have made requests,
// logged, taken locks, and stored into the data at hand. Of what they defer, an exit has cut off all.
func (r *rewrite) proveForgotten(f *callgraph.Func, at inspector.Cursor, seen map[*callgraph.Func]bool, isNew bool) {
	leading := r.pkg.Leading(at)
	done := r.pkg.OfInstrs(r.pkg.Lower(f), func(instr ir.Instr) bool {
		call, ok := instr.(*ir.Call)
		return leading[instr] && (!ok || kube.Lookup(call.Callee).Queue != kube.Dequeues) // a worker gives its item back
	})
	isState := func(p access.Path) bool { return p.Var == nil || holdsState(p.Var) }
	for _, p := range done.Outside(f.Cursor) {
		if isState(p) && (p.Var != nil || !done.Has(effects.Unknown) && slices.ContainsFunc(done.Through(p), isState)) {
			r.Unsafe(fmt.Sprintf(staysChanged, effects.Describe(p)))
			return
		}
	}
	if what := done.Beyond(outlasting); what != "" {
		r.Unsafe(fmt.Sprintf(staysDone, what))
	}
	if what := r.pkg.PutOff(failing(at)).Beyond(effects.Log | effects.Read | effects.Acquire | effects.Release); what != "" && r.crash.Exits {
		r.Unsafe(fmt.Sprintf(nowRuns, what))
	}
	if seen[f] || !edit.ReturnsError(r.info, at) {
		return
	}
	// If f has never failed, what its callers do about an error has never run, so each has a new exit too.
	seen[f], isNew = true, isNew && !slices.ContainsFunc(f.Returns, r.fails)
	for _, call := range r.pkg.Runners(f) {
		if call.In.Test || call.Defer || r.pkg.Call(call.Cursor) == nil || r.Check() != "" {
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
