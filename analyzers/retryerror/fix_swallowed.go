package retryerror

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/retry"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// returnWriteError has a return statement that reports success return the write's error.
func (r rewrite) returnWriteError() string {
	const title = "Return the error of the write"
	ret, isReturn := r.Cause.Node().(*ast.ReturnStmt)
	write, found := r.source(r.Cause)
	if !isReturn || !found || len(ret.Results) == 0 || len(ret.Results) > 1 && r.Kind != retry.ExhaustionHidden || !edit.ReturnsError(r.info, r.Cause) {
		return ""
	}
	store, returned := write.Parent(), ret.Results[len(ret.Results)-1]
	if r.Kind == retry.Swallowed && r.attempt.Fails(r.Cause, returned) && r.returnConflictFirst(r.Cause) {
		r.checkLastConflict() // other errors are reported already, and keep their words
		return "Return a conflict as it is"
	}
	r.checkCallers(r.Cause)
	err := stmt.ErrorOf(r.info, store.Node())
	switch {
	case err == nil:
		return r.keepDroppedError(write, title)
	case r.hidesOuterError(store, err):
		r.b.Replace(edit.Operator(store.Node().(*ast.AssignStmt)), "=")
		return title
	case err == stmt.Var(r.info, returned):
		return r.separateReadError(store, err)
	}
	// Who means to ignore an error does not test it only to return another variable.
	other := stmt.Var(r.info, returned)
	mixedUp := stmt.Failed(r.info, r.Cause) == err && other != nil && !stmt.Assigns(r.info, other, r.Cause.Parent())
	if !mixedUp && r.follow(r.Cause, effects.NoConflict).Passes(ret) {
		r.unsafe(ignored)
	}
	if held := r.conflictAt(r.Cause); held != nil {
		r.b.Replace(returned, held.Name())
		return title
	}
	// The error is declared by `if _, err := write(); err != nil {...}`.
	guard := store.Parent()
	if !stmt.Guards(r.info, guard.Node(), err) || stmt.Has[*ast.ReturnStmt](guard) {
		return ""
	}
	r.b.Append(guard.Node().End()-1, r.b.Return(guard, err.Name()))
	r.checkReturn(guard)
	return title
}

// hidesOuterError reports whether the write declares an error that hides the
// one which later code returns or tests, and nothing else sets that in between.
func (r rewrite) hidesOuterError(store inspector.Cursor, err *types.Var) bool {
	assign := store.Node().(*ast.AssignStmt)
	outer, _ := r.b.Lookup(store, err.Name()).(*types.Var)
	if outer == nil || outer == err || assign.Tok != token.DEFINE || !stmt.OnlyError(assign) {
		return false
	}
	for id, v := range stmt.Vars(r.info, r.p.Enclosing(r.Cause).Cursor) {
		if v == outer && id.Node().Pos() > assign.End() {
			return id.ParentEdgeKind() != edge.AssignStmt_Lhs
		}
	}
	return false
}

// keepDroppedError is for a write that stands as a statement just before `return nil`.
func (r rewrite) keepDroppedError(write inspector.Cursor, title string) string {
	s, ok := r.Cause.PrevSibling()
	if !ok || s != write.Parent() || !r.returnsNil(r.Cause) {
		return ""
	}
	for target := range stmt.Targets(s) {
		if id, ok := target.(*ast.Ident); !ok || id.Name != "_" {
			return ""
		}
	}
	r.unsafe(ignored)
	start := edit.Range(s.Node().Pos(), write.Node().Pos())
	results, several := r.info.TypeOf(write.Node().(ast.Expr)).(*types.Tuple)
	if !several {
		r.b.Replace(start, "return ")
		r.b.Delete(r.Cause)
		return title
	}
	err := r.b.ErrorName(s, "writeErr")
	r.b.Replace(start, strings.Repeat("_, ", max(0, results.Len()-1))+err+" := ")
	r.b.Replace(r.Cause.Node(), "return "+err)
	return title
}

// separateReadError is for an attempt whose read overwrites the write's error:
//
//	err := c.Update(ctx, obj)
//	if apierrors.IsConflict(err) {
//		err = c.Get(ctx, key, obj)
//	}
//	return err
func (r rewrite) separateReadError(store inspector.Cursor, err *types.Var) string {
	var later []inspector.Cursor
	for id, v := range stmt.Vars(r.info, r.p.Enclosing(r.Cause).Cursor) {
		if pos := id.Node().Pos(); v == err && store.Node().End() < pos && pos < r.Cause.Node().Pos() && (later != nil || id.ParentEdgeKind() == edge.AssignStmt_Lhs) {
			later = append(later, id)
		}
	}
	if later == nil || r.p.Of(later[0].Parent()).Has(^(effects.Read | effects.Log)) {
		return ""
	}
	b, read, guard := r.b, later[0].Parent(), stmt.Holding(later[0])
	if next, ok := read.NextSibling(); ok && guard == read && stmt.Mentions(r.info, err, next) && next != r.Cause {
		guard = next
	}
	if slices.ContainsFunc(later[1:], func(id inspector.Cursor) bool { return !guard.Contains(id) }) {
		return ""
	}
	name := b.Name(read, "getErr", "readErr")
	for _, id := range later {
		b.Replace(id.Node(), name)
	}
	if assign := read.Node().(*ast.AssignStmt); stmt.OnlyError(assign) {
		b.Replace(edit.Operator(assign), ":=")
	} else if assign.Tok == token.ASSIGN {
		b.InsertBefore(stmt.Holding(read), "var "+name+" error")
	}
	if guard == read {
		b.Replace(read.Node(), "if "+b.Text(read.Node())+"; "+name+" != nil {\n"+b.Return(read, name)+"\n}")
		r.checkReturn(read)
	}
	return "Keep the error of the read apart from that of the write"
}
