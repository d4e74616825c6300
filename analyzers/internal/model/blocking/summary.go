package blocking

import (
	"cmp"
	"slices"

	"golang.org/x/tools/go/types/objectpath"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
)

// A Summary is what some code does that may hold its caller up.
type Summary struct {
	// Works are in the order in which they were found.
	Works []Work
	Uses  []Use
	// Waits are the long ones among all the sleeps and polls, which Works only stand for.
	Waits []Wait
}

// A Work is one slow function, and one way to it.
type Work struct {
	Kind kube.Work
	// Callee names the function that does it. It is empty for a channel.
	Callee string
	Chain  chain.Chain
	// Comment is the first step of Chain that has an ignore comment, or zero.
	// Such work does not stand for other calls of its function.
	Comment chain.Place
}

// IsExcused reports whether an ignore comment lies on the way to w.
func (w Work) IsExcused() bool { return w.Comment != chain.Place{} }

// A Use is something done with a value that others supply.
type Use struct {
	Holder
	Action
	// Chain ends where it is done.
	Chain chain.Chain
}

// A Holder is an operand or else, if Input is set, a field or a parameter that
// only the package's importers fill.
type Holder struct {
	Operand int
	Input   objectpath.Path
}

// An Action is what is done with a value. The zero Action calls a func.
type Action struct {
	// Method is called through an interface.
	Method string
	// Reads says that the method is Get or List of controller-runtime's client.
	Reads bool
}

// here is the chain of something that the caller will name and place; see [Result.along].
var here = chain.Chain{{}}

func does(kind kube.Work, callee string) Summary {
	return Summary{Works: []Work{{Kind: kind, Callee: callee, Chain: chain.Chain{{Name: callee}}}}}
}

// add joins more into s.
func (s *Summary) add(more Summary) {
	for _, w := range more.Works {
		if !slices.ContainsFunc(s.Works, func(old Work) bool { return old.Kind == w.Kind && old.Callee == w.Callee && old.Comment == w.Comment }) {
			s.Works = append(slices.Clip(s.Works), w)
		}
	}
	for _, w := range more.Waits {
		if !slices.ContainsFunc(s.Waits, func(old Wait) bool { return old.Place() == w.Place() }) {
			s.Waits = append(slices.Clip(s.Waits), w)
		}
	}
	for _, u := range more.Uses {
		if !slices.ContainsFunc(s.Uses, func(old Use) bool { return old.Holder == u.Holder && old.Action == u.Action }) {
			s.Uses = append(slices.Clip(s.Uses), u)
		}
	}
}

// A speed orders summaries from the quickest to the slowest.
type speed int

const (
	quick speed = iota
	depends
	heavy
	blocks
)

func (s Summary) speed() speed {
	switch {
	case slices.ContainsFunc(s.Works, func(w Work) bool { return w.Kind.Blocks() }):
		return blocks
	case len(s.Works) > 0:
		return heavy
	case len(s.Uses) > 0:
		return depends
	}
	return quick
}

// along returns s as seen from the start of way, at whose last step s happens.
// That step takes the name which the chains of s begin with, if they have one.
func (r *Result) along(way chain.Chain, s Summary) Summary {
	join := func(rest chain.Chain) chain.Chain {
		joined := slices.Clone(way)
		last := &joined[len(joined)-1]
		last.Name = cmp.Or(rest[0].Name, last.Name)
		return joined.Then(rest[1:])
	}
	var seen Summary
	for _, w := range s.Works {
		w.Chain, w.Comment = join(w.Chain), cmp.Or(r.comment(way), w.Comment)
		seen.add(Summary{Works: []Work{w}})
	}
	for _, w := range s.Waits {
		w.Chain = join(w.Chain)
		seen.Waits = append(seen.Waits, w)
	}
	for _, u := range s.Uses {
		u.Chain = join(u.Chain)
		seen.Uses = append(seen.Uses, u)
	}
	return seen
}

// rule is the one whose comments and strict setting count.
const rule = "heavyhandler"

// comment returns the first step that has an ignore comment, or zero.
func (r *Result) comment(way chain.Chain) chain.Place {
	for _, step := range way {
		if r.comments.Covers(rule, step.Place) {
			return step.Place
		}
	}
	return chain.Place{}
}
