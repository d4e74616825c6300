package retryerror

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// round returns the function or loop that would be repeated.
func (f fixer) round() inspector.Cursor {
	c := f.Repeater(f.p)
	if !c.Valid() && f.In.Cycle != 0 {
		return f.In.Cursor
	}
	if c.Valid() {
		if _, recursive := c.Node().(*ast.CallExpr); recursive {
			return f.p.Enclosing(c).Cursor
		}
	}
	return c
}

// limited reports whether something plainly limits the attempts.
func (f fixer) limited(round inspector.Cursor) bool {
	if f.Loop.Valid() {
		switch loop := f.Loop.Node().(type) {
		case *ast.RangeStmt:
			return true
		case *ast.CallExpr:
			if retrier := kube.Lookup(f.p.CallAt(loop).Callee).Retry; retrier.Kind != 0 {
				return retrier.Bounded || slices.ContainsFunc(retrier.Limits, func(i int) bool { return f.canEnd(loop.Args[i]) })
			}
		case *ast.ForStmt:
			return loop.Cond != nil || f.counts(f.Loop)
		}
	}
	return f.counts(f.p.Enclosing(round).Cursor)
}

// canEnd reports whether a poller's context, channel or timeout is not one that never ends.
func (f fixer) canEnd(limit ast.Expr) bool {
	if value := f.info.Types[limit].Value; value != nil {
		return value.String() != "0"
	}
	_, local := limit.(*ast.Ident)
	return local && !slices.ContainsFunc(f.p.Stores(stmt.Var(f.info, limit)), func(s callgraph.Store) bool {
		call, ok := s.Value.(*ast.CallExpr)
		return ok && len(call.Args) == 0
	})
}

// counts reports whether c compares a number that it also steps.
func (f fixer) counts(c inspector.Cursor) bool {
	stepped, compared := map[*types.Var]bool{}, map[*types.Var]bool{}
	for n := range ast.Preorder(c.Node()) {
		switch n := n.(type) {
		case *ast.IncDecStmt:
			stepped[stmt.Var(f.info, n.X)] = true
		case *ast.BinaryExpr:
			if v := stmt.Var(f.info, n.X); n.Op == token.ADD || n.Op == token.SUB {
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
