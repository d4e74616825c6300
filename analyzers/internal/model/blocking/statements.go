package blocking

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// statements is what matters in a function besides its calls.
type statements struct {
	// channels are the waits for a timer and, under the strict setting, the sends that may block.
	channels []Site
	// iterators are the functions that range loops run.
	iterators []inspector.Cursor
	// awaits is where it last receives from a channel of its own, as from a goroutine that it started.
	awaits token.Pos
}

func findStatements(pkg *callgraph.Package) map[*callgraph.Func]statements {
	all := map[*callgraph.Func]statements{}
	for cur := range pkg.Root.Preorder((*ast.SendStmt)(nil), (*ast.UnaryExpr)(nil), (*ast.RangeStmt)(nil)) {
		if n, ok := cur.Node().(*ast.UnaryExpr); ok && n.Op != token.ARROW {
			continue
		}
		f := pkg.Enclosing(cur)
		if f == nil || selectHas(cur, isDefault) {
			continue
		}
		s := all[f]
		switch n := cur.Node().(type) {
		case *ast.RangeStmt:
			if gotype.IsFunc(pkg.Info.TypeOf(n.X)) {
				s.iterators = append(s.iterators, cur.Child(n.X))
			} else if kube.IsTimerChannel(pkg.Info.TypeOf(n.X)) {
				s.channels = append(s.channels, Site{Cursor: cur.Child(n.X), Cause: Cause{Work: kube.Polling}})
			} else if _, channel := pkg.Info.TypeOf(n.X).Underlying().(*types.Chan); channel && isMadeIn(pkg, f, n.X) {
				s.awaits = n.Pos()
			}
		case *ast.SendStmt:
			if pkg.Settings.Strict {
				s.channels = append(s.channels, Site{Cursor: cur, Cause: Cause{Work: kube.ChannelSend}})
			}
		case *ast.UnaryExpr:
			if timer := kube.IsTimerChannel(pkg.Info.TypeOf(n.X)); !timer && isMadeIn(pkg, f, n.X) {
				s.awaits = n.Pos()
			} else if timer && !selectHas(cur, isSend) && !drains(pkg, cur) { // beside a send, a timer is a limit and not a pause
				s.channels = append(s.channels, Site{Cursor: cur, Cause: pause(pkg, n.X)})
			}
		}
		all[f] = s
	}
	return all
}

func pause(pkg *callgraph.Package, timer ast.Expr) Cause {
	if call, ok := ast.Unparen(timer).(*ast.CallExpr); ok && pkg.CallAt(call) != nil && pkg.CallAt(call).Callee != nil {
		return Cause{kube.Sleep, []string{Name(pkg.CallAt(call).Callee, pkg.Types)}}
	}
	return Cause{Work: kube.Sleep}
}

// drains reports whether a receive only empties a timer that has fired:
//
//	if !timer.Stop() {
//		<-timer.C
func drains(pkg *callgraph.Package, receive inspector.Cursor) bool {
	for branch := range receive.Enclosing((*ast.IfStmt)(nil)) {
		for cur := range branch.ChildAt(edge.IfStmt_Cond, -1).Preorder((*ast.CallExpr)(nil)) {
			if call := pkg.CallAt(cur.Node().(*ast.CallExpr)); call != nil && kube.Lookup(call.Callee).Clock == kube.StopsTimer {
				return true
			}
		}
	}
	return false
}

func isMadeIn(pkg *callgraph.Package, f *callgraph.Func, channel ast.Expr) bool {
	id, _ := channel.(*ast.Ident)
	v, ok := pkg.Info.Uses[id].(*types.Var)
	if !ok || len(pkg.Stores(v)) != 1 || pkg.Stores(v)[0].In != f {
		return false
	}
	call, _ := pkg.Stores(v)[0].Value.(*ast.CallExpr)
	return pkg.CallAt(call) != nil && kube.Name(pkg.CallAt(call).Callee) == "make"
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
