package alias

import (
	"iter"
	"strings"
)

// A path leads from a value into the memory that it refers to. It is a
// sequence of steps, each ending in a dot: a field's name or one of the
// constants below. pod.Spec.Containers[i] is "*.Spec.Containers.[].".
type path string

const (
	pointee path = "*."  // follow a pointer
	element path = "[]." // enter a map, a slice or a channel; elements are not told apart
	address path = "&."  // take the address; only ever the last step
	beyond  path = "~."  // somewhere further on; ends a path that grew too long

	objectMeta path = "ObjectMeta."
)

// Paths are cut off so that walks over recursive data come to an end. A write
// past the cut is still found when the cached object begins before it.
const (
	maxIndirections = 6
	maxSteps        = 20
)

func field(name string) path { return path(name + ".") }

// parsePart converts the notation of kube.Mutation.
func parsePart(part string) path {
	if part == "" {
		return ""
	}
	return path(part + ".")
}

func (p path) steps() iter.Seq[path] {
	return func(yield func(path) bool) {
		for rest := p; rest != ""; {
			n := strings.IndexByte(string(rest), '.') + 1
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

func (p path) length() int { return strings.Count(string(p), ".") }

func (p path) within(prefix path) bool { return strings.HasPrefix(string(p), string(prefix)) }

func (p path) endsIn(step path) bool { return strings.HasSuffix(string(p), string(step)) }

// block returns p up to its last indirection, which names the allocation that
// p lies in. It is empty when p stays inside the value that it starts from.
func (p path) block() path {
	for i := len(p) - 2; i >= 0; i-- {
		if c := p[i]; c == '*' || c == ']' || c == '~' {
			return p[:i+2]
		}
	}
	return ""
}

func (p path) indirect() bool { return p.block() != "" }

func (p path) indirections() int {
	return strings.Count(string(p), "*") + strings.Count(string(p), "]")
}

// then returns p continued by q.
func (p path) then(q path) path {
	for step := range q.steps() {
		switch {
		case p.endsIn(beyond):
			return p
		case p.endsIn(address) && step == pointee:
			p = p[:len(p)-len(address)]
		case step == objectMeta && p.endsIn(objectMeta):
			// An accessor's path, applied to the ObjectMeta itself.
		case p.length() >= maxSteps, step.indirect() && p.exhausted(step):
			return p + beyond
		default:
			p += step
		}
	}
	return p
}

// exhausted reports whether one more indirection would be too many, or would
// follow a field that p has followed before.
func (p path) exhausted(step path) bool {
	if p.indirections() >= maxIndirections {
		return true
	}
	s := string(p)
	last := s[strings.LastIndexByte(strings.TrimSuffix(s, "."), '.')+1:]
	return last != "" && !path(last).indirect() && strings.Contains("."+s, "."+last+string(step))
}

// fields returns the names of the fields along p, as code would spell them.
func (p path) fields() []string {
	var names []string
	for step := range p.steps() {
		if !step.indirect() && step != address && (step != objectMeta || p.endsIn(objectMeta)) {
			names = append(names, string(step[:len(step)-1]))
		}
	}
	return names
}
