package retryerror

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// mayFire proves that a retry which has never had a second attempt may have one.
// Otherwise the fix would trade this bug for a worse one.
func (r rewrite) mayFire() bool {
	switch {
	case r.attempt == nil || r.attempt.Form == attempt.SecondWrite:
		r.b.Withhold(noAttempt)
	case !r.limited():
		r.b.Withhold(wouldNotEnd)
	case r.staleObject() != nil:
		r.b.Withhold(fmt.Sprintf(wouldBeStale, r.staleObject().Name()))
	case r.pinnedVersion() != nil:
		r.b.Withhold(fmt.Sprintf(wouldBeStale, r.pinnedVersion().Name()))
	default:
		r.checkRepeated()
		r.checkDecisions()
		r.checkRunningOut()
	}
	return r.b.Withheld() == ""
}

// way returns the calls from the attempt down to the write, as far as they lie in the package.
func (r rewrite) way() []*callgraph.Call {
	if r.attempt == nil {
		return nil
	}
	first := r.p.CallAt(r.attempt.Write.Node().(*ast.CallExpr))
	if way := attempt.Way(first, r.Write); way != nil {
		return way
	}
	return []*callgraph.Call{first}
}

// checkRepeated looks at all that a failed attempt does besides its write.
func (r rewrite) checkRepeated() {
	way := r.way()
	for i, call := range way {
		scope := []inspector.Cursor{call.In.Cursor}
		if i == 0 {
			scope = r.attempt.Stmts
		}
		what := r.repeatedAround(call, scope)
		if instr := r.p.Call(call.Cursor); what == "" && instr != nil {
			// The call may make other writes too, or have made them in the earlier rounds of a loop.
			loop := instr.Block().Loop
			inLoop := loop != nil && slices.ContainsFunc(scope, func(c inspector.Cursor) bool {
				return c != r.attempt.Repeater && c.Node().Pos() <= loop.Syntax.Pos() && loop.Syntax.End() <= c.Node().End()
			})
			if inLoop || i == len(way)-1 && !kube.Lookup(call.Callee).IsRequest() {
				what = r.p.Of(call.Cursor).Beyond(attempt.Repeatable)
			}
		}
		if what != "" {
			r.unsafe(repeated, what)
			return
		}
	}
}

// checkRunningOut looks at what follows the last attempt, where no conflict has led so far:
// a poll's timeout, or the code after a loop that has no other way there.
func (r rewrite) checkRunningOut() {
	switch a := r.attempt; {
	case a.Polls() && a.Entry.Valid() && r.p.Enclosing(a.Entry) != nil && r.p.Onward(a.Entry).TestsOthers != "",
		a.Form == attempt.Loop && len(r.jumps(token.BREAK)) == 0 && r.p.After(a.Repeater).Lasting(effects.Log, a.Func.Source.Cursor) != "":
		r.unsafe(nowFails)
	}
}

// checkDecisions looks at what is decided before the retry on an object of the kind that it writes.
// A conflict says that this may no longer hold, and a second attempt would not ask again.
func (r rewrite) checkDecisions() {
	a := r.attempt
	if _, declared := a.Repeater.Node().(*ast.FuncDecl); declared || a.Form == attempt.Recursion {
		return
	}
	var kinds []types.Type
	for _, v := range stmt.Vars(r.info, a.Write) {
		if kube.IsObject(v.Type()) {
			kinds = append(kinds, gotype.Deref(v.Type()))
		}
	}
	isContent := func(p access.Path) bool {
		return p.Var != nil && !effects.IsIdentity(p) && slices.ContainsFunc(kinds, func(t types.Type) bool { return types.Identical(t, gotype.Deref(p.Var.Type())) })
	}
	for c := range stmt.Preceding(a.Repeater) {
		e := r.p.Of(c)
		reads := e.Has(effects.Read) && slices.ContainsFunc(e.Stores, isContent)
		if s, ok := c.Node().(*ast.IfStmt); ok && reads {
			e = r.p.Of(c.Child(s.Cond))
		} else if reads {
			return // what came before is about an older read
		}
		i := slices.IndexFunc(e.Loads, isContent)
		if i >= 0 && (e.Classes != effects.Print || len(stmt.Exits(r.info, c)) > 0) {
			r.unsafe(decidedBefore, e.Loads[i].Var.Name())
			return
		}
	}
}

// repeatedAround names what the code in scope must not do again, before a call or after its conflict.
func (r rewrite) repeatedAround(call *callgraph.Call, scope []inspector.Cursor) string {
	t := r.follow(call.Cursor, effects.Conflict)
	if t == nil {
		return ""
	}
	recursion := r.attempt.RecursiveCalls()
	e := r.p.OfInstrs(t.Func, func(instr ir.Instr) bool {
		runs := instr.Syntax().End() <= call.Expr.End() || t.Reaches(instr)
		return runs && instr.Syntax() != call.Expr && effects.In(instr, scope...) && !effects.In(instr, recursion...)
	})
	if what := e.Beyond(attempt.Repeatable); what != "" {
		return what
	}
	if e.Has(effects.Acquire) != e.Has(effects.Release) {
		return e.Beyond(^(effects.Acquire | effects.Release)) // it is no pair
	}
	outermost := call.In == r.attempt.Func.Source
	stores := slices.DeleteFunc(e.Outside(scope...), func(p access.Path) bool {
		return p.Var != nil && kube.IsObject(p.Var.Type()) && (!outermost || r.renews(p.Var))
	})
	if !outermost && len(stores) > 0 {
		return "the change to " + effects.Describe(stores[0])
	}
	if p, left := r.attempt.Leftover(stores); left {
		r.unsafe(leftOver, effects.Describe(p))
		if r.sums(p) {
			r.b.Withhold(fmt.Sprintf(countsTwice, effects.Describe(p)))
		}
	}
	return ""
}

// sums reports whether each attempt adds what it has found to p before the write, and none starts p anew.
func (r rewrite) sums(p access.Path) bool {
	stores := slices.DeleteFunc(r.attempt.BeforeWrite(), func(c inspector.Cursor) bool { return !slices.Contains(r.p.Of(c).Stores, p) })
	found := func(from access.Path) bool { return from.Var != nil && stmt.Declares(from.Var, r.attempt.Stmts...) }
	return len(stores) == 1 && stmt.Counts(stores[0]) && slices.ContainsFunc(r.p.Of(stores[0]).Loads, found)
}

// staleObject returns a variable from before the retry whose content a second attempt would send, or nil.
func (r rewrite) staleObject() *types.Var {
	way := r.way()
	write := r.p.Call(way[len(way)-1].Cursor)
	if write == nil {
		return nil
	}
	i := slices.IndexFunc(write.Args, func(arg ir.Value) bool { return kube.IsObject(arg.Type()) })
	if i < 0 {
		return nil
	}
	sent, _ := effects.PathOf(write.Args[i])
	e, before := r.p.Of(r.attempt.Stmts...), r.p.Of(r.attempt.BeforeWrite()...)
	for _, p := range e.Loads {
		if p.Var == nil || stmt.Declares(p.Var, r.attempt.Stmts...) || effects.IsIdentity(p) || !kube.IsObject(p.Var.Type()) ||
			len(way) == 1 && !types.Identical(gotype.Deref(p.Var.Type()), gotype.Deref(write.Args[i].Type())) {
			continue
		}
		switch renewed := r.renews(p.Var); {
		case renewed && r.changedBefore(p.Var) && !slices.ContainsFunc(before.Stores, p.Overlaps),
			!renewed && (p.Var == sent.Var || !e.Has(effects.Read|effects.Unknown) || len(way) == 1 && p.Var.Kind() == types.LocalVar):
			return p.Var
		}
	}
	return nil
}

// pinnedVersion returns a variable from before the retry that gives each attempt its resourceVersion, or nil.
func (r rewrite) pinnedVersion() *types.Var {
	for _, s := range r.attempt.BeforeWrite() {
		e := r.p.Of(s)
		if e.Classes != 0 || len(e.Stores) == 0 || !e.Stores[0].Steps.EndsIn(".ResourceVersion") {
			continue
		}
		for _, p := range e.Loads {
			if p.Var != nil && p.Var != e.Stores[0].Var && !stmt.Declares(p.Var, r.attempt.Stmts...) && !r.renews(p.Var) {
				return p.Var
			}
		}
	}
	return nil
}

// renews reports whether the attempt gives v a new value other than by its write.
func (r rewrite) renews(v *types.Var) bool {
	return stmt.Assigns(r.info, v, r.attempt.Stmts...) || slices.ContainsFunc(r.attempt.Func.Source.Calls, func(call *callgraph.Call) bool {
		if !r.attempt.Holds(call.Cursor) || kube.Lookup(call.Callee).Request.Verb.Writes() {
			return false
		}
		e := r.p.Of(call.Cursor)
		return e.Has(effects.Read|effects.Unknown) && slices.ContainsFunc(e.Stores, access.Path{Var: v}.Overlaps)
	})
}

// changedBefore reports whether the function changes an object between its last read and the retry.
func (r rewrite) changedBefore(v *types.Var) bool {
	if _, declared := r.attempt.Repeater.Node().(*ast.FuncDecl); declared || r.attempt.Form == attempt.Recursion {
		return false
	}
	for c := range stmt.Preceding(r.attempt.Repeater) {
		if e := r.p.Of(c); !e.Has(effects.Unknown) && slices.ContainsFunc(e.Stores, access.Path{Var: v}.Overlaps) {
			return !e.Has(effects.Read) && !stmt.Declares(v, c)
		}
	}
	return false
}

// limited reports whether something plainly limits the attempts.
func (r rewrite) limited() bool {
	a := r.attempt
	if retrier := a.Retrier(a.Helper); a.Helper.Valid() {
		return retrier.Bounded || slices.ContainsFunc(retrier.Limits, func(i int) bool { return canEnd(r.p.Call(a.Helper).Args[i]) })
	}
	around := a.Func.Source.Cursor
	if r.Loop.Valid() {
		switch loop := r.Loop.Node().(type) {
		case *ast.RangeStmt:
			return true
		case *ast.ForStmt:
			if around = r.Loop; loop.Cond != nil {
				return true
			}
		}
	}
	return counts(r.info, around)
}

// canEnd reports whether a poller's context, channel or timeout is not one that never ends.
func canEnd(limit ir.Value) bool {
	if maker, _ := ir.Result(limit); maker != nil {
		return kube.Lookup(maker.Callee).Lifetime != kube.NeverEnds
	}
	switch limit := ir.Origin(limit).(type) {
	case *ir.Const:
		return limit.Value != nil && limit.Value.String() != "0"
	case *ir.Global:
		return kube.Lookup(limit.Var).Lifetime != kube.NeverEnds
	}
	return true
}

// counts reports whether c compares a number that it also steps.
func counts(info *types.Info, c inspector.Cursor) bool {
	stepped, compared := map[*types.Var]bool{}, map[*types.Var]bool{}
	for n := range ast.Preorder(c.Node()) {
		switch n := n.(type) {
		case *ast.IncDecStmt:
			stepped[stmt.Var(info, n.X)] = true
		case *ast.BinaryExpr:
			if v := stmt.Var(info, n.X); n.Op == token.ADD || n.Op == token.SUB {
				stepped[v] = true
			} else {
				compared[v] = true
			}
		}
	}
	for v := range stepped {
		if v != nil && compared[v] {
			return true
		}
	}
	return false
}
