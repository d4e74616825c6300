// Package fix applies fixes in memory, checks the result, and only then writes it.
package fix

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/load"
)

// A Result is the outcome of fixing, not yet written.
type Result struct {
	Changes []Change
	// Left are the findings in the fixed code.
	Left []check.Finding
	// Warnings say which fixes were dropped.
	Warnings []string
	// Unfinished, if set, says what the user must run before the code builds again.
	Unfinished error
}

// A Filter picks, from all findings, those that the user cares about.
type Filter func([]check.Finding) []check.Finding

type fixer struct {
	code   check.Group
	filter Filter

	findings []check.Finding
	changes  map[string]Change
	// careful marks directories where fixes broke the code, and now go one by one.
	careful map[string]bool
	// tries bounds the attempts on each bug, in case a fix does not clear it.
	tries map[bug]int
	// waiting counts the alike findings that had no fix yet. Once only those are left, they get tries too.
	waiting map[bug]int
	// broken holds the fixes that broke the code.
	broken   map[attempt]bool
	warnings []string
}

// A bug identifies a finding from one round to the next. Alike findings share one.
type bug struct{ path, function, rule, cause string }

func bugOf(f check.Finding) bug { return bug{f.Origin.Path, f.Origin.Function, f.Rule, f.Cause} }

// An attempt tells the fixes of alike findings apart.
type attempt struct {
	bug
	line string
}

func attemptOf(f check.Finding) attempt { return attempt{bugOf(f), f.Origin.Line()} }

// Apply fixes the findings that pass the filter. It analyses the result and goes
// on until nothing is left to fix, since a fix may have had to wait for another.
func Apply(code check.Group, findings []check.Finding, filter Filter) (*Result, error) {
	x := &fixer{
		code: code, filter: filter,
		changes: make(map[string]Change), careful: make(map[string]bool),
		tries: make(map[bug]int), waiting: make(map[bug]int), broken: make(map[attempt]bool),
	}
	x.adopt(findings)
	// A round settles a finding or makes a directory careful. Only fixes that
	// keep raising new findings could use up this many.
	limit := 4 * len(findings)
	for round := 0; len(code.Unavailable()) == 0; round++ {
		batches := x.pick()
		if len(batches) == 0 {
			break
		}
		if round == limit {
			return nil, fmt.Errorf("internal failure: the fixes do not settle in %d rounds; nothing was written", limit)
		}
		if err := x.try(batches); err != nil {
			return nil, err
		}
	}
	return x.result(), nil
}

func (x *fixer) adopt(findings []check.Finding) {
	x.findings = findings
	alike, fixable := make(map[bug]int), make(map[bug]int)
	for _, f := range findings {
		if alike[bugOf(f)]++; f.Fixable() {
			fixable[bugOf(f)]++
		}
	}
	for b, n := range fixable {
		if waiting, known := x.waiting[b]; !known || alike[b] <= waiting {
			x.tries[b], x.waiting[b] = n, alike[b]-n
		}
	}
}

// A batch is the findings to fix in one directory in one round.
type batch []check.Finding

// pick takes all the offered fixes of a directory at once. Failing those, or
// where it has to be careful, it takes one.
func (x *fixer) pick() map[string]batch {
	batches := make(map[string]batch)
	for _, f := range x.filter(x.findings) {
		if dir := filepath.Dir(f.Origin.Path); f.Fixable() && !x.gaveUp(f) {
			batches[dir] = append(batches[dir], f)
		}
	}
	for dir, wanted := range batches {
		offered := slices.DeleteFunc(slices.Clone(wanted), func(f check.Finding) bool { return f.Fix.Status != check.Offered })
		if batches[dir] = offered; len(offered) == 0 || x.careful[dir] {
			batches[dir] = append(offered, wanted...)[:1]
		}
	}
	return batches
}

func (x *fixer) gaveUp(f check.Finding) bool { return x.tries[bugOf(f)] <= 0 || x.broken[attemptOf(f)] }

// try makes the batches' edits, and keeps them if the program still type-checks.
func (x *fixer) try(batches map[string]batch) error {
	edits := make(map[string][]analyzers.Edit)
	before, after := make(map[string][]byte), make(map[string][]byte)
	for _, b := range batches {
		for _, f := range b {
			for _, p := range f.Fix.Patches {
				before[p.Path], edits[p.Path] = p.Text.Bytes, append(edits[p.Path], p.Edits...)
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		text, err := analyzers.Apply(before[path], edits[path])
		if err != nil {
			return fmt.Errorf("internal failure in fixing %s: %w", path, err)
		}
		after[path] = text
	}
	findings, err := x.recheck(after, batches)
	if broken, ok := errors.AsType[*load.CodeError](err); ok {
		x.blame(batches, broken)
		_, err = x.recheck(before, nil)
		return err
	}
	if err != nil {
		return err
	}
	x.record(batches, after)
	x.adopt(findings)
	return nil
}

func (x *fixer) recheck(texts map[string][]byte, batches map[string]batch) ([]check.Finding, error) {
	if err := x.code.Edit(texts); err != nil {
		return nil, err
	}
	if len(x.code.Unavailable()) == 0 {
		return x.code.Recheck()
	}
	// The rules need every type, so the findings that had no fix are carried over.
	err := x.code.RecheckTypes()
	return carryOver(x.findings, batches, texts), err
}

func (x *fixer) record(batches map[string]batch, after map[string][]byte) {
	for _, b := range batches {
		for _, f := range b {
			x.tries[bugOf(f)]--
			for _, p := range f.Fix.Patches {
				change, ok := x.changes[p.Path]
				if !ok {
					change = Change{Path: p.Path, File: p.File, Old: p.Text.Bytes}
				}
				change.New = after[p.Path]
				x.changes[p.Path] = change
			}
		}
	}
}

// blame narrows down which fix broke the code, and gives it up once it is known.
func (x *fixer) blame(batches map[string]batch, broken *load.CodeError) {
	dirs := slices.Sorted(maps.Keys(batches))
	if slices.ContainsFunc(dirs, func(dir string) bool { return broken.In(dir) != nil }) {
		dirs = slices.DeleteFunc(dirs, func(dir string) bool { return broken.In(dir) == nil })
	}
	for _, dir := range dirs {
		x.careful[dir] = true
		if f := batches[dir][0]; len(batches[dir]) == 1 {
			x.broken[attemptOf(f)] = true
			x.warnings = append(x.warnings, fmt.Sprintf("%s: the fix %q in %s was not applied, as the result does not type-check:\n%v", f.File, f.Fix.Title, f.Function, cmp.Or(broken.In(dir), broken)))
		}
	}
}

func (x *fixer) result() *Result {
	r := &Result{Left: x.filter(x.findings), Warnings: x.warnings}
	for _, f := range r.Left {
		if f.Fixable() && x.gaveUp(f) {
			f.Fix.Status = check.Rejected
		}
	}
	for _, path := range slices.Sorted(maps.Keys(x.changes)) {
		r.Changes = append(r.Changes, x.changes[path])
	}
	unavailable := x.code.Unavailable()
	for _, path := range slices.Sorted(maps.Keys(unavailable)) {
		r.Unfinished = errors.Join(r.Unfinished, fmt.Errorf("a fix imports %s, so the code does not build until you run %q", path, unavailable[path]))
	}
	return r
}
