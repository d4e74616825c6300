// Package config finds the settings files that govern a directory, and lays the flags over them.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers"
)

// FileName is the name of the settings file at a module's root.
const FileName = ".ctrlvet.yaml"

// A Module is one of the user's own modules.
type Module struct {
	Dir      string
	Settings *analyzers.Settings
	// Text is the content of its settings file, if it has one.
	Text []byte

	file  string   // the settings file, as seen from the working directory
	goMod []string // the words of go.mod
}

// A Config holds the modules of a workspace, or the only one. The first is the
// module of the working directory. Outside any module, that directory stands in.
type Config []Module

// Load reads the settings that are in force for a run in dir, which is absolute.
func Load(dir string) (Config, error) {
	roots, err := moduleRoots(dir)
	if err != nil {
		return nil, err
	}
	var c Config
	for _, root := range roots {
		m, err := readModule(dir, root)
		if err != nil {
			return nil, err
		}
		c = append(c, m)
	}
	return c, nil
}

func readModule(dir, root string) (Module, error) {
	name := filepath.Join(root, FileName)
	text, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		err = checkAbsent(root)
	}
	if err != nil {
		return Module{}, err
	}
	if short, err := filepath.Rel(dir, name); err == nil {
		name = short
	}
	s, err := analyzers.ParseSettings(name, text)
	if err != nil {
		return Module{}, err
	}
	goMod, _ := os.ReadFile(filepath.Join(root, "go.mod")) // the go command reports trouble with it
	s.Module = modfile.ModulePath(goMod)
	return Module{Dir: root, Settings: s, Text: text, file: name, goMod: strings.Fields(string(goMod))}, nil
}

// checkAbsent keeps settings that were meant to be there from being silently unread.
func checkAbsent(root string) error {
	name := filepath.Join(root, FileName)
	if target, err := os.Readlink(name); err == nil {
		return fmt.Errorf("%s is a link to %s, which does not exist", name, target)
	}
	name = filepath.Join(root, ".ctrlvet.yml")
	if _, err := os.Stat(name); err == nil {
		return fmt.Errorf("%s is not read; rename it to %s", name, FileName)
	}
	return nil
}

// Stray returns the nearest settings file in or above dir if it is not beside
// a go.mod, and so governs no module.
func Stray(dir string) string {
	name := findUp(dir, FileName)
	if _, err := os.Stat(filepath.Join(filepath.Dir(name), "go.mod")); err == nil {
		return ""
	}
	return name
}

// moduleRoots finds the main modules as the go command does. Asking it would
// cost a process for every package under go vet.
func moduleRoots(dir string) ([]string, error) {
	home := dir
	if goMod := findUp(dir, "go.mod"); goMod != "" {
		home = filepath.Dir(goMod)
	}
	roots := []string{home}
	goWork := os.Getenv("GOWORK")
	if goWork == "" || goWork == "auto" {
		goWork = findUp(dir, "go.work")
	}
	if goWork == "" || goWork == "off" {
		return roots, nil
	}
	text, err := os.ReadFile(goWork)
	if err != nil {
		return nil, err
	}
	work, err := modfile.ParseWork(goWork, text, nil)
	if err != nil {
		return nil, err
	}
	for _, use := range work.Use {
		root := filepath.Clean(use.Path)
		if !filepath.IsAbs(root) {
			root = filepath.Join(filepath.Dir(goWork), root)
		}
		if root != home {
			roots = append(roots, root)
		}
	}
	return roots, nil
}

func findUp(dir, name string) string {
	for {
		file := filepath.Join(dir, name)
		if info, err := os.Stat(file); err == nil && !info.IsDir() {
			return file
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}

// Dependencies returns the modules that the settings name to be analysed.
func (c Config) Dependencies() []string {
	var paths []string
	for _, m := range c {
		paths = append(paths, m.Settings.Modules...)
	}
	return paths
}

// Locate returns the main module that a package belongs to, and the package's
// directory. For any other package it returns the first module and no directory.
func (c Config) Locate(importPath string) (owner Module, dir string) {
	owner = c[0]
	for _, m := range c {
		below, ok := strings.CutPrefix(importPath+"/", m.Settings.Module+"/")
		if ok && (dir == "" || len(m.Settings.Module) > len(owner.Settings.Module)) {
			owner, dir = m, filepath.Join(m.Dir, below)
		}
	}
	return owner, dir
}

// Activate puts the settings in force and returns the analyzers to run.
// The named packages are analysed even if they are not the user's own.
func (c Config) Activate(named map[string]bool) []*analysis.Analyzer {
	var all []*analyzers.Settings
	for _, m := range c {
		m.Settings.Packages = named
		all = append(all, m.Settings)
	}
	return analyzers.Configure(all[0], all[1:]...)
}
