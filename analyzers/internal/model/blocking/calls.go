package blocking

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

func (s *scan) call(call *ir.Call) Summary {
	entry := kube.Lookup(call.Callee)
	switch kind := s.listed(call.Callee); {
	case kind == kube.Configured, kind != 0 && s.meets(entry.WorkIf, call.Operands):
		return s.timed(s.counted(kind, Name(call.Callee, s.pkg.Types)), call)
	case kind != 0:
		return Summary{}
	case entry.Request.Client == kube.Runtime:
		return s.read(call, entry.Request)
	case len(call.List) == 0 && call.Callee != nil && kube.RemoteWork(call.Callee) != 0:
		return does(kube.RemoteWork(call.Callee), Name(call.Callee, s.pkg.Types))
	}
	if use, ok := s.leave(call.Param, Action{}); ok {
		return use
	}
	run := func(t callgraph.Target) (Summary, bool) { return s.target(t, s.f.OperandsOf(call, t)), true }
	method, ok := call.Func.(*ir.FuncValue)
	if !ok && len(call.List) == 0 {
		return s.inputUses(s.f.Origins(call.Func), Action{})
	}
	if !ok || !s.dispatches(method) {
		return agreed(call.Targets, run)
	}
	from, action := s.f.Origins(method.Recv), Action{Method: method.Obj.Name()}
	if slices.ContainsFunc(call.Args, isFunc) {
		from.Param = nil // the callers would not see those funcs
	}
	return s.dispatch(from, action, func() Summary { return agreed(call.Targets, run) })
}

func isFunc(v ir.Value) bool { return gotype.IsFunc(v.Type()) }

// dispatches reports whether fn is a method of one of the user's interfaces.
func (s *scan) dispatches(fn *ir.FuncValue) bool {
	return fn.Recv != nil && types.IsInterface(fn.Recv.Type()) && s.pkg.Owns(fn.Obj.Pkg())
}

// agreed joins the summaries of some targets. It passes over those for which of returns false.
func agreed(targets callgraph.Targets, of func(callgraph.Target) (Summary, bool)) (all Summary) {
	if !targets.Complete && !targets.Each {
		return Summary{}
	}
	for _, t := range targets.List {
		switch one, ok := of(t); {
		case !ok:
		case targets.Each:
			all.add(one)
		case one.speed() == quick:
			return Summary{}
		case all.speed() == quick || one.speed() < all.speed():
			all = one
		}
	}
	return all
}

// callee returns the summary of t, by the table or by its code, after a step that bears its name.
func (s *scan) callee(t callgraph.Target, operands []ir.Value) Summary {
	body, read := s.of(t, operands)
	kind := s.presumed(t, read)
	if kind == 0 && body.speed() == quick {
		return Summary{}
	}
	name := ""
	if t.Obj != nil {
		name = Name(t.Obj, s.pkg.Types)
	}
	if kind != 0 {
		return s.counted(kind, name)
	}
	var named Summary
	for _, w := range body.Works {
		w.Chain = chain.Chain{{Name: name}}.Then(w.Chain)
		named.Works = append(named.Works, w)
	}
	for _, w := range body.Waits {
		w.Chain = chain.Chain{{Name: name}}.Then(w.Chain)
		named.Waits = append(named.Waits, w)
	}
	for _, u := range body.Uses {
		if u.Chain = (chain.Chain{{Name: name}}).Then(u.Chain); u.Input == "" || t.Func != nil {
			named.Uses = append(named.Uses, u)
		} else {
			named.add(s.answer(t.Obj.Pkg(), u))
		}
	}
	return named
}

// target is [scan.callee] with the work that comes of its uses of the operands.
func (s *scan) target(t callgraph.Target, operands []ir.Value) Summary {
	callee := s.callee(t, operands)
	all := Summary{Works: callee.Works, Waits: callee.Waits}
	for _, u := range callee.Uses {
		if u.Input != "" {
			all.add(Summary{Uses: []Use{u}})
		} else if u.Operand >= 0 && u.Operand < len(operands) && operands[u.Operand] != nil {
			all.add(s.along(u.Chain, s.use(operands[u.Operand], u.Action)))
		}
	}
	return all
}

// use returns the work of an action on a value of the scanned function.
func (s *scan) use(v ir.Value, action Action) Summary {
	s.budget.Spend(1)
	if action.Method != "" {
		return s.act(s.f.Origins(v), action, s.f.Methods(v, action.Method))
	}
	call := s.f.CallOf(v)
	if call == nil {
		return Summary{}
	}
	if use, ok := s.leave(call.Param, action); ok {
		return use
	}
	return agreed(call.Targets, func(t callgraph.Target) (Summary, bool) { return s.follow(t, s.f.OperandsOf(call, t)) })
}

// act returns the work of an action on an interface value that has these methods.
func (s *scan) act(from callgraph.Origins, action Action, methods callgraph.Targets) Summary {
	if action.Reads {
		return s.readFrom(from, action)
	}
	return s.dispatch(from, action, func() Summary {
		return agreed(methods, func(t callgraph.Target) (Summary, bool) { return s.follow(t, nil) })
	})
}

// dispatch leaves the call of an interface's method to whoever knows the value
// best: the callers, this package, or else the importers.
func (s *scan) dispatch(from callgraph.Origins, action Action, inPackage func() Summary) Summary {
	if use, ok := s.leave(from.Param, action); ok {
		return use
	}
	all := inPackage()
	if len(all.Works) == 0 {
		all.add(s.inputUses(from, action))
	}
	return all
}

// follow is [scan.target] for one that an operand leads to. It returns false if
// that is under way, as after h = wrap(h).
func (s *scan) follow(t callgraph.Target, operands []ir.Value) (Summary, bool) {
	known, seen := s.followed[t]
	if !seen {
		if s.followed == nil {
			s.followed = map[callgraph.Target]*Summary{}
		}
		s.followed[t] = nil
		known = new(s.target(t, operands))
		s.followed[t] = known
	}
	if known == nil {
		return Summary{}, false
	}
	return *known, true
}

// leave returns the use of param, if that is an operand and so for the callers to judge.
func (s *scan) leave(param *types.Var, action Action) (Summary, bool) {
	if s.closed || s.f.Operand(param) < 0 {
		return Summary{}, false
	}
	return Summary{Uses: []Use{{Holder{Operand: s.f.Operand(param)}, action, here}}}, true
}
