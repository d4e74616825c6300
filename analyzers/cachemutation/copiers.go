package cachemutation

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A copier is one way to give a variable memory of its own. It returns false
// if it does not suit the variable.
type copier func(*plan, *edit.Builder) bool

// copiers are in order of preference: the one that copies least comes first.
var copiers = []copier{cloneValues, deepCopyDefinition, deepCopy, deepCopyAsserted, deepCopyObject, deepCopyItems}

// cloneValues copies a map or a slice of plain values:
//
//	labels := maps.Clone(pod.Labels)
func cloneValues(p *plan, b *edit.Builder) bool {
	pkg := "slices"
	switch p.typ.Underlying().(type) {
	case *types.Map:
		pkg = "maps"
	case *types.Slice:
	default:
		return false
	}
	value := p.definedAs()
	if value == nil || refers(gotype.Elem(p.typ)) || stmt.BeforeGo(p.pkg.Info, p.before, "go1.21") {
		return false
	}
	b.Replace(value, fmt.Sprintf("%s(%s)", b.Qualify(p.cursor(value), pkg, "Clone"), b.Text(value)))
	return true
}

// definedAs returns the one expression that gives the variable the object, if it has the variable's type.
func (p *plan) definedAs() ast.Expr {
	assign := p.onlyDefinition()
	if assign == nil || assign.From.Syntax() == nil || p.cursor(assign.From.Syntax()).ParentEdgeKind() != edge.AssignStmt_Rhs {
		return nil
	}
	if value := assign.From.Syntax(); types.Identical(p.pkg.Info.TypeOf(value), p.typ) {
		return value
	}
	return nil
}

// deepCopyDefinition copies a variable that is needed as soon as it is set, or
// that is only a second name for the object:
//
//	pod := obj.(*corev1.Pod).DeepCopy()
//	updated := pod.DeepCopy()
func deepCopyDefinition(p *plan, b *edit.Builder) bool {
	value := p.definedAs()
	switch value.(type) {
	case nil, *ast.StarExpr, *ast.UnaryExpr:
		return false
	}
	if next, _ := p.cursor(value).Parent().NextSibling(); next != p.before && !p.isSecondName() || !hasDeepCopy(p.typ) {
		return false
	}
	b.Insert(value.End(), ".DeepCopy()")
	return true
}

// deepCopy copies a variable of a concrete API type, in place if it is needed only once:
//
//	pod = pod.DeepCopy()
//	shallow := *pod.DeepCopy()
func deepCopy(p *plan, b *edit.Builder) bool {
	only, once := p.onlyUse()
	switch {
	case hasDeepCopy(p.typ) && once && (isHandedOn(only) || only.ParentEdgeKind() == edge.StarExpr_X && isHandedOn(only.Parent())):
		b.Insert(only.Node().End(), ".DeepCopy()")
	case hasDeepCopy(p.typ):
		b.InsertBefore(p.before, fmt.Sprintf("%s = %[1]s.DeepCopy()", p.name()))
	case hasDeepCopy(types.NewPointer(p.typ)):
		b.InsertBefore(p.before, fmt.Sprintf("%s = *%[1]s.DeepCopy()", p.name()))
	default:
		return false
	}
	return true
}

// deepCopyAsserted copies a store's item that is needed only once:
//
//	c.sync(item.(*corev1.Pod).DeepCopy())
func deepCopyAsserted(p *plan, b *edit.Builder) bool {
	only, once := p.onlyUse()
	if !once || only.ParentEdgeKind() != edge.TypeAssertExpr_X {
		return false
	}
	assertion := only.Parent()
	if !isHandedOn(assertion) || !hasDeepCopy(p.pkg.Info.TypeOf(assertion.Node().(ast.Expr))) {
		return false
	}
	b.Insert(assertion.Node().End(), ".DeepCopy()")
	return true
}

// deepCopyObject copies a variable of an interface type:
//
//	obj = obj.DeepCopyObject().(client.Object)
func deepCopyObject(p *plan, b *edit.Builder) bool {
	result := resultOf(p.typ, "DeepCopyObject")
	if result == nil || !types.IsInterface(p.typ) || p.mayBeNil() {
		return false
	}
	text := fmt.Sprintf("%s = %[1]s.DeepCopyObject()", p.name())
	if !types.AssignableTo(result, p.typ) {
		text += ".(" + b.Type(p.before, p.typ) + ")"
	}
	b.InsertBefore(p.before, text)
	return true
}

// deepCopyItems copies the item of a listed slice that a loop is at, or else all of them:
//
//	pods[i] = pods[i].DeepCopy()
func deepCopyItems(p *plan, b *edit.Builder) bool {
	slice, ok := p.typ.Underlying().(*types.Slice)
	if !ok || !hasDeepCopy(slice.Elem()) || slices.ContainsFunc(p.others, func(v *ir.Var) bool { return v.Obj != nil }) {
		return false
	}
	if item, before, ok := p.loopItem(); ok {
		b.InsertBefore(before, fmt.Sprintf("%s = %[1]s.DeepCopy()", b.Text(item)))
	} else {
		b.InsertBefore(p.before, fmt.Sprintf("for %s := range %s {\n%[2]s[%[1]s] = %[2]s[%[1]s].DeepCopy()\n}", b.Name(p.before, "i", "j", "n"), p.name()))
	}
	return true
}

// loopItem returns s[i] if all needs are of that item in a range over s, and
// the statement of the loop's body before which to copy it.
func (p *plan) loopItem() (item ast.Node, before inspector.Cursor, ok bool) {
	loop, ok := p.before.Node().(*ast.RangeStmt)
	if !ok || loop.Value != nil || loop.Key == nil || stmt.Var(p.pkg.Info, loop.X) != p.variable.Obj {
		return nil, before, false
	}
	for _, u := range p.later {
		if contains(loop.Body, u.at) {
			indexed, ok := p.cursor(u.at).Parent().Node().(*ast.IndexExpr)
			if !ok || stmt.Var(p.pkg.Info, indexed.Index) != stmt.Var(p.pkg.Info, loop.Key) {
				return nil, before, false
			}
			item = indexed
		}
	}
	if item == nil || !contains(loop.Body, p.needs[0]) || !contains(loop.Body, p.needs[len(p.needs)-1]) {
		return nil, before, false
	}
	for before = p.cursor(p.needs[0]); before.Parent().Node() != loop.Body; {
		before = before.Parent()
	}
	return item, before, true
}

// onlyUse returns the expression for the variable, if that is read only once
// from the plan's statement on, and not in a loop there.
func (p *plan) onlyUse() (only inspector.Cursor, ok bool) {
	rest := slices.DeleteFunc(slices.Clone(p.later), func(u *use) bool { return u.at.Pos() < p.before.Node().Pos() })
	if len(rest) != 1 || p.field != "" || p.variable.Obj.Kind() == types.ResultVar || p.variable.Captured || p.variable.Addressed {
		return only, false
	}
	only = p.cursor(rest[0].at)
	for cur := range only.Enclosing() {
		if repeats(cur.Node()) && cur.Node().Pos() >= p.before.Node().Pos() {
			return only, false
		}
	}
	return only, true
}

// mayBeNil reports whether the plan's statement may be what checks that there is an object.
func (p *plan) mayBeNil() bool {
	switch p.before.Node().(type) {
	case *ast.IfStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt:
		isGiven := p.Origins[0].Param == p.variable.Obj && len(p.Origins[0].Callers) == 0
		return !isGiven && !p.followsErrorCheck() || slices.ContainsFunc(p.later, func(u *use) bool {
			test, ok := p.cursor(u.at).Parent().Node().(*ast.BinaryExpr)
			return ok && (test.Op == token.EQL || test.Op == token.NEQ)
		})
	}
	return false
}

// followsErrorCheck matches, above the plan's statement:
//
//	obj, err := lister.Get(name)
//	if err != nil { ...; return }
func (p *plan) followsErrorCheck() bool {
	assign := p.onlyDefinition()
	if assign == nil {
		return false
	}
	read := p.cursor(assign.Syntax())
	next, ok := read.NextSibling()
	if !ok || next == p.before || !read.Parent().Contains(p.before) || !stmt.Guards(p.pkg.Info, next.Node(), stmt.ErrorOf(p.pkg.Info, read.Node())) {
		return false
	}
	_, leaves := stmt.Last(next.Node().(*ast.IfStmt).Body).(*ast.ReturnStmt)
	return leaves && !next.Contains(p.before)
}

// isHandedOn reports whether the expression is an argument, or is assigned to something.
func isHandedOn(cur inspector.Cursor) bool {
	return slices.Contains([]edge.Kind{edge.CallExpr_Args, edge.AssignStmt_Rhs, edge.ValueSpec_Values, edge.KeyValueExpr_Value}, cur.ParentEdgeKind())
}

// hasDeepCopy reports whether x.DeepCopy() has the type of x. One that is promoted from
// an embedded ObjectMeta does not. To copy a list would only undo UnsafeDisableDeepCopy.
func hasDeepCopy(t types.Type) bool {
	result := resultOf(t, "DeepCopy")
	if result == nil || !types.Identical(result, t) {
		return false
	}
	items, _, _ := types.LookupFieldOrMethod(t, true, nil, kube.ItemsField)
	return items == nil || !kube.IsObject(t)
}

// resultOf returns the result of a method that has one, and no parameters.
func resultOf(t types.Type, method string) types.Type {
	if t == nil {
		return nil
	}
	obj, _, _ := types.LookupFieldOrMethod(t, false, nil, method)
	fn, ok := obj.(*types.Func)
	if !ok || fn.Signature().Params().Len() > 0 || fn.Signature().Results().Len() != 1 {
		return nil
	}
	return fn.Signature().Results().At(0).Type()
}
