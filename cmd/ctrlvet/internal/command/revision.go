package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/baseline"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/config"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/load"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/revision"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/survey"
)

func (r *run) findRevision() (err error) {
	if r.newFromRev == "" {
		return nil
	}
	if r.revision, err = revision.Find(context.Background(), r.dir, r.newFromRev); err != nil {
		return fmt.Errorf("-new-from-rev %s: %w", r.newFromRev, err)
	}
	return nil
}

// recordRevision makes entries for what the revision had. It checks only the
// packages in which a route starts that the baseline does not excuse.
func (r *run) recordRevision(findings []check.Finding) error {
	if r.newFromRev == "" {
		return nil
	}
	modules := dirsByModule(r.fresh(findings))
	if len(modules) == 0 {
		return nil
	}
	past, err := r.checkRevision(modules)
	if err != nil {
		return fmt.Errorf("-new-from-rev %s: %w", r.newFromRev, err)
	}
	if past.failure != nil {
		r.survey.Notes = append(r.survey.Notes, fmt.Sprintf("not all of %s could be checked, so an old finding may show as new:\n%v", r.newFromRev, past.failure))
	}
	// With two entries, an old finding would excuse a new one that is like it.
	r.earlier = baseline.Of(r.known.Match(past.findings, func(baseline.Entry) bool { return true }).Fresh)
	return nil
}

// A revisionCheck holds the findings of a revision, and why they may not be all.
type revisionCheck struct {
	findings []check.Finding
	failure  error
}

// checkRevision checks a copy of the revision, and removes that even after an interrupt.
func (r *run) checkRevision(modules map[string][]string) (_ revisionCheck, err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	then, err := r.revision.Copy(ctx)
	if err != nil {
		return revisionCheck{}, cmp.Or(context.Cause(ctx), err)
	}
	defer func() { err = errors.Join(err, then.Remove(), context.Cause(ctx)) }()
	for root := range modules {
		then.Update(root, config.FileName) // today's settings hold for the revision too
	}
	// A check cannot be stopped. It only reads the copy, so it is left to end with the process.
	done := make(chan revisionCheck, 1)
	go func() {
		var all revisionCheck
		for _, root := range slices.Sorted(maps.Keys(modules)) {
			found, err := r.checkCopy(then, root, modules[root])
			all = revisionCheck{append(all.findings, found...), errors.Join(all.failure, err)}
		}
		done <- all
	}()
	select {
	case all := <-done:
		return all, nil
	case <-ctx.Done():
		return revisionCheck{}, nil
	}
}

// dirsByModule returns the directories of the findings' routes, by their modules' roots.
func dirsByModule(findings []check.Finding) map[string][]string {
	modules, seen := make(map[string][]string), make(map[string]bool)
	for _, f := range findings {
		for _, route := range f.Routes {
			if dir := filepath.Dir(route.Path); !seen[dir] {
				root := config.Root(dir)
				modules[root], seen[dir] = append(modules[root], dir), true
			}
		}
	}
	return modules
}

// checkCopy checks those of a module's directories that the revision had.
func (r *run) checkCopy(then revision.Copy, root string, dirs []string) ([]check.Finding, error) {
	options := r.survey.Options
	options.Dir, options.Patterns, options.Cache = then.Path(root), nil, nil
	if options.Dir == "" {
		return nil, fmt.Errorf("the module in %s lies outside the repository", root)
	}
	for _, dir := range dirs {
		if files, _ := fs.Glob(os.DirFS(then.Path(dir)), "*.go"); len(files) > 0 {
			options.Patterns = append(options.Patterns, load.DirPattern(root, dir))
		}
	}
	if options.Patterns == nil {
		return nil, nil
	}
	options.GoWork = goWorkInCopy(then, root, options.GoWork)
	s, err := survey.Plan(options)
	if err != nil {
		return nil, err
	}
	s.Run(r.progress.Checked)
	return s.Findings, s.Failure
}

// goWorkInCopy returns the GOWORK for a module of the copy: the copy's own
// go.work if that uses it, and otherwise none.
func goWorkInCopy(then revision.Copy, root, goWork string) string {
	if filepath.IsAbs(goWork) {
		dir, name := filepath.Split(goWork)
		if goWork = then.Path(dir); goWork != "" { // one above the repository has to be searched for
			goWork = filepath.Join(goWork, name)
		}
	}
	if w, err := config.WorkspaceOf(then.Path(root), goWork); err == nil && slices.Contains(w.Roots, then.Path(root)) {
		return w.File
	}
	return "off"
}
