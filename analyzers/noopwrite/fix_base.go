package noopwrite

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/unsent"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// copyFirst takes the base of the patch before the first change.
func (r rewrite) copyFirst() {
	base := r.Base.Syntax()
	if len(r.Changes) == 0 || base == nil {
		r.Withhold(changedElsewhere)
		return
	}
	taken := r.cursor(base)
	if r.Reason == unsent.BaseHasChange {
		taken = r.cursor(r.Copy.Syntax())
	}
	anchor, copied := stmt.Holding(taken), r.deepCopy(taken)
	earlier := slices.DeleteFunc(slices.Clone(r.Changes), func(c *unsent.Change) bool { return c.Instr.Syntax().Pos() > taken.Node().Pos() })
	if len(earlier) == 0 && r.Reason == unsent.BaseIsObject {
		r.Replace(base, copied)
		return
	}
	statements := r.statements(earlier, anchor)
	if len(statements) == 0 {
		r.Withhold(otherBlock)
		return
	}
	passed := passedOver(statements, anchor)
	if what := cmp.Or(r.pkg.Of(statements...).Beyond(effects.Log), r.pkg.Of(passed...).Lasting(effects.Log, passed...)); what != "" {
		r.Unsafe(fmt.Sprintf(patchGrows, what))
	}
	if r.Reason == unsent.BaseHasChange && r.onlyTakesBase(anchor) {
		r.InsertBefore(statements[0], r.CutLines(anchor, anchor))
		return
	}
	name := r.Name(statements[0], "base", "original")
	r.InsertBefore(statements[0], name+" := "+copied)
	r.Replace(taken.Node(), name)
}

// onlyTakesBase reports whether s is like base := obj.DeepCopy(), and its variable serves the patch alone.
func (r rewrite) onlyTakesBase(s inspector.Cursor) bool {
	assign, ok := s.Node().(*ast.AssignStmt)
	if !ok || len(assign.Lhs) != 1 || effects.In(r.Write, s) {
		return false
	}
	uses := 0
	for _, v := range stmt.Vars(r.pkg.Info, s.Parent()) {
		if v == stmt.Var(r.pkg.Info, assign.Lhs[0]) {
			uses++
		}
	}
	if uses > 2 {
		r.Unsafe(fmt.Sprintf(baseUsed, types.ExprString(assign.Lhs[0])))
	}
	return true
}

func (r rewrite) deepCopy(at inspector.Cursor) string {
	if r.Reason == unsent.BaseHasChange {
		return r.Text(at.Node())
	}
	if kube.IsAPIType(r.Base.Type()) {
		return objectName(r.Base) + ".DeepCopy()"
	}
	return objectName(r.Base) + ".DeepCopyObject().(" + r.Member(at, kube.ClientObject) + ")"
}
