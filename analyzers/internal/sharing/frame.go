package sharing

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/flow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/summary"
)

// A frame runs one function on abstract values.
type frame struct {
	*analyzer
	fn        *summary.Func
	outermost ast.Node
	roots     map[rootKey]*root
	callees   map[*summary.Call]callee
	choices   map[ast.Node]*choice

	memory memory
	// call is the call being made, and serial counts what has been made for it.
	call   ast.Node
	serial int

	// The rest is filled in while recording: when a block runs for the last time.
	recording bool
	exit      *memory
	effects   effects
	found     found
}

// found is what a function does with cached objects itself.
type found struct {
	writes []cacheWrite
	kept   []keptObject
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
func (a *analyzer) interpret(fn *summary.Func) (effects, found) {
	f := &frame{
		analyzer:  a,
		fn:        fn,
		outermost: fn.Outermost().Cursor.Node(),
		roots:     map[rootKey]*root{},
		callees:   map[*summary.Call]callee{},
		choices:   map[ast.Node]*choice{},
	}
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
	if f.exit != nil {
		f.memory = *f.exit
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

func isDeferredLiteral(c *summary.Call) bool {
	_, literal := ast.Unparen(c.Expr.Fun).(*ast.FuncLit)
	return c.Defer && literal
}

func (f *frame) run(in memory, b *flow.Block) {
	f.memory = in
	for _, n := range b.Nodes {
		f.execute(n)
	}
}

func (f *frame) execute(n ast.Node) {
	switch n := n.(type) {
	case *ast.AssignStmt:
		f.assign(n, n.Lhs, n.Rhs)
	case *ast.ValueSpec:
		names := make([]ast.Expr, len(n.Names))
		for i, name := range n.Names {
			names[i] = name
		}
		f.assign(n, names, n.Values)
	case *ast.IncDecStmt:
		f.put(n, n.X, f.place(n.X), nil)
	case *ast.SendStmt:
		v := f.eval(n.Value)
		f.add(f.memory.walk(f.place(n.Chan), element).at, v)
	case *ast.ExprStmt:
		f.eval(n.X)
	case *ast.GoStmt:
		f.evalCall(n.Call)
	case *ast.DeferStmt:
		if c := f.pkg.CallAt(n.Call); c != nil && !isDeferredLiteral(c) {
			f.evalCall(n.Call)
		}
	case *ast.ReturnStmt:
		f.finish(n)
	case ast.Expr: // kept for the edges of a range or a type switch
		if v := f.eval(n); v != nil {
			f.memory = f.memory.store(f.operandOf(n).at, v)
		}
	}
}

func (f *frame) operandOf(e ast.Expr) place {
	return place{at: refs{{root: f.root(rootKey{node: e, serial: -1})}}}
}

// follow binds the variables that an edge declares.
func (f *frame) follow(e flow.Edge) {
	switch {
	case !e.Holds:
	case e.Kind == flow.TypeCase:
		if v, ok := f.info.Implicits[e.Stmt].(*types.Var); ok && f.tracked(v.Type()) {
			f.memory = f.memory.store(f.variable(v).at, asserted(f.memory.read(f.operandOf(e.Tag)), v.Type()))
		}
	case e.Kind == flow.Range:
		loop := e.Stmt.(*ast.RangeStmt)
		item := loop.Value
		if item == nil && yieldsOnlyElements(f.info.TypeOf(loop.X)) {
			item = loop.Key
		}
		if item != nil && f.tracked(f.info.TypeOf(item)) {
			f.put(loop, item, f.place(item), f.memory.read(f.memory.walk(f.operandOf(loop.X), element)))
		}
	}
}

func (f *frame) assign(stmt ast.Node, lhs, rhs []ast.Expr) {
	values := f.evalAll(rhs, len(lhs))
	places := make([]place, len(lhs))
	for i, e := range lhs {
		places[i] = f.place(e)
	}
	for i, e := range lhs {
		// A new variable's own root will do for a new value, and takes no room.
		if name, ok := e.(*ast.Ident); ok && f.info.Defs[name] != nil && len(places[i].at) > 0 && f.isNew(values[i], stmt) {
			f.memory = f.memory.set(places[i].at[0].root, nil)
			continue
		}
		f.put(stmt, e, places[i], values[i])
	}
}

// put assigns v to lhs, which denotes p.
func (f *frame) put(stmt ast.Node, lhs ast.Expr, p place, v value) {
	if f.recording && f.mayBeInObject(lhs) {
		f.write(p.at, how{site: site{stmt, lhs}})
	}
	if !f.tracked(f.info.TypeOf(lhs)) {
		return
	}
	f.noteKept(lhs, v)
	// An element that is replaced by something new is taken to be the one that
	// is used next, as in pods[i] = pods[i].DeepCopy().
	if _, indexed := ast.Unparen(lhs).(*ast.IndexExpr); indexed && v.whole().foreign() {
		f.add(p.at, v)
	} else {
		f.memory = f.memory.store(p.at, v)
	}
}

// add makes v one of the elements at each of the places.
func (f *frame) add(places refs, v value) {
	for _, at := range places {
		f.memory = f.memory.store(refs{at}, f.memory.load(refs{at}).union(v))
	}
}

// write notes a change to the places, if they are not the function's own.
func (f *frame) write(places refs, h how) {
	shared := func(at ref) bool { return at.root.foreign() && at.path.indirect() }
	if !f.recording || !slices.ContainsFunc(places, shared) || f.onlyWhenOwn(places, h) {
		return
	}
	for _, at := range places {
		switch {
		case !shared(at):
		case at.root.kind == cached:
			f.found.writes = append(f.found.writes, cacheWrite{at.root.origin, at.path, h})
		default:
			f.effects.Writes = append(f.effects.Writes, write{f.sourceOf(at), f.exported(h)})
		}
	}
}

func (f *frame) finish(ret *ast.ReturnStmt) {
	results := f.fn.Sig.Results()
	values := f.evalAll(ret.Results, results.Len())
	if !f.recording {
		return
	}
	if f.effects.Results == nil {
		f.effects.Results = make([]shape, results.Len())
	}
	for i, v := range values {
		if len(ret.Results) == 0 {
			v = f.memory.read(f.variable(results.At(i)))
		}
		if f.tracked(results.At(i).Type()) {
			f.effects.Results[i] = append(f.effects.Results[i], f.shapeOf(v)...)
		}
	}
	exit := f.memory
	if f.exit != nil {
		exit, _ = f.exit.join(exit)
	}
	f.exit = &exit
}

func (f *frame) root(key rootKey) *root {
	r := f.roots[key]
	if r == nil {
		r = &root{rootKey: key, id: len(f.roots)}
		f.roots[key] = r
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
