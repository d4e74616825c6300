package reread

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/stmt"
)

// redeclare settles the variables that the moved statements declare: the
// attempt shares their error, and the code that stays declares its own.
func (j *job) redeclare(b *edit.Builder, moved []inspector.Cursor, point inspector.Cursor) {
	if _, sameScope := j.retry.Node().(*ast.LabeledStmt); sameScope {
		return
	}
	declared := map[string]*types.Var{}
	for _, c := range moved {
		for _, v := range j.definedBy(c) {
			declared[v.Name()] = v
		}
	}
	rest := j.attempt[slices.Index(j.attempt, point):]
	for _, c := range rest {
		for id, v := range stmt.Vars(j.info, c) {
			if own := declared[v.Name()]; own != nil && own != v && !kube.IsError(v.Type()) && !within(id, j.dropped) &&
				(!stmt.Declares(v, rest...) || slices.Contains(j.definedBy(c), v)) {
				b.Refuse()
			}
		}
		if assign, ok := c.Node().(*ast.AssignStmt); ok && assign.Tok == token.DEFINE && !slices.Contains(j.dropped, c) &&
			!slices.ContainsFunc(j.definedBy(c), func(v *types.Var) bool { return declared[v.Name()] == nil }) {
			b.Replace(edit.Operator(assign), "=")
		}
	}
	for _, c := range j.dropped {
		if err := stmt.ErrorOf(j.info, c.Node()); err != nil && stmt.Declares(err, c) && declared[err.Name()] == nil {
			j.declareAtNextUse(b, err, stmt.After(c))
		}
	}
	for _, c := range moved {
		if err := stmt.ErrorOf(j.info, c.Node()); err != nil && declared[err.Name()] == err {
			j.settleError(b, err, moved)
			delete(declared, err.Name())
		}
	}
}

// declareAtNextUse has the first of the statements that names err declare it.
func (j *job) declareAtNextUse(b *edit.Builder, err *types.Var, stmts []inspector.Cursor) {
	for _, c := range stmts {
		if slices.Contains(j.dropped, c) || !stmt.Mentions(j.info, err, c) {
			continue
		}
		assign, ok := c.Node().(*ast.AssignStmt)
		switch {
		case ok && assign.Tok == token.DEFINE:
		case ok && stmt.ErrorOf(j.info, assign) == err && stmt.OnlyError(assign):
			b.Replace(edit.Operator(assign), ":=")
		default:
			b.InsertBefore(c, "var "+err.Name()+" error")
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

// settleError deals with an error variable that the attempt now declares for
// itself. The next statement outside that names it must set it afresh.
func (j *job) settleError(b *edit.Builder, err *types.Var, moved []inspector.Cursor) {
	inside := slices.Concat(moved, j.attempt)
	for id, v := range stmt.Vars(j.info, j.fn.Cursor) {
		if v != err || within(id, inside) || id.Node().Pos() < moved[0].Node().Pos() {
			continue
		}
		assign, ok := id.Parent().Node().(*ast.AssignStmt)
		holder := stmt.Holding(id)
		if !ok || id.ParentEdgeKind() != edge.AssignStmt_Lhs || holder.Parent() != j.anchor.Parent() || header(holder) != id.Parent() {
			b.Refuse()
			return
		}
		if assign.Tok == token.ASSIGN && stmt.Declares(err, moved...) {
			if !stmt.OnlyError(assign) || header(holder) != holder && stmt.Mentions(j.info, err, stmt.After(holder)...) {
				b.Refuse()
			}
			b.Replace(edit.Operator(assign), ":=")
		}
		return
	}
}
