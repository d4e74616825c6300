package fix

import (
	"fmt"
	"go/ast"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// giveCache takes the manager's client in place of an API reader that only handlers use:
//
//	&podHandler{reader: mgr.GetAPIReader()}     =>     &podHandler{reader: mgr.GetClient()}
func (x *fixer) giveCache(bug []Route) Result {
	var source *callgraph.Call
	seen := map[*callgraph.Func]*callgraph.Call{}
	for _, r := range bug {
		if !x.makesAPIReader() || !reads(r.Site) || slices.ContainsFunc(x.model.Sites(r.Handler.Func), writes) {
			return Result{}
		}
		from := x.sourceBehind(r.Site.Call, seen)
		if from == nil || source != nil && from != source {
			return Result{}
		}
		source = from
	}
	b := x.editor.Fix(bug[0].Site.Call.Cursor)
	b.Unsafe(cacheLags)
	for _, f := range x.Funcs {
		for _, call := range f.Calls {
			if f.Test || call.Only() != nil || x.sourceOf(call) != source {
				continue
			}
			request := kube.Lookup(call.Callee).Request
			switch {
			case !x.servesOnlyHandlers(f, map[*callgraph.Func]bool{}):
				return Result{}
			case request.Client != kube.Runtime:
				b.Unsafe(fmt.Sprintf(needsIndex, call.Callee.Name()))
			case x.followsMiss(call) || !x.cacheServes(call, request):
				return Result{}
			}
		}
	}
	b.In(source.Cursor).Replace(nameIn(ast.Unparen(source.Expr.Fun)), kube.ClientGetter)
	return offer(b.Done("Read from the manager's cache"), nil)
}

func (x *fixer) findAPIReader() bool {
	return slices.ContainsFunc(x.Funcs, func(f *callgraph.Func) bool {
		return slices.ContainsFunc(f.Calls, func(call *callgraph.Call) bool { return kube.Lookup(call.Callee).Reader == kube.APIReader })
	})
}

// sourceBehind returns the one GetAPIReader that makes a call slow, or nil. Call may be nil.
func (x *fixer) sourceBehind(call *callgraph.Call, seen map[*callgraph.Func]*callgraph.Call) (source *callgraph.Call) {
	if call == nil {
		return nil
	}
	helper := call.Only()
	if helper == nil {
		return x.sourceOf(call)
	}
	if source, known := seen[helper]; known {
		return source
	}
	seen[helper] = nil
	for _, site := range x.model.Sites(helper) {
		from := x.sourceBehind(site.Call, seen)
		if from == nil || source != nil && from != source {
			return nil
		}
		source = from
	}
	seen[helper] = source
	return source
}

// sourceOf returns the GetAPIReader whose result a call is made on or is given, or nil.
func (x *fixer) sourceOf(call *callgraph.Call) *callgraph.Call {
	operands := []ast.Expr{call.Receiver()}
	if call.Callee != nil && x.Owns(call.Callee.Pkg()) { // a library is given a handler to register it, not to read
		operands = append(operands, call.Expr.Args...)
	}
	for _, e := range operands {
		if e == nil || !kube.IsRuntimeReader(x.Info.TypeOf(e)) {
			continue
		}
		from := x.OriginsOf(e, 0)
		if embedded := kube.EmbeddedReader(x.Info.TypeOf(e)); embedded != nil {
			from = x.OriginsIn(embedded)
		}
		if len(from.Exprs) != 1 {
			continue
		}
		if source := x.callOf(from.Exprs[0]); source != nil && kube.Lookup(source.Callee).Reader == kube.APIReader && source.Receiver() != nil {
			return source
		}
	}
	return nil
}
