// Package attempt describes a retry as its fixes see it: the statements that are
// repeated, and the ways by which an error leads to the next round.
package attempt

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/retry"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A Form is how a retry repeats its attempt.
type Form int

// The forms.
const (
	Closure     Form = iota + 1 // a function that is given to a retry helper or a poller
	Loop                        // the body of a for or range statement
	Label                       // the statements from a label on
	Recursion                   // the body of a function that calls itself
	SecondWrite                 // what follows a failed write, once
)

// An Attempt is one round of a retry.
type Attempt struct {
	Pkg  *effects.Package
	Form Form
	// Func has Stmts, and Write is the call among them that is the write or leads to it.
	Func  *ir.Func
	Stmts []inspector.Cursor
	Write inspector.Cursor
	// Request is the write itself. It is not valid if that lies in another package.
	Request inspector.Cursor
	// Repeater is the function, the loop, the labelled statement, the recursive
	// call or the first write.
	Repeater inspector.Cursor
	// Helper is the library's call that repeats a closure, and Entry is Helper or
	// the call of the user's wrapper around it. Either may not be valid.
	Helper, Entry inspector.Cursor
	// Final stands for the errors that end the retry.
	Final effects.Outcome

	site   inspector.Cursor
	traces map[effects.Outcome]*dataflow.Trace
}

// Of returns the attempt of a retry, or nil if no one function holds it.
func Of(p *effects.Package, f retry.Bug) *Attempt {
	a := &Attempt{Pkg: p, Write: f.Site, Repeater: f.Repeater(p.Package.Package), Request: f.Write, site: f.Site, Final: effects.NoConflict, traces: map[effects.Outcome]*dataflow.Trace{}}
	if !a.Repeater.Valid() {
		a.Repeater = f.Loop
	}
	if f.Loop.Valid() && a.Retrier(f.Loop).Kind != 0 {
		a.Helper = f.Loop
	}
	if a.Entry = f.Entry; !a.Entry.Valid() || a.Entry == f.Site {
		a.Entry = f.Loop
	}
	if literal := givenLiteral(p, f); literal.Valid() && a.Helper.Valid() && a.repeatedBy(a.Helper.Node().(*ast.CallExpr)) == nil {
		a.Repeater, a.Entry = literal, literal.Parent() // the helper is in a wrapper that has several callers
	}
	if !a.findForm() {
		return nil
	}
	if a.Write = a.callTowards(f); !a.Write.Valid() || p.Call(a.Write) == nil {
		return nil
	}
	a.Func = p.Around(a.Write)
	return a
}

// At returns the same attempt, as seen from another of its writes.
func (a *Attempt) At(write inspector.Cursor) *Attempt {
	other := *a
	other.Write, other.traces = write, map[effects.Outcome]*dataflow.Trace{}
	return &other
}

// givenLiteral returns the literal around the write's site, if that is an argument of a call.
func givenLiteral(p *effects.Package, f retry.Bug) inspector.Cursor {
	if c := p.Enclosing(f.Site).Cursor; c.ParentEdgeKind() == edge.CallExpr_Args {
		return c
	}
	return inspector.Cursor{}
}

func (a *Attempt) findForm() bool {
	if !a.Repeater.Valid() {
		return a.findFirstWrite()
	}
	switch n := a.Repeater.Node().(type) {
	case *ast.FuncLit:
		a.Form, a.Stmts = Closure, stmt.In(a.Repeater.Child(n.Body))
	case *ast.ForStmt, *ast.RangeStmt:
		a.Form = Loop
		a.Stmts = stmt.In(a.Body())
	case *ast.LabeledStmt:
		if stmt.Listed(a.Repeater) {
			a.Form, a.Stmts = Label, append([]inspector.Cursor{a.Repeater}, stmt.After(a.Repeater)...)
		}
	case *ast.CallExpr:
		fn, form := a.Pkg.CallAt(n).Only(), Recursion
		if a.Repeater == a.Helper {
			fn, form = a.repeatedBy(n), Closure
		} else if fn != a.Pkg.Enclosing(a.Repeater) {
			return false
		}
		if fn == nil {
			return false
		}
		if a.Form, a.Stmts = form, stmt.In(fn.Cursor.Child(fn.Body)); form == Closure {
			a.Repeater = fn.Cursor
		}
	}
	return len(a.Stmts) > 0
}

// repeatedBy returns the function that a retry helper is given, or nil.
func (a *Attempt) repeatedBy(helper *ast.CallExpr) *callgraph.Func {
	targets := a.Pkg.Resolve(helper.Args[a.Retrier(a.Helper).Func])
	if !targets.Complete || len(targets.List) != 1 {
		return nil
	}
	return targets.List[0].Func
}

// findFirstWrite looks for the write after whose conflict Write runs.
func (a *Attempt) findFirstWrite() bool {
	f := a.Pkg.Around(a.Write)
	for _, call := range slices.Backward(f.Source.Calls) {
		if call.Expr.End() > a.Write.Node().Pos() || !kube.Lookup(call.Callee).Request.Verb.Writes() {
			continue
		}
		first := stmt.Holding(call.Cursor)
		a.Form, a.Repeater, a.Stmts = SecondWrite, call.Cursor, append([]inspector.Cursor{first}, stmt.After(first)...)
		return true
	}
	return false
}

// callTowards returns the attempt's one call that is the write or leads to it.
func (a *Attempt) callTowards(f retry.Bug) (found inspector.Cursor) {
	fn := a.Pkg.Enclosing(a.Stmts[0])
	for _, c := range []inspector.Cursor{f.Site, f.Write} {
		if c.Valid() && a.Holds(c) && a.Pkg.Enclosing(c) == fn {
			return c
		}
	}
	for _, call := range fn.Calls {
		if a.Holds(call.Cursor) && (Way(call, f.Write) != nil || Way(call, f.Site) != nil || a.Retrier(call.Cursor).Kind != 0 && call.Cursor.Contains(f.Site)) {
			if found.Valid() {
				return inspector.Cursor{}
			}
			found = call.Cursor
		}
	}
	return found
}

// Retrier describes the library function that c calls, if it is a call.
func (a *Attempt) Retrier(c inspector.Cursor) kube.Retrier {
	if c.Valid() {
		if expr, ok := c.Node().(*ast.CallExpr); ok && a.Pkg.CallAt(expr) != nil {
			return kube.Lookup(a.Pkg.CallAt(expr).Callee).Retry
		}
	}
	return kube.Retrier{}
}

// Body returns the body of a [Loop]. It is not valid for other forms.
func (a *Attempt) Body() inspector.Cursor {
	if a.Form != Loop {
		return inspector.Cursor{}
	}
	return stmt.LoopBody(a.Repeater)
}

// Holds reports whether c lies in the attempt.
func (a *Attempt) Holds(c inspector.Cursor) bool {
	return slices.ContainsFunc(a.Stmts, func(s inspector.Cursor) bool { return s.Contains(c) })
}

// Has reports whether an instruction comes from the attempt.
func (a *Attempt) Has(i ir.Instr) bool {
	return a.Stmts[0].Node().Pos() <= i.Syntax().Pos() && i.Syntax().End() <= a.Stmts[len(a.Stmts)-1].Node().End()
}

// BeforeWrite returns the code of the attempt that precedes its write, the latest first.
func (a *Attempt) BeforeWrite() (nodes []inspector.Cursor) {
	for c := range stmt.Preceding(a.Write) {
		if !a.Holds(c) {
			break
		}
		nodes = append(nodes, c)
	}
	return nodes
}

// Polls reports whether the attempt is a condition, which returns a bool and an error.
func (a *Attempt) Polls() bool {
	results := a.Func.Source.Sig.Results()
	return a.Form == Closure && results.Len() == 2 && types.Identical(results.At(0).Type(), types.Typ[types.Bool])
}

// IsAssertion reports whether the attempt is given to Gomega's Eventually.
func (a *Attempt) IsAssertion() bool { return a.Retrier(a.Helper).Kind == kube.UntilMatch }

// After returns what may run in this round once the write has had an outcome.
func (a *Attempt) After(outcome effects.Outcome) *dataflow.Trace {
	if a.traces[outcome] == nil {
		a.traces[outcome] = a.Follow(a.Write, outcome)
	}
	return a.traces[outcome]
}

// Follow is [Attempt.After] for any call in the attempt.
func (a *Attempt) Follow(call inspector.Cursor, outcome effects.Outcome) *dataflow.Trace {
	var loop ast.Node
	if a.Form == Loop || a.Form == Label {
		loop = a.Repeater.Node()
	}
	return effects.Follow(a.Func, a.Pkg.Call(call), outcome, loop)
}

// Again returns the statements by which a trace may begin the next round. A
// loop's body stands for its own end.
func (a *Attempt) Again(t *dataflow.Trace) (ways []inspector.Cursor) {
	for _, c := range a.Ends() {
		if t.Passes(c.Node()) && (a.Form != Closure || a.asksForMore(t, c.Node())) {
			ways = append(ways, c)
		}
	}
	return ways
}

// Ends returns all the statements that may begin the next round.
func (a *Attempt) Ends() (ends []inspector.Cursor) {
	for _, s := range a.Stmts {
		for c, n := range stmt.Own[ast.Stmt](s) {
			switch n := n.(type) {
			case *ast.ReturnStmt:
				if a.Form == Closure {
					ends = append(ends, c)
				}
			case *ast.BranchStmt:
				if (n.Tok == token.CONTINUE || n.Tok == token.GOTO) && stmt.Target(a.Pkg.Info, c) == a.Repeater {
					ends = append(ends, c)
				}
			}
		}
	}
	switch a.Form {
	case Loop:
		ends = append(ends, a.Body())
	case Recursion:
		for _, call := range a.Func.Source.Calls {
			if call.Only() == a.Func.Source {
				ends = append(ends, stmt.Holding(call.Cursor))
			}
		}
	}
	return ends
}

// asksForMore reports whether a closure's return may make its helper go on.
func (a *Attempt) asksForMore(t *dataflow.Trace, syntax ast.Node) bool {
	return slices.ContainsFunc(t.Returns, func(ret *ir.Return) bool {
		if ret.Syntax() != syntax {
			return false
		}
		err := t.Returned(ret)
		if a.Polls() && !err.Fails() {
			return t.Before(ret).Of(ret.Results[0]) != dataflow.Set
		}
		return a.Retrier(a.Helper).Kind != kube.Poll && err&dataflow.TheError != 0 || err != dataflow.Zero && a.RetriesAnyError()
	})
}

// RetriesAnyError reports whether a closure's helper may go on after an error that is no conflict.
func (a *Attempt) RetriesAnyError() bool {
	if a.Form != Closure {
		return false
	}
	switch a.Retrier(a.Helper).Kind {
	case kube.OnConflict:
		return false
	case kube.Poll:
		return a.Entry != a.Helper // a wrapper may turn an error into "not yet"
	case kube.OnError:
		return !slices.ContainsFunc(a.Pkg.Call(a.Helper).Args, func(arg ir.Value) bool {
			predicate, ok := arg.(*ir.FuncValue)
			return ok && kube.Lookup(predicate.Obj).Errors == kube.TestsConflict
		})
	}
	return true
}

// OutlastsOtherErrors reports whether the retry may go on after a write that failed without a conflict.
func (a *Attempt) OutlastsOtherErrors() bool {
	if a.IsAssertion() {
		return true
	}
	t := a.After(effects.NoConflict)
	if a.Form == Closure && !a.RetriesAnyError() && !a.Polls() {
		return false
	}
	return len(a.Again(t)) > 0 && (a.Form != Loop || a.Onward(effects.NoConflict).Reaches(a.Pkg.Call(a.Write)))
}

// Onward is like [Attempt.After], but goes on through the head of a loop, which may test the error.
func (a *Attempt) Onward(outcome effects.Outcome) *dataflow.Trace {
	return effects.Follow(a.Func, a.Pkg.Call(a.Write), outcome, nil)
}

// Error returns the variable that holds the write's conflict just before c, or
// at its end if c is the loop's body. It returns nil if there is none in scope.
func (a *Attempt) Error(c inspector.Cursor) *types.Var {
	at := c.Node().Pos()
	if _, body := c.Node().(*ast.BlockStmt); body {
		at = c.Node().End() - 1
	}
	for _, v := range a.After(effects.Conflict).Holders(c.Node()) {
		if _, found := a.Pkg.Types.Scope().Innermost(at).LookupParent(v.Name(), at); found == v {
			return v
		}
	}
	return nil
}

// OnlyConflictReaches reports whether no other outcome of the write leads to c,
// and no way round the write does.
func (a *Attempt) OnlyConflictReaches(c inspector.Cursor) bool {
	return !a.After(effects.Success).Passes(c.Node()) && !a.After(a.Final).Passes(c.Node()) && a.FollowsWrite(c)
}

// FollowsWrite reports whether each way from the start of the round to c passes the write.
func (a *Attempt) FollowsWrite(c inspector.Cursor) bool {
	write := stmt.Holding(a.Write)
	if holder, ok := write.Node().(*ast.IfStmt); ok && holder.Body.End() < a.Write.Node().Pos() {
		return false // it is in an else if
	}
	return write.Parent().Contains(c) && (c == write.Parent() || write.Node().Pos() <= c.Node().Pos())
}

// Way returns the calls that lead from a call down to the write, both included,
// or nil if the package's own functions do not lead there.
func Way(from *callgraph.Call, write inspector.Cursor) []*callgraph.Call {
	seen := map[*callgraph.Func]bool{from.In: true}
	var descend func(*callgraph.Call) []*callgraph.Call
	descend = func(call *callgraph.Call) []*callgraph.Call {
		if call.Cursor == write {
			return []*callgraph.Call{call}
		}
		for _, t := range call.List {
			if t.Func == nil || seen[t.Func] {
				continue
			}
			seen[t.Func] = true
			for _, next := range t.Func.Calls {
				if rest := descend(next); rest != nil {
					return append([]*callgraph.Call{call}, rest...)
				}
			}
		}
		return nil
	}
	return descend(from)
}
