package cachemutation

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
)

// prove leaves a fix safe only if the copy goes to the API server, and nothing
// that runs after it can see the change, or the pointer, by another name.
func (p *plan) prove(b *edit.Builder) {
	name, from := p.name(), p.before.Node().Pos()
	does := p.roleFrom(p.variable, func(u *use) bool {
		call, isCall := u.instr.(*ir.Call)
		return u.at.Pos() >= from || u.in.Source.Cursor.Node().Pos() > p.variable.Obj.Pos() || isCall && call.Mode != ir.Direct
	})
	switch {
	case does&identifies != 0:
		b.Withhold(fmt.Sprintf("`%s` is told from other objects by its pointer, which a copy changes; go by its UID, and then change a DeepCopy", name))
	case does == 0:
		b.Withhold("nothing here uses the change, so it is meant for the cache's other readers; use a transform function, or keep the state elsewhere")
	case does&(sends|compares|escapes|returns) == 0 && p.enqueues():
		b.Withhold("the worker may count on finding the change in the cache; hand it over in the queue's item, or send it to the API server")
	case p.isKeptByGetter():
		b.Withhold(fmt.Sprintf("the function that returns `%s` also keeps it, and would not see a change to a copy; copy the object there", name))
	case p.parts:
		b.Unsafe(fmt.Sprintf("check that what `%s` is compared with is meant to stay as it was", name))
	case does&sends == 0:
		b.Unsafe(fmt.Sprintf("check that no other reader of the cache needs the change, since `%s` is not seen to go to the API server", name))
	case does&(escapes|returns|unseen) != 0:
		b.Unsafe(fmt.Sprintf("check that the code which is handed `%s` does not take it for the cache's own object", name))
	default:
		w := &witness{fixer: p.fixer, kind: p.kind(), seen: map[*callgraph.Func]bool{}, up: map[*callgraph.Func]bool{}}
		if other := w.after(p.before, from, p.all); other != "" {
			b.Unsafe(fmt.Sprintf("check that %s does not count on seeing the change", other))
		}
	}
}

// enqueues reports whether the function hands a key to a worker.
func (p *plan) enqueues() bool {
	isCall := func(instr ir.Instr) bool { _, ok := instr.(*ir.Call); return ok }
	return p.pkg.OfInstrs(p.pkg.Around(p.before), isCall).Has(effects.Enqueue)
}

// isKeptByGetter reports whether an origin is a function that leaves the object elsewhere too.
func (p *plan) isKeptByGetter() bool {
	for _, o := range p.Origins {
		e, _ := o.At.(*ast.CallExpr)
		getter := p.pkg.CallAt(e).Only()
		if getter == nil {
			continue
		}
		d := p.declarationOf(getter)
		for v := range d.uses {
			if kube.IsObject(v.Type) && d.roleFrom(v, func(*use) bool { return true })&(returns|escapes) == returns|escapes {
				return true
			}
		}
	}
	return false
}

// kind returns the type of the object, or nil if that is not known.
func (t *trail) kind() types.Type {
	for _, v := range t.all {
		for _, candidate := range []types.Type{v.Type, gotype.Elem(v.Type)} {
			if candidate != nil && kube.IsObject(candidate) && !types.IsInterface(candidate) {
				return candidate
			}
		}
	}
	return nil
}

// A witness search looks for code that may see an object by another name: any
// object of its kind that is not known to be new.
type witness struct {
	*fixer
	kind types.Type
	// seen are the callees that were searched, and up the functions whose callers were.
	seen, up map[*callgraph.Func]bool
}

// after names the first witness that runs from the position on, in the function
// around at or in its callers. The variables in mine are accounted for.
func (w *witness) after(at inspector.Cursor, from token.Pos, mine []*ir.Var) string {
	f := w.pkg.Enclosing(at)
	d := w.declarationOf(f)
	if name := w.within(d, from, mine, true); name != "" {
		return name
	}
	if unknown := w.pkg.After(at).Beyond(^effects.Unknown); unknown != "" {
		return unknown
	}
	if w.up[f] {
		return ""
	}
	w.up[f] = true
	if f.Parent != nil {
		return w.after(f.Cursor.Parent(), from, mine)
	}
	for _, call := range w.callersOf(f) {
		if name := w.after(call.Cursor, call.Expr.End(), nil); name != "" {
			return name
		}
	}
	return ""
}

// within names a witness in d, or in what that calls, from the position on. The
// operands of a callee are not suspect: its caller has been searched for them.
func (w *witness) within(d *declaration, from token.Pos, mine []*ir.Var, withOperands bool) string {
	var suspects []*ir.Var
	for _, f := range d.funcs {
		for instr := range f.Instrs() {
			call, isCall := instr.(*ir.Call)
			later := instr.Syntax().End() > from || isCall && call.Mode != ir.Direct
			for v := range ir.Values(instr) {
				root, _ := ir.PathOf(v)
				switch holder := variable(root); {
				case !w.mayBeIt(v.Type()) || slices.Contains(mine, holder) || isKnown(d, v, withOperands):
				case later && variable(v) == nil && v.Syntax() != nil && v.Syntax().Pos() >= from:
					return fmt.Sprintf("`%s` in `%s`", types.ExprString(v.Syntax()), d.Source.Name)
				case holder != nil:
					suspects = append(suspects, holder)
				}
			}
			if isCall && later && call.Syntax().Pos() >= from {
				if name := w.inCallees(call); name != "" {
					return name
				}
			}
		}
	}
	for _, v := range d.reach(suspects, nil) {
		for _, u := range d.uses[v] {
			if u.at.Pos() >= from && d.roleOf(u) != 0 && !slices.Contains(mine, v) {
				return fmt.Sprintf("`%s` in `%s`", d.text(u), d.Source.Name)
			}
		}
	}
	return ""
}

// isKnown reports whether v is new, or is a variable whose sources are judged by themselves.
func isKnown(d *declaration, v ir.Value, withOperands bool) bool {
	if address, ok := v.(*ir.Addr); ok {
		v = address.X
	}
	switch v := v.(type) {
	case *ir.Const, *ir.Composite:
		return true
	case *ir.Local:
		if call, ok := v.Var.Def().(*ir.Call); ok {
			e := kube.Lookup(call.Callee)
			return e.Copy == kube.Deep || e.Request.Client == kube.Clientset
		}
		return !withOperands || !slices.Contains(d.Operands, v.Var)
	}
	return false
}

func (w *witness) inCallees(call *ir.Call) string {
	for _, t := range call.List {
		switch {
		case t.Func == nil && w.pkg.Reads(t.Obj) && !isClientCall(call) && slices.ContainsFunc(call.Operands, mayLeadToCache):
			return fmt.Sprintf("the call of `%s`", callgraph.NameOf(t.Obj))
		case t.Func != nil && t.Func.Parent == nil && !t.Func.Generated && !w.seen[t.Func]:
			w.seen[t.Func] = true
			if name := w.within(w.declarationOf(t.Func), token.NoPos, nil, false); name != "" {
				return name
			}
		}
	}
	return ""
}

// isClientCall reports whether a call is a request, or a step on the way to one, also of a generated client.
func isClientCall(call *ir.Call) bool {
	e := kube.Lookup(call.Callee)
	return e.IsRequest() || e.Informer == kube.NarrowsLister || e.Computes()
}

// mayLeadToCache reports whether another package could get from v to a lister.
func mayLeadToCache(v ir.Value) bool {
	t := gotype.Deref(v.Type())
	return refers(t) && (gotype.IsStruct(t) && !kube.IsObjectPart(t) || types.IsInterface(t) && !kube.IsObject(t))
}

// mayBeIt reports whether a value of type t may be the object, or a collection that has it.
func (w *witness) mayBeIt(t types.Type) bool {
	if element := gotype.Elem(t); element != nil {
		keyed, isMap := t.Underlying().(*types.Map)
		return w.mayBeIt(element) || isMap && w.mayBeIt(keyed.Key())
	}
	_, pointer := t.Underlying().(*types.Pointer)
	return kube.IsObject(t) && (types.IsInterface(t) || pointer && (w.kind == nil || kube.TypeName(t) == kube.TypeName(w.kind)))
}

// callersOf returns the calls outside tests that may run f.
func (x *fixer) callersOf(f *callgraph.Func) []*callgraph.Call {
	if x.callers == nil {
		x.callers = map[*callgraph.Func][]*callgraph.Call{}
		for _, caller := range x.pkg.Funcs {
			for _, call := range caller.Calls {
				for _, t := range call.List {
					if t.Func != nil && !caller.Test && !call.Go {
						x.callers[t.Func] = append(x.callers[t.Func], call)
					}
				}
			}
		}
	}
	return x.callers[f]
}
