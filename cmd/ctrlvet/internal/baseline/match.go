package baseline

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
)

// A Match is a baseline held against today's findings.
type Match struct {
	// Fresh are the findings that have a route without an entry, with those routes.
	Fresh []check.Finding
	// Kept are the entries that excuse something, as they would be written today.
	Kept Baseline
	// Stale are those that excuse nothing.
	Stale Baseline
	// Unseen are those whose findings the run did not look for. These may still
	// be there, and so the entries excuse no others.
	Unseen Baseline
}

// Match pairs each entry with at most one route. Looked tells whether the run
// looked where an entry's finding was.
func (b Baseline) Match(findings []check.Finding, looked func(Entry) bool) Match {
	var m Match
	var version1 Baseline
	for _, e := range b {
		switch {
		case !looked(e):
			m.Unseen = append(m.Unseen, e)
		case e.Cause == "":
			version1 = append(version1, e)
		default:
			m.Stale = append(m.Stale, e)
		}
	}
	routes := routesOf(findings)
	for _, key := range keys {
		m.Stale = pair(m.Stale, routes, key)
	}
	m.Stale = append(m.Stale, pairVersion1(version1, routes)...)

	left := make(map[*check.Finding][]check.Route)
	for _, r := range routes {
		if r.excused {
			m.Kept = append(m.Kept, r.entry)
		} else {
			left[r.finding] = append(left[r.finding], r.Route)
		}
	}
	for i, f := range findings {
		if routes := left[&findings[i]]; len(routes) > 0 {
			m.Fresh = append(m.Fresh, f.Only(routes))
		}
	}
	check.Sort(m.Fresh)
	return m
}

// keys say what an entry and a route must share, from the closest match to the loosest.
var keys = []func(Entry) Entry{
	func(e Entry) Entry { return e },
	func(e Entry) Entry { return Entry{Identity: e.Identity, Code: e.Code, Harm: e.Harm} },
	func(e Entry) Entry { return Entry{Identity: e.Identity, Code: e.Code} },
	func(e Entry) Entry { return Entry{Identity: e.Identity, Harm: e.Harm, Reaches: e.Reaches} },
	func(e Entry) Entry { return Entry{Identity: e.Identity} },
	// A caller was renamed, or the call has moved, and the finding is the same.
	func(e Entry) Entry {
		if e.Reaches != "" {
			e.Function, e.File, e.Code = "", "", ""
		}
		return e
	},
}

// pair excuses one route for each entry of the same key, and returns the other entries.
func pair(entries Baseline, routes []*route, key func(Entry) Entry) Baseline {
	waiting := make(map[Entry][]*route)
	for _, r := range routes {
		if !r.excused {
			waiting[key(r.entry)] = append(waiting[key(r.entry)], r)
		}
	}
	return slices.DeleteFunc(entries, func(e Entry) bool {
		queue := waiting[key(e)]
		if len(queue) > 0 {
			queue[0].excused, waiting[key(e)] = true, queue[1:]
		}
		return len(queue) > 0
	})
}
