package fix

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// wholeTasksFor makes a task of each handler that is registered with one of a bug's,
// or else returns none. They still run one at a time and in order, with their locks
// and their state, and whoever else calls one still waits for it:
//
//	AddFunc: c.added,     =>     AddFunc: func(obj any) {
//	                                 tasks.add(obj, func() error { return c.added(obj) })
//	                             },
func (x *fixer) wholeTasksFor(bug []Route, index int) (tasks []*task) {
	for _, r := range bug {
		if !r.Kind.Blocks() || onlyPauses(r.Site) || r.Handler.Site.ParentEdgeKind() != edge.KeyValueExpr_Value {
			return nil
		}
		funcs := r.Handler.Site.Parent().Parent()
		for _, element := range funcs.Node().(*ast.CompositeLit).Elts {
			value := element.(*ast.KeyValueExpr).Value
			if stmt.IsNil(x.Info, value) {
				continue
			}
			h, ok := x.handlerAt[value]
			if !ok || !x.goesWhole(h, funcs) {
				return nil
			}
			if len(h.Func.Body.List) > 0 {
				tasks = append(tasks, &task{region: bodyOf(h.Func), handler: h, bugs: []int{index}, whole: true})
			}
		}
	}
	return tasks
}

// goesWhole reports whether h is an informer's handler that only the literal funcs
// registers, and whose work no comment wants done at once.
func (x *fixer) goesWhole(h callback.Callback, funcs inspector.Cursor) bool {
	meant := func(site blocking.Site) bool { return slices.ContainsFunc(site.Works, blocking.Work.IsExcused) }
	if h.Kind > kube.OnDelete || h.Registrations > 1 || slices.ContainsFunc(x.model.Sites(h.Func), meant) {
		return false
	}
	if h.Func.Cursor == h.Site {
		return x.lines(h.Func.Body) <= longest && !h.Func.HasGoto()
	}
	if method, ok := h.Site.Node().(*ast.SelectorExpr); ok && !x.staysPut(method.X, h.Func) {
		return false
	}
	elsewhere := func(id *ast.Ident) bool { return !within(id, funcs.Node()) }
	return slices.Contains(h.Func.Mentions(), nameIn(h.Site.Node())) && !slices.ContainsFunc(h.Func.Mentions(), elsewhere)
}

// staysPut reports whether a method's receiver is the same at each event as at the registration.
func (x *fixer) staysPut(receiver ast.Expr, method *callgraph.Func) bool {
	v := stmt.Var(x.Info, receiver)
	if v == nil || method.Sig.Recv() == nil {
		return false
	}
	if gotype.IsStruct(v.Type()) {
		return !gotype.IsStruct(method.Sig.Recv().Type()) // it is given the variable's address
	}
	stores := x.Stores(v)
	return len(stores) == 0 && v.Kind() != types.LocalVar || len(stores) == 1 && stores[0].Value != nil && v.Kind() == types.LocalVar
}

// wrap registers, in the place of a task's function, one that hands its call to a queue.
func (x *fixer) wrap(b *edit.Builder, t *task, q queue, failing *failures) {
	site := t.handler.Site
	callee, _, _ := strings.Cut(b.Text(site.Node()), ".")
	var names, params []string
	for i, v := range slices.Collect(t.f.Sig.Params().Variables()) {
		name := v.Name()
		if name == "" || name == "_" {
			name = [...]string{"obj", "isInInitialList"}[i]
			if t.handler.Kind == kube.OnUpdate {
				name = [...]string{"oldObj", "newObj"}[i]
			}
		}
		for name == callee || name == q.name || slices.Contains(names, name) {
			name += "2"
		}
		param := name
		if i+1 == t.f.Sig.Params().Len() || !types.Identical(v.Type(), t.f.Sig.Params().At(i+1).Type()) {
			param += " " + b.Type(site, v.Type())
		}
		names, params = append(names, name), append(params, param)
	}
	work := b.Text(site.Node()) + "(" + strings.Join(names, ", ") + ")"
	if q.retries && x.addResult(b, t.f, failing) {
		work = "return " + work
	} else if q.retries {
		work = "\n" + work + "\nreturn nil\n"
	}
	key := names[t.handler.Objects[len(t.handler.Objects)-1].Param]
	if kube.IsDeletedObject(t.f.Sig.Params().At(0).Type()) {
		key = b.Qualify(site, kube.CachePath, "ExplicitKey") + "(" + key + ".GetKey())"
	}
	b.Replace(site.Node(), fmt.Sprintf("func(%s) {\n%s\n}", strings.Join(params, ", "), x.add(b, t, q, key, work)))
}

// unfold gives each element of a literal a line of its own.
func (x *fixer) unfold(b *edit.Builder, funcs inspector.Cursor) {
	literal := funcs.Node().(*ast.CompositeLit)
	end := literal.Lbrace
	for _, element := range literal.Elts {
		if x.lines(edit.Range(end, element.Pos())) == 1 {
			b.In(funcs).Insert(element.Pos(), "\n")
		}
		end = element.End()
	}
	if x.lines(edit.Range(end, literal.Rbrace)) == 1 {
		b.In(funcs).Replace(edit.Range(end, literal.Rbrace+1), ",\n}")
	}
}
