package alias

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// An application is that of a target's summary to the operands of one call.
type application struct {
	*run
	invocation
	target callgraph.Target
	// before is the state at the call, in which sources are read.
	before state
	// returned holds the results of the func operands that the target calls.
	returned map[returnedBy]*value
}

// returnedBy names a result of a func operand.
type returnedBy struct{ operand, nth int }

// filled numbers the argument that a func fills in like one of its results.
func filled(argument int) int { return -1 - argument }

// apply does what a target does, and returns its results.
func (r *run) apply(target callgraph.Target, e effects, in invocation) []*value {
	a := &application{r, in, target, r.state, map[returnedBy]*value{}}
	r.budget.Spend(1 + len(e.Calls) + len(e.Writes) + len(e.Stores))
	if a.isRecursive() {
		e = a.cutRecursion(e)
	}
	for i, s := range e.Stores {
		if !s.Value.has(callback) {
			a.applyStore(i, s)
		}
	}
	for i, c := range e.Calls {
		for nth, v := range a.applyCall(i, c) {
			a.returned[returnedBy{c.Operand, nth}] = v
		}
	}
	for _, w := range e.Writes {
		a.applyWrite(w)
	}
	for i, s := range e.Stores {
		if s.Value.has(callback) {
			a.applyStore(i, s)
		}
	}
	for i, k := range e.Keeps {
		if target.Func != nil {
			r.keep(r.holders.Key(k.Holder), k.At, a.build(allocation{role: "kept", i: i}, k.Value))
		}
	}
	results := make([]*value, len(e.Results))
	for i, s := range e.Results {
		results[i] = a.build(allocation{role: "result", i: i}, s)
	}
	return results
}

func (a *application) isRecursive() bool {
	return a.target.Func != nil && a.target.Func.Cycle != 0 && a.target.Func.Cycle == a.f.Source.Cycle
}

// isInline reports whether the target is a literal of the declaration that is being run.
func (a *application) isInline() bool {
	fn := a.target.Func
	return fn != nil && fn.Parent != nil && a.target.Maker == nil && fn.Outermost() == a.f.Source.Outermost()
}

// cutRecursion keeps the paths in a recursion from growing. Where a call goes
// deeper into an operand, it writes somewhere beyond. It stores nothing, and
// returns only cached objects and its operands as they are.
func (a *application) cutRecursion(e effects) effects {
	cut := effects{Calls: e.Calls, Keeps: e.Keeps}
	a.args = slices.Clone(a.args)
	deeper, written := map[int]bool{}, map[int]bool{}
	for i, arg := range a.args {
		from := arg.value.refs().mapped(func(x ref) (ref, bool) {
			if x.kind != operand || x.parent == nil || a.isCaptured(x.place) {
				return x, true
			}
			if deeper[i] = true; i < len(a.target.Func.Operands) && types.Identical(a.target.Func.Operands[i].Type(), a.f.Operands[x.index].Type) {
				return ref{place: a.then(a.roots[x.index], access.Beyond)}, true // a part of a tree is a tree
			}
			return ref{place: a.then(x.place, access.Beyond)}, true
		})
		a.args[i].value = arg.value.withRefs(from)
	}
	for _, w := range e.Writes {
		if i := w.To.Index; !deeper[i] || !written[i] {
			written[i], cut.Writes = true, append(cut.Writes, w)
		}
	}
	for _, result := range e.Results {
		if slices.ContainsFunc(result, func(l link) bool {
			return slices.ContainsFunc(l.From, func(s source) bool { return s.Kind == operand && s.Steps+l.At != "" })
		}) {
			result = result.only(cached)
		}
		cut.Results = append(cut.Results, result)
	}
	return cut
}

// isCaptured reports whether p is what a literal's captured variable first holds.
func (r *run) isCaptured(p *place) bool {
	return p.index >= len(r.f.Source.Operands) && p.step == access.Pointee && p.parent.parent == nil
}

// An allocation names memory that a call makes.
type allocation struct {
	instr  any
	target callgraph.Target
	role   string
	i, j   int
}

// build returns a value of the shape s.
func (a *application) build(key allocation, s shape) *value {
	if s == nil {
		return nil
	}
	key.instr, key.target = a.instr, a.target
	values := make([]*value, len(s))
	for i, l := range s {
		var all []*value
		for _, from := range l.From {
			if from.Kind == own {
				all = append(all, valueOf(ref{place: a.along(a.root(key, root{}), l.At)}))
			} else {
				all = append(all, a.resolve(from, key))
			}
		}
		values[i] = a.union(all...)
	}
	p := a.renew(a.root(key, root{}))
	for i, l := range s {
		a.set(a.along(p, l.At), values[i])
	}
	return a.content(p)
}

// resolve returns the value that a source stands for.
func (a *application) resolve(s source, key allocation) *value {
	defer a.asBefore(s)()
	v, rest := a.start(s, key, len(s.Steps))
	if v = a.at(v, rest); s.Short {
		v = v.withRefs(v.refs().mapped(func(x ref) (ref, bool) { return ref{x.place, x.when, x.shared()}, true }))
	}
	return v
}

// placesOf returns the memory that a source stands for.
func (a *application) placesOf(s source) refs {
	defer a.asBefore(s)()
	v, rest := a.start(s, allocation{}, len(s.Steps)-1)
	places := a.placesAt(v, rest)
	for _, g := range s.When {
		if g.Kind == own && s.upTo(g) == s.Steps { // it fills in a nil
			places = places.mapped(func(x ref) (ref, bool) {
				x.when = append(slices.Clip(x.when), condition{x.place, g.Fact})
				return x, !a.facts.Get(x.id).contradicts(g.Fact)
			})
		}
	}
	return places
}

// asBefore goes back to the state at the call if s is an operand, until its result is called.
func (a *application) asBefore(s source) (restore func()) {
	now := a.state
	if s.Kind == operand {
		a.state = a.before
	}
	return func() { a.state = now }
}

// start follows a source as far as its guards lead within the first n bytes of
// its steps. It returns the value there, and the other steps.
func (a *application) start(s source, key allocation, n int) (v *value, rest access.Steps) {
	switch {
	case s.Kind == cached:
		v = a.cachedValue(a.originOf(s, key))
	case s.Kind == callback:
		v = a.returned[returnedBy{s.Index, s.Nth}]
	case s.Kind == operand && s.Index < len(a.args):
		v = a.args[s.Index].value
	}
	done := 0
	for _, g := range s.When {
		switch steps := s.upTo(g); {
		case v == nil:
		case g.Kind == own && len(steps) <= n:
			v, done = narrow(a.at(v, steps[done:]), g.Fact), len(steps)
		case g.Kind == result && g.Index < len(a.results):
			about := a.variable(a.results[g.Index])
			about.reports = true
			v = under(v, condition{about, g.Fact})
		case g.Kind == operand && g.Index < len(a.args) && a.args[g.Index].source != nil:
			v = a.ifOption(v, a.args[g.Index].source, g)
		}
	}
	return v, s.Steps[done:]
}

// ifOption returns what is left of v if the guard holds of an argument.
func (a *application) ifOption(v *value, arg ir.Value, g guard) *value {
	_, field := g.Steps.Last()
	if a.spelled(arg, field.Name()).contradicts(g.Fact) {
		return nil
	}
	if about := a.subject(arg); about != nil && (g.Steps == "" && isFlag(arg.Type()) || about.shared()) {
		return under(v, condition{a.along(about, g.Steps), g.Fact})
	}
	return v
}

// originOf returns the origin of a cached object that the target hands out.
func (a *application) originOf(s source, key allocation) *Origin {
	if a.isInline() {
		return a.origins.Key(s.Origin)
	}
	o := a.origin(originKey{at: a.node, role: key.role, i: key.i}, func() chain.Chain { return a.first(a.name(a.target)).Then(s.Read) })
	if a.target.Func != nil && s.Origin != 0 {
		o.Kept = a.origins.Key(s.Origin).Kept
	}
	return o
}

func (a *application) applyWrite(w write) {
	if w.To.Kind == operand && (w.To.Index >= len(a.args) || a.args[w.To.Index].value == nil) {
		return
	}
	places := a.placesOf(w.To).filter(a.reportsHere)
	switch {
	case len(places) == 0:
	case a.isInline() && w.Site != 0:
		a.write(places, way{site: a.sites.Key(w.Site), first: w.Chain, decoded: w.Decoded})
	default:
		for _, x := range places {
			a.write(refs{x}, way{site{a.node, a.objectOf(w.To, x)}, a.first(a.name(a.target)), w.Chain, w.Decoded})
		}
	}
}

// objectOf returns the expression by which the place x of a source was handed over.
func (a *application) objectOf(s source, x ref) ast.Expr {
	if s.Kind == result || s.Index >= len(a.args) {
		return nil
	}
	return a.expression(a.args[s.Index], x)
}

func (a *application) applyStore(i int, s store) {
	if to := a.placesOf(s.To); len(to) > 0 {
		key := allocation{role: "store", i: i}
		v := a.build(key, s.Value)
		if key.instr, key.target = a.instr, a.target; v == nil {
			v = a.allocate(key, "", nil)
		}
		a.store(to, v)
	}
	// Another package's container is known by the field that this one has it in.
	if a.target.Func == nil && s.To.Steps.EndsIn(access.Element) && s.To.Index < len(a.args) && s.Value.has(operand) {
		if container := a.args[s.To.Index].source; container != nil && !a.types.isData(container.Type()) {
			a.keep(a.holder(container), s.To.Steps, a.build(allocation{role: "kept", i: i}, s.Value))
		}
	}
}

// applyCall calls a func as the target does, and returns its results.
func (a *application) applyCall(i int, c call) []*value {
	in := invocation{node: a.node, via: a.first(a.name(a.target)).Then(c.Chain), only: a.only}
	for j, s := range c.Args {
		arg := argument{value: a.build(allocation{role: "argument", i: i, j: j}, s)}
		for _, l := range s {
			if from := slices.IndexFunc(l.From, func(s source) bool { return s.Kind == operand && s.Index < len(a.args) }); from >= 0 {
				arg.syntax = a.args[l.From[from].Index].syntax
			}
		}
		if arg.value == nil {
			arg.value = a.allocate(allocation{a.instr, a.target, "argument", i, j}, "", nil)
		}
		in.args = append(in.args, arg)
	}
	for j, arg := range in.args {
		a.returned[returnedBy{c.Operand, filled(j)}] = arg.value
	}
	if a.target.Func != nil && a.target.Obj != nil {
		// The target's own run has reported what the func does to the objects that it reads.
		in.only = func(x ref) bool {
			return a.reportsHere(x) && (x.kind != cached || x.origin != a.byKey[originKey{at: a.node, role: "argument", i: i}])
		}
	}
	if c.Hook != 0 {
		a.leaveHook(c.Hook, in.args)
		return nil
	}
	if c.Global != "" {
		return a.invokeGlobal(c.Global, in)
	}
	if c.Operand >= len(a.args) || a.args[c.Operand].source == nil {
		return nil
	}
	if c.Method != "" {
		a.invokeMethod(a.args[c.Operand].source, c.Method, in)
		return nil
	}
	return a.invokeOften(a.args[c.Operand].source, in)
}
