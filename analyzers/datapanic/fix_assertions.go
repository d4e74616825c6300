package datapanic

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/crash"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/taint"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// assertion gives an assertion, and those in its operand that can fail, the comma-ok form.
func (r *rewrite) assertion(at inspector.Cursor) {
	r.name("Check the assertion")
	for _, each := range slices.Backward(slices.Collect(at.Preorder((*ast.TypeAssertExpr)(nil)))) {
		e := each.Node().(*ast.TypeAssertExpr)
		to := r.info.TypeOf(e.Type)
		if each != at && !taint.IsJSON(to) {
			continue
		}
		format, args := r.subject(e.X)
		format, args = format+" is %T, not "+cmp.Or(jsonName(to), literal(r.Text(e.Type))), append(args, r.Text(e.X))
		if hasCall(r.info, e.X) {
			format, args = literal(r.describe(e.X)+" is not of type "+r.Text(e.Type)), nil
		} else if kube.IsError(r.info.TypeOf(e.X)) {
			format = "request failed: %w"
		}
		r.checked(each, r.Text(e), test{
			values: r.valueNames(e, to),
			flags:  []string{"ok", "is" + upper(noun(to)), "valid"},
			leave:  func(at inspector.Cursor, _ string) string { return r.leave(at, r.errorf(at, format, args...)) },
		})
	}
}

// subject returns the format and the arguments that name a value in an error. An item of a list goes by its index.
func (r *rewrite) subject(e ast.Expr) (format string, args []string) {
	item, ok := ast.Unparen(e).(*ast.IndexExpr)
	if !ok || r.info.Types[item.Index].Value != nil || !gotype.Is(r.info.TypeOf(item.Index), types.IsInteger) {
		return literal(r.describe(e)), nil
	}
	if key, ok := r.key(item.X); ok {
		return literal(key) + "[%d]", []string{r.Text(item.Index)}
	}
	return "list item %d", []string{r.Text(item.Index)}
}

// jsonName returns what the author of an object calls a value of type t, or "".
func jsonName(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Map:
		if kube.CopiesAsJSON(t) {
			return "an object"
		}
	case *types.Slice:
		if kube.CopiesAsJSON(t) {
			return "a list"
		}
	case *types.Basic:
		return map[types.BasicKind]string{types.String: "a string", types.Bool: "a boolean"}[t.Kind()]
	}
	return ""
}

// reuse puts value in the place of the later assertions in block that repeat the one at, on a variable that keeps its value.
func (r *rewrite) reuse(at, block inspector.Cursor, value string) {
	checked, ok := at.Node().(*ast.TypeAssertExpr)
	if !ok {
		return
	}
	obj := stmt.Var(r.info, checked.X)
	if v := r.pkg.Around(at).Var(obj); v == nil || !v.Fixed() && v.Def() == nil {
		return
	}
	for c := range block.Preorder((*ast.TypeAssertExpr)(nil)) {
		// One with an ok has a tuple for its type.
		if e := c.Node().(*ast.TypeAssertExpr); e.Pos() > checked.Pos() && e.Type != nil && stmt.Var(r.info, e.X) == obj && types.Identical(r.info.TypeOf(e), r.info.TypeOf(checked)) {
			r.Replace(e, value)
			r.done[e] = true
		}
	}
}

// tombstone unwraps a tombstone before it gets to the crash, so that the delete is still handled.
func (r *rewrite) tombstone(at inspector.Cursor) {
	r.name("Unwrap the tombstone")
	c := r.crash
	if slices.Contains(c.Handlers, c.In) && len(c.Chain) == 1 && (c.Form != crash.Assertion || r.assertsParam(c)) {
		r.unwrap(c.In, false)
		r.replace(at)
		if c.Handlers = slices.DeleteFunc(slices.Clone(c.Handlers), func(f *callgraph.Func) bool { return f == c.In }); len(c.Handlers) == 0 {
			return
		}
	} else if c.Form == crash.Must || c.Form == crash.Stop && (len(c.Chain) > 1 || r.failed(at) != nil) {
		r.Withhold(notOnlyTombs)
	}
	for _, handler := range c.Handlers {
		r.moveTo(handler)
		r.unwrap(handler, true)
	}
}

// assertsParam reports whether a crash is an assertion on its callback's own parameter.
func (x *fixer) assertsParam(c crash.Crash) bool {
	name, ok := ast.Unparen(c.At.(*ast.TypeAssertExpr).X).(*ast.Ident)
	return ok && x.info.Uses[name] == c.In.Sig.Params().At(0)
}

// unwrap makes a callback begin by taking the object out of a tombstone. With
// nonNil it leaves if there is none.
func (r *rewrite) unwrap(f *callgraph.Func, nonNil bool) {
	if r.done[f.Body] {
		return
	}
	r.done[f.Body], r.edited[f] = true, true
	param := f.Sig.Params().At(0)
	if len(r.pkg.Stores(param)) > 0 || r.mentionsTombstone(f) {
		r.Withhold(ownTombstones)
	} else if r.exposes(f) {
		r.Withhold(exposesHandler)
	}
	if other := r.alsoGets(f, param); other != "" {
		r.Unsafe(fmt.Sprintf(needsTombstone, other))
	}
	first := f.Cursor.Child(f.Body).ChildAt(edge.BlockStmt_List, 0)
	fresh := func(name, other string) string {
		if r.Lookup(first, name) != nil {
			return r.Name(first, other)
		}
		return name
	}
	tombstone, found := fresh("tombstone", "deleted"), fresh("ok", "missed")
	body := fmt.Sprintf("%s = %s.Obj", param.Name(), tombstone)
	if nonNil {
		exit := r.leave(first, r.errorf(first, "the tombstone of %s holds no object", tombstone+".Key"))
		body = fmt.Sprintf("if %s.Obj == nil {\n%s\n}\n%s", tombstone, exit, body)
	}
	r.Prepend(f.Body, fmt.Sprintf("if %[1]s, %[2]s := %[3]s.(%[4]s); %[2]s {\n%[5]s\n}",
		tombstone, found, param.Name(), r.Qualify(first, kube.CachePath, "DeletedFinalStateUnknown"), body))
}

// alsoGets names a callee that a handler gives its object to, where a tombstone does not crash for certain.
func (r *rewrite) alsoGets(f *callgraph.Func, param *types.Var) string {
	at, own := f.Cursor.FindNode(r.crash.At)
	if own && len(r.crash.Chain) == 1 && stmt.Holding(at).Parent().Node() == f.Body &&
		!slices.ContainsFunc(stmt.Before(stmt.Holding(at)), stmt.Has[*ast.ReturnStmt]) {
		return ""
	}
	given := slices.DeleteFunc(slices.Clone(f.Calls), func(c *callgraph.Call) bool {
		entry := kube.Lookup(c.Callee)
		return entry.Reports() || entry.Data == kube.Formats || !slices.ContainsFunc(c.Expr.Args, func(arg ast.Expr) bool { return stmt.Var(r.info, arg) == param })
	})
	// One of them is the way to the crash, unless that is the handler's own assertion.
	if len(given) > 1 || len(given) == 1 && own && !given[0].Cursor.Contains(at) {
		return types.ExprString(given[0].Expr.Fun)
	}
	return ""
}

func (x *fixer) mentionsTombstone(f *callgraph.Func) bool {
	for at := range f.Cursor.Preorder((*ast.Ident)(nil)) {
		if name, ok := x.info.Uses[at.Node().(*ast.Ident)].(*types.TypeName); ok && kube.IsTombstone(name.Type()) {
			return true
		}
	}
	return false
}

// exposes reports whether f is a filter, and a delete handler that may be behind
// it is safe only as long as no tombstone gets through.
func (x *fixer) exposes(f *callgraph.Func) bool {
	return slices.ContainsFunc(x.callbacks.For(f), func(filter callback.Callback) bool {
		return filter.Kind == kube.Filter && slices.ContainsFunc(x.callbacks.Callbacks, func(cb callback.Callback) bool {
			return cb.Kind == kube.OnDelete && !cb.Tombstone && x.mayBeBehind(filter, cb) && (cb.Func == nil || x.trusts(cb.Func))
		})
	})
}

// mayBeBehind reports false if a filter's handler is spelled out beside it, without cb.
func (x *fixer) mayBeBehind(filter, cb callback.Callback) bool {
	if filter.Registrations > 1 || cb.Registrations > 1 || filter.Site.ParentEdgeKind() != edge.KeyValueExpr_Value {
		return true
	}
	pair := filter.Site.Parent().Parent()
	return pair.Contains(cb.Site) || !slices.ContainsFunc(pair.Node().(*ast.CompositeLit).Elts, func(field ast.Expr) bool {
		handler, spelled := field.(*ast.KeyValueExpr).Value.(*ast.CompositeLit)
		return spelled && kube.TypeName(x.info.TypeOf(handler)) == kube.CachePath+".ResourceEventHandlerFuncs"
	})
}

// trusts reports whether a handler may take its object's type for granted.
func (x *fixer) trusts(f *callgraph.Func) bool {
	if x.mentionsTombstone(f) {
		return false
	}
	for instr := range x.pkg.Lower(f).Instrs() {
		for v := range ir.Values(instr) {
			if op, ok := v.(*ir.Op); ok && op.Kind == ir.Assert {
				return true
			}
		}
	}
	return slices.ContainsFunc(f.Calls, func(c *callgraph.Call) bool {
		return kube.Lookup(c.Callee).Ends != 0 || c.Callee == nil || x.pkg.Owns(c.Callee.Pkg())
	})
}
