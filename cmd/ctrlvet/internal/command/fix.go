package command

import (
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/fix"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/output"
)

// applyFixes fixes the findings that the baseline does not excuse.
func (r *run) applyFixes(all []check.Finding) (int, error) {
	result, err := fix.Apply(r.survey.Checkers, all, r.fresh)
	if err == nil && !r.tests {
		err = fix.CheckTests(r.survey.Checkers, result.Changes)
	}
	r.progress.Stop()
	if err != nil {
		return exitFailure, err
	}
	findings := r.fresh(all)
	code, finish := exitCode(result.Left), r.writeFixes
	if r.diff {
		code, finish = exitCode(findings), r.showFixes
	}
	if err := finish(result, findings, len(all)-len(findings)); err != nil {
		return exitFailure, err
	}
	r.listStale(all)
	for _, warning := range result.Warnings {
		r.note("%s", warning)
	}
	if result.Unfinished != nil && !r.diff {
		return exitFailure, result.Unfinished
	}
	if result.Unfinished != nil {
		r.note("%v", result.Unfinished)
	}
	return code, nil
}

func (r *run) writeFixes(result *fix.Result, findings []check.Finding, excused int) error {
	if err := fix.Write(result.Changes); err != nil {
		return err
	}
	err := r.print(r.stdout, result.Left, excused)
	r.summarize("fixed", result, findings)
	return err
}

func (r *run) showFixes(result *fix.Result, findings []check.Finding, excused int) error {
	for _, change := range result.Changes {
		if err := output.Diff(r.stdout, change.Diff()); err != nil {
			return err
		}
	}
	var err error
	// The files are as they were, so what is left is shown at its old place.
	if left := result.Unfixed(findings); len(left) > 0 {
		err = r.print(r.stderr, left, excused)
	}
	r.summarize("would fix", result, findings)
	return err
}

func (r *run) summarize(verb string, result *fix.Result, findings []check.Finding) {
	if len(result.Changes) > 0 {
		fixed := len(findings) - len(result.Unfixed(findings))
		r.note("%s %s in %s", verb, output.Count(fixed, "finding", "findings"), output.Count(len(result.Changes), "file", "files"))
	}
}
