package callgraph

import (
	"fmt"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// Facts returns the facts that an analyzer which calls [New] must declare.
func Facts() []analysis.Fact {
	return []analysis.Fact{new(covered), new(wired), new(maker), new(noReturn)}
}

// covered lists the packages, this one and those below it, whose code is read.
// It is complete in itself since go vet hands it to direct importers only.
type covered struct{ Paths []string }

func (*covered) AFact()           {}
func (c *covered) String() string { return "covered " + strings.Join(c.Paths, " ") }

// wired marks an interface method, field or variable for which its own package
// knows targets. Package summary exports their merged summary on it.
type wired struct{ Complete bool }

func (*wired) AFact()         {}
func (*wired) String() string { return "wired" }

// maker marks a function that returns one of its literals, as middleware does.
type maker struct {
	// Captures holds, for each variable that the literal captures, the operand
	// of the maker that it is, or -1.
	Captures []int
}

func (*maker) AFact()           {}
func (m *maker) String() string { return fmt.Sprint("makes a func that captures ", m.Captures) }

// importFacts reads all facts at once: a pass may not be asked after its run.
func (p *Package) importFacts() {
	for _, imp := range p.Types.Imports() {
		var fact covered
		if p.pass.ImportPackageFact(imp, &fact) {
			for _, path := range fact.Paths {
				p.own[path] = true
			}
		}
	}
	for _, f := range p.pass.AllObjectFacts() {
		switch fact := f.Fact.(type) {
		case *wired:
			p.imported[f.Object] = fact
		case *maker:
			p.makers[f.Object.(*types.Func)] = fact
		case *noReturn:
			p.noReturns[f.Object.(*types.Func)] = true
		}
	}
}

func (p *Package) exportFacts() {
	p.pass.ExportPackageFact(&covered{Paths: slices.Sorted(maps.Keys(p.own))})
	for _, f := range p.Funcs {
		if literal := p.Made(f); literal != nil {
			p.pass.ExportObjectFact(f.Obj, &maker{p.MakerOperands(Target{Func: literal})})
		}
	}
	for _, obj := range p.declared {
		if t := p.Wiring(obj); len(t.List) > 0 {
			p.pass.ExportObjectFact(obj, &wired{Complete: t.Complete})
		}
	}
}
