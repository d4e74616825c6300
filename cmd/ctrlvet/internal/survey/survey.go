// Package survey checks all that a run is asked to, in however many modules,
// and accounts for what it could not check. The command and the language
// server both get their findings here.
package survey

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/cache"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/config"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/load"
)

// Options say what to check.
type Options struct {
	// Dir is the working directory, and is absolute.
	Dir string
	// Patterns are the go command's. Without any, every module at or below Dir is checked.
	Patterns []string
	Tags     string
	Tests    bool
	// GoWork is the value of GOWORK.
	GoWork string
	// Overrides are laid over the settings of every module.
	Overrides *config.Flags
	// Cache may be nil.
	Cache *cache.Store
}

// A Survey is one check of the user's code.
type Survey struct {
	Options
	// Home holds the settings of the working directory.
	Home config.Module

	// The remaining fields are set by Run.

	// Checkers can check the code again after an edit.
	Checkers check.Group
	Findings []check.Finding
	// Notes name what was left out, or had no effect, without the user asking.
	Notes []string
	// Failure, if set, says why the findings are not all there are.
	Failure error

	walk     walk
	parts    []*part
	failures []error
	// failedDirs are those of the modules that could not be checked at all.
	failedDirs []string
	// roots returns the directory of every module that a baseline may have entries of.
	roots func() map[string][]string
}

// A part is what one call of the go command can list: a module, or those of a workspace.
type part struct {
	config   config.Config
	dir      string
	goWork   string
	patterns []string
	// folders are those that the patterns' wildcards cover.
	folders []load.Folder

	// These stay nil if the part cannot be listed.
	program *load.Program
	checker *check.Checker
}

// Plan reads the settings, so that a mistake in them shows at once.
func Plan(options Options) (*Survey, error) {
	home, err := config.Load(options.Dir, options.GoWork)
	if err != nil {
		return nil, err
	}
	options.Overrides.Override(home)
	s := &Survey{Options: options, Home: home[0], roots: moduleRoots(home)}
	if options.Patterns == nil {
		s.planModules()
	} else {
		s.planPatterns(home)
	}
	return s, nil
}

// Run checks one part after the other, so that only one's types are in memory.
// Progress may be nil.
func (s *Survey) Run(progress func(done, total int)) {
	for _, p := range s.parts {
		if err := s.check(p, progress); err != nil {
			s.fail(p.dir, err)
		}
	}
	s.Cache.Trim()
	s.Findings = s.Checkers.Findings()
	s.noteUnreadSettings()
	s.accountForFiles()
	s.notePassedOver()
	s.noteIdleTags()
	s.noteIdleSettings()
	if s.Failure = load.JoinErrors(append(s.failures, s.incomplete()...)...); s.Failure == nil && !s.CheckedAny() {
		s.Failure = s.whyNothing()
	}
}

func (s *Survey) check(p *part, progress func(done, total int)) error {
	options := load.Options{
		Dir: p.dir, Env: []string{"GOWORK=" + p.goWork}, Base: s.Dir, Patterns: p.patterns, MayBeEmpty: s.Patterns == nil, Tags: s.Tags, Tests: s.Tests,
		Modules: p.config.Dependencies(), Wanted: p.wants, Cache: s.Cache, Trees: slices.Sorted(maps.Values(p.config.Replaced())),
	}
	for _, m := range p.config {
		options.Trees = append(options.Trees, m.Dir)
	}
	program, err := load.List(options)
	if err != nil {
		return err
	}
	rules, err := p.config.Activate(program.Named())
	if err != nil {
		return err
	}
	checker, err := check.New(program, rules, s.Dir)
	if err != nil {
		return err
	}
	checker.Progress = progress
	checker.UseCache(s.Cache, p.config.Digest())
	p.program, p.checker, s.Checkers = program, checker, append(s.Checkers, checker)
	s.failures = append(s.failures, checker.Check()...)
	return nil
}

func (p *part) wants(pkg *load.Package, file string) bool { return p.moduleOf(pkg).Wants(file) }

func (p *part) moduleOf(pkg *load.Package) config.Module {
	if pkg.Module == nil {
		return p.config[0]
	}
	return p.config.Of(pkg.Module.Path)
}

// fail records that the module in dir cannot be checked.
func (s *Survey) fail(dir string, err error) {
	if dir != s.Dir {
		err = fmt.Errorf("the module in %s was not checked: %w", s.short(dir), err)
	}
	s.failures, s.failedDirs = append(s.failures, err), append(s.failedDirs, dir)
}

// CheckedAny reports whether a rule has looked at any file in which it could report.
func (s *Survey) CheckedAny() bool {
	for _, p := range s.listed() {
		for _, o := range p.checker.Outcomes() {
			reportable := func(file string) bool { return p.program.Wants(o.Root, []string{file}) && !load.IsGenerated(file) }
			if o.Extent != check.Unchecked && slices.ContainsFunc(o.Root.Files, reportable) {
				return true
			}
		}
	}
	return false
}

func (s *Survey) listed() []*part {
	return slices.DeleteFunc(slices.Clone(s.parts), func(p *part) bool { return p.checker == nil })
}

func (s *Survey) whyNothing() error {
	if _, err := (config.Config{s.Home}).Activate(nil); errors.Is(err, analyzers.ErrAllOff) {
		return err
	}
	return errors.New("nothing was checked: there are no Go files other than generated ones, or the settings, build constraints or -test=false leave them all out")
}

// incomplete names the packages that the failures have cost.
func (s *Survey) incomplete() (errs []error) {
	const testsOf = "the tests of "
	names := make(map[check.Extent][]string)
	for _, p := range s.listed() {
		for _, o := range p.checker.Outcomes() {
			name := cmp.Or(s.short(o.Root.Dir), o.Root.Path) // one that was not found has no directory
			if o.OnlyTests() {
				name = testsOf + name
			}
			names[o.Extent] = append(names[o.Extent], name)
		}
	}
	for status, list := range names { // a broken package takes its tests with it
		names[status] = slices.DeleteFunc(slices.Clone(list), func(name string) bool {
			dir, ok := strings.CutPrefix(name, testsOf)
			return ok && slices.Contains(list, dir)
		})
	}
	if dirs := names[check.Unchecked]; dirs != nil {
		errs = append(errs, errors.New("not checked: "+some(dirs)))
	}
	if dirs := names[check.Partial]; dirs != nil {
		errs = append(errs, errors.New("checked without knowing what a broken import does: "+some(dirs)))
	}
	return errs
}

func (s *Survey) short(path string) string { return check.Relative(s.Dir, path) }
