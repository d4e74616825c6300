package reread

import (
	"go/ast"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// checkFreshUses proves that the old object and that of the attempt's read may be one from
// a statement on: of the fresh one, no part is looked at that is changed or used in the old one.
//
//	cm.ResourceVersion = live.ResourceVersion
//	if live.Data["mode"] == mode {
func (r *rewrite) checkFreshUses(from inspector.Cursor) {
	if r.own.into == nil {
		return
	}
	fresh, sendsFresh := objectIn(r.own.into), r.own.into == r.source(r.sent).place.Var
	if !sendsFresh && r.freshOutlasts() {
		r.unsafe(seesChange, fresh.text)
	}
	rest := append([]inspector.Cursor{from}, stmt.After(from)...)
	changed, used := r.partsOf(r.object, r.Pkg.Of(r.recipe()...).Stores), r.partsOf(r.object, r.Pkg.Of(rest...).Loads)
	for _, c := range rest {
		// What is sent anyway has the change by then, with or without the fix.
		if sendsFresh && (c.Node().End() > r.Write.Node().Pos() || !stmt.Mentions(r.info, r.own.into, c)) || r.ignoresContent(c) {
			continue
		}
		seen := r.partsOf(fresh, r.Pkg.Of(c).Loads)
		_, seesChanged := effects.Overlap(seen, changed)
		_, seesUsed := effects.Overlap(seen, used)
		if seesChanged && !sendsFresh && len(stmt.Exits(r.info, c)) > 0 {
			r.withhold(guardSeesChange, fresh.text)
		} else if seesChanged || seesUsed && r.own.into != r.object.place.Var {
			r.unsafe(seesChange, fresh.text)
		}
	}
}

// partsOf returns those of the places that are content of o, each as the same part of the old object.
func (r *rewrite) partsOf(o object, places []access.Path) (parts []access.Path) {
	for _, p := range places {
		if steps, inside := strings.CutPrefix(string(p.Steps), string(o.place.Steps)); p.Steps != "" && o.isAmong([]access.Path{p}) {
			part := r.object.place
			if inside {
				part.Steps = part.Steps.Then(access.Steps(steps))
			}
			parts = append(parts, part)
		}
	}
	return parts
}

// ignoresContent matches the copy of a resourceVersion, a log line, and a change that does not depend on the object.
func (r *rewrite) ignoresContent(c inspector.Cursor) bool {
	return r.setsVersion(c) && !stmt.Has[*ast.BlockStmt](c) || r.isLogLine(r.stepOf(c)) || r.createsMap(c) || r.callsSetter(c)
}

// freshOutlasts reports whether code outside the attempt may get to see what that reads.
func (r *rewrite) freshOutlasts() bool {
	v := r.own.into
	keeps := func(c inspector.Cursor) bool {
		kept := r.Pkg.Of(c).Besides(v).Besides(r.object.place.Var).Outside(r.Stmts...)
		return stmt.Mentions(r.info, v, c) && !c.Contains(r.own.call) && !quiet(effects.Effect{Stores: kept}, 0)
	}
	usedLater := func(id inspector.Cursor) bool { return id.Node().Pos() > r.anchor.Node().End() }
	return slices.ContainsFunc(r.BeforeWrite(), keeps) || !stmt.Assigns(r.info, v, r.Write.Parent()) && slices.ContainsFunc(r.otherUses(v, nil), usedLater)
}

// needsOldChange reports whether the attempt looks at the change in the old
// object before at, where the recipe is to go. That must then stay in its old place too.
//
//	if live.Data["mode"] == cm.Data["mode"] {
func (r *rewrite) needsOldChange(at inspector.Cursor) bool {
	changes := r.Pkg.Of(r.recipe()...).Stores
	return slices.ContainsFunc(r.BeforeWrite(), func(c inspector.Cursor) bool {
		_, looks := effects.Overlap(r.partsOf(r.object, r.Pkg.Of(c).Loads), changes)
		return looks && c.Node().End() <= at.Node().Pos() && !c.Contains(r.own.call) && !r.isLogLine(r.stepOf(c))
	})
}

// checkAllSent proves that an attempt which takes some parts of the old object takes all that the recipe changes.
func (r *rewrite) checkAllSent() {
	taken := r.Pkg.Of(r.Stmts...).Loads
	for _, c := range r.recipe() {
		if e := r.Pkg.Of(c); slices.ContainsFunc(e.Stores, func(p access.Path) bool { return r.derived[p.Var] }) {
			taken = append(taken, e.Loads...)
		}
	}
	taken = r.partsOf(r.object, taken)
	for _, p := range r.partsOf(r.object, r.Pkg.Of(r.recipe()...).Stores) {
		if !slices.ContainsFunc(taken, p.Overlaps) {
			r.unsafe(neverSent, effects.Describe(p))
		}
	}
}
