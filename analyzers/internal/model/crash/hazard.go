package crash

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/taint"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
)

// hazards are the crashes in a function that depend on its caller.
type hazards struct{ List []hazard }

type hazard struct {
	// Needs is what it takes of an operand. If it is from no operand, then
	// the function finds the data itself and needs only a long-running caller.
	Needs taint.Flow
	Act
}

func (*hazards) AFact() {}

func (h *hazards) String() string {
	var texts []string
	for _, each := range h.List {
		texts = append(texts, fmt.Sprintf("%s on %v", each.Name, each.Needs))
	}
	return "crashes in " + strings.Join(texts, ", ")
}

// hazardsOf returns what is known so far about a target.
func (x *finder) hazardsOf(target callgraph.Target) []hazard {
	if target.Func != nil {
		return x.hazards[target.Func]
	}
	var fact hazards
	if target.Obj != nil && target.Obj.Pkg() != x.pkg.Types && x.pkg.Owns(target.Obj.Pkg()) {
		x.pass.ImportObjectFact(target.Obj, &fact)
	}
	return fact.List
}

// merge gives an interface method, field or variable the hazards that all its targets have.
func merge(obj types.Object, targets callgraph.Targets, table *summary.Table[hazards]) hazards {
	return hazards{agreed(targets, func(target callgraph.Target) []hazard {
		all, _ := table.Of(target)
		if _, method := obj.(*types.Func); target.Bound && !method {
			return unbound(all.List)
		}
		return all.List
	})}
}

// unbound returns the hazards of a method value.
func unbound(list []hazard) []hazard {
	var out []hazard
	for _, h := range list {
		if h.Needs.From != 1 {
			h.Needs.From = max(h.Needs.From-1, 0)
			out = append(out, h)
		}
	}
	return out
}

// agreed returns the hazards of the first target for which every other has one with the same need.
func agreed(targets callgraph.Targets, of func(callgraph.Target) []hazard) []hazard {
	if !targets.Complete || len(targets.List) == 0 {
		return nil
	}
	common := of(targets.List[0])
	for _, target := range targets.List[1:] {
		if len(common) == 0 {
			break
		}
		needs := map[taint.Flow]bool{}
		for _, h := range of(target) {
			needs[h.Needs] = true
		}
		var kept []hazard
		for _, h := range common {
			if needs[h.Needs] {
				kept = append(kept, h)
			}
		}
		common = kept
	}
	return common
}

// inherited returns the sites that a call has from the hazards of its callee.
func (x *finder) inherited(call *callgraph.Call) []site {
	list := agreed(call.Targets, x.hazardsOf)
	if len(list) == 0 || call.Param != nil {
		return nil
	}
	if list[0].Always {
		return x.stop(call, list[0].Act)
	}
	target := call.List[0]
	operands := x.trace(call.In).Operands(call, target)
	var sites []site
	for _, h := range list {
		needs := taint.Of(h.Needs.Kinds)
		if from := int(h.Needs.From); from > len(operands) {
			continue
		} else if from > 0 {
			needs = h.Needs.Given(operands[from-1])
		}
		if len(needs) > 0 {
			sites = append(sites, site{call.In, call.Cursor, needs, h.Act, h.Needs.From == 0})
		}
	}
	return sites
}

// passOn makes s a hazard of its function if the function's whole purpose is to
// crash on its argument, so that the fault is the caller's. That is so of
//
//	func check(err error)
//
// and of a short exported function that can return no error.
func (x *finder) passOn(s site) bool {
	const short = 3 // call, test, return
	f := s.in
	wrapper := f.Obj != nil && f.Obj.Exported() && !f.Escapes() && len(f.Body.List) <= short &&
		!returnsError(f) && (s.Form != Assertion || len(s.Inside) > 0) && len(x.callbacks.For(f)) == 0 && !x.dispatched(f)
	for _, needs := range s.needs {
		if needs.From <= 0 {
			return false
		}
		typ := f.Operands[needs.From-1].Type()
		if verdict := kube.IsError(typ) || types.Identical(typ, types.Typ[types.Bool]); !wrapper && (!verdict || s.Form == Assertion) {
			return false
		}
	}
	for _, needs := range s.needs {
		x.addHazard(f, needs, s.Act, nil)
	}
	return true
}

// dispatched reports whether f is a method that the package declares and never names.
func (x *finder) dispatched(f *callgraph.Func) bool {
	return f.Sig.Recv() != nil && len(f.Callers) == 0
}

// addHazard records that f crashes in act, by way of the callees in between.
func (x *finder) addHazard(f *callgraph.Func, needs taint.Flow, act Act, between []string) {
	needs.At, needs.Gives = "", 0
	if slices.ContainsFunc(x.hazards[f], func(h hazard) bool { return h.Needs == needs && h.Exits == act.Exits }) {
		return
	}
	act.Always = needs.Kinds == 0
	act.Inside = chain([]string{x.funcName(f)}, between, act.Inside)
	x.hazards[f] = append(x.hazards[f], hazard{needs, act})
}

// generatedMust returns the hazards of a generated client's NewForConfigOrDie,
// which is a library's function in all but its place.
func generatedMust(f *callgraph.Func) []hazard {
	if f.Obj == nil || len(f.Operands) != 1 || !kube.Lookup(f.Obj).Must {
		return nil
	}
	var list []hazard
	act := must(f.Obj)
	act.Cause = taint.Content
	for _, needs := range taint.Malformed(f.Obj, taint.Value{{From: 1, Kinds: taint.Text}}, f.Operands[0].Type()) {
		list = append(list, hazard{needs, act})
	}
	return list
}

// tell records a site that nothing here sets off as a hazard of the exported
// functions above it.
func (q *search) tell(leaf *node, act Act) {
	type step struct {
		*node
		between []string
	}
	for work := []step{{node: leaf}}; len(work) > 0; work = work[1:] {
		below := work[0]
		for _, n := range below.above {
			if n.told || n.in == nil {
				continue
			}
			n.told = true
			between := below.between
			if below.in.Outermost() != n.in.Outermost() {
				between = chain([]string{q.funcName(below.in)}, between)
			}
			if n.in.Obj != nil && n.flow.From >= 0 {
				q.addHazard(n.in, n.flow, act, between)
			}
			work = append(work, step{n, between})
		}
	}
}
