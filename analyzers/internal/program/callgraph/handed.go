package callgraph

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// resolveCalls gives each call its targets. One that does not name its callee
// may hand it funcs, and then what the callee does with those is resolved anew.
func (p *Package) resolveCalls() {
	for again := true; again; {
		again = false
		for _, f := range p.Funcs {
			for _, call := range f.Calls {
				call.Targets = p.targetsOfCall(call)
				again = !f.Test && p.handOver(call) || again
			}
		}
		if again {
			clear(p.traced)
			clear(p.held)
			clear(p.resolved)
		}
	}
}

// handOver notes the operands of a call that its targets learn of in no other
// way, and reports whether any is news.
//
//	func with(use func(run func())) { use(step) }
//	var r runner = all{first, second}
func (p *Package) handOver(call *Call) (news bool) {
	hand := func(v *types.Var, e ast.Expr) {
		if e != nil && !slices.Contains(p.handed[v], e) {
			p.handed[v], news = append(p.handed[v], e), true
		}
	}
	isFunc := func(e ast.Expr) bool { return gotype.IsFunc(p.Info.TypeOf(e)) }
	if call.Param != nil && slices.ContainsFunc(call.Expr.Args, isFunc) && !isFunc(call.Expr) { // a maker's call says what it is given
		for _, t := range call.List {
			for i, arg := range call.Operands(t) {
				if t.Func != nil && i < len(t.Func.Operands) && gotype.IsFunc(t.Func.Operands[i].Type()) {
					hand(t.Func.Operands[i], arg)
				}
			}
		}
	}
	if m, ok := call.Callee.(*types.Func); ok && call.Receiver() != nil && p.dispatches(m) {
		for _, o := range p.trace(call.Receiver(), 0).list {
			if t := p.Info.TypeOf(o.expr); gotype.Elem(t) != nil && p.method(t, m.Name()) != nil {
				if f := p.FuncOf(p.method(t, m.Name())); f != nil {
					hand(f.Operands[0], o.expr)
				}
			}
		}
	}
	return news
}

// isOnlyHanded reports whether no call in sight runs f by its name or its variable.
func (f *Func) isOnlyHanded() bool {
	return len(f.Callers) == 0 && (f.Obj != nil || f.Cursor.ParentEdgeKind() == edge.CallExpr_Args)
}
