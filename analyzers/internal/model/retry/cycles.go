package retry

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A cycle is something that can repeat a write: a loop, the call of a retry
// helper, or a recursive call.
type cycle struct {
	cycleKey
	parent *cycle
	// depth is even, but for a recursion: that lies between a function's loops and its caller's.
	depth int
	// overItems says that each round has other work, so that it is no retry.
	overItems bool
	// helper is how the call repeats its function.
	helper protocol
	// ends says that the helper has been seen to return while nothing fails.
	ends bool
}

type cycleKey struct {
	frame *frame
	loop  *ir.Loop
	call  *ir.Call
}

func (c *cycle) isRecursion() bool { return c.depth%2 == 1 }

// firstBlock returns the block with which each round of a loop begins.
func (c *cycle) firstBlock() *ir.Block { return c.loop.Head.Succs[0] }

func (c *cycle) syntax() ast.Node {
	if c.loop != nil {
		return c.loop.Syntax
	}
	return c.call.Syntax()
}

// holds reports whether inner is c or lies inside it. It may be nil.
func (c *cycle) holds(inner *cycle) bool {
	for inner != nil && inner.depth > c.depth {
		inner = inner.parent
	}
	return inner == c
}

// mayRetry returns the innermost cycle from c outwards that is not over items, or nil.
func (c *cycle) mayRetry() *cycle {
	for c != nil && c.overItems {
		c = c.parent
	}
	return c
}

func (r *run) cycle(key cycleKey, parent *cycle, step int) *cycle {
	c := r.cycles[key]
	if c == nil {
		c = &cycle{cycleKey: key, parent: parent, depth: step}
		if r.cycles[key] = c; parent != nil {
			c.depth += parent.depth
		}
		c.overItems = key.loop != nil && r.isOverItems(key.frame.fn, key.loop)
	}
	return c
}

// cycleOf returns the cycle of a loop in f. For nil it is the one around the frame.
func (r *run) cycleOf(f *frame, loop *ir.Loop) *cycle {
	if loop == nil {
		return f.around
	}
	if c := r.cycles[cycleKey{frame: f, loop: loop}]; c != nil {
		return c
	}
	return r.cycle(cycleKey{frame: f, loop: loop}, r.cycleOf(f, loop.Parent), 2)
}

// here returns the innermost cycle around the instruction.
func (x *step) here() *cycle { return x.cycleOf(x.frame, x.instr.Block().Loop) }

// closeLoop takes an edge back to the top of a loop.
func (x *step) closeLoop(c *cycle) {
	switch {
	case x.outcome == 0 || !c.holds(x.around):
		// One item stands for all, or nested ranges would multiply their rounds.
		if c.overItems && c.loop.Over != nil && len(c.loop.Head.Succs) == 2 {
			x.turn = c
		}
	case c.overItems:
		x.overwriteResult(c)
		x.stage, x.turn = movedOn, c
		x.ended = len(c.loop.Head.Succs) < 2
	default:
		x.goRound(c)
	}
}

// goRound notes that c leads back towards the write.
func (s *state) goRound(c *cycle) {
	switch {
	case c == s.retry:
	case s.retry != nil && (c.depth > s.retry.depth || c.depth == s.retry.depth && c.isRecursion()):
		// What an outer retry repeats is all of the inner one. Two recursive calls would take turns for ever.
		s.stage = movedOn
		return
	default:
		s.retry, s.repeated, s.since, s.until = c, false, s.epoch, 0
		s.flags &^= limited
	}
	s.stage, s.own, s.turn, s.exhaustion = returning, nil, nil, exhaustion{reporter: c.frame}
	s.around, s.flags = c, s.flags&^asserted
	if c.isRecursion() {
		s.around = c.parent
	}
}

// isOverItems reports whether each round of a loop has other work. That holds for
// a range over anything but a count, a ticker or a list of pauses, and for a loop
// that only an error or its count can end, unless the code asks about conflicts.
func (p *program) isOverItems(f *ir.Func, loop *ir.Loop) bool {
	if _, label := loop.Syntax.(*ast.LabeledStmt); label {
		return false
	}
	ends, takesItem := false, false
	for _, b := range p.shapeOf(f).bodies[loop] {
		ends = ends || p.mayEnd(f, loop, b)
		takesItem = takesItem || slices.ContainsFunc(b.Instrs, func(instr ir.Instr) bool { return isItem(loop, instr) })
	}
	return takesItem || !ends && p.does[f.Source.Outermost()]&testsConflicts == 0
}

// mayEnd reports whether a block leaves its loop for another reason than an error or the loop's count.
func (p *program) mayEnd(f *ir.Func, loop *ir.Loop, b *ir.Block) bool {
	if slices.ContainsFunc(b.Succs, func(next *ir.Block) bool { return !loop.Holds(next.Loop) }) {
		if branch, ok := last(b).(*ir.Branch); ok && len(b.Succs) == 2 {
			test, _ := branch.Cond.(*ir.Op)
			return test == nil || test.Kind != ir.Less && test.Kind != ir.More
		}
	} else if len(b.Succs) > 0 {
		return false
	}
	return p.shapeOf(f).onError[b] == nil
}

// isItem reports whether an instruction takes the next item of a range, or of a library's loop.
func isItem(loop *ir.Loop, instr ir.Instr) bool {
	if loop.Over == nil || instr.Syntax() != loop.Syntax || instr.Block().Loop != loop {
		return false
	}
	t := gotype.Elem(loop.Over.Type())
	if assign, ok := instr.(*ir.Assign); ok && t == nil {
		t = assign.To.Type()
		return !gotype.Is(t, types.IsNumeric) || gotype.Is(loop.Over.Type(), types.IsString)
	}
	if _, call := instr.(*ir.Call); call && t == nil {
		unknown, _ := loop.Over.(*ir.Op)
		return unknown == nil || unknown.Kind != ir.Unknown
	}
	return t != nil && !kube.IsDuration(t) && !kube.IsTime(t)
}

func last(b *ir.Block) ir.Instr {
	if len(b.Instrs) == 0 {
		return nil
	}
	return b.Instrs[len(b.Instrs)-1]
}
