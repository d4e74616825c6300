package alias

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
)

// Errors and booleans refer to no memory, so their cells are free to hold
// what is known about them: which read one reports on, or a parameter's value.

const (
	isTrue  path = "true."
	isFalse path = "false."
)

// flag returns the local variable that e names, if it is an error or a boolean.
func (f *frame) flag(e ast.Expr) *root {
	name, _ := ast.Unparen(e).(*ast.Ident)
	v, ok := f.info.ObjectOf(name).(*types.Var)
	if !ok || !isBool(v.Type()) && !kube.IsError(v.Type()) {
		return nil
	}
	return f.root(rootKey{variable: v, serial: -1})
}

// noteFlags links the flags of an assignment to the cached object that it reads:
//
//	item, exists, err := store.GetByKey(key)
func (f *frame) noteFlags(lhs, rhs []ast.Expr, first place, v value) {
	var read refs
	if len(rhs) == 1 && len(lhs) > 1 && len(first.at) == 1 && slices.ContainsFunc(v.whole(), isCached) {
		if _, call := ast.Unparen(rhs[0]).(*ast.CallExpr); call {
			read = first.at.union(slices.DeleteFunc(slices.Clone(v.whole()), func(r ref) bool { return !isCached(r) }))
		}
	}
	f.reads = f.reads || read != nil
	for _, e := range lhs {
		if f.reads && f.flag(e) != nil {
			f.memory = f.memory.set(f.flag(e), valueOf(read...))
		}
	}
}

// flagged notes in a result's cached objects which boolean ret returns with them.
func (f *frame) flagged(result shape, ret *ast.ReturnStmt) shape {
	for _, e := range ret.Results {
		if constant := f.info.Types[e]; constant.Value != nil && isBool(constant.Type) {
			for i := range result {
				result[i].From.Negated = result[i].From.Kind == cached && !flow.Constant(f.info, e).May(true)
			}
		}
	}
	return result
}

func isCached(r ref) bool { return r.root.kind == cached }

// testFlag follows an edge that tests a flag. A read that failed found no object.
func (f *frame) testFlag(e flow.Edge) {
	tested, failed := e.Cond, !e.Holds
	if test, ok := e.Cond.(*ast.BinaryExpr); ok && f.info.Types[test.Y].IsNil() {
		tested, failed = test.X, e.Holds == (test.Op == token.NEQ)
	}
	flag := f.flag(tested)
	if flag == nil {
		return
	}
	if isOption(flag.variable) && len(f.pkg.Stores(flag.variable)) == 0 {
		f.memory = f.memory.set(flag, valueOf(ref{root: flag, path: truth(e.Holds)}))
		return
	}
	read := f.memory.of(flag).whole()
	f.memory = f.memory.set(flag, nil)
	if isBool(flag.variable.Type()) && slices.ContainsFunc(read, func(r ref) bool { return isCached(r) && r.root.origin.negated }) {
		failed = e.Holds
	}
	for _, at := range read {
		if failed && !isCached(at) && at.root != flag {
			held := f.memory.load(refs{at}).whole()
			f.memory = f.memory.store(refs{at}, valueOf(slices.DeleteFunc(slices.Clone(held), func(r ref) bool { return slices.Contains(read, r) })...))
		}
	}
}

func truth(b bool) path {
	if b {
		return isTrue
	}
	return isFalse
}

// option returns a boolean parameter that has only one value here, with that
// value for its path, or the zero source.
func (f *frame) option() source {
	for i, v := range f.fn.Operands {
		if !isOption(v) {
			continue
		}
		if known := f.memory.of(f.root(rootKey{variable: v, serial: -1})).whole(); len(known) == 1 && known[0].path != "" {
			return source{Kind: operand, Operand: i, Path: known[0].path}
		}
	}
	return source{}
}

// excludes reports whether a call passes the opposite of a callee's option.
func (f *frame) excludes(option source, in invocation) bool {
	arg := in.argument(option).expr
	return arg != nil && !flow.Constant(f.info, arg).May(option.Path == isTrue)
}
