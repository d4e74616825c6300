package datapanic

import (
	"fmt"
	"go/ast"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/crash"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/taint"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// proveCallers asks what becomes of a new error out of f.
func (r *rewrite) proveCallers(f *callgraph.Func) {
	h := r.pkg.Callers(f)
	switch failedRequest := r.crash.Cause == taint.Errors; {
	case r.is(f, kube.Index):
		r.Withhold(indexFunc)
	case r.overwritesError(f):
		r.Withhold(fmt.Sprintf(callerDrops, "a deferred call"))
	case h.Exits != "":
		r.Withhold(fmt.Sprintf(callerCrashes, h.Exits))
	case h.Drops != "":
		r.Withhold(fmt.Sprintf(callerDrops, h.Drops))
	case failedRequest && h.Logs != "":
		r.Unsafe(notRepeated)
	case failedRequest && h.Tests != "":
		r.Unsafe(fmt.Sprintf(mistaken, h.Tests))
	}
	r.Unsafe(h.Doubt())
	r.proveUnwinds(f, map[*callgraph.Func]bool{})
}

// overwritesError reports whether f defers a literal that sets its error whatever that was:
//
//	defer func() { err = flush() }()
func (x *fixer) overwritesError(f *callgraph.Func) bool {
	results := f.Sig.Results()
	for _, call := range f.Calls {
		literal, ok := call.Expr.Fun.(*ast.FuncLit)
		if !ok || !call.Defer || results.Len() == 0 {
			continue
		}
		for use, v := range stmt.Vars(x.info, call.Cursor) {
			if v == results.At(results.Len()-1) {
				assign := use.Parent()
				return use.ParentEdgeKind() == edge.AssignStmt_Lhs && assign.Parent().Node() == literal.Body &&
					!stmt.Mentions(x.info, v, assign.ChildAt(edge.AssignStmt_Rhs, 0))
			}
		}
	}
	return false
}

// proveSkipped asks what a new exit at a place skips.
//
// The crash skipped all that too, but then the process began anew. So an exit
// may skip the requests for this object, and the stores of the value that it has
// failed to make, but nothing else that memory would remember.
func (r *rewrite) proveSkipped(f *callgraph.Func, at inspector.Cursor, way exit) {
	switch _, inLoop := innermostLoop(f, at); {
	case way.scope != f.Cursor: // it is unsafe already
	case r.crash.Reach.Outcome == crash.FailsReconcile && !r.crash.Exits: // the process went on before, too
	case r.crash.Cause == taint.Tombstone || r.crash.Cause == taint.Emptied: // there is no object to work on
	case inLoop:
		if r.pkg.After(failing(at)).Lasting(effects.Log|effects.Read|effects.Wait|effects.Exit, f.Cursor) != "" {
			r.Unsafe(roundsSkipped)
		} else {
			r.proveForgotten(f, at, map[*callgraph.Func]bool{}, true)
		}
	default:
		const allowed = effects.Log | effects.Read | effects.Write | effects.Enqueue | effects.Wait | effects.Acquire | effects.Release
		if what := r.independent(f, failing(at)).Lasting(allowed, f.Cursor); what != "" {
			r.Unsafe(fmt.Sprintf(workSkipped, what))
		} else {
			r.proveForgotten(f, at, map[*callgraph.Func]bool{}, true)
		}
	}
}

// failing returns the statement after which the function goes on if nothing fails at a place.
func failing(at inspector.Cursor) inspector.Cursor {
	statement := stmt.Holding(at)
	if _, stops := statement.Node().(*ast.ExprStmt); stops && statement.Parent().ParentEdgeKind() == edge.IfStmt_Body {
		if _, more := statement.NextSibling(); !more {
			return statement.Parent().Parent()
		}
	}
	return statement
}

// independent returns the effect of the code of f from a statement on, without its
// requests, its stores into a copy, and the stores of what that statement computes or tests.
func (r *rewrite) independent(f *callgraph.Func, statement inspector.Cursor) effects.Effect {
	lowered, from := r.pkg.Lower(f), statement.Node().Pos()
	ranUntil := from // the calls up to there are made before the failure
	if _, ok := statement.FindNode(r.crash.At); ok {
		ranUntil = r.crash.At.End()
	}
	made, copies, skipped := map[*ir.Var]bool{}, map[*ir.Var]bool{}, map[ir.Instr]bool{}
	for instr := range lowered.Instrs() {
		inside := effects.In(instr, statement)
		dependent := inside
		for v := range ir.Values(instr) {
			if use, ok := v.(*ir.Local); ok && made[use.Var] {
				dependent = true
			}
		}
		skipped[instr] = instr.Syntax().Pos() >= from
		switch instr := instr.(type) {
		case *ir.Assign:
			root, steps := ir.PathOf(instr.To)
			to, isLocal := root.(*ir.Local)
			inCopy := isLocal && steps != "" && copies[to.Var]
			skipped[instr] = skipped[instr] && !dependent && !inCopy
			if isLocal && root == instr.To {
				source, _ := ir.Result(instr.From)
				made[to.Var] = made[to.Var] || dependent
				copies[to.Var] = source != nil && kube.Lookup(source.Callee).Object == kube.ReturnsCopy && !to.Var.Captured
			}
		case *ir.Call:
			fails := r.crashes[instr.Syntax()] || inside && r.isGrown(instr.Site.Only())
			skipped[instr] = skipped[instr] && instr.Syntax().End() > ranUntil && instr.Mode != ir.Deferred && !fails && !kube.Lookup(instr.Callee).IsRequest()
			for _, result := range instr.Results {
				made[result] = dependent
			}
		}
	}
	return r.pkg.OfInstrs(lowered, func(instr ir.Instr) bool { return skipped[instr] })
}

// releases returns the calls that give back what is held at a place, for an exit to make first.
func (r *rewrite) releases(at inspector.Cursor, way exit) (calls []string) {
	if r.awaitsGoroutine(at) {
		r.Withhold(keepsWaiting)
	}
	if release := r.deferredTooLate(at); release != nil {
		r.Withhold(fmt.Sprintf(deferredLater, r.Text(release)))
	}
	var conditional []string
	for _, release := range r.pkg.Pending(failing(at)) {
		c, ok := way.scope.FindNode(release)
		if !ok || stmt.Holding(at).Contains(c) {
			continue
		}
		text := r.Text(release)
		if c.ParentEdgeKind() != edge.ExprStmt_X || !c.Parent().Parent().Contains(at) {
			conditional = append(conditional, text)
		} else if !slices.Contains(calls, text) {
			r.Unsafe(fmt.Sprintf(halfDone, text))
			calls = append(calls, text)
		}
	}
	for _, text := range conditional {
		if !slices.Contains(calls, text) {
			r.Withhold(fmt.Sprintf(skipsRelease, text))
		}
	}
	return calls
}

// deferredTooLate returns the release of what is held at a place, if that is deferred only further on.
func (x *fixer) deferredTooLate(at inspector.Cursor) ast.Node {
	f, leading := x.pkg.Around(at), x.pkg.Leading(failing(at))
	held := 0
	for instr := range f.Instrs() {
		call, _ := instr.(*ir.Call)
		put, isDefer := instr.(*ir.Defer)
		if isDefer {
			call = put.Call
		}
		if call == nil || !isDefer && call.Mode == ir.Deferred {
			continue
		}
		switch effect := kube.Lookup(call.Callee).Effect; {
		case effect == kube.Locks && !leading[instr]:
			return nil
		case effect == kube.Locks:
			held++
		case effect == kube.Unlocks && leading[instr]:
			held--
		case effect == kube.Unlocks && isDefer && held > 0:
			return call.Syntax()
		}
	}
	return nil
}

// awaitsGoroutine reports whether a goroutine has been counted at a place, and is yet to be started.
func (x *fixer) awaitsGoroutine(at inspector.Cursor) (counted bool) {
	for _, call := range x.pkg.Enclosing(at).Calls {
		switch effect := kube.Lookup(call.Callee).Effect; {
		case call.Expr.Pos() >= at.Node().Pos():
			return counted
		case effect == kube.CountsUp:
			counted = true
		case call.Go || effect == kube.CountsDown:
			counted = false
		}
	}
	return false
}
