package command

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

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
	if r.revision, err = revision.Find(r.dir, r.newFromRev); err != nil {
		return fmt.Errorf("-new-from-rev %s: %w", r.newFromRev, err)
	}
	return nil
}

// recordRevision makes entries for what the revision had. It checks only the
// packages in which a route starts that the baseline does not excuse.
func (r *run) recordRevision(findings []check.Finding) (err error) {
	if r.newFromRev == "" {
		return nil
	}
	modules := dirsByModule(r.fresh(findings))
	if len(modules) == 0 {
		return nil
	}
	then, err := r.revision.Copy()
	if err != nil {
		return fmt.Errorf("-new-from-rev %s: %w", r.newFromRev, err)
	}
	defer func() { err = errors.Join(err, then.Remove()) }()
	var had []check.Finding
	for _, root := range slices.Sorted(maps.Keys(modules)) {
		found, err := r.checkCopy(then, root, modules[root])
		if had = append(had, found...); err != nil {
			r.survey.Notes = append(r.survey.Notes, fmt.Sprintf("not all of %s could be checked, so an old finding may show as new:\n%v", r.newFromRev, err))
		}
	}
	// With two entries, an old finding would excuse a new one that is like it.
	r.earlier = baseline.Of(r.known.Match(had, func(baseline.Entry) bool { return true }).Fresh)
	return nil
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

// checkCopy checks those of a module's directories that the revision had, with today's settings.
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
	then.Update(root, config.FileName)
	s, err := survey.Plan(options)
	if err != nil {
		return nil, err
	}
	s.Run(r.progress.Checked)
	return s.Findings, s.Failure
}
