package absence

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// checkUses looks at each use in an instruction.
func (sc *scan) checkUses(s state, instr ir.Instr) {
	for v := range ir.Values(instr) {
		switch v := v.(type) {
		case *ir.Deref:
			sc.use(s, v.X, Deref)
		case *ir.Element:
			assign, _ := instr.(*ir.Assign)
			if use := useOf(v.X.Type()); use == Index && isEnd(v.Key) || use == Store && assign != nil && assign.To == v {
				sc.use(s, v.X, use)
			}
		}
	}
	if call, ok := instr.(*ir.Call); ok && len(call.Args) == 2 && useOf(call.Args[0].Type()) == Store && call.Callee != nil {
		if to, _, copies := kube.CopiesElements(call.Callee); copies {
			sc.use(s, call.Args[to], Store)
		}
	}
}

// isEnd reports whether an index is a constant, or counts from the end.
func isEnd(index ir.Value) bool {
	_, ok := index.(*ir.Const)
	return ok || shortened(index) != nil
}

// shortened returns len(x) if v is len(x)-n, and otherwise nil.
func shortened(v ir.Value) ir.Value {
	if op, ok := ir.Origin(v).(*ir.Op); ok && op.Token == token.SUB {
		if n, ok := ir.Origin(op.Args[0]).(*ir.Op); ok && n.Kind == ir.Len {
			return n
		}
	}
	return nil
}

func (sc *scan) use(s state, x ir.Value, use Use) {
	p, syntax := sc.eval(s, x), x.Syntax()
	if p == nil || syntax == nil || !sc.mayLack(p, x.Type()) || isFieldAddress(x.Type()) || s.has(p) {
		return
	}
	if !slices.ContainsFunc(sc.used, func(site Site) bool { return site.X == syntax }) {
		sc.used = append(sc.used, Site{syntax, use, p})
	}
	sc.require(s, p, syntax, Need{Use: use, Chain: chain.Of(sc.pass.Fset, types.ExprString(syntax), syntax)})
}

// mayLack reports whether p is a gap, or an operand for which a caller may give one.
func (sc *scan) mayLack(p *place, t types.Type) bool {
	return p.gap.Name != "" || slices.Contains(sc.operands, p) && mayBePart(t)
}

// require handles an unchecked use of p. It is a bug in a stored object, and
// the callers' business in an operand.
func (sc *scan) require(s state, p *place, at ast.Node, need Need) {
	if sc.reported[p] {
		return
	}
	need.Gap, need.Copied = p.gap, need.Copied || s.below(p, copied)
	if cached := s.below(p, fromCache); cached || s.below(p, fromServer) {
		if need.Steps = p.step; p.gap.Name != "" && !sc.reportedAbove(p) {
			need.Gap.Doubtful = need.Gap.Doubtful || s.isOwnDoing(p, need)
			sc.reported[p] = true
			sc.found = append(sc.found, Bug{At: at, Need: need, Cached: cached && !need.Copied})
		}
	} else if part, ok := sc.part(p); ok {
		need.Part, sc.reported[p] = part, true
		sc.needs = append(sc.needs, need)
	}
}

// reportedAbove reports whether p lies in a part that is reported: a.b.c is one bug.
// The elements of a list have bugs of their own.
func (sc *scan) reportedAbove(p *place) bool {
	return p != nil && (sc.reported[p] || p.step != access.Element && sc.reportedAbove(p.parent))
}

// groupSites notes for each site those that its fix must cover too.
func (sc *scan) groupSites() {
	within := map[*place][]Site{}
	for _, site := range sc.used {
		for p := site.of; p != nil; p = p.parent {
			if within[p] = append(within[p], site); p.step == access.Element {
				break
			}
		}
	}
	for _, site := range sc.used {
		if sc.reported[site.of] {
			sc.sites[chain.PlaceOf(sc.pass.Fset, site.X)] = within[site.of]
		}
	}
}
