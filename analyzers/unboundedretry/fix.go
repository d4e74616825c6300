package unboundedretry

import (
	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/bound"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/summary"
)

func fix(pass *analysis.Pass, editor *edit.Editor, f attempt.Fault) *edit.Fix {
	// The fix of such a fault limits the attempts as well.
	if f.Also(pass, attempt.Stale, attempt.OldBase, attempt.Emptied, attempt.Blind, attempt.VersionOnly, attempt.NotRedone, attempt.OldPart) {
		return nil
	}
	p := summary.Of(pass)
	if call := closureCall(p, f); call != nil {
		return bound.Fix(editor, p, f.Loop, call.Cursor)
	}
	return bound.Fix(editor, p, f.Repeater(p), f.Site)
}

// closureCall returns the loop's only call of the closure that has the write,
// which then stands for the write, as the call of a helper would:
//
//	attempt := func() error { ... }
//	for {
//		if err := attempt(); !apierrors.IsConflict(err) {
func closureCall(p *summary.Package, f attempt.Fault) *summary.Call {
	closure := p.Enclosing(f.Site)
	if !f.Loop.Valid() || closure.Parent == nil || closure.Parent != p.Enclosing(f.Loop) {
		return nil
	}
	if f.Loop.Contains(closure.Cursor) {
		return nil // it would end up as a closure that only calls a closure
	}
	var only *summary.Call
	for _, call := range closure.Parent.Calls {
		if f.Loop.Contains(call.Cursor) && call.Only() == closure {
			if only != nil {
				return nil
			}
			only = call
		}
	}
	return only
}
