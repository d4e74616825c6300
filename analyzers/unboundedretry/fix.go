package unboundedretry

import (
	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/retry"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/bound"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
)

func fix(pass *analysis.Pass, editor *edit.Editor, f retry.Fault) *edit.Fix {
	// The fix of such a fault limits the attempts as well.
	if f.Also(pass, retry.Stale, retry.OldBase, retry.Emptied, retry.Blind, retry.VersionOnly, retry.NotRedone, retry.OldPart) {
		return nil
	}
	p := index.Of(pass)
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
func closureCall(p *callgraph.Package, f retry.Fault) *callgraph.Call {
	closure := p.Enclosing(f.Site)
	if !f.Loop.Valid() || closure.Parent == nil || closure.Parent != p.Enclosing(f.Loop) {
		return nil
	}
	if f.Loop.Contains(closure.Cursor) {
		return nil // it would end up as a closure that only calls a closure
	}
	var only *callgraph.Call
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
