package command

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/baseline"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/cache"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/output"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/revision"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/survey"
)

// A run is one analysis of the packages on the command line.
type run struct {
	*options
	stdout, stderr io.Writer
	version        string
	cache          *cache.Store

	survey   *survey.Survey
	known    baseline.File
	revision revision.Revision
	// earlier has entries for the findings of the revision.
	earlier  baseline.Baseline
	progress *output.Progress
	// saved names the -output files that have been written.
	saved []string
}

func (r *run) execute() (int, error) {
	r.emptyOutputs()
	defer r.removeUnsaved()
	if err := r.prepare(); err != nil {
		return exitFailure, err
	}
	r.progress = output.StartProgress(r.stderr)
	defer r.progress.Stop()
	r.survey.Run(r.progress.Checked)
	code, err := r.conclude(r.survey.Findings)
	r.progress.Stop()
	for _, note := range r.survey.Notes { // last, where they are seen
		r.note("%s", note)
	}
	return code, errors.Join(r.survey.Failure, err)
}

// prepare reads the user's files, so that a mistake in them shows at once.
func (r *run) prepare() (err error) {
	r.survey, err = survey.Plan(survey.Options{
		Dir: r.dir, Patterns: r.patterns, Tags: r.tags, Tests: r.tests, GoWork: os.Getenv("GOWORK"), Overrides: r.overrides, Cache: r.cache,
	})
	if err != nil {
		return err
	}
	if err := r.chooseBaseline(r.survey.Home); err != nil {
		return err
	}
	return errors.Join(r.readBaseline(), r.findRevision())
}

// conclude does with the findings what the flags ask for.
func (r *run) conclude(findings []check.Finding) (int, error) {
	writesBaseline := r.updateBaseline || r.pruneBaseline
	switch {
	case writesBaseline && r.survey.Failure != nil:
		return exitFailure, fmt.Errorf("%s was not written", r.baseline)
	case !r.survey.CheckedAny(): // an empty report would read as a clean one
		return exitFailure, nil
	}
	if err := r.recordRevision(findings); err != nil {
		return exitFailure, err
	}
	if r.fix {
		return r.applyFixes(findings)
	}
	r.progress.Stop()
	if writesBaseline {
		return exitClean, r.writeBaseline(findings)
	}
	fresh := r.fresh(findings)
	err := r.print(r.stdout, fresh, len(findings)-len(fresh))
	r.listStale(findings)
	return exitCode(fresh), err
}

// note tells the user something on standard error, where it does not disturb the format.
func (r *run) note(format string, args ...any) {
	output.Note(r.stderr, format, args...)
}

func exitCode(findings []check.Finding) int {
	if len(findings) > 0 {
		return exitFindings
	}
	return exitClean
}
