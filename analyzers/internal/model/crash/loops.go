package crash

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// beforeLoop reports whether at is in what f does once, before it serves.
func (r *reaches) beforeLoop(f *callgraph.Func, at inspector.Cursor) bool {
	if len(f.Body.List) == 0 {
		return false
	}
	last := f.Body.List[len(f.Body.List)-1]
	if _, ok := last.(*ast.ReturnStmt); ok && len(f.Body.List) > 1 {
		last = f.Body.List[len(f.Body.List)-2]
	}
	if labelled, ok := last.(*ast.LabeledStmt); ok {
		last = labelled.Stmt
	}
	switch loop := last.(type) {
	case *ast.ForStmt:
		return loop.Cond == nil && at.Node().Pos() < loop.Pos()
	case *ast.RangeStmt:
		return kube.IsWatchChannel(r.pkg.Info.TypeOf(loop.X)) && at.Node().Pos() < loop.Pos()
	}
	return false
}

// inServiceLoop reports whether at is in a loop of f that runs until it is told to stop.
func (r *reaches) inServiceLoop(f *callgraph.Func, at inspector.Cursor) bool {
	for around := range at.Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil), (*ast.FuncLit)(nil)) {
		if around == f.Cursor {
			return r.pollsForever(f)
		}
		serves, known := r.loops[around.Node()]
		if !known {
			serves = Serves(r.pkg, around)
			r.loops[around.Node()] = serves
		}
		if serves {
			return true
		}
	}
	return false
}

// Serves reports whether a loop runs until it is told to stop, or fails.
func Serves(pkg *callgraph.Package, loop inspector.Cursor) bool {
	switch n := loop.Node().(type) {
	case *ast.ForStmt:
		if n.Cond != nil && !untilCancelled(pkg, n.Cond) {
			return false
		}
	case *ast.RangeStmt:
		if _, ok := gotype.Core(pkg.Info.TypeOf(n.X)).(*types.Chan); !ok {
			return false
		}
		if path, ok := access.Of(pkg.Info, n.X); ok && path.Fields == "" && path.Var.Kind() == types.LocalVar {
			return false // it may collect the results of goroutines
		}
	default:
		return false
	}
	endless := true
	loop.Inspect([]ast.Node{(*ast.FuncLit)(nil), (*ast.ReturnStmt)(nil), (*ast.BranchStmt)(nil)}, func(at inspector.Cursor) bool {
		branch, isBranch := at.Node().(*ast.BranchStmt)
		_, isReturn := at.Node().(*ast.ReturnStmt)
		if isReturn || isBranch && branch.Tok != token.CONTINUE {
			endless = endless && (onSignal(at) || isReturn && onError(pkg.Info, at))
		}
		return false
	})
	return endless
}

// untilCancelled reports whether cond is ctx.Err() == nil.
func untilCancelled(pkg *callgraph.Package, cond ast.Expr) bool {
	e, isNil, ok := flow.Edge{Kind: flow.If, Cond: cond, Holds: true}.Nilness(pkg.Info)
	call, isCall := e.(*ast.CallExpr)
	return ok && isNil && isCall && pkg.CallAt(call) != nil && kube.Lookup(pkg.CallAt(call).Callee).Lifetime == kube.TellsEnd
}

// pollsForever reports whether a literal is the condition of a poll without a
// limit, and is never done.
func (r *reaches) pollsForever(f *callgraph.Func) bool {
	e, _ := f.Cursor.Parent().Node().(*ast.CallExpr)
	call := r.pkg.CallAt(e)
	if call == nil {
		return false
	}
	poller := kube.Lookup(call.Callee).Retry
	return poller.Kind == kube.Poll && !poller.Bounded && !slices.ContainsFunc(f.Returns, func(ret *ast.ReturnStmt) bool {
		return len(ret.Results) == 0 || flow.Constant(r.pkg.Info, ret.Results[0]) != flow.False
	})
}

// onSignal reports whether a statement runs when a channel says to stop:
//
//	case <-ctx.Done():        case item, ok := <-items:
//		return                    if !ok {
//		                              return
func onSignal(at inspector.Cursor) bool {
	if at.ParentEdgeKind() == edge.BlockStmt_List && at.Parent().ParentEdgeKind() == edge.IfStmt_Body {
		at = at.Parent().Parent()
		if not, ok := at.Node().(*ast.IfStmt).Cond.(*ast.UnaryExpr); !ok || not.Op != token.NOT || at.ParentEdgeIndex() != 0 {
			return false
		}
	}
	return at.ParentEdgeKind() == edge.CommClause_Body
}

// onError reports whether a statement is right under an if err != nil, or an
// if ctx.Err() != nil, and so is not how its loop ends when the work is done.
func onError(info *types.Info, at inspector.Cursor) bool {
	if at.Parent().ParentEdgeKind() != edge.IfStmt_Body {
		return false
	}
	test := at.Parent().Parent().Node().(*ast.IfStmt).Cond
	e, isNil, ok := flow.Edge{Kind: flow.If, Cond: test, Holds: true}.Nilness(info)
	return ok && !isNil && kube.IsError(info.TypeOf(e))
}
