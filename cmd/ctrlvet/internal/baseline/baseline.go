// Package baseline records findings, so that a later run can fail on new ones only.
package baseline

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
)

// A Baseline has one entry for each finding that it excuses.
type Baseline []Entry

// An Entry identifies a finding by package, function, rule and message, which
// all survive moved lines and a renamed file.
type Entry struct {
	Package  string `json:"package"`
	Function string `json:"function"`
	Rule     string `json:"rule"`
	Message  string `json:"message"`
	// File, a base name, tells whether a run has looked for the finding.
	File string `json:"file"`
	// Code, a hash of the source line, tells which of several alike is the new one.
	Code string `json:"code"`
}

// Of returns the entries for the findings.
func Of(findings []check.Finding) Baseline {
	b := make(Baseline, len(findings))
	for i, f := range findings {
		code := sha256.Sum256([]byte(strings.Join(strings.Fields(f.Text.Line(f.Start.Line)), " ")))
		b[i] = Entry{f.Package, f.Function, f.Rule, f.Message, path.Base(f.File), fmt.Sprintf("%x", code[:4])}
	}
	return b
}

// Fingerprints returns an identifier for each finding that is as stable as its entry.
func Fingerprints(findings []check.Finding) []string {
	var prints []string
	seen := make(map[Entry]int)
	for _, e := range Of(findings) {
		id := e.identity()
		seen[id]++
		sum := sha256.Sum256(fmt.Appendf(nil, "%q", id))
		prints = append(prints, fmt.Sprintf("%x:%d", sum[:16], seen[id]))
	}
	return prints
}

func (e Entry) identity() Entry {
	e.File, e.Code = "", ""
	return e
}

// Match pairs each entry with at most one finding. It returns the findings
// that are new, and the entries that are left.
//
// Looked tells whether the run looked where an entry's finding was. If not, the
// finding may still be there, and so the entry excuses no other.
func (b Baseline) Match(findings []check.Finding, looked func(Entry) bool) (fresh []check.Finding, stale, unseen Baseline) {
	var open Baseline
	for _, e := range b {
		if looked(e) {
			open = append(open, e)
		} else {
			unseen = append(unseen, e)
		}
	}
	today, fresh := Of(findings), slices.Clone(findings)
	for _, key := range []func(Entry) Entry{
		func(e Entry) Entry { return e },
		func(e Entry) Entry { e.File = ""; return e },
		Entry.identity,
	} {
		var unpaired []int
		open, unpaired = pair(open, today, key)
		today, fresh = pick(today, unpaired), pick(fresh, unpaired)
	}
	return fresh, open, unseen
}

// pair matches entries with equal keys, one to one. It returns the old entries
// that are left, and the indexes of today's.
func pair(old, today Baseline, key func(Entry) Entry) (left Baseline, unpaired []int) {
	spare := make(map[Entry]int)
	for _, e := range old {
		spare[key(e)]++
	}
	for i, e := range today {
		if spare[key(e)] > 0 {
			spare[key(e)]--
		} else {
			unpaired = append(unpaired, i)
		}
	}
	for _, e := range old {
		if spare[key(e)] > 0 {
			spare[key(e)]--
			left = append(left, e)
		}
	}
	return left, unpaired
}

func pick[S ~[]E, E any](items S, indexes []int) S {
	var picked S
	for _, i := range indexes {
		picked = append(picked, items[i])
	}
	return picked
}
