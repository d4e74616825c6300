package reread

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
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
	if read == nil || len(j.replayed) > 0 || j.outlastsFailures() {
		return nil
	}
	moved := read
	for _, c := range j.between {
		switch {
		case slices.Contains(read, c):
		case slices.Contains(j.moved, c), j.logs(c):
			moved = append(moved, c)
		case j.acts(c) || stmt.Mentions(j.info, j.root, c):
			return nil
		}
	}
	r := j.rewriteAt(j.firstWith(func(c inspector.Cursor) bool { return j.needsFresh(c) || stmt.Mentions(j.info, j.root, c) }))
	if !j.rootMoves(moved) || r.hidesCancellation() {
		return nil
	}
	return r.done(r.relocate(moved), "Get "+j.root.Name()+" inside the retry")
}

// hidesCancellation reports whether a cancelled read, which the function
// returns today, might look like success from inside the attempt.
func (r *rewrite) hidesCancellation() bool {
	return r.closure && !r.poll && kube.RetryHidesCancellation(r.b.Version(kube.ClientGoModule))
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
	exit := stmt.Exits(j.info, guard)[0]
	if _, ok := j.translate(j.editor.Fix(exit), exit); !ok || j.closure && j.failure(exit) == nil ||
		exit.Node() != stmt.Last(guard.Node().(*ast.IfStmt).Body) || j.effectsOf(guard.ChildAt(edge.IfStmt_Body, -1)).risk != repeatable {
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
	if guard := all[len(all)-1]; !stmt.Guards(j.info, guard.Node(), err) || len(stmt.Exits(j.info, guard)) != 1 {
		return nil
	}
	return all
}

// rootMoves reports whether the object can be filled inside the attempt alone.
func (j *job) rootMoves(moved []inspector.Cursor) bool {
	op := kube.Lookup(j.read.Callee).Request
	if op.Client == kube.Runtime && !j.editor.Fix(j.anchor).Version(kube.RuntimeModule).AtLeast("v0.10") {
		return false // its Get would leave old map entries in the object
	}
	inside := slices.Concat(moved, j.attempt)
	for id, v := range stmt.Vars(j.info, j.fn.Cursor) {
		if v != j.root || within(id, inside) && (!j.postponed.Valid() || !j.postponed.Contains(id)) {
			continue
		}
		if stmt.Declares(v, j.source) || j.anchor.Contains(id) || j.runner.Contains(id) {
			return false
		}
	}
	// A failed write may have emptied what the read takes its name from.
	return op.Client == kube.Runtime || stmt.Declares(j.root, j.source) || !stmt.Mentions(j.info, j.root, j.read.Cursor)
}

// needsFresh reports whether the new read must come before c. If c looks at a
// read of its own, an object that is newer still would slip past its tests.
func (j *job) needsFresh(c inspector.Cursor) bool {
	return j.depends(c) || len(j.readsIn(j.root, c)) > 0
}

// firstWith returns the first statement of the attempt that stays and passes the
// test, holds the write, or takes a lock that a new return would leave held.
func (j *job) firstWith(test func(inspector.Cursor) bool) inspector.Cursor {
	return j.attempt[slices.IndexFunc(j.attempt, func(c inspector.Cursor) bool {
		return c.Contains(j.write) || j.locks(c) || !slices.Contains(j.dropped, c) && test(c)
	})]
}

// relocate cuts the statements and returns them as they must read at the point.
func (r *rewrite) relocate(moved []inspector.Cursor) string {
	for _, c := range moved {
		if !r.meansTheSame(c, slices.Concat(r.replayed, moved)) {
			r.b.Refuse()
		}
		for _, exit := range stmt.Exits(r.info, c) {
			text, ok := r.leave(exit)
			if r.b.Replace(exit.Node(), text); !ok {
				r.b.Refuse()
			}
		}
	}
	r.redeclare(moved)
	var runs []string
	for len(moved) > 0 {
		n := 1
		for n < len(moved) && moved[n].ParentEdgeIndex() == moved[n-1].ParentEdgeIndex()+1 {
			n++
		}
		runs, moved = append(runs, r.b.CutLines(moved[0], moved[n-1])), moved[n:]
	}
	return strings.Join(runs, "\n")
}

// meansTheSame reports whether each name that c takes from outside the repeated
// statements stands for the same thing, with the same value, at the point.
func (r *rewrite) meansTheSame(c inspector.Cursor, repeated []inspector.Cursor) bool {
	later := slices.DeleteFunc(slices.Concat(r.between, []inspector.Cursor{r.retry}, r.attempt), func(s inspector.Cursor) bool {
		return s.Node().End() <= c.Node().Pos() || s.Contains(c) && !r.inAttempt(c) || slices.Contains(repeated, s)
	})
	for id := range c.Preorder((*ast.Ident)(nil)) {
		obj := r.info.Uses[id.Node().(*ast.Ident)]
		if obj == nil || obj.Parent() == nil || id.ParentEdgeKind() == edge.SelectorExpr_Sel || stmt.Declares(obj, c) || stmt.Declares(obj, repeated...) {
			continue
		}
		v, _ := obj.(*types.Var)
		if v != nil && kube.IsError(v.Type()) && stmt.Assigns(r.info, v, repeated...) {
			continue
		}
		// A poll's condition is given a context that is derived from the outer one.
		if there := r.b.Lookup(r.point, obj.Name()); there != obj && (there == nil || !kube.IsContext(there.Type()) || !kube.IsContext(obj.Type())) {
			return false
		}
		if v != nil && v != r.root && r.writes(later, r.pathAt(id)) {
			return false
		}
	}
	return true
}

// writes reports whether the statements are seen to give path another value.
func (j *job) writes(stmts []inspector.Cursor, path access.Path) bool {
	return slices.ContainsFunc(stmts, func(s inspector.Cursor) bool {
		return stmt.Assigns(j.info, path.Var, s) || slices.ContainsFunc(j.effectsOf(s).changed, func(c change) bool { return overlap(c.Path, path) })
	})
}
