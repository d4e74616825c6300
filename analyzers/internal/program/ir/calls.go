package ir

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// call lowers a call or a conversion, and returns its results.
func (b *builder) call(e *ast.CallExpr) []Value {
	site := b.Pkg.CallAt(e)
	if site == nil {
		return []Value{op(Convert, b.typeOf(e), e, b.expr(e.Args[0]))}
	}
	if builtin, ok := site.Callee.(*types.Builtin); ok {
		if v := b.builtin(e, builtin.Name()); v != nil {
			return []Value{v}
		}
	}
	call := b.prepare(e)
	b.resolve(call)
	b.calls[e] = call
	results := b.run(call, e)
	b.pull(call, e, results)
	if b.Pkg.NeverReturns(e) {
		b.jump()
	}
	return results
}

// builtin lowers the builtins that only compute. It returns nil for the others.
func (b *builder) builtin(e *ast.CallExpr, name string) Value {
	t := b.typeOf(e)
	switch name {
	case "clear", "close", "copy", "delete", "panic", "print", "println", "recover":
		return nil
	case "len", "cap":
		return op(Len, t, e, b.expr(e.Args[0]))
	case "append":
		return op(Append, t, e, b.arguments(e)...)
	case "make":
		made := &Composite{expr: expr{t, e}}
		if sizes := b.values(e.Args[1:], 1); sizes != nil {
			made.Size = sizes[0]
		}
		return made
	case "new":
		v := zero(gotype.Deref(t))
		if !b.info.Types[e.Args[0]].IsType() {
			v = b.expr(e.Args[0])
		}
		if _, fresh := v.(*Composite); !fresh {
			boxed := b.temporary(gotype.Deref(t))
			b.declare(e, boxed, v)
			v = local(boxed, nil)
		}
		return address(v, e)
	}
	return op(Arithmetic, t, e, b.values(e.Args, 1)...)
}

// prepare evaluates the operands of a call.
func (b *builder) prepare(e *ast.CallExpr) *Call {
	site := b.Pkg.CallAt(e)
	call := &Call{Site: site, Callee: site.Callee, Targets: site.Targets}
	if _, builtin := site.Callee.(*types.Builtin); !builtin {
		call.Func = b.expr(e.Fun)
	}
	call.Args = b.arguments(e)
	return call
}

// arguments returns one value for each parameter.
func (b *builder) arguments(e *ast.CallExpr) []Value {
	n := 1
	if len(e.Args) == 1 {
		n = len(gotype.All(b.info.TypeOf(e.Args[0])))
	}
	args := b.values(e.Args, n)
	sig, ok := gotype.Core(b.info.TypeOf(e.Fun)).(*types.Signature)
	if !ok || !sig.Variadic() || e.Ellipsis.IsValid() {
		return args
	}
	last := sig.Params().Len() - 1
	t := sig.Params().At(last).Type()
	if len(args) == last {
		return append(args, zero(t))
	}
	rest := &Composite{expr: expr{typ: t}}
	for _, arg := range args[last:] {
		rest.Entries = append(rest.Entries, Entry{Value: arg})
	}
	return append(args[:last], rest)
}

// resolve looks through a func value that can only be one library function,
// and gathers the callee's operands.
func (b *builder) resolve(call *Call) {
	call.Operands = call.Args
	if fn, ok := call.Func.(*FuncValue); ok && fn.Obj != nil {
		if call.Callee = fn.Obj; fn.Recv != nil {
			call.Operands = slices.Concat([]Value{fn.Recv}, call.Args)
		}
	}
	if _, named := call.Func.(*FuncValue); named || !call.Complete || call.Param != nil || len(call.List) != 1 {
		return
	}
	if target := call.List[0]; target.Obj != nil && target.Maker == nil {
		if call.Callee = target.Obj; target.Bound {
			call.Operands = slices.Concat([]Value{receiver(call.Func, target)}, call.Args)
		}
	}
}

// run emits a call with those that a library makes for it, and returns its results.
func (b *builder) run(call *Call, syntax ast.Node) []Value {
	var results []Value
	source, _ := syntax.(ast.Expr)
	for _, t := range b.resultTypes(call) {
		v := b.temporary(t)
		v.assignedBy(call)
		v.Unused = call.Mode != Direct && call.Via == nil
		call.Results, results = append(call.Results, v), append(results, local(v, source))
	}
	b.emit(call, syntax)
	b.callbacks(call)
	if call.Mode != Go && b.Pkg.Library.Group(call.Callee) == callgraph.Awaits && len(call.Operands) > 0 {
		b.wait(call)
	}
	return results
}

func (b *builder) resultTypes(call *Call) []types.Type {
	if call.Func == nil {
		if t := b.info.Types[call.Site.Expr]; t.IsValue() {
			return gotype.All(t.Type)
		}
	} else if call.Via == nil && call.Site != nil {
		return gotype.All(b.info.TypeOf(call.Site.Expr))
	} else if sig, ok := gotype.Core(call.Func.Type()).(*types.Signature); ok && sig.Results() != nil {
		return gotype.All(sig.Results())
	}
	return nil
}
