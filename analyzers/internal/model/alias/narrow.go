package alias

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
)

// dropEmpty forgets a shared map, slice or pointer along the edge on which it
// is empty, where the other branch replaces it. Nothing is shared after
//
//	out := *in
//	if in.Labels != nil { out.Labels = maps.Clone(in.Labels) }
func (f *frame) dropEmpty(e flow.Edge) {
	guard, ok := e.Stmt.(*ast.IfStmt)
	tested := f.emptyOn(e)
	if _, plain := access.Of(f.info, tested); !ok || !plain || !f.tracked(f.info.TypeOf(tested)) {
		return
	}
	var empty refs
	for _, stmt := range guard.Body.List {
		assign, ok := stmt.(*ast.AssignStmt)
		if !ok || assign.Tok != token.ASSIGN || !types.Identical(f.info.TypeOf(assign.Lhs[0]), f.info.TypeOf(tested)) {
			continue
		}
		if _, plain := access.Of(f.info, assign.Lhs[0]); !plain {
			continue
		}
		if empty == nil {
			empty = f.eval(tested).whole()
		}
		at := f.place(assign.Lhs[0]).at
		held := f.memory.load(at).whole()
		if rest := slices.DeleteFunc(slices.Clone(held), func(r ref) bool { return slices.Contains(empty, r) }); len(rest) < len(held) {
			f.memory = f.memory.store(at, valueOf(rest...))
		}
	}
}

// emptyOn returns x if the edge is taken when x == nil or len(x) == 0.
func (f *frame) emptyOn(e flow.Edge) ast.Expr {
	test, ok := e.Cond.(*ast.BinaryExpr)
	if !ok || test.Op != token.EQL && test.Op != token.NEQ && test.Op != token.GTR || (test.Op == token.EQL) != e.Holds {
		return nil
	}
	right := f.info.Types[test.Y]
	if right.IsNil() {
		return test.X
	}
	if call, ok := test.X.(*ast.CallExpr); ok && f.pkg.CallAt(call) != nil && f.pkg.CallAt(call).Callee == types.Universe.Lookup("len") &&
		right.Value != nil && constant.Sign(right.Value) == 0 {
		return call.Args[0]
	}
	return nil
}

// asserted returns v as a value of type t. A store may hold anything, but an
// informer's holds API objects.
func asserted(v value, t types.Type) value {
	whole := func(r ref) bool { return r.root.kind == cached && r.path == "" }
	if !slices.ContainsFunc(v.whole(), whole) || types.IsInterface(t) || kube.IsObject(t) || kube.IsTombstone(t) {
		return v
	}
	return valueOf(slices.DeleteFunc(slices.Clone(v.whole()), whole)...)
}

// assertedType returns the type that an interface operand must have to get to a write:
//
//	switch obj := obj.(type) {
//	case *corev1.Pod:
//		obj.Spec.NodeName = ""
func (f *frame) assertedType(r *root, h how) string {
	if h.onlyFor != "" || r.kind != operand || !types.IsInterface(r.variable.Type()) {
		return h.onlyFor
	}
	p, ok := access.Of(f.info, h.site.object)
	if !ok {
		return ""
	}
	for _, s := range f.pkg.Stores(p.Var) {
		if from, ok := access.Of(f.info, s.Value); ok && from == (access.Path{Var: r.variable}) {
			return objectType(p.Var.Type())
		}
	}
	return ""
}

// objectType names t if it is a concrete API object.
func objectType(t types.Type) string {
	if t == nil || types.IsInterface(t) || !kube.IsObject(t) {
		return ""
	}
	return kube.TypeName(t)
}
