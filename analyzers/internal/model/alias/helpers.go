package alias

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// A handover is an operand of a helper, and the mutations that consist in a call of it.
type handover struct {
	helper    *callgraph.Func
	param     *types.Var
	calls     []*callgraph.Call
	mutations []*Mutation
}

// findHelpers sets [Mutation.Helper]:
//
//	func (c *controller) OnAdd(obj any, _ bool) { c.publish(obj) }
//	func (c *controller) OnUpdate(_, obj any)   { c.publish(obj) }
func (a *analyzer) findHelpers(mutations []Mutation) {
	var handovers []*handover
	byParam := map[*types.Var]*handover{}
	for i := range mutations {
		c, param := a.handedTo(mutations[i])
		if param == nil {
			continue
		}
		h := byParam[param]
		if h == nil {
			h = &handover{helper: c.List[0].Func, param: param}
			byParam[param], handovers = h, append(handovers, h)
		}
		h.calls, h.mutations = append(h.calls, c), append(h.mutations, &mutations[i])
	}
	for _, h := range handovers {
		if len(h.calls) > 1 && len(h.calls) == len(a.pkg.Arguments(h.param)) {
			within := a.within(h)
			for _, m := range h.mutations {
				m.Helper = within
			}
		}
	}
}

// handedTo returns the call that is the only write of m, and the parameter that
// gets the object, if the package has all callers of that function.
func (a *analyzer) handedTo(m Mutation) (*callgraph.Call, *types.Var) {
	e, _ := m.Writes[0].At.(*ast.CallExpr)
	c := a.pkg.CallAt(e)
	if len(m.Writes) > 1 || c == nil || len(c.List) != 1 || !slices.Contains(a.found[c.In.Index].whole, m.Writes[0].Object) {
		return nil, nil
	}
	target := c.List[0]
	i := slices.Index(c.Operands(target), m.Writes[0].Object)
	if i < 0 || target.Func == nil || target.Obj == nil || target.Obj != c.Callee || target.Obj.Exported() || target.Func.Escapes() || a.received[target.Func] != nil {
		return nil, nil
	}
	return c, target.Func.Operands[i]
}

// within runs the helper on a cached object, and returns what it does to that.
func (a *analyzer) within(h *handover) *Mutation {
	origin := &Origin{At: h.helper.Cursor.Node(), Read: h.mutations[0].Origins[0].Read, Param: h.param}
	for _, c := range h.calls {
		origin.Callers = append(origin.Callers, c.In.Name)
	}
	origin.Callers = slices.Compact(origin.Callers)

	a.received[h.helper] = []*Origin{origin}
	defer delete(a.received, h.helper)
	var inHelper found
	h.helper.Do(func() { _, inHelper = a.interpret(h.helper) })
	if mutations := group(slices.DeleteFunc(inHelper.writes, func(w cacheWrite) bool { return w.origin != origin })); len(mutations) > 0 {
		return &mutations[0]
	}
	return nil
}
