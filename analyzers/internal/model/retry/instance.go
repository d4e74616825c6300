package retry

import (
	"cmp"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
)

// An instance is a summary at one call. It turns the summary's terms into the caller's.
type instance struct {
	*behaviour
	operands []value
	// before is the state in which the call is made.
	before step
	// later is the epoch of what the callee makes after a write's failure.
	later epoch
}

func newInstance(x *step, b *behaviour, operands []value) *instance {
	return &instance{behaviour: b, operands: operands, before: *x, later: x.epoch}
}

func (c *instance) at(later epoch) *instance {
	return &instance{c.behaviour, c.operands, c.before, later}
}

func (c *instance) isOuter(id cell) bool { return id > 0 && c.Cells[id-1].Kind != madeCell }

func (c *instance) context() value {
	if i := slices.IndexFunc(c.operands, c.before.isContext); i >= 0 {
		return c.operands[i]
	}
	return value{}
}

// valueOf returns what a cell of the summary is to the caller.
func (c *instance) valueOf(id cell) value {
	if id <= 0 {
		return value{}
	}
	x, from := &c.before, &c.Cells[id-1]
	x.budget.Spend(1)
	switch from.Kind {
	case operandCell:
		if from.Operand < len(c.operands) && c.operands[from.Operand].Kind != 0 {
			if v := c.operands[from.Operand]; v.Kind == pointer {
				return x.pointee(v)
			}
			return c.operands[from.Operand]
		}
	case namedCell:
		if stored := x.field(0, from.Steps); stored.Kind != 0 {
			return stored
		}
		return value{Kind: thing, Cell: x.cell(cellName{kind: namedCell, steps: from.Steps}, from.Type)}
	case fieldCell, partCell:
		v, index := c.valueOf(from.Parent), x.identity(c.valueOf(from.Index))
		for step, rest := from.Steps.Cut(); step != ""; step, rest = rest.Cut() {
			typ := typeInfo{}
			if rest == "" {
				typ = from.Type
			}
			v = x.selected(v, step, index, typ, from.Kind == partCell)
		}
		return v
	}
	name := cellName{frame: x.frame, instr: x.instr, steps: access.Steps(c.Name), n: int(id), born: x.epoch}
	if from.Later {
		name.born = c.later
	}
	return value{Kind: thing, Cell: x.cell(name, from.Type), born: name.born}
}

// identityOf returns the caller's cell for a name, a namespace or a version. If the
// summary's cell is an object, that stands for what of returns of it.
func (c *instance) identityOf(id cell, of func(object) cell) cell {
	if id <= 0 {
		return id
	}
	v := c.valueOf(id)
	if c.isOuter(id) && (c.before.isContent(v) || v.Kind == thing && c.Cells[id-1].Type.Class == objectClass) {
		return of(c.before.object(v.Cell))
	}
	return c.before.identity(c.before.nameIn(v))
}

func (c *instance) versionOf(id cell) cell {
	return c.identityOf(id, func(o object) cell { return o.Version })
}

func (c *instance) value(v value) value {
	own := c.valueOf(v.Cell)
	switch {
	case v.Kind == part && (own.Kind == thing || own.Kind == part):
		out := c.before.partOf(own, v.Path)
		if !c.isOuter(v.Version) && v.Version > 0 {
			out.Version = c.versionOf(v.Version)
			out.born = c.before.bornAt(out.Version)
		}
		out.Marks |= v.Marks
		return out
	case v.Kind == part:
		return value{}
	case v.Kind == thing && c.isOuter(v.Cell):
		own.Marks |= v.Marks & (derived | endless)
		return own
	}
	v.Cell, v.Version, v.born = own.Cell, c.versionOf(v.Version), max(own.born, c.before.epoch)
	if v.Space != 0 {
		v.Space = c.before.spaceOf(c.valueOf(v.Space))
	}
	return v
}

// objectOf returns an object of the summary as it is to the caller in the state of x.
func (c *instance) objectOf(x *step, from objectAt) object {
	d, source := from.Object, c.valueOf(from.Object.Source)
	o := c.before.object(source.Cell)
	if !c.isOuter(d.Source) {
		o = object{Source: source.Cell, Origin: d.Origin, Type: d.Type, readAt: source.born}
		client := c.valueOf(d.Client)
		if o.Client, o.Space = client.Cell, client.Space; d.Space != 0 {
			o.Space = c.before.spaceOf(c.valueOf(d.Space))
		}
		if from.Read {
			o.read = x.syntax()
		}
	}
	if version := c.versionOf(d.Version); d.Version != d.Source || !c.isOuter(d.Source) {
		if o.Version, o.Swap = cmp.Or(version, noVersion), d.Swap; d.Swap != 0 {
			o.swappedAt = x.syntax()
		}
	}
	if d.Key != d.Source || !c.isOuter(d.Source) {
		o.Key = c.identityOf(d.Key, func(o object) cell { return o.Key })
	}
	if d.Origin == built {
		o.Origin = built
	}
	o.Escaped = o.Escaped || d.Escaped
	for _, change := range from.Changes {
		x.change(&o, change.Path, c.value(change.Value), change.Class)
	}
	return o
}

// apply makes the changes of an effect, and returns its results.
func (c *instance) apply(x *step, e *effect) []value {
	for _, from := range e.Objects {
		switch to := c.valueOf(from.Cell); {
		case to.Kind == thing && (from.Object.Type.Class == objectClass || x.isContent(to) || !c.isOuter(from.Cell)):
			if o := c.objectOf(x, from); from.Read && !c.isOuter(from.Object.Source) {
				x.noteRead(o)
				x.overwrite(to.Cell, o)
			} else {
				x.setObject(to.Cell, o)
			}
		default:
			c.changeInside(x, to, from)
		}
	}
	for _, f := range e.Fields {
		if to := c.valueOf(f.Cell); to.Kind == thing || f.Cell == 0 {
			x.setField(to.Cell, f.Field, c.withCause(f.Value, e))
		}
	}
	results := make([]value, len(e.Results))
	for i, v := range e.Results {
		if results[i] = c.withCause(v, e); x.isContent(results[i]) && results[i].Kind == thing {
			results[i].born = x.object(results[i].Cell).readAt
		}
	}
	return results
}

func (c *instance) withCause(v value, e *effect) value {
	if v = c.value(v); v.Errs&flattened != 0 {
		v.cause = c.before.nodeAt(e.Cause)
	}
	return v
}

// changeInside applies the changes to an operand that is no API object: a part of one, or something else.
func (c *instance) changeInside(x *step, to value, from objectAt) {
	if from.Object.Escaped {
		x.escape(to)
	}
	for _, change := range from.Changes {
		if to.Kind == part {
			x.storeIn(to, change.Path, c.value(change.Value), change.Class, false)
		} else {
			x.mutate(to, change.Path)
			x.markStepped(to)
		}
	}
}
