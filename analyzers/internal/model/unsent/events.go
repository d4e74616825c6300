package unsent

import (
	"go/constant"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A Place is a variable and a way into it, without the pointers. Var is nil for what lies in no variable.
type Place struct {
	Var   *ir.Var
	Steps access.Steps
}

func (p Place) within(q Place) bool   { return p.Var == q.Var && p.Steps.Within(q.Steps) }
func (p Place) overlaps(q Place) bool { return p.within(q) || q.within(p) }
func (p Place) then(steps access.Steps) Place {
	return Place{p.Var, p.Steps.Then(steps.Plain())}
}

// placeOf returns where v lies. It sees through the pointers and maps that are
// only other names, as status is after status := &db.Status.
func placeOf(v ir.Value) Place {
	root, steps := ir.PathOf(v)
	local, ok := root.(*ir.Local)
	if !ok {
		return Place{}
	}
	return placeOfVar(local.Var).then(steps)
}

func placeOfVar(v *ir.Var) Place {
	if def, ok := v.Def().(*ir.Assign); ok && isReference(v.Type) {
		if outer := placeOf(def.From); outer.Var != nil && (!kube.IsObject(v.Type) || outer.isStable()) {
			return outer
		}
	}
	return Place{Var: v}
}

// isStable reports whether p is the same object wherever it is named.
func (p Place) isStable() bool {
	return p.Steps == "" && (p.Var.Def() != nil || p.Var.Fixed() || gotype.IsStruct(p.Var.Type))
}

func isReference(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Pointer, *types.Map, *types.Slice, *types.Interface:
		return true
	}
	return false
}

// An Action is what an event does to its place.
type Action struct {
	Kind eventKind
	// To is where an object is sent.
	To kube.Endpoint
	// Overwrites says that the reply is decoded into the object.
	Overwrites bool
	// Func is the operand that an object is handed to, and Arg which argument it is.
	Func, Arg int
}

type eventKind int

const (
	changes     eventKind = iota + 1
	mirrors               // changes it to the same field of another object, or to zero
	initializes           // sets it in a new object
	reads                 // computes something from it
	copies                // keeps its value somewhere else
	escapes               // may do anything with it
	handed                // gives it to a func operand, which only the callers know
	runs                  // calls the func that is there
	replaces              // puts another object there
	sends
	upserts // reads the server's object into it, if there is one
)

type event struct {
	Place
	Action
	// object is the value that is sent, and base the one that its patch is computed against.
	object, base ir.Value
	// inHelper says that it comes from a summary.
	inHelper bool
}

func (a Action) stores() bool { return a.Kind == changes || a.Kind == mirrors || a.Kind == initializes }

func on(p Place, kind eventKind) event { return event{Place: p, Action: Action{Kind: kind}} }

// A reader turns the instructions of a function into events.
type reader struct {
	f        *ir.Func
	of       func(callgraph.Target, []ir.Value) ([]operandEvent, bool)
	distinct func(*ir.Call) []callgraph.Target
	// entered holds the targets that one call has led to, with the places of their operands.
	entered map[callgraph.Target][][]Place
}

func (r reader) events(instr ir.Instr) (events []event) {
	switch instr := instr.(type) {
	case *ir.Assign:
		events = assignment(instr)
	case *ir.Call:
		events = r.call(instr)
	case *ir.Branch:
		events = uses(instr.Cond, reads)
	case *ir.Send:
		events = uses(instr.Value, escapes)
	case *ir.Return:
		for _, v := range instr.Results {
			if !kube.IsObject(v.Type()) { // after a write, the caller cannot send that again
				events = append(events, uses(v, copies)...)
			}
			events = append(events, fields(Place{Var: returned}, v)...)
		}
	}
	return slices.DeleteFunc(events, func(e event) bool { return e.Var == nil })
}

// uses returns an event for each place whose value goes into v.
func uses(v ir.Value, kind eventKind) (events []event) {
	if v == nil {
		return nil
	}
	if p := placeOf(v); p.Var != nil {
		return []event{on(p, kind)}
	}
	switch v := v.(type) {
	case *ir.Addr:
		return uses(v.X, kind)
	case *ir.Composite:
		for _, entry := range v.Entries {
			events = append(events, uses(entry.Value, kind)...)
		}
	case *ir.Op:
		if ir.NilTest(v) != nil && kube.IsObject(v.Args[0].Type()) {
			return nil
		}
		if v.Kind != ir.Append {
			kind = reads
		}
		for _, arg := range v.Args {
			events = append(events, uses(arg, kind)...)
		}
	}
	return events
}

func assignment(a *ir.Assign) []event {
	to, from := placeOf(a.To), placeOf(a.From)
	local, isVariable := a.To.(*ir.Local)
	if isVariable && (to.Var != local.Var || local.Var.Obj == nil && local.Var.Def() != nil && literalOf(a.From) == nil) {
		return nil // only another name
	}
	events := slices.DeleteFunc(uses(a.From, copies), func(e event) bool { return !isVariable && e.overlaps(to) })
	switch _, field := to.Steps.Last(); {
	case isVariable, to.Steps == "", kube.IsObject(a.To.Type()):
		return append(append(events, on(to, replaces)), fields(to, a.From)...)
	case field.Name() == kube.StatusField && (from.Steps.EndsIn(field) || literalOf(a.From) != nil && literalOf(a.From).Entries == nil):
		return append(events, on(to, mirrors))
	}
	return append(events, on(to, changes))
}

func literalOf(v ir.Value) *ir.Composite {
	if address, ok := v.(*ir.Addr); ok {
		v = address.X
	}
	literal, _ := v.(*ir.Composite)
	return literal
}

// fields returns the events by which v, if it is the literal of an object, fills a place.
func fields(p Place, v ir.Value) (events []event) {
	if literalOf(v) == nil || !kube.IsObject(v.Type()) {
		return nil
	}
	for _, entry := range literalOf(v).Entries {
		field := p.then(access.Field(entry.Field.Name()))
		if inner := literalOf(entry.Value); inner != nil && gotype.IsStruct(inner.Type()) {
			for _, entry := range inner.Entries {
				events = append(events, on(field.then(access.Field(entry.Field.Name())), initializes))
			}
		} else if inner == nil || inner.Entries != nil {
			events = append(events, on(field, initializes))
		}
	}
	return events
}

func (r reader) call(call *ir.Call) (events []event) {
	entry := kube.Lookup(call.Callee)
	switch {
	case entry.IsRequest():
		return request(call, entry.Request)
	case entry.Object.Upserts():
		return r.upsert(call)
	case entry.Reports(), entry.Object == kube.ReturnsKey, entry.Object == kube.PatchesFrom && kube.IsPatch(call.Results[0].Type):
		return nil
	case entry.Copy == kube.Deep, entry.Object == kube.ReturnsCopy:
		events = uses(call.Operands[0], copies)
		for _, m := range entry.Mutates {
			events = append(events, on(placeOf(call.Operands[m.Operand]), escapes))
		}
		return events
	case entry.Accessor.Field != "" && !entry.Accessor.Sets && entry.Aliases != nil:
		return []event{on(placeOf(call.Operands[0]).then(kube.Mutation{Part: entry.Aliases[0].From}.Steps()), reads)}
	case entry.Retries() && entry.Retry.Func < len(call.Args) && gotype.IsFunc(call.Args[entry.Retry.Func].Type()):
		return r.targets(r.f.CallOf(call.Args[entry.Retry.Func]))
	case entry.Mutates != nil || entry.Calls != nil || entry.Computes() || entry.Observes() && kube.IsLibrary(call.Callee.Pkg()):
		return library(call, entry)
	}
	// What a helper reads, it may read before its own changes.
	var stores []event
	for _, e := range r.targets(call) {
		if e.stores() {
			stores = append(stores, e)
		} else {
			events = append(events, e)
		}
	}
	events = append(events, stores...)
	if via := call.Via; via != nil && kube.Lookup(via.Callee).Object.Upserts() {
		events = append(events, upsertedWrite(via))
	}
	return events
}

func library(call *ir.Call, entry *kube.Entry) (events []event) {
	for i, v := range call.Operands {
		switch {
		case entry.Changes(i):
		case kube.IsObject(v.Type()) && entry.Effect == kube.Pure:
			// It looks at the object's name or finalizers.
		case entry.Effect == kube.Confined && entry.Mutates == nil:
			events = append(events, uses(v, escapes)...)
		default:
			events = append(events, uses(v, reads)...)
		}
	}
	for _, m := range entry.Mutates {
		if m.Operand >= len(call.Operands) {
			continue
		}
		kind, operand := changes, call.Operands[m.Operand]
		if m.Steps().Plain() == "" && kube.IsObject(operand.Type()) {
			kind = escapes
		}
		events = append(events, on(placeOf(operand).then(m.Steps()), kind))
	}
	return events
}

func request(call *ir.Call, request kube.Request) []event {
	if request.Object < 0 || request.Object >= len(call.Args) {
		return nil
	}
	object := call.Args[request.Object]
	e := event{Place: placeOf(object), object: object}
	e.Action = Action{Kind: sends, To: endpointOf(call), Overwrites: request.Client == kube.Runtime}
	if request.Verb == kube.Patch && request.Client == kube.Runtime {
		patch := call.Args[request.Object+1]
		if made, _ := ir.Result(patch); made != nil && kube.Lookup(made.Callee).Object == kube.PatchesFrom {
			e.base = made.Args[0]
		} else if made != nil {
			e.To = kube.OtherEndpoint // its text is not the object's
		}
	}
	return []event{e}
}

func endpointOf(call *ir.Call) kube.Endpoint {
	from, _ := ir.Result(call.Operands[0])
	if from == nil {
		return kube.EndpointOf(call.Callee, nil, "")
	}
	subresource := ""
	if len(from.Args) == 1 {
		if c, ok := from.Args[0].(*ir.Const); ok && c.Value != nil && c.Value.Kind() == constant.String {
			subresource = constant.StringVal(c.Value)
		}
	}
	return kube.EndpointOf(call.Callee, from.Callee, subresource)
}

// upsert returns the Get of CreateOrUpdate. The call of its mutate func follows it.
func (r reader) upsert(call *ir.Call) []event {
	object, mutate := call.Args[kube.UpsertedArgument], call.Args[kube.UpsertedArgument+1]
	if literal, ok := ir.Origin(mutate).(*ir.FuncValue); !ir.IsNil(mutate) && (!ok || literal.Literal == nil) {
		return uses(object, escapes)
	}
	return []event{{Place: placeOf(object), Action: Action{Kind: upserts}, object: object}}
}

func upsertedWrite(call *ir.Call) event {
	object := call.Args[kube.UpsertedArgument]
	e := event{Place: placeOf(object), Action: Action{Kind: sends, To: kube.MainEndpoint, Overwrites: true}, object: object}
	if kube.Lookup(call.Callee).Object == kube.GetsAndPatches {
		e.To = kube.OtherEndpoint // it sends the status too
	}
	return e
}
