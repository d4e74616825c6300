package reread

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/retry"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// reuse has the attempt change and send what its own read returns.
func (r *rewrite) reuse(own *read) (title string) {
	old, sendsFresh := r.sent, own.into != nil && own.into == r.source(r.sent).place.Var
	if sendsFresh && stmt.Declares(own.into, r.Stmts...) {
		if old = r.oldObject(own.into); old.place.Var == nil {
			r.withhold(noChange, r.sent.text)
			return ""
		}
	}
	if !r.findRecipe(old) || !r.checkRecipe() {
		return ""
	}
	if first := r.origin.read; first != nil && !first.isRequest(r) && r.Pkg.Call(first.call).Callee != r.Pkg.Call(own.call).Callee {
		r.unsafe(readDoesMore, r.object.text)
	} else if first != nil && !r.rereads(own, first) {
		r.unsafe(otherObject, r.object.text)
	}
	if sendsFresh && r.bug.Kind == retry.StaleField {
		r.checkAllSent()
	}
	switch {
	case r.origin.decides, r.usesOldFirst(own):
		r.withhold(usedOnTheWay, r.object.text)
	case !sendsFresh && own.into != nil && stmt.Mentions(r.info, own.into, r.Write):
		r.withhold(otherBase, "`"+r.object.text+"`", own.into.Name())
	case own.into == r.object.place.Var:
		r.reapply(own, r.guarded(own)[len(r.guarded(own))-1], r.object)
	case sendsFresh, r.canRetire(own):
		r.inherit(own)
	default:
		r.takeOver(own)
	}
	return fmt.Sprintf("Change %s after each read", r.current().text)
}

// usesOldFirst reports whether the attempt looks at the old object's content before a read that precedes its write.
func (r *rewrite) usesOldFirst(own *read) bool {
	if r.Form == attempt.SecondWrite || own.call.Node().Pos() > r.Write.Node().Pos() || stmt.Declares(r.object.place.Var, r.Stmts...) {
		return false
	}
	return slices.ContainsFunc(r.BeforeWrite(), func(c inspector.Cursor) bool {
		s := r.stepOf(c)
		makesTarget := own.into != nil && stmt.Declares(own.into, c)
		return c.Node().End() < own.call.Node().Pos() && r.isContent(s.Loads) && !r.object.isAmong(s.Stores) && !r.isLogLine(s) && !makesTarget
	})
}

// current returns the object that the recipe changes after the fix.
func (r *rewrite) current() object {
	if r.heir != nil {
		return *r.heir
	}
	return r.object
}

// oldObject returns the variable on which the change was made, or from which a
// part was taken, when the attempt sends a fresh object in another.
func (r *rewrite) oldObject(fresh *types.Var) object {
	if !r.bug.Cause.Valid() || r.Pkg.Enclosing(r.bug.Cause).Outermost() != r.Func.Source.Outermost() {
		return object{}
	}
	isOld := func(p access.Path) bool {
		return p.Var != nil && r.sent.sameKind(p.Var.Type()) && !stmt.Declares(p.Var, r.Stmts...) && p.Var != fresh
	}
	cause := r.Pkg.Of(stmt.Holding(r.bug.Cause))
	places := slices.Concat(cause.Stores, cause.Loads)
	// Go back through the variables in between.
	for c := range stmt.Preceding(r.anchor) {
		e := r.Pkg.Of(c)
		if _, feeds := effects.Overlap(e.Stores, places); feeds && !slices.ContainsFunc(places, isOld) {
			places = append(places, e.Loads...)
		}
	}
	if i := slices.IndexFunc(places, isOld); i >= 0 {
		return objectIn(places[i].Var)
	}
	return object{}
}

// leadsToWrite reports whether a read comes before the write on every way to that.
func (r *rewrite) leadsToWrite(own *read) bool {
	s := stmt.Holding(own.assign)
	return s.Parent().Contains(r.Write) && s.Node().End() < r.Write.Node().Pos()
}

// takeOver puts what the attempt reads into the old object's variable, in place of copying its resourceVersion.
func (r *rewrite) takeOver(own *read) {
	fresh := object{text: r.b.Name(own.call, "latest", "fresh"), typ: gotype.First(r.info.TypeOf(own.call.Node().(ast.Expr)))}
	last := r.guarded(own)[len(r.guarded(own))-1]
	switch assign, _ := own.assign.Node().(*ast.AssignStmt); {
	case own.into == nil && assign.Tok == token.ASSIGN:
		r.b.InsertBefore(stmt.Holding(own.assign), "var "+fresh.text+" "+r.b.Type(own.call, fresh.typ))
		r.b.Replace(assign.Lhs[0], fresh.text)
	case own.into == nil:
		r.nameResult(own, fresh.text)
	case own.into.Name() != r.object.text:
		fresh = objectIn(own.into)
	}
	for id, v := range stmt.Vars(r.info, r.Func.Source.Cursor) {
		if v != own.into {
			continue
		}
		if fresh.text != v.Name() { // it hid the old one
			r.b.Replace(id.Node(), fresh.text)
		}
		s := stmt.Holding(id)
		if r.copiedFrom(s, r.object.place.Var) == v { // the author takes it over already
			r.reapply(own, s, r.object)
			return
		}
		if r.setsVersion(s) && (stmt.Mentions(r.info, r.object.place.Var, s) || stmt.Mentions(r.info, r.sent.place.Var, s)) && !stmt.Has[*ast.BlockStmt](s) {
			last = s
			break
		}
		for s.Parent() != last.Parent() && last.Parent().Contains(s) {
			s = stmt.Holding(s.Parent())
		}
		if s.Parent() == last.Parent() && s.Node().Pos() > last.Node().Pos() && (!r.leadsToWrite(own) || s.Node().Pos() < r.firstChange(own).Node().Pos()) {
			last = s
		}
	}
	if r.leadsToWrite(own) && !r.stopsOnFailure(own) {
		return
	}
	r.reapply(own, last, fresh)
}

// reapply has the recipe run on the object after a statement, at whose end fresh holds what was read.
func (r *rewrite) reapply(own *read, after inspector.Cursor, fresh object) {
	at := r.Stmts[0]
	if own.call.Node().Pos() < r.Write.Node().Pos() {
		at = r.changePoint(own, after)
	}
	copied, moved := r.split(at)
	staysVisible := fresh.text != r.object.text && (r.isUsedLater() && r.mayEndBefore(at) || r.needsOldChange(at))
	if staysVisible || !r.leadsToWrite(own) && !r.alwaysRereads(own) && !r.idempotent(nodesOf(moved)) {
		copied, moved = append(copied, moved...), nil
	}
	if r.leadsToWrite(own) {
		r.checkFreshUses(at)
	} else if len(copied) > 0 && fresh.text != r.object.text {
		r.checkFreshUses(after)
	}
	var lines, first string
	if fresh.text != r.object.text {
		lines = r.sameUID(fresh, after) + r.adopt(fresh, own.target != nil) + r.literalFields(own)
	} else if first = r.sameUID(fresh, at); len(r.recipe()) == 0 && r.leadsToWrite(own) && r.bug.Kind == retry.Stale {
		r.withhold(readMisses, r.object.text)
	} else if len(r.recipe()) == 0 || r.bug.Kind == retry.Stale && !r.leadsToWrite(own) {
		r.withhold(noPlace, r.object.text) // the read is not on the way that a conflict takes
	}
	if len(copied) > 0 && r.Follow(own.call, effects.Failure).Passes(stmt.Following(after).Node()) && after == r.guarded(own)[len(r.guarded(own))-1] {
		r.withhold(changeTwice, r.object.text)
	}
	if r.leadsToWrite(own) {
		first += r.copy(copied, at)
	} else {
		if r.hides(copied, stmt.After(after)...) {
			r.withhold(entangled, r.object.text)
		}
		lines += r.copy(copied, after)
	}
	switch moves := first + r.cut(moved, at); {
	case r.setsVersion(after) && at == after:
		r.b.Replace(after.Node(), strings.TrimSpace(lines+moves))
	case r.setsVersion(after):
		r.b.Replace(after.Node(), strings.TrimSpace(lines))
		r.insert(at, moves)
	case lines != "":
		r.b.InsertAfter(after, strings.TrimSpace(lines))
		fallthrough
	default:
		r.insert(at, moves)
	}
	r.checkOrder(after)
	// The first read has become useless, if it only fills the object that the second one does.
	if first := r.origin.read; first != nil && first.target != nil && own.into == first.into && r.leadsToWrite(own) && len(copied) == 0 &&
		r.key(first) == r.key(own) && !strings.Contains(r.key(own), r.object.text) && r.reportsAlike(first, own) {
		r.deleteFirstRead(r.guarded(first))
	}
}

// isUsedLater reports whether code after the retry uses the object's variable.
func (r *rewrite) isUsedLater() bool {
	return slices.ContainsFunc(r.otherUses(r.object.place.Var, nil), func(id inspector.Cursor) bool { return id.Node().Pos() > r.anchor.Node().Pos() })
}

// mayEndBefore reports whether the function may go on after an attempt that has neither failed nor come to at.
func (r *rewrite) mayEndBefore(at inspector.Cursor) bool {
	return slices.ContainsFunc(r.Stmts, func(s inspector.Cursor) bool {
		return s.Node().End() <= at.Node().Pos() && (r.Form == attempt.Closure && r.MayGoOn(s) || slices.ContainsFunc(stmt.Exits(r.info, s), stmt.IsJump))
	})
}

// changePoint returns the statement before which the recipe goes, for a read that precedes the write.
func (r *rewrite) changePoint(own *read, after inspector.Cursor) inspector.Cursor {
	if r.leadsToWrite(own) && !r.setsVersion(after) {
		return r.firstChange(own)
	}
	for !after.Parent().Contains(r.Write) {
		after = stmt.Holding(after.Parent())
	}
	if r.setsVersion(after) && !stmt.Has[*ast.BlockStmt](after) {
		return after
	}
	for !after.Contains(r.Write) {
		after, _ = after.NextSibling()
		if stmt.Mentions(r.info, r.object.place.Var, after) {
			break
		}
	}
	return after
}

// checkOrder makes sure that the attempt changes nothing before the fresh object takes the old one's place.
func (r *rewrite) checkOrder(after inspector.Cursor) {
	for _, c := range r.BeforeWrite() {
		changes := r.object.isAmong(r.Pkg.Of(c).Stores)
		if changes && c.Node().End() <= after.Node().Pos() && after.Node().Pos() < r.Write.Node().Pos() && r.readIn(c) == nil && r.Form != attempt.SecondWrite && c != r.origin.at && !stmt.Declares(r.object.place.Var, c) {
			r.withhold(changeTwice, r.object.text)
		}
	}
}

// alwaysRereads reports whether no attempt follows another without a read in between.
func (r *rewrite) alwaysRereads(own *read) bool {
	if r.OutlastsOtherErrors() || own.call.Node().Pos() < r.Write.Node().Pos() {
		return false
	}
	for c := range stmt.Preceding(own.call) {
		if _, decides := c.Node().(ast.Expr); decides && r.Holds(c) && c.Node().Pos() > r.Write.Node().Pos() && !r.After(effects.Conflict).Decides(c.Node()) {
			return false
		}
	}
	replacesObject := own.target == nil && own.into == r.object.place.Var
	failed := r.Follow(own.call, effects.Failure)
	return replacesObject || !failed.Repeats && !slices.ContainsFunc(failed.Returns, func(ret *ir.Return) bool {
		return r.Form == attempt.Closure && (failed.Returned(ret)&dataflow.Anything != 0 || r.Polls() && failed.Returned(ret) == dataflow.Zero)
	})
}
