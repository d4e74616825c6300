package retry

import (
	goconstant "go/constant"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

const anyElement = access.Element

func (x *step) evalAll(list []ir.Value) []value {
	values := make([]value, len(list))
	for i, v := range list {
		values[i] = x.evalCopy(v)
	}
	return values
}

// evalCopy evaluates a value that is assigned or passed, which copies a struct.
func (x *step) evalCopy(v ir.Value) value {
	if _, made := v.(*ir.Composite); made || !gotype.IsStruct(v.Type()) {
		return x.eval(v)
	}
	return x.copyOf(x.eval(v), x.place(v), x.info(v.Type()))
}

func (x *step) eval(v ir.Value) value {
	switch v := v.(type) {
	case *ir.Const:
		return x.constant(v.Value)
	case *ir.Local:
		if c := x.frame.fn.Constant(v); c != nil && v.Var.Fixed() {
			return x.constant(c)
		}
		return x.load(v.Var)
	case *ir.Global:
		return x.global(v.Var)
	case *ir.Field:
		return x.inside(x.eval(v.X), access.Field(v.Field.Name()), 0, x.info(v.Type()), x.class(v.X.Type()) == objectClass)
	case *ir.Element:
		return x.element(v)
	case *ir.Deref:
		return x.pointee(x.eval(v.X))
	case *ir.Addr:
		if use, ok := v.X.(*ir.Local); ok && !gotype.IsStruct(use.Type()) {
			return value{Kind: pointer, Marks: present, index: int32(x.variableKey(use.Var))}
		}
		return x.eval(v.X)
	case *ir.Composite:
		return x.composite(v)
	case *ir.FuncValue:
		return x.closure(v)
	}
	return x.operation(v.(*ir.Op))
}

func (x *step) element(e *ir.Element) value {
	var key value
	if e.Key != nil {
		key = x.eval(e.Key)
	}
	if key.is(quoted | obscure) { // retriable[reason]
		return x.compute(x.place(e), x.info(e.Type()), []value{key}, obscure)
	}
	return x.inside(x.eval(e.X), anyElement, x.identity(key), x.info(e.Type()), false)
}

// place names what the expression v makes now.
func (x *step) place(v ir.Value) cellName {
	// The IR makes an unknown operand anew each time that it is asked for one.
	if op, ok := v.(*ir.Op); ok && (op.Kind == ir.Unknown || op.Kind == ir.Narrow) {
		return cellName{frame: x.frame, instr: x.instr, steps: access.Beyond, n: int(x.class(v.Type())), born: x.epoch}
	}
	return cellName{frame: x.frame, value: v, born: x.epoch}
}

// fresh returns the nth thing that the instruction makes now.
func (x *step) fresh(n int, typ typeInfo) value {
	return x.unknown(cellName{frame: x.frame, instr: x.instr, n: n, born: x.epoch}, typ)
}

func (x *step) constant(c goconstant.Value) value {
	v := value{Kind: constant, born: x.epoch}
	switch {
	case c == nil:
		v.Kind = null
	case c.Kind() == goconstant.Bool:
		return boolValue(dataflow.TruthOf(goconstant.BoolVal(c)), 0)
	case c.Kind() == goconstant.String:
		v.Path = access.Steps(goconstant.StringVal(c))
	case goconstant.Sign(c) == 0:
		v.Path, v.Marks = "0", endless
	default:
		v.Path = access.Steps(c.ExactString())
	}
	return v
}

func (x *step) global(obj *types.Var) value {
	known, typ := kube.Lookup(obj), x.info(obj.Type())
	switch stored := x.field(0, globalName(obj)); {
	case stored.Kind != 0:
		return stored
	case known.Object == kube.PatchesWhole:
		return value{Kind: patch}
	case typ.Class == errorClass:
		return errorValue(unrelated)
	}
	v := x.unknown(cellName{kind: namedCell, steps: globalName(obj)}, typ)
	if v.Marks |= foreign; known.Lifetime == kube.NeverEnds {
		v.Marks |= endless
	}
	return v
}

func globalName(obj *types.Var) access.Steps { return access.Field(kube.Name(obj)) }

// pointee returns what v points to. That is v itself, unless it is a variable's address.
func (x *step) pointee(v value) value {
	if v.Kind == pointer {
		return x.values.Get(int(v.index))
	}
	if v.Kind == thing {
		if stored := x.field(v.Cell, access.Pointee); stored.Kind != 0 {
			return stored
		}
	}
	return v
}

// inside returns a field or an element of owner, which is an API object if inObject is set.
func (x *step) inside(owner value, step access.Steps, index cell, typ typeInfo, inObject bool) value {
	v := x.selected(owner, step, index, typ, inObject)
	if typ.Class == errorClass && x.has(stored) && !v.failed() {
		// Copies and lists of results are not followed, so this may be where the error went.
		return value{Kind: failure, Errs: noError | x.outcome, Marks: obscure}
	}
	return v
}

func (x *step) selected(owner value, step access.Steps, index cell, typ typeInfo, inObject bool) value {
	switch {
	case step == anyElement && (owner.Kind == failure || owner.Kind == closure):
		return owner
	case owner.Kind == failure:
		return x.status(owner, step.Name(), typ)
	case owner.Kind != thing && owner.Kind != part:
		return x.fresh(-1, typ)
	case typ.Class != objectClass && (owner.Kind == part || inObject):
		return x.partOf(owner, step)
	}
	if stored := x.field(owner.Cell, step); stored.Kind != 0 && owner.Kind == thing {
		return stored
	}
	o := x.object(owner.Cell)
	if typ.Class == errorClass && o.Origin == built {
		return errorValue(noError)
	}
	// What nothing has been stored in is another thing each time its owner is read again.
	name := cellName{kind: fieldCell, parent: o.Source, index: index, steps: step, born: o.readAt}
	if owner.Kind == part {
		name.kind, name.steps = partCell, extend(owner.Path, step)
	} else if earlier := x.ancestor(o.Source, step); earlier != 0 {
		name = x.cells[earlier].cellName // a walk down a recursive type
	}
	v := x.unknown(name, typ)
	if v.Kind == thing && o.Origin == fetched {
		x.cells[v.Cell].origin, x.cells[v.Cell].client = fetched, o.Client
	}
	if v.Marks |= owner.Marks & (foreign | derived); x.field(owner.Cell, stepped).Kind != 0 {
		v.Marks |= volatile
	}
	return v
}

// stepped is a field that says that a method has changed its receiver, as backoff.Step does.
const stepped = access.Beyond

// ancestor returns the cell on the way to id that was reached by the same field, or 0.
func (m *memory) ancestor(id cell, step access.Steps) cell {
	for elements := step == anyElement; m.cells[id].kind == fieldCell; id = m.cells[id].parent {
		c := &m.cells[id]
		if c.steps == step && (!elements || m.cells[c.parent].steps == anyElement) {
			return id
		}
		elements = elements || step == anyElement
	}
	return 0
}

func (x *step) partOf(owner value, steps access.Steps) value {
	o := x.object(owner.Cell)
	if owner.Kind == thing {
		owner = value{Kind: part, Cell: owner.Cell, Version: o.Version, born: o.readAt}
	}
	owner.Path = extend(owner.Path, steps)
	owner.Marks &^= edited
	if x.paths.Has(owner.Path) && o.changes.Get(x.paths.Of(owner.Path)).at != nil {
		owner.Marks |= edited
	}
	return owner
}

func (x *step) composite(c *ir.Composite) value {
	typ := x.info(c.Type())
	v := value{Kind: thing, Cell: x.cell(x.place(c), typ), Marks: present, born: x.epoch}
	if kube.IsOptimisticLock(c.Type()) {
		v.Marks |= locked
	}
	if len(c.Entries) > 0 && typ.Class != objectClass {
		v.Marks |= edited
	}
	x.cells[v.Cell].origin = built
	if typ.Class == objectClass {
		x.setObject(v.Cell, object{Source: v.Cell, Version: noVersion, Origin: built, Type: typ, Key: v.Cell, readAt: x.epoch})
	}
	for i, entry := range c.Entries {
		step := anyElement
		if entry.Field != nil {
			step = access.Field(entry.Field.Name())
		}
		// Most of a large literal is constants, which matter only as a name.
		if _, ok := entry.Value.(*ir.Const); ok && step != name && step != namespace && step != resourceVersion && x.class(entry.Value.Type()) != boolClass {
			continue
		}
		switch e := x.pointee(x.evalCopy(entry.Value)); {
		case typ.Class == collectionClass && e.failed():
			e.index = int32(i)
			return e
		case (e.failed() || e.is(quoted)) && kube.HidesCause(c.Type()):
			x.look(e)
			return flatten(c.Syntax(), e).with(tagged)
		case e.failed() && kube.KeepsCause(c.Type()):
			e.Errs, e.Marks = e.Errs&^noError, e.Marks|wrapped|tagged
			return e
		case typ.Class == objectClass && x.class(entry.Value.Type()) != objectClass:
			x.fill(v.Cell, step, e)
		default:
			x.hold(&v, step, e)
		}
	}
	return v
}

// hold puts e into the new thing v.
func (x *step) hold(v *value, step access.Steps, e value) {
	if x.cells[v.Cell].typ.Class != objectClass {
		v.takeVersion(e)
	}
	if v.Marks |= e.Marks & (locked | quoted); e.Kind == closure && x.doneByFunc(e)&writes != 0 || e.is(holdsFunc) {
		v.Marks |= holdsFunc
	}
	if step == anyElement && e.Kind == closure {
		// Any element of a table of funcs is each of them.
		if e.index != 0 && !slices.Contains(x.tables[v.Cell], e) {
			x.tables[v.Cell] = append(x.tables[v.Cell], e)
		}
		e = value{Kind: closure, Cell: v.Cell}
	}
	x.keep(v.Cell, step, e)
}

func (x *step) copyOf(v value, name cellName, typ typeInfo) value {
	if v.Kind == part {
		v.Marks |= detached
	}
	if v.Kind != thing {
		return v
	}
	o := x.object(v.Cell)
	if typ.Class == objectClass {
		o.Type = typeInfo{objectClass, max(typ.Name, o.Type.Name)}
	}
	if o.Type.Class != objectClass {
		return v
	}
	id := x.cell(name, o.Type)
	x.setObject(id, o)
	return value{Kind: thing, Cell: id, Marks: v.Marks & present, born: o.readAt}
}
