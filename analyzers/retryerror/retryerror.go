package retryerror

import (
	_ "embed"
	"fmt"
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/retry"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/report"
)

//go:embed doc.go
var doc string

// Analyzer reports retries that cannot fire, or whose failure cannot reach the caller.
var Analyzer = report.Rule{
	Name:     "retryerror",
	Doc:      doc,
	InTests:  true,
	Requires: []*analysis.Analyzer{retry.Analyzer, effects.Analyzer},
	Find:     find,
}.Analyzer()

var kinds = []retry.Kind{
	retry.Flattened, retry.Swallowed, retry.WrongError, retry.PollStops, retry.ResultDropped,
	retry.ExhaustionHidden, retry.ExhaustionSaysTrue, retry.ExhaustionUntested, retry.NoSteps,
}

func find(pass *analysis.Pass) []report.Finding {
	editor := edit.New(pass)
	var findings []report.Finding
	for f := range retry.Bugs(pass, kinds...) {
		at := f.Cause
		if !at.Valid() {
			at = f.Site // the cause is in another package
		}
		offered, noFix := fix(editor, effects.Of(pass), f)
		findings = append(findings, report.Finding{
			At:      at.Node(),
			Cause:   f.Kind.Stored(),
			Chain:   f.Route(),
			Message: message(f),
			Fix:     offered,
			NoFix:   noFix,
		})
	}
	return findings
}

func message(f retry.Bug) string {
	way := ""
	if !f.Cause.Valid() {
		way = f.Through()
	}
	switch f.Kind {
	case retry.Flattened:
		if f.Cause.Valid() && !isCall(f.Cause) {
			return "this error hides the conflict that it is made from, so the retry never fires; keep the conflict in it and give its type an Unwrap method"
		}
		return fmt.Sprintf("%s keeps only the text of a conflict%s, so the retry never fires; wrap the error with %%w or return it as it is",
			callee(f.Cause), way)
	case retry.Swallowed:
		return fmt.Sprintf("the attempt ends without the error of its write%s, so a conflict is never retried; return that error", way)
	case retry.WrongError:
		return fmt.Sprintf("%s is asked about an error that is nil here, so the write's conflict is never retried; test the error of the write",
			callee(f.Cause))
	case retry.PollStops:
		return fmt.Sprintf("the condition returns the conflict of its write%s, so the poll stops instead of trying again; return false, nil for a conflict", way)
	case retry.ExhaustionSaysTrue:
		return "true is returned when the attempts run out, so a write that never went through passes for done; return false"
	case retry.ExhaustionUntested:
		return "this test finds no error when the attempts run out, so a write that never went through passes for done; " +
			"keep the write's error in a variable of its own"
	case retry.NoSteps:
		return "the backoff has no Steps, so the attempt is never made, not even once; set Steps or use retry.DefaultBackoff"
	case retry.ResultDropped:
		return fmt.Sprintf("the result of %s is dropped, so a write that never went through passes for done; return or handle the error",
			callee(f.Cause))
	}
	return fmt.Sprintf("nil is returned when the attempts%s run out, so a write that never went through passes for done; return the last attempt's error", way)
}

func callee(call inspector.Cursor) string {
	if !call.Valid() {
		return "a callee"
	}
	return "`" + types.ExprString(call.Node().(*ast.CallExpr).Fun) + "`"
}

func isCall(c inspector.Cursor) bool {
	_, ok := c.Node().(*ast.CallExpr)
	return ok
}
