package ir

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// Targets returns the functions that a value of f may be: a func, or a slice or
// map of them. A [Call] has those of its own Func.
//
// A func value can lead to itself, as h does after h = wrap(h). So whoever
// follows funcs from operand to operand must stop at a target that is under way.
func (f *Func) Targets(v Value) callgraph.Targets {
	switch v := v.(type) {
	case *Const:
		return callgraph.Targets{}
	case *FuncValue:
		if v.Literal != nil {
			return callgraph.Targets{List: []callgraph.Target{{Func: v.Literal}}, Complete: true}
		}
	case *Composite:
		all := callgraph.Targets{Complete: true, Each: true}
		for _, entry := range v.Entries {
			t := f.Targets(entry.Value)
			if all.Complete = all.Complete && t.Complete && t.Param == nil; t.Param == nil {
				all.List = append(all.List, t.List...)
			}
		}
		return all
	case *Element:
		if v.Syntax() == nil { // one that a library hands to its callback
			return f.Targets(v.X)
		}
	case *Local:
		if call, ok := v.Var.def.(*Call); ok && call.Site != nil && call.Via == nil {
			return f.Pkg.ResolveResult(call.Site.Expr, slices.Index(call.Results, v.Var))
		}
		if v.Var.Obj != nil && v.Syntax() == nil {
			return f.Pkg.Wiring(v.Var.Obj)
		}
	}
	if v.Syntax() == nil {
		return callgraph.Targets{}
	}
	return f.Pkg.Resolve(v.Syntax())
}

// Operands returns what each operand of a target is given when f calls fn with
// args: the receiver, the arguments, and the variables that a literal captures.
//
// The arguments may be a model's own values, as where a callee's summary says
// that it calls fn. Eval turns the others into such; see [Func.OperandsOf].
func Operands[V any](f *Func, fn Value, target callgraph.Target, args []V, eval func(Value) V) []V {
	if !target.Bound && target.Maker == nil && (target.Func == nil || target.Func.Captured == nil) {
		return args
	}
	var operands []V
	if target.Bound {
		operands = append(operands, eval(receiver(fn, target)))
	}
	operands = append(operands, args...)
	for _, v := range f.captured(target) {
		operands = append(operands, eval(v))
	}
	return operands
}

// OperandsOf returns what a call in f gives to each operand of one of its targets.
func (f *Func) OperandsOf(call *Call, target callgraph.Target) []Value {
	return Operands(f, call.Func, target, call.Args, func(v Value) Value { return v })
}

// CallOf returns a call that other code makes of fn, a func or a table of
// funcs, with unknown arguments. It is in no block. It is nil if fn is neither.
func (f *Func) CallOf(fn Value) *Call {
	t := cmp.Or(gotype.Elem(fn.Type()), fn.Type())
	if !gotype.IsFunc(t) {
		return nil
	}
	call := &Call{Func: fn, Targets: f.Targets(fn)}
	for _, param := range paramTypes(t) {
		call.Args = append(call.Args, unknown(param))
	}
	return call
}

// receiver returns what the method that fn holds is bound to.
func receiver(fn Value, target callgraph.Target) Value {
	t := target.Obj.(*types.Func).Signature().Recv().Type()
	switch fn := Origin(fn).(type) {
	case *FuncValue:
		if fn.Recv != nil && gotype.IsFunc(t) && types.IsInterface(fn.Recv.Type()) {
			return op(Narrow, t, fn.Recv.Syntax(), fn.Recv) // an adapter such as http.HandlerFunc
		}
		if fn.Recv != nil {
			return fn.Recv
		}
	case *Field:
		// c.sync holds a method of c's own type, and so most likely of c.
		if owner, ok := fn.X.(*Deref); ok && types.Identical(owner.X.Type(), t) {
			return owner.X
		}
	}
	return unknown(t)
}

// captured returns what the variables that a literal captures are, as f sees them.
func (f *Func) captured(target callgraph.Target) []Value {
	var values []Value
	if target.Maker != nil {
		for _, operand := range f.Pkg.MakerOperands(target) {
			values = append(values, f.makerOperand(target.Maker, operand))
		}
	} else if target.Func != nil {
		for _, obj := range target.Func.Captured {
			if v := f.Var(obj); v != nil {
				values = append(values, local(v, nil))
			} else {
				values = append(values, f.outside(obj))
			}
		}
	}
	return values
}

// outside returns a variable of another declaration. Only if it holds funcs is
// something known of it.
func (f *Func) outside(obj *types.Var) Value {
	if stores := f.Pkg.Stores(obj); len(stores) == 1 && stores[0].Result == 0 && gotype.IsFunc(obj.Type()) {
		return op(Unknown, obj.Type(), stores[0].Value)
	}
	return unknown(obj.Type())
}

func (f *Func) makerOperand(maker *callgraph.Call, i int) Value {
	if call := f.calls[maker.Expr]; call != nil && i >= 0 && i < len(call.Operands) {
		return call.Operands[i]
	}
	operands := maker.Operands(callgraph.Target{Bound: maker.Receiver() != nil})
	if i < 0 || i >= len(operands) || operands[i] == nil {
		return unknown(invalidType)
	}
	e := operands[i]
	known := f.Pkg.Info.Types[e]
	name, _ := e.(*ast.Ident)
	if obj, ok := f.Pkg.Info.Uses[name].(*types.Var); ok && f.Var(obj) != nil {
		return local(f.Var(obj), e)
	}
	if fn, ok := f.Pkg.Info.Uses[name].(*types.Func); ok {
		return &FuncValue{expr: expr{known.Type, e}, Obj: fn}
	}
	if known.Value != nil {
		return &Const{expr{known.Type, e}, known.Value}
	}
	return op(Unknown, f.Pkg.Info.TypeOf(e), e)
}

// Origins returns where a value of f comes from.
func (f *Func) Origins(v Value) callgraph.Origins {
	switch v := v.(type) {
	case *Field:
		return f.Pkg.OriginsIn(v.Field)
	case *Local:
		if v.Var.Obj != nil {
			return f.Pkg.OriginsIn(v.Var.Obj)
		}
		if def, ok := v.Var.def.(*Assign); ok {
			return f.Origins(def.From)
		}
		if call, i := Result(v); call != nil && call.Site != nil && call.Via == nil {
			return f.Pkg.OriginsOf(call.Site.Expr, i)
		}
	default:
		if v.Syntax() != nil {
			origins := f.Pkg.OriginsOf(v.Syntax(), 0)
			origins.Type = v.Type()
			return origins
		}
	}
	return callgraph.Origins{Type: v.Type()}
}

// Methods returns the targets of a call of the named method on v, or on each of its elements.
func (f *Func) Methods(v Value, name string) callgraph.Targets {
	if list, ok := v.(*Composite); ok && v.Syntax() == nil { // variadic arguments
		all := callgraph.Targets{Each: true}
		for _, entry := range list.Entries {
			all.List = append(all.List, f.Methods(entry.Value, name).List...)
		}
		return all
	}
	return f.Pkg.Methods(f.Origins(v), name)
}
