package reread

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/flow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/stmt"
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
		j.copies = append([]*types.Var{fresh}, j.copies...)
		j.dropTransfers(fresh)
	}
	if !j.findChanges() || len(j.moved) == 0 || !j.changesInSight() || len(j.rechecked) > 0 {
		return nil
	}
	point, ok := j.belowRead(fresh)
	if !ok {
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
	j.insert(b, point, j.relocate(b, j.moved, point))
	return j.done(b, "Change "+fresh.Name()+" inside the retry")
}

// olderTwin returns the one variable of the function that has the type of fresh
// and that the read takes its name from, or that the attempt takes content from.
func (j *job) olderTwin(fresh *types.Var) []*types.Var {
	var twins []*types.Var
	for _, c := range j.attempt {
		for _, v := range stmt.Vars(j.info, c) {
			if !stmt.Declares(v, j.attempt...) && types.Identical(v.Type(), fresh.Type()) && !slices.Contains(twins, v) {
				twins = append(twins, v)
			}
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
	for id, v := range stmt.Vars(j.info, j.fn.Cursor) {
		switch {
		case v != j.root:
		case within(id, j.moved):
			b.Replace(id.Node(), fresh.Name())
		case id.Node().Pos() > j.anchor.Node().Pos() && !within(id, j.dropped) && !j.identifies(id):
			return false
		}
	}
	return true
}
