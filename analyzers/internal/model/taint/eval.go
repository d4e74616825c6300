package taint

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// values evaluates the right side of an assignment to n places.
func (t *Trace) values(s state, exprs []ast.Expr, n int) []Value {
	values := make([]Value, n)
	if len(exprs) != 1 || n == 1 {
		for i, e := range exprs {
			values[i] = t.eval(s, e)
		}
		return values
	}
	switch e := ast.Unparen(exprs[0]).(type) {
	case *ast.CallExpr:
		copy(values, t.call(s, e))
	case *ast.TypeAssertExpr:
		values[0], values[1] = t.eval(s, e), t.mismatch(s, e.X, e.Type)
	case *ast.IndexExpr:
		values[0], values[1] = t.eval(s, e), t.presence(s, e)
	default:
		values[0] = t.eval(s, e)
	}
	return values
}

func (t *Trace) eval(s state, e ast.Expr) Value {
	if id, ok := e.(*ast.Ident); ok {
		if v, ok := t.info.Uses[id].(*types.Var); ok {
			return t.variable(s, v)
		}
		return nil
	}
	known := t.info.Types[e]
	if e == nil || known.Value != nil {
		return nil
	}
	typ := known.Type
	if tuple, commaOK := typ.(*types.Tuple); commaOK && tuple.Len() > 0 {
		typ = tuple.At(0).Type()
	}
	value := t.fit(t.compute(s, e, typ), typ)
	if len(value) > 0 && s.ruledOut != (dataflow.Map[Kind]{}) {
		if path, ok := t.pathOf(e); ok {
			value = value.Only(^s.ruledOut.Get(t.paths.Of(path)))
		}
	}
	return value
}

// fit removes from v what a value of its type cannot hold.
func (t *Trace) fit(v Value, typ types.Type) Value {
	if len(v) == 0 {
		return nil
	}
	return v.narrow(t.nature(typ).holds)
}

func (t *Trace) compute(s state, e ast.Expr, typ types.Type) Value {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return t.eval(s, e.X)
	case *ast.StarExpr:
		return t.eval(s, e.X)
	case *ast.SliceExpr:
		return t.eval(s, e.X)
	case *ast.UnaryExpr:
		if e.Op == token.ARROW {
			return t.eval(s, e.X).Part(element)
		}
		return t.eval(s, e.X)
	case *ast.BinaryExpr:
		return t.binary(s, e)
	case *ast.SelectorExpr:
		return t.field(s, e)
	case *ast.IndexExpr:
		return t.index(s, e)
	case *ast.TypeAssertExpr:
		return t.asserted(t.eval(s, e.X), typ)
	case *ast.CompositeLit:
		return t.literal(s, e, typ)
	case *ast.FuncLit:
		if yields := t.effects.Func(t.pkg.FuncAt(e)).Results; isIterator(typ) && yields != nil {
			return t.substitute(s, yields[0], nil)
		}
	case *ast.CallExpr:
		if results := t.call(s, e); len(results) > 0 {
			return results[0]
		}
	}
	return nil
}

func (t *Trace) asserted(v Value, to types.Type) Value {
	if given := t.nature(to).given; given != nil && v.Kinds()&Shaped == 0 {
		return given
	}
	return t.fit(v, to)
}

func (t *Trace) field(s state, e *ast.SelectorExpr) Value {
	sel := t.info.Selections[e]
	if sel == nil || sel.Kind() != types.FieldVal {
		return nil
	}
	if kube.IsTombstone(sel.Recv()) && types.IsInterface(sel.Type()) {
		return Of(Emptied | Text)
	}
	value := t.eval(s, e.X)
	owner := sel.Recv()
	for _, field := range access.Fields(sel) {
		unknown := len(value) == 0 || value[len(value)-1].From != 0 || value[0].From != 0
		value = value.Part(field.Name())
		switch kube.FieldOf(field) {
		case kube.NameField:
			return value.turn(Content, Name)
		case kube.ServerField:
			return nil
		}
		switch {
		case field.Name() == "Status" && t.nature(owner).object && t.pkg.Owns(field.Pkg()):
			value = value.Only(^Text).Join(value.turn(Text, Status))
		case !unknown || t.nature(owner).given != nil:
		case t.Kept(field):
			value = value.Join(Value{{From: t.input(field), Kinds: Content}})
		case t.nature(field.Type()).given != nil && !kube.IsEvent(owner):
			value = t.nature(field.Type()).given
		}
		owner = field.Type()
	}
	return value
}

// definition returns the expression that the variable e was given on every
// path, or else e.
func (t *Trace) definition(s state, e ast.Expr) ast.Expr {
	if v := t.variableOf(e); v != nil {
		if def := t.cell(s, v).def; def != nil {
			return def
		}
	}
	return e
}

func (t *Trace) literal(s state, e *ast.CompositeLit, typ types.Type) Value {
	fields, _ := gotype.Core(gotype.Deref(typ)).(*types.Struct)
	var flows Value
	for i, elt := range e.Elts {
		var key ast.Expr
		if pair, ok := elt.(*ast.KeyValueExpr); ok {
			key, elt = pair.Key, pair.Value
		}
		value := t.eval(s, elt)
		if len(value) == 0 {
			continue
		}
		var part string
		switch name, keyed := key.(*ast.Ident); {
		case fields == nil:
			part = t.keyIn(typ, key)
		case keyed:
			part = name.Name
		default:
			part = fields.Field(i).Name()
		}
		flows = append(flows, value.within(part)...)
	}
	return normal(flows)
}

func (t *Trace) binary(s state, e *ast.BinaryExpr) Value {
	switch e.Op {
	case token.LAND, token.LOR:
		return t.eval(s, e.X).Join(t.eval(s, e.Y))
	case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
		return t.compare(s, e.X, e.Y)
	}
	return t.eval(s, e.X).Join(t.eval(s, e.Y)).Derived()
}

// Unchecked reports whether e panics when it fails.
func Unchecked(info *types.Info, e *ast.TypeAssertExpr) bool {
	_, commaOK := info.TypeOf(e).(*types.Tuple)
	return e.Type != nil && !commaOK
}
