package check

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/load"
)

// An Extent says how far a root was checked.
type Extent int

// The extents, from worst to best.
const (
	// Unchecked is for a package that is broken, or needs a declaration that is.
	Unchecked Extent = iota
	// Partial is for one that was checked without knowing what a broken import does.
	Partial
	Complete
)

// An Outcome is what became of one root.
type Outcome struct {
	Root   *load.Package
	Extent Extent

	findings []Finding
	// errors are those of the root and of all that it imports.
	errors []error
}

// OnlyTests reports whether the outcome is that of a package's tests, apart from the package.
func (o Outcome) OnlyTests() bool {
	return o.Root.Path != o.Root.Subject || o.Extent == Unchecked && o.Root.Plain != nil
}

// Outcomes returns what [Checker.Check] made of each root. A package whose
// tests are broken is there a second time, without them.
func (c *Checker) Outcomes() []Outcome { return c.outcomes }

// Check checks all that it can of the program, and returns what is wrong with the rest.
func (c *Checker) Check() []error {
	errs := []error{c.program.BrokenTests()}
	var plain []*load.Package
	for _, o := range c.visit(c.program.Roots) {
		if o.Extent == Unchecked && o.Root.Plain != nil {
			plain = append(plain, o.Root.Plain)
			if !c.program.Wants(o.Root, slices.DeleteFunc(slices.Clone(o.Root.Files), func(name string) bool { return !load.IsTest(name) })) {
				continue // excluded tests need not load
			}
		}
		c.outcomes = append(c.outcomes, o)
	}
	c.outcomes = append(c.outcomes, c.visit(plain)...)
	for _, o := range c.outcomes {
		errs = append(errs, o.errors...)
	}
	return errs
}

// recheck visits again, with the given checker, the roots that could be checked.
// It returns their outcomes, or the errors of those that have got worse.
func (c *Checker) recheck(with *Checker) ([]Outcome, []error) {
	outcomes := slices.Clone(c.outcomes)
	var roots []*load.Package
	var indexes []int
	for i, o := range outcomes {
		if o.Extent != Unchecked {
			roots, indexes = append(roots, o.Root), append(indexes, i)
		}
	}
	var errs []error
	for i, o := range with.visit(roots) {
		if o.Extent < outcomes[indexes[i]].Extent {
			errs = append(errs, o.errors...)
		}
		outcomes[indexes[i]] = o
	}
	return outcomes, errs
}

func (c *Checker) visit(roots []*load.Package) []Outcome {
	w := c.newWalk(roots)
	w.settleRoots(roots)
	outcomes := make([]Outcome, len(roots))
	for i, root := range roots {
		outcomes[i] = w.nodes[root].outcome()
	}
	return outcomes
}

func (n *node) outcome() Outcome {
	o := Outcome{Root: n.Package, Extent: Complete}
	if n.result != nil {
		o.findings = n.result.Findings
	}
	switch {
	case n.err != nil, n.Full && n.result == nil:
		o.Extent = Unchecked
	case n.tainted:
		// An ignore comment may be for a finding that only the broken import would show.
		o.Extent, o.findings = Partial, slices.DeleteFunc(slices.Clone(o.findings), func(f Finding) bool { return f.Rule == "ignore" })
	default:
		return o
	}
	o.errors = n.failures(make(map[*node]bool))
	return o
}

// failures returns what is wrong with the package and below it, once the walk is over.
func (n *node) failures(seen map[*node]bool) (errs []error) {
	if seen[n] {
		return nil
	}
	seen[n] = true
	for _, imported := range n.imports {
		errs = append(errs, imported.failures(seen)...)
	}
	switch {
	case n.err != nil:
		return append(errs, n.err)
	case n.declareErr != nil && !n.tainted:
		return append(errs, n.declareErr)
	}
	return errs
}
