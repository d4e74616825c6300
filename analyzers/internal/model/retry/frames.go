package retry

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/sketch"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
)

type frameKey struct {
	parent int
	call   *sketch.Node
	fn     *sketch.Func
}

// An activation is a function on the stack. A wrapper that is entered again
// with another function to run is not recursive.
type activation struct{ fn, wrapped *sketch.Func }

type visit struct {
	call, site *sketch.Node
	activation
	scenario *scenario
	outcome  errs
	epoch    epoch
}

// maxVisits is how often one call is followed from one place in the root. By
// then every write below it has been seen, and only the ways there differ.
const maxVisits = 16

// recursion stands in frame.around for a recursive call that has yet to be made.
var recursion = &sketch.Node{Op: sketch.Call}

// An entry is all that the exits of a call depend on. Calls with more
// arguments than fit are not remembered.
type entry struct {
	call, site, around, dispatch *sketch.Node

	callee value
	args   [6]value
	state  state
}

// enter follows the call n into callee. It returns false if it declines to.
func (r *run) enter(f *frame, n, around *sketch.Node, callee value, args []value, s state) ([]exit, bool) {
	a := activation{fn: callee.fn}
	if i := slices.IndexFunc(args, func(v value) bool { return v.kind == closure }); i >= 0 {
		a.wrapped = args[i].fn
	}
	if len(callee.fn.Blocks) == 0 || !r.recur(f, n, a, &s) {
		return nil, false
	}
	if callee.fn.Recursive {
		around = recursion
	}
	key := entry{call: n, site: r.siteOf(f, n), around: around, dispatch: f.dispatch, callee: callee, state: s}
	key.state.vars, key.state.via = dataflow.Map[value]{}, nil
	copy(key.args[:], args)
	exits, known := r.entries[key]
	if !known {
		v := visit{n, key.site, a, s.scenario, s.outcome, s.epoch}
		if r.visits[v]++; r.visits[v] > maxVisits {
			return nil, false
		}
		exits = r.activate(f, key, a, args)
		if len(args) <= len(key.args) && !callee.fn.Recursive {
			r.entries[key] = exits
		}
	}
	exits = slices.Clone(exits)
	for i := range exits {
		exits[i].returnTo(f, n, s, a.wrapped)
	}
	if aroundOf(f, n) != nil || n.Op != sketch.Call {
		return exits, true
	}
	// Outside all loops, only a conflict that the caller may answer is of interest.
	return slices.DeleteFunc(exits, func(e exit) bool {
		return e.scenario != s.scenario && e.holder == nil && (e.outcome != conflict || e.over)
	}), true
}

// recur reports whether to enter a function that may be on the stack already.
// Only a call that is made after the write's outcome can repeat the write.
func (r *run) recur(f *frame, n *sketch.Node, a activation, s *state) bool {
	stack := r.active[a]
	switch {
	case len(stack) == 0:
		return true
	case stack[len(stack)-1] == s.epoch || s.over:
		return false
	case s.last != nil && s.last.Op == sketch.Call && s.last != n:
		return true // of the calls that form a cycle, the first to close it stands for all
	}
	return r.repeat(f, s, n)
}

func (r *run) activate(f *frame, e entry, a activation, args []value) []exit {
	s := e.state
	g := &frame{
		id: r.frames.Of(frameKey{f.id, e.call, a.fn}), fn: a.fn, parent: f, depth: f.depth + 1,
		env: e.callee.cell, site: e.site, around: e.around, dispatch: e.dispatch,
	}
	if g.fn.ID == g.fn.Decl || g.env == 0 {
		g.env = r.cells.Of(cell{frame: g.id, born: s.epoch})
	}
	r.bindOperands(g, &s, e.call, e.callee, args)
	r.entered[g.fn] = true
	r.active[a] = append(r.active[a], s.epoch)
	defer func() { r.active[a] = r.active[a][:len(r.active[a])-1] }()
	return r.walk(g, s)
}

// returnTo makes e a state of the caller f, which was in the state before.
func (e *exit) returnTo(f *frame, call *sketch.Node, before state, wrapped *sketch.Func) {
	e.vars = before.vars
	if e.via != nil {
		e.via = call
	} else {
		e.via = before.via
	}
	if e.spent == 0 || e.holder != nil {
		return
	}
	// To the caller of a wrapper, the wrapper is the retry helper.
	if e.scenario.isBelow(wrapped) && slices.ContainsFunc(e.results, func(v value) bool { return v.kind == failure && v.isNil() == flow.False }) {
		e.spent, e.holder, e.result = byHelper, f.fn, call
		e.flags &^= noticed
	} else {
		e.spent = 0
	}
}

func (r *run) bindOperands(g *frame, s *state, call *sketch.Node, callee value, args []value) {
	params := g.fn.Params
	if g.fn.Method && !call.Is(sketch.Method) && (callee.kind == closure || len(args) < len(params)) {
		if receiver := r.field(s, callee.cell, "receiver"); receiver.kind != 0 || len(args) < len(params) {
			args = slices.Concat([]value{receiver}, args)
		}
	}
	if last := len(params) - 1; g.fn.Variadic && !call.Is(sketch.Spread) && len(args) >= last && g.site != nil {
		args = append(args[:last:last], r.pack(s, args[last:]))
	}
	for i, param := range params {
		if i < len(args) && args[i].kind != 0 {
			r.bind(g, s, param, args[i])
			continue
		}
		v := r.fresh(g, s, param)
		v.marks |= outside
		r.bind(g, s, param, v)
	}
}

// pack returns the value that stands for variadic arguments: the one that matters.
func (r *run) pack(s *state, args []value) value {
	if i := slices.IndexFunc(args, value.failed); i >= 0 {
		err := args[i]
		err.index = uint8(min(i, 255)) //nolint:gosec // it is at most 255
		return err
	}
	if len(args) == 1 && args[0].kind == closure {
		return args[0]
	}
	for _, v := range args {
		r.escape(s, v)
	}
	return value{}
}
