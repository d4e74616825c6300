package sketch

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// value sketches an expression that is assigned or passed, which copies a struct.
func (k *sketcher) value(e ast.Expr) *Node { return copied(k.info.TypeOf(e), k.expr(e)) }

func copied(t types.Type, n *Node) *Node {
	if !isStruct(t) || n.Op == New || n.Op == Copy {
		return n
	}
	return typed(Copy, t, n)
}

// expr sketches e. A pointer and what it points to are one value.
func (k *sketcher) expr(e ast.Expr) *Node {
	tv := k.info.Types[e]
	t := k.info.TypeOf(e)
	if pair, ok := t.(*types.Tuple); ok && pair.Len() > 0 {
		t = pair.At(0).Type()
	}
	switch {
	case tv.Value != nil:
		return constantNode(tv.Value)
	case tv.IsNil():
		return &Node{Op: Nil}
	}
	switch e := e.(type) {
	case *ast.Ident:
		return k.object(e, k.info.ObjectOf(e))
	case *ast.SelectorExpr:
		return k.selector(e)
	case *ast.ParenExpr:
		return k.expr(e.X)
	case *ast.StarExpr:
		return k.expr(e.X)
	case *ast.SliceExpr:
		return typed(Resize, t, k.expr(e.X))
	case *ast.TypeAssertExpr:
		return k.expr(e.X)
	case *ast.IndexListExpr:
		return k.expr(e.X)
	case *ast.IndexExpr:
		if gotype.IsFunc(k.info.TypeOf(e.X)) {
			return k.expr(e.X)
		}
		return typed(Element, t, k.expr(e.X), k.expr(e.Index))
	case *ast.UnaryExpr:
		return k.unary(e, t)
	case *ast.BinaryExpr:
		return k.binary(e, t)
	case *ast.CompositeLit:
		return k.literal(e, t)
	case *ast.FuncLit:
		return &Node{Op: Closure, Sort: Function, Targets: []string{k.id(k.pkg.FuncAt(e))}}
	case *ast.CallExpr:
		if results := k.call(e); len(results) > 0 {
			return results[0]
		}
	}
	return typed(Compute, t)
}

// target sketches an expression that is assigned to.
func (k *sketcher) target(e ast.Expr) *Node {
	n := k.expr(e)
	if _, pointee := ast.Unparen(e).(*ast.StarExpr); pointee && !isStruct(k.info.TypeOf(e)) {
		return &Node{Op: Field, Sort: n.Sort, Name: "*", Args: []*Node{n}}
	}
	return n
}

func constantNode(v constant.Value) *Node {
	switch {
	case v.Kind() == constant.String:
		return &Node{Op: Text, Name: constant.StringVal(v)}
	case v.Kind() == constant.Bool && constant.BoolVal(v):
		return &Node{Op: Bool, Sort: Truth, Name: "true"}
	case v.Kind() == constant.Bool:
		return &Node{Op: Bool, Sort: Truth}
	case v.ExactString() == kube.ConflictCode:
		return &Node{Op: Text, Name: kube.ConflictCode}
	case constant.Sign(v) == 0:
		return &Node{Op: Number, Flags: Zero}
	}
	return &Node{Op: Number}
}

func (k *sketcher) zero(t types.Type) *Node {
	switch u := t.Underlying().(type) {
	case *types.Struct:
		return typed(New, t)
	case *types.Basic:
		switch {
		case u.Info()&types.IsBoolean != 0:
			return &Node{Op: Bool, Sort: Truth}
		case u.Info()&types.IsString != 0:
			return &Node{Op: Text}
		}
		return &Node{Op: Number, Flags: Zero}
	}
	return &Node{Op: Nil}
}

func (k *sketcher) object(e ast.Expr, obj types.Object) *Node {
	switch obj := obj.(type) {
	case *types.Func:
		return k.function(e, obj)
	case *types.Var:
		if obj.Kind() != types.PackageVar {
			return k.variable(obj)
		}
		switch {
		case kube.Lookup(obj).Lifetime == kube.NeverEnds:
			return &Node{Op: Context, Flags: Endless}
		case kube.Lookup(obj).Object == kube.PatchesWhole:
			return &Node{Op: Patch}
		}
		n := typed(Global, obj.Type())
		n.Name = kube.Name(obj)
		return n
	}
	return &Node{Op: Compute}
}

// function sketches a declared function that is used as a value.
func (k *sketcher) function(e ast.Expr, fn *types.Func) *Node {
	n := &Node{Op: Closure, Sort: Function, Targets: k.ids(k.pkg.Resolve(e))}
	if role := kube.Lookup(fn).Errors; role == kube.TestsConflict || role == kube.TestsOther {
		err := &Node{Op: Load, Sort: Error, Var: 1}
		test := &Node{Op: Failure, Sort: Truth, Var: int(role), Args: []*Node{err}}
		id := fn.FullName()
		if k.funcs[id] == nil {
			k.funcs[id] = &Func{
				ID: id, Name: fn.Name(), Decl: id, Params: []*Node{err},
				Blocks: []Block{{Steps: []*Node{{Op: Return, Sort: Truth, Args: []*Node{test}}}}},
			}
		}
		n.Targets = []string{id}
	}
	return n
}

func (k *sketcher) variable(v types.Object) *Node {
	if k.vars[v] == 0 {
		k.lastVar++
		k.vars[v] = k.lastVar
	}
	n := typed(Load, v.Type())
	n.Var = k.vars[v]
	if k.captured[v] {
		n.Flags = Shared
	}
	return n
}

func (k *sketcher) temporary(t types.Type) *Node {
	k.lastVar++
	n := typed(Load, t)
	n.Var = k.lastVar
	return n
}

func (k *sketcher) selector(e *ast.SelectorExpr) *Node {
	sel := k.info.Selections[e]
	switch {
	case sel == nil:
		return k.object(e, k.info.Uses[e.Sel])
	case sel.Kind() == types.FieldVal:
		return k.selected(e)
	}
	method := k.function(e, sel.Obj().(*types.Func))
	if sel.Kind() == types.MethodVal {
		method.Args = []*Node{k.selected(e)}
	}
	return method
}

// selected sketches the field that e selects, or the receiver of its method.
func (k *sketcher) selected(e *ast.SelectorExpr) *Node {
	n, owner := k.expr(e.X), k.info.TypeOf(e.X)
	for _, field := range access.Fields(k.info.Selections[e]) {
		n = fieldOf(n, owner, field.Name(), field.Type())
		owner = field.Type()
	}
	return n
}

func fieldOf(x *Node, owner types.Type, name string, t types.Type) *Node {
	n := typed(Field, t, x)
	n.Name = name
	if n.Sort != Object && sortOf(owner) == Object {
		n.Op = Part
	}
	return n
}

func (k *sketcher) unary(e *ast.UnaryExpr, t types.Type) *Node {
	x := k.expr(e.X)
	switch e.Op {
	case token.NOT:
		return typed(Not, t, x)
	case token.ARROW:
		return typed(Signal, t, x)
	case token.AND:
		if x.Op == Load && !isStruct(k.info.TypeOf(e.X)) {
			// Whoever gets the address may look at the variable, or set it.
			k.assign(e, x, typed(Signal, k.info.TypeOf(e.X), x))
		}
		return x
	}
	return typed(Compute, t, x)
}

func (k *sketcher) binary(e *ast.BinaryExpr, t types.Type) *Node {
	n := typed(Compute, t, k.expr(e.X), k.expr(e.Y))
	switch {
	case e.Op == token.LAND:
		n.Op = And
	case e.Op == token.LOR:
		n.Op = Or
	case e.Op == token.EQL:
		n.Op = Equal
	case e.Op == token.NEQ:
		n.Op = Equal
		return typed(Not, t, n)
	case isNumber(t):
		n.Op = Count
	}
	return n
}

func (k *sketcher) literal(e *ast.CompositeLit, t types.Type) *Node {
	n := k.place(typed(New, t), e)
	if kube.IsOptimisticLock(t) {
		n.Flags |= Locked
	}
	if kube.HidesCause(t) {
		n.Flags |= Opaque
	}
	fields, _ := gotype.Deref(t).Underlying().(*types.Struct)
	for i, elt := range e.Elts {
		init := &Node{Op: Init, Name: "[]"}
		pair, keyed := elt.(*ast.KeyValueExpr)
		if keyed {
			elt = pair.Value
		}
		if fields != nil && keyed {
			init.Name = pair.Key.(*ast.Ident).Name
		} else if fields != nil {
			init.Name = fields.Field(i).Name()
		}
		n.Flags |= Filled
		// Most of a large literal is constants, which cannot matter but as a name.
		value := k.value(elt)
		if value.Op == Number || value.Op == Text && init.Name != "Name" && init.Name != "Namespace" && init.Name != "ResourceVersion" {
			continue
		}
		init.Args = []*Node{value}
		n.Args = append(n.Args, init)
	}
	return n
}
