package taint

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
)

// effect summarises the traced function.
func (t *Trace) effect() effect {
	e := effect{Results: make([]Value, t.fn.Sig.Results().Len())}
	for _, ret := range t.fn.Returns {
		if s, reached := t.states[ret]; reached {
			for i, v := range t.returned(s, ret) {
				e.Results[i] = e.Results[i].Join(v)
			}
			t.noteChecks(s, ret)
		}
	}
	e.Checks = t.checks
	if t.fn.Obj == nil && isIterator(t.fn.Sig) {
		e.Results = []Value{t.yielded()}
	}
	for to, v := range t.writes {
		e.Writes = append(e.Writes, write{to, v})
	}
	if t.fn.Obj != nil {
		return e.exported(0)
	}
	return e
}

// noteChecks records the checks whose verdict ret hands on untested, as in return err == nil.
func (t *Trace) noteChecks(s state, ret *ast.ReturnStmt) {
	for _, e := range ret.Results {
		if typ := t.info.TypeOf(e); kube.IsError(typ) {
			t.nilness(s, e, true)
		} else if types.Identical(types.Default(typ), types.Typ[types.Bool]) {
			t.assume(s, e, true)
		}
	}
}

// yielded returns an iterator as the list of the last values that it yields.
func (t *Trace) yielded() Value {
	var value Value
	for _, call := range t.fn.Calls {
		if s, reached := t.stateAt(call.Cursor); reached && call.Callee == t.fn.Operands[0] {
			args := t.arguments(s, call.Expr)
			value = value.Join(args[len(args)-1].within(element))
		}
	}
	return value
}

func (t *Trace) returned(s state, ret *ast.ReturnStmt) []Value {
	results := t.fn.Sig.Results()
	values := t.values(s, ret.Results, results.Len())
	for i := range values {
		typ := results.At(i).Type()
		if len(ret.Results) == 0 {
			values[i] = t.variable(s, results.At(i))
		}
		if len(ret.Results) == len(values) && t.verdict(s, ret.Results[i], typ) {
			values[i] = values[i].Join(t.Decides(t.cursor(ret)))
		}
		values[i] = t.fit(values[i], typ)
	}
	return values
}

// verdict reports whether e is a result that says no more than that its return
// statement was reached: a constant boolean, or an error that is made up there.
func (t *Trace) verdict(s state, e ast.Expr, result types.Type) bool {
	if flow.Constant(t.info, e) != flow.Unknown {
		return true
	}
	if !kube.IsError(result) || t.info.Types[e].IsNil() {
		return false
	}
	if call, ok := ast.Unparen(t.definition(s, e)).(*ast.CallExpr); ok && kube.IsError(t.info.TypeOf(call)) {
		fn, ok := t.callee(call).(*types.Func)
		return ok && kube.Lookup(fn).Data == kube.Wraps
	}
	path, ok := access.Of(t.info, e)
	return ok && path.Var.Kind() == types.PackageVar || !kube.IsError(t.info.TypeOf(e))
}

// exported returns e without the inputs that mean nothing outside the package,
// and without its first shift operands.
func (e effect) exported(shift Input) effect {
	renumber := func(v Value) Value {
		return v.rewrite(func(f Flow) Flow {
			if f.From != 0 {
				if f.From -= shift; f.From <= 0 {
					f.Kinds = 0
				}
			}
			return f
		})
	}
	var out effect
	for _, v := range e.Results {
		out.Results = append(out.Results, renumber(v))
	}
	for _, w := range e.Writes {
		if w.To > shift {
			out.Writes = append(out.Writes, write{w.To - shift, renumber(w.Value)})
		}
	}
	for _, c := range e.Checks {
		if c.Of > shift {
			out.Checks = append(out.Checks, check{c.Of - shift, c.Fields})
		}
	}
	return out
}

// join returns the effect of running e or other, in its one sorted form.
func (e effect) join(other effect) effect {
	var out effect
	results := make([]Value, max(len(e.Results), len(other.Results)))
	for _, from := range [][]Value{e.Results, other.Results} {
		for i, v := range from {
			if results[i] = results[i].Join(v); len(v) > 0 {
				out.Results = results
			}
		}
	}

	writes := slices.Concat(e.Writes, other.Writes)
	slices.SortFunc(writes, func(a, b write) int { return cmp.Compare(a.To, b.To) })
	for _, w := range writes {
		if last := len(out.Writes) - 1; last >= 0 && out.Writes[last].To == w.To {
			out.Writes[last].Value = out.Writes[last].Value.Join(w.Value)
		} else if len(w.Value) > 0 {
			out.Writes = append(out.Writes, w)
		}
	}

	out.Checks = append(slices.Clone(e.Checks), other.Checks...)
	slices.SortFunc(out.Checks, func(a, b check) int {
		return cmp.Or(cmp.Compare(a.Of, b.Of), strings.Compare(a.Fields, b.Fields))
	})
	out.Checks = slices.Compact(out.Checks)
	return out
}
