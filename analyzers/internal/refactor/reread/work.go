package reread

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// isWork reports whether c talks to a server about the object, and is seen to
// leave the object alone and to test nothing in it:
//
//	if err := r.deleteChildren(ctx, obj); err != nil {
//		return err
//	}
func (j *job) isWork(c inspector.Cursor) bool {
	e := j.effectsOf(c)
	if e.risk != once || j.replayedPart(c) != c || stmt.Has[*ast.DeferStmt](c) || stmt.Has[*ast.GoStmt](c) || stmt.Has[*ast.SendStmt](c) {
		return false
	}
	ours := func(v *types.Var) bool { return v == j.root || j.derived[v] }
	for id, v := range stmt.Vars(j.info, c) {
		if ours(v) && !j.identifies(id) && !j.isOperandOfRequest(id, c) {
			return false
		}
	}
	return !slices.ContainsFunc(e.exposed, func(p access.Path) bool { return ours(p.Var) }) &&
		!slices.ContainsFunc(e.changed, func(c change) bool { return ours(c.Var) })
}

// isOperandOfRequest reports whether id is part of a call, within s, that cannot be repeated.
func (j *job) isOperandOfRequest(id, s inspector.Cursor) bool {
	for c := range id.Enclosing((*ast.CallExpr)(nil), (*ast.FuncLit)(nil)) {
		if _, literal := c.Node().(*ast.FuncLit); literal || !s.Contains(c) {
			break
		}
		if j.effectsOf(c).risk == once {
			return true
		}
	}
	return false
}

// workStaysValid reports whether the work need not be redone for a fresh object
// of the same generation. That is so if the changes only record it, in the
// status or by a finalizer, and take no list or map from it.
func (j *job) workStaysValid() bool {
	if len(j.work) == 0 {
		return true
	}
	j.unsafe = true
	for _, c := range slices.Concat(j.replayed, j.repeated()) {
		if call := j.callOf(c); call != nil && j.edited(call.Expr, j.root.Type()) != nil {
			return false
		}
		for _, change := range j.effectsOf(c).changed {
			field := strings.TrimPrefix(change.Fields, ".ObjectMeta")
			if (j.derived[change.Var] || change.Var == j.root) && !strings.HasPrefix(field, ".Status") && !strings.HasPrefix(field, ".Finalizers") {
				return false
			}
		}
		for _, v := range stmt.Vars(j.info, c) {
			if isCollection(v.Type()) && stmt.Assigns(j.info, v, j.work...) {
				return false
			}
		}
	}
	return true
}
