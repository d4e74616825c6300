package blocking

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/summary"
)

// channelSites finds the waits for a timer and, under the strict setting, the sends that may block.
func channelSites(pkg *summary.Package) map[*summary.Func][]Site {
	sites := map[*summary.Func][]Site{}
	for cur := range pkg.Root.Preorder((*ast.SendStmt)(nil), (*ast.UnaryExpr)(nil)) {
		var cause Cause
		switch n := cur.Node().(type) {
		case *ast.SendStmt:
			if pkg.Settings.Strict && !selectHas(cur, isDefault) {
				cause.Work = kube.ChannelSend
			}
		case *ast.UnaryExpr:
			// Beside a send, a timer is a limit and not a pause.
			if n.Op == token.ARROW && kube.IsTimerChannel(pkg.Info.TypeOf(n.X)) && !selectHas(cur, isDefault) && !selectHas(cur, isSend) {
				cause.Work = kube.Sleep
				if call, ok := ast.Unparen(n.X).(*ast.CallExpr); ok && typeutil.Callee(pkg.Info, call) != nil {
					cause.Chain = []string{Name(typeutil.Callee(pkg.Info, call), pkg.Types)}
				}
			}
		}
		if cause.Work != 0 {
			f := pkg.Enclosing(cur)
			sites[f] = append(sites[f], Site{Cursor: cur, Cause: cause})
		}
	}
	return sites
}

// selectHas reports whether op is a case of a select with a clause that matches.
func selectHas(op inspector.Cursor, match func(*ast.CommClause) bool) bool {
	if _, ok := op.Node().(ast.Stmt); !ok {
		op = op.Parent()
	}
	if op.ParentEdgeKind() != edge.CommClause_Comm {
		return false
	}
	clauses := op.Parent().Parent().Node().(*ast.BlockStmt).List
	return slices.ContainsFunc(clauses, func(s ast.Stmt) bool { return match(s.(*ast.CommClause)) })
}

func isDefault(clause *ast.CommClause) bool { return clause.Comm == nil }

func isSend(clause *ast.CommClause) bool {
	_, ok := clause.Comm.(*ast.SendStmt)
	return ok
}
