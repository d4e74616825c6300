package effects

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// Overlap returns a path of the first list that overlaps one of the second.
func Overlap(these, those []access.Path) (access.Path, bool) {
	for _, p := range these {
		if slices.ContainsFunc(those, p.Overlaps) {
			return p, true
		}
	}
	return access.Path{}, false
}

// Since returns the position before which no code can name any of the places.
func Since(places []access.Path) (first token.Pos) {
	for i, p := range places {
		if p.Var == nil || p.Var.Kind() == types.PackageVar {
			return token.NoPos
		} else if i == 0 || p.Var.Pos() < first {
			first = p.Var.Pos()
		}
	}
	return first
}

// Metadata returns the field of an object's metadata that p is, such as Name, or "".
func Metadata(p access.Path) string {
	_, field, _ := strings.Cut(string(p.Steps.Definite()), string(access.Field("ObjectMeta"))+".")
	return field
}

// IsIdentity reports whether p is an object's name, namespace or UID, which all its versions share.
func IsIdentity(p access.Path) bool { return kube.IsIdentityField(Metadata(p)) }

// Describe names a path for a message.
func Describe(p access.Path) string {
	if p.Var == nil {
		return "shared memory"
	}
	fields, _, _ := strings.Cut(string(p.Steps.Definite().Plain()), string(access.Element))
	return "`" + p.Var.Name() + strings.ReplaceAll(fields, ".ObjectMeta.", ".") + "`"
}

func diesWith(p access.Path, scope []inspector.Cursor) bool {
	if p.Var == nil || p.Steps.Indirect() && (p.Var.Kind() == types.ParamVar || p.Var.Kind() == types.RecvVar) {
		return false
	}
	return slices.ContainsFunc(scope, func(c inspector.Cursor) bool { return c.Node().Pos() <= p.Var.Pos() && p.Var.Pos() < c.Node().End() })
}

// A location is an [access.Path] that may also start at a temporary variable.
type location struct {
	local  *ir.Var
	global *types.Var
	steps  access.Steps
}

// shared is the memory that the function has no name for.
var shared = location{steps: access.Beyond}

func (l location) then(steps access.Steps) location {
	l.steps = l.steps.Then(steps)
	return l
}

// A link says that what lies at some steps from a variable is a copy of the
// value at another location. If at is Beyond, any of it may be any part of that.
type link struct {
	at access.Steps
	to location
}

// A memory holds the links of each variable.
type memory struct {
	links map[*ir.Var][]link
}

func newMemory() *memory { return &memory{links: map[*ir.Var][]link{}} }

// names returns l with the other locations that may be the same memory.
func (m *memory) names(l location) []location { return m.newNames(l, map[location]bool{}) }

// newNames is names without those that are known, to which it adds the rest.
func (m *memory) newNames(l location, known map[location]bool) []location {
	if known[l] {
		return nil
	}
	known[l] = true
	all := []location{l}
	followed := map[*link]int{}
	for i := 0; i < len(all); i++ {
		links := m.links[all[i].local]
		for j := range links {
			next, ok := links[j].follow(all[i].steps)
			if !ok || known[next] || followed[&links[j]] > 1 {
				continue
			}
			// A second time round, as for node = node.Next, stands for all that follow.
			if followed[&links[j]]++; followed[&links[j]] > 1 {
				next = links[j].to.then(access.Beyond)
			}
			if !known[next] {
				known[next], all = true, append(all, next)
			}
		}
	}
	return all
}

// follow returns where the steps lead if they go through a pointer in the copy.
func (k link) follow(steps access.Steps) (location, bool) {
	at := k.at.Definite()
	switch {
	case steps.Within(at) && steps[len(at):].Indirect():
		if k.at.EndsIn(access.Beyond) {
			return k.to.then(access.Beyond), true
		}
		return k.to.then(steps[len(at):]), true
	case steps.EndsIn(access.Beyond) && at.Within(steps.Definite()):
		return k.to.then(access.Beyond), true
	}
	return location{}, false
}

// places returns the names of l that the source can spell.
func (m *memory) places(l location) []access.Path { return spelled(m.names(l)) }

func spelled(names []location) (places []access.Path) {
	for _, name := range names {
		switch {
		case name.local == nil:
			places = append(places, access.Path{Var: name.global, Steps: name.steps})
		case name.local.Obj != nil:
			places = append(places, access.Path{Var: name.local.Obj, Steps: name.steps})
		}
	}
	return places
}

// copy records that the value v is stored at a location.
func (m *memory) copy(to location, v ir.Value) {
	if !HasPointers(v.Type()) {
		return
	}
	for _, k := range linksOf(v) {
		m.link(to.then(k.at), k.to)
	}
}

func (m *memory) link(from, to location) {
	for _, name := range m.names(from) {
		m.add(name.local, link{name.steps, to})
	}
}

func (m *memory) add(v *ir.Var, k link) {
	if v != nil && !slices.Contains(m.links[v], k) {
		m.links[v] = append(m.links[v], k)
	}
}

// linksOf returns where the parts of a value come from.
func linksOf(v ir.Value) (links []link) {
	root, steps := ir.PathOf(v)
	inner := func(at access.Steps, part ir.Value) {
		if part == nil || !HasPointers(part.Type()) {
			return
		}
		for _, k := range linksOf(part) {
			switch steps {
			case "":
				k.at = at.Then(k.at)
			case access.Address:
				k.at = access.Pointee.Then(at).Then(k.at)
			default:
				k.at = access.Beyond
			}
			links = append(links, k)
		}
	}
	switch root := root.(type) {
	case *ir.Local:
		return []link{{"", location{local: root.Var, steps: steps}}}
	case *ir.Global:
		return []link{{"", location{global: root.Var, steps: steps}}}
	case *ir.Composite:
		for _, entry := range root.Entries {
			if entry.Field != nil {
				inner(access.Field(entry.Field.Name()), entry.Value)
			} else {
				inner(access.Element, entry.Value)
			}
		}
	case *ir.FuncValue:
		inner(access.Beyond, root.Recv)
	case *ir.Op:
		if root.Kind == ir.Unknown {
			return []link{{access.Beyond, shared}}
		}
		for _, arg := range root.Args {
			inner("", arg)
		}
	}
	return links
}

// locate returns the locations that the steps lead to from a value.
func locate(v ir.Value, steps access.Steps) (all []location) {
	for _, k := range linksOf(v) {
		if k.at == "" {
			all = append(all, k.to.then(steps))
		} else if l, ok := k.follow(steps); ok {
			all = append(all, l)
		}
	}
	return all
}

// HasPointers reports whether a copy of a value may share memory that somebody changes.
func HasPointers(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Kind() == types.Invalid
	case *types.Array:
		return HasPointers(u.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool { return HasPointers(f.Type()) })
	}
	return !kube.IsError(t) && !kube.IsContext(t)
}
