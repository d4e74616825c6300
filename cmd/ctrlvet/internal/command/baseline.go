package command

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/baseline"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/output"
	"github.com/ctrlvet/ctrlvet/internal/printable"
)

// readBaseline reads it even for an update, which keeps the entries of other packages.
func (r *run) readBaseline() (err error) {
	if r.baseline == "" {
		return nil
	}
	r.known, err = baseline.Read(r.path(r.baseline), r.baseline)
	if r.updateBaseline && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// fresh returns the findings that the baseline does not excuse.
func (r *run) fresh(findings []check.Finding) []check.Finding {
	return r.known.Match(findings, r.looked()).Fresh
}

func (r *run) listStale(findings []check.Finding) {
	m := r.known.Match(findings, r.looked())
	if r.known.HasVersion1(m.Fresh) {
		r.note("the baseline is of version 1, which has only one of several causes in a function; if the findings there are old, run -update-baseline")
	}
	if len(m.Stale) == 0 {
		return
	}
	r.note("%s; drop stale entries with -prune-baseline:", output.Count(len(m.Stale), "baseline entry no longer matches", "baseline entries no longer match"))
	for _, e := range m.Stale {
		r.note("  %s", printable.Line(e.String()))
	}
}

// writeBaseline drops the stale entries and, for an update, adds the new findings.
func (r *run) writeBaseline(findings []check.Finding) error {
	m := r.known.Match(findings, r.looked())
	var added baseline.Baseline
	if r.updateBaseline {
		added = baseline.Of(m.Fresh)
	}
	entries := slices.Concat(m.Unseen, m.Kept, added)
	if err := r.known.Replace(entries); err != nil {
		return err
	}
	r.note("wrote %s to %s (%d added, %d dropped)", output.Count(len(entries), "entry", "entries"), r.baseline, len(added), len(m.Stale))
	return nil
}

// looked returns a function that tells whether this run would have met an
// entry's finding: its rule is on, and its file was analysed or is gone.
func (r *run) looked() func(baseline.Entry) bool {
	dirs, analysed := make(map[string]string), make(map[string]bool)
	for _, root := range r.program.Roots {
		dirs[root.Subject] = root.Dir
		for _, file := range root.Files {
			analysed[file] = r.program.Asked(file)
		}
	}
	return func(e baseline.Entry) bool {
		module, dir := r.config.Locate(e.Package)
		if !module.Settings.Enabled(e.Rule) {
			return false
		}
		if dirs[e.Package] == "" {
			return dir != "" && !holdsGoFiles(dir) // the package was deleted
		}
		file := filepath.Join(dirs[e.Package], e.File)
		_, err := os.Stat(file)
		return analysed[file] || errors.Is(err, fs.ErrNotExist)
	}
}

func holdsGoFiles(dir string) bool {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return filepath.Ext(e.Name()) == ".go" })
}
