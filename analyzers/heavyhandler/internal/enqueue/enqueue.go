// Package enqueue builds heavyhandler's fixes, after which a handler only
// enqueues: for the worker that its type already has, or for a new one.
package enqueue

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
)

const (
	cachePath     = kube.CachePath
	workqueuePath = kube.WorkqueuePath
	errorsPath    = kube.APIErrorsPath
	runtimePath   = kube.UtilRuntimePath
)

// A mender makes the fixes of one package.
type mender struct {
	pass      *analysis.Pass
	pkg       *callgraph.Package
	info      *types.Info
	callbacks *callback.Result
	work      *blocking.Result
	editor    *edit.Editor
	fixes     map[*callgraph.Func]*edit.Fix

	routed map[*callgraph.Func][]route

	// Indexes, filled on demand.
	quietFunc map[*callgraph.Func]bool
	fallible  map[*callgraph.Func]bool
	named     map[types.Object][]inspector.Cursor
	specs     map[types.Object]*ast.TypeSpec
	made      map[types.Type][]inspector.Cursor
}

// Fixes returns the fix for each of the heavy callbacks that has one. The
// pass's analyzer must require summary, callback and blocking.
func Fixes(pass *analysis.Pass, heavy []callback.Callback) map[*callgraph.Func]*edit.Fix {
	m := &mender{
		pass: pass, pkg: index.Of(pass), info: pass.TypesInfo, callbacks: callback.Of(pass), work: blocking.Of(pass),
		editor: edit.New(pass), quietFunc: map[*callgraph.Func]bool{}, fallible: map[*callgraph.Func]bool{},
		fixes: map[*callgraph.Func]*edit.Fix{},
	}
	var handlers []*callgraph.Func
	for _, c := range heavy {
		if c.Func != nil && c.Kind <= kube.OnEvent {
			handlers = append(handlers, c.Func)
		}
	}
	if len(handlers) > 0 {
		m.routed = m.routes()
		m.useWorkers(handlers)
		m.addQueues()
	}
	return m.fixes
}

// addQueues gives each registration with heavy handlers a queue of its own, so
// that what ran side by side before still does, and nothing else. The queues
// of one type come in one fix, because they edit the same places.
func (m *mender) addQueues() {
	var groups [][]*plan
	byType := map[*types.Named]int{}
	for _, r := range m.registrations() {
		var p *plan
		r.call.In.Do(func() { p = m.newPlan(r) })
		if p == nil {
			continue
		}
		if i, ok := byType[p.host.named]; ok {
			groups[i] = append(groups[i], p)
			continue
		}
		if p.host.named != nil {
			byType[p.host.named] = len(groups)
		}
		groups = append(groups, []*plan{p})
	}
	for _, plans := range groups {
		if len(plans) > 1 { // one that cannot be written must not cost the others their fix
			plans = slices.DeleteFunc(plans, func(p *plan) bool { return m.build([]*plan{p}, edit.New(m.pass)) == nil })
		}
		if len(plans) == 0 {
			continue
		}
		fix := m.build(plans, m.editor)
		for _, p := range plans {
			for _, f := range p.mends {
				m.fixes[f] = fix
			}
		}
	}
}

func (m *mender) build(plans []*plan, editor *edit.Editor) (fix *edit.Fix) {
	plans[0].call.In.Do(func() {
		b := editor.Fix(plans[0].stmt)
		var fields, initial []string
		for _, p := range plans {
			w := &writer{mender: m, Builder: b, plan: p, logging: map[*callgraph.Func]bool{}, final: map[*callgraph.Func][]string{}}
			w.write()
			fields, initial = append(fields, w.fields...), append(initial, w.initial...)
		}
		if len(fields) > 0 {
			b.Append(plans[0].host.fields.Fields.Closing, strings.Join(fields, "\n"))
		}
		if len(initial) > 0 {
			addElements(b, m.pass.Fset, plans[0].host.literal, initial)
		}
		b.Unsafe("check that the work may run later, and on another goroutine")
		fix = b.Done("Move the handler's work to a queue and a worker")
	})
	return fix
}

// variable returns the variable that e names, or nil.
func (m *mender) variable(e ast.Expr) *types.Var {
	id, _ := ast.Unparen(e).(*ast.Ident)
	v, _ := m.info.ObjectOf(id).(*types.Var)
	return v
}

// A vars is a set of local variables.
type vars map[*types.Var]bool

// mentioned returns the local variables that the nodes use.
func (m *mender) mentioned(nodes ...ast.Node) vars {
	found := vars{}
	for _, n := range nodes {
		if n == nil {
			continue
		}
		ast.Inspect(n, func(n ast.Node) bool {
			if id, ok := n.(*ast.Ident); ok {
				if v, ok := m.info.Uses[id].(*types.Var); ok && !v.IsField() && v.Kind() != types.PackageVar {
					found[v] = true
				}
			}
			return true
		})
	}
	return found
}

func (s vars) meets(t vars) bool {
	for v, in := range s {
		if in && t[v] {
			return true
		}
	}
	return false
}

func declares(r analysis.Range, obj types.Object) bool {
	return r.Pos() <= obj.Pos() && obj.Pos() < r.End()
}

func contains(outer, inner analysis.Range) bool {
	return outer.Pos() <= inner.Pos() && inner.End() <= outer.End()
}

// statement returns the innermost statement around cur that is in a list.
func statement(cur inspector.Cursor) inspector.Cursor {
	for c := range cur.Enclosing() {
		if _, ok := c.Node().(ast.Stmt); ok && c.ParentEdgeIndex() >= 0 {
			return c
		}
	}
	return cur
}

func fileOf(cur inspector.Cursor) inspector.Cursor {
	for file := range cur.Enclosing((*ast.File)(nil)) {
		return file
	}
	return cur
}

// isLast reports whether nothing of f runs after stmt.
func isLast(f *callgraph.Func, stmt inspector.Cursor) bool {
	for cur := stmt; cur.Node() != f.Body; cur = cur.Parent() {
		switch cur.Parent().Node().(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			return false
		}
		if _, clause := cur.Node().(*ast.CaseClause); clause || cur.ParentEdgeIndex() < 0 {
			continue
		}
		if next, ok := cur.NextSibling(); ok {
			_, returns := next.Node().(*ast.ReturnStmt)
			return returns
		}
	}
	return true
}
