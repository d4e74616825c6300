package sharing

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/summary"
)

// A keptObject is a cached object that a function leaves in a field, where
// another function may find it:
//
//	c.current = pod
//	c.byName[name] = pod
type keptObject struct {
	field  *types.Var
	name   *ast.Ident // of the field, in the statement
	path   path       // from the field to the object
	origin *Origin
}

// noteKept looks at an assignment of v to lhs, or to the key lhs of a struct literal.
func (f *frame) noteKept(lhs ast.Expr, v value) {
	if !f.recording {
		return
	}
	var step path
	if index, ok := lhs.(*ast.IndexExpr); ok {
		lhs, step = index.X, element
	}
	if sel, ok := lhs.(*ast.SelectorExpr); ok {
		lhs = sel.Sel
	}
	name, _ := lhs.(*ast.Ident)
	field, ok := f.info.Uses[name].(*types.Var)
	if !ok || !field.IsField() || field.Exported() { // importers could store anything
		return
	}
	rs := v.whole()
	if len(rs) > 0 && !slices.ContainsFunc(rs, func(r ref) bool { return r.root.kind != cached || r.path != "" }) {
		f.found.kept = append(f.found.kept, keptObject{field.Origin(), name, step, rs[0].root.origin})
	}
}

// findKeepers finds the fields in which the package stores nothing but cached
// objects, and returns the functions that read them.
func (a *analyzer) findKeepers() []*summary.Func {
	keepers := map[*types.Var]keptObject{}
	proven := map[*ast.Ident]bool{}
	for _, found := range a.found {
		for _, k := range found.kept {
			if _, ok := keepers[k.field]; !ok {
				keepers[k.field] = k
			}
			proven[k.name] = true
		}
	}
	if len(keepers) == 0 {
		return nil
	}
	var readers []*summary.Func
	for cur := range a.pkg.Root.Preorder((*ast.Ident)(nil)) {
		name := cur.Node().(*ast.Ident)
		field, ok := a.info.Uses[name].(*types.Var)
		if !ok || proven[name] || keepers[field.Origin()].field == nil {
			continue
		}
		switch fn := a.pkg.Enclosing(cur); {
		case fn != nil && fn.Test:
		case a.mayStoreOther(cur):
			delete(keepers, field.Origin())
		case fn != nil:
			readers = append(readers, fn)
		}
	}
	a.keepers = keepers
	slices.SortFunc(readers, func(f, g *summary.Func) int { return f.Index - g.Index })
	return slices.Compact(readers)
}

// mayStoreOther reports whether this mention of a field may put an object in it.
func (a *analyzer) mayStoreOther(cur inspector.Cursor) bool {
	if cur.ParentEdgeKind() == edge.SelectorExpr_Sel {
		cur = cur.Parent()
	}
	if cur.ParentEdgeKind() == edge.IndexExpr_X {
		cur = cur.Parent()
	}
	switch parent := cur.Parent().Node().(type) {
	case *ast.KeyValueExpr:
		return parent.Key == cur.Node() && !a.isEmpty(parent.Value)
	case *ast.AssignStmt:
		return cur.ParentEdgeKind() == edge.AssignStmt_Lhs &&
			(len(parent.Lhs) != len(parent.Rhs) || !a.isEmpty(parent.Rhs[cur.ParentEdgeIndex()]))
	case *ast.UnaryExpr:
		return true
	}
	return false
}

// isEmpty matches nil, make(...) and an empty map or slice literal.
func (a *analyzer) isEmpty(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.CompositeLit:
		return len(e.Elts) == 0
	case *ast.CallExpr:
		name, _ := e.Fun.(*ast.Ident)
		return a.info.Uses[name] == types.Universe.Lookup("make")
	}
	return a.info.Types[e].IsNil()
}

// orKept returns v, the value of e, unless e is a field that holds cached
// objects and the function has not set it.
func (f *frame) orKept(e ast.Expr, v value) value {
	sel, ok := e.(*ast.SelectorExpr)
	if !ok || len(f.keepers) == 0 || len(v.whole()) != 1 || v.whole()[0].root.kind == cached {
		return v
	}
	field, ok := f.info.Uses[sel.Sel].(*types.Var)
	if !ok {
		return v
	}
	k, ok := f.keepers[field.Origin()]
	if !ok || len(f.memory.of(v.whole()[0].root).below(v.whole()[0].path)) > 0 {
		return v
	}
	origin := f.intern(originKey{at: f.fn.Cursor.Node(), variable: k.field}, k.origin.Read)
	origin.Kept = k.field
	if k.path == "" {
		return f.cachedValue(origin)
	}
	return f.holding(local, e, k.path, f.cachedValue(origin))
}
