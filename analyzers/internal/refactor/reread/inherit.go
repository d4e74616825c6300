package reread

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// canRetire reports whether the old variable can give way to that of the attempt's read.
func (r *rewrite) canRetire(own *read) bool {
	v := r.object.place.Var
	if !r.leadsToWrite(own) || !r.object.isVariable() || v.Kind() != types.LocalVar || r.Form == attempt.SecondWrite || r.Form == attempt.Label {
		return false
	}
	if r.literal() == nil && (r.origin.read == nil || r.isBorrowed() || stmt.Mentions(r.info, v, own.call)) {
		return false
	}
	named := own.into != nil && stmt.Listed(own.assign) || own.target != nil
	return !r.isUsedLater() && (named || own.into == nil && own.assign.Node().(*ast.AssignStmt).Tok == token.DEFINE)
}

// inherit has the recipe and the attempt use the variable of the attempt's read in place of the old one.
func (r *rewrite) inherit(own *read) {
	if !r.leadsToWrite(own) {
		r.withhold(changeTwice, r.sent.text)
		return
	}
	old, heir, at := r.object, r.object, r.firstChange(own)
	fallsBack := r.usesOldAfterFailure(own)
	if own.into == nil && fallsBack {
		heir.text = r.b.Name(own.call, "latest", "fresh")
	}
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
	r.checkFreshUses(at)
	copied, moved := r.split(at)
	if fallsBack || r.needsOldChange(at) {
		copied, moved = append(copied, moved...), nil
	}
	if old.place.Var.Kind() != types.LocalVar || slices.ContainsFunc(r.otherUses(old.place.Var, nil), func(id inspector.Cursor) bool { return id.Node().Pos() > r.anchor.Node().End() }) {
		if old.isAmong(r.Pkg.Of(nodesOf(moved)...).Stores) {
			r.unsafe(noLongerChanged, old.text)
		}
	}
	guard := r.sameUID(heir, at)
	text := guard + r.literalFields(own) + r.copy(copied, at) + r.cut(moved, at)
	rest := append([]inspector.Cursor{at}, stmt.After(at)...)
	for _, c := range rest {
		r.inheritIn(c)
	}
	r.insert(at, text)
	if gone := slices.Concat(nodesOf(moved), rest); guard == "" && !r.stillUsed(old.place.Var, gone, own) {
		r.retire()
	}
}

// usesOldAfterFailure reports whether the old object serves when the attempt's read fails, as for a Create of what is missing.
func (r *rewrite) usesOldAfterFailure(own *read) bool {
	failed, succeeded := r.Follow(own.call, effects.Failure), r.Follow(own.call, effects.Success)
	e := r.Pkg.OfInstrs(r.Func, func(i ir.Instr) bool { return failed.Reaches(i) && !succeeded.Reaches(i) })
	return r.object.isAmong(slices.Concat(e.Loads, e.Stores))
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
	c, succeeded := stmt.Holding(own.assign), r.Follow(own.call, effects.Success)
	for !c.Contains(r.Write) {
		c, _ = c.NextSibling()
		e := r.Pkg.OfInstrs(r.Func, func(i ir.Instr) bool { return effects.In(i, c) && succeeded.Reaches(i) })
		changes := r.sent.isAmong(e.Stores)
		usesOld := r.object.isAmong(slices.Concat(e.Loads, e.Stores))
		usesRecipe := slices.ContainsFunc(e.Loads, func(p access.Path) bool { return p.Var != nil && stmt.Declares(p.Var, r.recipe()...) })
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
	case r.bug.Cause.Valid() && c.Contains(r.bug.Cause):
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
func (r *rewrite) retire() {
	v := r.object.place.Var
	switch {
	case r.origin.read == nil && stmt.ErrorOf(r.info, r.origin.at.Node()) == nil:
		r.b.CutLines(r.origin.at, r.origin.at)
	case r.origin.read != nil && r.reportsAlike(r.origin.read, r.own):
		nodes := r.guarded(r.origin.read)
		if decl, ok := r.origin.at.PrevSibling(); ok && slices.Equal(stmt.Defined(r.info, decl), []*types.Var{v}) {
			nodes = slices.Insert(nodes, 0, decl)
		}
		r.deleteFirstRead(nodes)
	case r.origin.read == nil || r.origin.read.target == nil:
		assign := r.origin.at.Node().(*ast.AssignStmt)
		r.b.Replace(assign.Lhs[0], "_")
		stmt.Redeclare(r.b, r.info, []inspector.Cursor{r.origin.at}, []string{v.Name()})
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
	kind := r.kindOf(first.call)
	return passesUp(first) && passesUp(second) && kind != dataflow.Anything && kind == r.kindOf(second.call) &&
		!r.OutlastsOtherErrors() && !r.hidesTimeouts() && r.canMove(r.readStep(), r.region, r.Stmts[0], nil)
}
