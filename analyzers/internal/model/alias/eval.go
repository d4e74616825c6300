package alias

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// variable returns the place of v. One that a literal captures is its caller's,
// to whom the operand points.
func (r *run) variable(v *ir.Var) *place {
	return r.root(v, root{variable: true})
}

// eval returns the value of v, or nil if its type can share nothing with a cache.
func (r *run) eval(v ir.Value) *value {
	if v == nil || !r.types.mayRefer(v.Type()) {
		return nil
	}
	return r.read(v)
}

// read is eval for a value of any type.
func (r *run) read(v ir.Value) *value {
	switch v := v.(type) {
	case *ir.Local, *ir.Global, *ir.Deref:
		return r.orKept(v, r.load(r.locate(v)))
	case *ir.Field:
		if kube.IsTombstone(v.X.Type()) {
			return r.eval(v.X) // it stands for the object in it
		}
		if isPlace(v.X) {
			return r.orKept(v, r.load(r.locate(v)))
		}
		return r.field(r.eval(v.X), access.Field(v.Field.Name()))
	case *ir.Element:
		return r.element(v)
	case *ir.Addr:
		if made, ok := v.X.(*ir.Composite); ok {
			return r.allocate(v, access.Pointee, r.eval(made))
		}
		if r.types.isContainer(v.X.Type()) && r.kept[r.holder(v)] != nil {
			return r.read(v.X)
		}
		return valueOf(r.step(r.locate(v.X), access.Address)...)
	case *ir.Composite:
		return r.composite(v)
	case *ir.Op:
		return r.operation(v)
	}
	return nil
}

func isPlace(v ir.Value) bool {
	switch v := v.(type) {
	case *ir.Local, *ir.Global, *ir.Deref:
		return true
	case *ir.Field:
		return isPlace(v.X)
	}
	return false
}

// isArray reports whether t holds its elements in itself. The model takes such
// a value for any one of them.
func isArray(t types.Type) bool {
	_, ok := t.Underlying().(*types.Array)
	return ok
}

// locate returns the places that v may denote.
func (r *run) locate(v ir.Value) refs {
	switch v := v.(type) {
	case *ir.Local:
		return refs{{place: r.variable(v.Var)}}
	case *ir.Global:
		return refs{{place: r.root(v.Var, root{lasting: true})}}
	case *ir.Field:
		return r.step(r.locate(v.X), access.Field(v.Field.Name()))
	case *ir.Deref:
		return r.step(r.read(v.X).refs(), access.Pointee)
	case *ir.Element:
		if isArray(v.X.Type()) {
			return r.locate(v.X)
		}
		return r.step(r.eval(v.X).refs(), access.Element)
	}
	return nil
}

func (r *run) composite(v *ir.Composite) *value {
	var fields *value
	var elements []*value
	for _, entry := range v.Entries {
		part := r.eval(entry.Value)
		if entry.Field == nil || kube.IsTombstone(v.Type()) {
			elements = append(elements, part)
			continue
		}
		if r.keepInField(entry.Field, entry.Value, part); part != nil {
			fields = r.withField(fields, access.Field(entry.Field.Name()), part)
		}
	}
	switch {
	case isArray(v.Type()), kube.IsTombstone(v.Type()):
		return r.union(elements...)
	case gotype.IsStruct(v.Type()):
		return fields
	}
	return r.allocate(v, access.Element, r.union(elements...))
}

func (r *run) operation(v *ir.Op) *value {
	switch v.Kind {
	case ir.Convert:
		return r.eval(v.Args[0])
	case ir.Assert, ir.Narrow:
		return typed(r.eval(v.Args[0]), v.Type())
	case ir.Slice:
		whole := r.eval(v.Args[0])
		if isArray(v.Args[0].Type()) {
			return r.allocate(v, access.Element, whole)
		}
		if items := r.at(whole, access.Element); picks(v.Args[1]) && r.f.Constant(v.Args[1]) == nil && !whole.refs().anyShared() && mine(items) != items {
			return r.allocate(v, access.Element, mine(items))
		}
		high, capacity := v.Args[2], v.Args[3]
		return valueOf(whole.refs().mapped(func(x ref) (ref, bool) {
			x.short = x.shared() && capacity == nil && (x.short || high != nil)
			return x, capacity == nil || !isZero(r.f.Constant(capacity))
		})...)
	case ir.Append:
		return r.appended(v)
	}
	return nil
}

// appended returns the result of append. To append to the whole of another's
// slice changes nothing that its owner can see, and may well move it, so the
// result counts as new. To append to a shortened one overwrites what follows.
func (r *run) appended(v *ir.Op) *value {
	slice := r.eval(v.Args[0])
	short := slice.refs().filter(func(x ref) bool { return x.short })
	if len(short) > 0 && v.Syntax() != nil && len(v.Args) > 1 && !ir.IsNil(v.Args[1]) {
		r.write(r.step(short, access.Element), r.assignment(v.Syntax(), v.Args[0]))
	}
	var elements []*value
	if r.types.mayRefer(gotype.Elem(v.Type())) {
		for _, arg := range v.Args {
			elements = append(elements, r.at(r.eval(arg), access.Element))
		}
	}
	all := r.union(elements...)
	if all != nil { // what a new slice holds before it is filled is of no interest
		all = all.withRefs(all.refs().filter(func(x ref) bool { return x.shared() || x.step != access.Element || x.variable }))
	}
	return r.union(r.allocate(v, access.Element, all), valueOf(short...))
}

func (r *run) assign(instr *ir.Assign) {
	if t := instr.To.Type(); isFlag(t) || kube.IsError(t) {
		r.assignFlag(instr.To, instr.From)
	}
	container := containerOf(instr.To)
	writes := container != nil && r.types.isData(container.Type())
	refers := r.types.mayRefer(instr.To.Type())
	if !writes && !refers {
		return
	}
	v, to := r.eval(instr.From), r.locate(instr.To)
	if writes && to.anyShared() {
		r.write(to, r.assignment(instr.Syntax(), instr.To))
	}
	if !refers {
		return
	}
	r.keepAssigned(instr, v)
	if element, ok := instr.To.(*ir.Element); ok && (isArray(element.X.Type()) || isInsertion(instr)) {
		r.add(to, v)
	} else {
		r.store(to, v)
	}
}

// containerOf returns the pointer, slice or map through which a place is
// reached, or nil if it lies in a variable.
func containerOf(place ir.Value) ir.Value {
	switch place := place.(type) {
	case *ir.Field:
		return containerOf(place.X)
	case *ir.Deref:
		return place.X
	case *ir.Element:
		if isArray(place.X.Type()) {
			return containerOf(place.X)
		}
		return place.X
	}
	return nil
}

// literals returns the literals that v is, or is made of.
func literals(v ir.Value) (found []ir.Value) {
	if v == nil {
		return nil
	}
	if gotype.IsFunc(v.Type()) {
		v = ir.Origin(v)
	}
	for part := range ir.Parts(v) {
		if fn, ok := part.(*ir.FuncValue); ok && fn.Literal != nil && !slices.Contains(found, part) {
			found = append(found, part)
		}
	}
	return found
}

// syntaxOf returns the expression for v, or nil.
func syntaxOf(v ir.Value) ast.Expr {
	if v == nil {
		return nil
	}
	return v.Syntax()
}
