package alias

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A Mutation is all that one declaration writes to one cached object.
type Mutation struct {
	// Origins has several entries if the object may come from several places.
	Origins []*Origin
	// Writes are in source order.
	Writes []Write
	// Helper is the same bug as seen in the function that makes all the writes.
	// It is set, and shared, if each of several callers hands that a cached object.
	Helper *Mutation
}

// An Origin is where a declaration comes by a cached object.
type Origin struct {
	// At is the call that returns the object, or else the function that has it.
	At ast.Node
	// Read leads from that call to the lister, or names the callback's argument.
	Read chain.Chain
	// Param is the callback's parameter that is the object, or has it in Field.
	Param *types.Var
	Field string
	// Kept is the field or variable in which another function left the object.
	Kept *types.Var
	// Hook is the interface method, field or constructor through which another package gives it to Param.
	Hook types.Object
	// Callers name the functions that hand the object over to Param, if that
	// is a helper's; see [Mutation].
	Callers []string

	// evicted says that the object has left the cache. Only the event's other handlers still see it.
	evicted bool
}

// A Write changes a cached object.
type Write struct {
	// At is the assignment or call, or the registration of an imported callback.
	At ast.Node
	// Object is the expression that is assigned to or handed over, or nil.
	Object ast.Expr
	// Fields lead from the cached object to what is written.
	Fields []string
	// Chain leads from At to the write: a library's function, or an [Assignment].
	Chain chain.Chain
	// Decoded says that the write is a client's, which decodes the server's reply.
	Decoded bool
}

// Assignment names the last step of a chain if that is an assignment, a builtin or a setter.
const Assignment = "assignment"

type cacheWrite struct {
	origin *Origin
	site
	fields  []string
	chain   chain.Chain
	decoded bool
}

// group gathers the writes by origin, and the origins that share a first write.
func group(writes []cacheWrite) []Mutation {
	slices.SortStableFunc(writes, func(v, w cacheWrite) int { return cmp.Compare(v.at.Pos(), w.at.Pos()) })
	type written struct {
		mutation int
		site     site
		fields   string
	}
	var (
		mutations []Mutation
		byOrigin  = map[*Origin]int{}
		bySite    = map[site]int{}
		listed    = map[written]bool{}
	)
	for _, w := range writes {
		i, ok := byOrigin[w.origin]
		if !ok {
			if i, ok = bySite[w.site]; !ok {
				i, mutations = len(mutations), append(mutations, Mutation{})
			}
			byOrigin[w.origin], bySite[w.site] = i, i
			mutations[i].Origins = append(mutations[i].Origins, w.origin)
		}
		if key := (written{i, w.site, strings.Join(w.fields, ".")}); !listed[key] {
			listed[key] = true
			mutations[i].Writes = append(mutations[i].Writes, Write{w.at, w.object, w.fields, w.chain, w.decoded})
		}
	}
	return mutations
}

// A handover is a parameter of a helper, and the mutations that consist in a call of it.
type handover struct {
	helper    *callgraph.Func
	calls     []*callgraph.Call
	mutations []*Mutation
}

// findHelpers sets [Mutation.Helper]:
//
//	func (c *controller) OnAdd(obj any, _ bool) { c.publish(obj) }
//	func (c *controller) OnUpdate(_, obj any)   { c.publish(obj) }
func (a *analyzer) findHelpers(mutations []Mutation) {
	var params []*types.Var
	handovers := map[*types.Var]*handover{}
	for i := range mutations {
		c, param := a.handedTo(mutations[i])
		if param == nil {
			continue
		}
		if handovers[param] == nil {
			handovers[param], params = &handover{helper: c.Only()}, append(params, param)
		}
		h := handovers[param]
		h.calls, h.mutations = append(h.calls, c), append(h.mutations, &mutations[i])
	}
	for _, param := range params {
		if h := handovers[param]; len(h.calls) > 1 && len(h.calls) == len(a.pkg.Arguments(param)) {
			within := a.within(h, param)
			for _, m := range h.mutations {
				m.Helper = within
			}
		}
	}
}

// handedTo returns the call that makes all writes of m, and the parameter that
// gets the object, if the package has all callers of that function.
func (a *analyzer) handedTo(m Mutation) (*callgraph.Call, *types.Var) {
	first := m.Writes[0]
	e, _ := first.At.(*ast.CallExpr)
	c := a.pkg.CallAt(e)
	helper := c.Only()
	if helper == nil || helper.Obj == nil || helper.Obj != c.Callee || helper.Obj.Exported() || helper.Escapes() || a.given[helper] != nil ||
		m.Writes[len(m.Writes)-1].At != first.At || first.Object == nil {
		return nil, nil
	}
	if i := slices.Index(c.Operands(c.List[0]), first.Object); i >= 0 {
		return c, helper.Operands[i]
	}
	return nil, nil
}

// within runs the helper on a cached object, and returns what it does to that,
// or nil if that is not what its callers found: they gave it only a part.
func (a *analyzer) within(h *handover, param *types.Var) *Mutation {
	origin := &Origin{At: h.helper.Cursor.Node(), Read: h.mutations[0].Origins[0].Read, Param: param}
	for _, c := range h.calls {
		origin.Callers = append(origin.Callers, c.In.Name)
	}
	origin.Callers = slices.Compact(origin.Callers)

	r := &run{analyzer: a, f: a.pkg.Lower(h.helper), budget: dataflow.NewBudget(h.helper)}
	r.summaryOf = func(t callgraph.Target, operands []ir.Value) (effects, bool) { return a.summaries.Of(r.f, t, operands) }
	r.solve([]*Origin{origin})
	_, found := r.summarise()
	mutations := group(slices.DeleteFunc(found.writes, func(w cacheWrite) bool { return w.origin != origin }))
	if len(mutations) == 0 || slices.ContainsFunc(h.mutations, func(m *Mutation) bool {
		return !slices.ContainsFunc(mutations[0].Writes, func(w Write) bool { return slices.Equal(w.Fields, m.Writes[0].Fields) })
	}) {
		return nil
	}
	return &mutations[0]
}
