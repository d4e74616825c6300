package alias

import (
	"cmp"
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// sourceOf returns r as the function's callers see it.
func (f *frame) sourceOf(r ref) source {
	s := source{Kind: r.root.kind, Path: r.path, Short: r.short}
	switch r.root.kind {
	case operand:
		s.Operand = slices.Index(f.fn.Operands, r.root.variable)
	case captured:
		s.variable = r.root.variable
	case cached:
		s.Read, s.Negated = r.root.origin.Read, r.root.origin.negated
		if f.fn.Obj == nil {
			s.origin = r.root.origin
		}
	default:
		if v := r.root.variable; v != nil && v.Kind() == types.PackageVar && r.path == "" && gotype.IsFunc(v.Type()) {
			return source{Global: kube.Name(v)}
		}
		return source{}
	}
	return s
}

// shapeOf returns v as the function's callers see it.
func (f *frame) shapeOf(v value) shape {
	x := exporter{frame: f, seen: map[ref]bool{}}
	x.value("", v)
	return x.links.normal()
}

// An exporter flattens the function's own memory behind a value into links.
type exporter struct {
	*frame
	links shape
	seen  map[ref]bool
}

func (x *exporter) value(at path, v value) {
	for _, e := range v {
		x.refs(at.then(e.path), e.refs)
	}
}

func (x *exporter) refs(at path, rs refs) {
	if at.endsIn(beyond) {
		return
	}
	if len(rs) == 0 {
		x.links = append(x.links, link{At: at})
	}
	for _, r := range rs {
		if r.root.foreign() {
			x.links = append(x.links, link{at, x.sourceOf(r)})
			continue
		}
		x.links = append(x.links, link{At: at})
		if x.seen[r] {
			continue
		}
		x.seen[r] = true
		if r.path.endsIn(address) {
			x.value(at.then(pointee), x.memory.load(refs{r.then(pointee)}))
			continue
		}
		for _, e := range x.memory.of(r.root).below(r.path) {
			if rest := e.path[len(r.path):]; rest.indirect() {
				x.seen[ref{root: r.root, path: e.path}] = true
				x.refs(at.then(rest), e.refs)
			}
		}
	}
}

// normal sorts the links, and drops those to new memory that override nothing.
func (s shape) normal() shape {
	shared := slices.DeleteFunc(slices.Clone(s), func(l link) bool { return l.From.Kind == local })
	slices.SortStableFunc(shared, func(a, b link) int {
		return cmp.Or(comparePaths(a.At, b.At), compareSources(a.From, b.From), cmp.Compare(a.From.Read.Length, b.From.Read.Length))
	})
	same := func(a, b link) bool { return a.At == b.At && compareSources(a.From, b.From) == 0 }
	shared = limited(slices.CompactFunc(shared, same))

	var out shape
	out = append(out, shared...)
	for _, l := range s {
		if l.From.Kind == local && slices.ContainsFunc(shared, func(k link) bool { return l.At.within(k.At) }) {
			out = append(out, l)
		}
	}
	slices.SortStableFunc(out, func(a, b link) int { return cmp.Compare(a.At, b.At) })
	return slices.CompactFunc(out, same)
}

func comparePaths(p, q path) int {
	return cmp.Or(cmp.Compare(p.length(), q.length()), cmp.Compare(p, q))
}

func compareSources(a, b source) int {
	c := cmp.Or(comparePaths(a.Path, b.Path), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Operand, b.Operand), strings.Compare(a.Global, b.Global))
	if c == 0 && a.Kind == captured {
		return cmp.Compare(a.variable.Pos(), b.variable.Pos())
	}
	return c
}

// A block identifies one allocation of a caller's.
type block struct {
	operand  int
	variable *types.Var
	path     path
	onlyFor  string
	option   path
}

func blockOf(w write) block {
	return block{w.Place.Operand, w.Place.variable, w.Place.Path.block(), w.Type, w.Option.Path}
}

// distinctWrites keeps for each block the first of the writes with the
// shortest chain, which also lets recursion settle.
func distinctWrites(writes []write) []write {
	var out []write
	index := map[block]int{}
	for _, w := range writes {
		if i, ok := index[blockOf(w)]; !ok {
			index[blockOf(w)] = len(out)
			out = append(out, w)
		} else if w.How.Chain.Length < out[i].How.Chain.Length {
			out[i] = w
		}
	}
	slices.SortStableFunc(out, func(a, b write) int { return comparePaths(a.Place.Path.block(), b.Place.Path.block()) })
	return limited(out)
}

func distinctCalls(calls []call) []call {
	compare := func(a, b call) int {
		return cmp.Or(compareSources(a.Func, b.Func), slices.CompareFunc(a.Args, b.Args, func(s, t shape) int {
			return slices.CompareFunc(s, t, func(k, l link) int { return cmp.Or(cmp.Compare(k.At, l.At), compareSources(k.From, l.From)) })
		}))
	}
	slices.SortStableFunc(calls, func(a, b call) int { return cmp.Or(compare(a, b), cmp.Compare(a.How.Chain.Length, b.How.Chain.Length)) })
	return limited(slices.CompactFunc(calls, func(a, b call) bool { return compare(a, b) == 0 }))
}

// maxReplaced is how far from an operand a place is still followed when it gets new memory.
const maxReplaced = 2

// stores returns the callers' places that refer to something else at the end.
func (f *frame) stores() []store {
	var changed []part
	var places refs
	for _, c := range f.memory.cells.All() {
		if c.root.foreign() {
			for _, e := range c.changed {
				changed, places = append(changed, e), append(places, ref{root: c.root, path: e.path})
			}
		}
	}
	var stores []store
	for i, at := range places {
		// A place that is replaced on some path counts as replaced: that may be
		// the path on which it matters. Other elements do stay as they were.
		rs := changed[i].refs
		if !at.path.endsIn(element) {
			rs = slices.DeleteFunc(slices.Clone(rs), func(r ref) bool { return r == at })
		}
		if len(rs) == 0 && len(changed[i].refs) > 0 {
			continue
		}
		// New memory matters only where the caller may have put a cached object.
		if s := f.shapeOf(valueOf(rs...)); len(s) > 0 || at.path.indirections() <= maxReplaced {
			stores = append(stores, store{f.sourceOf(at), s})
		}
	}
	slices.SortStableFunc(stores, func(a, b store) int { return compareSources(a.Place, b.Place) })
	return limited(untangled(stores))
}

// untangled thins out stores that have too many links between them, as those
// that rewire a list or a tree do: each caller would multiply them. The links to
// a cache and to the front of another operand stay. The rest becomes new memory.
func untangled(stores []store) []store {
	links := 0
	for _, s := range stores {
		links += len(s.Value)
	}
	if links <= maxAlternatives {
		return stores
	}
	for i, s := range stores {
		stores[i].Value = slices.DeleteFunc(s.Value, func(l link) bool {
			same := l.From.Operand == s.Place.Operand && l.From.variable == s.Place.variable
			return l.From.Kind != cached && l.From.Kind != local && (same || l.From.Path.indirections() > 1)
		}).normal()
	}
	return slices.DeleteFunc(stores, func(s store) bool { return len(s.Value) == 0 && s.Place.Path.indirections() > maxReplaced })
}
