package attempt

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// Repeatable are the classes that a failed round may have besides its write.
const Repeatable = effects.Print | effects.Read | effects.Wait | effects.Exit | effects.Acquire | effects.Release

// RecursiveCalls returns the statements by which a [Recursion] calls itself.
func (a *Attempt) RecursiveCalls() []inspector.Cursor {
	if a.Form != Recursion {
		return nil
	}
	return a.Ends()
}

// Failed returns the effect of a round that ends in a conflict, with its write and without a recursive call.
func (a *Attempt) Failed() effects.Effect {
	t, again := a.After(effects.Conflict), a.RecursiveCalls()
	return a.Pkg.OfInstrs(a.Func, func(i ir.Instr) bool {
		return (i.Syntax().End() <= a.Write.Node().End() || t.Reaches(i)) && a.Has(i) && !effects.In(i, again...)
	})
}

// Leftover proves that nothing shows of a failed round's stores, and otherwise returns one that may.
// A store may go to the round's own variables, and besides to
//
//   - a variable that each round sets anew, and none looks at: `updated, err = Update(...)`;
//   - a local variable that has no say in what is sent, and is not used after a success or by a deferred call: `pause *= 2`.
func (a *Attempt) Leftover(stores []access.Path) (access.Path, bool) {
	stores = slices.DeleteFunc(slices.Concat(stores, a.Head().Stores), func(p access.Path) bool { return a.isResult(p.Var) })
	if stores = (effects.Effect{Stores: stores}).Outside(a.Stmts...); len(stores) == 0 {
		return access.Path{}, false
	}
	renewed, loaded, steering, later := a.renewed(), a.Failed().Loads, a.steering(), a.afterSuccess()
	watched := a.Pkg.Deferred(a.Pkg.Around(a.whole()).Source) != ""
	for _, p := range stores {
		switch isError := p.Var != nil && kube.IsError(p.Var.Type()); {
		case slices.Contains(renewed, p) && !p.Steps.Indirect() && (isError || !slices.ContainsFunc(loaded, p.Overlaps)):
		case a.isLocal(p) && !watched && (isError || !slices.ContainsFunc(steering, p.Overlaps)) && !slices.ContainsFunc(later, p.Overlaps):
		default:
			return p, true
		}
	}
	return access.Path{}, false
}

// isResult reports whether v takes the error of the write or of the whole retry.
func (a *Attempt) isResult(v *types.Var) bool {
	takes := func(call inspector.Cursor) bool {
		return call.Valid() && stmt.ErrorOf(a.Pkg.Info, call.Parent().Node()) == v
	}
	return v != nil && (takes(a.Write) || takes(a.Entry))
}

// isLocal reports whether p is a variable that only the function around the retry can see.
func (a *Attempt) isLocal(p access.Path) bool {
	return p.Var != nil && !p.Steps.Indirect() && p.Var.Kind() != types.ResultVar && stmt.Declares(p.Var, a.Pkg.Around(a.whole()).Source.Cursor)
}

// whole returns the call that runs a closure, or else the write.
func (a *Attempt) whole() inspector.Cursor {
	if a.Form == Closure && a.Entry.Valid() && a.Pkg.Enclosing(a.Entry) != nil && a.Pkg.Call(a.Entry) != nil {
		return a.Entry
	}
	return a.Write
}

// afterSuccess returns what is loaded once the write has succeeded, and not after a conflict too.
func (a *Attempt) afterSuccess() []access.Path {
	conflict := a.After(effects.Conflict)
	inside := a.uses(a.After(effects.Success), func(i ir.Instr) bool { return !conflict.Reaches(i) })
	return slices.Concat(inside, a.Later(effects.Success, func(ir.Instr) bool { return true }))
}

// Later returns what the chosen code after the retry loads when that has had an outcome, other than to log it.
func (a *Attempt) Later(outcome effects.Outcome, chosen func(ir.Instr) bool) []access.Path {
	c := a.whole()
	t := effects.Follow(a.Pkg.Around(c), a.Pkg.Call(c), outcome, nil)
	end := max(c.Node().End(), a.Write.Node().End())
	if a.Form == Loop || a.Form == Label {
		end = a.Stmts[len(a.Stmts)-1].Node().End()
	}
	return a.uses(t, func(i ir.Instr) bool { return i.Syntax().Pos() >= end && chosen(i) })
}

// uses returns what the chosen code of a trace loads, other than to log it or to make it the subject of an event.
func (a *Attempt) uses(t *dataflow.Trace, chosen func(ir.Instr) bool) []access.Path {
	loads := func(events bool) []access.Path {
		return a.Pkg.OfReached(t, func(i ir.Instr) bool {
			call, ok := i.(*ir.Call)
			return chosen(i) && (!ok || !kube.Lookup(call.Callee).Logs()) && events == (ok && kube.Lookup(call.Callee).Effect == kube.Records)
		}).Loads
	}
	return append(loads(false), slices.DeleteFunc(loads(true), func(p access.Path) bool {
		return p.Var != nil && kube.IsObject(p.Var.Type()) && p.Steps.Definite().Plain() == ""
	})...)
}

// renewed returns the places that plain assignments set before the round can end, or, for that of the write, before it can end well.
func (a *Attempt) renewed() (places []access.Path) {
	certain := true
	for _, s := range a.Stmts {
		head := stmt.Head(s)
		if assign, ok := head.Node().(*ast.AssignStmt); ok && assign.Tok == token.ASSIGN && (certain || head.Contains(a.Write)) {
			places = append(places, a.Pkg.Of(head).Stores...)
		}
		if certain = certain && len(stmt.Exits(a.Pkg.Info, s)) == 0; a.MayGoOn(s) {
			break
		}
	}
	return places
}

// steering returns what the write depends on, and the code before it that stores, reads or may end the round well.
func (a *Attempt) steering() []access.Path {
	idle := func(c inspector.Cursor) bool {
		e := a.Pkg.Of(c)
		_, counts := c.Node().(*ast.IncDecStmt)
		_, decides := c.Node().(ast.Expr)
		return counts || !decides && len(e.Stores) == 0 && !e.Has(^(effects.Print|effects.Wait)) && !a.MayGoOn(c) || a.Form == Loop && !a.Body().Contains(c)
	}
	return a.Pkg.Of(append(slices.DeleteFunc(a.BeforeWrite(), idle), a.Write)...).Loads
}

// MayGoOn reports whether a statement may leave the round other than with an error.
func (a *Attempt) MayGoOn(s inspector.Cursor) bool {
	return slices.ContainsFunc(stmt.Exits(a.Pkg.Info, s), func(exit inspector.Cursor) bool {
		ret, returns := exit.Node().(*ast.ReturnStmt)
		return !returns || len(ret.Results) == 0 || !a.Fails(exit, ret.Results[len(ret.Results)-1])
	})
}
