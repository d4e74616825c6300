package retry

import (
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A cell is the identity of a value. Evaluating the same thing twice gives the same one.
type cell int32

// A cellName says where a cell comes from.
type cellName struct {
	kind cellKind
	born epoch

	// A cell is made by an instruction or an expression in a frame. N tells
	// several of them apart, or is the index of an operand.
	frame *frame
	instr ir.Instr
	value ir.Value
	n     int

	// Others lie at the end of steps from a parent, at an index if that is known.
	parent, index cell
	steps         access.Steps
}

type cellKind uint8

const (
	madeCell    cellKind = iota
	operandCell          // of the function that is being solved
	namedCell            // a package's variable, or a constant; steps is its name
	fieldCell            // a field or an element of a thing
	partCell             // one of an API object
)

type cellInfo struct {
	cellName
	typ typeInfo
	// outer says that the function's caller knows the cell too.
	outer bool
	// origin and client are those of the list that an item was read with.
	origin origin
	client cell
	// fields lists what has been stored in it.
	fields []access.Steps
}

// A slot is a field of a cell, or a variable of the frame whose cell it is.
// Variable -1 holds a mark; see [step.markUnsent].
type slot struct {
	cell     cell
	variable int
	field    access.Steps
}

// memory names the cells and slots of one run.
type memory struct {
	numbers map[cellName]cell
	cells   []cellInfo
	slots   dataflow.Numbering[slot]
	paths   dataflow.Numbering[access.Steps]
	// touched are the outer cells that the function has stored in.
	touched dataflow.Numbering[cell]
}

func (m *memory) cell(name cellName, typ typeInfo) cell {
	id, ok := m.numbers[name]
	if !ok {
		id = cell(len(m.cells))
		outer := name.kind != madeCell && m.cells[name.parent].outer && m.cells[name.index].outer
		m.numbers[name], m.cells = id, append(m.cells, cellInfo{cellName: name, typ: typ, outer: outer})
	}
	return id
}

// unknown returns a value of which only the identity is known.
func (m *memory) unknown(name cellName, typ typeInfo) value {
	switch typ.Class {
	case boolClass:
		return boolValue(dataflow.Unknown, 0)
	case errorClass:
		return value{Kind: failure, Errs: noError | unrelated, born: name.born}
	}
	return value{Kind: thing, Cell: m.cell(name, typ), born: name.born}
}

// bornAt returns when a cell was made, and so when a version was read.
func (m *memory) bornAt(id cell) epoch {
	if id == noVersion {
		return 0
	}
	return m.cells[id].born
}

func (m *memory) isOuter(id cell) bool { return id > 0 && m.cells[id].outer }

func (m *memory) isField(id cell) bool {
	return m.isOuter(id) && m.cells[id].kind == fieldCell && m.cells[id].steps != anyElement
}

// initially returns what an object is until a state says otherwise.
func (m *memory) initially(id cell) object {
	if id == 0 {
		return object{Version: noVersion}
	}
	c := &m.cells[id]
	return object{Source: id, Version: id, Key: id, Origin: c.origin, Type: c.typ, Client: c.client, readAt: c.born}
}

func (x *step) object(id cell) object {
	if o := x.objects.Get(int(id)); o.Version != 0 {
		return o
	}
	return x.initially(id)
}

func (x *step) setObject(id cell, o object) {
	if id == 0 {
		return
	}
	if x.objects = x.objects.Set(int(id), o); x.isOuter(id) {
		x.touched.Of(id)
	}
}

// The keys of [state.values] are even for the variables of the function that is
// being solved, which need no numbering, and odd for all other slots.
func (m *memory) key(s slot) int {
	if s.cell == 0 && s.variable > 0 {
		return 2 * s.variable
	}
	return 2*m.slots.Of(s) + 1
}

func (x *step) field(id cell, field access.Steps) value {
	if !x.slots.Has(slot{cell: id, field: field}) {
		return value{}
	}
	return x.values.Get(x.key(slot{cell: id, field: field}))
}

func (x *step) setField(id cell, field access.Steps, v value) {
	at := slot{cell: id, field: field}
	if !x.slots.Has(at) {
		x.cells[id].fields = append(x.cells[id].fields, field)
	}
	x.values = x.values.Set(x.key(at), v)
	if x.isOuter(id) {
		x.touched.Of(id)
	}
}

// joinValues joins the values of a slot. A field has one even if a path stored none.
func (m *memory) joinValues(key int, a, b value) value {
	if (a.Kind == 0 || b.Kind == 0) && max(a.Kind, b.Kind) == boolean && key%2 == 1 && m.slots.Key(key/2).variable == 0 {
		return boolValue(dataflow.Unknown, a.Marks|b.Marks)
	}
	return a.join(b)
}

func (x *step) variableKey(v *ir.Var) int { return x.key(slot{cell: x.frame.env, variable: v.Index}) }

func (x *step) bind(v *ir.Var, to value) { x.values = x.values.Set(x.variableKey(v), to) }

func (x *step) load(variable *ir.Var) value {
	v := x.values.Get(x.variableKey(variable))
	// A literal that runs later finds what other literals have stored by then.
	if v.Kind == 0 || x.later && variable.Captured && v.Kind == null && x.class(variable.Type) != errorClass && x.frame.fn.Operand(variable.Obj) >= 0 {
		v = x.unknown(cellName{parent: x.frame.env, n: variable.Index}, x.info(variable.Type))
		v.Marks |= foreign
	}
	// While a write has an assumed outcome, everything else is assumed to work.
	if x.outcome != 0 && v.Kind == failure && v.Errs != unrelated && !v.is(volatile|counted|obscure) {
		v.Errs &^= unrelated
	}
	return v
}

// nameIn returns the name that v gives, which may be an object key.
func (x *step) nameIn(v value) value {
	if v.Kind == thing {
		if stored := x.field(v.Cell, name); stored.Kind != 0 {
			return stored
		}
	}
	return v
}

// spaceOf is identity for a namespace. That of an object may be unknown, and 0.
func (x *step) spaceOf(v value) cell {
	if v.Kind == part && v.Path == namespace {
		return x.object(v.Cell).Space
	}
	return x.identity(v)
}

// identity returns a cell that is the same for values known to be equal.
func (x *step) identity(v value) cell {
	switch {
	case v.Kind == part && v.Path == name:
		return x.object(v.Cell).Key
	case v.Kind == part && v.Path == resourceVersion:
		return v.Version
	case v.Kind == part:
		return x.cell(cellName{kind: partCell, parent: v.Cell, steps: v.Path, born: v.born}, typeInfo{})
	case v.Kind == constant:
		return x.cell(cellName{kind: namedCell, steps: v.Path}, typeInfo{})
	case v.stepped > 0 || v.is(raised|lowered):
		return x.cell(cellName{parent: v.Cell, n: -int(v.stepped), born: v.born}, typeInfo{})
	}
	return v.Cell
}
