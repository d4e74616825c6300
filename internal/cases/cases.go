// Package cases lists the rules' fixtures, for the tests of the rules and of
// the drivers alike.
//
// A rule's fixtures are the packages below testdata/<rule>. A directory there
// that holds a settings.yaml is checked with those settings, and the others
// with the defaults. A `// want "regexp"` comment marks each finding.
package cases

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A Set is packages that are checked together.
type Set struct {
	// Name is "default", or the directory that has settings of its own.
	Name string
	// Dirs are relative to the testdata module, with slashes.
	Dirs []string
	// Settings is the text of a settings file.
	Settings []byte
}

// Patterns name the set's packages for the go command.
func (s Set) Patterns() []string {
	var patterns []string
	for _, dir := range s.Dirs {
		patterns = append(patterns, "./"+dir)
	}
	return patterns
}

// List returns the sets of a rule's fixtures in the testdata module.
func List(testdata, rule string) ([]Set, error) {
	root, sets := os.DirFS(testdata), []Set{{Name: "default"}}
	visit := func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		switch settings, err := fs.ReadFile(root, path.Join(dir, "settings.yaml")); {
		case err == nil:
			sets = append(sets, Set{Name: dir, Settings: settings})
		case !errors.Is(err, fs.ErrNotExist):
			return err
		}
		files, err := goFiles(filepath.Join(testdata, dir))
		if len(files) > 0 {
			set := &sets[innermost(sets, dir)]
			set.Dirs = append(set.Dirs, dir)
		}
		return err
	}
	err := fs.WalkDir(root, rule, visit)
	return sets, err
}

func innermost(sets []Set, dir string) int {
	for i, s := range slices.Backward(sets) {
		if strings.HasPrefix(dir+"/", s.Name+"/") {
			return i
		}
	}
	return 0
}

func goFiles(dir string) ([]string, error) { return fs.Glob(os.DirFS(dir), "*.go") }
