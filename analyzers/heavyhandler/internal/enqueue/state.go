package enqueue

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// state returns the variable that cur names, if that outlives a call of f: a
// field or a variable of the package, or one that f has captured. A value
// whose own field or method is selected is only the way to its state.
func (m *mender) state(f *callgraph.Func, cur inspector.Cursor) *types.Var {
	v, ok := m.info.Uses[cur.Node().(*ast.Ident)].(*types.Var)
	if !ok || v.Pkg() != m.pkg.Types || declares(f.Cursor.Node(), v) || kube.IsQueue(v.Type()) {
		return nil
	}
	if sel, ok := cur.Parent().Node().(*ast.SelectorExpr); ok && sel.X == cur.Node() && m.info.Uses[sel.Sel].Pkg() == m.pkg.Types {
		return nil
	}
	return v.Origin()
}

// stateOf returns the state that the functions name, themselves or through this package's functions.
func (m *mender) stateOf(funcs ...*callgraph.Func) vars {
	found, seen := vars{}, map[*callgraph.Func]bool{}
	for todo := slices.Clone(funcs); len(todo) > 0; todo = todo[1:] {
		f := todo[0]
		if f == nil || seen[f] {
			continue
		}
		seen[f] = true
		for cur := range f.Cursor.Preorder((*ast.Ident)(nil), (*ast.CallExpr)(nil)) {
			if expr, ok := cur.Node().(*ast.CallExpr); !ok {
				if v := m.state(f, cur); v != nil {
					found[v] = true
				}
			} else if call := m.pkg.CallAt(expr); call != nil {
				for _, target := range call.List {
					todo = append(todo, target.Func)
				}
			}
		}
	}
	return found
}

// marksEarly reports whether f notes the work as done before it is, so that a
// retry would skip it:
//
//	if c.seen[key] {
//		return
//	}
//	c.seen[key] = true
//	err := c.write(key)
func (m *mender) marksEarly(f *callgraph.Func) bool {
	sites := m.work.Sites(f)
	tested, changed := vars{}, vars{}
	for cur := range f.Cursor.Preorder((*ast.Ident)(nil)) {
		v := m.state(f, cur)
		if v == nil || cur.Node().Pos() >= sites[len(sites)-1].Cursor.Node().Pos() {
			continue
		}
		if slices.ContainsFunc(sites, func(s blocking.Site) bool { return s.Cursor.Contains(cur) }) {
			continue
		}
		stmt := statement(cur)
		switch n := stmt.Node().(type) {
		case *ast.IfStmt:
			tested[v] = true
			changed[v] = changed[v] || m.testsAndSets(cur)
		case *ast.AssignStmt:
			if cur.Node().Pos() < n.TokPos {
				changed[v] = true
			} else {
				tested[v], changed[v] = true, changed[v] || m.testsAndSets(cur)
			}
		default:
			changed[v] = changed[v] || !m.quiet(n, f)
		}
	}
	return tested.meets(changed)
}

// testsAndSets reports whether the variable at cur is the receiver of a call such as LoadOrStore.
func (m *mender) testsAndSets(cur inspector.Cursor) bool {
	if cur.ParentEdgeKind() == edge.SelectorExpr_Sel {
		cur = cur.Parent()
	}
	if cur.ParentEdgeKind() != edge.SelectorExpr_X {
		return false
	}
	call, _ := cur.Parent().Parent().Node().(*ast.CallExpr)
	return m.pkg.CallAt(call) != nil && kube.Lookup(m.pkg.CallAt(call).Callee).Effect == kube.TestsAndSets
}
