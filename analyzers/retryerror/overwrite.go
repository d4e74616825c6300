package retryerror

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// separateReadError mends an attempt whose read overwrites the write's error:
//
//	err := c.Update(ctx, obj)
//	if apierrors.IsConflict(err) {
//		err = c.Get(ctx, key, obj)
//	}
//	return err
func (f fixer) separateReadError(err *types.Var) *edit.Fix {
	var later []inspector.Cursor
	for id, v := range stmt.Vars(f.info, f.p.Enclosing(f.Cause).Cursor) {
		if pos := id.Node().Pos(); v == err && f.Site.Node().End() < pos && pos < f.Cause.Node().Pos() && (later != nil || id.ParentEdgeKind() == edge.AssignStmt_Lhs) {
			later = append(later, id)
		}
	}
	if later == nil || !f.isRead(later[0].Parent()) {
		return nil
	}
	b, read, guard := f.b, later[0].Parent(), stmt.Holding(later[0])
	if next, ok := read.NextSibling(); ok && guard == read && stmt.Guards(f.info, next.Node(), err) {
		guard = next
	}
	if guard != read && !stmt.Guards(f.info, guard.Node(), err) || slices.ContainsFunc(later[1:], func(id inspector.Cursor) bool { return !guard.Contains(id) }) {
		return nil
	}
	name := b.Name(read, "readErr", "getErr")
	for _, id := range later {
		b.Replace(id.Node(), name)
	}
	if assign := read.Node().(*ast.AssignStmt); stmt.OnlyError(assign) {
		b.Replace(edit.Operator(assign), ":=")
	} else if assign.Tok == token.ASSIGN {
		b.InsertBefore(stmt.Holding(read), "var "+name+" error")
	}
	if guard == read {
		if stmt.Unlocks(f.p, read) {
			return nil
		}
		b.Replace(read.Node(), "if "+b.Text(read.Node())+"; "+name+" != nil {\n"+b.Return(read, name)+"\n}")
	}
	return b.Done("Keep the error of the read apart from that of the write")
}

func (f fixer) isRead(c inspector.Cursor) bool {
	call, ok := c.Node().(*ast.AssignStmt).Rhs[0].(*ast.CallExpr)
	if !ok || f.p.CallAt(call) == nil {
		return false
	}
	op := kube.Lookup(f.p.CallAt(call).Callee).Request
	return op.Verb == kube.Get
}

// returnRetryError mends a function that stores the error of a retry helper, and
// then overwrites it or returns another in its place.
func (f fixer) returnRetryError() *edit.Fix {
	const title = "Return the error of the retry"
	ret, isReturn := f.Cause.Node().(*ast.ReturnStmt)
	if !isReturn || !f.Entry.Valid() || len(ret.Results) == 0 || !edit.ReturnsError(f.info, f.Cause) {
		return nil
	}
	store := f.Entry.Parent()
	err := stmt.ErrorOf(f.info, store.Node())
	if err == nil || stmt.IsNil(f.info, ret.Results[len(ret.Results)-1]) {
		return nil
	}
	if stmt.Guards(f.info, f.Cause.Parent().Parent().Node(), err) && f.visible(err) && f.returned(ret) != nil && f.returned(ret) != err {
		f.b.Replace(ret.Results[len(ret.Results)-1], err.Name())
		return f.b.Done(title)
	}
	if !stmt.Listed(store) || f.returned(ret) != err || !stmt.Assigns(f.info, err, stmt.After(store)...) || stmt.Unlocks(f.p, store) {
		return nil
	}
	f.b.InsertAfter(store, "if "+err.Name()+" != nil {\n"+f.b.Return(store, err.Name())+"\n}")
	f.b.Unsafe("check that the code below may be skipped when the retry fails")
	return f.b.Done(title)
}
