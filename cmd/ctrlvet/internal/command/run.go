package command

import (
	"io"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/baseline"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/config"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/load"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/output"
)

// A run is one analysis of the packages on the command line.
type run struct {
	*options
	stdout, stderr io.Writer
	version        string

	config   config.Config
	known    baseline.File
	program  *load.Program
	checker  *check.Checker
	progress *output.Progress
}

func (r *run) execute() (int, error) {
	if err := r.prepare(); err != nil {
		return exitFailure, err
	}
	r.progress = output.StartProgress(r.stderr)
	defer r.progress.Stop()
	findings, err := r.analyse()
	if err != nil {
		return exitFailure, err
	}
	defer r.noteIdleSettings() // last, where it is seen
	if r.fix {
		return r.applyFixes(findings)
	}
	r.progress.Stop()
	if r.updateBaseline || r.pruneBaseline {
		return exitClean, r.writeBaseline(findings)
	}
	fresh := r.fresh(findings)
	err = r.print(r.stdout, fresh, len(findings)-len(fresh))
	r.listStale(findings)
	return exitCode(fresh), err
}

// prepare reads the user's files, so that a mistake in them shows at once.
func (r *run) prepare() (err error) {
	if r.config, err = config.Load(r.dir); err != nil {
		return err
	}
	r.overrides.Override(r.config)
	r.noteUnread()
	if err := r.chooseBaseline(r.config[0]); err != nil {
		return err
	}
	return r.readBaseline()
}

func (r *run) analyse() (findings []check.Finding, err error) {
	r.program, err = load.List(load.Options{
		Dir: r.dir, Patterns: r.patterns, Tags: r.tags, Tests: r.tests,
		Modules: r.config.Dependencies(), Progress: r.progress.Checked,
	})
	if err != nil {
		return nil, err
	}
	if r.checker, err = check.New(r.program, r.config.Activate(r.program.Named()), r.dir); err != nil {
		return nil, err
	}
	return r.checker.Run()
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
