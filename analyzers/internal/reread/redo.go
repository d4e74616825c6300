package reread

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/edit"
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
	twin := stmt.Declares(fresh, j.attempt...)
	if twin && !j.findTwin(fresh) || !twin && (!j.findObject(sent) || !j.refills()) || !j.writesOnce() || !j.findChanges() || !j.changesInSight() {
		return nil
	}
	point, ok := j.redoPoint(fresh)
	if !ok {
		return nil
	}
	b, mended := j.editor.Fix(j.anchor), j.moved
	if twin {
		if mended = slices.Concat(j.moved, j.misdirected(fresh, point)); !j.rename(b, fresh, mended) {
			return nil
		}
	}
	if len(mended) == 0 {
		return nil
	}
	rechecks := (&refresher{job: j, b: b, point: point}).rechecks()
	j.insert(b, point, strings.TrimSpace(rechecks+"\n"+j.relocate(b, j.moved, point)))
	return j.done(b, "Change "+fresh.Name()+" inside the retry")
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

// redoPoint returns the statement before which the changes belong.
func (j *job) redoPoint(fresh *types.Var) (inspector.Cursor, bool) {
	point, below := j.belowRead(fresh)
	if len(j.rechecked) > 0 && (!below || fresh != j.root) {
		return point, false
	}
	if !below {
		// The read follows a conflict, so any other error brings the changed object round again.
		if !j.retriesOnlyConflicts() && j.accumulates(j.moved, map[*summary.Func]bool{}) {
			return point, false
		}
		point = j.firstWith(j.depends)
	}
	for v := range j.derived {
		if stmt.Mentions(j.info, v, j.attempt[:slices.Index(j.attempt, point)]...) {
			return point, false
		}
	}
	return point, true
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
