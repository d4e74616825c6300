package alias

import (
	"cmp"
	"slices"
)

// A ref names a place by the path that leads to it from a root. As part of a
// value it stands for a shallow copy of what that place held at first.
type ref struct {
	root *root
	path path
	// short marks a slice that ends before its array does, as s[:i] may, so
	// that appending to it overwrites the rest.
	short bool
}

func (r ref) then(p path) ref {
	if p == "" {
		return r
	}
	return ref{root: r.root, path: r.path.then(p)}
}

// compareRefs puts the refs to cached and other foreign memory first.
func compareRefs(a, b ref) int {
	if c := cmp.Or(cmp.Compare(b.root.kind, a.root.kind), cmp.Compare(a.root.id, b.root.id), cmp.Compare(a.path, b.path)); c != 0 || a.short == b.short {
		return c
	}
	if a.short {
		return 1
	}
	return -1
}

// maxAlternatives is how many refs a set keeps, and how many writes, stores,
// calls or links of one value a summary keeps. Each is sorted so that what is
// cached, or near to an operand, comes first.
const maxAlternatives = 32

func limited[S ~[]T, T any](s S) S { return slices.Clip(s[:min(len(s), maxAlternatives)]) }

// refs is a sorted set of alternatives. It is never changed in place.
type refs []ref

func (rs refs) then(p path) refs {
	if p == "" || len(rs) == 0 {
		return rs
	}
	next := make(refs, len(rs))
	for i, r := range rs {
		next[i] = r.then(p)
	}
	return next.normal()
}

func (rs refs) normal() refs {
	if len(rs) < 2 {
		return rs
	}
	slices.SortFunc(rs, compareRefs)
	return limited(slices.Compact(rs))
}

func (rs refs) union(other refs) refs {
	switch {
	case len(other) == 0 || slices.Equal(rs, other):
		return rs
	case len(rs) == 0:
		return other
	}
	return slices.Concat(rs, other).normal()
}

// foreign reports whether an alternative is a cache's or a caller's memory.
func (rs refs) foreign() bool {
	return slices.ContainsFunc(rs, func(r ref) bool { return r.root.foreign() })
}

// A value says what each part of a Go value is a copy of. Its parts are sorted
// by path, and a longer path overrides a shorter one: after
//
//	node := *cached
//	node.Labels = nil
//
// node is a copy of *cached at "" and of nothing at "Labels.". A value is
// never changed in place.
type value []part

type part struct {
	path path
	refs refs
}

func valueOf(rs ...ref) value {
	if len(rs) == 0 {
		return nil
	}
	return value{{refs: rs}}
}

// search returns where the part at p is, or would be.
func (v value) search(p path) (int, bool) {
	return slices.BinarySearchFunc(v, p, func(e part, p path) int { return cmp.Compare(e.path, p) })
}

// find returns what v holds at p, going by the nearest part in p's block.
func (v value) find(p path) (refs, bool) {
	if len(v) == 0 {
		return nil, false
	}
	block := len(p.block())
	for n := len(p); n >= block; n-- {
		if n > 0 && p[n-1] != '.' {
			continue
		}
		if i, ok := v.search(p[:n]); ok {
			return v[i].refs.then(p[n:]), true
		}
	}
	return nil, false
}

// whole returns what v as a whole is a copy of: for a pointer, map or slice, all there is to know.
func (v value) whole() refs {
	rs, _ := v.find("")
	return rs
}

// below returns the parts that lie strictly within p.
func (v value) below(p path) value {
	from, found := v.search(p)
	if found {
		from++
	}
	to := from
	for to < len(v) && v[to].path.within(p) {
		to++
	}
	return v[from:to]
}

// extract returns the value at p, given what it is a copy of as a whole.
func (v value) extract(p path, whole refs) value {
	out := value{{refs: whole}}
	for _, e := range v.below(p) {
		if rest := e.path[len(p):]; !rest.indirect() {
			out = append(out, part{rest, e.refs})
		}
	}
	return out
}

// at returns the value of a field.
func (v value) at(p path) value {
	whole, _ := v.find(p)
	return v.extract(p, whole)
}

// with returns v with x at p.
func (v value) with(p path, x value) value {
	from, _ := v.search(p)
	out, rest := append(make(value, 0, len(v)+len(x)+1), v[:from]...), v[from:]
	for ; len(rest) > 0 && rest[0].path.within(p); rest = rest[1:] {
		if rest[0].path[len(p):].indirect() {
			out = append(out, rest[0])
		}
	}
	out = append(out, part{p, x.whole()})
	for _, e := range x.below("") {
		// A struct can hold itself in an interface, to any depth.
		if e.path.length() < maxIndirections {
			out = append(out, part{p + e.path, e.refs})
		}
	}
	slices.SortFunc(out[from:], func(a, b part) int { return cmp.Compare(a.path, b.path) })
	return append(out, rest...)
}

// union returns a value that may be either.
func (v value) union(other value) value {
	switch {
	case len(other) == 0:
		return v
	case len(v) == 0:
		return other
	}
	return merge(v, other, func(v value, p path) refs {
		rs, _ := v.find(p)
		return rs
	})
}

// merge unites, at each path that a or b has a part for, what get finds in them.
func merge(a, b value, get func(value, path) refs) value {
	out := make(value, 0, max(len(a), len(b)))
	for i, j := 0, 0; i < len(a) || j < len(b); {
		switch {
		case j == len(b) || i < len(a) && a[i].path < b[j].path:
			out = append(out, part{a[i].path, a[i].refs.union(get(b, a[i].path))})
			i++
		case i == len(a) || b[j].path < a[i].path:
			out = append(out, part{b[j].path, b[j].refs.union(get(a, b[j].path))})
			j++
		default:
			out = append(out, part{a[i].path, a[i].refs.union(b[j].refs)})
			i, j = i+1, j+1
		}
	}
	return out
}

func (v value) equal(other value) bool {
	return slices.EqualFunc(v, other, func(a, b part) bool { return a.path == b.path && slices.Equal(a.refs, b.refs) })
}
