package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/ignore"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/settings"
)

// found is what one rule has to report in one package.
type found struct {
	rule   string
	ran    bool
	groups []*group
	// matched holds the ignore comments that are in use.
	matched map[ignore.Excuse]bool

	pass  *analysis.Pass
	files *sources
	byBug map[Bug]*group
}

// A group is the findings that make one report.
type group struct {
	Bug
	// at, place and src say where it is reported.
	at     analysis.Range
	place  chain.Place
	src    *source
	routes []Route
	fix    *edit.Fix
	noFix  string
	// withheld says that the fix is unsafe, and not asked for.
	withheld bool
}

func (r Rule) find(pass *analysis.Pass) (_ any, err error) {
	defer callgraph.Catch(&err)
	s := settings.Of(pass)
	result := &found{
		rule: r.Name, ran: s.Covers(pass) && s.Enabled(r.Name), matched: map[ignore.Excuse]bool{},
		pass: pass, files: sourcesOf(pass), byBug: map[Bug]*group{},
	}
	if !result.ran {
		return result, nil
	}
	for _, f := range inOrder(pass, r.Find(pass)) {
		src := result.files.byTokens[pass.Fset.File(f.At.Pos())]
		switch {
		case src == nil:
			return nil, fmt.Errorf("%s reported outside package %s: %s", r.Name, pass.Pkg.Path(), f.Message)
		case f.Cause == "":
			return nil, fmt.Errorf("%s reported no cause: %s", r.Name, f.Message)
		case !src.generated && (r.InTests || !src.isTest()) && !s.Excludes(r.Name, src.name):
			result.add(f, src)
		}
	}
	if r.Exported != nil {
		for _, c := range r.Exported(pass) {
			result.excused(places(c))
		}
	}
	for _, g := range result.groups {
		// The route that starts where the report stands gives it its message.
		if i := slices.IndexFunc(g.routes, func(r Route) bool { return r.Place == g.Origin }); i > 0 {
			g.routes = slices.Concat(g.routes[i:i+1], g.routes[:i], g.routes[i+1:])
		}
	}
	slices.SortStableFunc(result.groups, func(a, b *group) int {
		return cmp.Or(strings.Compare(a.src.name, b.src.name), cmp.Compare(a.at.Pos(), b.at.Pos()))
	})
	return result, nil
}

// inOrder sorts findings by file and position. Positions alone would not do:
// drivers parse a package's files in any order.
func inOrder(pass *analysis.Pass, findings []Finding) []Finding {
	file := func(f Finding) string { return chain.PlaceOf(pass.Fset, f.At).File }
	name := func(f Finding) string { return cmp.Or(f.Subject, f.Message) }
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(strings.Compare(file(a), file(b)), cmp.Compare(a.At.Pos(), b.At.Pos()), strings.Compare(name(a), name(b)))
	})
	return findings
}

// add keeps a finding, unless a comment excuses it.
func (x *found) add(f Finding, src *source) {
	s := settings.Of(x.pass)
	at := chain.PlaceOf(x.pass.Fset, f.At)
	origin := cmp.Or(f.Origin, at)
	way := append([]chain.Place{at, origin}, places(f.Chain)...)
	ignored, nolint := x.excused(way)
	// Golangci-lint drops a finding under //nolint itself, and would otherwise call the comment unused.
	leftToDriver := s.Golangci && (nolint == at || x.files.canReport(nolint))
	bug := Bug{Origin: origin, Subject: f.Subject}
	if f.Subject == "" {
		bug.Cause, bug.Harm = f.Cause, way[len(way)-1]
	}
	switch home := x.files.byName[origin.File]; {
	case ignored:
		return
	case nolint != chain.Place{} && !leftToDriver:
		return
	case nolint != chain.Place{}:
		bug.Origin, f.Fix = nolint, nil
	case home != nil && home.generated || s.Excludes(x.rule, origin.File):
		bug.Origin, f.Fix = at, nil
	}
	x.join(bug, f, src)
}

// join adds a finding to the group of its bug.
func (x *found) join(bug Bug, f Finding, src *source) {
	at := chain.PlaceOf(x.pass.Fset, f.At)
	route := Route{
		Place: at, Function: src.function(f.At.Pos()), Cause: f.Cause,
		Message: tagged(f.Message, x.rule), Chain: f.Before.Then(f.Chain), pos: f.At.Pos(),
	}
	g := x.byBug[bug]
	for ; f.Subject == "" && g != nil && g.last().Place == at; g = x.byBug[bug] {
		if g.last().Message == route.Message {
			return
		}
		bug.Nth++
	}
	if g == nil {
		g = &group{Bug: bug, at: f.At, place: at, src: src}
		if x.files.canReport(bug.Origin) {
			g.src = x.files.byName[bug.Origin.File]
			g.at, g.place = g.src.rangeOf(bug.Origin), bug.Origin
		}
		x.byBug[bug], x.groups = g, append(x.groups, g)
	}
	g.routes = append(g.routes, route)
	switch {
	case g.fix != nil || f.Fix == nil:
	case x.outOfReach(f.Fix, g.src) != "":
		f.NoFix = x.outOfReach(f.Fix, g.src)
	case x.files.canReport(bug.Origin):
		g.fix, g.withheld = f.Fix, f.Fix.Check != "" && !settings.Of(x.pass).UnsafeFixes
	case src.cgo:
		f.NoFix = "the edits would land in cgo's copy of the file; make the change by hand"
	}
	g.noFix = cmp.Or(g.noFix, f.NoFix)
}

// outOfReach says why a fix must not edit the files that it does beside home, or "".
func (x *found) outOfReach(fix *edit.Fix, home *source) string {
	for _, src := range x.files.editedBy(fix) {
		switch s := settings.Of(x.pass); {
		case src == nil || src == home:
		case s.Golangci:
			return "golangci-lint cannot apply a fix to several files; run ctrlvet -fix"
		case s.Excludes(x.rule, src.name):
			return fmt.Sprintf("the fix would edit %s too, which the settings exclude; make the change by hand", filepath.Base(src.name))
		}
	}
	return ""
}

func (g *group) last() Route { return g.routes[len(g.routes)-1] }

// excused says whether an ignore comment covers one of the places, and which of
// them is the first under a //nolint. It notes the comments as used.
func (x *found) excused(way []chain.Place) (ignored bool, nolint chain.Place) {
	for _, p := range way {
		for _, e := range ignore.Of(x.pass).At(x.rule, p) {
			if e.Rule == "" {
				nolint = cmp.Or(nolint, p)
			} else {
				ignored, x.matched[e] = true, true
			}
		}
	}
	return ignored, nolint
}

func places(c chain.Chain) []chain.Place {
	list := make([]chain.Place, len(c))
	for i, step := range c {
		list[i] = step.Place
	}
	return list
}
