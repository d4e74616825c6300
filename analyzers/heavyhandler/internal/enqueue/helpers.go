package enqueue

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// findHelpers lists the functions in which the jobs' failures end, and reports
// whether each can be given an error result.
func (m *mender) findHelpers(p *plan) bool {
	funcs := p.functions()
	for i := 0; i < len(funcs); i++ {
		for _, site := range m.work.Sites(funcs[i]) {
			if site.Call != nil && len(site.Call.List) == 1 && m.servesKeys(site.Call.List[0].Func) {
				return false // a second worker would run beside the first on one key
			}
			if g := m.voidTarget(site.Call); g != nil && m.canFail(site) && !slices.Contains(p.helpers, g) {
				if !slices.Contains(g.Callers, site.Call) || slices.Contains(funcs, g) || !m.mayGrow(g, p) {
					return false
				}
				p.helpers, funcs = append(p.helpers, g), append(funcs, g)
			}
		}
	}
	return !slices.ContainsFunc(p.helpers, func(g *callgraph.Func) bool {
		return slices.ContainsFunc(callsOf(g), func(call *callgraph.Call) bool { return call.Go || !slices.Contains(funcs, call.In) })
	})
}

// mayGrow reports whether nothing but its callers depends on f's signature.
func (m *mender) mayGrow(f *callgraph.Func, p *plan) bool {
	if f.Obj.Exported() || f.Cycle != 0 || m.usedAsValue(f) || fileOf(f.Cursor) != fileOf(p.stmt) {
		return false
	}
	for cur := range m.pkg.Root.Preorder((*ast.InterfaceType)(nil)) {
		if method, _, _ := types.LookupFieldOrMethod(m.info.TypeOf(cur.Node().(ast.Expr)), false, m.pkg.Types, f.Obj.Name()); method != nil {
			return false
		}
	}
	return true
}
