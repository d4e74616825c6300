package alias

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
)

// A frame runs one function on abstract values.
type frame struct {
	*analyzer
	fn        *callgraph.Func
	outermost ast.Node
	foreign   []*root
	callees   map[*callgraph.Call]callee
	choices   map[ast.Node]*choice
	guards    map[inspector.Cursor][]inspector.Cursor
	loopItems map[types.Object]bool

	memory memory
	reads  bool // some flag has been linked to a read
	// call is the call being made, and serial counts what has been made for it.
	call   ast.Node
	serial int

	// The rest is filled in while recording: when a block runs for the last time.
	recording bool
	exits     []memory
	effects   effects
	found     found
}

// found is what a function does with cached objects itself.
type found struct {
	writes []cacheWrite
	kept   []keptObject
	// whole are the arguments that are a cached object itself, of calls that write.
	whole []ast.Expr
}

type cacheWrite struct {
	origin *Origin
	path   path
	how    how
}

// A site is a statement or call, and the expression whose memory it may write.
type site struct {
	at     ast.Node
	object ast.Expr
}

// interpret returns the effects of fn and its writes to cached objects.
func (a *analyzer) interpret(fn *callgraph.Func) (effects, found) {
	f := &frame{
		analyzer:  a,
		fn:        fn,
		outermost: fn.Outermost().Cursor.Node(),
		callees:   map[*callgraph.Call]callee{},
		choices:   map[ast.Node]*choice{},
		guards:    map[inspector.Cursor][]inspector.Cursor{},
		loopItems: map[types.Object]bool{},
	}
	clear(a.roots)
	f.enter()
	f.solve(fn.Graph().Blocks)
	f.leave()
	return f.effects, f.found
}

// solve runs the blocks, and records what each does once its memory has settled.
//
// It takes every loop to run at least once. After
//
//	for i := range pods { pods[i] = pods[i].DeepCopy() }
//
// no pod is shared, as the path that skips the body has none.
func (f *frame) solve(blocks []*flow.Block) {
	repeats, inLoop := loops(blocks)
	states := flow.Forward(f.memory, func(i int, in memory, emit func(int, memory)) {
		f.recording = !inLoop[i]
		f.run(in, blocks[i])
		out := f.memory
		for _, e := range blocks[i].Edges {
			if repeats[i] && e.To == loopExit(blocks[i]) {
				continue
			}
			f.memory = out
			f.follow(e)
			emit(e.To.Index, f.memory)
			if e.To.Index <= i && repeats[e.To.Index] {
				emit(loopExit(e.To).Index, f.memory)
			}
		}
	}, memory.join)

	f.recording = true
	for i, b := range blocks {
		if m, reached := states[i]; reached && inLoop[i] {
			f.run(m, b)
		}
	}
}

// loops says which blocks test a loop that can repeat, and which may run again.
func loops(blocks []*flow.Block) (repeats, inLoop []bool) {
	repeats, inLoop = make([]bool, len(blocks)), make([]bool, len(blocks))
	head := len(blocks)
	for i, b := range slices.Backward(blocks) {
		for _, e := range b.Edges {
			if e.To.Index <= i {
				head, repeats[e.To.Index] = min(head, e.To.Index), isLoopTest(e.To)
			}
		}
		inLoop[i] = head <= i
	}
	return repeats, inLoop
}

// isLoopTest reports whether b decides if a range or a counting loop goes on.
func isLoopTest(b *flow.Block) bool {
	if len(b.Edges) != 2 {
		return false
	}
	loop, ok := b.Edges[0].Stmt.(*ast.ForStmt)
	return b.Edges[0].Kind == flow.Range || ok && loop.Post != nil && loop.Cond == b.Edges[0].Cond
}

func loopExit(test *flow.Block) *flow.Block { return test.Edges[1].To }

// enter gives the operands their values: a caller's, or for a callback the cache's.
func (f *frame) enter() {
	for _, v := range f.fn.Operands {
		if f.tracked(v.Type()) {
			f.memory = f.memory.store(f.variable(v).at, valueOf(ref{root: f.root(rootKey{kind: operand, variable: v})}))
		}
	}
	for _, o := range f.received[f.fn] {
		f.memory = f.memory.store(f.variable(o.Param).at.then(parsePart(o.Field)), f.cachedValue(o))
	}
}

// leave runs the deferred literals and completes the effects.
func (f *frame) leave() {
	if len(f.exits) > 0 {
		if !slices.ContainsFunc(f.fn.Calls, isDeferredLiteral) && !slices.ContainsFunc(f.exits, f.changesCallers) {
			f.exits = f.exits[:1] // they differ only in what no caller sees
		}
		f.memory = joinAll(f.exits)
		for _, c := range slices.Backward(f.fn.Calls) {
			if isDeferredLiteral(c) {
				f.evalCall(c.Expr)
			}
		}
		f.effects.Stores = f.stores()
	}
	f.effects.Writes = distinctWrites(f.effects.Writes)
	f.effects.Calls = distinctCalls(f.effects.Calls)
	shared := false
	for i, result := range f.effects.Results {
		f.effects.Results[i] = result.normal()
		shared = shared || len(result) > 0
	}
	if !shared || f.copiesOnRequest() {
		f.effects.Results = nil
	}
}

func (f *frame) changesCallers(m memory) bool {
	return slices.ContainsFunc(f.foreign, func(r *root) bool { return m.of(r) != nil })
}

func isDeferredLiteral(c *callgraph.Call) bool {
	_, literal := ast.Unparen(c.Expr.Fun).(*ast.FuncLit)
	return c.Defer && literal
}

func (f *frame) root(key rootKey) *root {
	r := f.roots[key]
	if r == nil {
		r = &root{rootKey: key, id: len(f.roots)}
		f.roots[key] = r
		if r.foreign() {
			f.foreign = append(f.foreign, r)
		}
	}
	return r
}

func (f *frame) variable(v *types.Var) place {
	key := rootKey{variable: v}
	if f.fn.Obj == nil && v.Kind() != types.PackageVar && !encloses(f.fn.Cursor.Node(), v.Pos()) {
		key.kind = captured
	}
	return place{at: refs{{root: f.root(key)}}}
}

func encloses(n ast.Node, pos token.Pos) bool { return n.Pos() <= pos && pos < n.End() }

// allocate returns a root for new memory. It is the same each time round a loop.
func (f *frame) allocate(kind rootKind, at ast.Node) *root {
	key := rootKey{kind: kind, node: at}
	if at == f.call {
		f.serial++
		key.serial = f.serial
	}
	r := f.root(key)
	f.memory = f.memory.set(r, nil)
	return r
}

// fresh returns a value that shares nothing.
func (f *frame) fresh(kind rootKind, at ast.Node) value {
	return valueOf(ref{root: f.allocate(kind, at)})
}

// isNew reports whether v was made within n, and refers to nothing older.
func (f *frame) isNew(v value, n ast.Node) bool {
	if len(v) == 0 {
		return true
	}
	if len(v) > 1 || len(v[0].refs) != 1 {
		return false
	}
	r := v[0].refs[0].root
	return r.kind == local && r.node != nil && contains(n, r.node) && f.memory.of(r) == nil
}

// holding returns a new pointer, map or slice with v behind it.
func (f *frame) holding(kind rootKind, at ast.Node, step path, v value) value {
	made := f.fresh(kind, at)
	if !f.isNew(v, at) {
		f.memory = f.memory.store(made.whole().then(step), v)
	}
	return made
}

func (f *frame) cachedValue(o *Origin) value {
	return valueOf(ref{root: f.root(rootKey{kind: cached, origin: o})})
}
