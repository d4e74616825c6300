package survey

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/config"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/load"
)

// A walk records where the run's wildcards start, and the folders that they lead to.
type walk struct{ starts, entered []string }

// passedOver reports whether dir lies below a wildcard that does not lead to it.
func (w *walk) passedOver(dir string) bool {
	return slices.ContainsFunc(w.starts, func(start string) bool { return load.Within(start, dir) }) && !slices.Contains(w.entered, dir)
}

// An area is the folders of one module that lie at or below some directory.
type area struct {
	// root is the module's. dir is root too, unless that lies further up.
	root, dir string
	folders   []load.Folder
}

// areasBelow divides the folders at and below dir among their modules. The
// first area is that of dir itself, even if it is of no module or has no folders.
func (w *walk) areasBelow(dir string) []*area {
	w.starts = append(w.starts, dir)
	areas := []*area{{root: config.Root(dir), dir: dir}}
	open := slices.Clone(areas)
	for _, f := range load.Folders(dir) {
		w.entered = append(w.entered, f.Dir)
		for !load.Within(open[len(open)-1].dir, f.Dir) {
			open = open[:len(open)-1]
		}
		if f.IsModule() && f.Dir != dir {
			nested := &area{root: f.Dir, dir: f.Dir}
			areas, open = append(areas, nested), append(open, nested)
		}
		if a := open[len(open)-1]; f.GoFiles() != nil {
			a.folders = append(a.folders, f)
		}
	}
	return areas
}

func (a *area) isModule() bool {
	_, err := os.Stat(filepath.Join(a.root, "go.mod"))
	return err == nil
}
