package reread

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// An exit is a return, a break or a continue of the recipe, as the attempt spells it.
type exit struct {
	// start comes before the text of err, if that is not nil. The zero exit keeps its own text.
	start string
	err   ast.Expr
	// exact says that the function ends as it did, so that the first attempt may take this way too.
	exact bool
	// impossible says that the attempt can only fail in its place.
	impossible bool
}

// afterGuard are the classes that may follow a guard which ends a later attempt,
// although the same guard skips them before the first.
const afterGuard = effects.Print | effects.Release

// translate returns what an exit of the recipe becomes in the attempt. Success
// may be followed by the allowed classes, which the exit used to skip.
func (r *rewrite) translate(c inspector.Cursor, allowed effects.Class) exit {
	ret, returns := c.Node().(*ast.ReturnStmt)
	if r.Form != attempt.Closure {
		keeps := returns || c.Node().(*ast.BranchStmt).Label != nil
		return exit{exact: keeps, impossible: !keeps}
	}
	var err ast.Expr
	if returns && edit.ReturnsError(r.info, c) {
		if len(ret.Results) != edit.Results(r.info, c).Len() {
			return exit{impossible: true}
		}
		err = ret.Results[len(ret.Results)-1]
	}
	if guard := c.Parent().Parent(); r.roughly {
		allowed |= effects.Print
		if failed := stmt.Failed(r.info, c); returns && len(ret.Results) == 0 && failed != nil && stmt.Guards(r.info, guard.Node(), failed) {
			err = guard.Node().(*ast.IfStmt).Cond.(*ast.BinaryExpr).X
		}
	}
	switch {
	case err != nil && !stmt.IsNil(r.info, err) && r.MakesConflict(r.leadingTo(c)...):
		return exit{impossible: true} // the helper would retry it
	case err != nil && r.Fails(c, err):
		return exit{start: r.returning("false"), err: err, exact: r.failureEndsLike(c)}
	case !r.successEndsLike(c, allowed):
		return exit{impossible: true}
	case err == nil || stmt.IsNil(r.info, err):
		return exit{start: r.returning("true") + "nil", exact: true}
	}
	return exit{start: r.returning("true"), err: err, exact: r.failureEndsLike(c)}
}

// leadingTo returns an exit with the code from which its error may come.
func (r *rewrite) leadingTo(exit inspector.Cursor) []inspector.Cursor {
	if r.origin.read != nil {
		return append(r.recipe(), exit, r.origin.read.call)
	}
	return append(r.recipe(), exit)
}

// returning returns the start of a closure's return statement, up to its error.
func (r *rewrite) returning(done string) string {
	if r.Polls() {
		return "return " + done + ", "
	}
	return "return "
}

// fail returns the statement by which the attempt ends with an error.
func (r *rewrite) fail(at inspector.Cursor, err string) string {
	if results := edit.Results(r.info, at); r.IsAssertion() && results.Len() == 1 && gotype.Is(results.At(0).Type(), types.IsBoolean) {
		return "return false"
	}
	if !edit.ReturnsError(r.info, at) {
		r.withhold(noWayOut, r.object.text)
	}
	return r.b.Return(at, err)
}

// giveUp fails with a new error about the object.
func (r *rewrite) giveUp(at inspector.Cursor, o object, what string) string {
	return r.fail(at, r.b.Member(at, kube.Errorf)+`("%s `+what+`", `+o.meta("Name")+")")
}

// afterRetry follows an outcome of the retry helper through the function around
// it. It returns nil if a wrapper stands between the two.
func (r *rewrite) afterRetry(outcome effects.Outcome) *dataflow.Trace {
	if !r.Helper.Valid() || r.Entry != r.Helper || r.Pkg.Around(r.Helper) != r.Pkg.Around(r.anchor) || !kube.IsError(r.info.TypeOf(r.Helper.Node().(ast.Expr))) {
		return nil
	}
	var loop ast.Node
	if around := r.Pkg.Call(r.Helper).Block().Loop; around != nil {
		loop = around.Syntax
	}
	return effects.Follow(r.Pkg.Around(r.Helper), r.Pkg.Call(r.Helper), outcome, loop)
}

// successEndsLike reports whether the function does after a successful retry what it does at the exit c.
func (r *rewrite) successEndsLike(c inspector.Cursor, allowed effects.Class) bool {
	t := r.afterRetry(effects.Success)
	if t == nil || !quiet(r.Pkg.OfTrace(t), allowed) || r.recordsUpdate(c) {
		return false
	}
	if branch, ok := c.Node().(*ast.BranchStmt); ok {
		loop := r.Pkg.Call(r.Helper).Block().Loop
		return branch.Tok == token.CONTINUE && len(t.Returns) == 0 && loop != nil && stmt.Target(r.info, c).Node() == loop.Syntax
	}
	return !t.Repeats && !slices.ContainsFunc(t.Returns, func(ret *ir.Return) bool {
		return t.Returned(ret) != dataflow.Zero || r.otherResults(ret.Syntax(), c) != r.otherResults(c.Node(), c)
	})
}

// recordsUpdate reports whether the code from a guard to the write notes that the guard has been
// passed, as `changed = true` does, or keeps the write's result. Success would then say too much.
func (r *rewrite) recordsUpdate(guard inspector.Cursor) bool {
	later := slices.DeleteFunc(slices.Clone(r.region), func(s *step) bool { return s.first().Node().Pos() < guard.Node().End() })
	var notes []inspector.Cursor
	for _, s := range later {
		if s.role != recipe && !s.Has(^effects.Log) {
			notes = append(notes, s.nodes...)
		}
	}
	inside := r.Pkg.OfInstrs(r.Func, func(i ir.Instr) bool {
		_, assigns := i.(*ir.Assign)
		return assigns && effects.In(i, append(r.BeforeWrite(), r.Write.Parent())...)
	})
	scope := slices.Concat(r.recipe(), r.Stmts)
	stores := slices.Concat(r.Pkg.Of(notes...).Outside(nodesOf(later)...), inside.Besides(r.object.place.Var).Outside(scope...))
	return !quiet(effects.Effect{Stores: stores}, 0)
}

// failureEndsLike reports whether the function only returns the error of the retry, with the other results of c.
func (r *rewrite) failureEndsLike(c inspector.Cursor) bool {
	t := r.afterRetry(effects.Failure)
	if t == nil || t.Repeats {
		return false
	}
	e := r.Pkg.OfTrace(t)
	// What the attempt has yet to compute must not be looked at.
	unset := func(p access.Path) bool {
		return p.Var != nil && !kube.IsError(p.Var.Type()) && (p.Var == r.object.place.Var && r.origin.read != nil && r.origin.read.target == nil || stmt.Declares(p.Var, r.recipe()...))
	}
	untested := r.Pkg.Handling(r.Helper).Tests == "" || r.roughly && !edit.ReturnsError(r.info, c) // where only a log line can come of it
	return quiet(e, effects.Print) && !slices.ContainsFunc(e.Loads, unset) && untested &&
		!slices.ContainsFunc(t.Returns, func(ret *ir.Return) bool {
			return !r.keepsKind(t, ret, c) || r.otherResults(ret.Syntax(), c) != r.otherResults(c.Node(), c) && !r.givesZeros(ret.Syntax(), c)
		})
}

// keepsKind reports whether a return after the retry fails, and tells callers as much about the error as the exit c did.
func (r *rewrite) keepsKind(t *dataflow.Trace, ret *ir.Return, c inspector.Cursor) bool {
	if !edit.ReturnsError(r.info, c) {
		return true
	}
	if !t.Returned(ret).Fails() || r.Pkg.Classifies(t, ret) {
		return false
	}
	results := c.Node().(*ast.ReturnStmt).Results
	err := results[len(results)-1]
	call, ok := err.(*ast.CallExpr)
	if t.Returned(ret) != dataflow.TheError {
		return ok && effects.MakesText(r.Pkg.Call(c.Child(call))) || r.roughly && r.Pkg.Callers(t.Func.Source).Tests == ""
	}
	// A wrapped error is no longer equal to a sentinel, nor of its own type.
	fromServer := stmt.Var(r.info, err) != nil && stmt.Var(r.info, err) == r.readError() && r.origin.read.isRequest(r)
	wrapped := ok && (r.Pkg.Entry(call).NewError || r.Pkg.Entry(call).Errors == kube.PassesOn && r.Pkg.Entry(call).Reason == "")
	return !r.wraps(ret) || fromServer || wrapped
}

// wraps reports whether a return after the retry makes a new error.
func (r *rewrite) wraps(ret *ir.Return) bool {
	s, ok := ret.Syntax().(*ast.ReturnStmt)
	if !ok || len(s.Results) == 0 {
		return false
	}
	last := s.Results[len(s.Results)-1]
	return stmt.Var(r.info, last) == nil && last != r.Helper.Node() || slices.ContainsFunc(r.afterRetry(effects.Failure).Instrs, func(i ir.Instr) bool {
		call, ok := i.(*ir.Call)
		return ok && kube.Lookup(call.Callee).NewError
	})
}

// sortsWriteErrors reports whether the attempt asks for another kind of error than
// a conflict. A new read that fails would keep a NotFound from that test.
func (r *rewrite) sortsWriteErrors() bool {
	t := r.After(effects.Failure)
	return slices.ContainsFunc(t.Instrs, func(i ir.Instr) bool {
		call, ok := i.(*ir.Call)
		if !ok || len(call.Args) == 0 || t.Before(i).Of(call.Args[0]) != dataflow.TheError {
			return false
		}
		entry := kube.Lookup(call.Callee)
		return entry.Errors == kube.TestsOther || entry.Errors == kube.PassesOn && entry.Reason != ""
	})
}

// kindOf returns what the function around a call returns when that fails, or Anything if it marks the error.
func (r *rewrite) kindOf(call inspector.Cursor) (kind dataflow.Holding) {
	t := effects.Follow(r.Pkg.Around(call), r.Pkg.Call(call), effects.PlainError, nil)
	for _, ret := range t.Returns {
		if kind |= t.Returned(ret); r.Pkg.Classifies(t, ret) {
			return dataflow.Anything
		}
	}
	return kind
}

// givesZeros reports whether a return after the retry has the same results as the exit c,
// but for variables that are zero until an attempt sets them, where c has zero.
func (r *rewrite) givesZeros(n ast.Node, c inspector.Cursor) bool {
	after, ok := n.(*ast.ReturnStmt)
	exit, returns := c.Node().(*ast.ReturnStmt)
	if !ok || !returns || len(after.Results) != len(exit.Results) {
		return false
	}
	scratch := r.editor.Fix(c)
	for i, result := range after.Results[:len(after.Results)-1] {
		text := scratch.Text(result)
		if v := stmt.Var(r.info, result); v != nil && r.isZeroBefore(v) {
			text = scratch.Zero(c, v.Type())
		}
		if text != scratch.Text(exit.Results[i]) {
			return false
		}
	}
	return true
}

// isZeroBefore matches a `var v T` beside the retry, which no other code before that mentions.
func (r *rewrite) isZeroBefore(v *types.Var) bool {
	early := slices.DeleteFunc(r.otherUses(v, nil), func(id inspector.Cursor) bool { return id.Node().Pos() > r.anchor.Node().End() })
	// A guard that moves behind the attempt's own read comes after whatever that sets.
	if len(early) != 1 || r.own != nil && stmt.Mentions(r.info, v, r.BeforeWrite()...) {
		return false
	}
	spec, ok := early[0].Parent().Node().(*ast.ValueSpec)
	return ok && spec.Values == nil && stmt.Holding(early[0]).Parent() == r.anchor.Parent()
}

// quiet reports whether code has no other classes, and stores nothing but errors.
func quiet(e effects.Effect, allowed effects.Class) bool {
	return !e.Has(^allowed) && !slices.ContainsFunc(e.Stores, func(p access.Path) bool { return p.Var == nil || !kube.IsError(p.Var.Type()) })
}

// otherResults returns the text of the results of a return, but for its error.
func (r *rewrite) otherResults(n ast.Node, in inspector.Cursor) (text string) {
	ret, ok := n.(*ast.ReturnStmt)
	if !ok {
		return ""
	}
	for i, result := range ret.Results {
		if i < len(ret.Results)-1 || !edit.ReturnsError(r.info, in) {
			text += types.ExprString(result) + r.editor.Fix(in).Text(result) + ","
		}
	}
	return text
}

// skipRetry returns what the attempt does just before at when a condition around the retry no longer holds.
func (r *rewrite) skipRetry(cond, at inspector.Cursor) (exit, inspector.Cursor) {
	around := cond.Parent()
	if s := around.Node().(*ast.IfStmt); s.Else != nil || r.recordsUpdate(cond) {
		return exit{impossible: true}, around
	}
	if t := r.afterRetry(effects.Success); r.Form == attempt.Closure && t != nil {
		inside := func(instr ir.Instr) bool { return t.Reaches(instr) && effects.In(instr, around) }
		leaves := func(c inspector.Cursor) bool { return t.Passes(c.Node()) }
		if quiet(r.Pkg.OfInstrs(t.Func, inside), afterGuard) && !slices.ContainsFunc(stmt.Exits(r.info, around), leaves) {
			return exit{start: r.returning("true") + "nil"}, around
		}
	}
	next := stmt.Following(stmt.Holding(around))
	if _, returns := next.Node().(*ast.ReturnStmt); returns && r.Pkg.Of(next).Classes == 0 && r.canCopy(next, at, nil) {
		return r.translate(next, afterGuard), next
	}
	return exit{impossible: true}, around
}

// text returns the statement for an exit c at a place in the attempt. The builder holds the edits inside c.
func (r *rewrite) text(x exit, b *edit.Builder, c, at inspector.Cursor) string {
	switch {
	case x.impossible:
		return r.giveUp(at, r.current(), "has changed, so the update no longer applies")
	case x.err != nil:
		return x.start + b.Text(x.err)
	case x.start != "":
		return x.start
	}
	return b.Text(c.Node())
}

// newFailure returns what to check about an error with which an attempt now ends after a conflict, or "".
func (r *rewrite) newFailure() string {
	if r.Form != attempt.Closure {
		if what := r.Pkg.OfTrace(r.After(effects.NoConflict)).Lasting(effects.Log|effects.Read|effects.Wait, r.Func.Source.Cursor); what != "" {
			return fmt.Sprintf(failureSkips, what)
		}
	}
	for _, call := range []inspector.Cursor{r.Helper, r.Entry} {
		if r.Form == attempt.Closure && !r.IsAssertion() && call.Valid() && r.Pkg.Handling(call).Acts != "" {
			return fmt.Sprintf(failureActs, r.Pkg.Handling(call).Acts)
		}
	}
	return ""
}
