package baseline

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
)

// An entry of version 1 has a message in place of a cause, and stands where its
// finding was reported then. That line is still on the finding's route, so the
// line finds the finding. The message serves only as a bag of names, to choose
// among several.

// HasVersion1 reports whether an entry of version 1 lies in a function of one
// of the findings, which it may have stood for along with the one that it excuses.
func (b Baseline) HasVersion1(findings []check.Finding) bool {
	return slices.ContainsFunc(Of(findings), func(today Entry) bool {
		today.Cause = ""
		return slices.ContainsFunc(b, func(e Entry) bool { return e.Identity == today.Identity })
	})
}

// A fit says how a version 1 entry lies on a route. The lower is the closer.
type fit int

const (
	atStart    fit = iota // its line is where the route starts
	onTheWay              // its line is further on
	inFunction            // its line was edited since
	noFit
)

type candidate struct {
	entry  int
	route  *route
	fit    fit
	shared int // how many words the two have in common
}

// pairVersion1 excuses one finding for each entry, and returns the other entries.
func pairVersion1(entries Baseline, routes []*route) Baseline {
	used := make([]bool, len(entries))
	hasOwnEntry := func(r *route) bool {
		return slices.ContainsFunc(entries, func(e Entry) bool { return e.Rule == r.entry.Rule && e.Package == r.Package && fitOf(e, r) == atStart })
	}
	for _, c := range candidates(entries, routes) {
		if used[c.entry] || c.route.excused {
			continue
		}
		used[c.entry], c.route.excused = true, true
		// What was one finding may now have a route for each cause in its function, and from each caller.
		e := entries[c.entry]
		for _, other := range routes {
			if other.finding != c.route.finding || other.Package != c.route.Package {
				continue
			}
			covered := c.route.Function != e.Function || other.Function == e.Function || passes(other, e)
			other.excused = other.excused || other.Same(c.route.Site) || covered && !hasOwnEntry(other)
		}
	}
	var left Baseline
	for i, e := range entries {
		if !used[i] {
			left = append(left, e)
		}
	}
	return left
}

// candidates returns the pairs that fit, the best first.
func candidates(entries Baseline, routes []*route) []candidate {
	near := make(map[Identity][]*route)
	for _, r := range routes {
		id := Identity{Package: r.Package, Rule: r.entry.Rule}
		near[id] = append(near[id], r)
	}
	var list []candidate
	for i, e := range entries {
		for _, r := range near[Identity{Package: e.Package, Rule: e.Rule}] {
			if fit := fitOf(e, r); fit != noFit {
				list = append(list, candidate{i, r, fit, sharedWords(e.Message, r)})
			}
		}
	}
	slices.SortStableFunc(list, func(a, b candidate) int { return cmp.Or(cmp.Compare(a.fit, b.fit), b.shared-a.shared) })
	return list
}

func fitOf(e Entry, r *route) fit {
	origin := r.finding.Origin
	switch {
	case r.Function == e.Function && r.entry.Code == e.Code:
		return atStart
	case origin.Function == e.Function && code(origin) == e.Code, passes(r, e):
		return onTheWay
	case (r.Function == e.Function || origin.Function == e.Function) && namesCause(e.Message, r.entry.Cause):
		return inFunction
	}
	return noFit
}

// passes reports whether an entry's line is on a route, after its start.
func passes(r *route, e Entry) bool {
	return slices.ContainsFunc(r.Chain, func(s check.Step) bool {
		return !s.Same(r.Site) && path.Base(s.File) == e.File && code(s.Site) == e.Code
	})
}

// namesCause reports whether a message has the names that follow the kind in a
// cause, so that the entry of a fixed bug does not excuse a different one.
func namesCause(message, cause string) bool {
	_, names, _ := strings.Cut(cause, " ")
	return !slices.ContainsFunc(words(names), func(name string) bool { return !strings.Contains(message, name) })
}

func sharedWords(message string, r *route) int {
	today := words(r.Message + " " + r.entry.Cause)
	for _, step := range r.Chain {
		today = append(today, words(step.Name)...)
	}
	n := 0
	for _, w := range words(message) {
		if slices.Contains(today, w) {
			n++
		}
	}
	return n
}

var word = regexp.MustCompile(`[\pL\pN_]+`)

func words(text string) []string { return word.FindAllString(text, -1) }
