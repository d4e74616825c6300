package alias

import (
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// invokeOperand leaves a call to the function's callers. What the funcs that
// those of this package pass do to a cached object is reported here.
func (r *run) invokeOperand(i int, fn ir.Value, targets callgraph.Targets, in invocation) []*value {
	if r.leaveCall(call{Operand: i}, in).has(cached) {
		here, before := in, r.state
		here.only = func(x ref) bool { return x.kind == cached && in.reportsHere(x) }
		r.invoke(fn, callgraph.Targets{List: targets.List, Each: true}, here)
		r.state = before
	}
	returned := func(nth int) *place { return r.root(returnedBy{i, nth}, root{kind: callback, index: i, nth: nth}) }
	for j, arg := range in.args {
		// An option may put an object into the struct that it is given.
		if arg.source != nil && gotype.IsStruct(gotype.Deref(arg.source.Type())) && !r.types.isData(arg.source.Type()) && !arg.value.refs().anyShared() {
			r.add(r.step(arg.value.refs(), access.Pointee), valueOf(ref{place: r.then(returned(filled(j)), access.Pointee)}))
		}
	}
	t := fn.Type()
	if !gotype.IsFunc(t) {
		t = gotype.Elem(t)
	}
	var results []*value
	if sig, ok := gotype.Core(t).(*types.Signature); ok {
		for nth := range sig.Results().Len() {
			results = append(results, valueOf(ref{place: returned(nth)}))
		}
	}
	return results
}

// leaveCall puts a call in the summary, and returns the links of all its arguments.
func (r *run) leaveCall(c call, in invocation) shape {
	c.Chain = r.firstOf(&in, "")
	for _, arg := range in.args {
		c.Args = append(c.Args, r.shapeOf(arg.value))
	}
	all := slices.Concat(c.Args...)
	if c.Global == "" && c.Method == "" || all != nil {
		r.outcome().calls = append(r.outcome().calls, c)
	}
	return all
}

// invokeGlobal calls the func in a package variable, which an importer may be the one to set.
func (r *run) invokeGlobal(name string, in invocation) []*value {
	for _, pkg := range r.pkg.Types.Imports() {
		if member, ok := strings.CutPrefix(name, pkg.Path()+"."); ok && pkg.Scope().Lookup(member) != nil {
			if targets := r.pkg.Wiring(pkg.Scope().Lookup(member)); len(targets.List) > 0 {
				return r.invoke(nil, targets, in)
			}
		}
	}
	r.leaveCall(call{Operand: -1, Global: name}, in)
	return nil
}

// leaveMethod leaves the call of an interface's method to the function's callers, if they choose the receiver.
func (r *run) leaveMethod(receiver ir.Value, name string, in invocation) {
	if use, ok := ir.Origin(receiver).(*ir.Local); ok && use.Var.Fixed() && r.f.Source.Parent == nil {
		r.leaveCall(call{Operand: slices.Index(r.f.Operands, use.Var), Method: name}, in)
	}
}

// invokeMethod makes a call that a callee has left, if the receiver's type is known here.
func (r *run) invokeMethod(receiver ir.Value, name string, in invocation) {
	if receiver = ir.Origin(receiver); types.IsInterface(receiver.Type()) {
		r.leaveMethod(receiver, name, in)
		return
	}
	found, path, _ := types.LookupFieldOrMethod(receiver.Type(), true, r.pkg.Types, name)
	if method, ok := found.(*types.Func); ok && len(path) == 1 {
		in.args = slices.Concat([]argument{{source: receiver}}, in.args)
		r.invoke(nil, callgraph.Targets{List: []callgraph.Target{{Func: r.pkg.FuncOf(method), Obj: method.Origin()}}, Complete: true}, in)
	}
}
