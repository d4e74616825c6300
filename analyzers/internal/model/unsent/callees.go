package unsent

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// targets returns the events of the functions that a call may run.
func (r reader) targets(call *ir.Call) (events []event) {
	if i := r.f.Operand(call.Param); i >= 0 {
		return r.leave(i, call.Args)
	}
	if !call.Complete && !call.Each || call.Param != nil || len(call.List) == 0 {
		for _, v := range append(slices.Clip(call.Operands), call.Args...) {
			events = append(events, uses(v, escapes)...)
		}
		return events
	}
	for _, t := range r.distinct(call) {
		events = append(events, r.target(call, t)...)
	}
	return events
}

// leave returns the events of a call of the func operand i.
func (r reader) leave(i int, args []ir.Value) []event {
	events := []event{on(placeOfVar(r.f.Operands[i]), runs)}
	for j, arg := range args {
		if p := placeOf(arg); p.Var != nil && p.Steps == "" {
			events = append(events, event{Place: p, Action: Action{Kind: handed, Func: i, Arg: j}})
		} else {
			events = append(events, uses(arg, escapes)...)
		}
	}
	return events
}

func (r reader) target(call *ir.Call, t callgraph.Target) (events []event) {
	operands := r.f.OperandsOf(call, t)
	if !slices.ContainsFunc(operands, isStructured) && (len(call.Results) == 0 || !holdsObject(call.Results[0].Type)) {
		return nil
	}
	if !r.enter(t, operands) {
		return nil
	}
	summary, read := r.of(t, operands)
	for i, v := range operands {
		if !read || !mayHoldObject(v.Type()) || t.Func != nil && t.Func.Generated {
			events = append(events, uses(v, escapes)...)
		}
		if literal, ok := ir.Origin(v).(*ir.FuncValue); ok && literal.Literal != nil && !has(summary, i, runs) {
			events = append(events, r.captures(literal.Literal)...)
		}
	}
	for _, e := range summary {
		switch {
		case e.Operand == firstResult && len(call.Results) > 0:
			events = append(events, event{Place: Place{call.Results[0], e.Steps}, Action: e.Action})
		case e.Operand < 0 || e.Operand >= len(operands) || e.Kind == handed:
		case e.Kind == runs:
			events = append(events, r.callBack(e.Operand, summary, operands)...)
		case e.stores() && (has(summary, e.Operand, sends) || has(summary, e.Operand, handed)):
			events = append(events, on(placeOf(operands[e.Operand]).then(e.Steps), escapes))
		default:
			events = append(events, event{Place: placeOf(operands[e.Operand]).then(e.Steps), Action: e.Action, object: operands[e.Operand], inHelper: true})
		}
	}
	return events
}

// enter reports whether a call leads to t with these operands for the first time.
// Funcs that call each other may do so in exponentially many ways.
func (r *reader) enter(t callgraph.Target, operands []ir.Value) bool {
	places := make([]Place, len(operands))
	for i, v := range operands {
		places[i] = placeOf(v)
	}
	if slices.ContainsFunc(r.entered[t], func(earlier []Place) bool { return slices.Equal(earlier, places) }) {
		return false
	}
	if r.entered == nil {
		r.entered = map[callgraph.Target][][]Place{}
	}
	r.entered[t] = append(r.entered[t], places)
	return true
}

// callBack returns the events of a callee's call of its func operand i.
func (r reader) callBack(i int, summary []operandEvent, operands []ir.Value) (events []event) {
	call := r.f.CallOf(operands[i])
	for _, e := range summary {
		switch {
		case e.Kind != handed || e.Func != i || e.Operand >= len(operands):
		case call == nil || e.Arg >= len(call.Args) || call.Args[e.Arg].Syntax() != nil: // it is handed several objects
			events = append(events, uses(operands[e.Operand], escapes)...)
		default:
			call.Args[e.Arg] = operands[e.Operand]
		}
	}
	if call == nil {
		return events
	}
	for _, e := range r.targets(call) {
		if e.stores() { // the callee may go on to send it
			e.Action = Action{Kind: escapes}
		}
		events = append(events, e)
	}
	return events
}

func isStructured(v ir.Value) bool {
	_, basic := v.Type().Underlying().(*types.Basic)
	return !basic && !kube.IsContext(v.Type())
}

// captures returns the events of a literal that is run by code which is not followed.
func (r reader) captures(literal *callgraph.Func) (events []event) {
	for _, v := range literal.Captured {
		if own := r.f.Var(v); own != nil {
			events = append(events, on(placeOfVar(own), escapes))
		}
	}
	return events
}

func has(summary []operandEvent, operand int, kind eventKind) bool {
	return slices.ContainsFunc(summary, func(e operandEvent) bool { return e.Operand == operand && e.Kind == kind })
}
