package edit

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"
)

// A Set holds fixes of which any may be applied together, since golangci-lint
// applies only those whose findings pass its filters. The zero value is empty.
//
// It compares a new fix only with those that lie near it or declare the same
// name, so that thousands of fixes in a package cost no more each than a few.
type Set struct {
	Fixes   []*Fix
	held    map[*Fix]bool
	near    map[neighbourhood][]*Fix
	imports map[*token.File]*importChanges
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
	if s.held == nil {
		s.held, s.near, s.imports = map[*Fix]bool{}, map[neighbourhood][]*Fix{}, map[*token.File]*importChanges{}
	}
	places := f.neighbourhoods()
	if len(places) == 0 || !slices.ContainsFunc(s.near[places[0]], f.equals) {
		clashes := func(place neighbourhood) bool { return slices.ContainsFunc(s.near[place], f.clashes) }
		if slices.ContainsFunc(places, clashes) || slices.ContainsFunc(f.imports, func(c importChange) bool { return s.importsOf(c.file).spoil(c) }) {
			return
		}
		for _, c := range f.imports {
			s.importsOf(c.file).add(c)
		}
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

// importChanges are those of the fixes in one file.
type importChanges struct {
	edits    []analysis.TextEdit // of one fix
	mixed    bool                // another fix has other edits
	reshapes bool
	lost     map[*ast.ImportSpec]int
	gained   map[*ast.ImportSpec]bool
	dropped  map[*ast.ImportSpec]bool
}

func (s *Set) importsOf(f *file) *importChanges {
	if s.imports[f.tok] == nil {
		s.imports[f.tok] = &importChanges{lost: map[*ast.ImportSpec]int{}, gained: map[*ast.ImportSpec]bool{}, dropped: map[*ast.ImportSpec]bool{}}
	}
	return s.imports[f.tok]
}

func (all *importChanges) mixWith(c importChange) bool {
	return all.mixed || all.edits != nil && c.edits != nil && !slices.EqualFunc(all.edits, c.edits, sameEdit)
}

// spoil reports whether, with c, some choice of fixes would leave an import unused, missing or doubled.
func (all *importChanges) spoil(c importChange) bool {
	for spec, n := range c.uses {
		drops := slices.Contains(c.drops, spec)
		orphans := n < 0 && !drops && all.lost[spec]-n >= c.file.usesOf(spec, c.file.uses())
		if all.dropped[spec] || drops && all.gained[spec] || orphans {
			return true
		}
	}
	return all.mixWith(c) && (all.reshapes || c.reshapes)
}

func (all *importChanges) add(c importChange) {
	all.mixed, all.reshapes = all.mixWith(c), all.reshapes || c.reshapes
	if all.edits == nil {
		all.edits = c.edits
	}
	for spec, n := range c.uses {
		all.lost[spec] -= min(n, 0)
		all.gained[spec] = all.gained[spec] || n > 0
		all.dropped[spec] = slices.Contains(c.drops, spec)
	}
}
