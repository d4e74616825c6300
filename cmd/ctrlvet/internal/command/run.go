package command

import (
	"fmt"
	"io"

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

	config  config.Config
	program *load.Program
	checker *check.Checker
}

func (r *run) execute() (int, error) {
	findings, err := r.analyse()
	if err != nil {
		return exitFailure, err
	}
	if r.fix {
		return r.applyFixes(findings)
	}
	return exitCode(findings), r.print(findings)
}

func (r *run) analyse() (findings []check.Finding, err error) {
	if r.config, err = config.Load(r.dir); err != nil {
		return nil, err
	}
	r.overrides.Override(r.config)
	r.program, err = load.List(load.Options{Dir: r.dir, Patterns: r.patterns, Tags: r.tags, Tests: r.tests, Modules: r.config.Dependencies()})
	if err != nil {
		return nil, err
	}
	if r.checker, err = check.New(r.program, r.config.Activate(r.program.Named()), r.dir); err != nil {
		return nil, err
	}
	return r.checker.Run()
}

func (r *run) applyFixes(findings []check.Finding) (int, error) {
	result, err := fix.Apply(r.program, r.checker, findings, func(f []check.Finding) []check.Finding { return f })
	if err != nil {
		return exitFailure, err
	}
	for _, warning := range result.Warnings {
		fmt.Fprintln(r.stderr, "ctrlvet:", warning)
	}
	if r.diff {
		for _, change := range result.Changes {
			fmt.Fprint(r.stdout, change.Diff())
		}
		return exitCode(findings), output.Lines(r.stderr, result.Unmended(findings))
	}
	if err := fix.Write(result.Changes); err != nil {
		return exitFailure, err
	}
	return exitCode(result.Left), r.print(result.Left)
}

func (r *run) print(findings []check.Finding) error {
	if r.format == "json" {
		return output.JSON(r.stdout, findings)
	}
	return output.Lines(r.stdout, findings)
}

func exitCode(findings []check.Finding) int {
	if len(findings) > 0 {
		return exitFindings
	}
	return exitClean
}
