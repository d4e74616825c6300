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
	return bound.Fix(editor, p, f.Repeater(p), f.Site)
}
