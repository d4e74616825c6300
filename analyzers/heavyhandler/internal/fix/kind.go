package fix

import (
	"go/types"
	"regexp"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
)

// A queueKind says what a type of queue does besides running its work in turn.
type queueKind struct {
	// retries says that work which fails runs again, and merges that newer work replaces it while it waits.
	retries, merges bool
	// mixes says that a queue which merges also takes work that nothing replaces, and that cannot fail.
	mixes bool
	// ends says that the worker ends whenever no work is left.
	ends bool
}

// isKeyed reports whether the queue is told which object its work is for.
func (k queueKind) isKeyed() bool { return k.retries || k.merges }

// work returns the type of the funcs that the queue takes.
func (k queueKind) work() string {
	if k.retries {
		return "func() error"
	}
	return "func()"
}

func (k queueKind) serves(plans []*plan) bool {
	return !slices.ContainsFunc(plans, func(p *plan) bool {
		losesWork := k.merges && !p.best.merges && (!k.mixes || p.best.retries)
		return losesWork || p.mustMerge && !k.merges || p.best.retries && !k.retries || p.best.ends && !k.ends
	})
}

// simplestFor returns the simplest kind that suits all the plans, if any does.
func simplestFor(plans []*plan) queueKind {
	k, must := queueKind{merges: true}, false
	for _, p := range plans {
		k = queueKind{retries: k.retries || p.best.retries, merges: k.merges && p.best.merges, ends: k.ends || p.best.ends}
		must = must || p.mustMerge
	}
	if must && !k.merges {
		k.merges, k.mixes = true, true
	}
	return k
}

// typeFor returns a type of queue for the plans of one fix: one that an
// earlier fix has left, or else a new one of the given kind.
func (x *fixer) typeFor(b *edit.Builder, plans []*plan, otherwise queueKind) (name string, kind queueKind) {
	at := plans[0].tasks[0].place()
	for _, name := range typeNames {
		if kind, ok := x.declaredKind(name, at); ok && kind.serves(plans) {
			return name, kind
		}
	}
	return x.declare(b, at, otherwise), otherwise
}

// declaredKind returns the kind of a type that an earlier fix has left, if the code at from can use it.
func (x *fixer) declaredKind(name string, from inspector.Cursor) (kind queueKind, ok bool) {
	t, ok := x.Types.Scope().Lookup(name).(*types.TypeName)
	if !ok {
		return kind, false
	}
	member := func(name string) types.Object {
		obj, _, _ := types.LookupFieldOrMethod(t.Type(), true, x.Types, name)
		return obj
	}
	add, adds := member("add").(*types.Func)
	decl, found := x.Root.FindByPos(t.Pos(), t.Pos()+1)
	if !adds || !found || x.builds(decl) != "" && x.builds(decl) != x.builds(from) {
		return kind, false
	}
	var params []string
	for v := range add.Signature().Params().Variables() {
		params = append(params, v.Type().String())
	}
	kind = queueKind{
		retries: slices.Contains(params, "func() error"),
		merges:  member("pending") != nil, mixes: member("addEach") != nil, ends: member("stopIfIdle") != nil,
	}
	if kind.isKeyed() && len(params) > 0 {
		params = params[1:]
	}
	return kind, member("queue") != nil && (kind.ends || member("start") != nil) && slices.Equal(params, []string{kind.work()})
}

// comesAndGoes reports whether a plan's handlers are done with while the
// process goes on, and would leave a worker behind each time.
func (x *fixer) comesAndGoes(p *plan) bool {
	first := p.tasks[0]
	setUp := x.Enclosing(first.handler.Site.Parent())
	return x.stoppable()[ownerType(first.f.Outermost())] ||
		setUp != nil && (x.stoppable()[ownerType(setUp.Outermost())] || removesHandler(setUp.Outermost()))
}

var shutsDown = regexp.MustCompile(`(?i)^(close|stop|shutdown)$`)

// findStoppable returns the types that have a method to shut them down.
func (x *fixer) findStoppable() map[*types.Named]bool {
	stoppable := map[*types.Named]bool{}
	for _, f := range x.Funcs {
		if owner := ownerType(f); owner != nil && !f.Test && (shutsDown.MatchString(f.Obj.Name()) || removesHandler(f)) {
			stoppable[owner] = true
		}
	}
	return stoppable
}

func removesHandler(f *callgraph.Func) bool {
	return slices.ContainsFunc(f.Literals, removesHandler) ||
		slices.ContainsFunc(f.Calls, func(call *callgraph.Call) bool { return kube.Lookup(call.Callee).Informer == kube.RemovesHandler })
}
