package taint

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// sideEffects returns the state after a call has written into its operands.
func (t *Trace) sideEffects(s state, e *ast.CallExpr) state {
	call := t.pkg.CallAt(e)
	if call == nil {
		return s
	}
	if op := kube.Lookup(call.Callee).Request; op.Verb != 0 {
		if op.Client == kube.Runtime && op.Object >= 0 && op.Object < len(e.Args) {
			return t.add(s, e.Args[op.Object], Of(Object))
		}
		return s
	}
	if fn := t.library(call); fn != nil {
		return t.libraryWrites(s, call, fn)
	}
	targets, effects := t.targets(call)
	for i, target := range targets {
		if len(effects[i].Writes) > 0 {
			s = t.applyWrites(s, call.Operands(target), effects[i], t.operands(s, call, target))
		}
	}
	return s
}

// applyWrites returns the state after the writes of a callee.
func (t *Trace) applyWrites(s state, operands []ast.Expr, e effect, values []Value) state {
	before := s
	for _, w := range e.Writes {
		value := t.substitute(before, w.Value, values)
		switch v := t.Variable(w.To); {
		case v == nil && int(w.To) <= len(operands):
			s = t.add(s, operands[w.To-1], value)
		case v != nil && !t.Kept(v) && within(v, t.fn.Outermost()):
			s = t.addTo(s, v, value)
		}
	}
	return s
}

func (t *Trace) libraryWrites(s state, call *callgraph.Call, fn *types.Func) state {
	exprs := call.Expr.Args
	if receiver := call.Receiver(); receiver != nil {
		exprs = slices.Concat([]ast.Expr{receiver}, exprs)
	}
	handling := kube.Lookup(fn).Data
	target := t.written(fn, handling, exprs)
	if target < 0 || target >= len(exprs) {
		return s
	}
	var value Value
	for i, e := range exprs {
		if i == target || wellFormed(t.info.TypeOf(e)) {
			continue
		}
		if v := t.eval(s, e); fn.Name() == "DeepCopyInto" {
			value = value.Join(v)
		} else {
			value = value.Join(v.Derived())
		}
	}
	if handling == kube.Decodes && kube.IsAdmissionRequest(t.info.TypeOf(exprs[target])) {
		value = Of(Object) // only the API server sends one
	} else if handling == kube.Decodes {
		value = value.turn(Text|Status, Object|Untyped).Join(value.turn(Encoded, Text))
	}
	return t.add(s, exprs[target], value)
}

// written returns the operand that a library's function fills from the others, or -1.
func (t *Trace) written(fn *types.Func, handling kube.DataFlow, operands []ast.Expr) int {
	switch handling {
	case kube.Appends, kube.Saves:
		return 0
	case kube.Decodes:
		for i, operand := range slices.Backward(operands) {
			if shares(t.info.TypeOf(operand)) || i == 0 {
				return i
			}
		}
	}
	for _, m := range kube.Lookup(fn).Mutates {
		if m.Part == "*" {
			return m.Operand
		}
	}
	return -1
}
