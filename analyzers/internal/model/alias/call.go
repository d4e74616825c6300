package alias

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// evalCall makes a call and returns its results.
func (f *frame) evalCall(e *ast.CallExpr) []value {
	c := f.pkg.CallAt(e)
	if c == nil { // a conversion
		if v := f.eval(e.Args[0]); f.tracked(f.info.TypeOf(e)) {
			return []value{v}
		}
		return nil
	}
	if builtin, ok := c.Callee.(*types.Builtin); ok {
		return []value{f.builtin(builtin.Name(), e)}
	}
	sig, ok := gotype.Core(f.info.TypeOf(e.Fun)).(*types.Signature)
	if !ok {
		return nil
	}
	if f.isInert(c, sig) {
		f.evalOperands(e.Fun)
		for _, arg := range e.Args {
			f.evalOperands(arg)
		}
		return nil
	}
	in := invocation{how: how{site: site{at: e}}}
	var fn value
	if x := c.Receiver(); x != nil {
		in.args = append(in.args, argument{f.receiver(ast.Unparen(e.Fun).(*ast.SelectorExpr)), x})
	} else if _, declared := c.Callee.(*types.Func); !declared {
		fn = f.eval(e.Fun)
	}
	in.args = append(in.args, f.arguments(c, sig)...)

	f.call, f.serial = e, 0
	results := make([]value, sig.Results().Len())
	copy(results, f.invoke(c, fn, in))
	for _, arg := range in.args {
		f.runLiterals(arg.value, in.how.site)
	}
	for i, v := range results {
		switch t := sig.Results().At(i).Type(); {
		case v != nil || !f.tracked(t):
		case gotype.IsFunc(t) && len(results) == 1:
			results[i] = f.funcValue(e)
		default:
			results[i] = f.fresh(local, e)
		}
	}
	return results
}

// isInert reports whether nothing comes of a call, so that its operands need no
// values. Most calls are such: logging, comparing, wrapping an error.
func (f *frame) isInert(c *callgraph.Call, sig *types.Signature) bool {
	inert, known := f.inert[c]
	if !known {
		fn, ok := c.Callee.(*types.Func)
		inert = ok && !f.pkg.Owns(fn.Pkg()) && !f.returnsTracked(sig) && !f.acts(c) && kube.Lookup(fn).Copy != kube.Deep &&
			!slices.ContainsFunc(c.Expr.Args, func(arg ast.Expr) bool { return gotype.IsFunc(f.info.TypeOf(arg)) })
		f.inert[c] = inert
	}
	return inert
}

// arguments returns the values of a call's arguments, the variadic ones in a slice.
func (f *frame) arguments(c *callgraph.Call, sig *types.Signature) []argument {
	e, n := c.Expr, len(c.Expr.Args)
	if n == 1 {
		if tuple, ok := f.info.TypeOf(e.Args[0]).(*types.Tuple); ok {
			n = tuple.Len()
		}
	}
	args := make([]argument, n)
	for i, v := range f.evalAll(e.Args, n) {
		args[i].value = v
		if n == len(e.Args) {
			args[i].expr = e.Args[i]
		}
	}
	last := sig.Params().Len() - 1
	if !sig.Variadic() || e.Ellipsis.IsValid() || last >= n {
		return args
	}
	if fn, ok := c.Callee.(*types.Func); ok && !f.pkg.Owns(fn.Pkg()) && len(kube.Lookup(fn).Aliases) == 0 {
		return args // a logger's operands, say
	}
	var rest argument
	for _, arg := range args[last:] {
		if arg.value.whole().foreign() || rest.expr == nil {
			rest.expr = arg.expr
		}
		if !f.isNew(arg.value, e) {
			rest.value = rest.value.union(arg.value)
		}
	}
	if rest.value != nil {
		rest.value = f.holding(local, e.Fun, element, rest.value)
	}
	return append(args[:last], rest)
}

// A callee is what a call resolves to.
type callee struct {
	effects
	known bool
}

func (f *frame) invoke(c *callgraph.Call, fn value, in invocation) []value {
	if results, ok := f.library(c, in); ok {
		return results
	}
	if f.recording && c.Complete && len(c.List) > 1 && f.isLoopItem(c.Receiver()) {
		f.callEach(c, in)
	}
	target, ok := f.callees[c]
	if !ok && c.Param == nil {
		target.effects, target.known = f.agreed(c.Targets, c.Receiver() != nil)
		f.callees[c] = target
	}
	if target.known {
		return f.apply(target.effects, in)
	}
	results := f.callValue(fn, in)
	// Unknown code may have given a shallow copy maps and slices of its own.
	for _, arg := range in.args {
		for _, r := range arg.value.whole() {
			if !r.root.foreign() && f.memory.load(refs{r.then(pointee)}).whole().foreign() {
				f.memory = f.memory.store(refs{r.then(pointee)}, f.fresh(local, c.Expr))
			}
		}
	}
	return results
}

// isLoopItem reports whether e is the variable of a range clause.
func (f *frame) isLoopItem(e ast.Expr) bool {
	name, _ := e.(*ast.Ident)
	return f.loopItems[f.info.Uses[name]]
}

// callEach notes the writes of every implementation, since a loop runs them all:
//
//	for _, r := range c.reconcilers { r.reconcile(obj) }
func (f *frame) callEach(c *callgraph.Call, in invocation) {
	for _, target := range c.List {
		e, _ := f.effectsOf(target, true)
		for _, w := range e.Writes {
			f.applyWrite(w, in)
		}
	}
}

// runLiterals applies to the captured variables what a function literal does.
// It does so twice, since a retry may find what its last attempt stored.
func (f *frame) runLiterals(v value, at site) {
	for _, r := range v.whole() {
		if _, literal := r.root.node.(*ast.FuncLit); literal && r.root.kind == function {
			e, _ := f.agreed(r.root.targets, false)
			f.apply(e, invocation{how: how{site: at}})
			if len(e.Stores) > 0 {
				f.apply(e, invocation{how: how{site: at}})
			}
		}
	}
}

func (f *frame) builtin(name string, e *ast.CallExpr) value {
	if len(e.Args) == 0 {
		return nil
	}
	if name == "make" || name == "new" && f.info.Types[e.Args[0]].IsType() {
		return f.fresh(local, e)
	}
	args := f.evalAll(e.Args, len(e.Args))
	elements := func(v value) refs { return v.whole().then(element) }
	switch name {
	case "new":
		return f.holding(local, e, pointee, args[0])
	case "delete", "clear":
		f.write(elements(args[0]), how{site: site{e, e.Args[0]}})
	case "copy":
		f.write(elements(args[0]), how{site: site{e, e.Args[0]}})
		if len(args) == 2 && f.tracksElements(e.Args[0]) {
			f.add(elements(args[0]), f.memory.load(elements(args[1])))
		}
	case "append":
		return f.appended(e, args)
	}
	return nil
}

func (f *frame) tracksElements(slice ast.Expr) bool {
	t, ok := gotype.Core(f.info.TypeOf(slice)).(*types.Slice)
	return ok && f.tracked(t.Elem())
}

// appended returns the result of append. Appending to the whole of another's
// slice changes nothing that its owner can see, and may well move it, so the
// result counts as new. Appending to a shortened one overwrites what follows.
func (f *frame) appended(e *ast.CallExpr, args []value) value {
	var kept, overwritten, moved refs
	for _, r := range args[0].whole() {
		switch {
		case !r.root.foreign():
			kept = append(kept, r)
		case r.short:
			overwritten = append(overwritten, r)
		default:
			moved = append(moved, r)
		}
	}
	if len(args) > 1 {
		f.write(overwritten.then(element), how{site: site{e, e.Args[0]}})
	}
	var added, old value
	if f.tracksElements(e) {
		for _, v := range args[1:] {
			if e.Ellipsis.IsValid() {
				v = f.memory.load(v.whole().then(element))
			}
			added = added.union(v)
		}
		old = f.memory.load(moved.then(element))
	}
	if len(kept) == 0 || len(moved) > 0 {
		kept = kept.union(f.holding(local, e, element, old).whole())
	}
	if added != nil {
		f.add(kept.then(element), added)
	}
	return valueOf(kept.union(overwritten)...)
}
