package alias

import (
	"go/ast"
	"go/types"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
)

type rootKind uint8

const (
	local    rootKind = iota // a variable, or what an expression makes
	copied                   // the result of DeepCopy or Clone
	function                 // a func value
	operand                  // what the caller passed
	captured                 // a variable of an enclosing function
	cached                   // an object of an informer's cache
)

// A root is a value, and the memory behind it, as one function first sees it.
type root struct {
	rootKey
	id      int
	targets callgraph.Targets // of a func value
}

type rootKey struct {
	kind     rootKind
	variable *types.Var
	origin   *Origin
	// node is the expression that makes the value; serial tells several apart.
	node   ast.Node
	serial int
}

// foreign reports whether others than the function itself may see the memory.
func (r *root) foreign() bool { return r.kind >= operand }

// holds returns what the place at p holds as a whole.
func (r *root) holds(changed value, p path) refs {
	if rs, ok := changed.find(p); ok {
		return rs
	}
	return refs{{root: r, path: p}}
}

// A memory records, for each root, the places that no longer hold what they
// held at first. It is immutable.
type memory struct{ cells dataflow.Map[*cell] }

type cell struct {
	root    *root
	changed value
}

func (c *cell) value() value {
	if c == nil {
		return nil
	}
	return c.changed
}

func (m memory) of(r *root) value { return m.cells.Get(r.id).value() }

func (m memory) set(r *root, changed value) memory {
	if m.of(r).equal(changed) {
		return m
	}
	return memory{m.cells.Set(r.id, &cell{r, changed})}
}

// load returns what any of the places holds.
func (m memory) load(places refs) value {
	if len(places) == 1 {
		at := places[0]
		changed := m.of(at.root)
		return changed.extract(at.path, at.root.holds(changed, at.path))
	}
	if half := len(places) / 2; half > 0 {
		return m.load(places[:half]).union(m.load(places[half:]))
	}
	return nil
}

// store puts v in each of the places. Where it is unknown which one is meant,
// forgetting what all of them held can hide a fault but not invent one.
func (m memory) store(places refs, v value) memory {
	for _, at := range places {
		// A walk over recursive data would fill a root with ever more remote places.
		remote := at.path.endsIn(beyond) || len(m.of(at.root)) > maxAlternatives && at.path.indirections() > maxReplaced
		// A store into a cache is a finding already.
		if at.root.kind != cached && !remote {
			m = m.set(at.root, m.of(at.root).with(at.path, v))
		}
	}
	return m
}

// join returns a memory that may be either, and whether it differs from m.
func (m memory) join(other memory) (memory, bool) {
	cells, changed := m.cells.Join(other.cells, func(_ int, old, next *cell) *cell {
		some := old
		if some == nil {
			some = next
		}
		merged := merge(old.value(), next.value(), some.root.holds)
		if merged.equal(old.value()) {
			return old
		}
		return &cell{some.root, merged}
	})
	return memory{cells}, changed
}

// joinAll joins by halves, so that no memory is compared with the sum of all others.
func joinAll(all []memory) memory {
	if len(all) == 1 {
		return all[0]
	}
	m, _ := joinAll(all[:len(all)/2]).join(joinAll(all[len(all)/2:]))
	return m
}

// A place is what an expression denotes: locations in memory, or a value that
// has no address.
type place struct {
	at    refs
	value value
}

func (m memory) read(p place) value {
	if len(p.at) > 0 {
		return m.load(p.at)
	}
	return p.value
}

// walk follows a path from a place.
func (m memory) walk(p place, along path) place {
	for step := range along.steps() {
		switch {
		case len(p.at) == 0 && len(p.value) == 0:
			return place{}
		case step == address:
			p = place{value: valueOf(p.at.then(step)...)}
		case step.indirect():
			p = place{at: m.read(p).whole().then(step)}
		case len(p.at) > 0:
			p = place{at: p.at.then(step)}
		default:
			p = place{value: p.value.at(step)}
		}
	}
	return p
}
