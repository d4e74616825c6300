package cachemutation

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A witness search looks for code that may see an object by another name: any
// object of its kind that is not known to be new.
type witness struct {
	*fixer
	kind types.Type
	// home is the declaration that makes the change.
	home *callgraph.Func
	// seen are the callees that were searched, and up the functions whose callers were.
	seen, up map[*callgraph.Func]bool
}

// after names the first witness that runs from the position on, in the function
// around at or in its callers. The variables in mine are accounted for.
func (w *witness) after(at inspector.Cursor, from token.Pos, mine []*ir.Var) string {
	f := w.pkg.Enclosing(at)
	d := w.declarationOf(f)
	if name := w.within(d, edit.Range(from, d.Source.Body.End()), mine, true); name != "" {
		return name
	}
	for _, code := range runsAgain(f, at) {
		if name := w.within(d, code, append(slices.Clip(mine), w.pickedFor(at)...), true); name != "" {
			return name
		}
	}
	if unknown := cmp.Or(w.pkg.After(at).Beyond(^effects.Unknown), w.pkg.PutOff(at).Beyond(^effects.Unknown)); unknown != "" {
		return unknown
	}
	if w.up[f] {
		return ""
	}
	w.up[f] = true
	if f.Parent != nil {
		// A function that is given the literal goes on after it.
		if call := w.pkg.Call(f.Cursor.Parent()); call != nil && (w.inCallees(call) != "" || !call.Complete && !kube.Lookup(call.Callee).Retries() && len(kube.Lookup(call.Callee).Calls) == 0) {
			return "the call of `" + types.ExprString(call.Site.Expr.Fun) + "`"
		}
		return w.after(f.Cursor.Parent(), from, mine)
	}
	for _, call := range w.callersOf(f) {
		if isWorkersLoop(f, call) {
			continue // a worker expects its cache to lag behind what it has sent for earlier items
		}
		// A table's next round runs its other entries.
		if step := w.pkg.Call(call.Cursor); step != nil && step.Block().Loop != nil && len(step.List) > 1 {
			if name := w.inCallees(step); name != "" {
				return name
			}
		}
		if name := w.afterCall(call); name != "" {
			return name
		}
	}
	return ""
}

// isWorkersLoop matches a call of a function that takes an item from a queue, in
//
//	for c.processNextItem(ctx) {
//	}
func isWorkersLoop(f *callgraph.Func, call *callgraph.Call) bool {
	loop, ok := call.Cursor.Parent().Node().(*ast.ForStmt)
	return ok && len(loop.Body.List) == 0 && stmt.Listed(call.Cursor.Parent()) && len(stmt.After(call.Cursor.Parent())) == 0 &&
		slices.ContainsFunc(f.Calls, func(take *callgraph.Call) bool { return kube.Lookup(take.Callee).Queue == kube.Dequeues })
}

// afterCall is after for a caller. What is evaluated before the call in its statement may be
// looked at after it. One that starts a goroutine may wait for that, and then look.
func (w *witness) afterCall(call *callgraph.Call) string {
	d := w.declarationOf(call.In)
	if call.Go {
		return w.within(d, edit.Range(call.Expr.End(), d.Source.Body.End()), nil, true)
	}
	if outer, nested := call.Cursor.Parent().Node().(*ast.CallExpr); nested {
		if name := w.among(d, w.suspectsIn(d, true).uses, edit.Range(outer.Pos(), call.Expr.Pos()), nil); name != "" {
			return name
		}
	}
	return w.after(call.Cursor, call.Expr.End(), nil)
}

// runsAgain returns the code of f that stands above at, and may yet run after it:
// deferred calls, literals, and the next round of a loop.
func runsAgain(f *callgraph.Func, at inspector.Cursor) (code []analysis.Range) {
	here := at.Node().Pos()
	f.Cursor.Child(f.Body).Inspect(nil, func(c inspector.Cursor) bool {
		switch n := c.Node().(type) {
		case *ast.DeferStmt, *ast.FuncLit:
			if n.End() <= here {
				code = append(code, n)
			}
		case *ast.ForStmt:
			if contains(n.Body, at.Node()) {
				code = append(code, edit.Range(n.Pos(), here))
			}
		case *ast.RangeStmt:
			if contains(n.Body, at.Node()) {
				code = append(code, edit.Range(n.Body.Pos(), here))
			}
		}
		return c.Node().Pos() < here
	})
	return code
}

// pickedFor returns the variables of a call's operands that have another object in each round of a range.
func (w *witness) pickedFor(at inspector.Cursor) (picked []*ir.Var) {
	if _, isCall := at.Node().(*ast.CallExpr); !isCall {
		return nil
	}
	for loop := range at.Enclosing((*ast.RangeStmt)(nil)) {
		for _, v := range stmt.Vars(w.pkg.Info, at) {
			if each := loop.Node().(*ast.RangeStmt); each.Key != nil && stmt.Declares(v, loop) {
				picked = append(picked, w.pkg.Around(at).Var(v))
			}
		}
	}
	return picked
}

// within names a witness in some code of d, or in what that calls. The
// operands of a callee are not suspect: its caller has been searched for them.
func (w *witness) within(d *declaration, code analysis.Range, mine []*ir.Var, withOperands bool) string {
	all := w.suspectsIn(d, withOperands)
	if name := w.among(d, all.direct, code, mine); name != "" {
		return name
	}
	return w.among(d, all.uses, code, mine)
}

func (w *witness) among(d *declaration, all []suspect, code analysis.Range, mine []*ir.Var) string {
	byPos := func(s suspect, pos token.Pos) int { return cmp.Compare(s.pos, pos) }
	first, _ := slices.BinarySearchFunc(all, code.Pos(), byPos)
	end, _ := slices.BinarySearchFunc(all, code.End(), byPos)
	for _, s := range all[first:end] {
		if s.call != nil {
			if name := w.inCallees(s.call); name != "" {
				return name
			}
		} else if !slices.Contains(mine, s.holder) {
			return fmt.Sprintf("`%s` in `%s`", s.text, d.Source.Name)
		}
	}
	return ""
}

// A suspect is a look at what may be the object, or else a call that may take one.
type suspect struct {
	pos    token.Pos
	text   string
	holder *ir.Var
	call   *ir.Call
}

// suspects are those of a declaration, in source order: its expressions and
// calls, and the uses of the variables that may hold what those give.
type suspects struct{ direct, uses []suspect }

// A search says which suspects are wanted.
type search struct {
	in           *declaration
	kind         string
	withOperands bool
}

func (w *witness) suspectsIn(d *declaration, withOperands bool) suspects {
	key := search{d, fmt.Sprint(w.kind), withOperands}
	all, known := w.suspects[key]
	if known {
		return all
	}
	var holders []*ir.Var
	for _, f := range d.funcs {
		for instr := range f.Instrs() {
			for v := range ir.Values(instr) {
				if !w.isSuspect(d, v, withOperands) {
					continue
				}
				root, _ := ir.PathOf(v)
				if variable(v) == nil && v.Syntax() != nil {
					all.direct = append(all.direct, suspect{pos: v.Syntax().Pos(), text: types.ExprString(v.Syntax()), holder: variable(root)})
				}
				holders = append(holders, variable(root))
			}
			if call, ok := instr.(*ir.Call); ok && w.searchesCache(call) {
				all.direct = append(all.direct, suspect{pos: call.Syntax().Pos(), text: call.Callee.Name(), holder: call.Results[0]})
				holders = append(holders, call.Results[0])
			}
			if call, ok := instr.(*ir.Call); ok && slices.ContainsFunc(call.List, func(t callgraph.Target) bool { return t.Func != nil || w.pkg.Reads(t.Obj) }) {
				all.direct = append(all.direct, suspect{pos: call.Syntax().Pos(), call: call})
			}
		}
	}
	for _, v := range d.reach(holders, nil) {
		for _, u := range d.uses[v] {
			if d.roleOf(u) != 0 {
				all.uses = append(all.uses, suspect{pos: u.at.Pos(), text: d.text(u), holder: v})
			}
		}
	}
	for _, list := range [][]suspect{all.direct, all.uses} {
		slices.SortStableFunc(list, func(a, b suspect) int { return cmp.Compare(a.pos, b.pos) })
	}
	w.suspects[key] = all
	return all
}

func (w *witness) isSuspect(d *declaration, v ir.Value, withOperands bool) bool {
	return (w.mayBeIt(v.Type()) || w.holdsPart(v)) && !isKnown(d, v, withOperands)
}

// searchesCache reports whether a call gives what may depend on the object, though nobody looks
// at one of its kind: those that a selector matches, or a store's item.
func (w *witness) searchesCache(call *ir.Call) bool {
	if request := kube.Lookup(call.Callee).Request; request.Client != kube.Lister || len(call.Results) == 0 {
		return false
	}
	t := call.Results[0].Type
	if gotype.Elem(t) == nil || len(call.Args) == 0 {
		return types.IsInterface(t) && !kube.IsError(t)
	}
	selector, _ := ir.Result(call.Args[0])
	return (w.mayBeIt(t) || types.IsInterface(gotype.Elem(t))) && (selector == nil || !kube.Lookup(selector.Callee).SelectsAll)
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
		case t.Func == nil && w.pkg.Reads(t.Obj) && !isClientCall(call) && !worksOnObject(call):
			return fmt.Sprintf("the call of `%s`", callgraph.NameOf(t.Obj))
		case t.Func != nil && !w.isOwnLiteral(t.Func, call) && !t.Func.Generated && !w.seen[t.Func]:
			w.seen[t.Func] = true
			if name := w.within(w.declarationOf(t.Func), t.Func.Cursor.Node(), nil, t.Func.Parent != nil); name != "" {
				return name
			}
		}
	}
	return ""
}

// isOwnLiteral reports whether f is a literal that was searched with a declaration: that of the call, or of the change.
func (w *witness) isOwnLiteral(f *callgraph.Func, call *ir.Call) bool {
	return f.Parent != nil && (f.Outermost() == w.home || contains(f.Outermost().Cursor.Node(), call.Syntax()))
}

// isClientCall reports whether a call is a request, or a step on the way to one, also of a generated client.
func isClientCall(call *ir.Call) bool {
	e := kube.Lookup(call.Callee)
	return e.IsRequest() || e.Informer == kube.NarrowsLister || e.Computes()
}

// worksOnObject reports whether a function of another package is given an object or a part of one, and no way to a lister.
func worksOnObject(call *ir.Call) bool {
	isGiven := func(v ir.Value) bool {
		t := gotype.Deref(v.Type())
		return kube.IsObject(v.Type()) || gotype.IsStruct(t) && kube.IsObjectPart(t)
	}
	return slices.ContainsFunc(call.Operands, isGiven) && !slices.ContainsFunc(call.Operands, mayLeadToCache)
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
		x.callers = new(callgraph.CallerIndex)
		for _, caller := range x.pkg.Funcs {
			for _, call := range caller.Calls {
				if !caller.Test {
					x.callers.Add(call, call.List)
				}
			}
		}
	}
	return x.callers.Of(f)
}
