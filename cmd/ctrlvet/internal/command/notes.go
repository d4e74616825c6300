package command

import (
	"path/filepath"
	"slices"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/config"
)

// noteUnread names what a user would expect the run to read, and it does not.
func (r *run) noteUnread() {
	if stray := config.Stray(r.dir); stray != "" {
		r.note("%s governs no module; it belongs beside go.mod", check.Relative(r.dir, stray))
	}
	if !slices.Equal(r.patterns, []string{"./..."}) {
		return
	}
	for _, m := range r.config {
		if dir := check.Relative(r.dir, m.Dir); dir != "." && filepath.IsLocal(dir) {
			r.note("./... leaves out the workspace's module in %s; name ./%[1]s/... to check it", dir)
		}
	}
}

func (r *run) noteIdleSettings() {
	loaded := r.program.Loaded()
	for _, m := range r.config {
		for _, note := range m.Idle(loaded) {
			r.note("%s", note)
		}
	}
}
