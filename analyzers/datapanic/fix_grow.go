package datapanic

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// maxDepth is through how many callers a new error result may go. More is a redesign.
const maxDepth = 3

// private reports whether all calls of f are in sight.
func (x *fixer) private(f *callgraph.Func) bool {
	return f.Obj != nil && !f.Obj.Exported() && !f.Escapes() && len(f.Callers) > 0
}

// canGrow reports whether f can be given an error result.
func (m *mend) canGrow(f *callgraph.Func) bool {
	if slices.Contains(m.grown, f) {
		return true
	}
	results := f.Sig.Results()
	if !m.private(f) || f.Cycle != 0 || m.depth[f] >= maxDepth || results.Len() > 0 && results.At(0).Name() != "" || m.implements(f) {
		return false
	}
	return !slices.ContainsFunc(f.Returns, func(ret *ast.ReturnStmt) bool { return len(ret.Results) != results.Len() }) &&
		!slices.ContainsFunc(f.Callers, func(c *callgraph.Call) bool {
			return c.Go || c.Defer || !sameFile(c.Cursor, f.Cursor)
		})
}

// implements reports whether an interface of the package has a method like f.
func (x *fixer) implements(f *callgraph.Func) bool {
	if x.methods == nil {
		x.methods = map[string]bool{}
		for at := range x.pkg.Root.Preorder((*ast.InterfaceType)(nil)) {
			if iface, ok := x.info.TypeOf(at.Node().(ast.Expr)).(*types.Interface); ok {
				for method := range iface.Methods() {
					x.methods[method.Name()] = true
				}
			}
		}
	}
	return f.Sig.Recv() != nil && x.methods[f.Obj.Name()]
}

// growingReturn returns the statement by which f returns err once it has grown.
func (m *mend) growingReturn(f *callgraph.Func, at inspector.Cursor, err string) string {
	if !slices.Contains(m.grown, f) {
		m.grown = append(m.grown, f)
	}
	m.Unsafe("check that every caller handles the new error")
	var values []string
	for result := range f.Sig.Results().Variables() {
		values = append(values, m.Zero(at, result.Type()))
	}
	return "return " + strings.Join(append(values, err), ", ")
}

// grow gives the functions that need it their error result, and has their
// callers handle it, which may make those grow too.
func (m *mend) grow() bool {
	for done := 0; done < len(m.grown); {
		f := m.grown[done]
		done++
		for _, call := range f.Callers {
			if !slices.Contains(m.grown, call.In) {
				m.depth[call.In] = m.depth[f] + 1
			}
			if !m.check(call, m.Text(call.Expr), nil) {
				return false
			}
		}
	}
	for _, f := range m.grown {
		m.addErrorResult(f)
	}
	for _, edit := range m.later {
		edit()
	}
	return true
}

func (m *mend) addErrorResult(f *callgraph.Func) {
	typ := f.Cursor.Node().(*ast.FuncDecl).Type
	switch {
	case f.Sig.Results().Len() == 0:
		m.Insert(typ.End(), " error")
	case typ.Results.Opening.IsValid():
		m.Insert(typ.Results.List[len(typ.Results.List)-1].End(), ", error")
	default:
		m.Replace(typ.Results, "("+m.Text(typ.Results)+", error)")
	}
	for _, ret := range f.Returns {
		switch {
		case m.removed[ret]:
		case len(ret.Results) == 0:
			m.Insert(ret.End(), " nil")
		default:
			m.Insert(ret.End(), ", nil")
		}
	}
	last := f.Cursor.Child(f.Body).ChildAt(edge.BlockStmt_List, len(f.Body.List)-1)
	if _, returns := last.Node().(*ast.ReturnStmt); f.Sig.Results().Len() == 0 && !returns && !m.removed[last.Node()] {
		m.Append(f.Body.Rbrace, "return nil")
	}
}
