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
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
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
	anchor := stmt.Holding(taken)
	earlier := slices.DeleteFunc(slices.Clone(r.Changes), func(c *unsent.Change) bool { return c.Instr.Syntax().Pos() > taken.Node().Pos() })
	if len(earlier) == 0 && r.Reason == unsent.BaseIsObject {
		r.copyInPlace(taken)
		return
	}
	first := r.wayTo(anchor, earlier)
	if !first.Valid() {
		r.Withhold(otherBlock)
		return
	}
	if r.Reason == unsent.BaseHasChange && r.changesSince(taken) {
		r.Unsafe(keptOut)
	} else {
		r.provePatch(first)
	}
	if p, ok := r.isRead(earlier, first, taken); ok {
		r.Unsafe(fmt.Sprintf(otherPurpose, effects.Describe(p)))
	}
	switch alias := r.secondName(first); {
	case alias != nil:
		r.Replace(alias.From.Syntax(), r.deepCopyOf(first, alias.From))
	case r.Reason == unsent.BaseHasChange && anchor.Parent() == first.Parent() && r.onlyTakesBase(anchor):
		r.InsertBefore(first, r.CutLines(anchor, anchor))
	default:
		name := r.Name(first, "base", "original")
		r.InsertBefore(first, name+" := "+r.deepCopy(taken))
		r.Replace(taken.Node(), name)
	}
}

// copyInPlace has a patch that is begun before the changes begin with a copy.
func (r rewrite) copyInPlace(taken inspector.Cursor) {
	r.provePatch(taken)
	r.onlyTakesBase(stmt.Holding(taken))
	r.Replace(taken.Node(), r.deepCopy(taken))
}

// provePatch leaves the fix safe only if the patch comes to hold the dropped changes and nothing
// else: from some code on, only those store into the object, and all else computes, logs or reads.
func (r rewrite) provePatch(from inspector.Cursor) {
	f := r.pkg.Around(from)
	if r.Write.Mode != ir.Direct || r.pkg.Around(r.write) != f || f.Source.HasGoto() {
		r.Unsafe(fmt.Sprintf(patchGrows, "the code that runs before it"))
		return
	}
	isChange := map[ir.Instr]bool{}
	for _, c := range r.Changes {
		isChange[c.Instr] = true
	}
	others := r.pkg.OfInstrs(f, func(instr ir.Instr) bool {
		return from.Node().Pos() <= instr.Syntax().Pos() && instr.Syntax().End() < r.write.Node().End() && !isChange[instr] && !r.mergesFrom(instr)
	})
	changes := r.pkg.OfInstrs(f, func(instr ir.Instr) bool { return isChange[instr] })
	if what := cmp.Or(changes.Beyond(0), others.Beyond(effects.Log|effects.Read)); what != "" {
		r.Unsafe(fmt.Sprintf(patchGrows, what))
	} else if p, ok := effects.Overlap(others.Stores, r.names(from)); ok {
		r.Unsafe(fmt.Sprintf(patchGrows, "the change to "+effects.Describe(p)))
	}
}

// mergesFrom matches the call that makes a patch of a base.
func (rewrite) mergesFrom(instr ir.Instr) bool {
	call, ok := instr.(*ir.Call)
	return ok && kube.Lookup(call.Callee).Object == kube.PatchesFrom
}

// names returns the object under all its names.
func (r rewrite) names(at inspector.Cursor) []access.Path {
	object, ok := effects.PathOf(r.Object)
	if !ok {
		return []access.Path{{}}
	}
	return append(r.pkg.Names(at, access.Path{Var: object.Var, Steps: object.Steps.Then(access.Pointee)}), object)
}

// between returns the effect of the code from the base to a later node.
func (r rewrite) between(taken inspector.Cursor, until ast.Node) effects.Effect {
	return r.pkg.OfInstrs(r.pkg.Around(taken), func(instr ir.Instr) bool {
		return taken.Node().End() <= instr.Syntax().Pos() && instr.Syntax().End() <= until.Pos()
	})
}

// changesSince reports whether the object may change between the base and the patch, which then is not empty.
func (r rewrite) changesSince(taken inspector.Cursor) bool {
	object, _ := effects.PathOf(ir.Origin(r.Object))
	return slices.ContainsFunc(r.between(taken, r.write.Node()).Stores, func(p access.Path) bool { return object.Var == nil || p.Var == object.Var })
}

// isRead returns a part that is changed and then read before the base is taken. That change may be for the reader alone.
func (r rewrite) isRead(changes []*unsent.Change, first, taken inspector.Cursor) (access.Path, bool) {
	f := r.pkg.Around(taken)
	var changed []access.Path
	for instr := range f.Instrs() {
		if instr.Syntax().Pos() < first.Node().Pos() || instr.Syntax().End() > stmt.Holding(taken).Node().Pos() {
			continue
		}
		e := r.pkg.OfInstr(f, instr)
		if slices.ContainsFunc(changes, func(c *unsent.Change) bool { return c.Instr == instr }) {
			changed = append(changed, e.Stores...)
		} else if p, ok := effects.Overlap(changed, e.Loads); ok {
			return p, true
		}
	}
	return access.Path{}, false
}

// wayTo returns the statement that holds the first of the changes. It is not valid
// unless all changes are on the way from there to anchor, and no loop begins on it.
func (r rewrite) wayTo(anchor inspector.Cursor, changes []*unsent.Change) (first inspector.Cursor) {
	left := len(changes)
	for c := range stmt.Preceding(anchor) {
		for _, change := range changes {
			if effects.In(change.Instr, c) {
				first, left = stmt.Holding(c), left-1
			}
		}
	}
	if left > 0 || !first.Valid() || loopsSince(first, anchor) {
		return inspector.Cursor{}
	}
	return first
}

// secondName returns the assignment that was meant to copy the object, if nothing happens between it and first:
//
//	original := obj
func (r rewrite) secondName(first inspector.Cursor) *ir.Assign {
	base, ok := r.Base.(*ir.Local)
	if !ok || r.Reason != unsent.BaseIsObject || objectName(r.Base) == objectName(r.Object) {
		return nil
	}
	alias, ok := base.Var.Def().(*ir.Assign)
	if !ok || alias.From.Syntax() == nil || objectName(alias.From) != objectName(r.Object) {
		return nil
	}
	before := stmt.Before(first)
	i := slices.Index(before, r.cursor(alias.Syntax()))
	if i < 0 || r.pkg.Of(before[i+1:]...).Lasting(effects.Log, before[i+1:]...) != "" || !r.onlyTakesBase(before[i]) {
		return nil
	}
	return alias
}

// onlyTakesBase reports whether s is like base := obj.DeepCopy(). The fix is unsafe unless its
// variable serves one patch alone: a second one could not take back what the first has set.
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
	if uses > 2 || loopsSince(s, r.write) {
		r.Unsafe(fmt.Sprintf(baseUsed, types.ExprString(assign.Lhs[0])))
	}
	return true
}

// loopsSince reports whether at is in a loop that begins at s or after it.
func loopsSince(s, at inspector.Cursor) bool {
	for loop := range at.Parent().Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		return s.Node().Pos() <= loop.Node().Pos()
	}
	return false
}

func (r rewrite) deepCopy(at inspector.Cursor) string {
	if r.Reason == unsent.BaseHasChange {
		return r.Text(at.Node())
	}
	return r.deepCopyOf(at, r.Base)
}

func (r rewrite) deepCopyOf(at inspector.Cursor, object ir.Value) string {
	if kube.IsAPIType(object.Type()) {
		return objectName(object) + ".DeepCopy()"
	}
	return objectName(object) + ".DeepCopyObject().(" + r.Member(at, kube.ClientObject) + ")"
}
