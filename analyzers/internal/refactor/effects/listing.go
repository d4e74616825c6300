package effects

import (
	"cmp"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A listing finds the instructions of a statement without a look at the rest of its function.
type listing struct {
	instrs []ir.Instr
	// bySource holds their indexes, in the order of their syntax.
	bySource []int
}

func (p *Package) listingOf(f *ir.Func) *listing {
	if l, ok := p.listings.Load(f); ok {
		return l.(*listing)
	}
	l := &listing{instrs: slices.DeleteFunc(slices.Collect(f.Instrs()), isDeferred)}
	for i := range l.instrs {
		l.bySource = append(l.bySource, i)
	}
	slices.SortFunc(l.bySource, func(i, j int) int { return l.compare(i, l.instrs[j].Syntax().Pos()) })
	p.listings.Store(f, l)
	return l
}

func (l *listing) compare(i int, pos token.Pos) int {
	return cmp.Compare(l.instrs[i].Syntax().Pos(), pos)
}

// within returns the instructions that come from the nodes, in the order of their blocks.
func (l *listing) within(nodes []inspector.Cursor) (instrs []ir.Instr) {
	var found []int
	for _, c := range nodes {
		first, _ := slices.BinarySearchFunc(l.bySource, c.Node().Pos(), l.compare)
		end, _ := slices.BinarySearchFunc(l.bySource, c.Node().End()+1, l.compare)
		for _, i := range l.bySource[first:end] {
			if In(l.instrs[i], c) {
				found = append(found, i)
			}
		}
	}
	slices.Sort(found)
	for _, i := range slices.Compact(found) {
		instrs = append(instrs, l.instrs[i])
	}
	return instrs
}
