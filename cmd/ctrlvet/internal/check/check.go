// Package check runs the analyzers on a program and collects their findings.
//
// It analyses each package as soon as it is type-checked and keeps only facts
// and findings, where [golang.org/x/tools/go/analysis/checker] needs the syntax
// of all packages at once.
package check

import (
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/load"
)

// A Checker analyses one program, again if it is edited.
type Checker struct {
	program *load.Program
	dir     string
	rules   []*analysis.Analyzer
	// withFacts are the analyzers that a package which is only imported needs.
	withFacts []*analysis.Analyzer
	facts     factStore

	mu       sync.Mutex
	findings map[*load.Package][]Finding
}

// New returns a checker that names files relative to dir.
func New(program *load.Program, rules []*analysis.Analyzer, dir string) (*Checker, error) {
	if err := analysis.Validate(rules); err != nil {
		return nil, err
	}
	withFacts := slices.DeleteFunc(WithRequirements(rules), func(a *analysis.Analyzer) bool { return len(a.FactTypes) == 0 })
	return &Checker{program: program, dir: dir, rules: rules, withFacts: withFacts, findings: make(map[*load.Package][]Finding)}, nil
}

// Run analyses what is new or edited, and returns all findings, sorted.
func (c *Checker) Run() ([]Finding, error) {
	if err := c.program.Check(c.analyse); err != nil {
		return nil, err
	}
	var all []Finding
	packages := make(map[string]string)
	for _, root := range c.program.Roots {
		all = append(all, c.findings[root]...)
		for _, file := range root.Files {
			if c.program.Asked(file) {
				packages[file] = root.Subject
			}
		}
	}
	return Join(all, packages), nil
}

func (c *Checker) analyse(unit *load.Unit) error {
	wanted := c.withFacts
	if unit.Root {
		wanted = c.rules
	}
	results := make(map[*analysis.Analyzer]any)
	facts := c.facts.open(unit.Types)
	convert := newConverter(c.program.Fset, unit, c.dir)
	var findings []Finding
	for _, a := range WithRequirements(wanted) {
		result, err := Guard(a.Run)(c.newPass(a, unit, results, facts))
		if err != nil {
			return err
		}
		results[a] = result
		reports, _ := result.([]analyzers.Report)
		for _, r := range reports {
			findings = append(findings, convert.finding(a.Name, r))
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.findings[unit.Package] = findings
	return nil
}

func (c *Checker) newPass(a *analysis.Analyzer, unit *load.Unit, results map[*analysis.Analyzer]any, facts *factView) *analysis.Pass {
	pass := &analysis.Pass{
		Analyzer:     a,
		Fset:         c.program.Fset,
		Files:        unit.Syntax,
		IgnoredFiles: unit.Ignored,
		Pkg:          unit.Types,
		TypesInfo:    unit.Info,
		TypesSizes:   unit.Sizes,
		ResultOf:     make(map[*analysis.Analyzer]any),
		Report:       func(analysis.Diagnostic) {}, // the result has the same, and more
		ReadFile:     unit.ReadFile,
	}
	if m := unit.Module; m != nil {
		pass.Module = &analysis.Module{Path: m.Path, Version: m.Version, Main: m.Main, Dir: m.Dir, GoMod: m.GoMod, GoVersion: m.GoVersion}
	}
	for _, required := range a.Requires {
		pass.ResultOf[required] = results[required]
	}
	facts.connect(pass)
	return pass
}

// WithRequirements returns the analyzers and all that they require, each after its requirements.
func WithRequirements(roots []*analysis.Analyzer) []*analysis.Analyzer {
	var order []*analysis.Analyzer
	var visit func([]*analysis.Analyzer)
	visit = func(list []*analysis.Analyzer) {
		for _, a := range list {
			if !slices.Contains(order, a) {
				visit(a.Requires)
				order = append(order, a)
			}
		}
	}
	visit(roots)
	return order
}

// Guard turns a panic or an error of an analyzer into an error that says where it happened.
func Guard(run func(*analysis.Pass) (any, error)) func(*analysis.Pass) (any, error) {
	return func(pass *analysis.Pass) (result any, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("%v\n\n%s", cause, debug.Stack())
			}
			if err != nil {
				err = fmt.Errorf("internal failure of %s in package %s: %w", pass.Analyzer.Name, pass.Pkg.Path(), err)
			}
		}()
		return run(pass)
	}
}
