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
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/outcome"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// redo returns the fix for an attempt that reads the object but leaves it
// unchanged: the changes move to below the read.
func (j *job) redo(sent []*types.Var) *edit.Fix {
	if len(sent) == 0 {
		return nil
	}
	fresh := sent[len(sent)-1]
	twin := stmt.Declares(fresh, j.attempt...)
	if twin && !j.findTwin(fresh) || !twin && (!j.findObject(sent) || !j.refills()) || !j.writesOnce() || !j.findChanges() || !j.changesInSight() {
		return nil
	}
	point, below := j.belowRead(fresh)
	if !below {
		point = j.firstWith(j.depends)
	}
	if len(j.work) > 0 || len(j.replayed) > 0 && (!below || twin) || !below && !j.bearsRepeating() || j.usesDerivedBefore(point) {
		return nil
	}
	mayLeave := j.read == nil || slices.ContainsFunc(slices.Concat(j.replayed, j.moved), j.leaves)
	if mayLeave && slices.ContainsFunc(j.attempt[:slices.Index(j.attempt, point)], j.locks) {
		return nil
	}
	r, mended := j.rewriteAt(point), slices.Concat(j.replayed, j.moved)
	if twin {
		if mended = append(mended, j.misdirected(fresh, point)...); !r.rename(fresh, mended) {
			return nil
		}
	}
	if len(mended) == 0 {
		return nil
	}
	return r.done(r.sparesNamesake(fresh, below)+r.replay()+"\n"+r.relocate(j.moved), "Change "+fresh.Name()+" inside the retry")
}

// sparesNamesake returns the lines that keep the change from a recreated object,
// if the function did not get the first one by name. An object that is never
// sent as it was given may be no more than a name.
func (r *rewrite) sparesNamesake(fresh *types.Var, neverSent bool) string {
	if r.read != nil {
		return ""
	}
	uid, provided := r.take("uid", r.meta(r.root.Name(), "UID")), ""
	r.b.InsertBefore(r.anchor, r.taken())
	if neverSent {
		provided = uid + ` != "" && `
	}
	return strings.TrimSpace(r.sameObject(fresh.Name(), uid, provided))
}

// refills reports whether the attempt puts another object in the root, other than the write's result.
func (j *job) refills() bool {
	for _, top := range j.attempt {
		for c := range stmt.Own[ast.Stmt](top) {
			if into, _ := j.readInto(c); into == j.root {
				return true
			}
			if assign, ok := c.Node().(*ast.AssignStmt); ok && !c.Contains(j.write) && j.variable(assign.Lhs[0]) == j.root && !j.copiesItself(c) {
				return true
			}
		}
	}
	return false
}

// bearsRepeating reports whether the changes may come first in an attempt that
// reads last. If that read is skipped or fails, they meet the changed object: a
// list would grow again, and a guard would take the change for stored.
func (j *job) bearsRepeating() bool {
	quits := slices.ContainsFunc(j.moved, func(c inspector.Cursor) bool {
		return slices.ContainsFunc(stmt.Exits(j.info, c), func(exit inspector.Cursor) bool { return j.failure(exit) == nil })
	})
	if !j.retriesOnlyConflicts() {
		return !quits && !j.accumulates(j.moved, map[*callgraph.Func]bool{})
	}
	reads := j.reads(j.root)
	return !quits || len(reads) == 1 && j.endsOnFailure(reads[0]) != nil && j.followsEveryConflict(reads[0])
}

// followsEveryConflict reports whether nothing but the write's error decides if a statement is reached.
func (j *job) followsEveryConflict(s inspector.Cursor) bool {
	a, ok := outcome.Follow(j.info, j.attempt, j.write)
	for c, state := range a.At {
		if state.Written && c.Node().Pos() < s.Node().Pos() && j.goesOn(c) {
			return false
		}
	}
	for c := range s.Parent().Enclosing((*ast.IfStmt)(nil)) {
		for _, v := range stmt.Vars(j.info, c.ChildAt(edge.IfStmt_Cond, -1)) {
			ok = ok && (!j.inAttempt(c) || kube.IsError(v.Type()))
		}
	}
	return ok
}

// leaves reports whether c is a condition, or a statement with an exit.
func (j *job) leaves(c inspector.Cursor) bool {
	_, isCondition := c.Node().(ast.Expr)
	return isCondition || len(stmt.Exits(j.info, c)) > 0
}

func (j *job) usesDerivedBefore(point inspector.Cursor) bool {
	for v := range j.derived {
		if stmt.Mentions(j.info, v, j.attempt[:slices.Index(j.attempt, point)]...) {
			return true
		}
	}
	return false
}
