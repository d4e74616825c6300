package reread

import (
	"go/ast"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// readBeforeRecursion returns the fix for a function that changes its
// parameter, writes it, and calls itself with it: that call gets a fresh one.
func (j *job) readBeforeRecursion() *edit.Fix {
	j.fn = j.p.Enclosing(j.write)
	expr, recursive := j.retry.Node().(*ast.CallExpr)
	if !recursive {
		return nil
	}
	call := j.p.CallAt(expr)
	j.attempt = stmt.In(j.fn.Cursor.Child(j.fn.Body))
	j.anchor, j.runner = j.attempt[0], j.attempt[0]
	point := stmt.Holding(j.retry)
	if _, returns := point.Node().(*ast.ReturnStmt); !returns || !j.findObject(j.sentVars()) || !j.writesOnce() || !j.findChanges() || !j.changesInSight() {
		return nil
	}
	if arg := call.Operands(call.List[0])[slices.Index(j.fn.Operands, j.root)]; arg == nil || stmt.Var(j.info, arg) != j.root {
		return nil
	}
	j.anchor = j.firstWith(func(inspector.Cursor) bool { return false })
	r := j.rewriteAt(point)
	r.b.InsertBefore(point, r.readAgain())
	r.b.InsertBefore(j.anchor, r.taken())
	r.b.Unsafe("check that the change may be made again, to a newer object")
	return r.b.Done("Get " + j.root.Name() + " again before the next attempt")
}

// changeBeforeSecondWrite returns the fix for a function that writes once more
// after a conflict: it repeats the changes on the object that it has read.
func (j *job) changeBeforeSecondWrite() *edit.Fix {
	j.fn = j.p.Enclosing(j.write)
	sent := j.sentVars()
	j.copies = sent
	first := j.otherWrites(j.fn.Cursor)
	if len(sent) != 1 || len(first) != 1 || j.p.Enclosing(first[0]) != j.fn {
		return nil
	}
	j.anchor = stmt.Holding(first[0])
	j.runner, j.retry, j.attempt = j.anchor, j.anchor, append([]inspector.Cursor{j.anchor}, stmt.After(j.anchor)...)
	point, reads := stmt.Holding(j.write), j.reads(sent[0])
	j.findVersionCopies(sent)
	if !j.inAttempt(point) || len(reads) != 1 || reads[0].Parent() != point.Parent() || len(j.dropped) > 1 ||
		!j.findObject(sent) || !j.findChanges() || len(j.moved)+len(j.replayed) == 0 || len(j.work) > 0 || !j.changesInSight() || j.changedInAttempt() {
		return nil
	}
	r := j.rewriteAt(point)
	j.replayed = slices.Concat(j.replayed, slices.DeleteFunc(j.moved, j.logs))
	check := ""
	if live, _ := j.readInto(reads[0]); live == j.root {
		check = r.sparesNamesake(j.root, false)
	} else if live != nil && len(j.dropped) == 1 && j.dropped[0].Parent() == point.Parent() && shared(j.root.Type()) {
		r.b.Replace(j.dropped[0].Node(), r.sameObject(live.Name(), r.meta(j.root.Name(), "UID"), "")+r.adopt(live.Name(), j.readsInto(reads[0])))
	} else {
		return nil
	}
	r.b.InsertBefore(point, strings.TrimSpace(check+r.replay()))
	if j.unsafe {
		r.b.Unsafe("check that the change may be made again, to a newer object")
	}
	return r.b.Done("Change " + j.root.Name() + " again before the second write")
}

// keepOnFailure returns the fix for an attempt that reads the object by its own
// name, which the empty result of a failed write has wiped:
//
//	updated, err := api.Update(ctx, obj, ...)
//	if err == nil {
//		obj = updated
//	}
func (j *job) keepOnFailure() *edit.Fix {
	write := j.write.Parent()
	assign, ok := write.Node().(*ast.AssignStmt)
	err := stmt.ErrorOf(j.info, write.Node())
	if !ok || err == nil || !stmt.Listed(write) || !j.findChanges() || len(j.moved)+len(j.replayed) > 0 {
		return nil
	}
	r := j.rewriteAt(write)
	result := r.b.Name(write, "updated", "stored")
	r.b.Replace(assign.Lhs[0], result)
	if err.Parent() == err.Pkg().Scope().Innermost(assign.Pos()) {
		r.b.Replace(edit.Operator(assign), ":=")
	} else {
		r.b.InsertBefore(write, "var "+result+" "+r.b.Type(write, j.root.Type()))
	}
	r.b.InsertAfter(write, "if "+err.Name()+" == nil {\n"+j.root.Name()+" = "+result+"\n}")
	j.unsafe = false // the read is the author's own
	return r.done("", "Keep "+j.root.Name()+" when the write fails")
}

// changedInAttempt reports whether the object is also changed between the two writes.
func (j *job) changedInAttempt() bool {
	return slices.ContainsFunc(j.attempt, func(c inspector.Cursor) bool {
		return slices.ContainsFunc(j.effectsOf(c).changed, func(c change) bool { return c.Var == j.root && !j.isDropped(c.at) })
	})
}

// readsInto reports whether a read is controller-runtime's, which decodes into an argument.
func (j *job) readsInto(read inspector.Cursor) bool {
	op := kube.Lookup(j.callOf(read).Callee).Request
	return op.Client == kube.Runtime
}
