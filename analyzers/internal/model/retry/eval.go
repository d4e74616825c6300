package retry

import (
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/sketch"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
)

func (r *run) evalAll(f *frame, s *state, nodes []*sketch.Node) []value {
	values := make([]value, len(nodes))
	for i, n := range nodes {
		values[i] = r.eval(f, s, n)
	}
	return values
}

// eval returns the value of an expression.
func (r *run) eval(f *frame, s *state, n *sketch.Node) value {
	switch n.Op {
	case sketch.Nil:
		return value{kind: none}
	case sketch.Bool:
		return truthValue(flow.TruthOf(n.Name != ""), 0)
	case sketch.Text:
		return value{kind: text, path: n.Name}
	case sketch.Number:
		v := r.fresh(f, s, n)
		if n.Is(sketch.Zero) {
			v.marks |= endless
		}
		return v
	case sketch.Load:
		return r.load(f, s, n)
	case sketch.Global:
		return r.global(s, n)
	case sketch.New:
		return r.literal(f, s, n)
	case sketch.Closure:
		return r.closure(f, s, n)
	}
	return r.combine(f, s, n, r.evalAll(f, s, n.Args))
}

// combine returns the value of an expression from those of its operands.
func (r *run) combine(f *frame, s *state, n *sketch.Node, args []value) value {
	var all marks
	for _, v := range args {
		all |= v.marks
		if v.stepped >= s.since && v.born < s.since {
			all |= counted
		}
	}
	switch n.Op {
	case sketch.Field, sketch.Part, sketch.Element:
		v := r.inside(f, s, n, args)
		if n.Sort == sketch.Error && s.has(stowed) && !v.failed() {
			// Copies and lists of results are not followed, so this may be where the error went.
			v = value{kind: failure, errs: noError | s.outcome, marks: murky}
		}
		return v
	case sketch.Copy:
		return r.copyOf(f, s, n, args[0])
	case sketch.Not:
		return truthValue(args[0].isTrue().Not(), all)
	case sketch.And:
		return truthValue(args[0].isTrue().And(args[1].isTrue()), all)
	case sketch.Or:
		return truthValue(args[0].isTrue().Or(args[1].isTrue()), all)
	case sketch.Equal:
		return equal(s, args[0], args[1], all)
	case sketch.Count:
		return r.count(f, s, n, args)
	case sketch.Resize:
		return r.resized(f, s, n, args)
	case sketch.Narrow:
		client := args[0]
		client.space = r.namespace(s, args[1])
		return client
	case sketch.Context:
		return r.context(f, s, n, args)
	case sketch.Patch:
		return r.patchOf(args, all)
	case sketch.Failure:
		return r.failure(f, s, n, args)
	case sketch.Mentions:
		return mentions(s, args[0])
	case sketch.Signal:
		if args[0].kind != none && !args[0].is(endless) || n.Sort == sketch.Error {
			all |= volatile
		}
	}
	if n.Is(sketch.Counted) && f.fn.Loops[n.Loop-1] == s.last {
		all |= counted
	}
	return r.compute(f, s, n, args, all)
}

// compute returns a value of which it is only known what went into it.
func (r *run) compute(f *frame, s *state, n *sketch.Node, args []value, all marks) value {
	s.look(args...)
	if old, ok := newestCollection(n, args); ok {
		return old
	}
	v := r.fresh(f, s, n)
	v.marks |= all & derived
	for _, arg := range args {
		v.stamp(arg)
		if arg.kind == failure && arg.errs&(conflict|flattened) != 0 {
			v.marks |= quoted
		}
	}
	if v.is(quoted) && (v.kind == truth || v.kind == failure) {
		v.marks |= murky
	}
	if v.kind == failure && v.is(murky) {
		v.errs |= conflict
	}
	return v
}

// newestCollection returns the map or list of an object that a new map or list
// is derived from.
func newestCollection(n *sketch.Node, args []value) (from value, ok bool) {
	if n.Sort != sketch.Collection {
		return value{}, false
	}
	for _, v := range args {
		if v.kind == part && (!ok || v.born > from.born) {
			from, ok = v, true
		}
	}
	from.path = strings.TrimSuffix(from.path, "[]")
	from.marks |= edited | detached
	return from, ok
}

func (r *run) global(s *state, n *sketch.Node) value {
	if v := r.field(s, 0, n.Name); v.kind != 0 {
		return v
	}
	if n.Sort == sketch.Error {
		return errorValue(unrelated)
	}
	v := r.unknown(cell{name: n.Name}, n, object{})
	v.marks |= outside
	return v
}

// inside returns a field or an element of args[0].
func (r *run) inside(f *frame, s *state, n *sketch.Node, args []value) value {
	x, name, index := args[0], n.Name, 0
	if n.Op == sketch.Element {
		name = "[]"
		if len(args) > 1 {
			index = r.identity(s, args[1])
		}
	}
	switch {
	case n.Op == sketch.Element && (x.kind == failure || x.kind == closure):
		return x
	case x.kind == failure:
		return r.status(f, s, n, x, name)
	case x.kind != thing && x.kind != part:
		return r.fresh(f, s, n)
	case n.Sort != sketch.Object && (x.kind == part || n.Op == sketch.Part):
		return r.partOf(s, x, name)
	}
	if stored := r.field(s, x.cell, name); stored.kind != 0 && x.kind == thing {
		return stored
	}
	if n.Sort == sketch.Error && r.object(s, x.cell).origin == built {
		return errorValue(noError)
	}
	return r.child(s, x, name, index, n)
}

func (r *run) partOf(s *state, x value, name string) value {
	o := r.object(s, x.cell)
	if x.kind == thing {
		x = value{kind: part, cell: x.cell, version: o.version, born: o.readAt}
	}
	x.path = extend(x.path, name)
	x.marks &^= edited
	if o.touched&r.bit(x.path) != 0 {
		x.marks |= edited
	}
	return x
}

// extend adds a step to a path. Metadata fields are named without ObjectMeta,
// as their accessors name them.
func extend(path, name string) string {
	switch {
	case name == "*":
		return path
	case path == "" || path == "ObjectMeta":
		return name
	case name == "[]":
		return strings.TrimSuffix(path, name) + name
	case strings.Count(path, ".") > 8: // a walk down a recursive type
		return path
	}
	return path + "." + name
}

func (r *run) literal(f *frame, s *state, n *sketch.Node) value {
	v := r.unknown(cell{frame: f.id, node: n, born: s.epoch}, &sketch.Node{}, object{})
	v.marks |= present
	if n.Is(sketch.Locked) {
		v.marks |= locked
	}
	if n.Is(sketch.Filled) && n.Sort != sketch.Object {
		v.marks |= edited
	}
	s.objects = s.objects.Set(v.cell, object{version: noVersion, origin: built, readAt: s.epoch, key: v.cell, typ: n.Type})
	for _, init := range n.Args {
		x := r.eval(f, s, init.Args[0])
		if n.Sort != sketch.Object {
			v.stamp(x)
		}
		switch {
		case n.Sort == sketch.Collection && x.failed():
			return x
		case n.Is(sketch.Opaque) && (x.failed() || x.is(quoted)):
			s.look(x)
			return flatten(n, x)
		case n.Sort == sketch.Object && init.Args[0].Sort != sketch.Object:
			r.storePart(s, n, v.cell, init.Name, x, init.Args[0].Sort)
		default:
			r.keep(s, v.cell, init.Name, x)
		}
	}
	return v
}

func (r *run) closure(f *frame, s *state, n *sketch.Node) value {
	v := value{kind: closure, cell: f.env, born: s.epoch}
	if len(n.Targets) == 1 {
		v.fn = r.program.Func(n.Targets[0])
	}
	switch {
	case len(n.Args) > 0:
		v.cell = r.fresh(f, s, n).cell
		r.setField(s, v.cell, "receiver", r.eval(f, s, n.Args[0]))
	case v.fn != nil && s.scenario == nil:
		r.remember(v, *s)
	}
	return v
}

func (r *run) copyOf(f *frame, s *state, n *sketch.Node, x value) value {
	if x.kind == part {
		x.marks |= detached
	}
	if x.kind != thing {
		return x
	}
	if _, isObject := r.initial[x.cell]; !isObject && n.Sort != sketch.Object && s.objects.Get(x.cell).typ == "" {
		return x
	}
	v := r.unknown(cell{frame: f.id, node: n, born: s.epoch}, &sketch.Node{Sort: sketch.Object}, object{})
	o := r.object(s, x.cell)
	s.objects = s.objects.Set(v.cell, o)
	v.born, v.marks = o.readAt, x.marks&present
	return v
}

func (r *run) count(f *frame, s *state, n *sketch.Node, args []value) value {
	v := r.fresh(f, s, n)
	if args[0].kind == thing {
		v.cell = args[0].cell
	}
	for _, x := range args {
		if x.kind == part {
			return r.fresh(f, s, n) // the object's numbers count nothing
		}
		if x.kind == thing {
			v.born = min(v.born, x.born)
		}
		v.marks |= x.marks & derived
	}
	v.stepped = s.epoch
	switch old := args[0]; {
	case old.stepped == s.epoch && (n.Is(sketch.Up) && old.is(lowered) || n.Is(sketch.Down) && old.is(raised)):
		v.stepped = 0 // the attempt is given back
	case old.stepped == s.epoch:
	case n.Is(sketch.Up):
		v.marks |= raised
	case n.Is(sketch.Down):
		v.marks |= lowered
	}
	return v
}

func (r *run) resized(f *frame, s *state, n *sketch.Node, args []value) value {
	if len(args) == 1 && args[0].kind == part {
		return args[0]
	}
	v, ok := newestCollection(n, args)
	if !ok {
		v = r.count(f, s, n, args[:1])
	}
	for _, x := range args {
		if x.failed() {
			v = x
		}
		r.escape(s, x)
	}
	if v.kind != part { // the length of a list can count attempts
		v.born, v.stepped = args[0].born, s.epoch
	}
	return v
}

func (r *run) context(f *frame, s *state, n *sketch.Node, args []value) value {
	if len(args) > 0 && args[0].is(deadline) {
		return args[0]
	}
	v := r.fresh(f, s, n)
	v.marks = deadline
	if n.Is(sketch.Endless) {
		v.marks = endless
	}
	return v
}

func (r *run) patchOf(args []value, all marks) value {
	v := value{kind: patch, marks: all & locked}
	if len(args) > 0 {
		v.cell, v.born = args[0].cell, args[0].born
		v.marks |= present
	}
	return v
}
