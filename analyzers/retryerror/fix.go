package retryerror

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/retry"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/outcome"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/reread"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

type fixer struct {
	retry.Fault
	p      *callgraph.Package
	info   *types.Info
	editor *edit.Editor
	b      *edit.Builder
}

func fix(editor *edit.Editor, p *callgraph.Package, fault retry.Fault) *edit.Fix {
	if !fault.Cause.Valid() || p.Enclosing(fault.Cause) == nil {
		return nil
	}
	f := fixer{fault, p, p.Info, editor, editor.Fix(fault.Cause)}
	switch f.Kind {
	case retry.ResultDropped:
		return f.returnResult()
	case retry.ExhaustionHidden:
		return f.returnLastError()
	}
	// The other fixes make a retry fire, which must not trade this fault for a worse one.
	if round := f.round(); !round.Valid() || !f.limited(round) || !reread.StartsAfresh(p, fault, round) {
		return nil
	}
	switch f.Kind {
	case retry.Flattened:
		return f.keepConflict()
	case retry.WrongError:
		return f.testWriteError()
	case retry.PollStops:
		return f.pollOn()
	}
	return f.returnWriteError()
}

// follow returns what is known of the write's error in the function that holds the cause.
func (f fixer) follow() (*outcome.Attempt, outcome.State, bool) {
	fn := f.p.Enclosing(f.Cause)
	write := f.Site
	if f.p.Enclosing(write) != fn {
		write = f.Write
	}
	if !write.Valid() || f.p.Enclosing(write) != fn {
		return nil, outcome.State{}, false
	}
	body := fn.Cursor.Child(fn.Body)
	for loop := range write.Enclosing((*ast.BlockStmt)(nil)) {
		if k := loop.ParentEdgeKind(); body.Contains(loop) && (k == edge.ForStmt_Body || k == edge.RangeStmt_Body) {
			body = loop
			break
		}
	}
	a, ok := outcome.Follow(f.info, stmt.In(body), write)
	s := a.At[stmt.Holding(f.Cause)]
	if holder, isIf := stmt.Holding(f.Cause).Node().(*ast.IfStmt); isIf && holder.Init != nil && stmt.Holding(write) == stmt.Holding(f.Cause) {
		s = outcome.State{Written: true, Kinds: a.All(), Err: stmt.ErrorOf(f.info, holder.Init)}
	}
	return a, s, ok && s.Written && s.Err != nil
}

func (f fixer) visible(err *types.Var) bool { return f.b.Lookup(f.Cause, err.Name()) == err }

func (f fixer) ifConflict(err *types.Var, then string) string {
	return "if " + f.b.Qualify(f.Cause, kube.APIErrorsPath, "IsConflict") + "(" + err.Name() + ") {\n" + then + "\n}"
}

func (f fixer) testWriteError() *edit.Fix {
	_, s, ok := f.follow()
	if !ok || !f.visible(s.Err) {
		return nil
	}
	f.b.Replace(f.Cause.Node().(*ast.CallExpr).Args[0], s.Err.Name())
	return f.b.Done("Test " + s.Err.Name() + ", the error of the write")
}

func (f fixer) pollOn() *edit.Fix {
	a, s, ok := f.follow()
	ret, isReturn := f.Cause.Node().(*ast.ReturnStmt)
	if !ok || !isReturn || len(ret.Results) != 2 || !f.visible(s.Err) {
		return nil
	}
	if s.Kinds == a.Conflict() && flow.Constant(f.info, ret.Results[0]) == flow.False {
		f.b.Replace(ret.Results[1], "nil")
	} else {
		f.b.InsertBefore(f.Cause, f.ifConflict(s.Err, "return false, nil"))
	}
	return f.b.Done("Return false, nil after a conflict")
}

// returnWriteError has a return statement that reports success return the write's error.
func (f fixer) returnWriteError() *edit.Fix {
	const title = "Return the error of the write"
	a, s, ok := f.follow()
	ret, isReturn := f.Cause.Node().(*ast.ReturnStmt)
	if !isReturn || len(ret.Results) == 0 || !edit.ReturnsError(f.info, f.Cause) || f.Kind == retry.Swallowed && len(ret.Results) > 1 {
		return nil
	}
	returned := ret.Results[len(ret.Results)-1]
	if write, ok := f.Site.Parent().Node().(*ast.AssignStmt); ok && f.shadows(write, stmt.Var(f.info, returned)) {
		f.b.Replace(edit.Operator(write), "=")
		return f.b.Done(title)
	}
	if err := stmt.ErrorOf(f.info, f.Site.Parent().Node()); !ok && err != nil && err == stmt.Var(f.info, returned) {
		return f.separateReadError(err)
	}
	if !ok {
		return f.keepDroppedError(title)
	}
	if f.visible(s.Err) {
		f.b.Replace(returned, s.Err.Name())
		// Other errors may have been ignored on purpose.
		if s.Kinds&^outcome.Nil != a.Conflict() {
			f.b.Unsafe("check that the error was not ignored on purpose")
		}
		return f.b.Done(title)
	}
	// The error is declared by `if _, err := write(); err != nil {...}`.
	guard, found := f.Cause.PrevSibling()
	if !found || !stmt.Guards(f.info, guard.Node(), s.Err) || stmt.Has[*ast.ReturnStmt](guard) {
		return nil
	}
	f.b.Append(guard.Node().End()-1, f.b.Return(f.Cause, s.Err.Name()))
	f.b.Unsafe("check that the error was not ignored on purpose")
	return f.b.Done(title)
}

// shadows reports whether the write declares an error that hides the returned
// one, which nothing else then sets or tests on the way to the return.
func (f fixer) shadows(write *ast.AssignStmt, returned *types.Var) bool {
	err := stmt.ErrorOf(f.info, write)
	if err == nil || returned == nil || err == returned || write.Tok != token.DEFINE || !stmt.OnlyError(write) || f.b.Lookup(f.Site, err.Name()) != returned {
		return false
	}
	for id, v := range stmt.Vars(f.info, f.p.Enclosing(f.Cause).Cursor) {
		if pos := id.Node().Pos(); v == returned && write.End() < pos && pos < f.Cause.Node().Pos() {
			return false
		}
	}
	return true
}

// keepDroppedError mends a write that stands as a statement just before `return nil`.
func (f fixer) keepDroppedError(title string) *edit.Fix {
	write, ok := f.Cause.PrevSibling()
	if !ok || write != f.Site.Parent() || !f.returnsNil(f.Cause) {
		return nil
	}
	for target := range stmt.Targets(write) {
		if id, ok := target.(*ast.Ident); !ok || id.Name != "_" {
			return nil
		}
	}
	start := edit.Range(write.Node().Pos(), f.Site.Node().Pos())
	results, several := f.info.TypeOf(f.Site.Node().(ast.Expr)).(*types.Tuple)
	if !several {
		f.b.Replace(start, "return ")
		f.b.Delete(f.Cause)
		f.b.Unsafe("check that the error was not ignored on purpose")
		return f.b.Done(title)
	}
	err := f.b.ErrorName(write, "writeErr")
	f.b.Replace(start, strings.Repeat("_, ", max(0, results.Len()-1))+err+" := ")
	f.b.Replace(f.Cause.Node(), "return "+err)
	f.b.Unsafe("check that the error was not ignored on purpose")
	return f.b.Done(title)
}

// returnResult mends a retry, or a recursive call, that stands as a statement.
func (f fixer) returnResult() *edit.Fix {
	const title = "Return the result of the retry"
	b, s := f.b, f.Cause.Parent()
	call, ok := f.Cause.Node().(*ast.CallExpr)
	assign, deliberate := s.Node().(*ast.AssignStmt)
	if _, bare := s.Node().(*ast.ExprStmt); !ok || !stmt.Listed(s) || !bare && (!deliberate || len(assign.Lhs) != 1) || !kube.IsError(f.info.TypeOf(call)) {
		return nil
	}
	start := edit.Range(s.Node().Pos(), call.Pos())
	if next := stmt.Following(s); f.returnsNil(next) {
		if b.Replace(start, "return "); next.Parent() == s.Parent() {
			b.Delete(next)
		}
		if deliberate {
			b.Unsafe("check that the error was not ignored on purpose")
		}
		return b.Done(title)
	}
	err := b.ErrorName(s, "retryErr")
	b.Replace(start, "if "+err+" := ")
	b.Insert(call.End(), "; "+err+" != nil {")
	if !edit.ReturnsError(f.info, s) {
		b.InsertAfter(s, b.Qualify(s, kube.UtilRuntimePath, "HandleError")+"("+err+")\n}")
		b.Unsafe("check that a log line is enough when the write fails")
		return b.Done("Report the failure of the retry")
	}
	if stmt.Unlocks(f.p, s) {
		return nil
	}
	b.InsertAfter(s, b.Return(s, err)+"\n}")
	if deliberate {
		b.Unsafe("check that the error was not ignored on purpose")
	}
	if f.inLoop(s) || stmt.Interrupts(f.p, s) {
		b.Unsafe("check that the new return may skip the work after it")
	}
	return b.Done(title)
}

func (f fixer) returnsNil(c inspector.Cursor) bool {
	ret, ok := c.Node().(*ast.ReturnStmt)
	return ok && len(ret.Results) == 1 && stmt.IsNil(f.info, ret.Results[0]) && edit.ReturnsError(f.info, c)
}

func (f fixer) inLoop(c inspector.Cursor) bool {
	for loop := range c.Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		return f.p.Enclosing(loop) == f.p.Enclosing(c)
	}
	return false
}
