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

// maker marks a function whose products are known, as those of middleware and constructors are.
type maker struct{ Products []product }

type product struct {
	Product
	// Captures holds, for each variable that a literal captures, the operand
	// of the maker that it is, or -1.
	Captures []int
}

func (*maker) AFact()           {}
func (m *maker) String() string { return fmt.Sprint("makes ", m.Products) }

// find returns nil if the product is not known. m may be nil.
func (m *maker) find(want Product) *product {
	for i := 0; m != nil && i < len(m.Products); i++ {
		if m.Products[i].Product == want {
			return &m.Products[i]
		}
	}
	return nil
}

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
		var products []product
		for _, made := range p.findMakings(f) {
			known := product{Product: made.Product}
			if made.Literal != nil {
				known.Captures = p.MakerOperands(Target{Func: made.Literal})
			}
			products, p.makings[f] = append(products, known), append(p.makings[f], made)
		}
		if products != nil {
			p.pass.ExportObjectFact(f.Obj, &maker{products})
		}
	}
	for _, obj := range p.declared {
		if t := p.Wiring(obj); len(t.List) > 0 {
			p.pass.ExportObjectFact(obj, &wired{Complete: t.Complete})
		}
	}
}
