package alias

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
)

// summarise returns the effects of a function that is solved, and its writes to cached objects.
func (r *run) summarise() (e effects, found findings) {
	var exits []state
	var writes []placeWrite
	for instr := range r.f.Instrs() {
		o := r.outcomes[instr]
		if o == nil {
			continue
		}
		for _, w := range o.writes {
			if w.kind == cached {
				found.writes = append(found.writes, cacheWrite{w.origin, w.site, fieldsOf(w.steps()), r.chain(w.way), w.decoded})
			} else {
				writes = append(writes, w)
			}
		}
		for _, c := range o.calls {
			if c.Hook != 0 {
				found.hooks = append(found.hooks, c)
			}
			if c.Hook == 0 || c.isOpen() {
				c.Args = slices.Clone(c.Args)
				e.addCall(c)
			}
		}
		for _, k := range o.keeps {
			found.keeps = append(found.keeps, k)
			e.addKeeping(r.holders.Of(k.holder), k)
		}
		if o.exit != nil {
			exits = append(exits, *o.exit)
		}
	}
	e.Writes = access.Fold(r.exportWrites(writes), func(w *write) *access.Steps { return &w.To.Steps }, write.effect)
	if exits != nil {
		r.state = r.problem.JoinAll(exits)
		e.Results, e.Stores = r.exportResults(), access.Fold(r.exportStores(), func(s *store) *access.Steps { return &s.To.Steps }, store.effect)
	}
	return e, found
}

// exportWrites lets one write stand for all to the same part of a block, such
// as an object's Spec. A literal's writes are its declaration's, and all stay.
func (r *run) exportWrites(writes []placeWrite) (out []write) {
	type key struct {
		part  *place
		site  int
		kind  string
		ifNil bool
	}
	seen := map[key]int{}
	for _, w := range writes {
		k := key{part: w.place}
		for k.part != k.part.block && k.part.parent != k.part.block && k.part.step != access.Beyond {
			k.part = k.part.parent
		}
		for _, c := range w.when {
			if k.ifNil = k.ifNil || c.about == w.place; c.Test == isKind {
				k.kind += c.Kind
			}
		}
		if k.ifNil {
			k.part = w.place
		}
		if r.f.Source.Parent != nil {
			k.site = r.sites.Of(w.site)
		}
		to := r.export(w.ref)
		if i, ok := seen[k]; ok {
			out[i].To.When = slices.DeleteFunc(out[i].To.When, func(g guard) bool { return g.Kind != own && !slices.Contains(to.When, g) })
		} else {
			seen[k], out = len(out), append(out, write{to, r.chain(w.way), w.decoded, k.site})
		}
	}
	return out
}

func (r *run) export(x ref) source {
	if !x.shared() {
		return source{}
	}
	s := source{Kind: x.kind, Index: x.index, Nth: x.nth, Steps: x.steps(), Short: x.short}
	if x.kind == cached {
		s.Read, s.Origin = x.origin.Read, r.origins.Of(x.origin)
	}
	for _, c := range x.when {
		switch {
		case x.within(c.about) && c.Test != isTrue && c.fact != fact{Test: isNil}:
			s.When = append(s.When, guard{Index: c.about.depth, Fact: c.fact})
		case c.about.kind == result, c.about.root != x.root && r.isOption(c.about) && c.Test <= isNil:
			s.When = append(s.When, guard{c.about.kind, c.about.index, c.about.steps(), c.fact})
		}
	}
	slices.SortStableFunc(s.When, func(g, h guard) int { return len(s.upTo(g)) - len(s.upTo(h)) })
	return s
}

func (r *run) exportResults() []shape {
	var results []shape
	for i := range r.f.Source.Sig.Results().Len() {
		if s := r.shapeOf(r.memory.Get(r.result(i).id)); s != nil {
			results = append(append(results, make([]shape, i-len(results))...), s)
		}
	}
	return results
}

// shapeOf returns the shape of v, or nil if it leads to nothing shared.
func (r *run) shapeOf(v *value) shape {
	if v == nil {
		return nil
	}
	var s shape
	r.describe(&s, "", v, false, map[*place]bool{})
	r.budget.Spend(len(s))
	return s.folded()
}

// describe adds the links for the part v at the end of some steps. InShared
// says that the part lies in a shallow copy. Each block is described once.
func (r *run) describe(s *shape, at access.Steps, v *value, inShared bool, seen map[*place]bool) {
	from := v.refs().filter(r.possible)
	if from.anyShared() || inShared {
		l := link{At: at}
		for _, x := range from {
			if x.shared() || !slices.ContainsFunc(l.From, source{}.same) {
				l.From = append(l.From, r.export(x))
			}
		}
		*s = append(*s, l)
	}
	for key, field := range v.orNothing().fields.All() {
		r.describe(s, at+r.fields.Key(key), field, from.anyShared(), seen)
	}
	for _, step := range []access.Steps{access.Pointee, access.Element} {
		var contents []*value
		for _, x := range from {
			p := x.next[step]
			if x.step == access.Address && step == access.Pointee {
				p = x.parent
			}
			if !x.shared() && p != nil && !seen[p] && r.memory.Get(p.block.id) != nil {
				seen[p], contents = true, append(contents, r.content(p))
			}
		}
		if contents != nil {
			r.describe(s, at+step, r.union(contents...), false, seen)
		}
	}
}

// exportStores returns what the function leaves in its caller's memory.
func (r *run) exportStores() (stores []store) {
	for i := range r.f.Operands {
		for _, block := range r.roots[i].stored {
			if v := r.memory.Get(block.id); v != nil && !r.isFlagVariable(block) {
				stores = r.storesTo(block, v, stores)
			}
		}
	}
	return stores
}

// storesTo appends the stores by which p comes to hold v.
func (r *run) storesTo(p *place, v *value, stores []store) []store {
	v = copiedOnDemand(p, v)
	others := v.refs().filter(func(x ref) bool { return x.place != p })
	to := r.export(ref{place: p})
	// What only moves about inside one operand, as in a tree, is followed only if it does so for certain.
	matters := func(s source) bool { return s.Kind != operand || s.Index != to.Index || s.Steps.Within(to.Steps) }
	if len(v.refs()) == len(others) {
		s := r.shapeOf(v)
		if len(s) > 1 || len(others) > 1 {
			s = s.filter(matters)
		}
		return append(stores, store{to, s})
	}
	if added := r.shapeOf(valueOf(others...)).filter(func(s source) bool { return s.Kind != operand || s.Index != to.Index }); added != nil {
		return append(stores, store{to, r.shapeOf(v).filter(matters)})
	}
	for key, field := range v.fields.All() {
		stores = r.storesTo(r.then(p, r.fields.Key(key)), field, stores)
	}
	return stores
}

// isFlagVariable reports whether p is a captured variable that holds no reference.
func (r *run) isFlagVariable(p *place) bool {
	return p.index >= len(r.f.Source.Operands) && !r.types.mayRefer(r.f.Operands[p.index].Type)
}

// chain returns the steps of a way.
func (r *run) chain(w way) chain.Chain {
	if w.first == nil {
		return chain.Of(r.fset, Assignment, w.at)
	}
	return w.first.Then(w.rest)
}
