package datapanic

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// before returns the statements inside scope that run before at on every path to it.
func before(scope, at inspector.Cursor) []inspector.Cursor {
	var statements []inspector.Cursor
	for ; at != scope; at = at.Parent() {
		if !stmt.Listed(at) {
			continue
		}
		for prev, ok := at.PrevSibling(); ok && stmt.Listed(prev); prev, ok = prev.PrevSibling() {
			statements = append(statements, prev)
		}
	}
	slices.Reverse(statements)
	return statements
}

var releaseOf = map[string]string{"Lock": "Unlock", "RLock": "RUnlock"}

// held returns the calls that give back the locks and the queue's item that f
// has taken inside scope on the way to at. It fails if it cannot tell.
func (m *mend) held(f *callgraph.Func, scope, at inspector.Cursor) ([]string, bool) {
	var releases []string
	for _, statement := range before(scope, at) {
		if queue, item := m.takes(statement); queue != nil {
			releases = append(releases, fmt.Sprintf("%s.Done(%s)", m.Text(queue), item.Name))
		}
		switch n := statement.Node().(type) {
		case *ast.ExprStmt:
			if release := m.releaseFor(n.X); release != "" {
				releases = append(releases, release)
			}
		case *ast.DeferStmt:
		default:
			continue
		}
		for call := range statement.Preorder((*ast.CallExpr)(nil)) {
			releases = slices.DeleteFunc(releases, func(r string) bool { return r == types.ExprString(call.Node().(ast.Expr)) })
		}
	}
	// Any other release further on must be of something taken further on.
	accounted := slices.Clone(releases)
	for _, call := range f.Calls {
		if call.Expr.Pos() < at.Node().Pos() || call.Callee == nil || !scope.Contains(call.Cursor) {
			continue
		}
		accounted = append(accounted, m.releaseFor(call.Expr))
		if m.releases(call) && !slices.Contains(accounted, types.ExprString(call.Expr)) {
			return nil, false
		}
	}
	for _, release := range stmt.Releases(m.pkg, at) {
		if e, ok := release.Node().(ast.Expr); scope.Contains(release) && (!ok || !slices.Contains(accounted, types.ExprString(e))) {
			return nil, false
		}
	}
	slices.Reverse(releases)
	return releases, true
}

func (m *mend) releases(call *callgraph.Call) bool {
	switch call.Callee.Name() {
	case "Unlock", "RUnlock":
		return true
	case "Done":
		return call.Cursor.ParentEdgeKind() == edge.ExprStmt_X || call.Defer
	}
	return false
}

// releaseFor returns "mu.Unlock()" for mu.Lock(), and "" for what takes no lock.
func (m *mend) releaseFor(e ast.Expr) string {
	if call, ok := e.(*ast.CallExpr); ok && len(call.Args) == 0 {
		if sel, ok := call.Fun.(*ast.SelectorExpr); ok && releaseOf[sel.Sel.Name] != "" {
			return types.ExprString(sel.X) + "." + releaseOf[sel.Sel.Name] + "()"
		}
	}
	return ""
}
