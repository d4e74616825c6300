package edit

import (
	"go/token"
	"slices"
)

// A Set holds fixes that can be applied together. The zero value is empty.
//
// It compares a new fix only with those that lie near it or declare the same
// name, so that thousands of fixes in a package cost no more each than a few.
type Set struct {
	Fixes []*Fix
	held  map[*Fix]bool
	near  map[neighbourhood][]*Fix
}

// A neighbourhood is a stretch of source text, or a declared name.
type neighbourhood struct {
	stretch  token.Pos
	declared declaration
}

// Add puts f in the set, unless it clashes with a fix that is there.
func (s *Set) Add(f *Fix) {
	if s.held[f] {
		return
	}
	places := f.neighbourhoods()
	for _, place := range places {
		if slices.ContainsFunc(s.near[place], f.Clashes) {
			return
		}
	}
	if s.held == nil {
		s.held, s.near = map[*Fix]bool{}, map[neighbourhood][]*Fix{}
	}
	s.Fixes, s.held[f] = append(s.Fixes, f), true
	for _, place := range places {
		if near := s.near[place]; len(near) == 0 || near[len(near)-1] != f {
			s.near[place] = append(near, f)
		}
	}
}

func (f *Fix) neighbourhoods() []neighbourhood {
	const stretch = 512 // bytes
	var places []neighbourhood
	for _, s := range f.spans() {
		for n := s.pos / stretch; n <= max(s.pos, s.end)/stretch; n++ {
			places = append(places, neighbourhood{stretch: n})
		}
	}
	for _, d := range f.declares {
		places = append(places, neighbourhood{declared: d})
	}
	return places
}
