// Package config finds the settings files that govern a directory, and lays the flags over them.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/cache"
)

// FileName is the name of the settings file at a module's root.
const FileName = ".ctrlvet.yaml"

// A Module is one of the user's own modules.
type Module struct {
	Dir      string
	Settings *analyzers.Settings
	// Text is the content of its settings file, if it has one.
	Text []byte
	// GoMod is the content of its go.mod.
	GoMod []byte
	// Replaced holds the directory of each module that is replaced by one.
	Replaced map[string]string
	// File is the settings file, as seen from the working directory.
	File string
}

// A Config holds the modules of a workspace, or the only one. The first is the
// module of the working directory. Outside any module, that directory stands in.
type Config []Module

// Load reads the settings that are in force for a run in dir, which is absolute.
func Load(dir, goWork string) (Config, error) {
	w, err := WorkspaceOf(dir, goWork)
	if err != nil {
		return nil, err
	}
	return w.Load(dir, Root(dir))
}

// Root returns the root of the module that holds dir, or dir if there is none.
func Root(dir string) string {
	if goMod := findUp(dir, "go.mod"); goMod != "" {
		return filepath.Dir(goMod)
	}
	return dir
}

// ReadModule reads the module at root. Messages name files as seen from base.
func ReadModule(base, root string) (Module, error) {
	name := filepath.Join(root, FileName)
	text, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		err = checkAbsent(root)
	}
	if err != nil {
		return Module{}, err
	}
	if short, err := filepath.Rel(base, name); err == nil {
		name = short
	}
	s, err := analyzers.ParseSettings(name, text)
	if err != nil {
		return Module{}, err
	}
	m := Module{Dir: root, Settings: s, Text: text, File: name, Replaced: make(map[string]string)}
	m.GoMod, _ = os.ReadFile(filepath.Join(root, "go.mod")) // the go command reports trouble with it
	s.Module = modfile.ModulePath(m.GoMod)
	if parsed, err := modfile.Parse("go.mod", m.GoMod, nil); err == nil {
		addReplaced(m.Replaced, root, parsed.Replace)
	}
	return m, nil
}

// Dependencies returns the modules that the settings name to be analysed.
func (c Config) Dependencies() []string {
	var paths []string
	for _, m := range c {
		paths = append(paths, m.Settings.Modules...)
	}
	return paths
}

// Replaced returns the directory of each module that is replaced by one.
func (c Config) Replaced() map[string]string {
	all := make(map[string]string)
	for _, m := range c {
		maps.Copy(all, m.Replaced)
	}
	return all
}

// Of returns the main module with that path, or else the first.
func (c Config) Of(modulePath string) Module {
	return c[max(0, slices.IndexFunc(c, func(m Module) bool { return m.Settings.Module == modulePath }))]
}

// Wants reports whether any rule may report in the file.
func (m Module) Wants(file string) bool {
	return slices.ContainsFunc(analyzers.Rules(), func(rule *analysis.Analyzer) bool {
		return m.Settings.Enabled(rule.Name) && !m.Settings.Excludes(rule.Name, file)
	})
}

// CheckExclusions is [analyzers.Settings.CheckExclusions] for all the modules: one must have a file left.
func (c Config) CheckExclusions() (err error) {
	for _, m := range c {
		if m.GoMod == nil { // the root of a workspace
			continue
		}
		if err = m.Settings.CheckExclusions(m.Dir); err == nil {
			break
		}
	}
	return err
}

// Activate returns the analyzers to run, or [analyzers.ErrAllOff].
// The named packages are analysed even if they are not the user's own.
func (c Config) Activate(named map[string]bool) ([]*analysis.Analyzer, error) {
	var all []*analyzers.Settings
	for _, m := range c {
		s := *m.Settings
		s.Packages = named
		all = append(all, &s)
	}
	return analyzers.Configure(all[0], all[1:]...)
}

// Digest covers all in the modules that can change a package's findings.
func (c Config) Digest() cache.Digest {
	var texts []string
	for _, m := range c {
		texts = append(texts, m.Dir, string(m.GoMod), fmt.Sprintf("%#v", *m.Settings))
	}
	return cache.DigestOf(texts...)
}

// Baseline returns the absolute name of the baseline that the settings name, or "".
func (m Module) Baseline() string {
	if m.Settings.Baseline == "" {
		return ""
	}
	return resolve(m.Dir, filepath.FromSlash(m.Settings.Baseline))
}

// OnlyBaseline reports whether the settings file names a baseline and says nothing else.
func (m Module) OnlyBaseline() bool {
	written, err := analyzers.ParseSettings(m.File, m.Text) // without the flags
	return err == nil && written.Baseline != "" && reflect.DeepEqual(written, &analyzers.Settings{Baseline: written.Baseline})
}
