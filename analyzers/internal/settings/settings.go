// Package settings holds the user's choices and hands them to the analyzers.
package settings

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/tools/go/analysis"
)

// Settings are the choices that change what the rules report.
// Functions are named as by [go/types.Func.FullName].
type Settings struct {
	// Rules turns rules on and off. One that is not listed is on.
	Rules   map[string]bool
	Exclude []Exclusion

	UnsafeFixes bool
	// Strict holds the rules that also report their weaker forms.
	Strict map[string]bool

	BlockingCalls       []string
	HandlerConstructors []string
	RetryWrappers       []string

	// Modules are the dependencies to analyse like the user's own code.
	Modules []string

	// Baseline names the command's baseline file, relative to the settings file.
	Baseline string

	// The remaining fields are the driver's to set.

	// Module is the path of the module that these settings belong to.
	Module string
	// Packages holds the packages that the user asked for by name.
	Packages map[string]bool
	// Golangci says that the driver is golangci-lint. That drops findings under
	// //nolint itself, and puts every edit of a fix in the file of its finding.
	Golangci bool
}

// StrictRules are the rules that have a strict setting.
var StrictRules = []string{"heavyhandler", "datapanic", "optionalfield", "noopwrite", "requeue"}

// An Exclusion silences the files that match Path, and all that lies below a
// directory that matches it.
type Exclusion struct {
	// Path is a pattern relative to the module's root.
	Path string
	// Rules is empty if every rule is meant.
	Rules []string
}

// Covers reports whether the pass is over code that ctrlvet reads, as opposed
// to a library that it knows only by table.
func (s *Settings) Covers(pass *analysis.Pass) bool {
	// Files that are named to a driver form a package that is of no module.
	if path := pass.Pkg.Path(); s.Packages[path] || strings.TrimSuffix(path, "_test") == "command-line-arguments" {
		return true
	}
	m := pass.Module
	// A module without a version is a main one, or a directory that replaces one.
	return m != nil && m.Path != "" && (cmp.Or(m.Replace, m).Version == "" || slices.Contains(s.Modules, m.Path))
}

// Enabled reports whether the rule is on.
func (s *Settings) Enabled(rule string) bool {
	on, listed := s.Rules[rule]
	return on || !listed
}

// Excludes reports whether the rule is silenced in the file, whose name is absolute.
func (s *Settings) Excludes(rule, file string) bool {
	if len(s.Exclude) == 0 {
		return false
	}
	name := inModule(file)
	return slices.ContainsFunc(s.Exclude, func(e Exclusion) bool {
		return (len(e.Rules) == 0 || slices.Contains(e.Rules, rule)) && e.matches(name)
	})
}

// CheckExclusions fails if no Go file is left of the module around dir. It is for
// the drivers that do not say what they check, and would let such a run pass.
func (s *Settings) CheckExclusions(dir string) error {
	root := moduleRoot(dir)
	if len(s.Exclude) == 0 || root == "" {
		return nil
	}
	left := false
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, _ error) error {
		switch { // the driver reports what it cannot read
		case entry == nil:
		case entry.IsDir() && name != root && (passedOver.MatchString(entry.Name()) || moduleRoot(name) != root):
			return filepath.SkipDir
		case filepath.Ext(name) == ".go" && !s.Excludes("", name):
			left = true
			return filepath.SkipAll
		}
		return nil
	})
	if left || err != nil {
		return err
	}
	return fmt.Errorf("the settings exclude every Go file of the module in %s, so nothing was checked", root)
}

// passedOver matches the directories that the go command's wildcards do not enter.
var passedOver = regexp.MustCompile(`^[._]|^testdata$|^vendor$`)

func (e Exclusion) matches(name string) bool {
	for ; name != "." && name != "/"; name = path.Dir(name) {
		if doublestar.MatchUnvalidated(e.Path, name) {
			return true
		}
	}
	return false
}

// inModule returns the file's name relative to the nearest go.mod.
// Not every driver tells a pass where its module lies.
func inModule(file string) string {
	root := cmp.Or(moduleRoot(filepath.Dir(file)), filepath.VolumeName(file))
	return filepath.ToSlash(file[len(root)+1:])
}

// moduleRoot returns the nearest directory with a go.mod, from dir upwards, or "".
func moduleRoot(dir string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return ""
}
