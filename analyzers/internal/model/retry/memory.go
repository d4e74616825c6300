package retry

import (
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/sketch"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
)

// A cell is named by where and when it was made, or by the way to it from
// another cell. Evaluating the same thing twice so gives the same identity.
type cell struct {
	frame int
	node  *sketch.Node
	born  epoch

	parent int
	name   string
	index  int
}

// A slot is a field of a cell, or a variable that closures share.
type slot struct {
	cell, variable int
	name           string
}

// An object is what is known about an API object.
type object struct {
	// version is the cell of the read that its resourceVersion came from.
	version int
	readAt  epoch // of its content
	origin  origin
	typ     string
	key     int // the identity of its name
	space   int // the identity of its namespace, or 0
	client  int // the identity of the client that read it, or 0
	read    *sketch.Node

	changed bool         // it may differ from what was read
	touched uint64       // the parts that were changed; see run.bit
	lent    *sketch.Node // where it got another object's resourceVersion
	cleared *sketch.Node // where it lost its own
	spoiled *sketch.Node // where it got an older read's map or list
}

const noVersion = -1

type origin uint8

const (
	given   origin = iota // by a caller, or by code that is not in sight
	built                 // from desired state
	read                  // from the server or a cache
	emptied               // the result of a write that failed
)

// memory names cells and slots for one run.
type memory struct {
	cells   dataflow.Numbering[cell]
	slots   dataflow.Numbering[slot]
	paths   dataflow.Numbering[string]
	initial map[int]object // what an object is until a state says otherwise
}

// fresh returns a value that n makes now.
func (r *run) fresh(f *frame, s *state, n *sketch.Node) value {
	return r.unknown(cell{frame: f.id, node: n, born: s.epoch}, n, object{})
}

// unknown returns a value of n's sort about which only its identity is known.
func (r *run) unknown(c cell, n *sketch.Node, like object) value {
	switch n.Sort {
	case sketch.Truth:
		return truthValue(flow.Unknown, 0)
	case sketch.Error:
		return errorValue(noError | unrelated)
	}
	id := r.cells.Of(c)
	if _, known := r.initial[id]; !known && n.Sort == sketch.Object {
		r.initial[id] = object{version: id, readAt: c.born, key: id, typ: n.Type, origin: like.origin, client: like.client}
	}
	return value{kind: thing, cell: id, born: c.born}
}

// child returns the field or element of v that nothing has been stored in.
// It is another one each time v is read again.
func (r *run) child(s *state, v value, name string, index int, n *sketch.Node) value {
	o := r.object(s, v.cell)
	like := object{}
	if o.origin == read {
		like = o
	}
	if o.version == noVersion {
		o.version = v.cell
	}
	out := r.unknown(cell{parent: o.version, name: v.path + "." + name, index: index, born: o.readAt}, n, like)
	out.marks |= v.marks & (outside | derived)
	if r.field(s, v.cell, "stepped").kind != 0 {
		out.marks |= volatile
	}
	return out
}

func (r *run) object(s *state, id int) object {
	if o := s.objects.Get(id); o.version != 0 {
		return o
	}
	return r.initially(id)
}

func (r *run) initially(id int) object {
	if o, ok := r.initial[id]; ok {
		return o
	}
	if id == 0 {
		return object{version: noVersion}
	}
	return object{version: id, key: id, readAt: r.cells.Key(id).born}
}

// versionAt returns when a version was read.
func (r *run) versionAt(version int) epoch {
	if version == noVersion {
		return 0
	}
	return r.cells.Key(version).born
}

// joinObjects keeps the newer of two states of an object, as joinValues does.
func (r *run) joinObjects(_ int, a, b object) object {
	switch {
	case b.version == 0:
		return a
	case a.version == 0, b.readAt > a.readAt:
		return b
	case b.readAt < a.readAt:
		return a
	}
	if r.versionAt(b.version) > r.versionAt(a.version) || a.origin == built && b.origin == read {
		a.version, a.lent, a.origin = b.version, b.lent, b.origin
	}
	a.changed, a.touched = a.changed || b.changed, a.touched|b.touched
	if a.spoiled == nil {
		a.spoiled = b.spoiled
	}
	return a
}

func (r *run) field(s *state, id int, name string) value {
	return s.fields.Get(r.slots.Of(slot{cell: id, name: name}))
}

func (r *run) setField(s *state, id int, name string, v value) {
	s.fields = s.fields.Set(r.slots.Of(slot{cell: id, name: name}), v)
}

func (r *run) load(f *frame, s *state, n *sketch.Node) value {
	v := s.vars.Get(n.Var)
	if n.Is(sketch.Shared) {
		v = s.fields.Get(r.slots.Of(slot{cell: f.env, variable: n.Var}))
		// A literal that runs later finds what other literals have stored by then.
		if r.later && v.kind == none && n.Sort != sketch.Error {
			v = value{}
		}
	}
	if v.kind == 0 {
		v = r.unknown(cell{parent: f.env, index: n.Var}, n, object{})
		v.marks |= outside
	}
	// While a write is assumed to fail, everything else is assumed to work.
	if s.scenario != nil && v.kind == failure && v.errs != unrelated && !v.is(volatile|counted|murky) {
		v.errs &^= unrelated
	}
	return v
}

func (r *run) bind(f *frame, s *state, n *sketch.Node, v value) {
	if n.Is(sketch.Shared) {
		s.fields = s.fields.Set(r.slots.Of(slot{cell: f.env, variable: n.Var}), v)
	} else {
		s.vars = s.vars.Set(n.Var, v)
	}
}

// nameIn returns the name that v gives, which may be an object key.
func (r *run) nameIn(s *state, v value) value {
	if v.kind == thing {
		if name := r.field(s, v.cell, "Name"); name.kind != 0 {
			return name
		}
	}
	return v
}

// namespace is identity for a namespace. That of an object may be unknown, and 0.
func (r *run) namespace(s *state, v value) int {
	if v.kind == part && v.path == "Namespace" {
		return r.object(s, v.cell).space
	}
	return r.identity(s, v)
}

// identity returns a number that is the same for values known to be equal.
func (r *run) identity(s *state, v value) int {
	switch {
	case v.kind == part && v.path == "Name":
		return r.object(s, v.cell).key
	case v.kind == part, v.kind == text, v.stepped > 0:
		return r.cells.Of(cell{parent: v.cell, name: v.path, index: int(v.stepped), born: v.born})
	}
	return v.cell
}

// bit returns the bit of a part in object.touched.
func (r *run) bit(path string) uint64 { return 1 << (r.paths.Of(path) % 64) }
