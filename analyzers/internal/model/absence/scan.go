package absence

import (
	"reflect"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
)

// A scan is the analysis of one function.
type scan struct {
	*model
	*summary.Context[Summary]
	places

	operands []*place
	visited  []bool // by block
	exits    exits
	needs    []Need
	calls    []Callback
	entered  map[callgraph.Target]bool       // those that are under way
	relayed  map[callgraph.Target][]operands // those that the outermost has led to
	found    []Bug
	used     []Site
	// reported has the places that have a need or a bug already.
	reported map[*place]bool
}

func (m *model) summarise(c *summary.Context[Summary]) Summary {
	if !reflect.ValueOf(c.Previous).IsZero() {
		return c.Previous // a recursion through func values
	}
	sc := &scan{
		model: m, Context: c, places: places{roots: map[any]*place{}},
		visited: make([]bool, len(c.Func.Blocks)), reported: map[*place]bool{}, entered: map[callgraph.Target]bool{},
	}
	var entry state
	for i, v := range c.Func.Operands {
		sc.operands = append(sc.operands, sc.root(i))
		entry.bound = entry.bound.Set(v.Index, sc.root(i))
	}
	given, from := m.given(c.Func.Source)
	for _, i := range given {
		entry = sc.read(entry, sc.root(i), c.Func.Operands[i].Type, from)
	}
	dataflow.Problem[state]{Entry: entry, Instr: sc.instr, Edge: sc.edge, Join: state.join}.Solve(c.Func, c.Budget)
	if !c.Func.IsVariant() {
		m.bugs[c.Func.Source] = sc.found
		sc.groupSites()
	}
	return sc.summary()
}

// first reports whether the solver is at an instruction for the first time. In a
// loop that is the first round, for which no check of a later one counts.
func (sc *scan) first(instr ir.Instr) bool { return !sc.visited[instr.Block().Index] }

func (sc *scan) instr(s state, instr ir.Instr) state {
	for v := range ir.Values(instr) {
		if isLabelled(v) {
			s = s.with(sc.metadata(sc.eval(s, v), "Labels"))
		}
	}
	if sc.first(instr) {
		sc.checkUses(s, instr)
	}
	switch instr := instr.(type) {
	case *ir.Assign:
		s = sc.assign(s, instr)
	case *ir.Call:
		s = sc.call(s, instr)
	case *ir.Return:
		if sc.first(instr) {
			sc.exit(s, instr)
		}
	}
	if b := instr.Block(); instr == b.Instrs[len(b.Instrs)-1] {
		sc.visited[b.Index] = true
	}
	return s
}

// isLabelled reports whether v shows that what it stands for has labels.
func isLabelled(v ir.Value) bool {
	switch v := v.(type) {
	case *ir.Op: // a handler learns the kind of its object only from an assertion
		return (v.Kind == ir.Assert || v.Kind == ir.Narrow) && kube.AlwaysLabelled(v.Type())
	case *ir.Field:
		return kube.SelectsTemplate(v.X.Type(), v.Field)
	}
	return false
}

func (sc *scan) assign(s state, a *ir.Assign) state {
	if to, ok := a.To.(*ir.Local); ok {
		p := sc.eval(s, a.From)
		s.bound = s.bound.Set(to.Var.Index, p)
		return sc.fill(s, p, a.From)
	}
	to := sc.eval(s, a.To)
	if to == nil || ir.IsNil(a.From) {
		return s
	}
	if holdsParts(a.To.Type()) {
		s = s.with(sc.at(to, access.Beyond))
	}
	if _, whole := a.To.(*ir.Deref); to.gap.Name != "" || whole && useOf(a.To.Type()) != 0 {
		s = s.with(to)
	}
	return s
}

// fill notes the fields that v sets at p, if v is the literal of an object.
func (sc *scan) fill(s state, p *place, v ir.Value) state {
	if addr, ok := v.(*ir.Addr); ok {
		v = addr.X
	}
	literal, ok := v.(*ir.Composite)
	if !ok || len(literal.Entries) == 0 || !holdsParts(v.Type()) {
		return s
	}
	for _, e := range literal.Entries {
		if e.Field == nil {
			continue
		}
		inner := sc.at(p, access.Field(e.Field.Name()))
		if _, nested := e.Value.(*ir.Composite); nested && gotype.IsStruct(e.Value.Type()) {
			s = sc.fill(s, inner, e.Value)
		} else if useOf(e.Field.Type()) != 0 || holdsParts(e.Field.Type()) {
			s = s.with(sc.at(inner, access.Beyond))
		}
	}
	return s
}
