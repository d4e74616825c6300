package access

import (
	"iter"
	"strings"
)

// Steps lead from a value to something inside it, or to what it refers to.
// They are text, so that they can be compared, used as keys and kept in facts.
// For a pointer pod, pod.Spec.Containers[i].Name is "*.Spec.Containers[].Name".
type Steps string

// The steps that are not fields.
const (
	Pointee Steps = "*"
	Element Steps = "[]" // any element of a slice, an array, a map or a channel
	Address Steps = "&"  // only ever the last step
	Beyond  Steps = "~"  // anywhere further on; only ever the last step
)

// Field returns the step into a struct's field.
func Field(name string) Steps { return Steps("." + name) }

// Then returns s continued by rest.
func (s Steps) Then(rest Steps) Steps {
	switch {
	case s.EndsIn(Beyond):
		return s
	case s.EndsIn(Address) && rest.Within(Pointee):
		return s[:len(s)-1] + rest[1:]
	case s.EndsIn(Pointee) && rest == Address:
		return s[:len(s)-1]
	}
	return s + rest
}

// Cut returns the first step and the others.
func (s Steps) Cut() (first, rest Steps) {
	if s == "" {
		return "", ""
	}
	n := 1 + strings.IndexAny(string(s[1:]), starts)
	if n == 0 {
		n = len(s)
	}
	return s[:n], s[n:]
}

// starts are the bytes with which a step may start.
const starts = ".*[&~"

// All yields each step.
func (s Steps) All() iter.Seq[Steps] {
	return func(yield func(Steps) bool) {
		for step, rest := s.Cut(); step != "" && yield(step); {
			step, rest = rest.Cut()
		}
	}
}

// Last returns the last step and those before it.
func (s Steps) Last() (before, last Steps) {
	n := max(strings.LastIndexAny(string(s), starts), 0)
	return s[:n], s[n:]
}

// Within reports whether s begins with the steps of prefix.
func (s Steps) Within(prefix Steps) bool {
	rest, ok := strings.CutPrefix(string(s), string(prefix))
	return ok && (rest == "" || strings.IndexByte(starts, rest[0]) >= 0)
}

// EndsIn reports whether the last steps are those of suffix.
func (s Steps) EndsIn(suffix Steps) bool { return strings.HasSuffix(string(s), string(suffix)) }

// Name returns the name of a step's field, or "" if it is another kind of step.
func (s Steps) Name() string {
	if name, ok := strings.CutPrefix(string(s), "."); ok {
		return name
	}
	return ""
}

var pointerSteps = strings.NewReplacer(string(Pointee), "", string(Address), "")

// Plain leaves out the pointers, for those to whom a pointer and what it points to are one.
func (s Steps) Plain() Steps { return Steps(pointerSteps.Replace(string(s))) }

// Definite leaves out a last step that leads to no one place.
func (s Steps) Definite() Steps {
	if before, last := s.Last(); last == Beyond || last == Address {
		return before
	}
	return s
}

// Indirect reports whether s leads out of its variable, through a pointer, a slice or a map.
func (s Steps) Indirect() bool {
	for step := range s.All() {
		if step.Name() == "" && step != Address {
			return true
		}
	}
	return false
}
