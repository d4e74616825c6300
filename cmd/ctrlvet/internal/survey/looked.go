package survey

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/config"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/load"
)

// Looked returns a function that tells whether the run would have met a finding
// of a rule in a package's file: the rule is on, and the file was analysed, is
// excluded, or is gone.
func (s *Survey) Looked() func(importPath, file, rule string) bool {
	type place struct {
		dir    string
		module config.Module
	}
	places, analysed := make(map[string][]place), make(map[string]bool) // two modules may have one path
	for _, p := range s.listed() {
		pkgs := slices.Clone(p.program.Unwanted)
		for _, o := range p.checker.Outcomes() {
			if o.Extent != check.Unchecked {
				pkgs = append(pkgs, o.Root)
			}
		}
		for _, pkg := range pkgs {
			places[pkg.Subject] = append(places[pkg.Subject], place{pkg.Dir, p.moduleOf(pkg)})
			for _, file := range pkg.Files {
				analysed[file] = p.program.Asked(file)
			}
		}
	}
	return func(importPath, file, rule string) bool {
		if places[importPath] == nil {
			return s.Home.Settings.Enabled(rule) && s.deleted(importPath)
		}
		return slices.ContainsFunc(places[importPath], func(at place) bool {
			name := filepath.Join(at.dir, file)
			return at.module.Settings.Enabled(rule) && (analysed[name] || isGone(name))
		})
	}
}

// Extents returns a function that tells how far a file was checked. One that
// there was no call to check counts as complete.
func (s *Survey) Extents() func(file string) check.Extent {
	extents := make(map[string]check.Extent)
	for _, p := range s.listed() {
		for _, o := range p.checker.Outcomes() {
			for _, file := range o.Root.Files {
				extents[file] = max(extents[file], o.Extent)
			}
		}
	}
	return func(file string) check.Extent {
		if extent, known := extents[file]; known {
			return extent
		}
		if slices.ContainsFunc(s.failedDirs, func(dir string) bool { return load.Within(dir, file) }) {
			return check.Unchecked
		}
		return check.Complete
	}
}

// deleted reports whether the package would belong to one of the user's modules, and none has it.
func (s *Survey) deleted(importPath string) bool {
	owned := false
	for module, roots := range s.roots() {
		below, ok := strings.CutPrefix(importPath+"/", module+"/")
		if ok && slices.ContainsFunc(roots, func(root string) bool { return holdsGoFiles(filepath.Join(root, below)) }) {
			return false
		}
		owned = owned || ok
	}
	return owned
}

// moduleRoots finds, when first asked, the modules at and below those of c, by path.
func moduleRoots(c config.Config) func() map[string][]string {
	return sync.OnceValue(func() map[string][]string {
		roots := make(map[string][]string)
		for _, m := range c {
			for _, f := range slices.DeleteFunc(load.Folders(m.Dir), func(f load.Folder) bool { return !f.IsModule() }) {
				goMod, _ := os.ReadFile(filepath.Join(f.Dir, "go.mod")) // then it owns no package
				path := modfile.ModulePath(goMod)
				roots[path] = append(roots[path], f.Dir)
			}
		}
		return roots
	})
}

func isGone(name string) bool {
	_, err := os.Stat(name)
	return errors.Is(err, fs.ErrNotExist)
}

func holdsGoFiles(dir string) bool {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return filepath.Ext(e.Name()) == ".go" })
}
