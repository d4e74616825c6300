package fix

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// newestParam returns the parameter of f that holds the newest state of an event's object, or nil.
func newestParam(c callback.Callback, f *callgraph.Func) *types.Var {
	if c.Func != f || len(c.Objects) == 0 {
		return nil
	}
	return f.Sig.Params().At(c.Objects[len(c.Objects)-1].Param)
}

// keyOf returns the text of what a task is about: the item of its loop, or the
// event's object. It is "" if the handler has no name for that.
func (x *fixer) keyOf(b *edit.Builder, t *task) string {
	explicit := func(text string) string { return b.Qualify(t.first, kube.CachePath, "ExplicitKey") + "(" + text + ")" }
	if len(t.loops()) > 0 {
		parts := x.itemOf(t.region)
		var texts []string
		for _, e := range parts {
			texts = append(texts, b.Text(e))
		}
		switch item := x.Info.TypeOf(parts[0]); {
		case !kube.IsObject(item):
			return explicit(strings.Join(texts, `+"/"+`))
		case gotype.IsStruct(item):
			return "&" + texts[0]
		}
		return texts[0]
	}
	param := newestParam(t.handler, t.f)
	switch {
	case param == nil || b.Lookup(t.first, param.Name()) != param:
		return ""
	case kube.IsDeletedObject(param.Type()):
		return explicit(param.Name() + ".GetKey()")
	}
	return strings.TrimSuffix(param.Name()+"."+t.handler.Objects[len(t.handler.Objects)-1].Field, ".")
}

// stepOf counts the tasks that may have been queued for the same event before t. Those in loops have keys of their own.
func (p *plan) stepOf(t *task) (n int) {
	for _, earlier := range p.tasks {
		leadsTo := func(next inspector.Cursor) bool { return within(t, next.Node()) }
		if earlier.f == t.f && len(earlier.loops())+len(t.loops()) == 0 && slices.ContainsFunc(followers(earlier.last), leadsTo) {
			n++
		}
	}
	return n
}

// hasSteps reports whether an event has several tasks, which must not end each other's
// retries. All the handlers need as many, or a retry might outlive the work that undoes it.
func (p *plan) hasSteps() bool {
	steps := map[*callgraph.Func]int{}
	for _, t := range p.tasks {
		steps[t.f] = max(steps[t.f], p.stepOf(t))
	}
	counts := slices.Collect(maps.Values(steps))
	return slices.Min(counts) > 0 && slices.Min(counts) == slices.Max(counts)
}

// keyNeeds returns the loop around r, if nothing tells the work of its rounds apart.
func (x *fixer) keyNeeds(r *region) []inspector.Cursor {
	if loops := r.loops(); len(loops) > 0 && x.itemOf(r) == nil {
		return loops[:1]
	}
	return nil
}

// itemOf returns what the one slow call in r is given in each round of its loop:
// an object, or else strings, such as a namespace and a name.
func (x *fixer) itemOf(r *region) (parts []ast.Expr) {
	loop, varies := r.loops()[0], false
	sites := x.sitesIn(r)
	if len(sites) != 1 || sites[0].Call == nil {
		return nil
	}
	for c := range sites[0].Call.Cursor.Preorder() {
		e, _ := c.Node().(ast.Expr)
		if c.ParentEdgeKind() != edge.CallExpr_Args || x.Info.Types[e].Value != nil {
			continue
		}
		perRound, outside := false, !stmt.Has[*ast.CallExpr](c)
		for _, v := range stmt.Vars(x.Info, c) {
			perRound, outside = perRound || stmt.Declares(v, loop), outside && !within(declaration{v}, r)
		}
		switch t := x.Info.TypeOf(e); {
		case perRound && outside && kube.IsObject(t) && kube.ItemOf(t) == nil:
			return []ast.Expr{e}
		case outside && types.Identical(t, types.Typ[types.String]):
			parts, varies = append(parts, e), varies || perRound
		}
	}
	if !varies {
		return nil
	}
	return parts
}

// merges reports whether newer work for a key may replace older: all the plan's
// tasks do the same, which brings the cluster to a state and records no event.
func (x *fixer) merges(p *plan) bool {
	first := p.tasks[0]
	// The instances of a controller would share a package's variable, and with it their keys.
	return !x.homeOf(p).inPackage() && !slices.ContainsFunc(p.tasks, func(t *task) bool {
		return t != first && (t.f == first.f || !slices.Equal(x.shape(t), x.shape(first))) ||
			t.handler.Registrations > 1 || x.usesOldObject(t) || x.usesUID(t) || x.countsEvents(t) ||
			x.usesEvent(t) && x.keyOf(x.editor.Fix(t.first), t) == ""
	})
}

// usesEvent reports whether a task uses any of its handler's variables, which may differ between events.
func (x *fixer) usesEvent(t *task) bool {
	return slices.ContainsFunc(x.givenTo(t.region), func(v *types.Var) bool { return v.Kind() != types.RecvVar })
}

// givenTo returns the variables that a region has from its function.
func (x *fixer) givenTo(r *region) (all []*types.Var) {
	for _, s := range r.statements() {
		for _, v := range stmt.Vars(x.Info, s) {
			if r.f.Declares(v) && !within(declaration{v}, r) && !slices.Contains(all, v) {
				all = append(all, v)
			}
		}
	}
	return all
}

// shape returns the names and constants in a task, but for those of the event's object.
func (x *fixer) shape(t *task) (words []string) {
	isObject := func(v *types.Var) bool {
		if v != nil && len(x.Stores(v)) == 1 { // pod, ok := obj.(*corev1.Pod)
			if assertion, ok := x.Stores(v)[0].Value.(*ast.TypeAssertExpr); ok && x.Stores(v)[0].Result == 0 {
				v = stmt.Var(x.Info, assertion.X)
			}
		}
		return v != nil && v == newestParam(t.handler, t.f)
	}
	for _, s := range t.statements() {
		for n := range ast.Preorder(s.Node()) {
			if id, ok := n.(*ast.Ident); ok && !isObject(stmt.Var(x.Info, id)) {
				words = append(words, id.Name)
			} else if constant, ok := n.(*ast.BasicLit); ok {
				words = append(words, constant.Value)
			}
		}
	}
	return words
}

// usesOldObject reports whether a task may act on what an update has changed.
func (x *fixer) usesOldObject(t *task) bool {
	objects := t.handler.Objects
	return len(objects) > 1 && (objects[0].Field != "" || x.dependsOn(t.region, t.f.Sig.Params().At(objects[0].Param)))
}

// usesUID reports whether a task tells its object from a later one of the same name, and so of the same key.
func (x *fixer) usesUID(t *task) bool {
	for c := range t.f.Cursor.Preorder((*ast.SelectorExpr)(nil)) {
		if e := c.Node().(*ast.SelectorExpr); e.Pos() < t.End() && strings.TrimPrefix(e.Sel.Name, "Get") == "UID" {
			return x.usesEvent(t)
		}
	}
	return false
}

// countsEvents reports whether it shows how often a task has run.
func (x *fixer) countsEvents(t *task) bool {
	state := x.stateOf(t.f, t.holds)
	return slices.ContainsFunc(x.sitesIn(t.region), func(site blocking.Site) bool { return !isRepeatable(site) }) ||
		x.addsToObject(t.region) || state.counts() || state.firstChange() != "" && x.usesEvent(t)
}

// addsToObject reports whether r counts in an object, as with quota.Status.Used++.
func (x *fixer) addsToObject(r *region) bool {
	for c := range r.first.Parent().Preorder((*ast.IncDecStmt)(nil), (*ast.AssignStmt)(nil)) {
		if assign, ok := c.Node().(*ast.AssignStmt); !within(c.Node(), r) || ok && (assign.Tok == token.ASSIGN || assign.Tok == token.DEFINE) {
			continue
		}
		target, _ := c.FirstChild()
		if path, _ := access.Of(x.Info, target.Node().(ast.Expr)); path.Var != nil && kube.IsObject(path.Var.Type()) {
			return true
		}
	}
	return false
}

// dependsOn reports whether r uses v, or a variable that is made from it.
func (x *fixer) dependsOn(r *region, v *types.Var) bool {
	made := []*types.Var{v}
	for c, assign := range stmt.Own[*ast.AssignStmt](r.f.Cursor.Child(r.f.Body)) {
		if slices.ContainsFunc(made, func(v *types.Var) bool { return stmt.Mentions(x.Info, v, c) }) {
			for _, e := range assign.Lhs {
				made = append(made, stmt.Var(x.Info, e))
			}
		}
	}
	return slices.ContainsFunc(made, func(v *types.Var) bool { return stmt.Mentions(x.Info, v, r.statements()...) })
}

// isRepeatable reports whether doing a site's work twice leaves what doing it once does.
func isRepeatable(site blocking.Site) bool {
	return !slices.ContainsFunc(site.Works, func(w blocking.Work) bool {
		if w.Kind == kube.APIWrite {
			return strings.HasSuffix(w.Callee, ".Create")
		}
		return w.Kind.Blocks() && !slices.Contains([]kube.Work{kube.APIRead, kube.Sleep, kube.Polling, kube.Retrying}, w.Kind)
	})
}
