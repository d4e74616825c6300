package enqueue

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/flow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/summary"
)

// useWorkers hands each handler's work to the worker that already does the same:
//
//	if err := c.sync(ctx, key); err != nil {     =>     c.queue.Add(key)
//		utilruntime.HandleError(err)
//	}
func (m *mender) useWorkers(handlers []*summary.Func) {
	routes := m.routes()
	if len(routes) == 0 {
		return
	}
	// A handler that only passes the event on is mended with the function that it calls.
	mended := map[*summary.Func]*edit.Fix{}
	for _, f := range handlers {
		f.Do(func() {
			last := f
			if call := m.delegation(f); call != nil {
				last = call.List[0].Func
			}
			fix, done := mended[last]
			if !done {
				fix = m.useWorker(last, routes)
				mended[last] = fix
			}
			if fix != nil && fileOf(last.Cursor) == fileOf(f.Cursor) {
				m.fixes[f] = fix
			}
		})
	}
}

// delegation returns the call by which f leaves all its slow work to a function without results.
func (m *mender) delegation(f *summary.Func) *summary.Call {
	call := m.onlySlowCall(f)
	if call == nil || call.Defer || call.Go || !call.Complete || len(call.List) != 1 {
		return nil
	}
	if g := call.List[0].Func; g == nil || g.Sig.Results().Len() > 0 || g == f {
		return nil
	}
	return call
}

func (m *mender) onlySlowCall(f *summary.Func) *summary.Call {
	if sites := m.work.Sites(f); len(sites) == 1 {
		return sites[0].Call
	}
	return nil
}

func (m *mender) useWorker(f *summary.Func, routes map[*summary.Func][]route) *edit.Fix {
	call := m.onlySlowCall(f)
	if call == nil || !call.Complete || len(call.List) != 1 || len(routes[call.List[0].Func]) != 1 || !m.servesOnlyEvents(f) {
		return nil
	}
	r, stmt := routes[call.List[0].Func][0], statement(call.Cursor)
	sel, ok := ast.Unparen(call.Expr.Fun).(*ast.SelectorExpr)
	if !ok || len(call.Expr.Args) != len(r.args) || !m.dropsOutcome(stmt.Node(), call) || !isLast(f, stmt) || !m.ready(r.queue, f) {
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
	m.dropOrphans(b, f, stmt, m.mentioned(sel.X, key, object))
	b.Replace(stmt.Node(), commentsIn(stmt)+text)
	// A worker that looks the object up may find another or none, and one that
	// does more than the handler did may not be meant for this object.
	return b.Done("Enqueue the key for the existing worker", slices.Contains(r.args, isObject) || !r.alone)
}

// servesOnlyEvents reports whether nothing but handlers waits for f's work.
func (m *mender) servesOnlyEvents(f *summary.Func) bool {
	if len(m.callbacks.For(f)) == 0 && (f.Obj == nil || f.Obj.Exported() || m.usedAsValue(f)) {
		return false
	}
	return f.Sig.Results().Len() == 0 && !slices.ContainsFunc(f.Callers, func(call *summary.Call) bool {
		return !call.In.Test && (len(m.callbacks.For(call.In)) == 0 || !isLast(call.In, statement(call.Cursor)))
	})
}

// dropsOutcome reports whether stmt makes the call and at most logs its error.
func (m *mender) dropsOutcome(stmt ast.Node, call *summary.Call) bool {
	switch stmt := stmt.(type) {
	case *ast.ExprStmt:
		outer := m.callOf(stmt)
		return outer == call || outer != nil && kube.HandlesError(outer.Callee) && slices.Contains(outer.Expr.Args, ast.Expr(call.Expr))
	case *ast.AssignStmt:
		return stmt.Rhs[0] == call.Expr && !slices.ContainsFunc(stmt.Lhs, func(e ast.Expr) bool { return !isBlank(e) })
	case *ast.IfStmt:
		init, ok := stmt.Init.(*ast.AssignStmt)
		logs, _ := m.onlyLogs(stmt.Body, call.In)
		return ok && len(init.Rhs) == 1 && init.Rhs[0] == call.Expr && stmt.Else == nil && logs && m.quiet(stmt.Cond, call.In) &&
			!slices.ContainsFunc(init.Lhs, func(e ast.Expr) bool { return !isBlank(e) && m.info.Defs[asIdent(e)] == nil })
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
func (m *mender) ready(queue *types.Var, f *summary.Func) bool {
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
func (m *mender) keyOf(f *summary.Func, call *summary.Call, r route) (key, object ast.Expr) {
	for i, arg := range call.Expr.Args {
		var of ast.Expr
		switch r.args[i] {
		case isContext:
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
		if t := m.info.TypeOf(sel.X); kube.IsObject(t) && (flow.Deref(t) != t || types.IsInterface(t)) {
			return sel.X
		}
	}
	return nil
}

// eventObject returns e, or what it is a copy of, if that is the object which an add or an update brings.
func (m *mender) eventObject(f *summary.Func, e ast.Expr) ast.Expr {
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
func (m *mender) isUnchanged(f *summary.Func, e ast.Expr) bool {
	return !slices.ContainsFunc(f.Body.List, func(s ast.Stmt) bool { return s.End() < e.Pos() && !m.quiet(s, f) })
}

// dropOrphans deletes the definitions that only stmt used, such as that of a context.
func (m *mender) dropOrphans(b *edit.Builder, f *summary.Func, stmt inspector.Cursor, kept vars) {
	orphans := m.mentioned(stmt.Node())
	for id := range f.Outermost().Cursor.Preorder((*ast.Ident)(nil)) {
		if v, ok := m.info.Uses[id.Node().(*ast.Ident)].(*types.Var); ok && (kept[v] || !stmt.Contains(id) && !isAssigned(id)) {
			delete(orphans, v)
		}
	}
	for v := range orphans {
		if v.Kind() != types.LocalVar || declares(stmt.Node(), v) {
			continue
		}
		name, _ := f.Outermost().Cursor.FindByPos(v.Pos(), v.Pos()+1)
		definition, ok := name.Parent().Node().(*ast.AssignStmt)
		if !ok || len(definition.Lhs) != 1 || len(m.pkg.Stores(v)) != 1 || len(m.mentioned(definition)) > 0 || !m.quiet(definition, f) {
			b.Refuse()
			return
		}
		b.Delete(name.Parent())
	}
}

func isAssigned(id inspector.Cursor) bool {
	assign, ok := id.Parent().Node().(*ast.AssignStmt)
	return ok && slices.Contains(assign.Lhs, id.Node().(ast.Expr))
}

// commentsIn returns the comments inside a statement that is about to go, a line each.
func commentsIn(stmt inspector.Cursor) string {
	var text strings.Builder
	for _, group := range fileOf(stmt).Node().(*ast.File).Comments {
		if contains(stmt.Node(), group) {
			for _, comment := range group.List {
				text.WriteString(comment.Text + "\n")
			}
		}
	}
	return text.String()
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
