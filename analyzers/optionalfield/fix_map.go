package optionalfield

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// makeMap makes the map where the object gets it. In a mere copy of the field,
// it would turn the panic into a store that is lost.
func (f fixer) makeMap(u use) {
	if u.ParentEdgeKind() == edge.CallExpr_Args {
		f.Unsafe(fmt.Sprintf(emptyMap, u))
	}
	source, argument := f.sourceOf(u), f.argumentFor(u)
	switch back := f.setBack(u, source); {
	case f.canSet(u.Cursor):
		f.makeInObject(u)
	case back.Valid():
		if f.proveSole(use{source, u.how}); !f.goesStraight(u, source, back) {
			f.Unsafe(fmt.Sprintf(setBackLate, u))
		}
		f.makeBefore(f.statementOf([]use{u}), u.Node().(ast.Expr))
	case source.Valid() && f.canSet(source):
		f.makeAhead(u, source)
	case f.isHandedOn(u):
		f.Unsafe(fmt.Sprintf(mapOfCopy, u))
		f.makeBefore(f.statementOf([]use{u}), u.Node().(ast.Expr))
	case argument.Valid() && f.canSet(argument):
		f.makeAhead(u, argument)
	default:
		f.Withhold(lostStore)
	}
}

// makeInObject makes a map that [fixer.canSet] accepts, before its statement.
func (f fixer) makeInObject(u use) {
	s, x := f.statementOf([]use{u}), u.Node().(ast.Expr)
	f.proveSole(u)
	object, field := f.accessed(u.Cursor)
	if object == nil {
		f.makeBefore(s, x)
		return
	}
	if types.IsInterface(f.pkg.Info.TypeOf(object)) { // it may be an Unstructured
		f.Unsafe(fmt.Sprintf(mapOfCopy, u))
	}
	f.InsertBefore(s, fmt.Sprintf("if %s == nil {\n%s.Set%s(%s)\n}", f.Text(x), f.Text(object), field, f.empty(s, x)))
}

// makeAhead makes the map in the object before the variable u gets it from there.
func (f fixer) makeAhead(u use, source inspector.Cursor) {
	field, store := use{source, u.how}, stmt.Holding(u.Cursor)
	if f.Builder = f.In(source); !f.isCovered(field) {
		f.makeInObject(field)
	}
	// Only a run that goes straight on to the store panicked before.
	if !f.goesStraight(u, source, store) {
		f.Unsafe(fmt.Sprintf(emptyMap, field))
	}
	f.cover([]use{u}, append(stmt.After(store), store)...)
}

func (f fixer) mayLeave(s inspector.Cursor) bool { return len(stmt.Exits(f.pkg.Info, s)) > 0 }

// canSet reports whether a new map can be put in the object that x, a field or a getter's call, lies in.
func (f fixer) canSet(x inspector.Cursor) bool {
	if f.pkg.Of(x).Beyond(0) != "" {
		return false
	}
	object, field := f.accessed(x)
	if object == nil {
		return f.isInObject(x)
	}
	t := f.pkg.Info.TypeOf(object)
	setter, _, _ := types.LookupFieldOrMethod(t, true, nil, "Set"+field)
	_, isValue := t.Underlying().(*types.Struct)
	return setter != nil && !kube.IsUnstructured(t) && (!isValue || f.isOwn(object, x))
}

// accessed returns obj and Labels if c is a call such as obj.GetLabels() or obj.SetLabels(m).
func (f fixer) accessed(c inspector.Cursor) (object ast.Expr, field string) {
	if call, ok := c.Node().(*ast.CallExpr); ok {
		if method, ok := call.Fun.(*ast.SelectorExpr); ok && f.pkg.Entry(call).Accessor.Field != "" {
			return method.X, f.pkg.Entry(call).Accessor.Field
		}
	}
	return nil, ""
}

// isInObject reports whether x is a field of the object itself.
func (f fixer) isInObject(x inspector.Cursor) bool {
	field, ok := x.Node().(*ast.SelectorExpr)
	return ok && f.pkg.Info.Types[field].Assignable() && f.isOwn(field, x)
}

// isOwn reports whether x lies behind a pointer or in a list, or in a variable that a request reads or sends.
func (f fixer) isOwn(x ast.Expr, at inspector.Cursor) bool {
	switch x := x.(type) {
	case *ast.SelectorExpr:
		if address, ok := f.valueOf(x.X).(*ast.UnaryExpr); ok && address.Op == token.AND {
			return f.isOwn(address.X, at)
		}
		selection := f.pkg.Info.Selections[x]
		return selection != nil && (selection.Indirect() || f.isOwn(x.X, at))
	case *ast.Ident:
		for in := f.pkg.Enclosing(at); in != nil; in = in.Parent {
			for instr := range f.pkg.Lower(in).Instrs() {
				if v := exchanged(instr); v != nil && v == stmt.Var(f.pkg.Info, x) {
					return true
				}
			}
		}
	case *ast.IndexExpr, *ast.CompositeLit:
		return true
	}
	return false
}

// exchanged returns the variable that an instruction reads from the API server or sends to it, or nil.
func exchanged(instr ir.Instr) *types.Var {
	call, ok := instr.(*ir.Call)
	if !ok {
		return nil
	}
	var object access.Path
	switch e := kube.Lookup(call.Callee); {
	case e.Object.Upserts():
		object, _ = effects.PathOf(ir.Origin(call.Args[kube.UpsertedArgument]))
	case e.IsRequest() && e.Request.Object >= 0:
		object, _ = effects.PathOf(ir.Origin(call.Args[e.Request.Object]))
	}
	return object.Var
}
