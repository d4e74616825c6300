package command

import (
	"fmt"
	"io"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/baseline"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/config"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/fix"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/load"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/output"
)

// A run is one analysis of the packages on the command line.
type run struct {
	*options
	stdout, stderr io.Writer
	version        string

	config   config.Config
	known    baseline.Baseline
	program  *load.Program
	checker  *check.Checker
	progress *output.Progress
}

func (r *run) execute() (int, error) {
	r.progress = output.StartProgress(r.stderr)
	defer r.progress.Stop()
	findings, err := r.analyse()
	if err != nil {
		return exitFailure, err
	}
	if r.fix {
		return r.applyFixes(findings)
	}
	r.progress.Stop()
	if r.updateBaseline {
		return exitClean, r.writeBaseline(findings)
	}
	fresh := r.fresh(findings)
	err = r.print(r.stdout, fresh, len(findings)-len(fresh))
	r.listStale(findings)
	return exitCode(fresh), err
}

func (r *run) analyse() (findings []check.Finding, err error) {
	if r.config, err = config.Load(r.dir); err != nil {
		return nil, err
	}
	r.overrides.Override(r.config)
	if err := r.readBaseline(); err != nil {
		return nil, err
	}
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

func (r *run) applyFixes(all []check.Finding) (int, error) {
	findings := r.fresh(all)
	result, err := fix.Apply(r.program, r.checker, all, r.fresh)
	r.progress.Stop()
	if err != nil {
		return exitFailure, err
	}
	defer func() {
		for _, warning := range result.Warnings {
			r.note("%s", warning)
		}
	}()
	unmended := result.Unmended(findings)
	summary := output.Count(len(findings)-len(unmended), "finding", "findings") + " in " + output.Count(len(result.Changes), "file", "files")
	if r.diff {
		for _, change := range result.Changes {
			if err := output.Diff(r.stdout, change.Diff()); err != nil {
				return exitFailure, err
			}
		}
		r.note("would fix %s", summary)
		// The files are as they were, so what is left is shown at its old place.
		return exitCode(findings), r.print(r.stderr, unmended, len(all)-len(findings))
	}
	if err := fix.Write(result.Changes); err != nil {
		return exitFailure, err
	}
	r.note("fixed %s", summary)
	err = r.print(r.stdout, result.Left, len(all)-len(findings))
	r.listStale(all)
	return exitCode(result.Left), err
}

// print writes the findings to w in the chosen format.
func (r *run) print(w io.Writer, findings []check.Finding, excused int) error {
	var err error
	switch terminal := output.TerminalOf(w); {
	case r.format == "json":
		err = output.JSON(w, findings)
	case r.format == "sarif":
		err = output.SARIF(w, output.InWorkspace(findings), r.version)
	case r.format == "github":
		err = output.GitHub(w, output.InWorkspace(findings))
	case terminal == nil:
		err = output.Lines(w, findings)
	case r.diff && len(findings) == 0:
		return nil
	default:
		return terminal.Print(findings, excused)
	}
	if n := check.CountFixes(findings, check.NeedsUnsafe); n > 0 {
		r.note("-unsafe-fixes would offer %s", output.Count(n, "more fix", "more fixes"))
	}
	return err
}

// note tells the user something on standard error, where it does not disturb the format.
func (r *run) note(format string, args ...any) {
	fmt.Fprintf(r.stderr, "ctrlvet: "+format+"\n", args...)
}

func exitCode(findings []check.Finding) int {
	if len(findings) > 0 {
		return exitFindings
	}
	return exitClean
}
