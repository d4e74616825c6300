package fix

import (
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
	var read *callgraph.Call
	for _, r := range bug {
		ways := x.ways(r)
		if r.Kind != kube.APIRead || len(ways) == 0 || read != nil && read != ways[len(ways)-1] {
			return Result{}
		}
		read = ways[len(ways)-1]
		if slices.ContainsFunc(x.model.Sites(r.Handler.Func), writes) {
			return Result{} // it may write what it has read
		}
	}
	request := kube.Lookup(read.Callee).Request
	if request.Verb != kube.Get && request.Verb != kube.List || read.Receiver() == nil || x.followsMiss(read) {
		return Result{}
	}
	b := x.editor.Fix(read.Cursor)
	b.Unsafe("check that the cache watches these objects and has synced by then, and that a copy which lags will do")
	if request.Client == kube.Runtime {
		return Result{Fix: x.switchReader(b, read, request), At: read.Expr}
	}
	q, ok := x.queryOf(read)
	if !ok {
		return Result{}
	}
	if lister := x.listerFor(q); lister != "" {
		return Result{Fix: x.readLister(b, q, lister), At: read.Expr}
	}
	return Result{Fix: x.readClient(b, q), At: read.Expr}
}

// followsMiss reports whether a function asks the server because a cache had no answer.
func (x *fixer) followsMiss(read *callgraph.Call) bool {
	sameKind := func(call *callgraph.Call) bool {
		request := kube.Lookup(call.Callee).Request
		return request.Verb == kube.Get && request.Client != kube.Clientset && types.Identical(x.objectOf(call), x.objectOf(read))
	}
	sites := x.model.Sites(read.In)
	return slices.ContainsFunc(read.In.Calls, func(call *callgraph.Call) bool {
		isSlow := slices.ContainsFunc(sites, func(site blocking.Site) bool { return site.Call == call })
		return call.Expr.End() <= read.Expr.Pos() && sameKind(call) && !isSlow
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
	if cached == "" || kube.IsUnstructured(x.objectOf(read)) || request.Verb == kube.List && slices.ContainsFunc(read.Expr.Args[2:], x.needsServer) {
		return nil
	}
	b.Replace(read.Receiver(), cached)
	return b.Done("Read from the manager's cache")
}

// needsServer reports whether a list option may be one that a cache does not serve, as a field selector is.
func (x *fixer) needsServer(option ast.Expr) bool { return !kube.CacheServes(x.Info.TypeOf(option)) }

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
