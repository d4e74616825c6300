// Package reread rewrites a retry so that each attempt changes and sends an
// object that was read after the last conflict.
//
// It finds the object, and its recipe: the statements before the retry that
// change it or decide on its content (region.go). Then it takes one of three ways:
//
//   - The function's own read moves into the attempt, with the recipe (move.go).
//   - The attempt has a read already. Its result is used, and the recipe follows it (reuse.go, inherit.go).
//   - The first attempt stays as it is, and a conflict leads to a new read (refresh.go).
//
// Where a custom resource's status has no such recipe, all of it is carried over (status.go).
// An object that is to replace the stored one gets the new resourceVersion (replace.go).
//
// When a fix is safe is listed in proof.go. What may be repeated is in recipe.go, and what
// may leave a closure in exits.go. assertions.go spells a failure inside Gomega's Eventually.
package reread

import (
	"fmt"
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/retry"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A rewrite is one fix in the making. Its steps return false once it is withheld.
type rewrite struct {
	*attempt.Attempt
	bug    retry.Bug
	info   *types.Info
	editor *edit.Editor
	b      *edit.Builder
	// anchor is the statement that holds the retry. For a recursion it is the attempt's first.
	anchor inspector.Cursor

	// object is the variable that the recipe changes, and sent the one that is written.
	object, sent object
	origin       origin
	// own is the attempt's read of the object, or nil.
	own *read
	// region holds all the steps from the origin to the retry.
	region []*step
	// derived are the region's variables whose values depend on the object's content.
	derived map[*types.Var]bool
	// heir takes the place of object in the text of the recipe, if it is set.
	heir *object
	// carried is the field that goes from the old object to the new one in place of a recipe, if any.
	carried string
	// replaces says that the object is no read but the wanted state, and takes only the version of a new read.
	replaces bool
	// movedRead says that the function's own read has gone into the attempt.
	movedRead bool
	// roughly lets a failed read end as a failed write does, where only a log line or the error's kind differs.
	roughly bool
}

// Fix returns the fix of a stale retry or a lost update, or why there is none.
func Fix(editor *edit.Editor, p *effects.Package, f retry.Bug) (*edit.Fix, string) {
	a := attempt.Of(p, f)
	if a == nil {
		return nil, noAttempt
	}
	r := &rewrite{Attempt: a, bug: f, info: p.Info, editor: editor, b: editor.Fix(f.Site), anchor: a.Stmts[0]}
	switch {
	case r.b.Withheld() != "":
		return nil, r.b.Withheld()
	case a.Form == attempt.Closure && p.Enclosing(a.Repeater.Parent()) != nil, a.Form == attempt.Loop:
		r.anchor = stmt.Holding(a.Repeater)
	case a.Form == attempt.Closure:
		return nil, noAttempt
	}
	r.checkOtherCalls()
	whole := *r
	title := r.run()
	r.prove()
	if fix := r.b.Done(title); fix != nil || !r.sendsOwnStatus() {
		return fix, r.b.Withheld()
	}
	whole.b, whole.sent = editor.Fix(f.Site), r.sent
	if fix := whole.b.Done(whole.carryStatus()); fix != nil {
		return fix, ""
	}
	return nil, r.b.Withheld()
}

// run makes the edits and returns their title.
func (r *rewrite) run() string {
	r.claim()
	if !r.findSent() {
		return ""
	}
	own := r.ownRead()
	r.own = own
	if r.keepResult() && own != nil && own.into == r.sent.place.Var {
		return fmt.Sprintf("Keep %s when the write fails", r.sent.text)
	}
	switch {
	case r.bug.Kind == retry.ClearedVersion && !r.keepVersion():
		r.withhold(versionSet, r.sent.text)
	case own != nil:
		return r.reuse(own)
	case r.Form == attempt.SecondWrite, r.bug.Kind == retry.NoVersion, r.losesUpdate():
		r.withhold(readOutOfSight, r.sent.text)
	case r.replacesStored():
		return r.renewVersion()
	case !r.findRecipe(r.sent) || !r.checkRecipe():
	case r.canMoveRead(), r.canMoveRoughly():
		r.moveRead()
		return fmt.Sprintf("Get %s inside the retry", r.object.text)
	case r.origin.decides:
		r.withhold(usedOnTheWay, r.object.text)
	default:
		return r.refresh()
	}
	return ""
}

// keepVersion deletes the attempt's statement that clears the resourceVersion, which leaves a stale retry.
func (r *rewrite) keepVersion() bool {
	if r.own != nil || r.Form == attempt.SecondWrite || !r.bug.Cause.Valid() || !r.Holds(r.bug.Cause) {
		return false
	}
	c := stmt.Holding(r.bug.Cause)
	if s, ok := c.Parent().Parent().Node().(*ast.IfStmt); ok && s.Init == nil && s.Else == nil && len(s.Body.List) == 1 {
		c = c.Parent().Parent()
	}
	if e := r.Pkg.Of(c); !stmt.Listed(c) || !r.setsVersion(c) || e.Classes != 0 || len(e.Besides(r.sent.place.Var).Stores) > 0 {
		return false
	}
	r.b.CutLines(c, c)
	r.unsafe(forced, r.sent.text)
	return true
}

// checkOtherCalls proves that only the retry runs a literal that is kept in a variable.
func (r *rewrite) checkOtherCalls() {
	if r.Form != attempt.Closure || r.Repeater.ParentEdgeKind() != edge.AssignStmt_Rhs {
		return
	}
	v := stmt.Var(r.info, r.Repeater.Parent().Node().(*ast.AssignStmt).Lhs[r.Repeater.ParentEdgeIndex()])
	if v != nil && len(r.otherUses(v, []inspector.Cursor{r.anchor})) > 1 {
		r.unsafe(sharedAttempt, v.Name())
	}
}

func (r *rewrite) claim() {
	r.b.Claim(edit.Range(r.anchor.Node().Pos(), max(r.anchor.Node().End(), r.Write.Node().End())))
}

// losesUpdate reports whether the retry succeeds as it is, with the wrong content.
func (r *rewrite) losesUpdate() bool {
	k := r.bug.Kind
	return k == retry.CopiedVersion || k == retry.NotReapplied || k == retry.StaleField
}

func (r *rewrite) withhold(reason string, args ...any) bool {
	r.b.Withhold(fmt.Sprintf(reason, args...))
	return false
}

func (r *rewrite) unsafe(reason string, args ...any) { r.b.Unsafe(fmt.Sprintf(reason, args...)) }
