package reread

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

// redeclare settles the variables that the moved statements declare: the
// attempt shares their error, and the code that stays declares its own.
func (r *rewrite) redeclare(moved []inspector.Cursor) {
	if _, sameScope := r.retry.Node().(*ast.LabeledStmt); sameScope {
		return
	}
	declared := map[string]*types.Var{}
	for _, c := range moved {
		for _, v := range r.definedBy(c) {
			declared[v.Name()] = v
		}
	}
	rest := r.attempt[slices.Index(r.attempt, r.point):]
	for _, c := range rest {
		for id, v := range stmt.Vars(r.info, c) {
			if own := declared[v.Name()]; own != nil && own != v && !kube.IsError(v.Type()) && !within(id, r.dropped) &&
				(!stmt.Declares(v, rest...) || slices.Contains(r.definedBy(c), v)) {
				r.b.Refuse()
			}
		}
		if assign, ok := c.Node().(*ast.AssignStmt); ok && assign.Tok == token.DEFINE && !slices.Contains(r.dropped, c) &&
			!slices.ContainsFunc(r.definedBy(c), func(v *types.Var) bool { return declared[v.Name()] == nil }) {
			r.b.Replace(edit.Operator(assign), "=")
		}
	}
	for _, c := range r.dropped {
		if err := stmt.ErrorOf(r.info, c.Node()); err != nil && stmt.Declares(err, c) && declared[err.Name()] == nil {
			r.declareAtNextUse(err, stmt.After(c))
		}
	}
	for _, c := range moved {
		if err := stmt.ErrorOf(r.info, c.Node()); err != nil && declared[err.Name()] == err {
			r.settleError(err, moved)
			delete(declared, err.Name())
		}
	}
}

// declareAtNextUse has the first of the statements that names err declare it.
func (r *rewrite) declareAtNextUse(err *types.Var, stmts []inspector.Cursor) {
	for _, c := range stmts {
		if slices.Contains(r.dropped, c) || !stmt.Mentions(r.info, err, c) {
			continue
		}
		assign, ok := c.Node().(*ast.AssignStmt)
		switch {
		case ok && assign.Tok == token.DEFINE:
		case ok && stmt.ErrorOf(r.info, assign) == err && stmt.OnlyError(assign):
			r.b.Replace(edit.Operator(assign), ":=")
		default:
			r.b.InsertBefore(c, "var "+err.Name()+" error")
		}
		return
	}
}

// settleError deals with an error variable that the attempt now declares for
// itself. The next statement outside that names it must set it afresh.
func (r *rewrite) settleError(err *types.Var, moved []inspector.Cursor) {
	inside := slices.Concat(moved, r.attempt)
	for id, v := range stmt.Vars(r.info, r.fn.Cursor) {
		if v != err || within(id, inside) || id.Node().Pos() < moved[0].Node().Pos() {
			continue
		}
		assign, ok := id.Parent().Node().(*ast.AssignStmt)
		holder := stmt.Holding(id)
		if !ok || id.ParentEdgeKind() != edge.AssignStmt_Lhs || holder.Parent() != r.anchor.Parent() || header(holder) != id.Parent() {
			r.b.Refuse()
			return
		}
		if assign.Tok == token.ASSIGN && stmt.Declares(err, moved...) {
			if !stmt.OnlyError(assign) || header(holder) != holder && stmt.Mentions(r.info, err, stmt.After(holder)...) {
				r.b.Refuse()
			}
			r.b.Replace(edit.Operator(assign), ":=")
		}
		return
	}
}

// definedBy returns the variables that a declaration or a := names on its left.
func (j *job) definedBy(c inspector.Cursor) (vars []*types.Var) {
	switch s := c.Node().(type) {
	case *ast.DeclStmt:
		return j.effectsOf(c).assigned
	case *ast.AssignStmt:
		for _, e := range s.Lhs {
			if v := stmt.Var(j.info, e); v != nil && s.Tok == token.DEFINE {
				vars = append(vars, v)
			}
		}
	}
	return vars
}
