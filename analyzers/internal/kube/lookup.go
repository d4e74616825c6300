package kube

import (
	"go/types"
	"path"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"weak"
)

// Lookup returns what is known about a function, a builtin or a package-level
// variable. The entry is never nil, and is shared: do not change it. Lookup is
// safe for concurrent use.
//
// A name such as Fatal or MustParse is taken at its word in any package, so
// prefer the body of a function whose code is read.
func Lookup(callee types.Object) *Entry {
	switch callee := callee.(type) {
	case *types.Func:
		if callee != nil {
			return cached(callee)
		}
	case *types.Builtin:
		return cached(callee)
	case *types.Var:
		if callee != nil && callee.Kind() == types.PackageVar {
			return cached(callee)
		}
	}
	return &unknown
}

var (
	unknown Entry
	// entries maps the address of an object to its *known. No entry refers to
	// a type, so the packages of a finished analysis can be collected.
	entries sync.Map
)

// known has a weak pointer, since another object may be given the address of a
// collected one. To make one for each lookup would cost more than all the rest.
type known[T any] struct {
	object weak.Pointer[T]
	entry  *Entry
}

func cached[T any, P interface {
	*T
	types.Object
}](callee P) *Entry {
	address := reflect.ValueOf(callee).Pointer()
	old, _ := entries.Load(address)
	if k, ok := old.(*known[T]); ok && k.object.Value() == callee {
		return k.entry
	}
	k := &known[T]{weak.Make((*T)(callee)), describe(callee)}
	if held, taken := entries.LoadOrStore(address, k); taken && (held != old || !entries.CompareAndSwap(address, old, k)) {
		return cached(callee) // another goroutine was first
	}
	runtime.AddCleanup((*T)(callee), func(k *known[T]) { entries.CompareAndDelete(address, k) }, k)
	return k.entry
}

func describe(callee types.Object) *Entry {
	e, pkgPath := new(Entry), builtinPath
	if callee.Pkg() != nil {
		pkgPath = callee.Pkg().Path()
	}
	fn, isFunc := callee.(*types.Func)
	if isFunc {
		e.fill(byShape(fn))
	}
	member := memberName(callee)
	for _, s := range sectionsOf(pkgPath) {
		for i := range s.rows {
			if r := &s.rows[i]; matches(r.members, member) {
				e.fill(&r.entry)
			}
		}
		if s.service != 0 && isFunc && callsService(fn) {
			e.fill(&Entry{Work: s.service})
		}
	}
	if callee.Pkg() != nil {
		e.applyConventions(callee)
	}
	return e
}

// fill sets the fields of e that are zero to those of from.
func (e *Entry) fill(from *Entry) {
	to, values := reflect.ValueOf(e).Elem(), reflect.ValueOf(from).Elem()
	for i := range to.NumField() {
		if value := values.Field(i); !value.IsZero() && to.Field(i).IsZero() {
			to.Field(i).Set(value)
		}
	}
}

// A section is the part of the table for packages that have the same members.
type section struct {
	// paths are separated by spaces. One that ends in /... is a whole tree, and
	// one without a major version stands for all.
	paths string
	// unpinned names what the rows describe and the tests do not build with: the
	// releases of another library, or "before v0.27" of a pinned one.
	unpinned string
	// service is the work of every method that [callsService].
	service Work
	rows    []row
}

// A row says something about the members of a package that it [matches].
type row struct {
	members string
	entry   Entry
}

// everything matches all functions, variables and methods.
const everything = "* *.*"

var table = slices.Concat(standardLibrary, apimachinery, clientGo, controllerRuntime, loggers, retriers, frameworks, otherLibraries)

var sectionsByPath = sync.OnceValue(func() map[string][]*section {
	index := map[string][]*section{}
	for i := range table {
		for p := range strings.FieldsSeq(table[i].paths) {
			index[p] = append(index[p], &table[i])
		}
	}
	return index
})

var majorVersion = regexp.MustCompile(`/v([2-9]|[1-9][0-9]+)(/|$)`)

// sectionsOf returns the sections about a package, the most specific first.
func sectionsOf(pkgPath string) []*section {
	index := sectionsByPath()
	sections := slices.Clone(index[pkgPath])
	if base := majorVersion.ReplaceAllString(pkgPath, "$2"); base != pkgPath {
		sections, pkgPath = append(sections, index[base]...), base
	}
	for ; pkgPath != "." && pkgPath != "/"; pkgPath = path.Dir(pkgPath) {
		sections = append(sections, index[pkgPath+"/..."]...)
	}
	return sections
}

// matches reports whether name fits one of the patterns, which are separated
// by spaces. A * stands for any text but the dot between a type and its method.
func matches(patterns, name string) bool {
	if !strings.Contains(patterns, "*") && !strings.Contains(patterns, name) {
		return false
	}
	for pattern := range strings.FieldsSeq(patterns) {
		if pattern[0] != '*' && !strings.HasPrefix(name, pattern[:1]) {
			continue
		}
		if pattern == name {
			return true
		}
		if strings.Contains(pattern, "*") && strings.Contains(pattern, ".") == strings.Contains(name, ".") {
			if ok, _ := path.Match(pattern, name); ok { // a test holds that the patterns are well formed
				return true
			}
		}
	}
	return false
}
