package retry

import (
	"go/ast"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A frame is a function that is solved where it is called.
type frame struct {
	frameKey
	fn    *ir.Func
	depth int
	// env is the cell of its variables, which a literal shares with the function that made it.
	env cell
	// inRoot says that it is the function of the run, or a literal of that.
	inRoot bool
	// site is the innermost call on the way to it that lies in the function of the run.
	site ast.Node
	// around is the innermost cycle that it lies in.
	around *cycle
	// wraps says that it is given a func that writes.
	wraps bool

	// solving counts its walks that are under way, and restarted is the latest epoch
	// in which one began. A recursion goes on only in a later one, and so ends.
	solving   int
	restarted epoch
	// usual holds the phases in which it can return without another error.
	usual map[phase]bool
}

type frameKey struct {
	parent *frame
	call   ir.Instr
	source *callgraph.Func
}

// An entry is a function with the func that it is given, as one call in the
// function of the run reaches it.
type entry struct {
	site    ast.Node
	source  *callgraph.Func
	wrapped int32
}

// shares reports whether a literal's variables are those of the frame.
func (f *frame) shares(literal *callgraph.Func) bool {
	return literal.Outermost() == f.fn.Source.Outermost()
}

// leadsTo reports whether inner is f or is called from it.
func (f *frame) leadsTo(inner *frame) bool {
	for inner != nil && inner != f {
		inner = inner.parent
	}
	return inner != nil
}

// running returns the frame of source on the way to f, or nil.
func (f *frame) running(source *callgraph.Func) *frame {
	for f != nil && f.fn.Source != source {
		f = f.parent
	}
	return f
}

// siteOf returns n if that lies in the function of the run, or else the call that leads to it.
func (f *frame) siteOf(n ast.Node) ast.Node {
	if f.inRoot {
		return n
	}
	return f.site
}

func (x *step) isInCycle(t callgraph.Target) bool {
	return t.Func != nil && t.Func.Cycle != 0 && t.Func.Cycle == x.frame.fn.Source.Cycle
}

// needsSolving reports whether what a callee does depends on more than its
// summary can say: it is a literal, or is given a func or the text of the error.
func (x *step) needsSolving(c callee) bool {
	switch {
	case c.Func == nil || c.Func.Generated:
		return false
	case c.Func.Parent != nil && !c.stranger:
		return true
	}
	params := c.Func.Operands
	for i, v := range c.operands[:min(len(c.operands), len(params))] {
		_, known := x.targetOf(v)
		hidesError := v.is(quoted) || v.failed() && !x.isError(params[i].Type())
		if v.is(holdsFunc) || known && (x.doneByFunc(v) != 0 || x.does[c.Func]&requests != 0) ||
			hidesError && c.Func.Sig.Results().Len() > 0 || v.Kind == pointer && x.isFollowedThrough(v, c) {
			return true
		}
	}
	return false
}

// isFollowedThrough reports whether a callee that is given a variable's address may take or leave an error or an object there.
func (x *step) isFollowedThrough(address value, c callee) bool {
	v := x.pointee(address)
	return v.failed() || x.does[c.Func]&requests != 0 && (v.Kind == null || v.Kind == failure || x.isContent(v))
}

// mayEnter reports whether this is the one way by which a call in the function
// of the run enters the callee. On all others its summary serves, which keeps
// the cost from growing with the number of ways.
func (x *step) mayEnter(c callee) bool {
	e := entry{site: x.frame.siteOf(x.syntax()), source: c.Func}
	if i := slices.IndexFunc(c.operands, func(v value) bool { return v.Kind == closure }); i >= 0 {
		e.wrapped = c.operands[i].index
	}
	key := frameKey{x.frame, x.instr, c.Func}
	if _, known := x.entered[e]; !known {
		x.entered[e] = key
	}
	return x.entered[e] == key
}

// activate returns the frame in which a callee runs inside the cycle around, and binds its operands.
func (x *step) activate(around *cycle, c callee) *frame {
	key := frameKey{x.frame, x.instr, c.Func}
	f := x.frames[key]
	if f == nil {
		f = &frame{frameKey: key, fn: x.pkg.Lower(c.Func), depth: x.frame.depth + 1, env: c.env, around: around, inRoot: x.root.shares(c.Func)}
		f.usual = map[phase]bool{}
		if x.instr != nil {
			f.site = x.frame.siteOf(x.syntax())
		}
		if c.Func.Parent == nil {
			f.env = x.cell(cellName{frame: f}, typeInfo{})
		}
		x.frames[key] = f
	}
	if c.Func.Parent != nil && f.env != c.env {
		x.copyCaptured(c, f)
	}
	if l, ok := x.made[c.Func]; ok {
		l.ran = true
		x.made[c.Func] = l
	}
	x.bindOperands(f, c)
	return f
}

// copyCaptured gives a frame the variables of a closure that has been made anew.
func (x *step) copyCaptured(c callee, f *frame) {
	for i := range c.Func.Captured {
		x.values = x.values.Set(x.boundKey(f.env, c.Target, i), x.values.Get(x.boundKey(c.env, c.Target, i)))
	}
}

func (x *step) bindOperands(f *frame, c callee) {
	inside := step{run: x.run, state: x.state, frame: f}
	for i, operand := range f.fn.Operands[:len(c.Func.Operands)] {
		if i < len(c.operands) && c.operands[i].Kind != 0 {
			inside.bind(operand, c.operands[i])
			f.wraps = f.wraps || c.operands[i].Kind == closure && x.doneByFunc(c.operands[i])&writes != 0
			continue
		}
		v := x.unknown(cellName{frame: f, n: operand.Index, born: x.epoch}, x.info(operand.Type))
		v.Marks |= foreign
		inside.bind(operand, v)
	}
	x.state = inside.state
}

// recur returns the frame in which a call within a recursion goes on, or nil if
// the call is no way back to a write. It is one if a failure leads to it and
// success does not; others are the states that have come to the call.
func (x *step) recur(c callee, others states) *frame {
	running := x.frame.running(c.Func)
	switch searching := x.retry != nil && x.retry.isRecursion() && x.stage == returning; {
	case x.outcome&ofWrite == 0:
		return nil
	case searching && x.retry.call != x.instr:
	case searching || x.stage != reacting && x.retry == nil || !x.leaveOutSuccesses(others):
		return nil
	default:
		outermost := x.frame
		for outermost.parent != nil && outermost.parent.fn.Source.Cycle == c.Func.Cycle {
			outermost = outermost.parent
		}
		if x.goRound(x.cycle(cycleKey{frame: x.frame, call: x.instr.(*ir.Call)}, outermost.around, 1)); x.stage != returning {
			return nil
		}
		if running != nil {
			x.reporter = running
		}
	}
	if running == nil {
		if !x.mayEnter(c) {
			return nil
		}
		return x.activate(x.frame.around, c)
	}
	if running.restarted >= x.epoch {
		return nil
	}
	x.bindOperands(running, c)
	return running
}

// leaveOutSuccesses drops the writes whose success leads here too, and reports whether any is left.
func (x *step) leaveOutSuccesses(others states) bool {
	failed := x.state.writes
	for w := range x.writesOf(&x.state) {
		x.budget.Spend(len(others) / 16)
		succeeded := func(s state) bool { return s.outcome == noError && s.writes.Get(w.id) != nil }
		if w.role == errorOperand || slices.ContainsFunc(others, succeeded) || x.followsSuccess(w, x.instr) {
			failed = failed.Set(w.id, nil)
		}
	}
	if !failed.IsEmpty() {
		x.state.writes = failed
	}
	return !failed.IsEmpty()
}

// A visit is a frame, with what decides where its exits lead.
type visit struct {
	frame *frame
	sequel
}

// A sequel tells apart the calls of one instruction that go on differently: those
// that a wrapper or a helper makes for one state, and the rounds of a recursion.
type sequel struct {
	phase
	wrapper *behaviour
	err     errs
}

// within runs the calls that have one sequel.
func (r *run) within(s sequel, call func()) {
	before := r.sequel
	r.sequel = s
	call()
	r.sequel = before
}

// solveNews solves a frame for the states that bring it something new. What follows
// from the others has been seen, and each cycle around it would multiply their cost.
func (r *run) solveNews(f *frame, all states) (exits []exit) {
	v := visit{f, r.sequel}
	if f.solving > 0 {
		v.sequel = sequel{phase: phase{epoch: f.restarted}}
	}
	seen := r.visited[v]
	r.visited[v], _ = r.merge(seen, r.gather(all))
	if news := r.visited[v].since(seen); len(news) > 0 {
		f.solving++
		r.within(v.sequel, func() { exits = f.expected(r.walk(f, news)) })
		f.solving--
	}
	return exits
}

// enter solves a frame for the states that have come to it, and returns its exits as the caller sees them.
func (r *run) enter(f *frame, all states) []exit {
	before := f.restarted
	for _, s := range all {
		f.restarted = max(f.restarted, s.epoch)
	}
	exits := r.solveNews(f, all)
	f.restarted = before
	for i := range exits {
		e := &exits[i]
		if e.ranOut == 0 || e.reporter != nil {
			continue
		}
		// To the caller of a wrapper, the wrapper is the retry helper.
		if call, ok := f.call.(*ir.Call); ok && f.wraps && slices.ContainsFunc(e.results, value.isError) {
			e.exhaustion, e.flags = exhaustion{byHelper, f.parent, call}, e.flags&^noticed
		} else {
			e.exhaustion = exhaustion{}
		}
	}
	return exits
}

func (v value) isError() bool { return v.Kind == failure && v.Errs&noError == 0 }

// expected leaves out the exits on which something else has gone wrong, while
// a write's outcome is assumed.
func (f *frame) expected(exits []exit) []exit {
	for _, e := range exits {
		if e.outcome != 0 && !e.failsOtherwise() {
			f.usual[e.phase] = true
		}
	}
	return slices.DeleteFunc(exits, func(e exit) bool { return e.outcome != 0 && e.failsOtherwise() && f.usual[e.phase] })
}

func (e *exit) failsOtherwise() bool {
	n := len(e.results)
	return n > 0 && e.results[n-1].Kind == failure && e.results[n-1].Errs == unrelated
}
