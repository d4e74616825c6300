package taint

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// call returns the results of a call or a conversion.
func (t *Trace) call(s state, e *ast.CallExpr) []Value {
	call := t.pkg.CallAt(e)
	if call == nil {
		return []Value{t.converted(s, e)}
	}
	if builtin, ok := call.Callee.(*types.Builtin); ok {
		return []Value{t.builtin(s, builtin.Name(), e)}
	}
	typs := TypesOf(t.info.TypeOf(e))
	if len(typs) == 0 {
		return nil
	}
	var results []Value
	if op := kube.Lookup(call.Callee).Request; op.Verb != 0 {
		results = reply(op, typs)
	} else if fn := t.library(call); fn != nil {
		results = t.libraryResults(s, call, fn, typs)
	} else {
		results = t.ownResults(s, call, typs)
	}
	for i, typ := range typs {
		if kube.IsError(typ) {
			results[i] = results[i].Join(t.relayed(s, e))
		}
		results[i] = t.fit(results[i], typ)
	}
	return results
}

// converted returns the value of a conversion. Text that is put together as one
// of the program's own types, as in Key(namespace + "/" + name), is in a form
// that the program can take apart again.
func (t *Trace) converted(s state, e *ast.CallExpr) Value {
	value := t.eval(s, e.Args[0])
	named, ok := types.Unalias(t.info.TypeOf(e)).(*types.Named)
	if _, joined := e.Args[0].(*ast.BinaryExpr); ok && joined && IsText(named) && t.pkg.Owns(named.Obj().Pkg()) {
		return value.turn(Content, Encoded)
	}
	return value
}

// TypesOf returns the types in a tuple, or else t.
func TypesOf(t types.Type) []types.Type {
	tuple, ok := t.(*types.Tuple)
	if !ok {
		return []types.Type{t}
	}
	var typs []types.Type
	for v := range tuple.Variables() {
		typs = append(typs, v.Type())
	}
	return typs
}

func (t *Trace) callee(e *ast.CallExpr) types.Object {
	if call := t.pkg.CallAt(e); call != nil {
		return call.Callee
	}
	return nil
}

// library returns the callee if it is known by table and not by its code.
func (t *Trace) library(call *callgraph.Call) *types.Func {
	fn, ok := call.Callee.(*types.Func)
	if ok && (!t.pkg.Owns(fn.Pkg()) || kube.Lookup(fn).Copy == kube.Deep) {
		return fn
	}
	return nil
}

func (t *Trace) builtin(s state, name string, e *ast.CallExpr) Value {
	var value Value
	switch name {
	case "len":
		if kube.IsError(elementOf(t.info.TypeOf(e.Args[0]))) {
			return t.eval(s, e.Args[0]).Derived() // an error is collected only if there is one
		}
		return t.eval(s, e.Args[0]).Part(entirety).Derived()
	case "append":
		for i, arg := range e.Args {
			if v := t.eval(s, arg); i == 0 || e.Ellipsis.IsValid() {
				value = value.Join(v)
			} else {
				value = value.Join(v.within(element))
			}
		}
	case "new":
		return t.eval(s, e.Args[0])
	case "min", "max":
		for _, arg := range e.Args {
			value = value.Join(t.eval(s, arg))
		}
	}
	return value
}

// reply returns the results of a client's method.
func reply(op kube.Request, typs []types.Type) []Value {
	results := make([]Value, len(typs))
	for i, typ := range typs {
		switch {
		case !kube.IsError(typ):
			if !wellFormed(typ) && op.Verb != kube.Watch {
				results[i] = Of(Object)
			}
		case op.Client != kube.Lister:
			results[i] = Of(Failure | Transport)
		case op.Verb == kube.Get && len(typs) == 2:
			results[i] = Of(Absent)
		}
	}
	return results
}

// relayed returns what decides the errors of the functions that a call is
// given, which a retry, a poll or a wrapper of those returns in turn.
func (t *Trace) relayed(s state, e *ast.CallExpr) Value {
	var value Value
	for _, arg := range e.Args {
		sig, ok := gotype.Core(t.info.TypeOf(arg)).(*types.Signature)
		if !ok || sig.Results().Len() == 0 || sig.Results().Len() > 2 || !kube.IsError(sig.Results().At(sig.Results().Len()-1).Type()) {
			continue
		}
		targets := t.pkg.Resolve(arg)
		if targets.Param != nil {
			continue
		}
		for _, target := range targets.List {
			effect, _ := t.effects.Of(target)
			for i, result := range effect.Results {
				if typ := sig.Results().At(i).Type(); kube.IsError(typ) || types.Identical(typ, types.Typ[types.Bool]) {
					value = value.Join(remote(t.substitute(s, result, nil)))
				}
			}
		}
	}
	return value
}

// remote returns the verdict of a function that went and got the data itself.
func remote(v Value) Value {
	const content = Content | Untyped | Unset
	return v.Only(^content).Join(v.turn(content, Rejected))
}

// targets returns the effects that a call of the user's code may have.
func (t *Trace) targets(call *callgraph.Call) (targets []callgraph.Target, effects []effect) {
	if call.Param != nil {
		return nil, nil // its targets are those of all callers
	}
	for _, target := range call.List {
		if e, read := t.effects.Of(target); read {
			targets, effects = append(targets, target), append(effects, e)
		}
	}
	return targets, effects
}

func (t *Trace) ownResults(s state, call *callgraph.Call, typs []types.Type) []Value {
	results := make([]Value, len(typs))
	targets, effects := t.targets(call)
	if len(targets) == 0 {
		return t.unknownResults(s, call, typs)
	}
	given := map[bool][]Value{} // by whether the receiver is among them
	for i, target := range targets {
		if effects[i].Results == nil {
			continue
		}
		operands, ok := given[target.Bound]
		if !ok {
			operands = t.operands(s, call, target)
			given[target.Bound] = operands
		}
		for j, result := range effects[i].Results {
			if kube.IsError(typs[j]) && !t.givesObject(call, target) {
				result = result.rewrite(fromInputs).Join(remote(Of(result.Kinds())))
			}
			results[j] = results[j].Join(t.substitute(s, result, operands))
		}
	}
	return results
}

func fromInputs(f Flow) Flow {
	if f.From == 0 {
		f.Kinds = 0
	}
	return f
}

// givesObject reports whether an operand of the call is an API object.
func (t *Trace) givesObject(call *callgraph.Call, target callgraph.Target) bool {
	return slices.ContainsFunc(call.Operands(target), func(e ast.Expr) bool {
		return e != nil && t.nature(t.info.TypeOf(e)).given != nil
	})
}

// unknownResults returns the results of a function that is out of sight.
func (t *Trace) unknownResults(s state, call *callgraph.Call, typs []types.Type) []Value {
	results := make([]Value, len(typs))
	for i, typ := range typs {
		results[i] = t.nature(typ).given
		if !kube.IsError(typ) {
			continue
		}
		for _, arg := range call.Expr.Args {
			if t.nature(t.info.TypeOf(arg)).object {
				results[i] = results[i].Join(remote(t.eval(s, arg).Derived()))
			}
		}
	}
	return results
}

// operands returns one value for each operand of target.
func (t *Trace) operands(s state, call *callgraph.Call, target callgraph.Target) []Value {
	sig, ok := gotype.Core(t.info.TypeOf(call.Expr.Fun)).(*types.Signature)
	args := t.arguments(s, call.Expr)
	if ok && sig.Variadic() && !call.Expr.Ellipsis.IsValid() {
		fixed := sig.Params().Len() - 1
		rest := normal(slices.Concat(args[fixed:]...)).within(element)
		args = append(args[:fixed], rest)
	}
	if target.Bound {
		return slices.Insert(args, 0, t.eval(s, call.Receiver()))
	}
	return args
}

// arguments evaluates the arguments of a call, which may be one call's results.
func (t *Trace) arguments(s state, e *ast.CallExpr) []Value {
	return t.values(s, e.Args, len(t.argumentTypes(e)))
}

func (t *Trace) argumentTypes(e *ast.CallExpr) []types.Type {
	var typs []types.Type
	for _, arg := range e.Args {
		typs = append(typs, TypesOf(t.info.TypeOf(arg))...)
	}
	return typs
}

// substitute returns a callee's value in the terms of its caller.
func (t *Trace) substitute(s state, v Value, operands []Value) Value {
	var flows Value
	for _, f := range v {
		switch variable := t.Variable(f.From); {
		case f.From == 0 || variable != nil && t.Kept(variable):
			flows = append(flows, f)
		case variable != nil:
			flows = append(flows, f.Given(t.variable(s, variable))...)
		case int(f.From) <= len(operands):
			flows = append(flows, f.Given(operands[f.From-1])...)
		}
	}
	return normal(flows)
}
