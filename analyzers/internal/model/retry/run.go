package retry

import (
	"cmp"
	"go/ast"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
)

// A run solves one function, with the literals in it.
type run struct {
	*program
	memory
	context *summary.Context[behaviours]
	budget  *dataflow.Budget
	root    *frame

	valueJoiner  dataflow.Joiner[value]
	objectJoiner dataflow.Joiner[object]
	writeJoiner  dataflow.Joiner[*object]

	frames  map[frameKey]*frame
	entered map[entry]frameKey
	// visited holds the states for which each frame has been solved, and sequel is that of the current call.
	visited map[visit]states
	sequel  sequel
	cycles  map[cycleKey]*cycle
	targets dataflow.Numbering[callgraph.Target] // of closures

	tables map[cell][]value // the funcs in a slice or a map

	writes  []*write
	writeAt map[writeKey]*write
	// afterSuccess holds the writes after whose success an instruction runs.
	afterSuccess map[ir.Instr][]dataflow.Map[*object]
	// returned holds the bool that a return gives then.
	returned map[ir.Instr]dataflow.Truth
	// created holds the sources of the objects that go to Create, and so have no resourceVersion.
	created dataflow.Numbering[cell]
	// callbacks are the calls of the function's func operands.
	callbacks []*callback

	// literals are as they were made. Those that nothing in sight calls are run
	// later, by themselves.
	literals dataflow.Numbering[*callgraph.Func]
	made     map[*callgraph.Func]literal
	later    bool

	// scratch is the step of [run.each], which would otherwise be made for each instruction.
	scratch step
}

type literal struct {
	value value
	state state
	ran   bool
}

// A step is the effect of one instruction on one state.
type step struct {
	*run
	state
	frame *frame
	instr ir.Instr
	// ended says that the state goes no further.
	ended bool
	// forks are the further states that the instruction gives rise to.
	forks states
}

// An exit is one way out of a function.
type exit struct {
	state
	results []value
	ret     *ir.Return
}

func newRun(p *program, c *summary.Context[behaviours]) *run {
	r := &run{
		program: p, context: c, budget: c.Budget,
		memory:       memory{numbers: map[cellName]cell{}, cells: []cellInfo{{outer: true}}},
		root:         &frame{fn: c.Func, inRoot: true, solving: 1, usual: map[phase]bool{}},
		frames:       map[frameKey]*frame{},
		entered:      map[entry]frameKey{},
		visited:      map[visit]states{},
		cycles:       map[cycleKey]*cycle{},
		tables:       map[cell][]value{},
		writeAt:      map[writeKey]*write{},
		returned:     map[ir.Instr]dataflow.Truth{},
		afterSuccess: map[ir.Instr][]dataflow.Map[*object]{},
		made:         map[*callgraph.Func]literal{},
	}
	r.valueJoiner = dataflow.Joiner[value]{Values: r.joinValues, Budget: r.budget}
	r.objectJoiner = dataflow.Joiner[object]{Values: r.joinObjects, Budget: r.budget}
	r.writeJoiner = dataflow.Joiner[*object]{Values: func(_ int, a, b *object) *object { return cmp.Or(a, b) }, Budget: r.budget}
	return r
}

// solve returns the ways out of the function.
func (r *run) solve() []exit {
	x := step{run: r, frame: r.root}
	for i, operand := range r.root.fn.Operands {
		v := r.unknown(cellName{kind: operandCell, n: i}, r.info(operand.Type))
		if v.Marks |= foreign; isStop(r.class(operand.Type), operand.Type) {
			v.until = v.Cell
		}
		x.bind(operand, v)
	}
	exits := r.walk(r.root, append(x.assumeErrorOperands(), x.state))
	r.later = true
	for source := range r.literals.All() { // running one may make more
		if l := r.made[source]; !l.ran {
			x := step{run: r, state: l.state, frame: r.root}
			f := x.activate(nil, x.closureCallee(l.value, nil))
			r.walk(f, states{x.state})
		}
	}
	return exits
}

// walk runs the function of a frame from the given states.
func (r *run) walk(f *frame, entry states) (exits []exit) {
	returning := make([]states, len(f.fn.Blocks))
	dataflow.Problem[states]{
		Entry: entry,
		Instr: func(all states, instr ir.Instr) states {
			switch instr := instr.(type) {
			case *ir.Branch, *ir.Defer:
				return all
			case *ir.Return:
				i := instr.Block().Index
				returning[i], _ = r.merge(all, returning[i])
				return nil
			case *ir.Call:
				return r.call(f, instr, all)
			}
			return r.each(f, instr, all, (*step).execute)
		},
		Edge: func(all states, e ir.Edge) (states, bool) {
			out := all
			if e.Branch != nil || e.Closes() != nil {
				out = r.gather(r.each(f, nil, all, func(x *step) { x.follow(e) }))
			}
			return r.thin(out, r.cycleOf(f, e.To.Loop)), len(out) > 0
		},
		Join: r.merge,
		News: states.since,
	}.Solve(f.fn, r.budget)
	for i, all := range returning {
		if len(all) > 0 {
			exits = append(exits, r.ret(f, last(f.fn.Blocks[i]).(*ir.Return), all)...)
		}
	}
	return exits
}

// each runs do on each of the states.
func (r *run) each(f *frame, instr ir.Instr, all states, do func(*step)) states {
	r.budget.Spend(len(all))
	out, x := states(nil), &r.scratch
	for i := range all {
		*x = step{run: r, state: all[i], frame: f, instr: instr}
		if do(x); !x.ended {
			out = append(slices.Grow(out, len(all)-i), x.state)
		}
		out = append(out, x.forks...)
	}
	return out
}

func (x *step) execute() {
	switch instr := x.instr.(type) {
	case *ir.Assign:
		if x.assign(instr); isRecord(instr) {
			x.pass()
		}
	case *ir.Send:
		x.pass()
		if channel, v := x.eval(instr.Chan), x.eval(instr.Value); channel.Kind == thing && (v.Kind == failure || x.isContent(v)) {
			x.keep(channel.Cell, anyElement, v)
		} else {
			x.look(v)
			x.escape(v)
		}
	case *ir.Receive:
		x.receive(instr)
	}
}

func (r *run) ret(f *frame, ret *ir.Return, all states) []exit {
	exits := make([]exit, len(all))
	for i, s := range all {
		x := step{run: r, state: s, frame: f, instr: ret}
		results := x.evalAll(ret.Results)
		x.leaveFunction(ret, results)
		exits[i] = exit{x.state, results, ret}
	}
	return exits
}

// syntax returns the code of the instruction.
func (x *step) syntax() ast.Node { return x.instr.Syntax() }
