package alias

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// isIdle reports whether the package meets no cached object and nothing needs
// its facts. Only tests import a package that is built with its tests.
func (a *analyzer) isIdle(pass *analysis.Pass, callbacks []callback.Callback) bool {
	if len(callbacks) > 0 || !slices.ContainsFunc(a.pkg.Funcs, func(fn *callgraph.Func) bool { return fn.Test }) {
		return false
	}
	yields := func(t callgraph.Target) bool {
		var e effects
		return t.Func == nil && t.Obj != nil && pass.ImportObjectFact(t.Obj, &e) && e.yieldsCached()
	}
	return !slices.ContainsFunc(a.pkg.Funcs, func(fn *callgraph.Func) bool {
		return !fn.Test && slices.ContainsFunc(fn.Calls, func(c *callgraph.Call) bool { return a.readsCache(c) || slices.ContainsFunc(c.List, yields) })
	})
}

// matters reports whether fn can write to, return or pass on memory that is
// not its own. Most functions only read, and need no flow graph.
func (a *analyzer) matters(fn *callgraph.Func) bool {
	tracked := func(v *types.Var) bool { return a.tracked(v.Type()) }
	active := slices.ContainsFunc(fn.Literals, func(literal *callgraph.Func) bool {
		e := a.table.Func(literal)
		return !e.empty()
	})
	if !active && fn.Obj != nil && !slices.ContainsFunc(fn.Operands, tracked) && !slices.ContainsFunc(fn.Calls, a.reads) {
		return false
	}
	return active || a.returnsTracked(fn.Sig) ||
		slices.ContainsFunc(fn.Calls, a.acts) || assignsOutside(fn, a.info)
}

func (a *analyzer) returnsTracked(sig *types.Signature) bool {
	for result := range sig.Results().Variables() {
		if a.tracked(result.Type()) {
			return true
		}
	}
	return false
}

// reads reports whether a call may come by a cached object.
func (a *analyzer) reads(c *callgraph.Call) bool {
	return a.readsCache(c) || slices.ContainsFunc(c.List, func(t callgraph.Target) bool {
		e, _ := a.table.Of(t)
		return len(e.Calls) > 0 || e.yieldsCached()
	})
}

// readsCache reports whether a call may be one of a library's that gives out cached objects.
func (a *analyzer) readsCache(c *callgraph.Call) bool {
	if op := kube.Lookup(c.Callee).Request; op.Verb != 0 {
		return op.Client == kube.Lister || op.Client == kube.Runtime && slices.ContainsFunc(c.Expr.Args, a.skipsCopy)
	}
	return kube.Lookup(c.Callee).Informer == kube.VisitsCache || slices.ContainsFunc(c.List, func(t callgraph.Target) bool {
		op := kube.Lookup(t.Obj).Request
		return op.Client == kube.Lister
	})
}

// acts reports whether a call may read a cache, write, store or call a func value.
func (a *analyzer) acts(c *callgraph.Call) bool {
	switch callee := c.Callee.(type) {
	case *types.Builtin:
		return slices.Contains([]string{"append", "clear", "copy", "delete"}, callee.Name())
	case *types.Func:
		if op := kube.Lookup(callee).Request; op.Verb != 0 {
			return op.Client != kube.Clientset
		}
		if queue, method := kube.QueueOp(a.info, c.Expr); queue != nil {
			return strings.HasPrefix(method, "Add") && a.tracked(kube.QueueItem(a.info.TypeOf(queue)))
		}
		if e := kube.Lookup(callee); e.Informer == kube.VisitsCache || e.Object.Upserts() || len(e.Mutates) > 0 {
			return true
		}
		return slices.ContainsFunc(c.List, func(t callgraph.Target) bool {
			e, _ := a.table.Of(t)
			return len(e.Writes)+len(e.Stores)+len(e.Calls) > 0
		})
	}
	return true
}

// assignsOutside reports whether fn assigns to anything but its own variables.
func assignsOutside(fn *callgraph.Func, info *types.Info) bool {
	outside := func(e ast.Expr) bool {
		name, ok := e.(*ast.Ident)
		return !ok || fn.Obj == nil && info.Uses[name] != nil && !encloses(fn.Cursor.Node(), info.Uses[name].Pos())
	}
	found := false
	ast.Inspect(fn.Body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.AssignStmt:
			found = found || slices.ContainsFunc(n.Lhs, outside)
		case *ast.IncDecStmt:
			found = found || outside(n.X)
		case *ast.SendStmt:
			found = true
		case ast.Expr:
			return false
		}
		return !found
	})
	return found
}
