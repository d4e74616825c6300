package alias

import (
	"go/constant"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A test is a question about a value.
type test uint8

const (
	isTrue test = iota + 1
	isNil
	isEmpty
	isKind  // it is an API object of the Go type that the fact names
	isPlain // it has a concrete type that is no API object
	isNew   // it is an object that has never been stored
	isEqual // it is the constant that the fact names
	isOther // it has failed an assertion to an interface that API objects have
)

// A fact is the answer to a test.
type fact struct {
	Test  test
	Kind  string
	Holds bool
}

func (f fact) contradicts(g fact) bool {
	if f.Test != g.Test {
		return f.Holds && g.Holds && min(f.Test, g.Test) == isKind && max(f.Test, g.Test) == isOther
	}
	if f.Kind == g.Kind {
		return f.Holds != g.Holds
	}
	return f.Holds && g.Holds
}

// A condition is a fact about the value that a place first held.
type condition struct {
	about *place
	fact
}

func (c condition) contradicts(d condition) bool {
	return c.about == d.about && c.fact.contradicts(d.fact)
}

// excludes reports whether c says that p refers to no shared memory. A store
// may hold anything, but an informer's holds API objects.
func (c condition) excludes(p *place) bool {
	if c.about != p || !c.Holds {
		return false
	}
	return c.Test == isNil || c.Test == isEmpty || (c.Test == isPlain || c.Test == isNew) && p.kind == cached && p.parent == nil
}

// possible reports whether r may be so, by the facts of s.
func (s *state) possible(r ref) bool {
	for _, c := range r.when {
		if s.facts.Get(c.about.id).contradicts(c.fact) {
			return false
		}
	}
	return !condition{r.place, s.facts.Get(r.id)}.excludes(r.place)
}

// narrow returns what is left of v if the fact holds of it.
func narrow(v *value, f fact) *value {
	return v.withRefs(v.refs().mapped(func(r ref) (ref, bool) {
		if !r.shared() || r.step == access.Beyond {
			return r, true
		}
		return r.with(condition{r.place, f})
	}))
}

// typed returns v as a value of the type t.
func typed(v *value, t types.Type) *value {
	switch {
	case !v.refs().anyShared() || types.IsInterface(t):
		return v
	case kube.IsTombstone(t) || kube.IsDeletedObject(t): // no earlier test was of the object inside
		return v.withRefs(v.refs().mapped(func(x ref) (ref, bool) {
			x.when = slices.DeleteFunc(slices.Clone(x.when), func(c condition) bool { return c.about == x.place && c.isFailedAssertion() })
			return x, true
		}))
	case kube.IsObject(t):
		return narrow(v, fact{isKind, kube.TypeName(t), true})
	}
	return narrow(v, fact{Test: isPlain, Holds: true})
}

func (f fact) isFailedAssertion() bool { return f.Test == isOther || f.Test == isKind && !f.Holds }

// lacksType notes that a variable has failed a type test, so that what is left uncopied here is no object:
//
//	if object, ok := item.(runtime.Object); ok { item = object.DeepCopyObject() }
func (r *run) lacksType(test *ir.Op) {
	root, steps := ir.PathOf(test.Args[0])
	use, ok := root.(*ir.Local)
	if !ok || steps != "" || !kube.IsObject(test.Tested) || !r.eval(use).refs().anyShared() {
		return
	}
	failed := fact{Test: isKind, Kind: kube.TypeName(test.Tested)}
	if _, generic := types.Unalias(test.Tested).(*types.TypeParam); generic || types.IsInterface(test.Tested) && r.pkg.Owns(gotype.Pkg(test.Tested)) {
		return
	} else if types.IsInterface(test.Tested) {
		failed = fact{Test: isOther, Holds: true}
	}
	r.store(r.locate(use), narrow(r.eval(use), failed))
}

// subject returns the one place that v stands for, or nil. Any element, or
// anything further on, is not one.
func (r *run) subject(v ir.Value) *place { return r.subjectAmong(v, r.possible) }

func (r *run) subjectAmong(v ir.Value, possible func(ref) bool) *place {
	if use, ok := v.(*ir.Local); ok && r.memory.Get(r.variable(use.Var).id) == nil {
		return r.variable(use.Var)
	}
	var only *place
	for _, ref := range r.read(v).refs() {
		if !possible(ref) {
			continue
		}
		if only != nil || ref.step == access.Element || ref.step == access.Beyond {
			return nil
		}
		only = ref.place
	}
	return only
}

// branch learns what an edge proves. It returns false if the edge cannot be taken.
func (r *run) branch(cond ir.Value, holds bool) bool {
	for test, holds := range ir.Implied(cond, holds) {
		if object := unstored(r.zero(test, holds)); object != nil && r.eval(object).refs().anyShared() {
			r.store(r.locate(object), narrow(r.eval(object), fact{Test: isNew, Holds: true}))
		}
		if is, ok := test.(*ir.Op); ok && is.Kind == ir.Is && !holds {
			r.lacksType(is)
		}
		r.answer(test, holds)
		x, f := r.tested(test, holds)
		if x == nil {
			continue
		}
		allocated := func(y ref) bool { return y.kind == own && y.parent == nil && !y.variable }
		p := r.subjectAmong(x, func(y ref) bool { return r.possible(y) && (f != fact{Test: isNil, Holds: true} || !allocated(y)) })
		switch {
		case p == nil, f.Test != isTrue && !p.shared() && !p.reports && (f.Holds || !kube.IsError(x.Type())):
		case !r.facts.Get(p.id).contradicts(f):
			if r.facts = r.facts.Set(p.id, f); r.isOption(p) && !slices.Contains(r.options, p) {
				r.options = append(r.options, p)
			}
		case test == cond && (p.shared() && gotype.Elem(x.Type()) != nil || isPrivate(x)):
			// Other facts may be about another item of the same list, or be out of date.
			return false
		}
	}
	if same, ok := cond.(*ir.Op); ok && same.Kind == ir.Equal && !holds {
		r.differs(same.Args[0], same.Args[1])
		r.differs(same.Args[1], same.Args[0])
	}
	return true
}

// isOption reports whether p is a parameter, or a field of a struct that is no API object and is passed as one.
func (r *run) isOption(p *place) bool {
	if p.kind != operand || p.index >= len(r.f.Source.Operands) {
		return false
	}
	return p.parent == nil || p.parent == p.block && (p.block.parent == nil || p.block.parent.parent == nil) && !r.types.isData(r.f.Operands[p.index].Type)
}

// spelled returns what the source spells out of an argument, or of one of its fields:
//
//	sync(pod, nil)     sync(pod, options{dryRun: true})
func (r *run) spelled(arg ir.Value, field string) fact {
	if field == "" {
		return r.constantFact(arg)
	}
	if address, ok := arg.(*ir.Addr); ok {
		arg = address.X
	}
	literal, ok := ir.Origin(arg).(*ir.Composite)
	if !ok {
		return fact{}
	}
	for _, entry := range literal.Entries {
		if entry.Field != nil && entry.Field.Name() == field {
			return r.constantFact(entry.Value)
		}
	}
	if left, _, _ := types.LookupFieldOrMethod(literal.Type(), true, r.pkg.Types, field); left != nil && isFlag(left.Type()) {
		return fact{Test: isTrue}
	}
	return fact{Test: isNil, Holds: true}
}

// isPrivate reports whether v is a flag that no other function can set.
func isPrivate(v ir.Value) bool {
	use, ok := v.(*ir.Local)
	return ok && isFlag(v.Type()) && !use.Var.Captured && !use.Var.Addressed
}

func isFlag(t types.Type) bool { return gotype.Is(t, types.IsBoolean) }

// tested returns a value, and what the outcome of a test proves about it.
func (r *run) tested(test ir.Value, holds bool) (ir.Value, fact) {
	present := fact{Test: isNil}
	switch test := test.(type) {
	case *ir.Local:
		if test.Var.Obj != nil {
			return test, fact{Test: isTrue, Holds: holds}
		}
		// apierrors.IsNotFound(err)
		if call, _ := ir.Result(test); call != nil && holds && len(call.Args) == 1 && kube.IsError(call.Args[0].Type()) {
			return call.Args[0], present
		}
	case *ir.Field:
		return test, fact{Test: isTrue, Holds: holds}
	case *ir.Op:
		if x := ir.NilTest(test); x != nil {
			return x, fact{Test: isNil, Holds: holds}
		}
		if x, empty := lengthTest(r.f, test); x != nil && empty == holds {
			return x, fact{Test: isEmpty, Holds: true}
		} else if x != nil {
			return x, present
		}
		if x := r.lookedUp(test, holds); x != nil {
			return x, present
		}
	}
	return nil, fact{}
}

// unstored returns the variable whose object lacks a part that every stored one has, or nil.
// The part may be nil.
//
//	pod.ResourceVersion     pod.GetUID()
func unstored(lacking ir.Value) ir.Value {
	root, steps := ir.PathOf(lacking)
	if getter, _ := ir.Result(root); getter != nil && kube.MarksStored(kube.Lookup(getter.Callee).Accessor.Field) {
		root, steps = ir.PathOf(getter.Operands[0])
		steps += access.Field(kube.Lookup(getter.Callee).Accessor.Field)
	}
	if use, ok := root.(*ir.Local); ok && kube.IsObject(use.Type()) && !gotype.IsStruct(use.Type()) {
		if fields := fieldsOf(steps); len(fields) == 1 && kube.MarksStored(fields[0]) {
			return use
		}
	}
	return nil
}

// zero returns the value that the outcome of a test shows to be zero, or nil:
//
//	x == ""     len(x) == 0     x.IsZero()
func (r *run) zero(test ir.Value, holds bool) ir.Value {
	if op, ok := test.(*ir.Op); ok {
		if x, empty := lengthTest(r.f, op); x != nil && empty == holds {
			return x
		} else if x == nil && op.Kind == ir.Equal && holds && isZero(r.f.Constant(op.Args[1])) {
			return op.Args[0]
		}
	}
	if call, _ := ir.Result(test); call != nil && holds && kube.TestsZero(call.Callee) {
		return call.Operands[0]
	}
	return nil
}

// lengthTest matches len(x) == 0, which says that x is empty, and 0 < len(x).
func lengthTest(f *ir.Func, test *ir.Op) (x ir.Value, empty bool) {
	if test.Kind != ir.Equal && test.Kind != ir.Less {
		return nil, false
	}
	length, zero := test.Args[0], test.Args[1]
	if test.Kind == ir.Less {
		length, zero = zero, length
	}
	if op, ok := length.(*ir.Op); ok && op.Kind == ir.Len && isZero(f.Constant(zero)) {
		return op.Args[0], test.Kind == ir.Equal
	}
	return nil, false
}

// lookedUp returns m if the outcome of a test shows that the map m has an entry:
//
//	_, ok := m["a"]
//	m["b"] == "true"
func (r *run) lookedUp(test *ir.Op, holds bool) ir.Value {
	switch test.Kind {
	case ir.Has:
		if holds {
			return test.Args[0]
		}
	case ir.Equal:
		entry, ok := ir.Origin(test.Args[0]).(*ir.Element)
		if c := r.f.Constant(test.Args[1]); ok && c != nil && isZero(c) != holds {
			return entry.X
		}
	}
	return nil
}

func isZero(c constant.Value) bool {
	return c != nil && (c.ExactString() == "0" || c.ExactString() == `""` || c.ExactString() == "false")
}

// differs notes that the variable x is not y:
//
//	if pod == cached { pod = cached.DeepCopy() }
func (r *run) differs(x, y ir.Value) {
	if v := r.eval(x); len(v.refs()) > 0 && v.refs().anyShared() {
		if use, ok := x.(*ir.Local); ok && use.Var.Def() == nil && !use.Var.Fixed() {
			other := r.subject(y)
			r.store(r.locate(x), v.withRefs(v.refs().filter(func(ref ref) bool { return ref.place != other })))
		}
	}
}

// assignFlag notes what a boolean or an error becomes. It stands for itself,
// unless it is a second name for a call's result.
func (r *run) assignFlag(to, from ir.Value) {
	use, isVariable := to.(*ir.Local)
	if !isVariable {
		if p := r.subject(to); p != nil {
			r.facts = r.facts.Set(p.id, fact{})
		}
		return
	}
	p := r.variable(use.Var)
	v := valueOf(ref{place: p})
	if source, ok := from.(*ir.Local); ok && source.Var.Obj == nil {
		v = r.read(source)
	}
	r.set(p, v)
	r.facts = r.facts.Set(p.id, r.constantFact(from))
}

func (r *run) constantFact(v ir.Value) fact {
	if c := r.f.Constant(v); c != nil && c.Kind() == constant.Bool {
		return fact{Test: isTrue, Holds: constant.BoolVal(c)}
	}
	if ir.IsNil(v) {
		return fact{Test: isNil, Holds: true}
	}
	if r.isFailure(v) {
		return fact{Test: isNil}
	}
	return fact{}
}

// isFailure reports whether v is a new error, a sentinel, or made from an error that is not nil.
func (r *run) isFailure(v ir.Value) bool {
	call, _ := ir.Result(v)
	if call == nil {
		_, sentinel := v.(*ir.Global)
		return sentinel && kube.IsError(v.Type())
	}
	return kube.Lookup(call.Callee).NewError || kube.IsError(v.Type()) && slices.ContainsFunc(call.Args, func(arg ir.Value) bool {
		if !kube.IsError(arg.Type()) {
			return false
		}
		p := r.subject(arg)
		return p != nil && r.facts.Get(p.id) == fact{Test: isNil}
	})
}
