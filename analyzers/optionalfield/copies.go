package optionalfield

import (
	"go/ast"
	"go/types"
	"iter"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// valueOf returns the one value of the local variable x, or nil.
func (f fixer) valueOf(x ast.Expr) ast.Expr {
	if v := stmt.Var(f.pkg.Info, x); v != nil && v.Kind() == types.LocalVar && len(f.pkg.Stores(v)) == 1 {
		return f.pkg.Stores(v)[0].Value
	}
	return nil
}

// sourceOf returns where the variable u gets its map. It is not valid if there may be several places.
func (f fixer) sourceOf(u use) (source inspector.Cursor) {
	if value := f.valueOf(u.Node().(ast.Expr)); value != nil && types.Identical(f.pkg.Info.TypeOf(value), f.pkg.Info.TypeOf(u.Node().(ast.Expr))) {
		source, _ = f.pkg.Root.FindNode(value)
	}
	return source
}

// argumentFor returns what the only caller gives to the parameter u. It is not valid if there are others.
func (f fixer) argumentFor(u use) (argument inspector.Cursor) {
	in, v := f.pkg.Enclosing(u.Cursor), stmt.Var(f.pkg.Info, u.Node().(ast.Expr))
	i := slices.Index(slices.Collect(in.Sig.Params().Variables()), v)
	if i < 0 || len(f.pkg.Stores(v)) > 0 || len(in.Callers) != 1 {
		return argument
	}
	if call := in.Callers[0]; i < len(call.Expr.Args) && types.Identical(f.pkg.Info.TypeOf(call.Expr.Args[i]), v.Type()) {
		argument = call.Cursor.Child(call.Expr.Args[i])
	}
	return argument
}

// setBack returns the statement after the store that puts the variable u where it came from.
// It is not valid if there is none, or if source is not.
//
//	pod.Labels = labels    pod.SetLabels(labels)
func (f fixer) setBack(u use, source inspector.Cursor) (none inspector.Cursor) {
	for c := range f.later(u) {
		s := stmt.Holding(c)
		if !source.Valid() || !s.Parent().Contains(u.Cursor) {
			continue
		}
		if assign, ok := c.Parent().Node().(*ast.AssignStmt); ok && c.ParentEdgeKind() == edge.AssignStmt_Rhs {
			if f.fieldName(c.Parent().Child(assign.Lhs[c.ParentEdgeIndex()])) == f.fieldName(source) {
				return s
			}
		} else if c.Parent().Parent() == s && f.fieldName(c.Parent()) == f.fieldName(source) {
			return s
		}
	}
	return none
}

// goesStraight reports whether nothing can tell where the map is from source up to a later
// statement: the code there does not leave, only logs, and uses no map of the object but the entries of u.
func (f fixer) goesStraight(u use, source, until inspector.Cursor) bool {
	taken := stmt.Holding(source)
	place, ok := f.placeOf(source)
	if !ok || taken.Parent() != until.Parent() || taken.Index() >= until.Index() {
		return false
	}
	between, names := stmt.Before(until)[taken.ParentEdgeIndex()+1:], f.pkg.Names(source, place)
	for _, s := range between {
		for c, v := range stmt.Vars(f.pkg.Info, s) {
			if v == stmt.Var(f.pkg.Info, u.Node().(ast.Expr)) && c.ParentEdgeKind() != edge.IndexExpr_X ||
				slices.ContainsFunc(names, func(p access.Path) bool { return p.Var == v }) && !f.isPlainField(outermost(c)) {
				return false
			}
		}
	}
	return f.pkg.Of(between...).Beyond(effects.Log) == "" && !slices.ContainsFunc(between, f.mayLeave)
}

// isPlainField reports whether c is like pod.Name, which tells nothing of a map.
func (f fixer) isPlainField(c inspector.Cursor) bool {
	return !stmt.Has[*ast.IndexExpr](c) && !effects.HasPointers(f.pkg.Info.TypeOf(c.Node().(ast.Expr)))
}

// fieldName returns pod.Labels for that field, for pod.ObjectMeta.Labels, and for calls of its getter and setter.
func (f fixer) fieldName(c inspector.Cursor) string {
	name := f.Text(c.Node())
	if object, field := f.accessed(c); object != nil {
		name = f.Text(object) + "." + field
	}
	return strings.Replace(name, "."+kube.MetadataField+".", ".", 1)
}

// isHandedOn reports whether the copy that u lies in is returned, assigned or passed on after the store.
func (f fixer) isHandedOn(u use) bool {
	for c := range f.later(u) {
		for c.ParentEdgeKind() == edge.UnaryExpr_X || c.ParentEdgeKind() == edge.SelectorExpr_X && strings.HasPrefix(u.String()+".", f.Text(c.Parent().Node())+".") {
			c = c.Parent()
		}
		switch c.ParentEdgeKind() {
		case edge.ReturnStmt_Results, edge.AssignStmt_Rhs, edge.KeyValueExpr_Value, edge.CompositeLit_Elts:
			return true
		case edge.CallExpr_Args:
			if entry := f.pkg.Entry(c.Parent().Node().(*ast.CallExpr)); !entry.Reports() && !entry.Changes(c.ParentEdgeIndex()) {
				return true
			}
		}
	}
	return false
}

// later yields the mentions, after u, of the variable that it lies in.
func (f fixer) later(u use) iter.Seq[inspector.Cursor] {
	root := u.Cursor
	for _, ok := root.Node().(*ast.SelectorExpr); ok; _, ok = root.Node().(*ast.SelectorExpr) {
		root = root.ChildAt(edge.SelectorExpr_X, -1)
	}
	return func(yield func(inspector.Cursor) bool) {
		for c, v := range stmt.Vars(f.pkg.Info, f.pkg.Enclosing(u.Cursor).Outermost().Cursor) {
			if v == stmt.Var(f.pkg.Info, root.Node().(ast.Expr)) && c.Node().Pos() > u.Node().End() && !yield(c) {
				return
			}
		}
	}
}
