package requeue

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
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

// dropResult takes the requeue out of a return that has an error too.
func (c checker) dropResult(ret *ir.Return, reconcile *callgraph.Func) (*edit.Fix, string) {
	at := c.cursor(ret.Syntax())
	b := c.editor.Fix(at)
	written, ok := ret.Syntax().(*ast.ReturnStmt)
	if !ok || len(written.Results) < 2 {
		return nil, bareReturn
	}
	f := c.effects.Around(at)
	i := resultIndex(f.Source)
	result := written.Results[i]
	source := result
	if v := stmt.Var(c.pkg.Info, result); v != nil && f.Source.Declares(v) && c.uses(f.Source, result) == 1 {
		def, _ := c.pkg.Root.FindByPos(v.Pos(), v.Pos()+1)
		if assign, ok := def.Parent().Node().(*ast.AssignStmt); ok && len(assign.Lhs) == 1 {
			source = assign.Rhs[0]
			b.Delete(def.Parent())
		}
	}
	var kept []string
	if literal, ok := source.(*ast.CompositeLit); ok {
		for _, elt := range literal.Elts {
			if pair, ok := elt.(*ast.KeyValueExpr); ok && !isRequeue(pair.Key) {
				kept = append(kept, b.Text(pair))
			}
		}
	} else {
		b.Unsafe(priority)
	}
	if what := c.effects.Of(c.cursor(source)).Lasting(0); what != "" {
		b.Unsafe(fmt.Sprintf(leftOut, what))
	}
	if f.Source != reconcile || hasDefer(f) && f.Source.Sig.Results().At(i).Name() != "" {
		b.Unsafe(resultUsed)
	}
	b.Replace(result, b.Type(at, c.pkg.Info.TypeOf(result))+"{"+strings.Join(kept, ", ")+"}")
	return done(b, "Return the error alone")
}

func isRequeue(key ast.Expr) bool {
	field := key.(*ast.Ident).Name
	return field == kube.RequeueAfter || field == kube.Requeue
}

func hasDefer(f *ir.Func) bool { return stmt.Has[*ast.DeferStmt](f.Source.Cursor.Child(f.Source.Body)) }

// uses counts the uses in f of the variable e.
func (c checker) uses(f *callgraph.Func, e ast.Expr) (n int) {
	for at, v := range stmt.Vars(c.pkg.Info, f.Cursor) {
		if v == stmt.Var(c.pkg.Info, e) && at.Node().Pos() != v.Pos() {
			n++
		}
	}
	return n
}

// ignoreNotFound has the returns that a failed Get leads to drop a NotFound.
func (c checker) ignoreNotFound(call *ir.Call, reconcile *callgraph.Func) (*edit.Fix, string) {
	at := c.cursor(call.Syntax())
	b, f := c.editor.Fix(at), c.effects.Around(at)
	failure, success := failureOf(f, call, false), effects.Follow(f, call, effects.Success, nil)
	for _, ret := range failure.Returns {
		written, ok := ret.Syntax().(*ast.ReturnStmt)
		if !ok || len(written.Results) != 2 || success.Reaches(ret) {
			return nil, sharedReturn
		}
		if failure.Returned(ret) != dataflow.TheError || c.summaries.Func(f.Source).Get.Hides {
			return nil, hiddenNotFound
		}
		err := written.Results[1]
		b.Replace(err, b.Member(c.cursor(written), kube.IgnoreNotFound)+"("+b.Text(err)+")")
		if empty, ok := written.Results[0].(*ast.CompositeLit); !ok || len(empty.Elts) > 0 {
			b.Unsafe(resultCounts)
		}
	}
	if !kube.Lookup(call.Callee).IsRequest() {
		b.Unsafe(otherNotFound)
	}
	if f.Source != reconcile || slices.ContainsFunc(failure.Instrs, isDeferredLiteral) {
		b.Unsafe(nilErrorUsed)
	}
	return done(b, "Ignore NotFound")
}

func isDeferredLiteral(instr ir.Instr) bool {
	call, ok := instr.(*ir.Call)
	return ok && call.Mode == ir.Deferred && call.Callee == nil
}

// addUnit multiplies a plain number by the unit that its name tells, or else by seconds.
func (c checker) addUnit(number ast.Expr) (*edit.Fix, string) {
	at := c.cursor(number)
	b, unit := c.editor.Fix(at), unitOf(number)
	if unit == "" {
		unit = "Second"
		b.Unsafe(secondsMeant)
	}
	if at.ParentEdgeKind() != edge.KeyValueExpr_Value || !kube.IsResult(c.pkg.Info.TypeOf(at.Parent().Parent().Node().(ast.Expr))) {
		b.Unsafe(scaledElsewhere)
	}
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
	b.Replace(result.Elts[0], kube.RequeueAfter+": "+b.Text(sleep.Args[0]))
	b.Delete(at)
	return done(b, "Return the delay as RequeueAfter")
}
