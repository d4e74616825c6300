package command

import (
	"errors"
	"io/fs"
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

// fresh returns the findings that are neither in the baseline nor in the revision.
func (r *run) fresh(findings []check.Finding) []check.Finding {
	return r.match(slices.Concat(r.known.Baseline, r.earlier), findings).Fresh
}

func (r *run) listStale(findings []check.Finding) {
	m := r.match(r.known.Baseline, findings)
	if r.known.HasVersion1(m.Fresh) {
		r.note("the baseline is of version 1, which has only one of several causes in a function; if the findings there are old, run -update-baseline")
	}
	if len(m.Stale) == 0 || r.survey.Failure != nil { // broken code may hide their findings
		return
	}
	r.note("%s; drop stale entries with -prune-baseline:", output.Count(len(m.Stale), "baseline entry no longer matches", "baseline entries no longer match"))
	for _, e := range m.Stale {
		r.note("  %s", printable.Line(e.String()))
	}
}

// writeBaseline drops the stale entries and, for an update, adds the new findings.
func (r *run) writeBaseline(findings []check.Finding) error {
	m := r.match(r.known.Baseline, findings)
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

func (r *run) match(b baseline.Baseline, findings []check.Finding) baseline.Match {
	looked := r.survey.Looked()
	return b.Match(findings, func(e baseline.Entry) bool { return looked(e.Package, e.File, e.Rule) })
}
