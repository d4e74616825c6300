package command

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/output"
)

// A reportFile is a report that -output asks for, besides the one on standard output.
type reportFile struct {
	format output.Format
	name   string
}

// addOutput reads the value of an -output flag.
func (o *options) addOutput(value string) error {
	format, name, _ := strings.Cut(value, "=")
	if name == "" {
		return errors.New("it needs FORMAT=FILE, as in sarif=ctrlvet.sarif")
	}
	file := reportFile{name: name}
	err := file.format.Set(format)
	o.outputs = append(o.outputs, file)
	return err
}

// emptyOutputs does as a shell's redirection would, so that no earlier report outlives a run that is killed.
func (r *run) emptyOutputs() {
	for _, file := range r.outputs {
		_ = os.Truncate(r.path(file.name), 0) // save reports a file that cannot be written
	}
}

// removeUnsaved leaves no file where there is no report. A link or a device is not ours to remove.
func (r *run) removeUnsaved() {
	for _, file := range r.outputs {
		if info, err := os.Lstat(r.path(file.name)); err == nil && info.Mode().IsRegular() && !slices.Contains(r.saved, file.name) {
			_ = os.Remove(r.path(file.name)) // the run has failed already
		}
	}
}

// print writes the findings to w in the chosen format, and to each -output file.
func (r *run) print(w io.Writer, findings []check.Finding, excused int) error {
	report := output.Report{Findings: findings, Excused: excused, Version: r.version, Incomplete: r.survey.Failure != nil}
	err := r.show(w, report)
	for _, file := range r.outputs {
		err = errors.Join(err, r.save(file, report))
	}
	return err
}

func (r *run) show(w io.Writer, report output.Report) error {
	if terminal := output.TerminalOf(w); terminal != nil && r.format.String() == output.Text.String() {
		return terminal.Print(report)
	}
	err := r.format.Write(w, report)
	if n := check.CountFixes(report.Findings, check.NeedsUnsafe); n > 0 {
		r.note("-unsafe-fixes would offer %s", output.Count(n, "more fix", "more fixes"))
	}
	return err
}

func (r *run) save(file reportFile, report output.Report) error {
	var text bytes.Buffer
	err := file.format.Write(&text, report)
	if err == nil {
		err = os.WriteFile(r.path(file.name), text.Bytes(), 0o666)
	}
	if err != nil {
		return fmt.Errorf("-output %s: %w", file.format, err)
	}
	r.saved = append(r.saved, file.name)
	return nil
}
