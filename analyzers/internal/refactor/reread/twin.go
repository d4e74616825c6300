package reread

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// findTwin prepares for an attempt that sends fresh, which it reads itself,
// while the change goes to the root, an older copy of the same object.
func (j *job) findTwin(fresh *types.Var) bool {
	if !j.findObject(j.olderTwin(fresh)) || !slices.ContainsFunc(j.reads(fresh), j.readsRoot) {
		return false
	}
	// Whoever else holds the old object will no longer see the change in it.
	j.unsafe = j.root.Kind() != types.LocalVar || j.read != nil && !stmt.Declares(j.root, j.source) && slices.ContainsFunc(j.p.Stores(j.root), func(s callgraph.Store) bool {
		return s.Value != nil && !isNew(s.Value)
	})
	j.copies = append([]*types.Var{fresh}, j.copies...)
	j.dropTransfers(fresh)
	return true
}

// olderTwin returns the one variable outside the attempt that has the type of
// fresh and is used before the write.
func (j *job) olderTwin(fresh *types.Var) []*types.Var {
	var twins []*types.Var
	for id, v := range stmt.Vars(j.info, j.fn.Cursor.Child(j.fn.Body)) {
		if id.Node().Pos() < j.write.Node().Pos() && j.info.Defs[id.Node().(*ast.Ident)] == nil && id.ParentEdgeKind() != edge.AssignStmt_Lhs &&
			!stmt.Declares(v, j.attempt...) && types.Identical(v.Type(), fresh.Type()) && !slices.Contains(twins, v) {
			twins = append(twins, v)
		}
	}
	if len(twins) != 1 {
		return nil
	}
	return twins
}

// dropTransfers drops `fresh.Labels = old.Labels` where the function is seen
// to change old.Labels, since that change will now be made to fresh.
func (j *job) dropTransfers(fresh *types.Var) {
	for _, c := range j.attempt {
		assign, ok := c.Node().(*ast.AssignStmt)
		if !ok || len(assign.Lhs) != 1 {
			continue
		}
		to, _ := access.Of(j.info, assign.Lhs[0])
		from, _ := access.Of(j.info, assign.Rhs[0])
		if to.Var == fresh && from.Var == j.root && to.Fields == from.Fields && slices.ContainsFunc(slices.Concat(j.between, j.attempt), func(s inspector.Cursor) bool {
			return slices.ContainsFunc(j.effectsOf(s).changed, func(c change) bool { return c.Within(from) })
		}) {
			j.dropped = append(j.dropped, c)
		}
	}
}

// misdirected returns the statements of the attempt, from point on, that change
// the old object or compute a part of the fresh one from its old self:
//
//	fresh.Spec.Taints = append(old.Spec.Taints, taint)
func (j *job) misdirected(fresh *types.Var, point inspector.Cursor) []inspector.Cursor {
	var found []inspector.Cursor
	for _, c := range j.attempt[slices.Index(j.attempt, point):] {
		if c.Contains(j.write) {
			break
		}
		if j.effectsOf(c).changes(j.root) && !stmt.Mentions(j.info, fresh, c) || j.extendsOldPart(c, fresh) {
			found = append(found, c)
		}
	}
	return found
}

func (j *job) extendsOldPart(c inspector.Cursor, fresh *types.Var) bool {
	assign, ok := c.Node().(*ast.AssignStmt)
	if !ok || len(assign.Lhs) != 1 {
		return false
	}
	to, _ := access.Of(j.info, assign.Lhs[0])
	call, ok := assign.Rhs[0].(*ast.CallExpr)
	if !ok || to.Var != fresh || len(call.Args) < 2 || stmt.Mentions(j.info, fresh, c.Child(call)) {
		return false
	}
	return slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
		from, _ := access.Of(j.info, arg)
		return from == access.Path{Var: j.root, Fields: to.Fields}
	})
}

// rename has the given statements work on fresh. It reports false if anything
// else still looks at the old object's content.
func (r *rewrite) rename(fresh *types.Var, stmts []inspector.Cursor) bool {
	var left []inspector.Cursor
	for id, v := range stmt.Vars(r.info, r.fn.Cursor) {
		switch {
		case v != r.root, within(id, r.dropped):
		case within(id, stmts):
			r.b.Replace(id.Node(), fresh.Name())
		case id.Node().Pos() > r.anchor.Node().Pos() && !r.identifies(id):
			return false
		default:
			left = append(left, id)
		}
	}
	if len(left) == 1 && r.read != nil {
		r.retireRead(left[0])
	}
	return true
}

// retireRead deletes the first read, whose result id nothing uses any more, or
// keeps it for its error if that decides anything.
func (r *rewrite) retireRead(id inspector.Cursor) {
	read := r.readWithGuard()
	acting := slices.ContainsFunc(r.between, func(c inspector.Cursor) bool {
		return !slices.Contains(read, c) && !slices.Contains(r.moved, c) && r.acts(c)
	})
	if read == nil || acting || r.hidesCancellation() {
		r.b.Replace(id.Node(), "_")
		return
	}
	for _, c := range read {
		r.b.Delete(c)
	}
	r.settleError(stmt.ErrorOf(r.info, r.source.Node()), slices.Concat(read, r.moved))
}
