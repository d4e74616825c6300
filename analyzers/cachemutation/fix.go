package cachemutation

import (
	"fmt"
	"go/ast"
	"go/types"
	"go/version"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/alias"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
)

// A copier is one way to give a variable memory of its own. It returns false
// if it does not suit the variable.
type copier func(*plan, *edit.Builder) bool

// copiers are in order of preference: the one that copies least comes first.
var copiers = []copier{cloneValues, deepCopyDefinition, deepCopy, deepCopyAsserted, deepCopyObject, deepCopyItem, deepCopyItems}

func fix(x *declarations, editor *edit.Editor, m alias.Mutation) *edit.Fix {
	vars := x.variablesAt(m.Writes[0].At)
	if vars == nil {
		return nil
	}
	plans := vars.plans(m)
	for _, copier := range copiers {
		for _, p := range plans {
			if b := editor.Fix(p.before); copier(p, b) {
				// A change that is sent was meant for the server, not for the cache's other readers.
				if p.doubtful || p.fate&sent == 0 {
					b.Unsafe("check that no other code expects to see the change in the original")
				}
				return b.Done(fmt.Sprintf("Copy %s before it is changed", p.name()))
			}
		}
	}
	return nil
}

// cloneValues mends a map or a slice of plain values:
//
//	labels := maps.Clone(pod.Labels)
func cloneValues(p *plan, b *edit.Builder) bool {
	var pkg string
	switch t := p.typ.Underlying().(type) {
	case *types.Map:
		if !refers(t.Elem()) {
			pkg = "maps"
		}
	case *types.Slice:
		if !refers(t.Elem()) {
			pkg = "slices"
		}
	}
	if pkg == "" || len(p.definitions) != 1 || !p.hasStandardClone() {
		return false
	}
	value := p.definitions[0].whole
	if t := p.Info.TypeOf(value.Node().(ast.Expr)); t == nil || !types.Identical(t, p.typ) || value.ParentEdgeKind() == edge.RangeStmt_X {
		return false
	}
	b.Replace(value.Node(), fmt.Sprintf("%s(%s)", b.Qualify(value, pkg, "Clone"), b.Text(value.Node())))
	return true
}

func (p *plan) hasStandardClone() bool {
	for file := range p.decl.Enclosing((*ast.File)(nil)) {
		v := p.Info.FileVersions[file.Node().(*ast.File)]
		return v == "" || version.Compare(v, "go1.21") >= 0
	}
	return false
}

// deepCopyDefinition mends a variable that is needed as soon as it is set, or
// that is only a second name for the object:
//
//	pod := obj.(*corev1.Pod).DeepCopy()
//	updated := pod.DeepCopy()
func deepCopyDefinition(p *plan, b *edit.Builder) bool {
	assign, ok := p.onlyDefinition()
	if !ok {
		return false
	}
	value := p.definitions[0].whole.Node().(ast.Expr)
	next, _ := assign.NextSibling()
	if next != p.before && !p.isSecondName() || !types.Identical(p.Info.TypeOf(value), p.typ) || !hasDeepCopy(p.typ) || isList(p.typ) {
		return false
	}
	switch value.(type) {
	case *ast.StarExpr, *ast.UnaryExpr:
		return false
	}
	b.Insert(value.End(), ".DeepCopy()")
	return true
}

// deepCopy mends a variable of a concrete API type, in place if it is needed only once:
//
//	pod = pod.DeepCopy()
//	shallow := *pod.DeepCopy()
func deepCopy(p *plan, b *edit.Builder) bool {
	if !hasDeepCopy(p.typ) {
		if !hasDeepCopy(types.NewPointer(p.typ)) || isList(p.typ) {
			return false
		}
		b.InsertBefore(p.before, fmt.Sprintf("%s = *%[1]s.DeepCopy()", p.name()))
		return true
	}
	if isList(p.typ) {
		return false
	}
	if only, ok := p.onlyUse(); ok && (isHandedOn(only) || only.ParentEdgeKind() == edge.StarExpr_X && isHandedOn(only.Parent())) {
		b.Insert(only.Node().End(), ".DeepCopy()")
	} else {
		b.InsertBefore(p.before, fmt.Sprintf("%s = %[1]s.DeepCopy()", p.name()))
	}
	return true
}

// deepCopyAsserted mends a store's item that is needed only once:
//
//	c.sync(item.(*corev1.Pod).DeepCopy())
func deepCopyAsserted(p *plan, b *edit.Builder) bool {
	only, ok := p.onlyUse()
	if !ok || only.ParentEdgeKind() != edge.TypeAssertExpr_X {
		return false
	}
	assertion := only.Parent()
	if !isHandedOn(assertion) || !hasDeepCopy(p.Info.TypeOf(assertion.Node().(ast.Expr))) {
		return false
	}
	b.Insert(assertion.Node().End(), ".DeepCopy()")
	return true
}

// deepCopyObject mends a variable of an interface type:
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

// deepCopyItem mends the item of a listed slice that a loop is at:
//
//	pods[i] = pods[i].DeepCopy()
func deepCopyItem(p *plan, b *edit.Builder) bool {
	slice, ok := p.typ.Underlying().(*types.Slice)
	if !ok || !hasDeepCopy(slice.Elem()) || !p.first {
		return false
	}
	item, before, ok := p.loopItem()
	if ok {
		b.InsertBefore(before, fmt.Sprintf("%s = %[1]s.DeepCopy()", b.Text(item)))
	}
	return ok
}

// deepCopyItems mends a listed slice whose items must keep their changes.
func deepCopyItems(p *plan, b *edit.Builder) bool {
	slice, ok := p.typ.Underlying().(*types.Slice)
	if !ok || !hasDeepCopy(slice.Elem()) || !p.first {
		return false
	}
	p.doubtful = true
	b.InsertBefore(p.before, fmt.Sprintf("for %s := range %s {\n%[2]s[%[1]s] = %[2]s[%[1]s].DeepCopy()\n}", b.Name(p.before, "i", "j", "n"), p.name()))
	return true
}

// isHandedOn reports whether the expression is an argument, or is assigned to something.
func isHandedOn(cur inspector.Cursor) bool {
	return slices.Contains([]edge.Kind{edge.CallExpr_Args, edge.AssignStmt_Rhs, edge.ValueSpec_Values, edge.KeyValueExpr_Value}, cur.ParentEdgeKind())
}

// hasDeepCopy reports whether x.DeepCopy() has the type of x. One that is
// promoted from an embedded ObjectMeta does not.
func hasDeepCopy(t types.Type) bool {
	result := resultOf(t, "DeepCopy")
	return result != nil && types.Identical(result, t)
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

// isList reports whether t is a list of API objects. To copy one would only
// undo UnsafeDisableDeepCopy.
func isList(t types.Type) bool {
	items, _, _ := types.LookupFieldOrMethod(t, true, nil, "Items")
	return items != nil && kube.IsObject(t)
}
