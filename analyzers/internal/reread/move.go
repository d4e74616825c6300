package reread

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/stmt"
)

// moveRead returns the fix that moves the read, its guard and the changes into
// the attempt, or nil if the read has to stay:
//
//	retry.RetryOnConflict(backoff, func() error {
//		obj, err := api.Get(...)
//		if err != nil { return err }
//		change(obj)
//		_, err = api.Update(ctx, obj, ...)
func (j *job) moveRead() *edit.Fix {
	read := j.readWithGuard()
	if read == nil || len(j.rechecked) > 0 || !j.rootMoves(read) {
		return nil
	}
	moved := read
	for _, c := range j.between {
		switch {
		case slices.Contains(read, c):
		case slices.Contains(j.moved, c):
			moved = append(moved, c)
		case j.acts(c) || stmt.Mentions(j.info, j.root, c):
			return nil
		}
	}
	b := j.editor.Fix(j.anchor)
	if j.hidesCancellation(b) {
		return nil
	}
	point := j.firstWith(func(c inspector.Cursor) bool { return j.needsFresh(c) || stmt.Mentions(j.info, j.root, c) })
	j.insert(b, point, j.relocate(b, moved, point))
	return j.done(b, "Get "+j.root.Name()+" inside the retry")
}

// hidesCancellation reports whether a cancelled read, which the function
// returns today, might look like success from inside the attempt.
func (j *job) hidesCancellation(b *edit.Builder) bool {
	return j.closure && !j.poll && kube.RetryHidesCancellation(b.Version(kube.ClientGoModule))
}

// readWithGuard returns the read and the `if err != nil { return ... }` after
// it, or nil if its error is handled in any other way.
func (j *job) readWithGuard() []inspector.Cursor {
	if j.read == nil || j.source.Parent() != j.anchor.Parent() {
		return nil
	}
	read := j.guarded(j.source)
	if read == nil {
		return nil
	}
	guard := read[len(read)-1]
	if _, ok := stmt.Last(guard.Node().(*ast.IfStmt).Body).(*ast.ReturnStmt); !ok || !j.movable(guard, nil) || j.effectsOf(guard.ChildAt(edge.IfStmt_Body, -1)).risk != repeatable {
		return nil
	}
	if _, err := j.exitOf(stmt.Last(guard.Node().(*ast.IfStmt).Body)); j.closure && (err == nil || !j.fails(err, stmt.ErrorOf(j.info, header(j.source).Node()))) {
		return nil
	}
	return read
}

// guarded returns s, and the statement after it unless s is that test itself, if
// the error of s is tested by a plain `if err != nil` with one way out.
func (j *job) guarded(s inspector.Cursor) []inspector.Cursor {
	err, all := stmt.ErrorOf(j.info, header(s).Node()), []inspector.Cursor{s}
	if next, ok := s.NextSibling(); ok && header(s) == s && header(next) == next {
		all = append(all, next)
	}
	if guard := all[len(all)-1]; !stmt.Guards(j.info, guard.Node(), err) || j.exits(guard) != 1 {
		return nil
	}
	return all
}

// rootMoves reports whether the object can be filled inside the attempt alone.
func (j *job) rootMoves(read []inspector.Cursor) bool {
	op, _ := kube.API(j.read.Callee)
	if op.Client == kube.Runtime && !j.editor.Fix(j.anchor).Version(kube.RuntimeModule).AtLeast("v0.10") {
		return false // its Get would leave old map entries in the object
	}
	inside := slices.Concat(read, j.repeated())
	for id, v := range stmt.Vars(j.info, j.fn.Cursor) {
		if v != j.root || within(id, inside) {
			continue
		}
		if stmt.Declares(v, read...) || j.anchor.Contains(id) || j.runner.Contains(id) {
			return false
		}
	}
	// A failed write may have emptied what the read takes its name from.
	return op.Client == kube.Runtime || stmt.Declares(j.root, read...) || !stmt.Mentions(j.info, j.root, j.read.Cursor)
}

// needsFresh reports whether the new read must come before c. If c looks at a
// read of its own, an object that is newer still would slip past its tests.
func (j *job) needsFresh(c inspector.Cursor) bool {
	return j.depends(c) || slices.ContainsFunc(j.reads(j.root), c.Contains)
}

// firstWith returns the first statement of the attempt that stays and passes the test, or else holds the write.
func (j *job) firstWith(test func(inspector.Cursor) bool) inspector.Cursor {
	return j.attempt[slices.IndexFunc(j.attempt, func(c inspector.Cursor) bool {
		return c.Contains(j.write) || !slices.Contains(j.dropped, c) && test(c)
	})]
}

// insert puts lines before a statement of the attempt, and deletes the dropped ones.
func (j *job) insert(b *edit.Builder, point inspector.Cursor, lines string) {
	for _, c := range j.dropped {
		b.Delete(c)
	}
	if lines != "" {
		b.Insert(b.Lines(point, point).Pos(), lines+"\n")
	}
}

// relocate cuts the statements and returns them as they must read before point.
func (j *job) relocate(b *edit.Builder, moved []inspector.Cursor, point inspector.Cursor) string {
	for _, c := range moved {
		if !j.meansTheSame(b, c, moved, point) {
			b.Refuse()
		}
		if j.closure {
			j.translateExits(b, c)
		}
	}
	j.redeclare(b, moved, point)
	var runs []string
	for len(moved) > 0 {
		n := 1
		for n < len(moved) && moved[n].ParentEdgeIndex() == moved[n-1].ParentEdgeIndex()+1 {
			n++
		}
		runs, moved = append(runs, b.CutLines(moved[0], moved[n-1])), moved[n:]
	}
	return strings.Join(runs, "\n")
}

func (j *job) translateExits(b *edit.Builder, c inspector.Cursor) {
	for ret := range stmt.Own[*ast.ReturnStmt](c) {
		text, _ := j.translate(b, ret)
		b.Replace(ret.Node(), text)
	}
	for branch := range stmt.Own[*ast.BranchStmt](c) {
		if !c.Contains(stmt.Target(j.info, branch)) {
			b.Replace(branch.Node(), j.finish("true", "nil"))
		}
	}
}

// meansTheSame reports whether each name that c takes from outside the moved
// statements stands for the same thing, with the same value, at point.
func (j *job) meansTheSame(b *edit.Builder, c inspector.Cursor, moved []inspector.Cursor, point inspector.Cursor) bool {
	later := slices.DeleteFunc(slices.Concat(j.between, []inspector.Cursor{j.retry}, j.attempt), func(s inspector.Cursor) bool {
		return s.Node().End() <= c.Node().Pos() || s.Contains(c) && !j.inAttempt(c) || slices.Contains(moved, s)
	})
	for id := range c.Preorder((*ast.Ident)(nil)) {
		obj := j.info.Uses[id.Node().(*ast.Ident)]
		if obj == nil || obj.Parent() == nil || id.ParentEdgeKind() == edge.SelectorExpr_Sel || stmt.Declares(obj, c) || stmt.Declares(obj, moved...) {
			continue
		}
		v, _ := obj.(*types.Var)
		if v != nil && kube.IsError(v.Type()) && stmt.Assigns(j.info, v, moved...) {
			continue
		}
		// A poll's condition is given a context that is derived from the outer one.
		if there := b.Lookup(point, obj.Name()); there != obj && (there == nil || !kube.IsContext(there.Type()) || !kube.IsContext(obj.Type())) {
			return false
		}
		if v != nil && v != j.root && j.writes(later, v) {
			return false
		}
	}
	return true
}

// writes reports whether the statements assign v, or change a local v.
func (j *job) writes(stmts []inspector.Cursor, v *types.Var) bool {
	return slices.ContainsFunc(stmts, func(s inspector.Cursor) bool {
		return stmt.Assigns(j.info, v, s) || v.Kind() == types.LocalVar && j.effectsOf(s).changes(v)
	})
}

// redeclare settles the variables that the moved statements declare: the
// attempt shares their error, and the code that stays declares its own.
func (j *job) redeclare(b *edit.Builder, moved []inspector.Cursor, point inspector.Cursor) {
	if _, sameScope := j.retry.Node().(*ast.LabeledStmt); sameScope {
		return
	}
	declared := map[string]*types.Var{}
	for _, c := range moved {
		for _, v := range j.definedBy(c) {
			declared[v.Name()] = v
		}
	}
	rest := j.attempt[slices.Index(j.attempt, point):]
	for _, c := range rest {
		for id, v := range stmt.Vars(j.info, c) {
			if own := declared[v.Name()]; own != nil && own != v && !kube.IsError(v.Type()) && !within(id, j.dropped) &&
				(!stmt.Declares(v, rest...) || slices.Contains(j.definedBy(c), v)) {
				b.Refuse()
			}
		}
		if assign, ok := c.Node().(*ast.AssignStmt); ok && assign.Tok == token.DEFINE && !slices.Contains(j.dropped, c) &&
			!slices.ContainsFunc(j.definedBy(c), func(v *types.Var) bool { return declared[v.Name()] == nil }) {
			b.Replace(edit.Operator(assign), "=")
		}
	}
	for _, c := range j.dropped {
		if err := stmt.ErrorOf(j.info, c.Node()); err != nil && stmt.Declares(err, c) && declared[err.Name()] == nil {
			j.declareAtNextUse(b, err, stmt.After(c))
		}
	}
	for _, c := range moved {
		if err := stmt.ErrorOf(j.info, c.Node()); err != nil && declared[err.Name()] == err {
			j.settleError(b, err, moved)
			delete(declared, err.Name())
		}
	}
}

// declareAtNextUse has the first of the statements that names err declare it.
func (j *job) declareAtNextUse(b *edit.Builder, err *types.Var, stmts []inspector.Cursor) {
	for _, c := range stmts {
		if slices.Contains(j.dropped, c) || !stmt.Mentions(j.info, err, c) {
			continue
		}
		assign, ok := c.Node().(*ast.AssignStmt)
		switch {
		case ok && assign.Tok == token.DEFINE:
		case ok && stmt.ErrorOf(j.info, assign) == err && stmt.OnlyError(assign):
			b.Replace(edit.Operator(assign), ":=")
		default:
			b.InsertBefore(c, "var "+err.Name()+" error")
		}
		return
	}
}

// definedBy returns the variables that a declaration or a := names on its left.
func (j *job) definedBy(c inspector.Cursor) (vars []*types.Var) {
	switch s := c.Node().(type) {
	case *ast.DeclStmt:
		return j.effectsOf(c).assigned
	case *ast.AssignStmt:
		for _, e := range s.Lhs {
			if v := stmt.Var(j.info, e); v != nil && s.Tok == token.DEFINE {
				vars = append(vars, v)
			}
		}
	}
	return vars
}

// settleError deals with an error variable that the attempt now declares for
// itself. The next statement outside that names it must set it afresh.
func (j *job) settleError(b *edit.Builder, err *types.Var, moved []inspector.Cursor) {
	inside := slices.Concat(moved, j.attempt)
	for id, v := range stmt.Vars(j.info, j.fn.Cursor) {
		if v != err || within(id, inside) || id.Node().Pos() < moved[0].Node().Pos() {
			continue
		}
		assign, ok := id.Parent().Node().(*ast.AssignStmt)
		holder := stmt.Holding(id)
		if !ok || id.ParentEdgeKind() != edge.AssignStmt_Lhs || holder.Parent() != j.anchor.Parent() || header(holder) != id.Parent() {
			b.Refuse()
			return
		}
		if assign.Tok == token.ASSIGN && stmt.Declares(err, moved...) {
			if !stmt.OnlyError(assign) || header(holder) != holder && stmt.Mentions(j.info, err, stmt.After(holder)...) {
				b.Refuse()
			}
			b.Replace(edit.Operator(assign), ":=")
		}
		return
	}
}
