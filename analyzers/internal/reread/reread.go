// Package reread mends a retry so that every attempt reads, changes and writes.
//
// A read that is added without redoing the change turns a loud conflict into a
// lost write. So the package first finds every statement that depends on the
// object's content, and offers nothing unless it can repeat them all.
package reread

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/bound"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/summary"
)

// A job is the work on one fault.
type job struct {
	p      *summary.Package
	info   *types.Info
	editor *edit.Editor
	// write is the call that sends the object sent, itself or through callees,
	// and retry is what repeats it; see [attempt.Fault.Repeater].
	write, retry inspector.Cursor
	sent         ast.Expr
	endless      bool

	site
	object
	changes
	// dropped are the statements of the attempt that the fix deletes.
	dropped []inspector.Cursor
	judged  map[*summary.Func]*effects
}

// Fix returns the fix for a stale retry or a lost update, or nil. If the retry
// is endless as well, the same fix limits it, since two would overlap.
func Fix(editor *edit.Editor, p *summary.Package, f attempt.Fault, endless bool) *edit.Fix {
	if f.Sent == nil || f.Kind == attempt.OldLock || f.Kind == attempt.Unlocked || p.Enclosing(f.Site) == nil {
		return nil
	}
	j := &job{
		p: p, info: p.Info, editor: editor, write: f.Site, retry: f.Repeater(p), sent: f.Sent, endless: endless,
		judged: map[*summary.Func]*effects{},
	}
	lost := f.Kind == attempt.VersionOnly || f.Kind == attempt.NotRedone || f.Kind == attempt.OldPart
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

// done finishes a fix whose edits are all at the top level of the attempt.
func (j *job) done(b *edit.Builder, title string) *edit.Fix {
	if !j.endless {
		return b.Done(title, j.unsafe)
	}
	unsafe := bound.Also(b, j.p, j.retry, j.write)
	return b.Done(title+", and limit the attempts", j.unsafe || unsafe)
}
