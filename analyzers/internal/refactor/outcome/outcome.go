// Package outcome tells a fix which errors reach each statement of an attempt,
// so that it can restate which of them the author meant to retry.
//
// It follows the syntax rather than a graph, because the statements that a fix
// rewrites, continue and goto, are not in a graph.
package outcome

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// Kinds is a set of kinds of error: Nil, Other, and one for each of the
// attempt's tests. The empty set marks code that is not reached.
type Kinds uint64

const (
	// Nil is success.
	Nil Kinds = 1 << iota
	// Other is an error that none of the tests accepts.
	Other
	firstTest
)

// A Test is a func(error) bool that the attempt calls, such as apierrors.IsConflict.
type Test struct {
	Func *types.Func
	Kind Kinds
}

// A State is what is known before a statement.
type State struct {
	// Written says that Kinds are those of the write's error. Before the write
	// they are those of the latest error.
	Written bool
	Kinds   Kinds
	// Err holds that error. It is nil if there is none yet, or if the statement
	// Overwriter has put another in its place.
	Err        *types.Var
	Overwriter inspector.Cursor
}

// An Attempt is the result of following one round.
type Attempt struct {
	Tests []Test
	// At has the state before each statement, and End the one after the last.
	At  map[inspector.Cursor]State
	End State

	info   *types.Info
	write  inspector.Cursor
	ends   []inspector.Cursor
	breaks map[inspector.Cursor]State
	lost   bool
}

// Follow follows the error of write through the statements. Of the others, a
// statement ends the round, and an expression is a test that comes after it.
// Follow reports false if the error is not stored, the write is in an inner
// loop, or the tests may overlap.
func Follow(info *types.Info, stmts []inspector.Cursor, write inspector.Cursor, others ...inspector.Cursor) (*Attempt, bool) {
	a := &Attempt{At: map[inspector.Cursor]State{}, info: info, write: write, ends: others, breaks: map[inspector.Cursor]State{}}
	for _, c := range slices.Concat(stmts, others) {
		for _, call := range stmt.Own[*ast.CallExpr](c) {
			if fn := a.testOf(call); fn != nil && a.Kind(fn) == 0 {
				a.Tests = append(a.Tests, Test{fn, firstTest << len(a.Tests)})
			}
		}
	}
	own := slices.ContainsFunc(a.Tests, func(t Test) bool { return t.Func.Pkg().Path() != kube.APIErrorsPath })
	a.End = a.list(stmts, State{Kinds: a.All()})
	return a, !a.lost && (!own || len(a.Tests) == 1)
}

// All returns every kind.
func (a *Attempt) All() Kinds { return firstTest<<len(a.Tests) - 1 }

// Kind returns the kind of error that fn accepts, or 0 if the attempt does not call it.
func (a *Attempt) Kind(fn *types.Func) Kinds {
	if i := slices.IndexFunc(a.Tests, func(t Test) bool { return t.Func == fn }); i >= 0 {
		return a.Tests[i].Kind
	}
	return 0
}

// Conflict returns the kind that apierrors.IsConflict accepts, or 0 if the attempt does not call it.
func (a *Attempt) Conflict() Kinds {
	for _, t := range a.Tests {
		if kube.Lookup(t.Func).Errors == kube.TestsConflict {
			return t.Kind
		}
	}
	return 0
}

func (a *Attempt) testOf(call *ast.CallExpr) *types.Func {
	fn, _ := typeutil.Callee(a.info, call).(*types.Func)
	if fn == nil || fn.Signature().Recv() != nil || fn.Signature().Params().Len() != 1 || !kube.IsError(fn.Signature().Params().At(0).Type()) ||
		!types.Identical(a.info.TypeOf(call), types.Typ[types.Bool]) {
		return nil
	}
	return fn
}

// OnlyTests reports whether cond calls nothing but tests, so that it can be left out.
func (a *Attempt) OnlyTests(cond inspector.Cursor) bool {
	for _, call := range stmt.Own[*ast.CallExpr](cond) {
		if a.testOf(call) == nil {
			return false
		}
	}
	return true
}

func (a *Attempt) list(stmts []inspector.Cursor, s State) State {
	for _, c := range stmts {
		s = a.step(c, s)
	}
	return s
}

func (a *Attempt) step(c inspector.Cursor, s State) State {
	if a.At[c] = s; slices.Contains(a.ends, c) {
		return State{}
	}
	switch n := c.Node().(type) {
	case *ast.BlockStmt:
		return a.list(stmt.In(c), s)
	case *ast.LabeledStmt:
		return a.step(c.Child(n.Stmt), s)
	case *ast.IfStmt:
		if n.Init != nil {
			s = a.step(c.Child(n.Init), s)
		}
		a.lost = a.lost || c.Child(n.Cond).Contains(a.write)
		yes, no := a.Split(n.Cond, s)
		if n.Else != nil {
			no = a.step(c.Child(n.Else), no)
		}
		return a.join(a.step(c.Child(n.Body), yes), no)
	case *ast.SwitchStmt:
		if n.Init != nil {
			s = a.step(c.Child(n.Init), s)
		}
		return a.clauses(c, n, s)
	case *ast.ForStmt, *ast.RangeStmt, *ast.SelectStmt, *ast.TypeSwitchStmt:
		return a.opaque(c, s)
	case *ast.ReturnStmt:
		return State{}
	case *ast.BranchStmt:
		a.lost = a.lost || n.Tok == token.FALLTHROUGH
		target := stmt.Target(a.info, c)
		a.breaks[target] = a.join(a.breaks[target], s)
		return State{}
	}
	return a.simple(c, s)
}

func (a *Attempt) simple(c inspector.Cursor, s State) State {
	err := stmt.ErrorOf(a.info, c.Node())
	if n, ok := c.Node().(*ast.ExprStmt); ok {
		if call, ok := n.X.(*ast.CallExpr); ok {
			if kube.Lookup(typeutil.Callee(a.info, call)).Ends != 0 {
				return State{}
			}
		}
	}
	switch {
	case s.Kinds == 0:
	case c.Contains(a.write):
		a.lost = a.lost || err == nil
		s = State{Written: true, Kinds: a.All(), Err: err}
	case err != nil && !s.Written:
		s = State{Kinds: a.All(), Err: err}
	case s.Err != nil && stmt.Assigns(a.info, s.Err, c):
		s.Err, s.Overwriter = nil, c
	}
	return s
}

func (a *Attempt) clauses(c inspector.Cursor, n *ast.SwitchStmt, rest State) State {
	var out State
	var fallback []inspector.Cursor
	for clause := range c.ChildAt(edge.SwitchStmt_Body, -1).Children() {
		tests := clause.Node().(*ast.CaseClause).List
		if tests == nil {
			fallback = stmt.In(clause)
			continue
		}
		var in State
		for _, test := range tests {
			yes := rest
			if n.Tag == nil {
				yes, rest = a.Split(test, rest)
			}
			in = a.join(in, yes)
		}
		out = a.join(out, a.list(stmt.In(clause), in))
	}
	out = a.join(out, a.list(fallback, rest))
	return a.join(out, a.breaks[c])
}

// opaque passes a state through a statement whose paths are not told apart.
func (a *Attempt) opaque(c inspector.Cursor, s State) State {
	a.lost = a.lost || c.Contains(a.write)
	if s.Err != nil && stmt.Assigns(a.info, s.Err, c) {
		s.Err, s.Overwriter = nil, c
	}
	for inner := range stmt.Own[ast.Stmt](c) {
		if inner != c {
			a.At[inner] = s
		}
	}
	return s
}

func (a *Attempt) join(s, t State) State {
	switch {
	case s.Kinds == 0:
		return t
	case t.Kinds == 0:
		return s
	case s.Written != t.Written:
		return State{Written: true, Kinds: a.All()}
	case s.Err != t.Err || s.Overwriter != t.Overwriter:
		s.Err, s.Overwriter = nil, inspector.Cursor{}
	}
	s.Kinds |= t.Kinds
	return s
}

// Split returns the states in which cond holds and in which it does not.
func (a *Attempt) Split(cond ast.Expr, s State) (yes, no State) {
	only := func(k Kinds) (yes, no State) {
		yes, no = s, s
		yes.Kinds, no.Kinds = s.Kinds&k, s.Kinds&^k
		return yes, no
	}
	holds := func(e ast.Expr) bool { return s.Err != nil && stmt.Var(a.info, e) == s.Err }
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			no, yes = a.Split(e.X, s)
			return yes, no
		}
	case *ast.CallExpr:
		if fn := a.testOf(e); fn != nil && holds(e.Args[0]) {
			return only(a.Kind(fn))
		}
	case *ast.BinaryExpr:
		switch compared := holds(e.X) && stmt.IsNil(a.info, e.Y); {
		case e.Op == token.LAND:
			first, failed := a.Split(e.X, s)
			yes, no = a.Split(e.Y, first)
			return yes, a.join(failed, no)
		case e.Op == token.LOR:
			passed, second := a.Split(e.X, s)
			yes, no = a.Split(e.Y, second)
			return a.join(passed, yes), no
		case compared && e.Op == token.EQL:
			return only(Nil)
		case compared && e.Op == token.NEQ:
			return only(^Nil)
		}
	}
	return s, s
}
