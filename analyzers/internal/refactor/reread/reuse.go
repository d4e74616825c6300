package reread

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/retry"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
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
	switch {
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
	if !r.fault.Cause.Valid() || r.Pkg.Enclosing(r.fault.Cause).Outermost() != r.Func.Source.Outermost() {
		return object{}
	}
	isOld := func(p effects.Place) bool {
		return p.Var != nil && r.sent.sameKind(p.Var.Type()) && !stmt.Declares(p.Var, r.Stmts...) && p.Var != fresh
	}
	cause := r.Pkg.Of(stmt.Holding(r.fault.Cause))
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

// canRetire reports whether the old variable can give way to that of the attempt's read.
func (r *rewrite) canRetire(own *read) bool {
	v := r.object.place.Var
	if !r.leadsToWrite(own) || !r.object.isVariable() || v.Kind() != types.LocalVar || r.Form == attempt.SecondWrite || r.Form == attempt.Label {
		return false
	}
	if r.literal() == nil && (r.origin.read == nil || stmt.Mentions(r.info, v, own.call)) {
		return false
	}
	usedLater := slices.ContainsFunc(r.otherUses(v, nil), func(id inspector.Cursor) bool { return id.Node().Pos() > r.anchor.Node().Pos() })
	named := own.into != nil && stmt.Listed(own.assign) || own.target != nil
	return !usedLater && (named || own.into == nil && own.assign.Node().(*ast.AssignStmt).Tok == token.DEFINE)
}

// inherit has the recipe and the attempt use the variable of the attempt's read in place of the old one.
func (r *rewrite) inherit(own *read) {
	if !r.leadsToWrite(own) {
		r.withhold(changeTwice, r.sent.text)
		return
	}
	old, heir := r.object, r.object
	if own.into != nil {
		heir = objectIn(own.into)
	} else if heir.typ = gotype.First(r.info.TypeOf(own.call.Node().(ast.Expr))); !r.nameResult(own, heir.text) {
		return
	}
	r.heir = &heir
	if !r.stopsOnFailure(own) {
		return
	}
	r.checkOrder(stmt.Holding(own.assign))
	at := r.firstChange(own)
	copied, moved := r.split(at)
	if old.place.Var.Kind() != types.LocalVar || slices.ContainsFunc(r.otherUses(old.place.Var, nil), func(id inspector.Cursor) bool { return id.Node().Pos() > r.anchor.Node().End() }) {
		if old.isAmong(r.Pkg.Of(nodesOf(moved)...).Stores) {
			r.unsafe(noLongerChanged, old.text)
		}
	}
	text := r.sameUID(heir, at) + r.literalFields(own) + r.copy(copied, at) + r.cut(moved, at)
	rest := append([]inspector.Cursor{at}, stmt.After(at)...)
	for _, c := range rest {
		r.inheritIn(c)
	}
	r.insert(at, text)
	if gone := slices.Concat(nodesOf(moved), rest); own.into == nil || !r.stillUsed(old.place.Var, gone, own) {
		r.retire(own, gone)
	}
}

// nameResult gives a name to the object that a read drops.
func (r *rewrite) nameResult(own *read, name string) bool {
	r.b.Replace(own.assign.Node().(*ast.AssignStmt).Lhs[0], name)
	return stmt.Listed(own.assign) || stmt.InsertAfter(r.b, r.info, own.assign, "") || r.withhold(entangled, r.object.text)
}

// stopsOnFailure makes sure that no write follows a read that has failed.
func (r *rewrite) stopsOnFailure(own *read) bool {
	t := r.Follow(own.call, effects.Failure)
	return !t.Reaches(r.Pkg.Call(r.Write)) || r.Pkg.OfTrace(t).Has(effects.Exit) || r.withhold(readUnchecked, r.object.text)
}

// firstChange returns the first statement after a read that changes or sends an
// object, or uses the old one. The guards on what was read come before it.
func (r *rewrite) firstChange(own *read) inspector.Cursor {
	c := stmt.Holding(own.assign)
	for !c.Contains(r.Write) {
		c, _ = c.NextSibling()
		e := r.Pkg.Of(c)
		changes := r.sent.isAmong(e.Stores)
		usesOld := r.object.isAmong(slices.Concat(e.Loads, e.Stores))
		usesRecipe := slices.ContainsFunc(e.Loads, func(p effects.Place) bool { return p.Var != nil && stmt.Declares(p.Var, r.recipe()...) })
		isGuard := len(stmt.Exits(r.info, c)) > 0 && (own.into == nil || stmt.Mentions(r.info, own.into, c)) || slices.Contains(r.guarded(own), c)
		if changes || (usesOld || usesRecipe) && !isGuard {
			break
		}
	}
	return c
}

// rename puts the heir in the place of the old object.
func (r *rewrite) rename(b *edit.Builder, c inspector.Cursor) {
	if r.heir == nil {
		return
	}
	for id, v := range stmt.Vars(r.info, c) {
		switch kind := id.ParentEdgeKind(); {
		case v != r.object.place.Var || r.heir.text == r.object.text && r.heir.isPointer() == r.object.isPointer():
		case kind == edge.SelectorExpr_X:
			b.Replace(id.Node(), r.heir.text)
		case r.object.isPointer():
			b.Replace(id.Node(), r.heir.pointer())
		case kind == edge.UnaryExpr_X:
			b.Replace(id.Parent().Node(), r.heir.pointer())
		case r.heir.isPointer():
			b.Replace(id.Node(), "*"+r.heir.text)
		default:
			b.Replace(id.Node(), r.heir.text)
		}
	}
}

// inheritIn has a statement of the attempt use the heir, or deletes it if it only copies a part of the old object.
func (r *rewrite) inheritIn(c inspector.Cursor) {
	scratch, e := r.editor.Fix(c), r.Pkg.Of(c)
	r.rename(scratch, c)
	_, carriesChange := effects.Overlap(e.Loads, r.Pkg.Of(r.recipe()...).Stores)
	mentionsBoth := stmt.Mentions(r.info, r.object.place.Var, c) && r.own.into != nil && stmt.Mentions(r.info, r.own.into, c)
	switch {
	case mentionsBoth && stmt.Has[*ast.BlockStmt](c) && !c.Contains(r.Write): // it may compare the two
		r.withhold(entangled, r.object.text)
	case mentionsBoth && r.setsVersion(c), carriesChange && r.assignsItself(scratch, c):
		r.b.CutLines(c, c)
	case !r.assignsItself(scratch, c):
		r.rename(r.b, c)
	case r.fault.Cause.Valid() && c.Contains(r.fault.Cause):
		r.withhold(noChange, r.object.text)
	}
}

// assignsItself reports whether b has made x.f = x.f or x.SetF(x.GetF()) of a statement.
func (r *rewrite) assignsItself(b *edit.Builder, c inspector.Cursor) bool {
	switch s := c.Node().(type) {
	case *ast.AssignStmt:
		return s.Tok == token.ASSIGN && len(s.Lhs) == 1 && b.Text(s.Lhs[0]) == b.Text(s.Rhs[0])
	case *ast.ExprStmt:
		if call, ok := s.X.(*ast.CallExpr); ok {
			field := r.Pkg.Entry(call).Accessor.Field
			return field != "" && b.Text(call) == fmt.Sprintf("%s.Set%s(%[1]s.Get%[2]s())", r.heir.text, field)
		}
	}
	return false
}

// stillUsed reports whether code other than the origin and the nodes uses v.
func (r *rewrite) stillUsed(v *types.Var, nodes []inspector.Cursor, own *read) bool {
	if !r.origin.at.Valid() {
		return true
	}
	for id, other := range stmt.Vars(r.info, r.Func.Source.Outermost().Cursor) {
		inKey := r.literal() != nil && own.call.Contains(id)
		if other == v && id.Node().Pos() > r.origin.at.Node().End() && !inKey && !slices.ContainsFunc(nodes, func(c inspector.Cursor) bool { return c.Contains(id) }) {
			return true
		}
	}
	return false
}

// retire deletes the origin of the old object, which nothing uses any more. A
// read whose failure the attempt would not report in the same way stays.
func (r *rewrite) retire(own *read, gone []inspector.Cursor) {
	v := r.object.place.Var
	switch {
	case r.stillUsed(v, gone, own):
	case r.origin.read == nil:
		r.b.CutLines(r.origin.at, r.origin.at)
	case r.reportsAlike(r.origin.read, own):
		nodes := r.guarded(r.origin.read)
		if decl, ok := r.origin.at.PrevSibling(); ok && slices.Equal(stmt.Defined(r.info, decl), []*types.Var{v}) {
			nodes = slices.Insert(nodes, 0, decl)
		}
		r.deleteFirstRead(nodes)
	case r.origin.read.target == nil:
		r.b.Replace(r.origin.at.Node().(*ast.AssignStmt).Lhs[0], "_")
	}
}

// deleteFirstRead deletes the statements of the function's own read, and keeps its error declared.
func (r *rewrite) deleteFirstRead(nodes []inspector.Cursor) {
	declaration := ""
	if err := stmt.ErrorOf(r.info, r.origin.at.Node()); err != nil && stmt.Declares(err, r.origin.at) {
		if declaration = r.declareAnew(err, nodes); stmt.Mentions(r.info, err, r.Stmts...) && !r.usedElsewhere(err, nodes) {
			declaration = "var " + err.Name() + " error"
		}
	}
	if r.b.CutLines(nodes[0], nodes[len(nodes)-1]); declaration != "" {
		r.b.InsertBefore(r.anchor, declaration)
	}
}

// reportsAlike reports whether the function ends in the same way if the second read fails in place of the first.
func (r *rewrite) reportsAlike(first, second *read) bool {
	passesUp := func(rd *read) bool {
		h := r.Pkg.Handling(rd.call)
		return h.Returned() && h.Tests == ""
	}
	return passesUp(first) && passesUp(second) && !r.OutlastsOtherErrors() && !r.hidesCancelledRead() && r.canMove(r.readStep(), r.region, r.Stmts[0], nil)
}

// takeOver puts what the attempt reads into the old object's variable, in place of copying its resourceVersion.
func (r *rewrite) takeOver(own *read) {
	fresh := object{text: r.b.Name(own.call, "latest", "fresh"), typ: gotype.First(r.info.TypeOf(own.call.Node().(ast.Expr)))}
	last := r.guarded(own)[len(r.guarded(own))-1]
	switch assign := own.assign.Node().(*ast.AssignStmt); {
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
		if r.setsVersion(s) && stmt.Mentions(r.info, r.object.place.Var, s) && !stmt.Has[*ast.BlockStmt](s) {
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
	if !r.leadsToWrite(own) && !r.alwaysRereads(own) && !r.idempotent(nodesOf(moved)) {
		copied, moved = append(copied, moved...), nil
	}
	var lines, first string
	if fresh.text != r.object.text {
		lines = r.sameUID(fresh, after) + r.adopt(fresh, own.target != nil) + r.literalFields(own)
	} else if first = r.sameUID(fresh, at); len(r.recipe()) == 0 || r.fault.Kind == retry.Stale && !r.leadsToWrite(own) {
		r.withhold(noPlace, r.object.text) // the read is not on the way that a conflict takes
	}
	if len(copied) > 0 && r.Follow(own.call, effects.Failure).Passes(stmt.Following(after).Node()) && after == r.guarded(own)[len(r.guarded(own))-1] {
		r.withhold(changeTwice, r.object.text)
	}
	if r.leadsToWrite(own) {
		first += r.copy(copied, at)
	} else {
		lines += r.copy(copied, after)
	}
	switch moves := first + r.cut(moved, at); {
	case r.setsVersion(after) && at == after:
		r.b.Replace(after.Node(), trim(lines+moves))
	case r.setsVersion(after):
		r.b.Replace(after.Node(), trim(lines))
		r.insert(at, moves)
	case lines != "":
		r.b.InsertAfter(after, trim(lines))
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
		return r.Form == attempt.Closure && (failed.Returned(ret)&effects.Anything != 0 || r.Polls() && failed.Returned(ret) == effects.Nil)
	})
}
