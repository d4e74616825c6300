package taint

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
)

// node returns the state after n.
func (t *Trace) node(s state, n ast.Node) state {
	var asserted []ast.Expr
	ast.Inspect(n, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit: // whoever is given it may call it
			s = t.applyWrites(s, nil, t.effects.Func(t.pkg.FuncAt(n)), nil)
			return false
		case *ast.CallExpr:
			s = t.sideEffects(s, n)
		case *ast.TypeAssertExpr:
			if Unchecked(t.info, n) {
				asserted = append(asserted, n.X)
			}
		case *ast.UnaryExpr:
			s.sifted = s.sifted && n.Op != token.ARROW
		}
		return true
	})
	for _, operand := range asserted { // or there would be no state after n
		s = t.ruleOut(s, operand, typed)
	}
	switch n := n.(type) {
	case *ast.AssignStmt:
		if n.Tok == token.ASSIGN || n.Tok == token.DEFINE {
			return t.found(t.assignAll(s, n.Lhs, n.Rhs), n)
		}
		return t.assign(s, n.Lhs[0], cell{value: t.eval(s, n.Lhs[0]).Join(t.eval(s, n.Rhs[0]).Derived())})
	case *ast.ValueSpec:
		names := make([]ast.Expr, len(n.Names))
		for i, name := range n.Names {
			names[i] = name
		}
		return t.assignAll(s, names, n.Values)
	case *ast.SendStmt:
		return t.add(s, n.Chan, t.eval(s, n.Value).within(element))
	}
	return s
}

// found gives a flag that a search sets what decides the search:
//
//	for _, c := range pod.Spec.Containers {
//		if c.Name == "main" {
//			found = true
func (t *Trace) found(s state, assign *ast.AssignStmt) state {
	if assign.Tok != token.ASSIGN || flow.Constant(t.info, assign.Rhs[0]) != flow.True {
		return s
	}
	at := t.cursor(assign)
	if test := at.Parent().Parent(); at.Parent().ParentEdgeKind() != edge.IfStmt_Body || test.Parent().ParentEdgeKind() != edge.RangeStmt_Body {
		return s
	}
	return t.assign(s, assign.Lhs[0], cell{value: t.Decides(at)})
}

func (t *Trace) assignAll(s state, lhs, rhs []ast.Expr) state {
	for i, v := range t.values(s, rhs, len(lhs)) {
		c := cell{value: v}
		if len(rhs) == len(lhs) {
			c.def = ast.Unparen(rhs[i])
		} else if len(rhs) == 1 {
			c.def = ast.Unparen(rhs[0])
			t.firsts[c.def] = lhs[0]
		}
		s = t.assign(s, lhs[i], c)
	}
	return s
}

func (t *Trace) assign(s state, lhs ast.Expr, c cell) state {
	if lhs == nil {
		return s
	}
	c.value = t.fit(c.value, t.info.TypeOf(lhs))
	if v := t.variableOf(lhs); v != nil {
		if !t.local(v) {
			t.wrote(t.inputOf(v), c.value)
		}
		return t.set(s, v, c)
	}
	ruledOut := all
	if len(c.value) > 0 {
		ruledOut = (Untyped | Unset) &^ t.nature(t.info.TypeOf(c.def)).holds
	}
	if path, ok := t.pathOf(lhs); ok && path.Fields != "" {
		s.ruledOut = s.ruledOut.Set(t.paths.Of(path), ruledOut)
	}
	return t.add(s, lhs, c.value)
}

// add returns the state in which what e names, or points to, may also hold value.
func (t *Trace) add(s state, e ast.Expr, value Value) state {
	if len(value) == 0 || e == nil {
		return s
	}
	switch e := access.Bare(t.info, e).(type) {
	case *ast.Ident:
		if v := t.variableOf(e); v != nil {
			return t.addTo(s, v, value)
		}
	case *ast.SelectorExpr:
		if sel := t.info.Selections[e]; sel != nil && sel.Kind() == types.FieldVal {
			for _, kept := range t.KeptIn(sel.Obj().(*types.Var)) {
				if kept == sel.Obj() {
					t.wrote(t.input(kept), value)
				} else {
					t.wrote(t.input(kept), value.Part(kept.Name()))
				}
			}
			return t.add(s, e.X, value.within(access.Fields(sel)[0].Name()))
		}
	case *ast.IndexExpr:
		return t.add(s, e.X, value.within(t.key(e.X, e.Index)))
	case *ast.StarExpr:
		return t.add(s, e.X, value)
	case *ast.UnaryExpr:
		return t.add(s, e.X, value)
	}
	return s
}

func (t *Trace) addTo(s state, v *types.Var, value Value) state {
	if v == t.fn.Outermost().Sig.Recv() && t.nature(v.Type()).given == nil && shares(v.Type()) && !isSetter(t.fn) {
		// What a component remembers is its own state, on which it may rely.
		// The text that it keeps is followed field by field.
		return s
	}
	if !t.local(v) || slices.Contains(t.fn.Operands, v) && shares(v.Type()) {
		t.wrote(t.inputOf(v), value)
	}
	c := t.cell(s, v)
	c.value = c.value.Join(t.fit(value, v.Type()))
	return t.set(s, v, c)
}

// isSetter reports whether f is a builder's method that sets one field and returns the builder.
func isSetter(f *callgraph.Func) bool {
	return f.Sig.Recv() != nil && len(f.Body.List) == 2 && len(f.Calls) == 0 && f.Sig.Results().Len() == 1 &&
		types.Identical(f.Sig.Results().At(0).Type(), f.Sig.Recv().Type())
}

func (t *Trace) wrote(to Input, value Value) {
	if to != 0 && len(value) > 0 {
		t.writes[to] = t.writes[to].Join(value)
	}
}

// variableOf returns the variable that e is, or nil.
func (t *Trace) variableOf(e ast.Expr) *types.Var {
	id, _ := ast.Unparen(e).(*ast.Ident)
	if id == nil {
		return nil
	}
	v, _ := t.info.ObjectOf(id).(*types.Var)
	return v
}

// pathOf is [access.Of], except that it tells keys apart and follows getters.
func (t *Trace) pathOf(e ast.Expr) (access.Path, bool) {
	var inner ast.Expr
	var step string
	switch e := access.Bare(t.info, e).(type) {
	case *ast.IndexExpr:
		inner, step = e.X, t.key(e.X, e.Index)
		if t.info.Types[e.Index].Value == nil {
			step = "[" + types.ExprString(e.Index) + "]"
		}
	case *ast.SelectorExpr:
		sel := t.info.Selections[e]
		if sel == nil {
			return access.Of(t.info, e)
		}
		inner, step = e.X, "."+sel.Obj().Name()
	case *ast.CallExpr:
		if len(e.Args) > 0 {
			return access.Path{}, false
		}
		inner = e.Fun
	case *ast.StarExpr:
		inner = e.X
	default:
		return access.Of(t.info, e)
	}
	path, ok := t.pathOf(inner)
	path.Fields += step
	return path, ok
}
