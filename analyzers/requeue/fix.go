package requeue

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

func (c checker) cursor(n ast.Node) inspector.Cursor {
	at, _ := c.pkg.Root.FindNode(n)
	return at
}

func done(b *edit.Builder, title string) (*edit.Fix, string) {
	fix := b.Done(title)
	return fix, b.Withheld()
}

// ignoreNotFound has the returns that a failed Get leads to drop a NotFound.
func (c checker) ignoreNotFound(call *ir.Call, reconcile *callgraph.Func, kind string) (*edit.Fix, string) {
	at := c.cursor(call.Syntax())
	b, f := c.editor.Fix(at), c.effects.Around(at)
	failure, success := failureOf(f, call, false), effects.Follow(f, call, effects.Success, nil)
	for _, ret := range failure.Returns {
		written, ok := ret.Syntax().(*ast.ReturnStmt)
		if !ok || len(written.Results) == 1 || len(ret.Results) != 2 || success.Reaches(ret) {
			return nil, sharedReturn
		}
		if failure.Returned(ret) != dataflow.TheError || c.summaries.Func(f.Source).Get.Hides {
			return nil, hiddenNotFound
		}
		c.dropNotFound(b, c.cursor(written))
	}
	if !kube.Lookup(call.Callee).IsRequest() || slices.ContainsFunc(call.Args, isOtherKey) {
		b.Unsafe(otherNotFound)
	}
	if !c.isOnlyRead(f, call, at) {
		b.Unsafe(mayAppear)
	}
	if what := c.effects.OfTrace(failure).Lasting(effects.Log, f.Source.Cursor); what != "" {
		b.Unsafe(fmt.Sprintf(notRetried, what))
	}
	if f.Source != reconcile || sharesResults(f) || !c.readers().onlyLibrary(reconcile) {
		b.Unsafe(nilErrorUsed)
	}
	c.spareTests(b, at, testWantsNotFound, func(e expected) bool { return e.isNotFound(kind) })
	return done(b, "Ignore NotFound")
}

// isOnlyRead reports whether a Get is what tells that the request's object is gone. It is made
// once, after nothing but reads, locks and log lines, and no other kind may be the request's.
func (c checker) isOnlyRead(f *ir.Func, get *ir.Call, at inspector.Cursor) bool {
	isRival := func(call *callgraph.Call) bool {
		other, request := f.CallAt(call.Expr), kube.Lookup(call.Callee).Request
		return other != nil && other != get && request.Verb == kube.Get && request.Client == kube.Runtime && operandNamed(f, other.Args[1]) >= 0
	}
	before := c.effects.Before(at)
	changesKey := func(p access.Path) bool {
		return p.Var != nil && kube.NamesObject(p.Var.Type()) && (p.Steps != "" || f.Var(p.Var) == nil || f.Var(p.Var).Def() == nil)
	}
	return get.Block().Loop == nil && !f.Source.HasGoto() && !slices.ContainsFunc(before.Stores, changesKey) &&
		before.Beyond(effects.Log|effects.Read|effects.Wait|effects.Acquire|effects.Release) == "" &&
		(!slices.ContainsFunc(f.Source.Calls, isRival) || c.builtFor(f.Source) != nil)
}

// isOtherKey reports whether a key is a literal that does not just repeat a request's namespace and name.
func isOtherKey(key ir.Value) bool {
	literal, ok := ir.Origin(key).(*ir.Composite)
	return ok && kube.NamesObject(literal.Type()) && (len(literal.Entries) < 2 || slices.ContainsFunc(literal.Entries, func(e ir.Entry) bool {
		root, steps := ir.PathOf(ir.Origin(e.Value))
		return !kube.NamesObject(root.Type()) || !steps.EndsIn(access.Field(e.Field.Name()))
	}))
}

// dropNotFound has a return pass its error through IgnoreNotFound.
func (c checker) dropNotFound(b *edit.Builder, at inspector.Cursor) {
	ret, ignore := at.Node().(*ast.ReturnStmt), b.Member(at, kube.IgnoreNotFound)
	var isEmpty bool
	if len(ret.Results) == 0 {
		named := edit.Results(c.pkg.Info, at)
		result := named.At(0).Name()
		if isEmpty = result == "_" || c.isZero(named.At(0), at); isEmpty {
			result = b.Zero(at, named.At(0).Type())
		}
		b.Insert(ret.End(), fmt.Sprintf(" %s, %s(%s)", result, ignore, named.At(1).Name()))
	} else {
		literal, _ := ret.Results[0].(*ast.CompositeLit)
		v := stmt.Var(c.pkg.Info, ret.Results[0])
		isEmpty = literal != nil && len(literal.Elts) == 0 || v != nil && c.isZero(v, at)
		b.Replace(ret.Results[1], ignore+"("+b.Text(ret.Results[1])+")")
	}
	if !isEmpty {
		b.Unsafe(resultCounts)
	}
}

// addUnit multiplies a plain number by the unit that its name tells, or else by seconds.
func (c checker) addUnit(number ast.Expr) (*edit.Fix, string) {
	at, counts := c.cursor(number), c.unitOf(number)
	b, unit := c.editor.Fix(at), cmp.Or(counts.name(), "Second")
	if counts.name() == "" || counts.converted {
		b.Unsafe(fmt.Sprintf(unitMeant, strings.ToLower(unit)+"s"))
	}
	field := at
	for isSum(field.Parent().Node()) {
		if field.ParentEdgeKind() == edge.BinaryExpr_Y && field.Parent().Node().(*ast.BinaryExpr).Op == token.SUB {
			b.Unsafe(staysPositive)
		}
		field = field.Parent()
	}
	if field.ParentEdgeKind() != edge.KeyValueExpr_Value || !kube.IsResult(c.pkg.Info.TypeOf(field.Parent().Parent().Node().(ast.Expr))) || !c.readers().keepDelay(c.pkg.Enclosing(at)) {
		b.Unsafe(scaledElsewhere)
	}
	c.spareTests(b, at, testWantsNumber, func(e expected) bool { return e.length != 0 && e.length == c.length(number) })
	text := b.Text(number)
	if sum, ok := number.(*ast.BinaryExpr); ok && sum.Op.Precedence() < token.MUL.Precedence() {
		text = "(" + text + ")"
	}
	b.Replace(number, text+" * "+b.Qualify(at, "time", unit))
	return done(b, "Multiply by time."+unit)
}

// requeueAfter turns a sleep that only delays a requeue into that requeue's delay:
//
//	time.Sleep(d)
//	return ctrl.Result{Requeue: true}, nil
func (c checker) requeueAfter(wait inspector.Cursor) (*edit.Fix, string) {
	at := wait.Parent()
	sleep, ok := wait.Node().(*ast.CallExpr)
	if !ok || !stmt.Listed(at) || len(stmt.After(at)) == 0 || !returnsResult(c.pkg.Enclosing(at)) {
		return nil, splitByHand
	}
	ret, ok := stmt.After(at)[0].Node().(*ast.ReturnStmt)
	if !ok || len(ret.Results) != 2 || !stmt.IsNil(c.pkg.Info, ret.Results[1]) {
		return nil, splitByHand
	}
	result, ok := ret.Results[0].(*ast.CompositeLit)
	if !ok || len(result.Elts) != 1 {
		return nil, splitByHand
	}
	if pair, ok := result.Elts[0].(*ast.KeyValueExpr); !ok || pair.Key.(*ast.Ident).Name != kube.Requeue {
		return nil, splitByHand
	}
	b := c.editor.Fix(at)
	b.Unsafe(comesSooner)
	c.spareTests(b, at, testWantsRequeue, func(e expected) bool { return e.requeue && !e.delay && !e.fails })
	b.Replace(result.Elts[0], kube.RequeueAfter+": "+b.Text(sleep.Args[0]))
	b.Delete(at)
	return done(b, "Return the delay as RequeueAfter")
}
