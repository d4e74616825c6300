package enqueue

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// A plan says how the heavy handlers of one registration get a queue.
type plan struct {
	*registration
	// The jobs for each event; nil where the handler stays as it is. Added and updated may be one.
	added, updated, deleted *job
	// batch takes their place if the work takes nothing from the event.
	batch []*job
	host  *host
	// mends are the callbacks that are light afterwards.
	mends []*callgraph.Func
	// helpers are the functions without results that the jobs call, which get an error.
	helpers []*callgraph.Func
	// context is the one at the registration that the jobs use, or nil.
	context *types.Var
}

// A job is the function that holds a handler's work: the handler, or the one that it passes the event to.
type job struct {
	fn     *callgraph.Func
	object *types.Var // the parameter that brings the latest state
	owner  *types.Var // at the registration
	// context is the plan's as fn knows it, and outer as the registration does.
	context, outer *types.Var
	split
}

func (p *plan) jobs() []*job {
	if p.batch != nil {
		return p.batch
	}
	return slices.Compact(slices.DeleteFunc([]*job{p.added, p.updated, p.deleted}, func(j *job) bool { return j == nil }))
}

// functions returns those of the jobs.
func (p *plan) functions() (funcs []*callgraph.Func) {
	for _, j := range p.jobs() {
		funcs = append(funcs, j.fn)
	}
	return funcs
}

// readsStore reports whether the worker needs the newest state of an object.
func (p *plan) readsStore() bool { return p.added != nil || p.updated != nil }

// newPlan returns nil unless all heavy handlers of r can be moved.
func (m *mender) newPlan(r *registration) *plan {
	p := &plan{registration: r}
	var heavy, light []handler
	for _, h := range r.handlers {
		if len(m.work.Sites(h.fn)) == 0 || m.fixes[h.fn] != nil {
			light = append(light, h)
		} else {
			heavy, p.mends = append(heavy, h), append(p.mends, h.fn)
		}
	}
	// The informer ran the three in turn; a worker would run beside those that stay.
	racy := func(h handler) bool {
		return m.fixes[h.fn] == nil && !m.onlyEnqueues(h.fn, map[*callgraph.Func]bool{}) && m.stateOf(h.fn).meets(m.stateOf(p.mends...))
	}
	elsewhere := func(f *callgraph.Func) bool { return fileOf(f.Cursor) != fileOf(r.stmt) }
	if len(heavy) == 0 || slices.ContainsFunc(light, racy) || slices.ContainsFunc(p.mends, elsewhere) {
		return nil
	}
	if p.batch = m.batchOf(heavy); p.batch == nil && !m.findJobs(p, heavy) {
		return nil
	}
	for _, j := range p.jobs() {
		if p.context = cmp.Or(p.context, j.outer); elsewhere(j.fn) || j.outer != nil && j.outer != p.context {
			return nil
		}
	}
	if !m.exclusive(p) || !m.findHelpers(p) {
		return nil
	}
	if p.host = m.findHost(p); p.host == nil {
		return nil
	}
	return p
}

// findJobs gives each event its job, and reports whether a worker can do them.
func (m *mender) findJobs(p *plan, heavy []handler) bool {
	for _, h := range heavy {
		j := m.newJob(h)
		if j == nil {
			return false
		}
		*map[kube.CallbackKind]**job{kube.OnAdd: &p.added, kube.OnUpdate: &p.updated, kube.OnDelete: &p.deleted}[h.kind] = j
	}
	return p.shareJobs() && m.filterRepeats(p) && !slices.ContainsFunc(p.jobs(), func(j *job) bool { return !m.cut(j, j == p.deleted).settle() })
}

// shareJobs makes one job of an add and an update that end in one function.
// A function that also gets deletes could not tell the worker which it was.
func (p *plan) shareJobs() bool {
	if p.added != nil && p.updated != nil && p.added.fn == p.updated.fn {
		if p.added.object != p.updated.object {
			return false
		}
		p.updated = p.added
	}
	return p.deleted == nil || !slices.ContainsFunc(p.jobs(), func(j *job) bool { return j != p.deleted && j.fn == p.deleted.fn })
}

func (m *mender) handlerJob(h handler) *job {
	j := &job{fn: h.fn, object: newest(h.kind, h.fn), owner: h.owner}
	captured := m.captured(h.fn)
	if i := slices.IndexFunc(captured, isContext); i >= 0 {
		j.context, j.outer = captured[i], captured[i]
	}
	return j
}

// newJob follows a handler that only passes its object on:
//
//	UpdateFunc: func(_, obj any) { c.added(obj) }
func (m *mender) newJob(h handler) *job {
	j := m.handlerJob(h)
	if j.object == nil {
		return nil
	}
	call := m.delegation(h.fn)
	if call == nil {
		return j
	}
	// The worker could not repeat a filter that stands before the call.
	m.cut(j, h.kind == kube.OnDelete)
	if j.first != j.last || m.callOf(j.last.Node().(ast.Stmt)) != call || h.kind != kube.OnDelete && m.filtersState(j) {
		return j
	}
	g := call.List[0].Func
	i := slices.IndexFunc(call.Expr.Args, func(arg ast.Expr) bool {
		return m.isAlias(arg, j.object) || h.kind == kube.OnDelete && kube.IsObject(m.info.TypeOf(arg))
	})
	if i < 0 || g.Sig.Variadic() || len(m.work.Sites(g)) == 0 {
		return j
	}
	next := &job{fn: g, object: g.Sig.Params().At(i)}
	for k, arg := range call.Expr.Args {
		switch param := g.Sig.Params().At(k); {
		case j.outer != nil && m.variable(arg) == j.outer && param.Name() != "_" && param.Name() != "":
			next.context, next.outer = param, j.outer
		case k != i && len(m.callbacks.For(g)) == 0:
			return j
		}
	}
	if sel, ok := call.Expr.Fun.(*ast.SelectorExpr); ok {
		if next.owner = m.receiverOf(sel); next.owner == h.fn.Sig.Recv() {
			next.owner = h.owner
		}
	}
	return next
}

func isContext(v *types.Var) bool { return v != nil && kube.IsContext(v.Type()) }

// exclusive reports whether the plan's functions serve this registration alone.
func (m *mender) exclusive(p *plan) bool {
	for _, f := range slices.Concat(p.mends, p.functions()) {
		registered := 0
		for _, c := range m.callbacks.For(f) {
			registered += c.Registrations
		}
		for _, h := range p.handlers {
			if h.fn == f {
				registered--
			}
		}
		calls := callsOf(f)
		if registered > 0 || len(m.references(f)) > len(calls)+count(p.mends, f) ||
			slices.ContainsFunc(calls, func(call *callgraph.Call) bool { return !slices.Contains(p.mends, call.In) }) {
			return false
		}
	}
	return true
}

func count(funcs []*callgraph.Func, f *callgraph.Func) int {
	return len(funcs) - len(slices.DeleteFunc(slices.Clone(funcs), func(g *callgraph.Func) bool { return g == f }))
}

// filterRepeats reports whether the worker can ask the FilterFunc about the newest state.
func (m *mender) filterRepeats(p *plan) bool {
	if p.filter == nil {
		return true
	}
	targets := m.pkg.Resolve(p.filter)
	if !targets.Complete || len(targets.List) != 1 || targets.List[0].Func == nil {
		return false
	}
	f := targets.List[0].Func
	return m.quiet(f.Body, f) && (f.Obj != nil && targets.Param == nil || f.Cursor.Node() == p.filter || !p.readsStore())
}

// kindName returns the name of the watched type, such as Pod, for use in new names.
func (m *mender) kindName(p *plan) string {
	if p.batch != nil {
		return "Resync"
	}
	for _, j := range p.jobs() {
		candidates := []types.Type{j.object.Type()}
		for cur := range j.fn.Cursor.Preorder((*ast.TypeAssertExpr)(nil)) {
			if assertion := cur.Node().(*ast.TypeAssertExpr); assertion.Type != nil {
				candidates = append(candidates, m.info.TypeOf(assertion.Type))
			}
		}
		if j.item != nil {
			candidates = append(candidates, j.item.Type())
		}
		for _, t := range candidates {
			if named, ok := types.Unalias(gotype.Deref(t)).(*types.Named); ok && kube.IsObject(t) && !kube.IsUnstructured(t) {
				return named.Obj().Name()
			}
		}
	}
	return "Object"
}
