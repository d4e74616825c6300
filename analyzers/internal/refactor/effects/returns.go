package effects

import (
	"go/ast"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// After returns the effect of what a new return at the end of c would skip: the
// rest of the function, and the other rounds of the loops around c. Calls that
// are deferred by then still run, and do not count.
func (p *Package) After(c inspector.Cursor) Effect {
	f := p.Around(c)
	later := following(f, c)
	return p.OfInstrs(f, func(instr ir.Instr) bool { return later[instr] && !isDeferred(instr) })
}

// Skipped returns what a user must check before a new return is put at the end
// of c, or "" if that skips nothing but reads, pauses and log lines.
func (p *Package) Skipped(c inspector.Cursor) string {
	if what := p.After(c).Lasting(Log|Read|Wait, p.Around(c).Source.Cursor); what != "" {
		return "check that " + what + " may be skipped after a failure"
	}
	return ""
}

// following returns the instructions that may run once c has.
func following(f *ir.Func, c inspector.Cursor) map[ir.Instr]bool {
	later, entered := map[ir.Instr]bool{}, map[*ir.Block]bool{}
	var todo []*ir.Block
	for _, b := range f.Blocks {
		begun := false
		for _, instr := range b.Instrs {
			inside := In(instr, c) && !isDeferred(instr)
			later[instr], begun = begun && !inside, begun || inside
		}
		if begun {
			todo = append(todo, b)
		}
	}
	// The code of c counts only in another round of a loop around it.
	again := false
	for ; len(todo) > 0; todo = todo[1:] {
		for e := range f.Edges(todo[0]) {
			if loop := e.Closes(); loop != nil && !encloses(c.Node(), loop.Syntax) {
				again = true
			}
			if !entered[e.To] {
				entered[e.To], todo = true, append(todo, e.To)
			}
		}
	}
	for b := range entered {
		for _, instr := range b.Instrs {
			later[instr] = later[instr] || again || !In(instr, c)
		}
	}
	return later
}

// Leading returns the instructions that may run on a way from the start of the
// function to c, where no loop around c goes round.
func (p *Package) Leading(c inspector.Cursor) map[ir.Instr]bool {
	f := p.Around(c)
	leads, entered, sources := map[ir.Instr]bool{}, make([]bool, len(f.Blocks)), make([][]*ir.Block, len(f.Blocks))
	var todo []*ir.Block
	for _, b := range f.Blocks {
		for e := range f.Edges(b) {
			if loop := e.Closes(); loop == nil || !encloses(loop.Syntax, c.Node()) {
				sources[e.To.Index] = append(sources[e.To.Index], b)
			}
		}
		found := false
		for _, instr := range slices.Backward(b.Instrs) {
			if inside := In(instr, c) && !isDeferred(instr); inside {
				found = true
			} else if found {
				leads[instr] = true
			}
		}
		if found {
			todo = append(todo, b)
		}
	}
	for ; len(todo) > 0; todo = todo[1:] {
		for _, b := range sources[todo[0].Index] {
			if entered[b.Index] {
				continue
			}
			entered[b.Index], todo = true, append(todo, b)
			for _, instr := range b.Instrs {
				leads[instr] = !In(instr, c) || isDeferred(instr)
			}
		}
	}
	return leads
}

// Before returns the effect of the code that leads to c. A call that is deferred there counts.
func (p *Package) Before(c inspector.Cursor) Effect {
	leading := p.Leading(c)
	return p.OfInstrs(p.Around(c), func(instr ir.Instr) bool { return leading[instr] })
}

// PutOff returns the effect of the calls that may have been deferred by the end of c.
func (p *Package) PutOff(c inspector.Cursor) Effect {
	leading := p.Leading(c)
	return p.OfInstrs(p.Around(c), func(instr ir.Instr) bool {
		_, isDefer := instr.(*ir.Defer)
		return isDefer && (leading[instr] || In(instr, c))
	})
}

// Pending returns the code by which the function gives back, after c and not by
// defer, something that it holds at c. A new return there would keep that for ever.
//
//	mu.Unlock()    queue.Done(key)    c.helperThatUnlocks()
//	unlock()       of an earlier unlock := c.lock()
//	<-slots        of an earlier slots <- struct{}{}, and the other way round
func (p *Package) Pending(c inspector.Cursor) (releases []ast.Node) {
	f := p.Around(c)
	r, later := p.reader(f, p.memoryOf(f.Source)), following(f, c)
	var earlier []ir.Instr
	retaken := 0 // locks that are taken only after c
	for instr := range f.Instrs() {
		var classes Class
		if call, ok := instr.(*ir.Call); ok {
			classes = r.behaviourOf(call).classes
		}
		switch {
		case isDeferred(instr):
		case instr.Syntax().End() <= c.Node().End():
			earlier = append(earlier, instr)
		case !later[instr]:
		case classes&Acquire != 0:
			retaken++
		case classes&Release != 0 && retaken > 0:
			retaken--
		case classes&Release != 0, slices.ContainsFunc(earlier, func(taking ir.Instr) bool { return givesBack(instr, taking) }):
			releases = append(releases, instr.Syntax())
		}
	}
	return releases
}

// givesBack reports whether an instruction undoes an earlier one that is no lock.
func givesBack(instr, taking ir.Instr) bool {
	switch instr := instr.(type) {
	case *ir.Call:
		if instr.Func != nil && len(instr.Results) == 0 {
			from, _ := ir.Result(instr.Func)
			return from == taking
		}
	case *ir.Send:
		receive, ok := taking.(*ir.Receive)
		return ok && slices.Equal(locate(instr.Chan, ""), locate(receive.Chan, ""))
	case *ir.Receive:
		send, ok := taking.(*ir.Send)
		return ok && slices.Equal(locate(instr.Chan, ""), locate(send.Chan, ""))
	}
	return false
}
