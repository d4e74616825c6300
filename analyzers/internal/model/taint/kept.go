package taint

import (
	"go/ast"
	"go/types"
	"slices"
	"sync"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// kept answers what the package's variables and fields hold from one call to
// the next: in a queue, a channel, a map or a plain field.
type kept struct {
	sync.Mutex
	users  map[Source][]*callgraph.Func
	traces map[*callgraph.Func]*Trace
	// answers has zero for a question that is under way.
	answers map[question]Kind
}

// A question asks which kinds a flow in a function carries.
type question struct {
	in *callgraph.Func
	Flow
}

// A store puts a value into a variable, or into a field of an operand.
type store struct {
	into  Source
	value *Value
}

func (t *Trace) keep(into *types.Var, value *Value) {
	if t.calls != nil && value != nil {
		t.stores = append(t.stores, store{variable(into), value})
	}
}

// Kinds returns the kinds that a value of f may have, given all that the
// package passes to f and stores where f finds it.
func (r *Result) Kinds(f *callgraph.Func, v *Value) Kind {
	r.kept.Lock()
	defer r.kept.Unlock()
	return r.kinds(f, v, false)
}

// Kept returns the kinds that a flow in f has from what the package stores, whoever calls f.
func (r *Result) Kept(f *callgraph.Func, flow Flow) Kind {
	r.kept.Lock()
	defer r.kept.Unlock()
	return r.stored(f, flow, false)
}

func (r *Result) kinds(f *callgraph.Func, v *Value, recursive bool) (kinds Kind) {
	for _, flow := range v.Own() {
		if flow.From == Cluster {
			kinds |= flow.Kinds
			continue
		}
		kinds |= r.answer(question{f, flow}, func() Kind { return r.stored(f, flow, recursive) | r.passed(f, flow) })
	}
	return kinds
}

func (r *Result) answer(q question, find func() Kind) Kind {
	kinds, known := r.kept.answers[q]
	if !known {
		if r.kept.answers == nil {
			r.kept.answers = map[question]Kind{}
		}
		r.kept.answers[q] = 0
		kinds = find()
		r.kept.answers[q] = kinds
	}
	return kinds
}

// passed returns the kinds that a flow has from the callers of f.
func (r *Result) passed(f *callgraph.Func, flow Flow) (kinds Kind) {
	i := flow.From.Operand()
	if i < 0 || i >= len(f.Operands) {
		return 0
	}
	for _, site := range f.Callers {
		t := r.traceOf(site.In)
		if t == nil {
			continue
		}
		for _, call := range t.calls[t.f.CallAt(site.Expr)] {
			if call.Target.Func == f {
				kinds |= r.kinds(site.In, flow.Across(call.Operands, f.Cycle != 0), false)
			}
		}
	}
	return kinds
}

// stored returns the kinds that a flow has from the stores into its variable, or
// into the field of an operand that it starts in.
func (r *Result) stored(f *callgraph.Func, flow Flow, recursive bool) (kinds Kind) {
	// A test of what the program has kept checks the program, not the data.
	if !flow.parses() {
		flow.Kinds &^= Content
	}
	if flow.Kinds == 0 || !r.SeesCluster {
		return 0
	}
	i := flow.From.Operand()
	if i < 0 {
		return r.held(flow, recursive)
	}
	operand := slices.Concat(f.Operands, f.Captured)[i]
	if i >= len(f.Operands) {
		kinds = r.captured(f, operand, flow, recursive)
	}
	first, rest := flow.Path.Cut()
	if first.Name() != "" && r.traitsOf(operand.Type()).given == 0 {
		member, _, _ := types.LookupFieldOrMethod(gotype.Deref(operand.Type()), true, r.pkg.Types, first.Name())
		if field, ok := member.(*types.Var); ok {
			flow.From, flow.Path = variable(field), rest
			kinds |= r.held(flow, recursive)
		}
	}
	return kinds
}

// captured is stored for a variable of a function around f, which may be that one's parameter.
func (r *Result) captured(f *callgraph.Func, v *types.Var, flow Flow, recursive bool) (kinds Kind) {
	for around := f.Parent; around != nil; around = around.Parent {
		if i := slices.Index(around.Operands, v); i >= 0 {
			kinds = r.kinds(around, flow.Given(r.operand(Source(i+1), v.Type())), recursive)
		}
	}
	flow.From = variable(v)
	return kinds | r.held(flow, recursive)
}

// held returns the kinds of a flow from a variable or a field.
func (r *Result) held(flow Flow, recursive bool) Kind {
	from := flow.From
	return r.answer(question{Flow: flow}, func() (kinds Kind) {
		flow.From = 1
		for _, f := range r.usersOf(from) {
			t := r.traceOf(f)
			if t == nil {
				continue
			}
			for _, s := range t.stores {
				if s.into == from {
					// What is kept may be stored again, as in c.head = c.head.next.
					kinds |= r.kinds(f, flow.Across([]*Value{s.value}, recursive), true)
				}
			}
		}
		return kinds
	})
}

func (r *Result) usersOf(v Source) []*callgraph.Func {
	if r.kept.users == nil {
		r.kept.users = map[Source][]*callgraph.Func{}
		for at := range r.pkg.Root.Preorder((*ast.Ident)(nil)) {
			obj, ok := r.pkg.Info.ObjectOf(at.Node().(*ast.Ident)).(*types.Var)
			if !ok || obj.Pkg() != r.pkg.Types {
				continue
			}
			users := r.kept.users[variable(obj)]
			if f := r.pkg.Enclosing(at); f != nil && (users == nil || users[len(users)-1] != f) {
				r.kept.users[variable(obj)] = append(users, f)
			}
		}
	}
	return r.kept.users[v]
}

// traceOf returns the calls and stores of f, or nil if the model skips it.
func (r *Result) traceOf(f *callgraph.Func) *Trace {
	if r.kept.traces == nil {
		r.kept.traces = map[*callgraph.Func]*Trace{}
	}
	if r.kept.traces[f] == nil && !skipped(f) {
		t := r.Trace(r.pkg.Lower(f))
		r.kept.traces[f] = &Trace{f: t.f, calls: t.calls, stores: t.stores}
	}
	return r.kept.traces[f]
}
