package alias

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/edge"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// evalAll returns the n values of a list of expressions, or of a single one
// that has several.
func (f *frame) evalAll(list []ast.Expr, n int) []value {
	values := make([]value, max(n, len(list)))
	if len(list) == 1 {
		if call, ok := ast.Unparen(list[0]).(*ast.CallExpr); ok {
			copy(values, f.evalCall(call))
			return values
		}
	}
	for i, e := range list {
		values[i] = f.eval(e)
	}
	return values
}

// eval makes the calls in e and returns its value, or nil if that can refer to nothing.
func (f *frame) eval(e ast.Expr) value {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return f.eval(e.X)
	case *ast.Ident, *ast.SelectorExpr, *ast.IndexExpr, *ast.IndexListExpr, *ast.StarExpr:
		return f.evalPlace(e)
	case *ast.CallExpr:
		return f.evalAll([]ast.Expr{e}, 1)[0]
	case *ast.CompositeLit:
		return f.composite(e)
	case *ast.FuncLit:
		return f.literal(e)
	case *ast.TypeAssertExpr:
		return asserted(f.eval(e.X), f.info.TypeOf(e.Type))
	case *ast.SliceExpr:
		return f.slice(e)
	case *ast.UnaryExpr:
		return f.unary(e)
	case *ast.BinaryExpr:
		f.eval(e.X)
		f.eval(e.Y)
	}
	return nil
}

func (f *frame) evalPlace(e ast.Expr) value {
	t := f.info.TypeOf(e)
	if pair, ok := t.(*types.Tuple); ok { // v, ok := m[k]
		t = pair.At(0).Type()
	}
	if !f.tracked(t) {
		f.evalOperands(e)
		return nil
	}
	if gotype.IsFunc(t) && f.namesFunc(e) {
		return f.funcValue(e)
	}
	return f.orKept(e, f.memory.read(f.place(e)))
}

// evalOperands makes the calls in an expression whose value does not matter.
func (f *frame) evalOperands(e ast.Expr) {
	switch e := e.(type) {
	case *ast.Ident:
	case *ast.SelectorExpr:
		f.evalOperands(e.X)
	case *ast.StarExpr:
		f.evalOperands(e.X)
	case *ast.IndexExpr:
		f.evalOperands(e.X)
		f.evalOperands(e.Index)
	case *ast.IndexListExpr:
	default:
		f.eval(e)
	}
}

// namesFunc reports whether e is a declared function or a method.
func (f *frame) namesFunc(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.Ident:
		_, ok := f.info.Uses[e].(*types.Func)
		return ok
	case *ast.SelectorExpr:
		return f.namesFunc(e.Sel)
	case *ast.IndexExpr:
		return f.namesFunc(e.X)
	}
	_, instance := e.(*ast.IndexListExpr)
	return instance
}

func (f *frame) place(e ast.Expr) place {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return f.place(e.X)
	case *ast.Ident:
		if v, ok := f.info.ObjectOf(e).(*types.Var); ok && f.tracked(v.Type()) {
			return f.variable(v)
		}
		return place{}
	case *ast.SelectorExpr:
		sel := f.info.Selections[e]
		if sel == nil {
			return f.place(e.Sel)
		}
		p, _ := f.selected(e.X, sel.Index(), sel.Kind() == types.FieldVal)
		return p
	case *ast.IndexExpr:
		f.evalOperands(e.Index)
		return f.memory.walk(place{value: f.eval(e.X)}, element)
	case *ast.StarExpr:
		return f.memory.walk(place{value: f.eval(e.X)}, pointee)
	}
	return place{value: f.eval(e)}
}

// selected follows a selection's fields from x. A method's index ends in the
// method, so for one the result is its receiver.
func (f *frame) selected(x ast.Expr, index []int, isField bool) (place, types.Type) {
	if !isField {
		index = index[:len(index)-1]
	}
	t := f.info.TypeOf(x)
	var p place
	if _, pointer := gotype.Core(t).(*types.Pointer); pointer {
		p.value = f.eval(x)
	} else {
		p = f.place(x)
	}
	for _, i := range index {
		if pointer, ok := gotype.Core(t).(*types.Pointer); ok {
			p, t = f.memory.walk(p, pointee), pointer.Elem()
		}
		fields, ok := gotype.Core(t).(*types.Struct)
		if !ok {
			return place{}, t
		}
		p, t = f.memory.walk(p, field(fields.Field(i).Name())), fields.Field(i).Type()
	}
	return p, t
}

// receiver returns the value that the call x.m() gives to m.
func (f *frame) receiver(e *ast.SelectorExpr) value {
	sel := f.info.Selections[e]
	if !f.tracked(sel.Recv()) && !f.mayBePart(sel.Recv()) { // a client, say
		f.evalOperands(e.X)
		return nil
	}
	p, t := f.selected(e.X, sel.Index(), false)
	_, has := gotype.Core(t).(*types.Pointer)
	_, wants := gotype.Core(sel.Obj().(*types.Func).Signature().Recv().Type()).(*types.Pointer)
	switch {
	case types.IsInterface(t):
	case wants && !has:
		p = f.memory.walk(p, address)
	case has && !wants:
		p = f.memory.walk(p, pointee)
	}
	return f.memory.read(p)
}

func (f *frame) unary(e *ast.UnaryExpr) value {
	switch e.Op {
	case token.AND:
		if lit, ok := ast.Unparen(e.X).(*ast.CompositeLit); ok {
			return f.holding(local, e, pointee, f.composite(lit))
		}
		return f.memory.read(f.memory.walk(f.place(e.X), address))
	case token.ARROW:
		return f.memory.read(f.memory.walk(place{value: f.eval(e.X)}, element))
	}
	f.eval(e.X)
	return nil
}

func (f *frame) slice(e *ast.SliceExpr) value {
	for _, bound := range []ast.Expr{e.Low, e.High, e.Max} {
		f.eval(bound)
	}
	v := f.eval(e.X)
	if e.High != nil && e.Max == nil {
		return shortened(v)
	}
	return v
}

func shortened(v value) value {
	return valueOf(mapped(v.whole(), func(r ref) ref { return ref{r.root, r.path, true} }).normal()...)
}

func (f *frame) composite(lit *ast.CompositeLit) value {
	t := gotype.Core(f.info.TypeOf(lit))
	pointer, implied := t.(*types.Pointer) // {...} in []*T{{...}}
	if implied {
		t = gotype.Core(pointer.Elem())
	}
	fields, isStruct := t.(*types.Struct)
	var contents value
	if isStruct {
		contents = valueOf(ref{root: f.root(rootKey{node: lit, serial: -2})})
	}
	for i, elt := range lit.Elts {
		var key ast.Expr
		if pair, ok := elt.(*ast.KeyValueExpr); ok {
			key, elt = pair.Key, pair.Value
		}
		switch v := f.eval(elt); {
		case f.isNew(v, elt), f.isName(key):
		case !isStruct:
			contents = contents.union(v)
		case key == nil:
			contents = contents.with(field(fields.Field(i).Name()), v)
		default:
			f.noteKept(key, "", v)
			contents = contents.with(field(key.(*ast.Ident).Name), v)
		}
	}
	if !isStruct {
		contents = f.holding(local, lit, element, contents)
	} else if implied {
		contents = f.holding(local, lit, pointee, contents)
	}
	return contents
}

// literal returns a function literal as a value. One that is put where its
// calls cannot be followed is taken to run at once.
func (f *frame) literal(lit *ast.FuncLit) value {
	v := f.funcValue(lit)
	switch f.pkg.FuncAt(lit).Cursor.ParentEdgeKind() {
	case edge.CallExpr_Fun, edge.CallExpr_Args, edge.AssignStmt_Rhs, edge.ValueSpec_Values:
	default:
		f.call, f.serial = lit, 0
		f.runLiterals(v, site{at: lit})
	}
	return v
}

func (f *frame) funcValue(e ast.Expr) value {
	r := f.root(rootKey{kind: function, node: e})
	if r.targets.List == nil {
		r.targets = f.pkg.Resolve(e)
	}
	return valueOf(ref{root: r})
}
