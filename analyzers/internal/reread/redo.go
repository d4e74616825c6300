package reread

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/flow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/outcome"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/stmt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/summary"
)

// redo returns the fix for an attempt that reads the object but leaves it
// unchanged: the changes move to below the read.
func (j *job) redo(sent []*types.Var) *edit.Fix {
	if len(sent) == 0 {
		return nil
	}
	fresh := sent[len(sent)-1]
	if stmt.Declares(fresh, j.attempt...) {
		sent = j.olderTwin(fresh)
	}
	if !j.findObject(sent) || !j.writesOnce() {
		return nil
	}
	if fresh != j.root {
		if !slices.ContainsFunc(j.reads(fresh), j.readsRoot) {
			return nil // it may be another object
		}
		j.copies = append([]*types.Var{fresh}, j.copies...)
		j.dropTransfers(fresh)
	}
	if !j.findChanges() || len(j.moved) == 0 || !j.changesInSight() {
		return nil
	}
	point, ok := j.belowRead(fresh)
	if len(j.rechecked) > 0 && (!ok || fresh != j.root) {
		return nil
	}
	if !ok {
		// The read follows a conflict, so any other error brings the changed object round again.
		if !j.retriesOnlyConflicts() && j.accumulates(j.moved, map[*summary.Func]bool{}) {
			return nil
		}
		point = j.firstWith(j.depends)
	}
	for _, c := range j.attempt[:slices.Index(j.attempt, point)] {
		for v := range j.derived {
			if stmt.Mentions(j.info, v, c) {
				return nil
			}
		}
	}
	b := j.editor.Fix(j.anchor)
	if fresh != j.root && !j.rename(b, fresh) {
		return nil
	}
	rechecks := (&refresher{job: j, b: b, point: point}).rechecks()
	j.insert(b, point, strings.TrimSpace(rechecks+"\n"+j.relocate(b, j.moved, point)))
	return j.done(b, "Change "+fresh.Name()+" inside the retry")
}

func (j *job) retriesOnlyConflicts() bool {
	if call, ok := j.retry.Parent().Node().(*ast.CallExpr); ok && j.closure && !j.poll {
		retrier, _ := kube.Retry(j.p.CallAt(call).Callee)
		return retrier.Kind == kube.OnConflict
	}
	// Every other way on has to be closed before the read.
	a, ok := outcome.Follow(j.info, j.attempt, j.write)
	reads := j.reads(j.root)
	if !ok || len(reads) != 1 || !slices.Contains(j.attempt, reads[0]) || a.At[reads[0]].Kinds != a.Conflict() {
		return false
	}
	return !slices.ContainsFunc(j.attempt[:slices.Index(j.attempt, reads[0])], stmt.Has[*ast.BranchStmt]) && !j.closure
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
		to, _ := flow.PathOf(j.info, assign.Lhs[0])
		from, _ := flow.PathOf(j.info, assign.Rhs[0])
		if to.Var == fresh && from.Var == j.root && to.Fields == from.Fields && slices.ContainsFunc(j.between, func(s inspector.Cursor) bool {
			return slices.ContainsFunc(j.effectsOf(s).changed, func(c change) bool { return c.Within(from) })
		}) {
			j.dropped = append(j.dropped, c)
		}
	}
}

// rename has the moved statements work on fresh. It reports false if anything
// else still looks at the old object's content.
func (j *job) rename(b *edit.Builder, fresh *types.Var) bool {
	var left []inspector.Cursor
	for id, v := range stmt.Vars(j.info, j.fn.Cursor) {
		switch {
		case v != j.root, within(id, j.dropped):
		case within(id, j.moved):
			b.Replace(id.Node(), fresh.Name())
		case id.Node().Pos() > j.anchor.Node().Pos() && !j.identifies(id):
			return false
		default:
			left = append(left, id)
		}
	}
	if len(left) == 1 && j.read != nil {
		j.retireRead(b, left[0])
	}
	return true
}

// retireRead deletes the first read, whose result id nothing uses any more, or
// keeps it for its error if that decides anything.
func (j *job) retireRead(b *edit.Builder, id inspector.Cursor) {
	read := j.readWithGuard()
	acting := slices.ContainsFunc(j.between, func(c inspector.Cursor) bool {
		return !slices.Contains(read, c) && !slices.Contains(j.moved, c) && j.acts(c)
	})
	if read == nil || acting || j.hidesCancellation(b) {
		b.Replace(id.Node(), "_")
		return
	}
	for _, c := range read {
		b.Delete(c)
	}
	j.settleError(b, stmt.ErrorOf(j.info, j.source.Node()), slices.Concat(read, j.moved))
}
