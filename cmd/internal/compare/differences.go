//go:build unix

package main

import (
	"cmp"
	"fmt"
	"slices"
)

// A finding is an entry of ctrlvet's JSON report.
type finding struct {
	place
	Rule, Message  string
	Steps, Related []place
	Fix            *struct{ Unsafe bool }
}

type place struct {
	File string
	Line int
}

func (p place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// A tier says what sort of fix a finding has.
type tier string

const (
	none   tier = "no fix"
	unsafe tier = "unsafe"
	safe   tier = "safe"
)

func (f finding) tier() tier {
	switch {
	case f.Fix == nil:
		return none
	case f.Fix.Unsafe:
		return unsafe
	}
	return safe
}

func (f finding) passes(p place) bool {
	return slices.Contains(f.Related, p) || slices.Contains(f.Steps, p)
}

type kind string

// The kinds of difference, in the order in which they are printed.
const (
	lostFinding   kind = "lost"
	gainedFinding kind = "gained"
	moved         kind = "moved"
	lostFix       kind = "fix lost"
	gainedFix     kind = "fix gained"
	changedFix    kind = "fix changed"
)

var kinds = []kind{lostFinding, gainedFinding, moved, lostFix, gainedFix, changedFix}

type difference struct {
	kind kind
	at   place
	text string
}

func (d difference) String() string { return fmt.Sprintf("%-11s %v: %s", d.kind, d.at, d.text) }

// differences pairs findings by rule and line, since wording is free to change.
// One whose line is on a route of a new finding has moved there.
func differences(before, after []finding) []difference {
	var list []difference
	paired := make([]bool, len(after))
	pair := func(olds []finding, match func(old finding, i int) bool) (left []finding) {
		for _, old := range olds {
			i := firstIndex(len(after), func(i int) bool { return after[i].Rule == old.Rule && match(old, i) })
			if i < 0 {
				left = append(left, old)
				continue
			}
			paired[i], list = true, append(list, changes(old, after[i])...)
		}
		return left
	}
	inPlace := func(old finding, i int) bool { return !paired[i] && after[i].place == old.place }
	left := pair(before, func(old finding, i int) bool { return inPlace(old, i) && after[i].Message == old.Message })
	left = pair(left, inPlace)
	left = pair(left, func(old finding, i int) bool { return after[i].place != old.place && after[i].passes(old.place) })
	for _, f := range left {
		list = append(list, difference{lostFinding, f.place, f.Message})
	}
	for i, f := range after {
		if !paired[i] {
			list = append(list, difference{gainedFinding, f.place, fmt.Sprintf("%s [%s]", f.Message, f.tier())})
		}
	}
	slices.SortStableFunc(list, func(a, b difference) int {
		return cmp.Compare(slices.Index(kinds, a.kind), slices.Index(kinds, b.kind))
	})
	return list
}

func firstIndex(n int, match func(int) bool) int {
	for i := range n {
		if match(i) {
			return i
		}
	}
	return -1
}

// changes returns how one finding differs from run to run.
func changes(before, after finding) []difference {
	var list []difference
	if before.place != after.place {
		list = append(list, difference{moved, before.place, fmt.Sprintf("to %v (%s)", after.place, after.Rule)})
	}
	kind := changedFix
	switch {
	case before.tier() == after.tier():
		return list
	case after.tier() == none:
		kind = lostFix
	case before.tier() == none:
		kind = gainedFix
	}
	return append(list, difference{kind, after.place, fmt.Sprintf("%s → %s (%s)", before.tier(), after.tier(), after.Rule)})
}
