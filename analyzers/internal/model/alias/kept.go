package alias

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// A keptObject is a cached object that a function leaves in a field, where
// another function may find it:
//
//	c.current = pod
//	c.byName[name] = pod
//	c.changes <- pod
//	c.queue.Add(pod)
type keptObject struct {
	field  *types.Var
	name   *ast.Ident // of the field, in the statement
	path   path       // from the field to the object
	origin *Origin
}

// noteKept looks at a store of v in holder, or in one of its elements.
func (f *frame) noteKept(holder ast.Expr, step path, v value) {
	rs := v.whole()
	if !f.recording || len(rs) == 0 || slices.ContainsFunc(rs, func(r ref) bool { return r.root.kind != cached || r.path != "" }) {
		return
	}
	if name, field := f.fieldOf(holder); field != nil && !field.Exported() { // importers could store anything
		f.found.kept = append(f.found.kept, keptObject{field, name, step, rs[0].root.origin})
	}
}

// fieldOf returns the field that a selector or a struct literal's key names, or nil.
func (a *analyzer) fieldOf(e ast.Expr) (*ast.Ident, *types.Var) {
	if sel, ok := e.(*ast.SelectorExpr); ok {
		e = sel.Sel
	}
	name, _ := e.(*ast.Ident)
	if field, ok := a.info.Uses[name].(*types.Var); ok && field.IsField() {
		return name, field.Origin()
	}
	return nil, nil
}

// queue makes a call of a work queue's method, if it is one.
func (f *frame) queue(c *callgraph.Call, in invocation) ([]value, bool) {
	queue, method := kube.QueueOp(f.info, c.Expr)
	switch {
	case queue == nil:
		return nil, false
	case strings.HasPrefix(method, "Add") && len(in.args) > 1:
		f.noteKept(queue, element, in.args[1].value)
	case strings.HasPrefix(method, "Get"):
		if _, field := f.fieldOf(queue); f.keepers[field].field != nil {
			item := f.keptValue(f.keepers[field])
			item.whole()[0].root.origin.negated = true
			return []value{item}, true
		}
	}
	return nil, true
}

// findKeepers finds the fields in which the package stores nothing but cached
// objects, and returns the functions that read them.
func (a *analyzer) findKeepers() []*callgraph.Func {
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
	var readers []*callgraph.Func
	for cur := range a.pkg.Root.Preorder((*ast.Ident)(nil)) {
		name, field := a.fieldOf(cur.Node().(*ast.Ident))
		if proven[name] || keepers[field].field == nil {
			continue
		}
		switch fn := a.pkg.Enclosing(cur); {
		case fn != nil && fn.Test:
		case a.mayStoreOther(cur, keepers[field].path):
			delete(keepers, field)
		case fn != nil:
			readers = append(readers, fn)
		}
	}
	a.keepers = keepers
	slices.SortFunc(readers, func(f, g *callgraph.Func) int { return f.Index - g.Index })
	return slices.Compact(readers)
}

// mayStoreOther reports whether this mention of a field may put an object in it.
func (a *analyzer) mayStoreOther(cur inspector.Cursor, step path) bool {
	if cur.ParentEdgeKind() == edge.SelectorExpr_Sel {
		cur = cur.Parent()
	}
	if cur.ParentEdgeKind() == edge.IndexExpr_X {
		cur, step = cur.Parent(), ""
	}
	switch parent := cur.Parent().Node().(type) {
	case *ast.KeyValueExpr:
		return parent.Key == cur.Node() && !a.isEmpty(parent.Value)
	case *ast.AssignStmt:
		return cur.ParentEdgeKind() == edge.AssignStmt_Lhs &&
			(len(parent.Lhs) != len(parent.Rhs) || !a.isEmpty(parent.Rhs[cur.ParentEdgeIndex()]))
	case *ast.UnaryExpr:
		return parent.Op == token.AND
	case *ast.SendStmt:
		return parent.Chan == cur.Node()
	case *ast.CallExpr: // the callee may fill it
		name, _ := parent.Fun.(*ast.Ident)
		_, builtin := a.info.Uses[name].(*types.Builtin)
		return step != "" && !builtin
	case *ast.SelectorExpr: // the other ways to add to a queue put its own items back
		return step != "" && parent.Sel.Name == "Add"
	}
	return false
}

// isEmpty matches nil, make(...), an empty map or slice literal and a new queue.
func (a *analyzer) isEmpty(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.CompositeLit:
		return len(e.Elts) == 0
	case *ast.CallExpr:
		name, _ := e.Fun.(*ast.Ident)
		return a.info.Uses[name] == types.Universe.Lookup("make") || kube.IsQueue(a.info.TypeOf(e))
	}
	return a.info.Types[e].IsNil()
}

// orKept returns v, the value of e, unless e is a field that holds cached
// objects and the function has not set it.
func (f *frame) orKept(e ast.Expr, v value) value {
	if len(f.keepers) == 0 {
		return v
	}
	_, field := f.fieldOf(e)
	k, ok := f.keepers[field]
	if rs := v.whole(); !ok || len(rs) != 1 || rs[0].root.kind == cached || len(f.memory.of(rs[0].root).below(rs[0].path)) > 0 {
		return v
	}
	if k.path == "" {
		return f.keptValue(k)
	}
	return f.holding(local, e, k.path, f.keptValue(k))
}

func (f *frame) keptValue(k keptObject) value {
	origin := f.intern(originKey{at: f.fn.Cursor.Node(), variable: k.field}, k.origin.Read)
	origin.Kept = k.field
	return f.cachedValue(origin)
}
