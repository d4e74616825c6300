// Package fix applies fixes in memory, checks the result, and only then writes it.
package fix

import (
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
	// Warnings say which fixes were dropped, and what the user must run next.
	Warnings []string
}

// A Filter picks, from all findings, those that the user cares about.
type Filter func([]check.Finding) []check.Finding

type fixer struct {
	program *load.Program
	checker *check.Checker
	filter  Filter

	findings []check.Finding
	changes  map[string]Change
	// careful marks directories where fixes broke the code, and now go one by one.
	careful map[string]bool
	// tries bounds the attempts on each fault, in case a fix does not clear it.
	tries    map[fault]int
	warnings []string
}

// A fault identifies a finding from one round to the next.
type fault struct{ path, function, message string }

func faultOf(f check.Finding) fault { return fault{f.Path, f.Function, f.Message} }

// Apply fixes the findings that pass the filter. It analyses the result and goes
// on until nothing is left to fix, since a fix may have had to wait for another.
func Apply(program *load.Program, checker *check.Checker, findings []check.Finding, filter Filter) (*Result, error) {
	x := &fixer{
		program: program, checker: checker, filter: filter,
		changes: make(map[string]Change), careful: make(map[string]bool), tries: make(map[fault]int),
	}
	x.adopt(findings)
	// A round settles a finding or makes a directory careful. Only fixes that
	// keep raising new findings could use up this many.
	limit := 4 * len(findings)
	for round := 0; len(program.Unavailable()) == 0; round++ {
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
	fresh := make(map[fault]int)
	for _, f := range findings {
		if _, known := x.tries[faultOf(f)]; !known && f.Fixable() {
			fresh[faultOf(f)]++
		}
	}
	maps.Copy(x.tries, fresh)
}

// A batch is the fixes to make in one directory in one round.
type batch struct {
	findings []check.Finding
	// alone is set for a single fix that is made without the others on offer.
	alone bool
}

// pick takes every offered fix of a directory at once. If some are not wanted,
// it takes one fix, as their import edits are right only for the whole set.
func (x *fixer) pick() map[string]batch {
	offered := make(map[string]int)
	for _, f := range x.findings {
		if isOffered(f) {
			offered[filepath.Dir(f.Path)]++
		}
	}
	wanted := make(map[string][]check.Finding)
	for _, f := range x.filter(x.findings) {
		if f.Fixable() && x.tries[faultOf(f)] > 0 {
			wanted[filepath.Dir(f.Path)] = append(wanted[filepath.Dir(f.Path)], f)
		}
	}
	batches := make(map[string]batch)
	for dir, findings := range wanted {
		together := slices.DeleteFunc(slices.Clone(findings), func(f check.Finding) bool { return !isOffered(f) })
		switch {
		case len(together) == 0:
			batches[dir] = batch{findings[:1], true}
		case len(together) < offered[dir] || x.careful[dir]:
			batches[dir] = batch{together[:1], true}
		default:
			batches[dir] = batch{together, false}
		}
	}
	return batches
}

func isOffered(f check.Finding) bool { return f.Fix != nil && f.Fix.Status == check.Offered }

// try makes the batches' edits, and keeps them if the program still type-checks.
func (x *fixer) try(batches map[string]batch) error {
	edits := make(map[string][]analyzers.Edit)
	before, after := make(map[string][]byte), make(map[string][]byte)
	for _, b := range batches {
		for _, f := range b.findings {
			before[f.Path] = f.Text.Bytes
			if b.alone {
				edits[f.Path] = f.Fix.Alone
			} else {
				edits[f.Path] = append(edits[f.Path], f.Fix.Together...)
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
	if err := x.program.Edit(texts); err != nil {
		return nil, err
	}
	if len(x.program.Unavailable()) == 0 {
		return x.checker.Run()
	}
	// The rules need every type, so the findings that had no fix are carried over.
	err := x.program.Check(typesOnly)
	return carryOver(x.findings, batches, texts), err
}

func (x *fixer) record(batches map[string]batch, after map[string][]byte) {
	for _, b := range batches {
		for _, f := range b.findings {
			x.tries[faultOf(f)]--
			change, ok := x.changes[f.Path]
			if !ok {
				change = Change{Path: f.Path, File: f.File, Old: f.Text.Bytes}
			}
			change.New = after[f.Path]
			x.changes[f.Path] = change
		}
	}
}

// blame narrows down which fix broke the code, and gives it up once it is known.
func (x *fixer) blame(batches map[string]batch, broken *load.CodeError) {
	dirs := slices.Sorted(maps.Keys(batches))
	if slices.ContainsFunc(dirs, func(dir string) bool { return slices.Contains(broken.Dirs, dir) }) {
		dirs = slices.DeleteFunc(dirs, func(dir string) bool { return !slices.Contains(broken.Dirs, dir) })
	}
	for _, dir := range dirs {
		x.careful[dir] = true
		if f := batches[dir].findings[0]; batches[dir].alone {
			x.tries[faultOf(f)] = 0
			x.warnings = append(x.warnings, fmt.Sprintf("%s: the fix %q in %s was not applied, as the result does not type-check:\n%v", f.File, f.Fix.Title, f.Function, broken))
		}
	}
}

func (x *fixer) result() *Result {
	r := &Result{Left: x.filter(x.findings), Warnings: x.warnings}
	for _, f := range r.Left {
		if f.Fixable() && x.tries[faultOf(f)] <= 0 {
			f.Fix.Status = check.Rejected
		}
	}
	for _, path := range slices.Sorted(maps.Keys(x.changes)) {
		r.Changes = append(r.Changes, x.changes[path])
	}
	unavailable := x.program.Unavailable()
	for _, path := range slices.Sorted(maps.Keys(unavailable)) {
		r.Warnings = append(r.Warnings, fmt.Sprintf("a fix imports %s, which is not available yet; run %q", path, unavailable[path]))
	}
	return r
}
