package taint

import (
	"go/ast"
	"go/types"
	"slices"
	"sync"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// kept answers what the package's variables and fields hold from one call to
// the next: in a queue, a channel, a map or a plain field.
type kept struct {
	sync.Mutex
	users  map[Source][]*callgraph.Func
	traces map[*callgraph.Func]*Trace
	// informed has nil for a function whose callers are being asked.
	informed map[*callgraph.Func]byCallee
	steps    *callgraph.CallerIndex // see [Result.asStep]
	worst    map[*Parts]*Parts      // see [Result.worst]
	// answers has zero for a question that is under way.
	answers map[question]Kind
}

// A question asks which kinds a flow in a function carries.
type question struct {
	in *callgraph.Func
	Flow
	// stored says that the flow is on its way into a store. Then other stores
	// do not count, or the paths through a program's state would never end.
	stored bool
}

// keep records a store into a variable, or into a field of an operand.
func (t *Trace) keep(into *types.Var, value *Value) {
	if t.stores != nil && value != nil {
		t.stores[variable(into)] = t.stores[variable(into)].Join(value)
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
	return r.fromStores(f, flow)
}

func (r *Result) kinds(f *callgraph.Func, v *Value, stored bool) (kinds Kind) {
	for _, flow := range v.Own() {
		if flow.From == Cluster {
			kinds |= flow.Kinds
			continue
		}
		kinds |= r.answer(question{f, flow, stored}, func() Kind {
			if stored {
				return r.fromCallers(f, flow, true) | r.fromAround(f, flow, true)
			}
			return r.fromCallers(f, flow, false) | r.fromStores(f, flow)
		})
	}
	return kinds
}

func (r *Result) answer(q question, find func() Kind) Kind {
	kinds, known := r.kept.answers[q]
	if !known {
		r.kept.answers[q] = 0
		kinds = find()
		r.kept.answers[q] = kinds
	}
	return kinds
}

// fromCallers returns the kinds that a flow has from the callers of f.
func (r *Result) fromCallers(f *callgraph.Func, flow Flow, stored bool) (kinds Kind) {
	i := flow.From.Operand()
	if i < 0 || i >= len(f.Operands) || stored && i == 0 && f.Sig.Recv() != nil {
		return 0
	}
	for _, site := range f.Callers {
		t := r.traceOf(site.In)
		if t == nil {
			continue
		}
		for _, call := range t.calls[t.f.CallAt(site.Expr)] {
			if call.Target.Func == f {
				t.budget.Spend(1)
				kinds |= r.kinds(site.In, flow.Across(call.Operands, call.Recursive), stored)
			}
		}
	}
	return kinds
}

// fromAround returns the kinds that a flow has from the functions around the literal f.
func (r *Result) fromAround(f *callgraph.Func, flow Flow, stored bool) (kinds Kind) {
	i := flow.From.Operand() - len(f.Operands)
	if i < 0 {
		return 0
	}
	v := f.Captured[i]
	for around := f.Parent; around != nil; around = around.Parent {
		if i := slices.Index(around.Operands, v); i >= 0 {
			kinds = r.kinds(around, flow.Given(r.operand(Source(i+1), v.Type())), stored)
		}
	}
	if stored && flow.Path != "" && flow.Path != access.Beyond {
		return kinds
	}
	flow.From = variable(v)
	return kinds | r.held(flow)
}

// fromStores returns the kinds that a flow has from the stores into its
// variable, or into the field of an operand that it starts in.
func (r *Result) fromStores(f *callgraph.Func, flow Flow) (kinds Kind) {
	// A test of what the program has kept checks the program, not the data.
	if !flow.parses() {
		flow.Kinds &^= Content
	}
	i := flow.From.Operand()
	switch {
	case flow.Kinds == 0 || !r.SeesCluster:
		return 0
	case i < 0:
		return r.held(flow)
	}
	kinds, typ := r.fromAround(f, flow, false), slices.Concat(f.Operands, f.Captured)[i].Type()
	first, rest := flow.Path.Cut()
	if first.Name() == "" || r.typeInfoOf(typ).given != 0 {
		return kinds
	}
	for _, step := range first.Branches() {
		member, _, _ := types.LookupFieldOrMethod(gotype.Deref(typ), true, r.pkg.Types, step.Name())
		if field, ok := member.(*types.Var); ok {
			flow.From, flow.Path = variable(field), rest
			kinds |= r.held(flow)
		}
	}
	return kinds
}

// held returns the kinds of a flow from a variable or a field.
func (r *Result) held(flow Flow) Kind {
	return r.answer(question{Flow: flow}, func() (kinds Kind) {
		for _, f := range r.usersOf(flow.From) {
			if t := r.traceOf(f); t != nil {
				kinds |= r.kinds(f, flow.Given(t.stores[flow.From]), true)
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
	if r.kept.traces[f] == nil && !skipped(f) {
		t := r.Trace(r.pkg.Lower(f))
		r.kept.traces[f] = &Trace{f: t.f, budget: t.budget, calls: t.calls, stores: t.stores}
	}
	return r.kept.traces[f]
}
