package access

import (
	"slices"
	"strings"
)

// ForkPrefix begins a fork: a step into any of several fields, as ".|left|right" is.
// Code that takes both fields at each of n levels has 2ⁿ paths, or one with n forks.
const ForkPrefix Steps = ".|"

// Few is the number of paths that are not worth folding into forks. Those that
// have one already are folded at once, or they would double up to it again and again.
const Few = 32

// Fork returns the step into any of the fields, which may be forks themselves.
func Fork(fields ...Steps) Steps {
	var names []string
	for _, field := range fields {
		names = append(names, strings.Split(strings.TrimLeft(string(field), string(ForkPrefix)), "|")...)
	}
	slices.Sort(names)
	if names = slices.Compact(names); len(names) == 1 {
		return Field(names[0])
	}
	return ForkPrefix + Steps(strings.Join(names, "|"))
}

// IsFork reports whether the step s is a fork.
func (s Steps) IsFork() bool { return strings.HasPrefix(string(s), string(ForkPrefix)) }

// HasFork reports whether one of the steps is a fork.
func (s Steps) HasFork() bool { return strings.Contains(string(s), string(ForkPrefix)) }

// Branches returns the fields of a fork, and any other step by itself.
func (s Steps) Branches() (fields []Steps) {
	if !s.IsFork() {
		return []Steps{s}
	}
	for name := range strings.SplitSeq(string(s[len(ForkPrefix):]), "|") {
		fields = append(fields, Field(name))
	}
	return fields
}

// Meets reports whether two steps have a branch in common.
func (s Steps) Meets(t Steps) bool {
	return slices.ContainsFunc(s.Branches(), func(field Steps) bool { return slices.Contains(t.Branches(), field) })
}

// Fold returns items that stand for the same paths, of which those that have the
// same key and differ in one field have become one, with a fork there. The last
// step is never a fork. Path points into an item, and key disregards that part.
func Fold[T any, K comparable](items []T, path func(*T) *Steps, key func(T) K) []T {
	var tails []tail
	groups := map[K][]tail{}
	for i := range items {
		if t := (tail{*path(&items[i]), i}); len(items) > Few || len(items) > 1 && t.steps.HasFork() {
			k := key(items[i])
			groups[k] = append(groups[k], t)
		} else {
			tails = append(tails, t)
		}
	}
	if len(groups) == 0 {
		return items
	}
	for _, group := range groups {
		tails = append(tails, fold(group)...)
	}
	slices.SortFunc(tails, func(a, b tail) int { return a.item - b.item })
	folded := make([]T, len(tails))
	for i, t := range tails {
		folded[i] = items[t.item]
		*path(&folded[i]) = t.steps
	}
	return folded
}

// A tail is the rest of an item's path.
type tail struct {
	steps Steps
	item  int
}

func fold(tails []tail) (folded []tail) {
	if len(tails) < 2 {
		return tails
	}
	after := map[Steps][]tail{}
	for _, t := range tails {
		first, rest := t.steps.Cut()
		after[first] = append(after[first], tail{rest, t.item})
	}
	before := map[Steps][]tail{}
	for first, rests := range after {
		if first != "" {
			rests = fold(rests)
		}
		for _, rest := range rests {
			if first.Name() == "" || rest.steps == "" {
				folded = append(folded, tail{first + rest.steps, rest.item})
			} else {
				before[rest.steps] = append(before[rest.steps], tail{first, rest.item})
			}
		}
	}
	for rest, firsts := range before {
		fields, item := make([]Steps, len(firsts)), firsts[0].item
		for i, first := range firsts {
			fields[i], item = first.steps, min(item, first.item)
		}
		folded = append(folded, tail{Fork(fields...) + rest, item})
	}
	return folded
}
