package fix

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// readCache has a Get or a List served by a cache of the handler's owner:
//
//	c.apps.Deployments(ns).Get(ctx, name, metav1.GetOptions{})   =>   c.deployments.Deployments(ns).Get(name)
//	r.apiReader.Get(ctx, key, pod)                               =>   r.client.Get(ctx, key, pod)
func (x *fixer) readCache(bug []Route) Result {
	var reads []*callgraph.Call
	for _, r := range bug {
		ways := x.ways(r)
		if r.Kind != kube.APIRead || len(ways) == 0 || slices.ContainsFunc(x.model.Sites(r.Handler.Func), writes) {
			return Result{} // it may write what it has read
		}
		if i := slices.IndexFunc(ways, func(call *callgraph.Call) bool { return x.liveArgument(call) != nil }); i >= 0 {
			ways = ways[:i+1]
		}
		if last := ways[len(ways)-1]; !slices.Contains(reads, last) {
			reads = append(reads, last)
		}
	}
	read := reads[0]
	if x.liveArgument(read) != nil {
		return offer(x.passCache(reads), read.Expr)
	}
	request := kube.Lookup(read.Callee).Request
	if len(reads) > 1 || request.Verb != kube.Get && request.Verb != kube.List || read.Receiver() == nil || x.followsMiss(read) {
		return Result{}
	}
	b := x.editor.Fix(read.Cursor)
	b.Unsafe(cacheLags)
	if request.Client == kube.Runtime {
		return offer(x.switchReader(b, read, request), read.Expr)
	}
	q, ok := x.queryOf(read)
	if !ok {
		return Result{}
	}
	if lister := x.listerFor(q); lister != "" {
		return offer(x.readLister(b, q, lister), read.Expr)
	}
	return offer(x.readClient(b, q), read.Expr)
}

// liveArgument returns the argument by which a call gives a helper the API reader, or nil.
func (x *fixer) liveArgument(call *callgraph.Call) ast.Expr {
	for _, arg := range call.Expr.Args {
		if kube.IsRuntimeReader(x.Info.TypeOf(arg)) && x.model.Reader(x.OriginsOf(arg, 0)) == kube.APIReader {
			return arg
		}
	}
	return nil
}

// passCache gives helpers the cached client in place of the API reader. Their other callers keep that.
func (x *fixer) passCache(calls []*callgraph.Call) *edit.Fix {
	b := x.editor.Fix(calls[0].Cursor)
	b.Unsafe(cacheLags)
	for _, call := range calls {
		live, cached := x.liveArgument(call), x.cachedClient(call)
		if live == nil || cached == "" || call.Only() == nil || slices.ContainsFunc(call.In.Calls, x.readsCacheBefore(call)) {
			return nil
		}
		b.Replace(live, cached)
		b.Unsafe(fmt.Sprintf(needsIndex, call.Only().Name))
	}
	return b.Done("Read from the manager's cache")
}

// readsCacheBefore returns a test for the reads from a cache that come before a slow call.
func (x *fixer) readsCacheBefore(slow *callgraph.Call) func(*callgraph.Call) bool {
	return func(call *callgraph.Call) bool {
		request := kube.Lookup(call.Callee).Request
		isSlow := slices.ContainsFunc(x.model.Sites(slow.In), func(site blocking.Site) bool { return site.Call == call })
		return call.Expr.End() <= slow.Expr.Pos() && request.Verb == kube.Get && request.Client != kube.Clientset && !isSlow
	}
}

// followsMiss reports whether a function asks the server because a cache had no answer.
func (x *fixer) followsMiss(read *callgraph.Call) bool {
	return slices.ContainsFunc(read.In.Calls, func(call *callgraph.Call) bool {
		return x.readsCacheBefore(read)(call) && types.Identical(x.objectOf(call), x.objectOf(read))
	})
}

// objectOf returns the type of what a request reads.
func (x *fixer) objectOf(call *callgraph.Call) types.Type {
	if i := kube.Lookup(call.Callee).Request.Object; i >= 0 && i < len(call.Expr.Args) {
		return x.Info.TypeOf(call.Expr.Args[i])
	}
	return gotype.First(x.Info.TypeOf(call.Expr))
}

// switchReader replaces controller-runtime's API reader by its cached client.
func (x *fixer) switchReader(b *edit.Builder, read *callgraph.Call, request kube.Request) *edit.Fix {
	cached := x.cachedClient(read)
	if cached == "" || !x.cacheServes(read, request) {
		return nil
	}
	x.dropOrphans(b, read.In, read.Receiver())
	b.Replace(read.Receiver(), cached)
	return b.Done("Read from the manager's cache")
}

// cacheServes reports whether the manager's cache can answer a read. It cannot serve a field selector without an index.
func (x *fixer) cacheServes(read *callgraph.Call, request kube.Request) bool {
	needsServer := func(option ast.Expr) bool { return !kube.CacheServes(x.Info.TypeOf(option)) }
	return !kube.IsUnstructured(x.objectOf(read)) && (request.Verb != kube.List || !slices.ContainsFunc(read.Expr.Args[2:], needsServer))
}

// cachedClient returns the text of a client within reach of a call that reads from the manager's cache, or "".
func (x *fixer) cachedClient(at *callgraph.Call) string {
	for _, v := range x.inReach(at) {
		if !kube.IsRuntimeReader(v.Type()) {
			continue
		}
		// Importers fill such a field with the manager's client, or the model would have found otherwise.
		from := x.OriginsIn(v.Var)
		if x.model.Reader(from) == kube.ManagerClient || len(from.Exprs) == 0 && kube.IsRuntimeClient(v.Type()) {
			return v.text
		}
	}
	return ""
}

// A reachable is a variable, or a field of one, with the text that names it.
type reachable struct {
	*types.Var
	text string
}

// inReach returns the variables that a call's function and those around it have by then, and their fields.
func (x *fixer) inReach(at *callgraph.Call) (all []reachable) {
	seen := map[*types.Var]bool{}
	b := x.editor.Fix(at.Cursor)
	for _, v := range stmt.Vars(x.Info, at.In.Outermost().Cursor) {
		if seen[v] || b.Lookup(at.Cursor, v.Name()) != v {
			continue
		}
		seen[v], all = true, append(all, reachable{v, v.Name()})
		if fields, ok := gotype.Deref(v.Type()).Underlying().(*types.Struct); ok {
			for field := range fields.Fields() {
				if field.Pkg() == x.Types {
					all = append(all, reachable{field, v.Name() + "." + field.Name()})
				}
			}
		}
	}
	return all
}
