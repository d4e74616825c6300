// Package check runs the analyzers on a program and collects their findings.
//
// It analyses each package as soon as it is type-checked and keeps only facts
// and findings, where [golang.org/x/tools/go/analysis/checker] needs the syntax
// of all packages at once. It keeps them by a digest of the package's sources
// and of its imports' declarations and facts. So an edit reaches an importer
// only if it changes one of those, in a later run or in the next round of fixes.
package check

import (
	"fmt"
	"go/types"
	"runtime/debug"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/cache"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/load"
)

// A Checker analyses one program, again if it is edited.
type Checker struct {
	// Progress, if set, is told how many packages have been checked.
	Progress func(done, total int)

	program *load.Program
	dir     string
	rules   []*analysis.Analyzer
	// withFacts are the analyzers that a package which is only imported needs.
	withFacts []*analysis.Analyzer
	codec     codec

	results  sync.Map // cache.Digest to *result
	store    *cache.Store
	settings cache.Digest

	outcomes []Outcome
}

// New returns a checker that names files relative to dir.
func New(program *load.Program, rules []*analysis.Analyzer, dir string) (*Checker, error) {
	if err := analysis.Validate(rules); err != nil {
		return nil, err
	}
	withFacts := slices.DeleteFunc(WithRequirements(rules), func(a *analysis.Analyzer) bool { return len(a.FactTypes) == 0 })
	return &Checker{program: program, dir: dir, rules: rules, withFacts: withFacts, codec: newCodec(rules)}, nil
}

// Declarations returns the types that the packages declare, without those that are broken.
func (c *Checker) Declarations(pkgs []*load.Package) []*types.Package {
	w := c.newWalk(pkgs)
	var declared []*types.Package
	for _, pkg := range pkgs {
		if n := w.nodes[pkg]; w.declareAll([]*node{n}) {
			declared = append(declared, n.types)
		}
	}
	return declared
}

func (c *Checker) analyse(unit *load.Unit, root bool, facts *factView) (*result, error) {
	wanted := c.withFacts
	switch {
	case len(unit.Syntax) == 0: // a package may be nothing but tests
		wanted = nil
	case root:
		wanted = c.rules
	}
	r := &result{Declarations: unit.Declarations()}
	results := make(map[*analysis.Analyzer]any)
	convert := newConverter(unit.Fset, unit, c.dir)
	for _, a := range WithRequirements(wanted) {
		value, err := Guard(a.Run)(newPass(a, unit, results, facts))
		if err != nil {
			return nil, err
		}
		results[a] = value
		reports, _ := value.([]analyzers.Report)
		for _, report := range reports {
			r.Findings = append(r.Findings, convert.finding(a.Name, report))
		}
	}
	return r, nil
}

func newPass(a *analysis.Analyzer, unit *load.Unit, results map[*analysis.Analyzer]any, facts *factView) *analysis.Pass {
	pass := &analysis.Pass{
		Analyzer:   a,
		Fset:       unit.Fset,
		Files:      unit.Syntax,
		Pkg:        unit.Types,
		TypesInfo:  unit.Info,
		TypesSizes: unit.Sizes,
		ResultOf:   make(map[*analysis.Analyzer]any),
		Report:     func(analysis.Diagnostic) {}, // the result has the same, and more
		ReadFile:   unit.ReadFile,
	}
	if m := unit.Module; m != nil {
		pass.Module = &analysis.Module{Path: m.Path, Version: m.Version, Main: m.Main, Dir: m.Dir, GoMod: m.GoMod, GoVersion: m.GoVersion}
		if r := m.Replace; r != nil {
			pass.Module.Replace = &analysis.Module{Path: r.Path, Version: r.Version, Dir: r.Dir}
		}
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
				err = fmt.Errorf("internal failure of %s in package %s: %v\n\n%s", pass.Analyzer.Name, pass.Pkg.Path(), cause, debug.Stack())
			} else if err != nil {
				err = fmt.Errorf("%s could not finish package %s: %w", pass.Analyzer.Name, pass.Pkg.Path(), err)
			}
		}()
		return run(pass)
	}
}
