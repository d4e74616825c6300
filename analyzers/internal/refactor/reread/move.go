package reread

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// readStep returns the function's own read, with the guards of its error.
func (r *rewrite) readStep() *step {
	return r.stepOf(r.guarded(r.origin.read)...)
}

// canMoveRead reports whether the first attempt does the same with the read and the recipe inside it.
func (r *rewrite) canMoveRead() bool {
	if r.origin.read == nil || r.OutlastsOtherErrors() && !r.IsAssertion() || r.MaySkipWrite() || r.hidesFailedRead() && !r.canKeepTimeout() {
		return false
	}
	if r.sortsWriteErrors() && r.Pkg.Handling(r.origin.read.call).TestsOthers == "" {
		return false
	}
	if copied, _ := r.split(r.Stmts[0], r.readStep()); len(copied) > 0 {
		return false
	}
	// A later read that fails would skip what undoes the work of earlier rounds.
	if r.Form != attempt.Closure && r.newFailure() != "" && r.betweenAttempts().Lasting(repeatable|effects.Wait, r.Func.Source.Cursor) != "" {
		return false
	}
	read := r.readStep()
	guards := r.Pkg.OfInstrs(r.Pkg.Around(read.first()), func(i ir.Instr) bool {
		return effects.In(i, read.nodes...) && !effects.In(i, r.origin.read.call)
	})
	return !guards.Has(^repeatable) && r.readsTheSame() && r.canMove(read, r.region, r.Stmts[0], nil)
}

// canMoveRoughly spares a second Get in a fix that has to be checked anyway.
func (r *rewrite) canMoveRoughly() bool {
	if r.b.Check() == "" || r.Form != attempt.Closure {
		return false
	}
	r.roughly = true
	if r.roughly = r.canMoveRead(); r.roughly {
		r.unsafe(endsAsWrite, r.object.text)
	}
	return r.roughly
}

// moveRead moves the read and the recipe to the top of the attempt.
func (r *rewrite) moveRead() {
	steps := []*step{r.readStep()}
	// The empty object that is read into comes along.
	if decl, ok := r.origin.at.PrevSibling(); ok && slices.Equal(stmt.Defined(r.info, decl), []*types.Var{r.object.place.Var}) && r.Pkg.Of(decl).Classes == 0 {
		if !r.usedElsewhere(r.object.place.Var, slices.Concat([]inspector.Cursor{decl}, steps[0].nodes, nodesOf(r.region))) {
			steps = slices.Insert(steps, 0, &step{nodes: []inspector.Cursor{decl}})
		}
	}
	for _, s := range r.region {
		if s.role == recipe || r.isLogLine(s) {
			steps = append(steps, s)
		}
	}
	r.movedRead = true
	r.insert(r.Stmts[0], r.cut(steps, r.Stmts[0]))
	r.checkMovedRead()
}

// isLogLine reports whether a step only logs, so that it keeps its place after the read.
func (r *rewrite) isLogLine(s *step) bool {
	_, isCall := s.first().Node().(*ast.ExprStmt)
	return isCall && s.Classes == effects.Print && len(s.Stores) == 0
}

// split returns the steps of the recipe that must stay where they are and be
// copied, and the later ones that can move to just before at, behind those that go ahead.
func (r *rewrite) split(at inspector.Cursor, ahead ...*step) (copied, moved []*step) {
	for i, s := range slices.Backward(r.region) {
		switch {
		case s.role != recipe:
		case copied == nil && r.canMove(s, r.region[i+1:], at, nodesOf(r.region)) && r.keepsErrors(s, r.region[:i], at, ahead):
			moved = slices.Insert(moved, 0, s)
		default:
			copied = slices.Insert(copied, 0, s)
		}
	}
	return copied, moved
}

// keepsErrors reports whether the errors that a step looks at are the same ones just before at.
// That of the function's read is, if the read goes ahead of it.
func (r *rewrite) keepsErrors(s *step, earlier []*step, at inspector.Cursor, ahead []*step) bool {
	return !r.needsError(s, earlier) && !slices.ContainsFunc(stmt.FreeErrors(r.info, s.nodes...), func(err *types.Var) bool {
		if err == r.readError() {
			return len(ahead) == 0 || slices.ContainsFunc(earlier, func(other *step) bool { return other.stores(err) })
		}
		return r.b.Lookup(at, err.Name()) != err
	})
}

// canMove reports whether a step may pass those that stay, and the start of the attempt up to at.
func (r *rewrite) canMove(s *step, later []*step, at inspector.Cursor, with []inspector.Cursor) bool {
	if r.Form == attempt.SecondWrite || !stmt.Listed(s.first()) || s.first().Parent() != r.anchor.Parent() {
		return false
	}
	if r.origin.read != nil {
		with = slices.Concat(with, r.guarded(r.origin.read))
	}
	if slices.ContainsFunc(s.nodes, func(c inspector.Cursor) bool { return !r.meansTheSame(c, at, with) || r.losesContext(c, at) }) {
		return false
	}
	exits := r.exits(s)
	decides := len(exits) > 0 || s.Has(^effects.Log)
	if !r.StartsAtOnce() && (decides || slices.ContainsFunc(s.nodes, stmt.Has[*ast.CallExpr])) { // a call may ask the time
		return false
	}
	for id, v := range stmt.Vars(r.info, r.anchor) { // a loop's head, and a helper's other arguments, come first
		if id.Node().Pos() < r.Stmts[0].Node().Pos() && s.stores(v) && !kube.IsError(v.Type()) && !s.Has(effects.Unknown) {
			return false
		}
	}
	passable := effects.Log
	if r.IsAssertion() {
		passable |= effects.Exit // as ginkgo.By may
	}
	for _, other := range later {
		if other.role == work || other.role == aside && decides && (len(r.exits(other)) > 0 || other.Lasting(passable, other.nodes...) != "") {
			return false
		}
		if other.role == aside && (!r.isLogLine(other) && r.follows(other, s) || len(exits) > 0 && r.reliesOn(other, s)) {
			return false
		}
	}
	for c := range stmt.Preceding(at) {
		if r.Holds(c) && decides && r.Pkg.Of(c).Lasting(repeatable, r.Stmts...) != "" && r.readIn(c) == nil {
			return false
		}
	}
	return !slices.ContainsFunc(exits, func(c inspector.Cursor) bool { return !r.translate(c, 0).exact || r.RetriesAnyError() })
}

// losesContext reports whether c would get, just before at, a poller's context that does not end with the one that it has.
func (r *rewrite) losesContext(c, at inspector.Cursor) bool {
	if r.IsAssertion() || !r.Entry.Valid() {
		return false
	}
	for _, v := range stmt.Vars(r.info, c) {
		if kube.IsContext(v.Type()) && !stmt.Declares(v, c) && r.b.Lookup(at, v.Name()) != v && !stmt.Mentions(r.info, v, r.Entry) {
			return true
		}
	}
	return false
}

// follows reports whether a step uses what an earlier one stores, be that only an object's name or an error.
func (r *rewrite) follows(s, earlier *step) bool {
	free := stmt.FreeErrors(r.info, s.nodes...)
	_, uses := effects.Overlap(earlier.Stores, slices.DeleteFunc(slices.Concat(s.Loads, s.Stores), func(p access.Path) bool {
		return p.Var == nil || kube.IsError(p.Var.Type()) && !slices.Contains(free, p.Var)
	}))
	return uses
}

// reliesOn reports whether a step may panic where a guard has not let it run so far.
func (r *rewrite) reliesOn(s, guard *step) bool {
	if r.origin.read != nil && guard.first().Contains(r.origin.read.call) {
		return false
	}
	for _, c := range s.nodes {
		for n := range ast.Preorder(c.Node()) {
			switch n := n.(type) {
			case *ast.IndexExpr, *ast.SliceExpr, *ast.StarExpr, *ast.TypeAssertExpr:
				return true
			case *ast.BinaryExpr:
				if n.Op == token.QUO || n.Op == token.REM {
					return true
				}
			case *ast.Ident:
				v := stmt.Var(r.info, n)
				if v != nil && !v.IsField() && v != r.object.place.Var && !gotype.Is(v.Type(), types.IsConstType) && !kube.IsContext(v.Type()) && stmt.Mentions(r.info, v, guard.nodes...) {
					return true
				}
			}
		}
	}
	return false
}

// insert puts lines just before a statement of the attempt.
func (r *rewrite) insert(at inspector.Cursor, lines string) {
	if lines = strings.TrimSpace(lines); lines == "" {
		return
	}
	if label, ok := at.Node().(*ast.LabeledStmt); ok && at == r.Repeater {
		r.b.Insert(label.Stmt.Pos(), lines+"\n")
	} else {
		r.b.Insert(r.b.Lines(at, at).Pos(), lines+"\n")
	}
}

// cut removes steps, and returns their text for the place just before at.
func (r *rewrite) cut(steps []*step, at inspector.Cursor) (text string) {
	moved := nodesOf(steps)
	var declared []string
	for i, c := range moved {
		scratch := r.spell(c, at, 0)
		inside, outside, names := r.rescope(scratch, c, moved)
		declared = append(declared, names...)
		if prev, ok := c.PrevSibling(); ok && i > 0 && strings.Contains(r.editor.Fix(c).Text(edit.Range(prev.Node().End(), c.Node().Pos())), "\n\n") {
			text += "\n"
		}
		after := ""
		if r.movedRead && c.Contains(r.origin.read.call) && r.hidesFailedRead() {
			after = r.keepTimeout(scratch, c, at)
		}
		text += inside + scratch.Text(scratch.Lines(c, c)) + "\n" + after
		if outside == "" {
			r.b.CutLines(c, c)
		} else {
			r.b.Replace(r.b.Lines(c, c), strings.TrimSpace(outside))
		}
	}
	if r.Form != attempt.Label {
		stmt.Redeclare(r.b, r.info, append([]inspector.Cursor{at}, stmt.After(at)...), declared)
	}
	return text
}

// spell returns a builder that holds the edits for a node of the recipe to stand just before at.
func (r *rewrite) spell(c, at inspector.Cursor, allowed effects.Class) *edit.Builder {
	scratch := r.editor.Fix(c)
	r.rename(scratch, c)
	if r.IsAssertion() {
		r.retryAssertions(scratch, c, at)
	}
	for _, x := range stmt.Exits(r.info, c) {
		scratch.Replace(x.Node(), r.text(r.translate(x, allowed), scratch, x, at))
	}
	return scratch
}

// rescope keeps the meaning of the variables of a statement that moves into the
// attempt. It returns the declarations that this takes in the attempt and in the
// statement's old place, and the names that the attempt now declares.
func (r *rewrite) rescope(b *edit.Builder, c inspector.Cursor, moved []inspector.Cursor) (inside, outside string, names []string) {
	vars := stmt.Defined(r.info, c)
	if r.Form == attempt.Label {
		return "", "", nil
	}
	staysOutside := func(v *types.Var) bool { return r.neededOutside(v, moved) }
	if !slices.ContainsFunc(vars, staysOutside) {
		for _, v := range vars {
			if names = append(names, v.Name()); stmt.Declares(v, c) {
				outside += r.declareAnew(v, moved)
			}
		}
		return "", outside, names
	}
	for _, v := range vars {
		switch declaration := "var " + v.Name() + " " + r.b.Type(c, v.Type()) + "\n"; {
		case !stmt.Declares(v, c):
		case staysOutside(v) || r.usedElsewhere(v, moved):
			outside += declaration
		default:
			inside, names = inside+declaration, append(names, v.Name())
		}
	}
	r.assignInstead(b, c)
	return inside, outside, names
}

// assignInstead turns a declaration into an assignment.
func (r *rewrite) assignInstead(b *edit.Builder, c inspector.Cursor) {
	if assign, ok := c.Node().(*ast.AssignStmt); ok {
		b.Replace(edit.Operator(assign), "=")
		return
	}
	var lines []string
	for _, spec := range stmt.Own[*ast.ValueSpec](c) {
		for i, name := range spec.Names {
			value := r.b.Zero(c, r.info.TypeOf(name))
			if i < len(spec.Values) {
				value = b.Text(spec.Values[i])
			}
			lines = append(lines, name.Name+" = "+value)
		}
	}
	b.Replace(c.Node(), strings.Join(lines, "\n"))
}

// neededOutside reports whether code outside the attempt must see what it stores in v.
func (r *rewrite) neededOutside(v *types.Var, moved []inspector.Cursor) bool {
	if !kube.IsError(v.Type()) {
		return !stmt.Declares(v, moved...) || r.usedElsewhere(v, moved)
	}
	overwritten := r.IsAssertion() || r.Form == attempt.Closure && r.Entry.Valid() && stmt.ErrorOf(r.info, r.Entry.Parent().Node()) == v
	return stmt.Assigns(r.info, v, r.Stmts...) && !overwritten && (v.Kind() == types.ResultVar || r.usedElsewhere(v, moved))
}

// usedElsewhere reports whether v occurs outside the attempt and the nodes.
func (r *rewrite) usedElsewhere(v *types.Var, nodes []inspector.Cursor) bool {
	return len(r.otherUses(v, nodes)) > 0
}

func (r *rewrite) otherUses(v *types.Var, nodes []inspector.Cursor) (uses []inspector.Cursor) {
	for id, other := range stmt.Vars(r.info, r.Func.Source.Outermost().Cursor) {
		if other == v && !r.Holds(id) && !slices.ContainsFunc(nodes, func(c inspector.Cursor) bool { return c.Contains(id) }) {
			uses = append(uses, id)
		}
	}
	return uses
}

// declareAnew has the next assignment declare an error whose declaration has
// gone. If there is none to do so, it returns a declaration.
func (r *rewrite) declareAnew(err *types.Var, gone []inspector.Cursor) string {
	uses := r.otherUses(err, gone)
	if _, outer := err.Parent().Parent().LookupParent(err.Name(), err.Pos()); len(uses) == 0 || r.IsAssertion() && outer != nil && kube.IsError(outer.Type()) {
		return ""
	}
	first := uses[0].Parent()
	if assign, ok := first.Node().(*ast.AssignStmt); ok && uses[0].ParentEdgeKind() == edge.AssignStmt_Lhs {
		inScope := stmt.Listed(first) || first.ParentEdgeKind() == edge.IfStmt_Init
		switch seen := inScope && first.Parent().Contains(uses[len(uses)-1]); {
		case seen && assign.Tok == token.DEFINE:
			return ""
		case seen && stmt.OnlyError(assign):
			r.b.Replace(edit.Operator(assign), ":=")
			return ""
		}
	}
	return "var " + err.Name() + " error\n"
}
