package command

import (
	"errors"
	"io"
	"os"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/cache"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/lsp"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/survey"
)

// serve runs the language server, which checks as the command would with the same flags.
func serve(o *options, stdout io.Writer, version string) error {
	if len(o.patterns) > 1 || o.fix || o.updateBaseline || o.pruneBaseline || o.outputs != nil || o.newFromRev != "" {
		return errors.New("lsp takes no packages, and none of -fix, -output, -new-from-rev, -update-baseline and -prune-baseline")
	}
	store := cache.Open() // once: the binary may be replaced while it runs
	return lsp.Serve(os.Stdin, stdout, o.dir, version, func(dir string) (*survey.Survey, []check.Finding, error) {
		inFolder := *o
		inFolder.dir, inFolder.patterns = dir, nil
		r := &run{options: &inFolder, cache: store}
		if err := r.prepare(); err != nil {
			return nil, nil, err
		}
		r.survey.Run(nil)
		return r.survey, r.fresh(r.survey.Findings), nil
	})
}
