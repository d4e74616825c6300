package retry

import (
	"go/ast"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

func (x *step) assign(a *ir.Assign) {
	v, class := x.evalCopy(a.From), x.class(a.To.Type())
	// Pointers to a struct see its new content.
	_, throughPointer := a.To.(*ir.Deref)
	if gotype.IsStruct(a.To.Type()) && (throughPointer || class == objectClass && !a.Declares) {
		x.replace(x.eval(a.To), v, class)
		return
	}
	switch to := a.To.(type) {
	case *ir.Local:
		if to.Var.Captured && x.frame.fn.Operand(to.Var.Obj) >= 0 {
			x.look(v) // the enclosing function may look at it later
		}
		if v.failed() && to.Var.Obj != nil && x.holder == nil {
			x.holder = to.Var
		}
		if x.outcome&ofWrite != 0 && !a.Declares && v.Kind == constant && !v.isZero() {
			v.Marks |= volatile // the next state of a machine
		}
		x.bind(to.Var, v)
	case *ir.Global:
		x.keep(0, globalName(to.Var), v)
	case *ir.Field:
		x.storeInside(to.X, access.Field(to.Field.Name()), v, class)
	case *ir.Element:
		x.storeElement(to, v, class)
	case *ir.Deref:
		x.storeInside(to.X, access.Pointee, v, class)
	}
}

func (x *step) storeElement(to *ir.Element, v value, class class) {
	owner := x.eval(to.X)
	if key, ok := to.Key.(*ir.Const); ok && owner.Kind == part && owner.Path.Within(content) {
		switch x.constant(key.Value).Path {
		case versionKey:
			x.storePart(owner.Cell, resourceVersion, v, class)
			return
		case metadataKey:
			if owner.Path == content && v.Kind == part {
				v.Path = objectMeta
				x.storePart(owner.Cell, objectMeta, v, class)
				return
			}
		}
	}
	x.markStepped(owner)
	x.storeInside(to.X, anyElement, v, class)
}

// markStepped notes that something which is no API object has changed since the failure, so that it may count attempts.
func (x *step) markStepped(v value) {
	if v.Kind == thing && x.outcome != 0 && !x.isContent(v) {
		x.setField(v.Cell, stepped, value{Kind: thing})
	}
}

func (x *step) storeInside(place ir.Value, step access.Steps, v value, class class) {
	owner := x.eval(place)
	if owner.Kind == thing && step == anyElement && v.Kind == part && v.Path.EndsIn(anyElement) {
		// A map that is filled entry by entry from an object's map.
		owner = v
		owner.Path, owner.Marks = collection(v.Path), v.Marks|detached
	}
	if owner.Kind == part {
		x.markEdited(place, owner)
	}
	x.storeIn(owner, step, v, class, x.class(place.Type()) == objectClass)
}

// storeIn stores v in owner, which is an API object if inObject is set.
func (x *step) storeIn(owner value, steps access.Steps, v value, class class, inObject bool) {
	switch {
	case owner.Kind == pointer:
		x.values = x.values.Set(int(owner.index), v)
	case owner.Kind == part && !owner.is(detached):
		x.storePart(owner.Cell, extend(owner.Path, steps), v, class)
	case owner.Kind != thing:
	case inObject && class != objectClass:
		x.storePart(owner.Cell, extend("", steps), v, class)
	default:
		// To a caller the thing may be a part of an object.
		if x.isOuter(owner.Cell) && class != objectClass {
			x.mutate(owner, steps)
		}
		x.keep(owner.Cell, steps, v)
	}
}

// markEdited notes that the part which a variable holds has been changed.
func (x *step) markEdited(place ir.Value, v value) {
	if use, ok := place.(*ir.Local); ok {
		v.Marks |= edited
		x.bind(use.Var, v)
	}
}

// keep stores v in a field of something that is not an API object.
func (x *step) keep(id cell, field access.Steps, v value) {
	if v.failed() {
		x.flags |= noticed | stored
	}
	if v.Kind == part || field == anyElement {
		x.escape(v)
	}
	x.setField(id, field, v)
}

// escape notes that v may be changed in ways that are not followed.
func (x *step) escape(v value) {
	if v.Kind != thing && v.Kind != part || v.is(detached) || kube.IsIdentityField(v.Path.Name()) || v.Path == resourceVersion {
		return
	}
	if o := x.object(v.Cell); o.Type.Class == objectClass || v.Kind == part {
		o.Escaped = true
		x.setObject(v.Cell, o)
	}
}

// replace runs *to = v.
func (x *step) replace(to, v value, class class) {
	switch {
	case to.Kind == part && !to.is(detached):
		x.storePart(to.Cell, to.Path, v, class)
	case to.Kind != thing:
	case x.isContent(v), v.Kind == thing && class == objectClass:
		x.overwrite(to.Cell, x.object(v.Cell))
	case x.object(to.Cell).Type.Class != objectClass:
		x.mutate(to, "")
	default:
		// Bytes from elsewhere are decoded over the object.
		o := x.object(to.Cell)
		if o.Escaped = true; v.born > o.readAt && v.Cell != 0 {
			o.Source, o.Version, o.readAt, o.Origin = v.Cell, v.Cell, v.born, given
		}
		x.setObject(to.Cell, o)
	}
}

// overwrite replaces the content of an object.
func (x *step) overwrite(id cell, next object) {
	if old := x.object(id); next.Origin == fetched && old.Origin != built {
		next.overwritten, _ = old.overwritten.Join(old.changes, firstChange)
	}
	x.setObject(id, next)
}

// isContent reports whether v is a whole object, also in another form: a map or bytes.
func (x *step) isContent(v value) bool {
	return v.Kind == part && v.Path == content || v.Kind == thing && x.object(v.Cell).Type.Class == objectClass
}

// fill gives a field of a new object its value.
func (x *step) fill(id cell, path access.Steps, v value) {
	o := x.object(id)
	if !x.storeMetadata(&o, path, v) {
		o.Escaped = true
	}
	x.setObject(id, o)
}

// storePart stores v in a part of an API object.
func (x *step) storePart(id cell, path access.Steps, v value, class class) {
	o := x.object(id)
	if !x.storeMetadata(&o, path, v) {
		x.change(&o, path, v, class)
	}
	x.setObject(id, o)
}

// storeMetadata handles the stores that give an object another identity,
// version or whole content, and reports whether it was one of them.
func (x *step) storeMetadata(o *object, path access.Steps, v value) bool {
	switch first, _ := path.Cut(); {
	case kube.IsBookkeeping(first.Name()):
	case first == resourceVersion:
		x.setVersion(o, v)
	case first == objectMeta:
		x.setMetadata(o, v)
	case first == name || first == namespace:
		if first == name {
			o.Key = x.identity(v)
		}
		o.Origin = built // it serves as a template for another object
	case path == content && x.isContent(v):
		*o = x.object(v.Cell)
	default:
		return false
	}
	return true
}

func (x *step) setVersion(o *object, v value) {
	version := x.identity(v)
	switch {
	case v.Kind == part && v.Path == objectMeta:
		version = v.Version
	case v.Kind == constant && v.Path == "", version == 0:
		if o.Version != noVersion && o.Origin != built {
			o.Swap, o.swappedAt = clearedVersion, x.syntax()
		}
		o.Version, o.Origin = noVersion, built
		return
	}
	if version != o.Version {
		o.Version, o.Swap, o.swappedAt = version, copiedVersion, x.syntax()
	}
}

func (x *step) setMetadata(o *object, v value) {
	o.Escaped = true
	switch {
	case v.Kind == part && v.Path == objectMeta:
		x.setVersion(o, v)
	case v.Kind == thing:
		if stored := x.field(v.Cell, name); stored.Kind != 0 {
			o.Key = x.identity(stored)
		}
		o.Version, o.Origin = noVersion, built
		if version := x.field(v.Cell, resourceVersion); version.Kind != 0 {
			x.setVersion(o, version)
		}
	}
}

// staleness tells whether v, which replaces a map or a list of o, is that same
// map or list as an earlier read of the same object had it.
func (x *step) staleness(o object, path access.Steps, v value) staleField {
	if v.Kind != part || v.Path != path || o.Origin != fetched || v.born >= o.readAt {
		return staleField{}
	}
	switch old := x.object(v.Cell); {
	case old.Origin == built || !o.isCopyOf(old):
	// What a caller gives may be desired state, unless it is treated as a read.
	case old.Origin == fetched || v.is(edited) || x.refused != nil && v.Version == x.refused.Version && x.refused.Swap == 0:
		return staleField{at: x.syntax(), source: old.Source}
	case x.isOuter(old.Source):
		return staleField{x.syntax(), old.Source, wasFetched}
	}
	return staleField{}
}

// change notes a change to a part of o, which is lost unless it is written.
func (x *step) change(o *object, path access.Steps, v value, class class) {
	if class == collectionClass && !path.Within(status) && o.staleField.at == nil {
		o.staleField = x.staleness(*o, path, v)
	}
	if v.Kind != part && !x.isOuter(v.Cell) {
		v = value{}
	}
	o.changes = o.changes.Set(x.paths.Of(collection(path)), change{x.syntax(), v, class})
	if o.Type.Class == objectClass && o.Origin != built {
		x.markUnsent(*o, x.syntax())
	}
}

// markUnsent records under o's name and type the change that awaits a write, or that none does.
func (x *step) markUnsent(o object, at ast.Node) {
	x.values = x.values.Set(x.key(slot{cell: o.Key, variable: -1}), value{Kind: thing, cause: at})
	if o.Type.Name != "" {
		x.values = x.values.Set(x.key(slot{variable: -1, field: access.Steps(o.Type.Name)}), value{Kind: thing, cause: at})
	}
}

func (x *step) unsent(o object) ast.Node {
	if mark := x.values.Get(x.key(slot{cell: o.Key, variable: -1})); mark.Kind != 0 {
		return mark.cause
	}
	return x.values.Get(x.key(slot{variable: -1, field: access.Steps(o.Type.Name)})).cause
}

// markSent notes that the changes of an object have been written.
func (x *step) markSent(id cell) {
	if o := x.object(id); o.isChanged() {
		o.Escaped, o.changes = true, dataflow.Map[change]{}
		x.setObject(id, o)
		x.markUnsent(o, nil)
	}
}

// mutate notes that something at the end of steps from v is changed.
func (x *step) mutate(v value, steps access.Steps) {
	if v.Kind != thing && v.Kind != part || v.is(detached) {
		return
	}
	if o := x.object(v.Cell); v.Kind == part || o.Type.Class == objectClass || x.isOuter(v.Cell) {
		x.change(&o, extend(v.Path, steps), value{}, otherClass)
		x.setObject(v.Cell, o)
	}
}
