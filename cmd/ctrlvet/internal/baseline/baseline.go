// Package baseline records findings, so that a later run can fail on new ones only.
package baseline

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
)

// A Baseline has one entry for each route to each finding that it excuses, so
// that a new call of an old helper is new.
type Baseline []Entry

// An Entry is an identity, with hints that tell alike findings apart.
type Entry struct {
	Identity
	// Message stands in for the cause in an entry that comes from version 1.
	Message string `json:"message,omitempty"`
	// File, a base name, tells whether a run has looked for the finding.
	File string `json:"file"`
	// Code is a hash of the source line.
	Code string `json:"code"`
	// Harm is that of the last line of the chain, if that is another.
	Harm string `json:"harm,omitempty"`
	// Reaches is the function that must change, if that is another.
	Reaches string `json:"reaches,omitempty"`
}

func (e Entry) String() string {
	return fmt.Sprintf("%s: %s: %s", e.Package, cmp.Or(e.Function, e.File), cmp.Or(e.Message, e.Cause+" ("+e.Rule+")"))
}

// An Identity survives moved lines, a new wording, and new names for files,
// variables and helpers.
type Identity struct {
	Package  string `json:"package"`
	Function string `json:"function"`
	Rule     string `json:"rule"`
	Cause    string `json:"cause,omitempty"`
}

// Of returns the entries for the findings.
func Of(findings []check.Finding) Baseline {
	var b Baseline
	for _, r := range routesOf(findings) {
		b = append(b, r.entry)
	}
	return b
}

// A route is one of today's, with the entry that would record it.
type route struct {
	check.Route
	finding *check.Finding
	entry   Entry
	excused bool
}

func routesOf(findings []check.Finding) []*route {
	var routes []*route
	for i := range findings {
		f := &findings[i]
		for _, r := range f.Routes {
			routes = append(routes, &route{Route: r, finding: f, entry: entryOf(f, r)})
		}
	}
	return routes
}

func entryOf(f *check.Finding, r check.Route) Entry {
	e := Entry{Identity: Identity{r.Package, r.Function, f.Rule, r.Cause}, File: path.Base(r.File), Code: code(r.Site)}
	if n := len(r.Chain); n > 0 && code(r.Chain[n-1].Site) != e.Code {
		e.Harm = code(r.Chain[n-1].Site)
	}
	if f.Origin.Path != r.Path || f.Origin.Function != r.Function {
		e.Reaches = f.Origin.Function
	}
	return e
}

func code(s check.Site) string {
	sum := sha256.Sum256([]byte(strings.Join(strings.Fields(s.Line()), " ")))
	return fmt.Sprintf("%x", sum[:4])
}

// Fingerprints returns an identifier for each finding, made from its identity.
func Fingerprints(findings []check.Finding) []string {
	var prints []string
	seen := make(map[Identity]int)
	for _, f := range findings {
		id := Identity{f.Package, f.Function, f.Rule, f.Cause}
		seen[id]++
		sum := sha256.Sum256(fmt.Appendf(nil, "%q", id))
		prints = append(prints, fmt.Sprintf("%x:%d", sum[:16], seen[id]))
	}
	return prints
}
