package reread

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A site is where a retry stands in its function.
type site struct {
	fn *callgraph.Func
	// anchor is the statement that holds the retry. The statement that runs it,
	// runner, is the next one if anchor only stores a closure in a variable.
	anchor, runner inspector.Cursor
	// attempt are the statements that are repeated.
	attempt []inspector.Cursor
	// closure is set if they are a function literal's, and poll if that is a
	// condition of package wait.
	closure, poll bool
}

func (j *job) findSite() bool {
	switch j.retry.Node().(type) {
	case *ast.FuncLit:
		j.closure, j.attempt = true, stmt.In(j.retry.ChildAt(edge.FuncLit_Body, -1))
	case *ast.ForStmt:
		j.attempt = stmt.In(j.retry.ChildAt(edge.ForStmt_Body, -1))
	case *ast.RangeStmt:
		j.attempt = stmt.In(j.retry.ChildAt(edge.RangeStmt_Body, -1))
	case *ast.LabeledStmt:
		j.attempt = append([]inspector.Cursor{j.retry.ChildAt(edge.LabeledStmt_Stmt, -1)}, stmt.After(stmt.Holding(j.retry))...)
	default:
		return false
	}
	if j.fn = j.p.Enclosing(j.retry.Parent()); j.fn == nil || !j.inAttempt(j.write) {
		return false
	}
	j.anchor = stmt.Holding(j.retry)
	j.runner = j.anchor
	return !j.closure || j.findRunner()
}

func (j *job) inAttempt(c inspector.Cursor) bool { return within(c, j.attempt) }

func within(c inspector.Cursor, nodes []inspector.Cursor) bool {
	return slices.ContainsFunc(nodes, func(n inspector.Cursor) bool { return n.Contains(c) })
}

// findRunner makes sure that the closure runs at once, and not after further changes.
func (j *job) findRunner() bool {
	for c := j.retry; c != j.anchor; c = c.Parent() {
		switch c.ParentEdgeKind() {
		case edge.CallExpr_Args, edge.AssignStmt_Rhs, edge.ReturnStmt_Results, edge.ExprStmt_X, edge.IfStmt_Init:
		default:
			return false
		}
	}
	use := j.retry
	if assign, ok := j.anchor.Node().(*ast.AssignStmt); ok && len(assign.Lhs) == 1 {
		if v := stmt.Var(j.info, assign.Lhs[0]); v != nil && gotype.IsFunc(v.Type()) {
			after := stmt.After(j.anchor)
			if len(after) == 0 || !stmt.Mentions(j.info, v, after[0]) || stmt.Mentions(j.info, v, after[1:]...) ||
				stmt.Has[*ast.DeferStmt](after[0]) || stmt.Has[*ast.GoStmt](after[0]) {
				return false
			}
			j.runner = after[0]
			for id, other := range stmt.Vars(j.info, j.runner) {
				if other == v && use.ParentEdgeKind() != edge.CallExpr_Args {
					use = id
				}
			}
		}
	}
	if use.ParentEdgeKind() != edge.CallExpr_Args {
		return false
	}
	j.poll = j.takesCondition(use)
	results := j.info.TypeOf(j.retry.Node().(ast.Expr)).(*types.Signature).Results()
	return j.poll || results.Len() == 1 && kube.IsError(results.At(0).Type())
}

// takesCondition reports whether the parameter for arg is one of wait's condition types.
func (j *job) takesCondition(arg inspector.Cursor) bool {
	sig, ok := j.info.TypeOf(arg.Parent().Node().(*ast.CallExpr).Fun).Underlying().(*types.Signature)
	return ok && arg.ParentEdgeIndex() < sig.Params().Len() &&
		strings.HasPrefix(kube.TypeName(sig.Params().At(arg.ParentEdgeIndex()).Type()), kube.WaitPath+".Condition")
}
