package requeue

import (
	"fmt"
	"go/ast"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// dropResult takes the requeue out of a return that has an error too.
func (c checker) dropResult(ret *ir.Return, reconcile *callgraph.Func) (*edit.Fix, string) {
	at := c.cursor(ret.Syntax())
	b := c.editor.Fix(at)
	written, ok := ret.Syntax().(*ast.ReturnStmt)
	if !ok || len(written.Results) < 2 {
		return nil, bareReturn
	}
	f := c.effects.Around(at)
	result := written.Results[resultIndex(f.Source)]
	source, dropped := c.undo(b, at, result)
	var kept []string
	if c.keepsRequeue(b, at, source) {
		kept = append(kept, kube.Requeue+": true")
	}
	if literal, ok := source.(*ast.CompositeLit); ok {
		for _, elt := range literal.Elts {
			if pair, ok := elt.(*ast.KeyValueExpr); ok && !isRequeue(pair.Key) {
				kept = append(kept, b.Text(pair))
			}
		}
	} else if source != nil {
		b.Unsafe(priority)
	}
	if what := c.effects.Of(dropped...).Lasting(0); what != "" {
		b.Unsafe(fmt.Sprintf(leftOut, what))
	}
	if f.Source != reconcile || sharesResults(f) || !c.readers().onlyLibrary(reconcile) {
		b.Unsafe(resultUsed)
	}
	b.Replace(result, b.Type(at, c.pkg.Info.TypeOf(result))+"{"+strings.Join(kept, ", ")+"}")
	if len(kept) > 0 {
		return done(b, "Return the error without the delay")
	}
	return done(b, "Return the error alone")
}

// keepsRequeue reports whether a test expects `Requeue: true` beside an error, which
// may then stay. The delay cannot. Source is the Result, or nil if statements have set that.
func (c checker) keepsRequeue(b *edit.Builder, at inspector.Cursor, source ast.Expr) (keeps bool) {
	own := c.asked(source)
	c.spareTests(b, at, testWantsResult, func(e expected) bool {
		if !e.fails || e.requeue && !own.requeue || e.length != 0 && own.length != 0 && e.length != own.length {
			return false // another return gives that
		}
		keeps = keeps || e.requeue
		return e.delay || e.requeue && (!own.known || c.pkg.Settings.Strict[name])
	})
	return keeps
}

// undo deletes the statements that serve only to give the Result of a return its
// requeue. It returns the expression that is left for the Result, nil if that is
// zero, and the expressions that are no longer evaluated.
func (c checker) undo(b *edit.Builder, ret inspector.Cursor, result ast.Expr) (source ast.Expr, dropped []inspector.Cursor) {
	f, v := c.pkg.Enclosing(ret), stmt.Var(c.pkg.Info, result)
	if v == nil || !f.Declares(v) {
		return result, []inspector.Cursor{c.cursor(result)}
	}
	first := ret
	for s, ok := ret.PrevSibling(); ok && c.setsRequeue(s, v); s, ok = s.PrevSibling() {
		b.Delete(s)
		first, dropped = s, append(dropped, s.ChildAt(edge.AssignStmt_Rhs, 0))
	}
	def, _ := c.pkg.Root.FindByPos(v.Pos(), v.Pos()+1)
	isSpent := c.uses(f, v) == 1+len(dropped) && v.Kind() == types.LocalVar && len(stmt.Defined(c.pkg.Info, stmt.Holding(def))) == 1
	if assign, ok := def.Parent().Node().(*ast.AssignStmt); ok && isSpent {
		b.Delete(def.Parent())
		return assign.Rhs[0], append(dropped, c.cursor(assign.Rhs[0]))
	}
	if !c.isZero(v, first) {
		return result, dropped
	}
	if isSpent {
		b.Delete(stmt.Holding(def))
	}
	return nil, dropped
}

// setsRequeue reports whether s is like v.RequeueAfter = d.
func (c checker) setsRequeue(s inspector.Cursor, v *types.Var) bool {
	assign, ok := s.Node().(*ast.AssignStmt)
	if !ok || len(assign.Lhs) != 1 {
		return false
	}
	field, ok := assign.Lhs[0].(*ast.SelectorExpr)
	return ok && isRequeue(field.Sel) && stmt.Var(c.pkg.Info, field.X) == v
}

// isZero reports whether v is declared without a value, and nothing but a return can have used it before at.
func (c checker) isZero(v *types.Var, at inspector.Cursor) bool {
	f, end := c.pkg.Enclosing(at), at.Node().Pos()
	for loop := range at.Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		end = loop.Node().End()
	}
	for use, other := range stmt.Vars(c.pkg.Info, f.Cursor) {
		if other != v || use.Node().Pos() >= end {
			continue
		}
		spec, declares := use.Parent().Node().(*ast.ValueSpec)
		beginsZero := declares && spec.Values == nil || use.ParentEdgeKind() == edge.Field_Names && v.Kind() == types.ResultVar
		if !beginsZero && use.ParentEdgeKind() != edge.ReturnStmt_Results {
			return false
		}
	}
	return f.Declares(v)
}

func isRequeue(key ast.Expr) bool {
	field := key.(*ast.Ident).Name
	return field == kube.RequeueAfter || field == kube.Requeue
}

// sharesResults reports whether a deferred call can see what f returns.
func sharesResults(f *ir.Func) bool {
	for result := range f.Source.Sig.Results().Variables() {
		if v := f.Var(result); v != nil && (v.Captured || v.Addressed) {
			return stmt.Has[*ast.DeferStmt](f.Source.Cursor.Child(f.Source.Body))
		}
	}
	return false
}

// uses counts the uses of v in f.
func (c checker) uses(f *callgraph.Func, v *types.Var) (n int) {
	for at, other := range stmt.Vars(c.pkg.Info, f.Cursor) {
		if other == v && at.Node().Pos() != v.Pos() {
			n++
		}
	}
	return n
}
