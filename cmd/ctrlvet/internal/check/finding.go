package check

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers"
)

// A Finding is a report that no longer needs the syntax tree.
type Finding struct {
	Rule string
	// Site is where it is shown. That is Origin, where it can be.
	Site
	// Origin is the code that must change.
	Origin Site
	// Bug is the same for the findings that several packages have of one bug.
	Bug analyzers.Bug
	// Cause, Message and Chain are those of the first route.
	Cause   string
	Message string
	Chain   []Step
	Routes  []Route
	// Fix is nil if the rule knows none, and NoFix may say why.
	Fix   *Fix
	NoFix string
}

// A Site is a stretch of source text.
type Site struct {
	// Path is absolute. File is relative to the working directory, with slashes.
	Path, File string
	Start, End Position
	// Package and Function, which is Name or Type.Method, enclose it. A step has neither.
	Package, Function string
	// Text is the content of the file that the positions refer to.
	Text *Text
}

// Line returns the source line on which the site starts.
func (s Site) Line() string { return s.Text.Line(s.Start.Line) }

// Same reports whether the sites start at one place.
func (s Site) Same(other Site) bool { return s.Path == other.Path && s.Start == other.Start }

// A Route is one way to a finding's bug.
type Route struct {
	Site
	Cause   string
	Message string
	Chain   []Step
}

// A Step is one link of a chain.
type Step struct {
	Name string
	Site
	// AfterGap says that steps are left out before this one.
	AfterGap bool
}

// Moved returns a copy of the finding in which move has replaced every site.
func (f Finding) Moved(move func(Site) Site) Finding {
	f.Site, f.Origin = move(f.Site), move(f.Origin)
	if f.Fix != nil {
		f.Fix = new(*f.Fix)
		f.Fix.Patches = slices.Clone(f.Fix.Patches)
		for i, p := range f.Fix.Patches {
			f.Fix.Patches[i].Site = move(p.Site)
		}
	}
	routes := slices.Clone(f.Routes)
	for i, r := range routes {
		routes[i].Site, routes[i].Chain = move(r.Site), slices.Clone(r.Chain)
		for j, step := range r.Chain {
			routes[i].Chain[j].Site = move(step.Site)
		}
	}
	return f.withRoutes(routes)
}

func (f Finding) withRoutes(routes []Route) Finding {
	f.Routes, f.Cause, f.Message, f.Chain = routes, routes[0].Cause, routes[0].Message, routes[0].Chain
	return f
}

// Only returns the finding with some of its routes. If that leaves any out, it
// is shown on the first, since that is then the code which is of interest.
func (f Finding) Only(routes []Route) Finding {
	if len(routes) < len(f.Routes) {
		f.Site = routes[0].Site
	}
	return f.withRoutes(routes)
}

// OtherRoutes returns one route for each place where some start, other than the finding's own.
func (f *Finding) OtherRoutes() []Route {
	others := slices.DeleteFunc(slices.Clone(f.Routes), func(r Route) bool { return r.Same(f.Site) })
	return slices.CompactFunc(others, func(a, b Route) bool { return a.Same(b.Site) })
}

// Join makes one finding of those that several packages have of one bug, and
// keeps to the files that the run reports on. Packages holds the package of each.
func Join(findings []Finding, packages map[string]string) []Finding {
	var joined []Finding
	for _, f := range merge(findings) {
		routes := slices.DeleteFunc(slices.Clone(f.Routes), func(r Route) bool { return packages[r.Path] == "" })
		switch f.Origin.Package = packages[f.Origin.Path]; {
		case f.Origin.Package != "":
			f.Site = f.Origin
		case len(routes) > 0:
			f = f.withRoutes(routes)
			f.Site, f.Fix = routes[0].Site, nil
		default:
			continue
		}
		joined = append(joined, f)
	}
	Sort(joined)
	return joined
}

func merge(findings []Finding) []Finding {
	type key struct {
		rule string
		bug  analyzers.Bug
	}
	Sort(findings)
	var joined []Finding
	index := make(map[key]int)
	for _, f := range findings {
		i, seen := index[key{f.Rule, f.Bug}]
		switch {
		case !seen:
			index[key{f.Rule, f.Bug}], joined = len(joined), append(joined, f)
		case f.Same(f.Origin): // only the origin's own package can have a fix
			joined[i] = f.withRoutes(slices.Concat(f.Routes, joined[i].Routes))
		default:
			joined[i].Routes = slices.Concat(joined[i].Routes, f.Routes)
		}
	}
	return joined
}

// A Fix removes a finding, by edits to the package of its origin.
type Fix struct {
	Title string
	// Check says what the user must check. It is empty for a safe fix.
	Check  string
	Status Status
	// Patches apply alone, or with those of any other offered fixes.
	Patches []Patch
}

// A Patch is a fix's edits to one file.
type Patch struct {
	// Site is the file's first line.
	Site
	Edits []analyzers.Edit
}

// A Status says whether -fix applies a fix, or why not.
type Status string

// The statuses, as JSON output spells them.
const (
	Offered     Status = "offered"
	NeedsUnsafe Status = "needs-unsafe-fixes"
	// Deferred is for a fix that clashes with another, and waits for the next round.
	Deferred     Status = "deferred"
	InDependency Status = "in-dependency"
	// Rejected is for a fix that was tried and did not work.
	Rejected Status = "rejected"
)

// Fixable reports whether -fix would try to fix the finding.
func (f *Finding) Fixable() bool {
	return f.Fix != nil && (f.Fix.Status == Offered || f.Fix.Status == Deferred)
}

// CountFixes returns how many of the findings have a fix with one of the statuses.
func CountFixes(findings []Finding, statuses ...Status) int {
	n := 0
	for _, f := range findings {
		if f.Fix != nil && slices.Contains(statuses, f.Fix.Status) {
			n++
		}
	}
	return n
}

// Relative returns path as seen from dir, with slashes.
func Relative(dir, path string) string {
	if short, err := filepath.Rel(dir, path); err == nil {
		path = short
	}
	return filepath.ToSlash(path)
}

// Sort puts findings in the order of their places.
func Sort(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(
			strings.Compare(a.File, b.File),
			cmp.Compare(a.Start.Line, b.Start.Line),
			cmp.Compare(a.Start.Column, b.Start.Column),
			strings.Compare(a.Rule, b.Rule),
			strings.Compare(a.Message, b.Message),
		)
	})
}
