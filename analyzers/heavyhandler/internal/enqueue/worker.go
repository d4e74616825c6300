package enqueue

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// useWorkers hands each handler's work to the worker that already does the same:
//
//	if err := c.sync(ctx, key); err != nil {     =>     c.queue.Add(key)
//		utilruntime.HandleError(err)
//	}
func (m *mender) useWorkers(handlers []*callgraph.Func) {
	// A handler that only passes the event on is mended with the function that it calls.
	mended := map[*callgraph.Func]*edit.Fix{}
	for _, f := range handlers {
		f.Do(func() {
			last := f
			if call := m.delegation(f); call != nil {
				last = call.List[0].Func
			}
			fix, done := mended[last]
			if !done {
				fix = m.useWorker(last)
				mended[last] = fix
			}
			if fix != nil && fileOf(last.Cursor) == fileOf(f.Cursor) {
				m.fixes[f] = fix
			}
		})
	}
}

// delegation returns the call by which f leaves all its slow work to a function without results.
func (m *mender) delegation(f *callgraph.Func) *callgraph.Call {
	call := m.onlySlowCall(f)
	if g := m.voidTarget(call); g == nil || g == f || call.Defer || call.Go {
		return nil
	}
	return call
}

func (m *mender) onlySlowCall(f *callgraph.Func) *callgraph.Call {
	if sites := m.work.Sites(f); len(sites) == 1 {
		return sites[0].Call
	}
	return nil
}

func (m *mender) useWorker(f *callgraph.Func) *edit.Fix {
	call := m.onlySlowCall(f)
	if call.Only() == nil || len(m.routed[call.Only()]) != 1 || !m.servesOnlyEvents(f) {
		return nil
	}
	r, stmt := m.routed[call.Only()][0], statement(call.Cursor)
	sel, ok := ast.Unparen(call.Expr.Fun).(*ast.SelectorExpr)
	last, dropped := m.handling(call, r.queue)
	if !ok || len(call.Expr.Args) != len(r.args) || !dropped || !endsWork(f, last) || !m.ready(r.queue, f) {
		return nil
	}
	if field, _, _ := types.LookupFieldOrMethod(m.info.TypeOf(sel.X), true, m.pkg.Types, r.queue.Name()); field != r.queue {
		return nil
	}
	b := m.editor.Fix(stmt)
	queue := b.Text(sel.X) + "." + r.queue.Name()
	key, object := m.keyOf(f, call, r)
	var text string
	switch item := kube.QueueItem(r.queue.Type()); {
	case key != nil:
		text = fmt.Sprintf("%s.Add(%s)", queue, b.Text(key))
	case object == nil:
		return nil
	case kube.TypeName(item) == cachePath+".ObjectName":
		text = fmt.Sprintf("%s.Add(%s(%s))", queue, b.Qualify(stmt, cachePath, "MetaObjectToName"), b.Text(object))
	case types.AssignableTo(types.Typ[types.String], item):
		name, err := m.localName(b, stmt, "key", "objectKey"), m.localName(b, stmt, "err", "keyErr")
		text = fmt.Sprintf("%[1]s, %[2]s := %[3]s(%[4]s)\nif %[2]s != nil {\n%[5]s(%[2]s)\nreturn\n}\n%[6]s.Add(%[1]s)", name, err,
			b.Qualify(stmt, cachePath, "MetaNamespaceKeyFunc"), b.Text(object), b.Qualify(stmt, runtimePath, "HandleError"), queue)
	default:
		return nil
	}
	old := edit.Range(stmt.Node().Pos(), last.Node().End())
	timed := m.dropOrphans(b, f, old, m.mentioned(sel.X, key, object))
	b.Replace(old, b.Comments(old)+text)
	// A worker that looks the object up may find another or none, and one that
	// does more than the handler did may not be meant for this object. Nor does it hold the handler's locks.
	if slices.Contains(r.args, isObject) || !r.alone || timed || locks(f) {
		b.Unsafe("check that the worker does for this key just what the handler did, and needs none of its locks")
	}
	return b.Done("Enqueue the key for the existing worker")
}

// servesOnlyEvents reports whether nothing but handlers waits for f's work.
func (m *mender) servesOnlyEvents(f *callgraph.Func) bool {
	if len(m.callbacks.For(f)) == 0 && (f.Obj == nil || f.Obj.Exported() || m.usedAsValue(f)) {
		return false
	}
	return f.Sig.Results().Len() == 0 && !slices.ContainsFunc(f.Callers, func(call *callgraph.Call) bool {
		return !call.In.Test && (len(m.callbacks.For(call.In)) == 0 || !isLast(call.In, statement(call.Cursor)))
	})
}

// endsWork reports whether nothing of f runs after stmt, but for its turns in a loop over items.
func endsWork(f *callgraph.Func, stmt inspector.Cursor) bool {
	if _, more := stmt.NextSibling(); !more && stmt.Parent().ParentEdgeKind() == edge.RangeStmt_Body {
		stmt = stmt.Parent().Parent()
	}
	return isLast(f, stmt)
}

// handling returns the last statement that deals with call's outcome, and
// whether the error is at most logged, or left to the queue.
func (m *mender) handling(call *callgraph.Call, queue *types.Var) (last inspector.Cursor, dropped bool) {
	last = statement(call.Cursor)
	if m.dropsOutcome(last.Node(), call) {
		return last, true
	}
	assign, ok := call.Cursor.Parent().Node().(*ast.AssignStmt)
	if !ok || len(assign.Rhs) != 1 || slices.ContainsFunc(assign.Lhs, func(e ast.Expr) bool {
		return !isBlank(e) && (m.variable(e) == nil || !declares(call.In.Body, m.variable(e)))
	}) {
		return last, false
	}
	if last.Node() == assign {
		if last, ok = last.NextSibling(); !ok {
			return last, false
		}
	}
	reports := func(s ast.Stmt) bool { return m.logs(s, call.In) || m.requeues(s, call, queue) }
	branch, ok := last.Node().(*ast.IfStmt)
	if !ok {
		next := m.callOf(last.Node().(ast.Stmt))
		return last, next != nil && kube.Lookup(next.Callee).Effect == kube.HandlesError && m.quiet(next.Expr, call.In)
	}
	body := branch.Body.List
	if _, returns := m.onlyLogs(branch.Body, call.In); returns {
		body = body[:len(body)-1]
	}
	return last, (branch.Init == nil || branch.Init == assign) && branch.Else == nil && m.quiet(branch.Cond, call.In) &&
		m.mentioned(branch.Cond)[m.variable(assign.Lhs[len(assign.Lhs)-1])] && !slices.ContainsFunc(body, func(s ast.Stmt) bool { return !reports(s) })
}

// requeues reports whether s adds one of call's arguments to the queue.
func (m *mender) requeues(s ast.Stmt, call *callgraph.Call, queue *types.Var) bool {
	add := m.callOf(s)
	if add == nil {
		return false
	}
	to, method := kube.QueueOp(m.info, add.Expr)
	field, ok := to.(*ast.SelectorExpr)
	return ok && m.variable(field.Sel) == queue && strings.HasPrefix(method, "Add") &&
		slices.ContainsFunc(call.Expr.Args, func(arg ast.Expr) bool { return types.ExprString(arg) == types.ExprString(add.Expr.Args[0]) })
}

// dropsOutcome reports whether stmt makes the call and keeps none of its results.
func (m *mender) dropsOutcome(stmt ast.Node, call *callgraph.Call) bool {
	switch stmt := stmt.(type) {
	case *ast.ExprStmt:
		outer := m.callOf(stmt)
		return outer == call || outer != nil && kube.Lookup(outer.Callee).Effect == kube.HandlesError && slices.Contains(outer.Expr.Args, ast.Expr(call.Expr))
	case *ast.AssignStmt:
		return stmt.Rhs[0] == call.Expr && !slices.ContainsFunc(stmt.Lhs, func(e ast.Expr) bool { return !isBlank(e) })
	}
	return false
}

func asIdent(e ast.Expr) *ast.Ident {
	id, _ := e.(*ast.Ident)
	return id
}

func isBlank(e ast.Expr) bool { return asIdent(e) != nil && asIdent(e).Name == "_" }

// ready reports whether the queue exists before the handler f is registered.
// One that Run makes may still be nil when the first event comes.
func (m *mender) ready(queue *types.Var, f *callgraph.Func) bool {
	registered := m.callbacks.For(f)
	for _, call := range f.Callers {
		registered = append(slices.Clip(registered), m.callbacks.For(call.In)...)
	}
	for _, store := range m.pkg.Stores(queue) {
		if store.Test || store.In == nil || store.Value == nil {
			continue
		}
		for _, c := range registered {
			if here := m.pkg.Enclosing(c.Site) == store.In; here && store.Value.Pos() > c.Site.Node().Pos() ||
				!here && store.In.Sig.Recv() != nil {
				return false
			}
		}
	}
	return true
}

// keyOf returns what makes the worker repeat the handler's call: the key that
// the call is given, or else the object whose key it would be.
func (m *mender) keyOf(f *callgraph.Func, call *callgraph.Call, r route) (key, object ast.Expr) {
	for i, arg := range call.Expr.Args {
		var of ast.Expr
		switch r.args[i] {
		case isAnyContext:
			continue
		case isKey:
			if key != nil || !m.quiet(arg, f) || !types.AssignableTo(m.info.TypeOf(arg), kube.QueueItem(r.queue.Type())) {
				return nil, nil
			}
			key = arg
			continue
		case isNamespace:
			of = m.ownerOf(arg, "Namespace")
		case isName:
			of = m.ownerOf(arg, "Name")
		case isObject:
			of = m.eventObject(f, arg)
		}
		if of == nil || object != nil && types.ExprString(of) != types.ExprString(object) {
			return nil, nil
		}
		object = of
	}
	if key != nil && object != nil {
		return nil, nil
	}
	return key, object
}

// ownerOf returns pod for pod.Name or pod.GetName().
func (m *mender) ownerOf(e ast.Expr, field string) ast.Expr {
	if call, ok := e.(*ast.CallExpr); ok {
		e, field = call.Fun, "Get"+field
	}
	if sel, ok := e.(*ast.SelectorExpr); ok && sel.Sel.Name == field && m.variable(sel.X) != nil {
		if t := m.info.TypeOf(sel.X); kube.IsObject(t) && (gotype.Deref(t) != t || types.IsInterface(t)) {
			return sel.X
		}
	}
	return nil
}

// eventObject returns e, or what it is a copy of, if that is the object which an add or an update brings.
func (m *mender) eventObject(f *callgraph.Func, e ast.Expr) ast.Expr {
	if call, ok := e.(*ast.CallExpr); ok {
		if c := m.pkg.CallAt(call); c != nil && c.Receiver() != nil && c.Callee.Name() == "DeepCopy" {
			e = c.Receiver()
		}
	}
	roles := slices.Clone(m.callbacks.For(f))
	if len(roles) == 0 {
		return nil
	}
	for _, call := range f.Callers {
		roles = append(roles, m.callbacks.For(call.In)...)
	}
	for _, c := range roles {
		if c.Kind != kube.OnAdd && c.Kind != kube.OnUpdate {
			return nil
		}
	}
	if !m.isAlias(e, newest(roles[0].Kind, f)) || !m.isUnchanged(f, e) {
		return nil
	}
	return e
}

// isUnchanged reports whether the statements before e's are quiet, so that e is as the cache holds it.
func (m *mender) isUnchanged(f *callgraph.Func, e ast.Expr) bool {
	return !slices.ContainsFunc(f.Body.List, func(s ast.Stmt) bool { return s.End() < e.Pos() && !m.quiet(s, f) })
}

// dropOrphans deletes the definitions that only the old statements used, such
// as that of a context. It reports whether that context had a limit.
func (m *mender) dropOrphans(b *edit.Builder, f *callgraph.Func, old analysis.Range, kept vars) (timed bool) {
	orphans := vars{}
	for id := range f.Outermost().Cursor.Preorder((*ast.Ident)(nil)) {
		if v, ok := m.info.Uses[id.Node().(*ast.Ident)].(*types.Var); ok && v.Kind() == types.LocalVar && !declares(old, v) {
			if !contains(old, id.Node()) {
				kept[v] = kept[v] || !isAssigned(id)
			} else {
				orphans[v] = true
			}
		}
	}
	for v := range orphans {
		if kept[v] {
			continue
		}
		name, _ := f.Outermost().Cursor.FindByPos(v.Pos(), v.Pos()+1)
		definition, ok := name.Parent().Node().(*ast.AssignStmt)
		if !ok || len(m.pkg.Stores(v)) != 1 || len(m.mentioned(definition)) > 0 || !m.quiet(definition, f) {
			b.Refuse()
			return false
		}
		b.Delete(name.Parent())
		next, more := name.Parent().NextSibling()
		if len(definition.Lhs) == 1 || !more {
			continue
		}
		cancel, ok := next.Node().(*ast.DeferStmt)
		if !ok || !isContext(v) || m.variable(cancel.Call.Fun) != m.variable(definition.Lhs[1]) {
			b.Refuse()
			return false
		}
		b.Delete(next)
		timed = true
	}
	return timed
}

func isAssigned(id inspector.Cursor) bool {
	assign, ok := id.Parent().Node().(*ast.AssignStmt)
	return ok && slices.Contains(assign.Lhs, id.Node().(ast.Expr))
}

// localName returns the first wish that hides nothing at cur. Unlike
// [edit.Builder.Name] it may give one name to several functions.
func (m *mender) localName(b *edit.Builder, at inspector.Cursor, wishes ...string) string {
	for _, name := range wishes {
		if b.Lookup(at, name) == nil {
			return name
		}
	}
	return b.Name(at, wishes...)
}

func locks(f *callgraph.Func) bool { return slices.ContainsFunc(f.Calls, stmt.IsLock) }
