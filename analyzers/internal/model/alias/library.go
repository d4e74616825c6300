package alias

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// library makes a call that is known by table or by shape, if it is one.
func (f *frame) library(c *callgraph.Call, in invocation) ([]value, bool) {
	if v, ok := c.Callee.(*types.Var); ok && len(kube.Lookup(v).Mutates) > 0 {
		f.mutate(kube.Lookup(v).Mutates, v, in)
		return nil, true
	}
	fn, ok := c.Callee.(*types.Func)
	if !ok {
		return nil, false
	}
	if op := kube.Lookup(fn).Request; op.Verb != 0 && c.Receiver() != nil {
		return f.client(op, c, in), true
	}
	if results, ok := f.queue(c, in); ok {
		return results, true
	}
	if kube.Lookup(fn).Copy == kube.Deep {
		f.mutate(kube.Lookup(fn).Mutates, fn, in)
		return []value{f.fresh(copied, c.Expr)}, true
	}
	if f.pkg.Owns(fn.Pkg()) {
		return nil, false
	}
	entry := kube.Lookup(fn)
	if part := entry.Accessor.Part; entry.Accessor.Sets && part != "" && len(in.args) == 2 {
		at := f.memory.walk(place{value: in.args[0].value}, parsePart(part)).at
		f.write(at, how{site: site{c.Expr, in.args[0].expr}})
		if f.tracked(fn.Signature().Params().At(0).Type()) {
			f.memory = f.memory.store(at, in.args[1].value)
		}
		return nil, true
	}
	if i := kube.UpsertedArgument; entry.Object.Upserts() && i < len(in.args) {
		f.overwrite(in.args[i], pointee, how{Chain: f.nameOf(fn), Decoded: true, site: in.how.site})
	}
	if entry.Informer == kube.VisitsCache && entry.Calls[0].Func < len(in.args) {
		item := argument{value: f.cachedValue(f.origin(c.Expr, f.nameOf(fn)))}
		f.callValue(in.args[entry.Calls[0].Func].value, invocation{args: []argument{item}, how: in.how})
	}
	f.mutate(kube.Lookup(fn).Mutates, fn, in)
	return f.aliases(fn, in), true
}

func (f *frame) mutate(mutations []kube.Mutation, callee types.Object, in invocation) {
	for _, m := range mutations {
		if m.Operand < len(in.args) {
			f.overwrite(in.args[m.Operand], parsePart(m.Part), how{Chain: f.nameOf(callee), site: in.how.site})
		}
	}
}

// overwrite writes a part of arg, which afterwards shares nothing unless only
// some of its elements were written.
func (f *frame) overwrite(arg argument, part path, h how) {
	at := f.memory.walk(place{value: arg.value}, part).at
	h.site.object = arg.expr
	f.write(at, h)
	if !part.endsIn(element) {
		f.memory = f.memory.store(at, f.fresh(local, f.call))
	}
}

func (f *frame) aliases(fn *types.Func, in invocation) []value {
	var results []value
	for _, alias := range kube.Lookup(fn).Aliases {
		if alias.Operand >= len(in.args) {
			continue
		}
		v := f.memory.read(f.memory.walk(place{value: in.args[alias.Operand].value}, parsePart(alias.From)))
		switch {
		case kube.Lookup(fn).Copy == kube.Shallow:
			v = f.holding(copied, f.call, element, v)
		case alias.At != "":
			v = f.holding(local, f.call, parsePart(alias.At), v)
		}
		results = append(results, make([]value, alias.Result+1-len(results))...)
		results[alias.Result] = v
	}
	return results
}

// client makes a call of a lister or an API client.
func (f *frame) client(op kube.Request, c *callgraph.Call, in invocation) []value {
	switch {
	case op.Client == kube.Lister && !f.readsOwnStore(c) && !f.mayCopy(c):
		object := f.cachedValue(f.origin(c.Expr, f.readName(c)))
		if op.Verb == kube.List { // the slice itself is built for each call
			object = f.holding(local, c.Expr, element, object)
		}
		return []value{object}
	case op.Client != kube.Runtime || op.Object < 0 || op.Object+1 >= len(in.args):
	case op.Verb != kube.Delete && op.Verb != kube.Watch:
		target := in.args[op.Object+1]
		f.overwrite(target, pointee, how{Chain: chainOf(c.Callee.Name()), Decoded: true, site: in.how.site})
		if !op.Verb.Writes() && slices.ContainsFunc(c.Expr.Args, f.skipsCopy) {
			f.readWithoutCopy(op.Verb, c, target.value)
		}
	}
	return nil
}

// readWithoutCopy leaves shallow copies of the cache's objects in target.
func (f *frame) readWithoutCopy(verb kube.Verb, c *callgraph.Call, target value) {
	origin := f.origin(c.Expr, chainOf(c.Callee.Name()+" with UnsafeDisableDeepCopy"))
	v, part := valueOf(f.cachedValue(origin).whole().then(pointee)...), pointee
	if verb == kube.List {
		v, part = f.holding(local, c.Expr, element, v), pointee+field("Items")
	}
	f.memory = f.memory.store(target.whole().then(part), v)
}

// skipsCopy reports whether an argument is, or is a variable set once to, an
// option that turns off controller-runtime's copying.
func (a *analyzer) skipsCopy(arg ast.Expr) bool {
	if p, ok := access.Of(a.info, arg); ok && p.Fields == "" {
		if stores := a.pkg.Stores(p.Var); len(stores) > 0 && stores[0].Value != nil &&
			!slices.ContainsFunc(stores[1:], func(s callgraph.Store) bool { return s.Value != nil }) {
			arg = stores[0].Value
		}
	}
	return kube.SkipsCopy(a.info, arg)
}

// readName names a lister's method by the type that the code holds, not by
// the embedded one that declares it.
func (f *frame) readName(c *callgraph.Call) Chain {
	if named, ok := types.Unalias(gotype.Deref(f.info.TypeOf(c.Receiver()))).(*types.Named); ok && named.Obj().Pkg() != f.pkg.Types {
		return chainOf(named.Obj().Name() + "." + c.Callee.Name())
	}
	return chainOf(callgraph.NameOf(c.Callee))
}
