package taint

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
)

// A Trace knows the value of each expression in one function.
type Trace struct {
	*Result
	info *types.Info
	fn   *callgraph.Func

	states   map[ast.Node]state // before each reachable node of the graph
	cursors  map[ast.Node]inspector.Cursor
	paths    dataflow.Numbering[access.Path]
	switched map[*types.Var]ast.Expr // the operand for a type switch's variable
	firsts   map[ast.Expr]ast.Expr   // v for x in v, ok := x

	writes map[Input]Value
	checks []check
}

// A state is what is known at one point of a function.
type state struct {
	// cells has the variables that were given a value or tested.
	cells dataflow.Map[*cell]
	// ruledOut has the kinds that a test or a store has taken from a part of a variable.
	ruledOut dataflow.Map[Kind]
	// sifted says that a test has shown the last watch event to be no error.
	sifted bool
}

type cell struct {
	value Value
	// def is the expression that gave the variable its value on every path, or nil.
	def ast.Expr
}

// Trace follows the data through f.
func (r *Result) Trace(f *callgraph.Func) *Trace {
	t := &Trace{
		Result: r, info: r.pkg.Info, fn: f,
		states: map[ast.Node]state{}, switched: map[*types.Var]ast.Expr{}, firsts: map[ast.Expr]ast.Expr{},
		writes: map[Input]Value{},
	}
	for at := range f.Cursor.Preorder((*ast.TypeSwitchStmt)(nil)) {
		stmt := at.Node().(*ast.TypeSwitchStmt)
		for _, clause := range stmt.Body.List {
			if v, ok := t.info.Implicits[clause].(*types.Var); ok && t.local(v) {
				t.switched[v] = flow.Switched(stmt)
			}
		}
	}
	flow.Problem[state]{
		Node: func(s state, n ast.Node) state {
			t.states[n] = s // the last one is the fixed point
			return t.node(s, n)
		},
		Edge: func(s state, e flow.Edge) (state, bool) { return t.edge(s, e), true },
		Join: t.join,
	}.Solve(f.Graph(), nil)
	return t
}

// Fails returns what decides whether the type assertion at fails.
func (t *Trace) Fails(at inspector.Cursor) Value {
	if s, reached := t.stateAt(at); reached {
		e := at.Node().(*ast.TypeAssertExpr)
		return t.mismatch(s, e.X, e.Type)
	}
	return nil
}

// Captured returns the value of a variable at a function literal.
func (t *Trace) Captured(literal inspector.Cursor, v *types.Var) Value {
	if s, reached := t.stateAt(literal); reached {
		return t.variable(s, v)
	}
	return nil
}

// Operands returns the values that a call gives to the operands of a target.
func (t *Trace) Operands(call *callgraph.Call, target callgraph.Target) []Value {
	if s, reached := t.stateAt(call.Cursor); reached {
		return t.operands(s, call, target)
	}
	return make([]Value, len(call.Operands(target)))
}

// Elements returns the values in the slice or map that a call is given first.
func (t *Trace) Elements(call *callgraph.Call) Value {
	s, _ := t.stateAt(call.Cursor)
	return t.eval(s, call.Expr.Args[0]).Part(t.keyIn(t.info.TypeOf(call.Expr.Args[0]), nil))
}

// Stored returns what the function stores in a variable that is [Result.Kept].
func (t *Trace) Stored(v *types.Var) Value { return t.writes[t.input(v)] }

// cursor returns the place of an assignment or a return statement.
func (t *Trace) cursor(stmt ast.Stmt) inspector.Cursor {
	if t.cursors == nil {
		t.cursors = map[ast.Node]inspector.Cursor{}
		for at := range t.fn.Cursor.Preorder((*ast.AssignStmt)(nil), (*ast.ReturnStmt)(nil)) {
			t.cursors[at.Node()] = at
		}
	}
	return t.cursors[stmt]
}

func (t *Trace) stateAt(at inspector.Cursor) (state, bool) {
	if s, ok := t.states[at.Node()]; ok {
		return s, true
	}
	if at.Node() == t.fn.Body || at.Node() == t.fn.Cursor.Node() {
		return state{}, false
	}
	s, ok := t.stateAt(at.Parent())
	// The graph splits && and || only in the condition of a statement.
	if both, isBinary := at.Parent().Node().(*ast.BinaryExpr); ok && isBinary && isLogical(both) && at.ParentEdgeKind() == edge.BinaryExpr_Y {
		s = t.assume(s, both.X, both.Op == token.LAND)
	}
	return s, ok
}

func isLogical(e *ast.BinaryExpr) bool { return e.Op == token.LAND || e.Op == token.LOR }

func (t *Trace) join(old, next state) (state, bool) {
	cells, grown := old.cells.Join(next.cells, func(key int, a, b *cell) *cell {
		v := t.paths.Key(key).Var
		x, y := t.orInitial(old, a, v), t.orInitial(next, b, v)
		joined := cell{value: x.value.Join(y.value)}
		if x.def == y.def {
			joined.def = x.def
		}
		if joined.def == x.def && slices.Equal(joined.value, x.value) {
			return a
		}
		return &joined
	})
	ruledOut, shrunk := old.ruledOut.Join(next.ruledOut, func(_ int, a, b Kind) Kind { return a & b })
	return state{cells, ruledOut, old.sifted && next.sifted}, grown || shrunk || old.sifted && !next.sifted
}

func (t *Trace) cell(s state, v *types.Var) cell {
	return t.orInitial(s, s.cells.Get(t.paths.Of(access.Path{Var: v})), v)
}

func (t *Trace) orInitial(s state, c *cell, v *types.Var) cell {
	if c != nil {
		return *c
	}
	return cell{value: t.initial(s, v)}
}

func (t *Trace) set(s state, v *types.Var, c cell) state {
	key := t.paths.Of(access.Path{Var: v})
	if old := t.cell(s, v); old.def != c.def || !slices.Equal(old.value, c.value) {
		s.cells = s.cells.Set(key, &c)
	}
	return s
}

func (t *Trace) variable(s state, v *types.Var) Value {
	value := t.cell(s, v).value
	if s.sifted {
		return value.Only(^Event)
	}
	return value
}

// initial returns the value of a variable that the function has not assigned.
func (t *Trace) initial(s state, v *types.Var) Value {
	if operand := t.switched[v]; operand != nil {
		return t.asserted(t.eval(s, operand), v.Type())
	}
	in := t.inputOf(v)
	if in == 0 {
		return nil
	}
	n := t.nature(v.Type())
	switch {
	case in < 0 || n.given == nil:
		return Value{{From: in, Kinds: all}}.narrow(n.holds)
	case n.object && t.fn.Obj != nil && !t.fn.Obj.Exported() && !t.fn.Escapes() && len(t.fn.Callers) > 0:
		// Its callers may have tested the object's kind.
		return Value{{Kinds: Text}, {From: in, Kinds: Loose | Shaped | Event}}
	case n.object && types.IsInterface(v.Type()):
		return n.given.Join(Value{{From: in, Kinds: Event}})
	}
	return n.given
}

// inputOf returns the input that a variable is, or 0.
func (t *Trace) inputOf(v *types.Var) Input {
	if i := slices.Index(t.fn.Operands, v); i >= 0 {
		return Input(i + 1)
	}
	if t.Kept(v) || v.Kind() != types.PackageVar && !t.local(v) && within(v, t.fn.Outermost()) {
		return t.input(v)
	}
	return 0
}

func (t *Trace) local(v *types.Var) bool { return within(v, t.fn) }

func within(v *types.Var, f *callgraph.Func) bool {
	return f.Cursor.Node().Pos() <= v.Pos() && v.Pos() < f.Body.End()
}
