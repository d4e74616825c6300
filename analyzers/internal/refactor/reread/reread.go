// Package reread mends a retry so that every attempt reads, changes and writes.
//
// A read that is added without redoing the change turns a loud conflict into a
// lost write. So the package first finds every statement that depends on the
// object's content, and offers nothing unless it can repeat them all.
package reread

import (
	"go/ast"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/retry"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/bound"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A job is the work on one fault.
type job struct {
	p      *callgraph.Package
	info   *types.Info
	editor *edit.Editor
	// write is the call that sends the object sent, itself or through callees,
	// and retry is what repeats it; see [retry.Fault.Repeater].
	write, retry inspector.Cursor
	sent         ast.Expr
	endless      bool

	site
	object
	changes
	// dropped are the statements of the attempt that the fix deletes.
	dropped []inspector.Cursor
	judged  map[*callgraph.Func]*effects
}

// Fix returns the fix for a stale retry or a lost update, or nil. If the retry
// is endless as well, the same fix limits it, since two would overlap.
func Fix(editor *edit.Editor, p *callgraph.Package, f retry.Fault, endless bool) *edit.Fix {
	if f.Sent == nil || f.Kind == retry.OldLock || f.Kind == retry.Unlocked || p.Enclosing(f.Site) == nil {
		return nil
	}
	j := &job{
		p: p, info: p.Info, editor: editor, write: f.Site, retry: f.Repeater(p), sent: f.Sent, endless: endless,
		judged: map[*callgraph.Func]*effects{},
	}
	lost := f.Kind == retry.VersionOnly || f.Kind == retry.NotRedone || f.Kind == retry.OldPart
	switch {
	case lost && !f.Loop.Valid() && f.Entry == f.Site:
		return j.changeBeforeSecondWrite()
	case !j.retry.Valid():
		return nil
	case j.findSite():
		return j.mendAttempt(lost)
	case lost || endless:
		return nil
	}
	return j.readBeforeRecursion()
}

func (j *job) mendAttempt(lost bool) *edit.Fix {
	sent := j.sentVars()
	if lost && !j.dropVersionCopy(sent) {
		return j.redo(sent)
	}
	if !j.findObject(sent) {
		return nil
	}
	if _, filled := j.belowRead(j.root); filled {
		if stmt.Assigns(j.info, j.root, j.write.Parent()) {
			return j.keepOnFailure()
		}
		return j.redo(sent) // what is old is derived from the object, like a patch's base
	}
	if !lost {
		j.dropIdleRead()
	}
	if !j.writesOnce() || !j.findChanges() || !j.changesInSight() {
		return nil
	}
	if fix := j.moveRead(); fix != nil {
		return fix
	}
	return j.refresh()
}

// A rewrite is one try at the edits for a job.
type rewrite struct {
	*job
	b *edit.Builder
	// point is the statement before which the new lines go.
	point inspector.Cursor
	// names and values are what is taken from the object before the retry.
	names, values []string
	// skip names the flag for the postponed exit, once there is one.
	skip string
}

func (j *job) rewriteAt(point inspector.Cursor) *rewrite {
	return &rewrite{job: j, b: j.editor.Fix(point), point: point}
}

// done puts lines before the point, deletes the dropped statements, and returns the fix.
func (r *rewrite) done(lines, title string) *edit.Fix {
	for _, c := range r.dropped {
		r.b.Delete(c)
	}
	if lines = strings.TrimSpace(lines); lines != "" {
		r.b.Insert(r.b.Lines(r.point, r.point).Pos(), lines+"\n")
	}
	if r.unsafe {
		r.b.Unsafe("check that the change may be made again, to a newer object")
	}
	if !r.endless {
		return r.b.Done(title)
	}
	// The limit wraps the lines in a closure.
	if bound.Also(r.b, r.p, r.retry, r.write) {
		r.b.Unsafe("check that the callers handle a conflict, and that the attempt may be repeated")
	}
	return r.b.Done(title + ", and limit the attempts")
}
