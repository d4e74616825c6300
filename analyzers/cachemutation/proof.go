package cachemutation

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/alias"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// prove leaves a fix safe only if the copy goes to the API server, and nothing
// that runs after it can see the change, or the pointer, by another name.
func (p *plan) prove(b *edit.Builder) {
	name, from := p.name(), p.before.Node().Pos()
	does, last := p.roleAfter(from), p.Writes[len(p.Writes)-1].At.Pos()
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
	case p.roleAfter(last)&sends == 0 || slices.ContainsFunc(p.Writes, p.isDropped) || does&(escapes|returns|unseen) == 0 && p.mayStayUnsent():
		b.Unsafe(fmt.Sprintf("check that no other reader of the cache needs the change, since `%s` is not seen to go to the API server", name))
	case does&(escapes|returns|unseen) != 0:
		b.Unsafe(fmt.Sprintf("check that the code which is handed `%s` does not take it for the cache's own object", name))
	case p.revisitingLoop(p.before.Node()) != nil || p.readsAgain():
		b.Unsafe(fmt.Sprintf("check that no later round of the loop takes the same `%s`, and counts on seeing the change", name))
	default:
		w := &witness{fixer: p.fixer, kind: p.kind(), home: p.Source, seen: map[*callgraph.Func]bool{}, up: map[*callgraph.Func]bool{}}
		if other := cmp.Or(w.after(p.before, from, p.all), p.pkg.Of(p.before).Beyond(^effects.Unknown)); other != "" {
			b.Unsafe(fmt.Sprintf("check that %s does not count on seeing the change", other))
		}
	}
}

// roleAfter returns what may be done with the plan's variable from a position on.
func (p *plan) roleAfter(from token.Pos) role {
	return p.roleFrom(p.variable, func(u *use) bool {
		return u.at.Pos() >= from || u.in.Source.Cursor.Node().Pos() > p.variable.Obj.Pos() || u.isPutOff()
	})
}

// isDropped reports whether a write goes only to an endpoint that does not store that part.
func (p *plan) isDropped(w alias.Write) bool {
	if len(w.Fields) == 0 || w.Decoded {
		return false
	}
	needed := storesRest
	if w.Fields[0] == kube.StatusField {
		needed = storesStatus
	}
	return p.roleAfter(w.At.Pos())&needed == 0
}

// enqueues reports whether the function hands a key to a worker.
func (p *plan) enqueues() bool {
	isCall := func(instr ir.Instr) bool { _, ok := instr.(*ir.Call); return ok }
	return p.pkg.OfInstrs(p.pkg.Around(p.before), isCall).Has(effects.Enqueue)
}

// readsAgain reports whether a loop may read the same object again after it has been sent.
func (p *plan) readsAgain() bool {
	read, ok := p.Origins[0].At.(*ast.CallExpr)
	if !ok || p.pkg.CallAt(read) == nil {
		return false
	}
	var send *ir.Call
	for _, u := range p.later {
		if call, ok := u.instr.(*ir.Call); ok && u.in.Source == p.pkg.CallAt(read).In && p.roleOf(u)&sends != 0 {
			send = call
		}
	}
	return p.repeatsWithKey(p.pkg.CallAt(read), read.Args, send, map[*callgraph.Func]bool{})
}

// repeatsWithKey reports whether the success of send leads back to a call, with the same key,
// in a loop or a poll of its function or of a caller. Send is nil if it is not known.
func (x *fixer) repeatsWithKey(call *callgraph.Call, key []ast.Expr, send *ir.Call, seen map[*callgraph.Func]bool) bool {
	var names []*types.Var
	for _, e := range key {
		for _, v := range stmt.Vars(x.pkg.Info, x.cursor(e)) {
			names = append(names, v)
		}
	}
	f, instr := x.pkg.Lower(call.In), x.pkg.Call(call.Cursor)
	if instr != nil && instr.Block().Loop != nil && send != nil {
		loop := x.cursor(instr.Block().Loop.Syntax)
		varies := func(v *types.Var) bool { return stmt.Declares(v, loop) || stmt.Assigns(x.pkg.Info, v, loop) }
		goesRound := effects.Follow(f, send, effects.Success, instr.Block().Loop.Syntax).Repeats
		if goesRound && !slices.ContainsFunc(names, varies) {
			return true
		}
	}
	if x.pollsOn(call.In) && !slices.ContainsFunc(names, call.In.Declares) {
		return true
	}
	if seen[call.In] || slices.ContainsFunc(names, func(v *types.Var) bool { return !slices.Contains(call.In.Operands, v) }) {
		return false
	}
	seen[call.In] = true
	return len(names) > 0 && slices.ContainsFunc(call.In.Callers, func(outer *callgraph.Call) bool {
		if outer.In.Test || outer.Only() != call.In {
			return false
		}
		var given []ast.Expr
		for i, e := range outer.Operands(outer.List[0]) {
			if e != nil && slices.Contains(names, call.In.Operands[i]) {
				given = append(given, e)
			}
		}
		return x.repeatsWithKey(outer, given, x.pkg.Call(outer.Cursor), seen)
	})
}

// pollsOn reports whether f is a poller's condition that ends by asking for another round.
func (x *fixer) pollsOn(f *callgraph.Func) bool {
	poll, _ := f.Cursor.Parent().Node().(*ast.CallExpr)
	last, _ := stmt.Last(f.Body).(*ast.ReturnStmt)
	return x.pkg.CallAt(poll) != nil && kube.Lookup(x.pkg.CallAt(poll).Callee).Retry.Kind == kube.Poll &&
		last != nil && len(last.Results) == 2 && x.pkg.Info.Types[last.Results[0]].Value == constant.MakeBool(false)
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
