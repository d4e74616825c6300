package summary

import "github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"

// A poll asks the targets of one list whether any is notable. The calls of an
// interface share their list, so n calls of n implementations ask n times, not n².
type poll[T any] struct {
	unasked []callgraph.Target
	notable bool
	// readers were told no, which a member in a recursion may yet overturn.
	readers []*Context[T]
}

// AnyNotable reports whether [Model.Notable] holds of a target, whatever its operands.
func (c *Context[T]) AnyNotable(list []callgraph.Target) bool { return c.all.anyNotable(c, list) }

// AnyNotable is [Context.AnyNotable] outside [Model.Summarise].
func (s *Summaries[T]) AnyNotable(list []callgraph.Target) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.anyNotable(nil, list)
}

func (s *Summaries[T]) anyNotable(reader *Context[T], list []callgraph.Target) bool {
	ask := func(target callgraph.Target) bool {
		summary, _ := s.of(reader, nil, target, nil)
		return s.model.Notable(target, summary)
	}
	if len(list) < 2 {
		return len(list) == 1 && ask(list[0])
	}
	p := s.polls[&list[0]]
	if p == nil {
		p = &poll[T]{unasked: list}
		s.polls[&list[0]] = p
	}
	// A target that calls the same list goes on with the others.
	for !p.notable && len(p.unasked) > 0 {
		target := p.unasked[0]
		p.unasked = p.unasked[1:]
		if target.Func != nil {
			if member := s.context(variant{f: target.Func}, nil); member != nil {
				member.ballots = append(member.ballots, ballot[T]{p, target})
			}
		}
		if ask(target) {
			s.carry(p)
		}
	}
	if !p.notable && reader != nil {
		p.readers = append(p.readers, reader)
	}
	return p.notable
}

// A ballot is the place of a function in a poll.
type ballot[T any] struct {
	poll   *poll[T]
	target callgraph.Target
}

// vote tells the polls that have asked c of its new summary.
func (s *Summaries[T]) vote(c *Context[T]) {
	for _, b := range c.ballots {
		if !b.poll.notable && s.model.Notable(b.target, c.Previous) {
			s.carry(b.poll)
		}
	}
}

func (s *Summaries[T]) carry(p *poll[T]) {
	s.invalidate(p.readers)
	p.notable, p.readers = true, nil
}
