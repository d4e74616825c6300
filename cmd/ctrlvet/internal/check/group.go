package check

import (
	"maps"
	"path/filepath"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/load"
)

// A Group treats the programs of several checkers, each of which has checked
// its own, as one body of code.
type Group []*Checker

// Findings returns those of the latest check, sorted.
func (g Group) Findings() []Finding {
	var all []Finding
	packages, checked, brokenTests := make(map[string]string), make(map[string]bool), make(map[string]bool)
	for _, c := range g {
		for _, o := range c.outcomes {
			if o.Extent == Unchecked {
				brokenTests[o.Root.Dir] = brokenTests[o.Root.Dir] || o.Root.Plain != nil
				continue
			}
			all = append(all, o.findings...)
			for _, file := range o.Root.Files {
				if checked[file] = true; c.program.Asked(file) {
					packages[file] = o.Root.Subject
				}
			}
		}
	}
	all = Join(all, packages)
	others := newLeftOut(checked)
	for i, f := range all {
		if f.Fix == nil {
			continue
		}
		for _, p := range f.Fix.Patches {
			if brokenTests[filepath.Dir(p.Path)] {
				all[i].Fix, all[i].NoFix = nil, "the package's tests do not load, so a fix might break them unseen; repair them first"
			} else if why := others.harm(p); why != "" {
				all[i].Fix, all[i].NoFix = nil, why
			}
		}
	}
	return all
}

// Edit replaces the text of files, in memory.
func (g Group) Edit(texts map[string][]byte) error {
	for _, c := range g {
		if err := c.program.Edit(texts); err != nil {
			return err
		}
	}
	return nil
}

// Unavailable is [load.Program.Unavailable] for all the programs.
func (g Group) Unavailable() map[string]load.Remedy {
	all := make(map[string]load.Remedy)
	for _, c := range g {
		maps.Copy(all, c.program.Unavailable())
	}
	return all
}

// Recheck returns the findings in the edited code. It fails if the edits have broken a package.
func (g Group) Recheck() ([]Finding, error) {
	var errs []error
	for _, c := range g {
		outcomes, broken := c.recheck(c)
		if errs = append(errs, broken...); broken == nil {
			c.outcomes = outcomes
		}
	}
	if errs != nil {
		return nil, load.JoinErrors(errs...)
	}
	return g.Findings(), nil
}

// RecheckTypes is like [Group.Recheck], but runs no rule.
func (g Group) RecheckTypes() error {
	var errs []error
	for _, c := range g {
		_, broken := c.recheck(&Checker{program: c.program})
		errs = append(errs, broken...)
	}
	return load.JoinErrors(errs...)
}

// TryOnTests fails if the edits would break tests that the programs left out,
// other than those that are broken already.
func (g Group) TryOnTests(texts map[string][]byte) error {
	var tests Group
	for _, c := range g {
		program, err := c.program.WithTests(texts)
		if err != nil {
			return err
		}
		if program != nil {
			checker := &Checker{program: program}
			checker.Check()
			tests = append(tests, checker)
		}
	}
	if err := tests.Edit(texts); err != nil {
		return err
	}
	return tests.RecheckTypes()
}
