package datapanic

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
)

// proveUnwinds follows a new error out of f. The crash left every caller, and so must the
// error, until it is given up for this one object: no result may stand in for it, and no service end on it.
func (r *rewrite) proveUnwinds(f *callgraph.Func, seen map[*callgraph.Func]bool) {
	if seen[f] {
		return
	}
	seen[f] = true
	if r.isRunUnseen(f) {
		r.Unsafe(fmt.Sprintf(goesOnWithout, "the code that is given `"+f.Name+"`"))
	}
	for _, call := range r.pkg.Runners(f) {
		instr, name := r.pkg.Call(call.Cursor), "`"+call.In.Name+"`"
		if call.In.Test || instr == nil {
			continue
		}
		if r.Check() != "" {
			return // each caller costs a walk through it
		}
		var round ast.Node // of a service's loop
		if loop, inLoop := innermostLoop(call.In, call.Cursor); inLoop && r.serves(call.In, loop, call.Cursor) {
			round = loop.Node()
		}
		failed := effects.Follow(r.pkg.Lower(call.In), instr, effects.PlainError, round)
		answers := func(ret *ir.Return) bool {
			return failed.Returned(ret)&(dataflow.TheError|dataflow.ItsText) == 0 && !effects.Requeues(ret)
		}
		inService := r.inService(call.In, call.Cursor)
		switch root, _ := r.callbacks.RootOf(call.In); {
		case kube.Lookup(call.Callee).Retry.Kind == kube.Poll && r.neverDone(f),
			inService && !failed.Repeats && !failed.Reaches(instr),
			root.Kind == kube.RootWorker && slices.ContainsFunc(failed.Returns, func(ret *ir.Return) bool { return stops(failed, ret) }):
			r.Unsafe(fmt.Sprintf(endsService, name))
		case root.Kind == kube.RootWorker, round != nil && !r.enqueuesAnyway(failed, instr, round):
		case !inService && len(failed.Returns) > 0 && !slices.ContainsFunc(failed.Returns, answers):
			r.proveUnwinds(call.In, seen)
		case inService, call.In.Sig.Results().Len() > 0, root.Kind == kube.RootHTTP, r.enqueuesAnyway(failed, instr, round), r.isFollowed(call.In):
			r.Unsafe(fmt.Sprintf(goesOnWithout, name))
		}
	}
}

// isRunUnseen reports whether f is handed on as a value, and nothing is known of what becomes of its error there.
func (x *fixer) isRunUnseen(f *callgraph.Func) bool {
	_, isRoot := x.callbacks.RootOf(f)
	byValue := func(call *callgraph.Call) bool { return !slices.Contains(f.Callers, call) }
	return !isRoot && (f.Obj == nil || f.Escapes()) && !slices.ContainsFunc(x.pkg.Runners(f), byValue)
}

// neverDone reports whether a poller's condition always asks for another round.
func (x *fixer) neverDone(f *callgraph.Func) bool {
	for _, ret := range f.Returns {
		if len(ret.Results) != 2 || x.info.Types[ret.Results[0]].Value != constant.MakeBool(false) {
			return false
		}
	}
	return true
}

// stops reports whether a worker returns false, which ends the loop around it.
func stops(t *dataflow.Trace, ret *ir.Return) bool {
	return len(ret.Results) == 1 && gotype.Is(ret.Results[0].Type(), types.IsBoolean) && t.Before(ret).Of(ret.Results[0]) == dataflow.Zero
}

// enqueuesAnyway reports whether a key goes to a queue after the failure of a call as after its success.
func (x *fixer) enqueuesAnyway(failed *dataflow.Trace, call *ir.Call, round ast.Node) bool {
	succeeded := effects.Follow(failed.Func, call, effects.Success, round)
	return x.pkg.OfInstrs(failed.Func, func(i ir.Instr) bool {
		return failed.Reaches(i) && succeeded.Reaches(i) && i.Syntax().Pos() > call.Syntax().End()
	}).Has(effects.Enqueue)
}

// isFollowed reports whether a caller of f goes on to other work, or to a result, not knowing that f has failed.
func (x *fixer) isFollowed(f *callgraph.Func, seen ...*callgraph.Func) bool {
	return !slices.Contains(seen, f) && slices.ContainsFunc(f.Callers, func(call *callgraph.Call) bool {
		if root, _ := x.callbacks.RootOf(call.In); call.In.Test || call.Go || root.Kind == kube.RootWorker || x.inService(call.In, call.Cursor) {
			return false
		}
		return call.In.Sig.Results().Len() > 0 || x.pkg.Skipped(call.Cursor) != "" || x.isFollowed(call.In, append(seen, f)...)
	})
}
