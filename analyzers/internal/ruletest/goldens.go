package ruletest

import (
	"bytes"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
)

var update = flag.Bool("update", false, "write the golden files")

// applyFixes adds the findings' fixes to the files, and reports whether there were any.
func applyFixes(t require.TestingT, fixed files, found findings) bool {
	edits := map[string][]edit.Splice{}
	for _, f := range found {
		for name, splices := range f.fix {
			edits[name] = append(edits[name], splices...)
		}
	}
	for name, splices := range edits {
		src, err := os.ReadFile(name)
		require.NoError(t, err)
		if fixed[name] != nil {
			src = fixed[name]
		}
		fixed[name], err = edit.Apply(src, splices)
		require.NoError(t, err, name)
	}
	return len(edits) > 0
}

func checkGoldens(t require.TestingT, dir string, pkgs []*packages.Package, safe, unsafe, reasons files) {
	for _, pkg := range pkgs {
		for _, name := range pkg.GoFiles {
			if !slices.Contains(strings.Split(filepath.ToSlash(strings.TrimPrefix(name, dir)), "/"), "fix") {
				continue
			}
			checkGolden(t, name+".golden", safe[name])
			checkGolden(t, name+".reasons", reasons[name])
			more := unsafe[name]
			if bytes.Equal(more, safe[name]) {
				more = nil
			}
			checkGolden(t, name+".unsafe.golden", more)
		}
	}
}

// checkGolden compares a golden with got; nil means that there must be no such file.
func checkGolden(t require.TestingT, name string, got []byte) {
	want, err := os.ReadFile(name)
	if !errors.Is(err, fs.ErrNotExist) {
		require.NoError(t, err)
	}
	switch {
	case bytes.Equal(want, got):
	case !*update:
		assert.Equal(t, string(want), string(got), "%s is out of date; if the change is right, run the test with -update", name)
	case got == nil:
		require.NoError(t, os.Remove(name))
	default:
		require.NoError(t, os.WriteFile(name, got, 0o644))
	}
}
