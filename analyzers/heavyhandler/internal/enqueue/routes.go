package enqueue

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// A meaning is what a worker's value is to the item that it took.
type meaning int

const (
	isUnrelated meaning = iota
	isAnyContext
	isKey
	isNamespace
	isName
	isObject // from a cache, under that key
)

// A route is the way by which a worker calls a function for every item of a queue.
type route struct {
	queue *types.Var // a field
	args  []meaning
	// alone says that the worker does no other slow work for the item.
	alone bool
}

// A tracer follows the items of one queue through its worker.
type tracer struct {
	*mender
	queue    *types.Var
	meanings map[*types.Var]meaning
	seen     map[*callgraph.Func]bool
	routes   map[*callgraph.Func][]route
}

// routes returns the functions that the package's workers call for each item.
func (m *mender) routes() map[*callgraph.Func][]route {
	routes := map[*callgraph.Func][]route{}
	for _, root := range m.callbacks.Roots {
		for _, call := range root.Func.Calls {
			queue, method := kube.QueueOp(m.info, call.Expr)
			field, ok := queue.(*ast.SelectorExpr)
			assign, assigned := call.Cursor.Parent().Node().(*ast.AssignStmt)
			if method != "Get" || !ok || !assigned || m.variable(field.X) == nil || m.variable(field.Sel) == nil {
				continue
			}
			t := &tracer{m, m.variable(field.Sel), map[*types.Var]meaning{m.variable(assign.Lhs[0]): isKey}, map[*callgraph.Func]bool{}, routes}
			t.trace(root.Func, m.variable(field.X), true)
		}
	}
	return routes
}

// servesKeys reports whether a worker calls f with each key.
func (m *mender) servesKeys(f *callgraph.Func) bool {
	return slices.ContainsFunc(m.routed[f], func(r route) bool { return slices.Contains(r.args, isKey) })
}

// trace follows the calls that f makes on self, the queue's owner.
func (t *tracer) trace(f *callgraph.Func, self *types.Var, alone bool) {
	t.seen[f] = true
	for _, call := range f.Calls {
		g := call.Only()
		if call.Go || g == nil || !t.always(call) {
			continue
		}
		sel, ok := ast.Unparen(call.Expr.Fun).(*ast.SelectorExpr)
		if onSelf := ok && t.variable(sel.X) == self; t.seen[g] || !onSelf && g.Parent != f || g.Sig.Variadic() {
			continue
		}
		r := route{queue: t.queue, alone: alone && !slices.ContainsFunc(t.work.Sites(f), func(s blocking.Site) bool {
			return s.Call != call && s.Work.Blocks()
		})}
		for i, arg := range call.Expr.Args {
			r.args = append(r.args, t.meaning(arg, 0))
			t.meanings[g.Sig.Params().At(i)] = r.args[i]
		}
		// Without its namespace, a name is that of any number of objects.
		if !slices.Contains(r.args, isUnrelated) && slices.Contains(r.args, isName) == slices.Contains(r.args, isNamespace) &&
			!slices.ContainsFunc(t.routes[g], func(known route) bool { return known.queue == r.queue }) {
			t.routes[g] = append(t.routes[g], r)
		}
		if g.Sig.Recv() != nil {
			t.trace(g, g.Sig.Recv(), r.alone)
		} else {
			t.trace(g, self, r.alone)
		}
	}
}

// always reports whether call is made unless something before it fails.
func (t *tracer) always(call *callgraph.Call) bool {
	for cur := call.Cursor; cur != call.In.Cursor; cur = cur.Parent() {
		switch cur.ParentEdgeKind() {
		case edge.IfStmt_Body, edge.IfStmt_Else, edge.CaseClause_Body, edge.CommClause_Body, edge.BinaryExpr_Y, edge.RangeStmt_Body:
			return false
		case edge.BlockStmt_List:
			for before, ok := cur.PrevSibling(); ok; before, ok = before.PrevSibling() {
				if leaves(before) && !t.testsFailure(before.Node()) {
					return false
				}
			}
		}
	}
	return true
}

func leaves(stmt inspector.Cursor) bool {
	found := false
	stmt.Inspect([]ast.Node{(*ast.FuncLit)(nil), (*ast.ReturnStmt)(nil), (*ast.BranchStmt)(nil)}, func(cur inspector.Cursor) bool {
		_, literal := cur.Node().(*ast.FuncLit)
		found = found || !literal
		return false
	})
	return found
}

// testsFailure reports whether stmt is an if about nothing but errors, and the
// flags that come with an item, an assertion or a look-up.
func (t *tracer) testsFailure(stmt ast.Node) bool {
	branch, ok := stmt.(*ast.IfStmt)
	if !ok || branch.Else != nil {
		return false
	}
	tested := t.mentioned(branch.Cond)
	for v := range tested {
		isFlag := !slices.ContainsFunc(t.pkg.Stores(v), func(s callgraph.Store) bool {
			call, _ := s.Value.(*ast.CallExpr)
			return s.Result == 0 || t.pkg.CallAt(call) != nil && !kube.IsLibrary(pkgOf(t.pkg.CallAt(call).Callee))
		})
		if !kube.IsError(v.Type()) && (v.Kind() != types.LocalVar || !isFlag || v.Type() != types.Typ[types.Bool]) {
			return false
		}
	}
	return len(tested) > 0
}

func pkgOf(obj types.Object) *types.Package {
	if obj == nil {
		return nil
	}
	return obj.Pkg()
}

// meaning returns what e, or its result with this index, is to the item.
func (t *tracer) meaning(e ast.Expr, result int) meaning {
	if e == nil {
		return isUnrelated
	}
	if kube.IsContext(t.info.TypeOf(e)) {
		return isAnyContext
	}
	switch e := access.Bare(t.info, e).(type) {
	case *ast.Ident:
		v := t.variable(e)
		if v == nil {
			return isUnrelated
		}
		stores := t.pkg.Stores(v)
		known, ok := t.meanings[v]
		if !ok && len(stores) == 1 {
			t.meanings[v] = isUnrelated
			t.meanings[v] = t.meaning(stores[0].Value, stores[0].Result)
			return t.meanings[v]
		}
		if len(stores) == 0 || len(stores) == 1 && v.Kind() == types.LocalVar {
			return known
		}
	case *ast.SelectorExpr:
		if kube.TypeName(t.info.TypeOf(e.X)) == cachePath+".ObjectName" && t.meaning(e.X, 0) == isKey {
			return map[string]meaning{"Namespace": isNamespace, "Name": isName}[e.Sel.Name]
		}
	case *ast.CallExpr:
		return t.resultMeaning(t.pkg.CallAt(e), result)
	}
	return isUnrelated
}

func (t *tracer) resultMeaning(call *callgraph.Call, result int) meaning {
	if call.Callee != nil && call.Callee.Name() == "DeepCopy" && t.meaning(call.Receiver(), 0) == isObject {
		return isObject
	}
	if len(call.Expr.Args) != 1 {
		return isUnrelated
	}
	arg := t.meaning(call.Expr.Args[0], 0)
	if kube.Lookup(call.Callee).Informer == kube.SplitsKey && arg == isKey && result < 2 {
		return isNamespace + meaning(result)
	}
	if op := kube.Lookup(call.Callee).Request; op.Client == kube.Lister && op.Verb == kube.Get && result == 0 && (arg == isKey || arg == isName) {
		return isObject
	}
	return isUnrelated
}
