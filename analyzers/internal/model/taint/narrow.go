package taint

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// typed are the kinds that a value loses when a test shows its type.
const typed = Untyped | Unset | Transport | Tombstone | Emptied | Event

// edge returns the state along e: a test that passes takes away what it rules out.
func (t *Trace) edge(s state, e flow.Edge) state {
	if x, isNil, ok := e.Nilness(t.info); ok {
		return t.nilness(s, x, isNil)
	}
	if x, y, equal, ok := e.Equality(); ok {
		return t.equality(t.equality(s, x, y, equal), y, x, equal)
	}
	switch e.Kind {
	case flow.TypeCase:
		return t.typeTest(s, e.Tag, e.Cond, e.Holds)
	case flow.If:
		return t.condition(s, e.Cond, e.Holds)
	case flow.Range:
		if e.Holds {
			return t.iteration(s, e.Stmt.(*ast.RangeStmt))
		}
	}
	return s
}

// assume returns the state in which cond has the given value.
func (t *Trace) assume(s state, cond ast.Expr, holds bool) state {
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		return t.assume(s, e.X, !holds)
	case *ast.BinaryExpr:
		if isLogical(e) {
			if holds == (e.Op == token.LAND) {
				return t.assume(t.assume(s, e.X, holds), e.Y, holds)
			}
			return s
		}
	}
	return t.edge(s, flow.Edge{Kind: flow.If, Cond: ast.Unparen(cond), Holds: holds})
}

func (t *Trace) iteration(s state, loop *ast.RangeStmt) state {
	over := t.eval(s, loop.X)
	switch gotype.Core(t.info.TypeOf(loop.X)).(type) {
	case *types.Chan:
		s.sifted = false
		return t.assign(s, loop.Key, cell{value: over.Part(element)})
	case *types.Map:
		s = t.assign(s, loop.Key, cell{value: over.Part(entirety).Derived()})
		return t.assign(s, loop.Value, cell{value: over.Part(entry).Only(^Unset)})
	case *types.Signature:
		each := over.Part(element).Join(over.Part(entry))
		if loop.Value == nil {
			return t.assign(s, loop.Key, cell{value: each})
		}
		return t.assign(t.assign(s, loop.Key, cell{value: over.Part(entirety).Derived()}), loop.Value, cell{value: each})
	}
	return t.assign(s, loop.Value, cell{value: over.Part(element)})
}

// condition narrows by a boolean that is no comparison.
func (t *Trace) condition(s state, cond ast.Expr, holds bool) state {
	switch def := t.definition(s, cond).(type) {
	case *ast.TypeAssertExpr:
		if t.firsts[def] != nil {
			return t.typeTest(s, def.X, def.Type, holds)
		}
	case *ast.IndexExpr:
		return t.lookedUp(s, def, holds)
	case *ast.CallExpr:
		return t.predicate(s, def, holds)
	case *ast.BinaryExpr, *ast.UnaryExpr:
		if v := t.variableOf(cond); v != nil {
			// Forgetting the definition ends the search at b = !b.
			return t.assume(t.set(s, v, cell{value: t.cell(s, v).value}), def, holds)
		}
	}
	return s
}

// lookedUp narrows by whether a map has a key.
func (t *Trace) lookedUp(s state, e *ast.IndexExpr, found bool) state {
	if !found {
		return s
	}
	if t.isTable(e.X) {
		s = t.vouch(s, e.Index)
	}
	if v := t.firsts[e]; v != nil {
		s = t.ruleOut(s, v, Unset)
	}
	return t.ruleOut(s, e, Unset)
}

func (t *Trace) predicate(s state, e *ast.CallExpr, holds bool) state {
	call := t.pkg.CallAt(e)
	if call == nil {
		return s
	}
	switch s = t.sift(s, call); {
	case !holds && kube.Lookup(call.Callee).Reason == kube.NotFound:
		return t.ruleOut(s, e.Args[0], Absent)
	case !holds && t.library(call) == nil:
		// It may be the negative kind, as isTombstone(obj) is.
		return t.ruleOutArguments(s, e, Tombstone)
	case !holds:
		return s
	}
	s = t.ruleOutArguments(s, e, typed)
	if t.library(call) == nil || kube.Lookup(call.Callee).Data == kube.Validates {
		return t.succeeded(s, call)
	}
	return s
}

// sift returns the state after a test of what the user's own function says about a watch event.
func (t *Trace) sift(s state, call *callgraph.Call) state {
	s.sifted = s.sifted || t.library(call) == nil && slices.ContainsFunc(t.argumentTypes(call.Expr), func(typ types.Type) bool {
		return kube.IsEvent(typ) || kube.IsEventType(typ)
	})
	return s
}

func (t *Trace) ruleOutArguments(s state, e *ast.CallExpr, kinds Kind) state {
	for _, arg := range e.Args {
		if types.IsInterface(t.info.TypeOf(arg)) {
			s = t.ruleOut(s, arg, kinds)
		}
	}
	return s
}

func (t *Trace) typeTest(s state, x, typ ast.Expr, holds bool) state {
	switch isNil := t.info.Types[typ].IsNil(); {
	case isNil:
		return t.nilness(s, x, holds)
	case kube.IsTombstone(t.info.TypeOf(typ)):
		if !holds {
			return t.ruleOut(s, x, Tombstone)
		}
	case holds:
		return t.ruleOut(s, x, typed)
	case !types.IsInterface(t.info.TypeOf(typ)) && kube.IsStatus(t.info.TypeOf(typ)):
		s.sifted = true
	}
	return s
}

func (t *Trace) nilness(s state, x ast.Expr, isNil bool) state {
	isError := kube.IsError(t.info.TypeOf(x))
	if e, ok := t.definition(s, x).(*ast.CallExpr); ok && t.pkg.CallAt(e) != nil {
		call := t.pkg.CallAt(e)
		if isError && isNil || !isError && !isNil && kube.Lookup(call.Callee).Data == kube.Validates {
			s = t.succeeded(t.sift(s, call), call)
		}
	}
	switch {
	case isNil && isError:
		return t.ruleOut(s, x, all)
	case isNil:
		return t.ruleOut(s, x, ^(Content | Loose | Shaped))
	}
	return t.ruleOut(s, x, Unset|Emptied)
}

// equality narrows x by its comparison with y.
func (t *Trace) equality(s state, x, y ast.Expr, equal bool) state {
	if t.info.Types[y].Value == nil {
		return s
	}
	text, isText := t.text(y)
	if kube.IsEventType(t.info.TypeOf(x)) {
		s.sifted = s.sifted || equal == (text != "ERROR")
		return s
	}
	if !equal {
		return s
	}
	if e, ok := t.definition(s, x).(*ast.CallExpr); ok {
		s = t.resultIs(s, e, text)
	}
	if isText {
		return t.vouch(s, x)
	}
	return s
}

// resultIs narrows the operands of a call whose result is a known constant.
func (t *Trace) resultIs(s state, e *ast.CallExpr, text string) state {
	call := t.pkg.CallAt(e)
	if call == nil {
		return s
	}
	if v := t.variableOf(call.Receiver()); v != nil && kube.Lookup(call.Callee).Accessor.Field == "Kind" && kube.IsBuiltInKind(text) {
		c := t.cell(s, v)
		c.value = c.value.Only(^Loose).Join(c.value.turn(Loose, Shaped))
		return t.set(s, v, c)
	}
	// reflect.TypeOf(v).Kind() == reflect.String, or len(validation.IsQualifiedName(v)) == 0
	ast.Inspect(e, func(n ast.Node) bool {
		if inner, ok := n.(*ast.CallExpr); ok {
			s = t.ruleOutArguments(s, inner, typed)
		}
		return true
	})
	if kube.Name(call.Callee) == "len" {
		if inner, ok := t.definition(s, e.Args[0]).(*ast.CallExpr); ok && kube.Lookup(t.callee(inner)).Data == kube.Validates {
			return t.succeeded(s, t.pkg.CallAt(inner))
		}
	}
	return s
}

func (t *Trace) ruleOut(s state, e ast.Expr, kinds Kind) state {
	if path, ok := t.pathOf(e); ok {
		return t.ruleOutPath(s, path, kinds)
	}
	return s
}

func (t *Trace) ruleOutPath(s state, path access.Path, kinds Kind) state {
	if path.Fields == "" {
		c := t.cell(s, path.Var)
		c.value = c.value.narrow(^kinds)
		return t.set(s, path.Var, c)
	}
	key := t.paths.Of(path)
	s.ruledOut = s.ruledOut.Set(key, s.ruledOut.Get(key)|kinds)
	return s
}
