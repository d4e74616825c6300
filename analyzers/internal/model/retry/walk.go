package retry

import (
	"cmp"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/sketch"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
)

// A run follows one declaration, and everything that it calls, through every
// scenario.
type run struct {
	memory
	program *sketch.Program
	root    *sketch.Func

	scenarios []*scenario
	byKey     map[scenarioKey]*scenario
	// afterSuccess holds the calls that run when a write succeeds.
	afterSuccess map[*sketch.Node]bool

	frames   dataflow.Numbering[frameKey]
	active   map[activation][]epoch
	visits   map[visit]int
	entries  map[entry][]exit
	entered  map[*sketch.Func]bool
	literals []literal
	later    bool // the declaration has returned, and a literal of it runs
	steps    int
}

// maxSteps ends a run that would take minutes. Reaching it is reported.
const maxSteps = 20_000_000

// A frame is one activation of a function.
type frame struct {
	id     int
	fn     *sketch.Func
	parent *frame
	depth  int
	env    int // the cell of the variables that closures share

	// site is the innermost call on the stack that lies in the root.
	site *sketch.Node
	// around is the innermost loop, retry helper or recursive call that the
	// activation lies in.
	around *sketch.Node
	// dispatch is a call on the stack that has several possible targets.
	dispatch *sketch.Node
}

// A literal is a closure as it was made. If nothing in sight calls it, it is
// run by itself in that state.
type literal struct {
	value
	made state
}

// An exit is one way out of a function.
type exit struct {
	state
	results []value
	ret     *sketch.Node
}

func simulate(program *sketch.Program, root *sketch.Func) *run {
	r := &run{
		memory:       memory{initial: map[int]object{}},
		program:      program,
		root:         root,
		byKey:        map[scenarioKey]*scenario{},
		afterSuccess: map[*sketch.Node]bool{},
		active:       map[activation][]epoch{},
		visits:       map[visit]int{},
		entries:      map[entry][]exit{},
		entered:      map[*sketch.Func]bool{},
	}
	r.start(value{fn: root}, state{})
	r.later = true
	for ; len(r.literals) > 0; r.literals = r.literals[1:] { // running one may make more
		if l := r.literals[0]; !r.entered[l.fn] {
			r.start(l.value, l.made)
		}
	}
	return r
}

func (r *run) start(callee value, s state) {
	r.enter(&frame{fn: &sketch.Func{}}, &sketch.Node{}, nil, callee, nil, s)
}

func (r *run) remember(v value, s state) {
	if v.fn.Decl == r.root.Decl && v.fn.ID != v.fn.Decl && v.fn.Traits.MayRetry() {
		r.literals = append(r.literals, literal{v, s})
	}
}

// walk runs the function of f from the state s.
func (r *run) walk(f *frame, s state) []exit {
	returns := make([][]exit, len(f.fn.Blocks))
	flow.Forward(states{s}, func(i int, current states, emit func(int, states)) {
		block := &f.fn.Blocks[i]
		current = slices.Clone(current)
		for _, step := range block.Steps {
			if r.steps += len(current); r.steps > maxSteps {
				return
			}
			if step.Op == sketch.Return {
				returns[i] = r.ret(f, step, current)
				return
			}
			current = r.step(f, step, current)
		}
		for _, s := range current {
			r.branch(f, block, s, emit)
		}
	}, r.merge)
	return slices.Concat(returns...)
}

// step runs n in each of the states, which it may overwrite.
func (r *run) step(f *frame, n *sketch.Node, current states) states {
	if n.Op >= sketch.Call && aroundOf(f, n) == nil {
		// Nothing is left that could repeat the write or report its failure.
		current = slices.DeleteFunc(current, func(s state) bool { return s.over && s.holder == nil })
	}
	if n.Op >= sketch.Evaluate {
		// The next item's turn says nothing about this one's.
		current = slices.DeleteFunc(current, func(s state) bool {
			return s.items != nil && s.items.Holds(n) && slices.Contains(f.fn.Loops, s.items)
		})
	}
	var forks states
	for i := range current {
		s := &current[i]
		switch n.Op {
		case sketch.Assign:
			r.assign(f, s, n)
		case sketch.Evaluate:
			r.pass(s, n)
			s.look(r.evalAll(f, s, n.Args)...)
		case sketch.Change:
			v := r.eval(f, s, n.Args[0])
			if v.kind == part {
				r.editInPlace(f, s, n.Args[0], v)
			}
			r.mutate(s, n, v, n.Name)
		case sketch.Read:
			r.read(f, s, n)
		case sketch.Write:
			forks = r.gather(forks, r.write(f, n, *s)...)
		case sketch.Call:
			r.pass(s, n)
			forks = r.gather(forks, r.call(f, n, *s)...)
		case sketch.Retry:
			forks = r.gather(forks, r.helper(f, n, *s)...)
		}
	}
	if n.Op == sketch.Write || n.Op == sketch.Call || n.Op == sketch.Retry {
		return forks
	}
	return current
}

// pass notes a call that may be how the code says that it has given up.
func (r *run) pass(s *state, call *sketch.Node) {
	switch {
	case s.outcome == noError:
		r.afterSuccess[call] = true
	case s.spent == byLimit && s.notice == nil:
		s.notice = call
	}
}

func (r *run) branch(f *frame, b *sketch.Block, s state, emit func(int, states)) {
	taken := flow.Unknown
	if b.Cond != nil {
		cond := r.eval(f, &s, b.Cond)
		if taken = cond.isTrue(); taken == flow.Unknown && s.scenario != nil {
			s.choose(cond, b.Decides)
		}
	}
	for i, e := range b.Edges {
		out, ok := s, taken.May(i == 0)
		if ok && b.Cond != nil {
			r.refine(f, &out, b.Cond, i == 0)
		}
		if ok && e.Loop != 0 {
			ok = r.closeLoop(f, &out, f.fn.Loops[e.Loop-1])
		}
		if ok {
			emit(e.To, states{out})
		}
	}
}

// choose notes a test that may go either way.
func (s *state) choose(cond value, decides bool) {
	if cond.is(murky) {
		s.flags |= unclear
	}
	if decides && cond.is(counted|volatile) {
		s.flags |= limited
	}
	switch {
	case s.spent == byHelper:
	case decides && cond.is(counted) && s.holder != nil:
		s.spent, s.notice = byLimit, nil
		s.flags &^= noticed
	case decides:
		s.spent = 0
	}
}

// refine narrows an error variable by the test that it has passed or failed.
func (r *run) refine(f *frame, s *state, cond *sketch.Node, holds bool) {
	if cond.Op == sketch.Not {
		r.refine(f, s, cond.Args[0], !holds)
		return
	}
	if len(cond.Args) == 0 || cond.Args[0].Op != sketch.Load || cond.Args[0].Sort != sketch.Error {
		return
	}
	err := r.load(f, s, cond.Args[0])
	isNilTest := cond.Op == sketch.Equal && cond.Args[1].Op == sketch.Nil
	switch {
	case err.kind != failure || err.errs == noError:
		return
	case isNilTest && holds:
		err = errorValue(noError)
	case isNilTest, cond.Op == sketch.Failure && holds:
		err.errs &^= noError
	}
	r.bind(f, s, cond.Args[0], err)
}

// closeLoop takes an edge back to the top of a loop.
func (r *run) closeLoop(f *frame, s *state, loop *sketch.Node) bool {
	switch {
	case s.via == nil || !loop.Holds(s.via):
		return true
	case loop.Is(sketch.Items):
		s.moveOn()
		s.items = loop
		return true
	}
	return r.repeat(f, s, loop)
}

// maxLoops is how many retries around one write are looked at, from the inside out.
const maxLoops = 3

// repeat notes that loop leads back towards the write. It returns false if
// there is nothing more to learn from that.
func (r *run) repeat(f *frame, s *state, loop *sketch.Node) bool {
	s.items = nil
	if s.last != loop && s.first == loop {
		s.loop = nil // what an outer loop repeats is all of the inner one
		return true
	}
	if s.last != loop {
		s.first = cmp.Or(s.first, loop)
		if s.loops++; s.loops > maxLoops {
			return false
		}
		s.last, s.repeated, s.since = loop, false, s.epoch
		s.flags &^= limited
	}
	s.loop, s.over, s.spent = loop, false, 0
	s.holder, s.result = f.fn, nil
	s.scenario.retry(loop, r.siteOf(f, loop))
	return true
}

// siteOf returns n if that lies in the root, or else the call that leads to it.
func (r *run) siteOf(f *frame, n *sketch.Node) *sketch.Node {
	if f.fn.Decl == r.root.Decl {
		return n
	}
	return f.site
}

// aroundOf returns the innermost thing that may repeat the step n.
func aroundOf(f *frame, n *sketch.Node) *sketch.Node {
	if n.Loop != 0 {
		return f.fn.Loops[n.Loop-1]
	}
	return f.around
}

func (r *run) ret(f *frame, n *sketch.Node, current states) []exit {
	exits := make([]exit, len(current))
	for i, s := range current {
		results := r.evalAll(f, &s, n.Args)
		exits[i] = exit{s, results, n}
		if s.holder == f.fn {
			exits[i].leaveHolder()
		}
	}
	return exits
}

// leaveHolder checks that a function whose attempts are spent says so.
func (e *exit) leaveHolder() {
	switch t := e.scenario.retry(e.last, nil); {
	case e.spent == 0 || e.outcome == noError:
	case !e.has(unclear) && (!e.has(noticed) || e.ret.Is(sketch.Mistaken)) && e.isSilent():
		t.silence(e)
		e.flags |= noticed
	case e.last.Op == sketch.Loop && e.spent == byLimit && e.last.Holds(e.ret):
		t.tells = true
	}
	if e.last.Op != sketch.Call { // a recursion is left once for each attempt
		e.moveOn()
		e.holder = nil
	}
}

func (e *exit) isSilent() bool {
	unseen := e.result != nil && e.result.Is(sketch.Dropped|sketch.Blank)
	for _, v := range e.results {
		// These are other ways of saying it: false, or Result{Requeue: true}.
		if v.failed() || v.kind == truth || v.kind == thing && v.is(edited) && !unseen {
			return false
		}
	}
	if e.ret.Sort == sketch.Error {
		return e.results[len(e.results)-1].isNil() == flow.True
	}
	// With no error to return, "_ =" is the way to say that it does not matter.
	return e.result != nil && !e.result.Is(sketch.Blank)
}
