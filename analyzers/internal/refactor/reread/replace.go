package reread

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/retry"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// replacesStored reports whether the function gets the stored object only for its
// resourceVersion, and so means to overwrite it whatever it holds:
//
//	err := c.Get(ctx, key, stored)
//	...
//	wanted.SetResourceVersion(stored.GetResourceVersion())
func (r *rewrite) replacesStored() bool {
	wanted := r.sent.place.Var
	if r.bug.Kind != retry.Stale || r.IsAssertion() || !r.sent.isVariable() || stmt.Declares(wanted, r.Stmts...) || r.mayBeRead(wanted) {
		return false
	}
	for c := range stmt.Preceding(r.anchor) {
		if !r.setsVersion(c) || !stmt.Mentions(r.info, wanted, c) || stmt.Has[*ast.BlockStmt](c) {
			continue
		}
		for _, v := range stmt.Vars(r.info, c) {
			if v != wanted && r.sent.sameKind(v.Type()) {
				return r.givesOnlyVersion(v, c)
			}
		}
	}
	return false
}

// mayBeRead reports whether v is known to come from a read, here or in a caller.
func (r *rewrite) mayBeRead(v *types.Var) bool {
	for call, passed := range r.passedAs(v) {
		if r.wasRead(passed.place.Var, call.Cursor) {
			return true
		}
	}
	return r.wasRead(v, r.anchor)
}

// givesOnlyVersion reports whether stored is read, and nothing up to the end of the retry but c looks at it.
func (r *rewrite) givesOnlyVersion(stored *types.Var, c inspector.Cursor) bool {
	for before := range stmt.Preceding(c) {
		if rd := r.readIn(before); rd != nil && rd.into == stored {
			return !stmt.Mentions(r.info, stored, r.Stmts...) && !slices.ContainsFunc(r.otherUses(stored, []inspector.Cursor{c}), func(id inspector.Cursor) bool {
				return rd.assign.Node().End() < id.Node().Pos() && id.Node().Pos() < r.anchor.Node().End()
			})
		}
	}
	return false
}

// renewVersion has a conflict lead to a new read, whose resourceVersion goes to the object.
func (r *rewrite) renewVersion() (title string) {
	r.object, r.replaces = r.sent, true
	if !r.idempotent(r.BeforeWrite()) {
		r.withhold(changeTwice, r.object.text)
	}
	r.unsafe(overwrites, r.object.text)
	r.refresh()
	return fmt.Sprintf("Give %s the new resourceVersion after a conflict", r.object.text)
}
