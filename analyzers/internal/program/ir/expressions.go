package ir

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// values lowers the n values that a list yields: one each, or all from one.
func (b *builder) values(list []ast.Expr, n int) []Value {
	if len(list) == 1 && n > 1 {
		return b.results(list[0])
	}
	var values []Value
	for _, e := range list {
		values = append(values, b.expr(e))
	}
	return values
}

// results lowers an expression in a place where it may have several values, or none.
func (b *builder) results(e ast.Expr) []Value {
	switch e := ast.Unparen(e).(type) {
	case *ast.CallExpr:
		return b.call(e)
	case *ast.UnaryExpr:
		return b.receive(e, b.expr(e.X), nil)
	case *ast.TypeAssertExpr:
		x, t := b.share(e, b.expr(e.X)), b.typeOf(e.Type)
		return []Value{op(Narrow, t, e, x), is(x, t)}
	case *ast.IndexExpr:
		x, key := b.share(e, b.expr(e.X)), b.share(e, b.expr(e.Index))
		return []Value{&Element{expr{b.typeOf(e), e}, x, key}, op(Has, boolType, nil, x, key)}
	}
	return nil
}

func (b *builder) expr(e ast.Expr) Value {
	known := b.info.Types[e]
	here := expr{gotype.First(known.Type), e}
	if here.typ == nil {
		here.typ = b.typeOf(e)
	}
	if known.Value != nil || known.IsNil() {
		return &Const{here, known.Value}
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return b.expr(e.X)
	case *ast.Ident:
		return b.object(here, b.info.ObjectOf(e))
	case *ast.SelectorExpr:
		return b.selector(here, e)
	case *ast.StarExpr:
		return deref(b.expr(e.X), e)
	case *ast.IndexListExpr:
		return b.expr(e.X)
	case *ast.IndexExpr:
		if gotype.IsFunc(b.typeOf(e.X)) {
			return b.expr(e.X)
		}
		return &Element{here, b.indexed(e.X), b.expr(e.Index)}
	case *ast.SliceExpr:
		return b.slice(here, e)
	case *ast.TypeAssertExpr:
		return op(Assert, here.typ, e, b.expr(e.X))
	case *ast.UnaryExpr:
		return b.unary(here, e)
	case *ast.BinaryExpr:
		return b.binary(here, e)
	case *ast.CompositeLit:
		return b.composite(here, e)
	case *ast.FuncLit:
		return &FuncValue{expr: here, Literal: b.Pkg.FuncAt(e)}
	case *ast.CallExpr:
		if results := b.call(e); len(results) > 0 {
			return results[0]
		}
	}
	return &Op{expr: here}
}

func (b *builder) object(here expr, obj types.Object) Value {
	switch obj := obj.(type) {
	case *types.Func:
		return &FuncValue{expr: here, Obj: obj}
	case *types.Var:
		if obj.Kind() == types.PackageVar {
			return &Global{here, obj}
		}
		return local(b.variable(obj), here.syntax)
	}
	return &Op{expr: here}
}

func (b *builder) selector(here expr, e *ast.SelectorExpr) Value {
	sel := b.info.Selections[e]
	if sel == nil || sel.Kind() == types.MethodExpr {
		return b.object(here, b.info.Uses[e.Sel])
	}
	x := b.expr(e.X)
	for _, field := range access.Fields(sel) {
		if isPointer(x.Type()) {
			x = deref(x, x.Syntax())
		}
		x = &Field{expr{field.Type(), e.X}, x, field}
	}
	method, ok := sel.Obj().(*types.Func)
	if !ok {
		if field, ok := x.(*Field); ok {
			field.expr = here
		}
		return x
	}
	switch has, wants := isPointer(x.Type()), isPointer(method.Signature().Recv().Type()); {
	case wants && !has && !types.IsInterface(x.Type()):
		x = address(x, x.Syntax())
	case has && !wants:
		x = deref(x, x.Syntax())
	}
	return &FuncValue{expr: here, Obj: method, Recv: x}
}

func isPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}

func deref(x Value, syntax ast.Expr) Value {
	if addr, ok := x.(*Addr); ok {
		return addr.X
	}
	t := types.Type(invalidType)
	if pointer, ok := gotype.Core(x.Type()).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	return &Deref{expr{t, syntax}, x}
}

func address(x Value, syntax ast.Expr) Value {
	if v, _ := enclosingVar(x); v != nil {
		v.Addressed = true
	}
	return &Addr{expr{types.NewPointer(x.Type()), syntax}, x}
}

// enclosingVar returns the variable in whose own memory a place lies, or nil,
// and whether the place is all of it.
func enclosingVar(place Value) (v *Var, whole bool) {
	switch place := place.(type) {
	case *Local:
		return place.Var, true
	case *Field:
		v, _ = enclosingVar(place.X)
	case *Element:
		if _, array := place.X.Type().Underlying().(*types.Array); array {
			v, _ = enclosingVar(place.X)
		}
	}
	return v, false
}

// indexed lowers an operand that may be a pointer to an array.
func (b *builder) indexed(e ast.Expr) Value {
	x := b.expr(e)
	if isPointer(x.Type()) {
		return deref(x, e)
	}
	return x
}

func (b *builder) slice(here expr, e *ast.SliceExpr) Value {
	args := []Value{b.indexed(e.X), nil, nil, nil}
	for i, bound := range []ast.Expr{e.Low, e.High, e.Max} {
		if bound != nil {
			args[i+1] = b.expr(bound)
		}
	}
	return &Op{expr: here, Kind: Slice, Args: args}
}

func (b *builder) unary(here expr, e *ast.UnaryExpr) Value {
	x := b.expr(e.X)
	switch e.Op {
	case token.AND:
		return address(x, e)
	case token.ARROW:
		return b.receive(e, x, nil)[0]
	case token.NOT:
		return not(e, x)
	}
	return &Op{expr: here, Kind: Arithmetic, Token: e.Op, Args: []Value{x}}
}

func (b *builder) binary(here expr, e *ast.BinaryExpr) Value {
	x := b.expr(e.X)
	if e.Op == token.LAND || e.Op == token.LOR {
		return b.logical(e, b.save(e, x))
	}
	y := b.expr(e.Y)
	switch e.Op {
	case token.EQL:
		return equal(e, x, y)
	case token.NEQ:
		return not(e, equal(e, x, y))
	case token.LSS:
		return op(Less, boolType, e, x, y)
	case token.GTR:
		return op(Less, boolType, e, y, x)
	case token.LEQ:
		return not(e, op(Less, boolType, e, y, x))
	case token.GEQ:
		return not(e, op(Less, boolType, e, x, y))
	}
	return &Op{expr: here, Kind: Arithmetic, Token: e.Op, Args: []Value{x, y}}
}

// logical lowers && and || where their value is needed.
func (b *builder) logical(e *ast.BinaryExpr, x Value) Value {
	kind, goesOn := And, x
	if e.Op == token.LOR {
		kind, goesOn = Or, not(nil, x)
	}
	var y Value
	b.when(e.X, goesOn, func() { y = b.save(e, b.expr(e.Y)) })
	return op(kind, boolType, e, x, y)
}

func not(syntax ast.Expr, x Value) Value { return op(Not, boolType, syntax, x) }

func equal(syntax ast.Expr, x, y Value) Value {
	if _, constant := x.(*Const); constant {
		x, y = y, x
	}
	return op(Equal, boolType, syntax, x, y)
}

func is(x Value, t types.Type) Value {
	test := op(Is, boolType, nil, x)
	test.Tested = t
	return test
}

func (b *builder) composite(here expr, e *ast.CompositeLit) Value {
	pointer, implied := gotype.Core(here.typ).(*types.Pointer) // {...} in []*T{{...}}
	if implied {
		here.typ = pointer.Elem()
	}
	c := &Composite{expr: here, Entries: make([]Entry, len(e.Elts))}
	fields, isStruct := gotype.Core(here.typ).(*types.Struct)
	for i, elt := range e.Elts {
		entry := &c.Entries[i]
		switch pair, keyed := elt.(*ast.KeyValueExpr); {
		case keyed && isStruct:
			entry.Field, _ = b.info.Uses[pair.Key.(*ast.Ident)].(*types.Var)
			elt = pair.Value
		case keyed:
			entry.Key, elt = b.expr(pair.Key), pair.Value
		case isStruct:
			entry.Field = fields.Field(i)
		}
		entry.Value = b.expr(elt)
	}
	if implied {
		return address(c, e)
	}
	return c
}

// receive takes a value from a channel, and returns it and whether there was one.
func (b *builder) receive(syntax ast.Expr, channel Value, in *ast.SelectStmt) []Value {
	t := gotype.Elem(channel.Type())
	if t == nil {
		t = invalidType
	}
	r := &Receive{Chan: channel, Value: b.temporary(t), OK: b.temporary(boolType), Select: in}
	r.Value.assignedBy(r)
	r.OK.assignedBy(r)
	b.emit(r, syntax)
	if !HasDefault(in) {
		b.join(channel, in)
	}
	return []Value{local(r.Value, syntax), local(r.OK, nil)}
}
