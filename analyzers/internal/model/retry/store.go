package retry

import (
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/sketch"
)

// assign runs an Assign step.
func (r *run) assign(f *frame, s *state, step *sketch.Node) {
	to, from := step.Args[0], step.Args[1]
	v := r.eval(f, s, from)
	switch to.Op {
	case sketch.Load:
		if to.Is(sketch.Shared) && f.fn.ID != f.fn.Decl {
			s.look(v) // the enclosing function may look at it later
		}
		r.bind(f, s, to, v)
	case sketch.Global:
		r.keep(s, 0, to.Name, v)
	case sketch.Whole:
		r.replace(s, step, r.eval(f, s, to.Args[0]), v, from.Sort)
	case sketch.Field, sketch.Part, sketch.Element:
		r.storeInside(f, s, step, v)
	}
}

func (r *run) storeInside(f *frame, s *state, step *sketch.Node, v value) {
	to := step.Args[0]
	x, name := r.eval(f, s, to.Args[0]), to.Name
	if to.Op == sketch.Element {
		name = "[]"
	}
	switch {
	case x.kind == part:
		r.editInPlace(f, s, to.Args[0], x)
		if !x.is(detached) {
			r.storePart(s, step, x.cell, extend(x.path, name), v, to.Sort)
		}
	case x.kind != thing:
	case to.Op == sketch.Part:
		r.storePart(s, step, x.cell, name, v, to.Sort)
	case to.Op == sketch.Element && v.kind == part && strings.HasSuffix(v.path, "[]"):
		// A map that is filled entry by entry from an object's map.
		v.path, v.marks = strings.TrimSuffix(v.path, "[]"), v.marks|detached
		r.editInPlace(f, s, to.Args[0], v)
	default:
		r.escape(s, x)
		r.keep(s, x.cell, name, v)
	}
}

// editInPlace notes that the part which the variable n holds has been changed.
func (r *run) editInPlace(f *frame, s *state, n *sketch.Node, v value) {
	if n.Op == sketch.Load {
		v.marks |= edited
		r.bind(f, s, n, v)
	}
}

// keep stores v in a field of something that is not an API object.
func (r *run) keep(s *state, id int, name string, v value) {
	if v.failed() {
		s.flags |= noticed | stowed
	}
	r.escape(s, v)
	r.setField(s, id, name, v)
}

// escape notes that v may be changed in ways that are not followed.
func (r *run) escape(s *state, v value) {
	if v.kind != thing && v.kind != part || v.is(detached) || v.path == "Name" || v.path == "Namespace" {
		return
	}
	if o := s.objects.Get(v.cell); o.version != 0 {
		o.changed = true
		s.objects = s.objects.Set(v.cell, o)
	}
}

// replace runs *to = v.
func (r *run) replace(s *state, step *sketch.Node, to, v value, sort sketch.Sort) {
	switch {
	case to.kind == part && !to.is(detached):
		r.storePart(s, step, to.cell, to.path, v, sort)
	case to.kind != thing:
	case r.isContent(s, v), v.kind == thing && sort == sketch.Object:
		s.objects = s.objects.Set(to.cell, r.object(s, v.cell))
	default:
		// Bytes from elsewhere are decoded over the object.
		o := r.object(s, to.cell)
		if o.changed = true; v.born > o.readAt && v.cell != 0 {
			o.version, o.readAt, o.origin = v.cell, v.born, given
		}
		s.objects = s.objects.Set(to.cell, o)
	}
}

// isContent reports whether v is a whole object in another form: a map or bytes.
func (r *run) isContent(s *state, v value) bool {
	return v.kind == part && v.path == "Object" || v.kind == thing && s.objects.Get(v.cell).version > 0
}

// storePart stores v in a part of an API object.
func (r *run) storePart(s *state, step *sketch.Node, id int, path string, v value, sort sketch.Sort) {
	o := r.object(s, id)
	switch first, _, _ := strings.Cut(path, "."); first {
	case "TypeMeta", "Kind", "APIVersion", "GroupVersionKind", "ObjectKind", "ManagedFields", "UID":
	case "ResourceVersion":
		r.setVersion(s, step, &o, v)
	case "ObjectMeta":
		r.setMetadata(s, step, &o, v)
	case "Name", "Namespace":
		if first == "Name" {
			o.key = r.identity(s, v)
		}
		o.origin = built // it serves as a template for another object
	default:
		if path == "Object" && r.isContent(s, v) {
			o = r.object(s, v.cell)
			break
		}
		if sort == sketch.Collection && first != "Status" && r.isOutdated(s, o, path, v) {
			o.spoiled = step
		}
		r.change(s, step, &o, path, v)
	}
	s.objects = s.objects.Set(id, o)
}

func (r *run) setVersion(s *state, step *sketch.Node, o *object, v value) {
	version := r.identity(s, v)
	switch {
	case v.kind == part && (v.path == "ResourceVersion" || v.path == "ObjectMeta"):
		version = v.version
	case v.kind == text && v.path == "", version == 0:
		if o.version != noVersion && o.origin != built {
			o.cleared = step
		}
		o.version, o.origin = noVersion, built
		return
	}
	if version != o.version {
		o.version, o.lent = version, step
	}
}

func (r *run) setMetadata(s *state, step *sketch.Node, o *object, v value) {
	o.changed = true
	switch {
	case v.kind == part && v.path == "ObjectMeta":
		r.setVersion(s, step, o, v)
	case v.kind == thing:
		if name := r.field(s, v.cell, "Name"); name.kind != 0 {
			o.key = r.identity(s, name)
		}
		o.version, o.origin = noVersion, built
		if version := r.field(s, v.cell, "ResourceVersion"); version.kind != 0 {
			r.setVersion(s, step, o, version)
		}
	}
}

// isOutdated reports whether v, which replaces a map or a list of o, is that
// same map or list as an earlier read of the same object had it.
func (r *run) isOutdated(s *state, o object, path string, v value) bool {
	if v.kind != part || v.path != path || o.origin != read || v.born >= o.readAt {
		return false
	}
	old := r.object(s, v.cell)
	if old.key != o.key || old.origin == built || !sameClient(old, o) || !sameNamespace(old, o) {
		return false
	}
	// What a caller gives may be desired state, unless it is treated as a read.
	return old.origin == read || v.is(edited) || v.version == s.refused.version && s.refused.lent == nil
}

// sameClient is false when two objects may be copies in different clusters.
func sameClient(a, b object) bool { return a.client == 0 || b.client == 0 || a.client == b.client }

// sameNamespace is false when one object may be a copy of the other in another namespace.
func sameNamespace(a, b object) bool { return a.space == 0 || b.space == 0 || a.space == b.space }

// change notes a change to a part of o, which is lost unless it is written.
func (r *run) change(s *state, step *sketch.Node, o *object, path string, v value) {
	o.changed = true
	if step.Op == sketch.New {
		return
	}
	path = strings.TrimSuffix(path, "[]")
	o.touched |= r.bit(path)
	if v.kind != part && isOwnContent(path) {
		o.touched |= r.bit(contentEdited)
	}
	r.markUnsent(s, *o, value{kind: thing, cause: step})
}

// contentEdited is a path in object.touched that stands for any edit by which
// code treats an object as read from the cluster, not as desired state.
const contentEdited = "*"

func isOwnContent(path string) bool {
	return path == "Finalizers" || strings.HasPrefix(path, "Spec.") || path == "Data"
}

// markUnsent records under o's name and type the change that awaits a write.
func (r *run) markUnsent(s *state, o object, change value) {
	r.setField(s, o.key, "unsent", change)
	if o.typ != "" {
		r.setField(s, 0, "unsent "+o.typ, change)
	}
}

func (r *run) unsent(s *state, o object) value {
	if change := r.field(s, o.key, "unsent"); change.kind != 0 {
		return change
	}
	return r.field(s, 0, "unsent "+o.typ)
}

// mutate runs a Change step, or notes that a call changes its operand.
func (r *run) mutate(s *state, step *sketch.Node, v value, where string) {
	if v.kind != thing && v.kind != part || v.is(detached) {
		return
	}
	path := v.path
	for name := range strings.SplitSeq(where, ".") {
		path = extend(path, name)
	}
	o := r.object(s, v.cell)
	r.change(s, step, &o, path, value{})
	s.objects = s.objects.Set(v.cell, o)
}
