package fix

import (
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A state is the package's long-lived memory that some code is seen to use: the
// fields of its structs, its variables, and those that a handler captures.
//
// Package effects proves what code cannot do, and so knows little of a whole
// sync. This is evidence of what it does, for a fix that would break something.
type state map[*types.Var]usage

// A usage is how some code uses one variable or field.
type usage struct {
	changes bool
	// counts says that it shows how often the code has run, as with n++ or a send.
	counts bool
	// bare says that there is a use under no lock.
	bare bool
	// by is the one method that makes all the changes, or nil.
	by types.Object
}

func (s state) note(v *types.Var, u usage) {
	if old, seen := s[v]; seen {
		if !u.changes {
			u.by = old.by
		} else if old.changes && u.by != old.by {
			u.by = nil
		}
		u.changes, u.counts, u.bare = u.changes || old.changes, u.counts || old.counts, u.bare || old.bare
	}
	if v != nil {
		s[v] = u
	}
}

func (s state) add(other state) {
	for v, u := range other {
		s.note(v, u)
	}
}

// first returns the least name of a variable that passes the test, or "".
func (s state) first(test func(*types.Var, usage) bool) (name string) {
	for v, u := range s {
		if test(v, u) && (name == "" || v.Name() < name) {
			name = v.Name()
		}
	}
	return name
}

func (s state) firstChange() string {
	return s.first(func(_ *types.Var, u usage) bool { return u.changes })
}

func (s state) counts() bool {
	return s.first(func(_ *types.Var, u usage) bool { return u.counts }) != ""
}

// firstClash returns a variable that the two would race for, or change in the wrong order.
func (s state) firstClash(other state) string {
	return s.first(func(v *types.Var, a usage) bool {
		b, shared := other[v]
		races := (a.changes && a.by == nil || b.changes && b.by == nil) && (a.bare || b.bare)
		return shared && (races || a.changes && b.changes && (a.by == nil || a.by != b.by))
	})
}

func everything(ir.Instr) bool { return true }

// stateOf returns what the chosen instructions of f use, with the package's functions that they call.
func (x *fixer) stateOf(f *callgraph.Func, chosen func(ir.Instr) bool) state {
	t := stateTrace{x, state{}, f, map[*callgraph.Func]bool{f: true}}
	t.read(f, chosen, false)
	return t.state
}

type stateTrace struct {
	*fixer
	state state
	root  *callgraph.Func
	seen  map[*callgraph.Func]bool
}

func (t stateTrace) read(f *callgraph.Func, chosen func(ir.Instr) bool, locked bool) {
	for instr := range t.Lower(f).Instrs() {
		call, isCall := instr.(*ir.Call)
		if locked = locked || isCall && kube.Lookup(call.Callee).Effect == kube.Locks; !chosen(instr) {
			continue
		}
		if to := signalled(instr); to != nil {
			t.state.note(t.holder(ir.Origin(to)), usage{counts: true})
		}
		if isCall && (call.Mode == ir.Go || notifies(call)) {
			t.state.note(unseen, usage{counts: true})
		}
		if isCall && kube.Lookup(call.Callee).Synchronizes() && len(call.Operands) > 0 {
			if e := kube.Lookup(call.Callee).Effect; e == kube.Synchronizes || e == kube.TestsAndSets {
				changes := !kube.Lookup(call.Callee).ReadOnly
				t.state.note(t.holder(call.Operands[0]), usage{changes: changes, counts: changes && ticks(call), by: call.Callee})
			}
			continue
		}
		if isCall && t.commands(call) {
			t.state.note(t.holder(call.Operands[0]), usage{changes: true, counts: ticks(call), by: call.Callee})
			continue
		}
		for v := range ir.Values(instr) {
			t.state.note(t.holder(v), usage{bare: !locked})
		}
		if assign, ok := instr.(*ir.Assign); ok {
			to := t.holder(assign.To)
			counts := slices.ContainsFunc(slices.Collect(ir.Parts(assign.From)), func(v ir.Value) bool { return t.holder(v) == to })
			t.state.note(to, usage{changes: true, counts: counts, bare: !locked})
		} else if isCall {
			t.call(call, locked)
		}
	}
}

func (t stateTrace) call(call *ir.Call, locked bool) {
	for i, v := range call.Operands {
		if kube.Lookup(call.Callee).Changes(i) {
			t.state.note(t.holder(v), usage{changes: true, bare: !locked})
		}
	}
	targets := call.List
	for _, arg := range call.Args {
		if fn, ok := arg.(*ir.FuncValue); ok {
			targets = append(slices.Clip(targets), callgraph.Target{Func: fn.Literal})
		}
	}
	for _, target := range targets {
		if target.Func != nil && !t.seen[target.Func] {
			t.seen[target.Func] = true
			t.read(target.Func, everything, locked)
		}
	}
}

// unseen stands for what a new goroutine or a listener does, which is taken to count each time.
var unseen = types.NewVar(token.NoPos, nil, "unseen", nil)

// notifies reports whether a call tells a listener that other code has put in a field, as c.OnChange(pod) does.
func notifies(call *ir.Call) bool {
	field, ok := call.Callee.(*types.Var)
	return ok && field.IsField() && len(call.Args) > 0 && len(call.Results) == 0 && !call.Complete
}

// signalled returns x for x <- v, close(x) and x.Done(), and nil for other code.
func signalled(instr ir.Instr) ir.Value {
	switch instr := instr.(type) {
	case *ir.Send:
		return instr.Chan
	case *ir.Call:
		if instr.Callee == types.Universe.Lookup("close") || kube.Lookup(instr.Callee).Effect == kube.CountsDown {
			return instr.Operands[0]
		}
	}
	return nil
}

// ticks reports whether a call that changes something is given nothing but numbers, as Inc() and Add(1) are.
func ticks(call *ir.Call) bool {
	return !slices.ContainsFunc(call.Args, func(arg ir.Value) bool {
		basic, ok := arg.Type().Underlying().(*types.Basic)
		return !ok || basic.Info()&types.IsNumeric == 0
	})
}

// commands reports whether a call tells an object of another of the user's
// packages to do something in memory, as throttler.Remove(key) does.
func (t stateTrace) commands(call *ir.Call) bool {
	method, ok := call.Func.(*ir.FuncValue)
	if !ok || method.Recv == nil || len(call.Results) > 0 || method.Obj.Pkg() == t.Types || !t.Owns(method.Obj.Pkg()) {
		return false
	}
	entry := kube.Lookup(call.Callee)
	return !entry.Reports() && entry.Queue == 0
}

// holder returns the long-lived variable or field that v is, or is an element of, or nil.
func (t stateTrace) holder(v ir.Value) *types.Var {
	switch v := v.(type) {
	case *ir.Element:
		return t.holder(v.X)
	case *ir.Addr:
		return t.holder(v.X)
	case *ir.Global:
		if v.Var.Pkg() == t.Types {
			return v.Var
		}
	case *ir.Local:
		if v.Var.Captured && t.root.Outermost().Declares(v.Var.Obj) && !t.root.Declares(v.Var.Obj) {
			return v.Var.Obj
		}
	case *ir.Field:
		root, _ := ir.PathOf(v)
		if own, ok := root.(*ir.Local); ok && !own.Var.Fixed() && !own.Var.Captured {
			return nil // most likely made for this event
		}
		_, indirect := v.X.(*ir.Deref)
		own, isLocal := v.X.(*ir.Local)
		// The copies of a receiver share what its maps and pointers lead to.
		copied := isLocal && own.Var.Obj != nil && own.Var.Obj.Kind() == types.RecvVar
		if !indirect && !copied || v.Field.Pkg() != t.Types {
			return t.holder(v.X)
		}
		if !kube.IsObject(v.X.Type()) {
			return v.Field.Origin()
		}
	}
	return nil
}

// awaited says whether the program can wait until h has seen the first list, by
// the result of its registration. That is unknown if h is registered out of sight.
func (x *fixer) awaited(h callback.Callback) dataflow.Truth {
	keeps := func(f *callgraph.Func) bool {
		return !f.Test && slices.ContainsFunc(f.Calls, func(call *callgraph.Call) bool {
			if !registers(call) {
				return false
			}
			if kube.Lookup(call.Callee).Informer == kube.MakesInformer && x.asksHasSynced(call) {
				return true
			}
			instr := x.Lower(f).CallAt(call.Expr)
			return instr != nil && len(instr.Results) > 0 && !instr.Results[0].Unused
		})
	}
	if home := x.Enclosing(h.Site.Parent()); home != nil && slices.ContainsFunc(home.Calls, registers) {
		return dataflow.TruthOf(keeps(home))
	}
	if slices.ContainsFunc(x.Funcs, func(f *callgraph.Func) bool { return slices.ContainsFunc(f.Calls, registers) }) && !slices.ContainsFunc(x.Funcs, keeps) {
		return dataflow.False
	}
	return dataflow.Unknown
}

// asksHasSynced reports whether the package uses the HasSynced of the kind of informer that a call makes.
// Unlike a shared informer's, it waits for the handlers.
func (x *fixer) asksHasSynced(maker *callgraph.Call) bool {
	results := maker.Callee.(*types.Func).Signature().Results()
	method, _, _ := types.LookupFieldOrMethod(results.At(results.Len()-1).Type(), false, nil, "HasSynced")
	return slices.Contains(slices.Collect(maps.Values(x.Info.Uses)), method)
}

func registers(call *callgraph.Call) bool {
	use := kube.Lookup(call.Callee).Informer
	return use == kube.AddsHandler || use == kube.MakesInformer
}
