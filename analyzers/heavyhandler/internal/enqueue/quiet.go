package enqueue

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// quiet reports whether n changes nothing but its function's own variables, so
// that it may run twice, or beside other code. Logging does not count.
func (m *mender) quiet(n ast.Node, in *callgraph.Func) bool {
	return m.quietBut(n, in, func(*callgraph.Call) bool { return false })
}

// onlyEnqueues is like quiet, but lets f and its callees add to queues.
func (m *mender) onlyEnqueues(f *callgraph.Func, seen map[*callgraph.Func]bool) bool {
	if seen[f] {
		return true
	}
	seen[f] = true
	return m.quietBut(f.Body, f, func(call *callgraph.Call) bool {
		if queue, _ := kube.QueueOp(m.info, call.Expr); queue != nil {
			return true
		}
		return call.Only() != nil && m.onlyEnqueues(call.Only(), seen)
	})
}

func (m *mender) quietBut(n ast.Node, in *callgraph.Func, allowed func(*callgraph.Call) bool) bool {
	own := func(e ast.Expr) bool {
		id, ok := e.(*ast.Ident)
		return ok && (id.Name == "_" || m.info.ObjectOf(id) == nil || declares(in.Cursor.Node(), m.info.ObjectOf(id)))
	}
	quiet := true
	ast.Inspect(n, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.GoStmt, *ast.SendStmt:
			quiet = false
		case *ast.UnaryExpr:
			quiet = quiet && n.Op != token.ARROW
		case *ast.IncDecStmt:
			quiet = quiet && own(n.X)
		case *ast.AssignStmt:
			quiet = quiet && !slices.ContainsFunc(n.Lhs, func(e ast.Expr) bool { return !own(e) })
		case *ast.CallExpr:
			call := m.pkg.CallAt(n)
			quiet = quiet && (call == nil || allowed(call) || m.quietCall(call))
		}
		return quiet
	})
	return quiet
}

func (m *mender) quietCall(call *callgraph.Call) bool {
	if kube.Lookup(call.Callee).Logs() {
		return true
	}
	if builtin, ok := call.Callee.(*types.Builtin); ok {
		return slices.Contains([]string{"append", "cap", "len", "make", "max", "min", "new"}, builtin.Name())
	}
	fn, ok := call.Callee.(*types.Func)
	switch {
	case !ok:
		return false
	case call.Receiver() != nil && kube.IsObject(m.info.TypeOf(call.Receiver())) && fn.Name() == "DeepCopy":
		return true
	case kube.Lookup(fn).Informer == kube.NarrowsLister:
		return true
	}
	f := m.pkg.FuncOf(fn)
	if f == nil {
		return kube.Lookup(fn).Observes() && !m.work.Imported(fn.Origin(), false).Work.Blocks()
	}
	quiet, known := m.quietFunc[f]
	if !known {
		m.quietFunc[f] = false
		quiet = m.quiet(f.Body, f)
		m.quietFunc[f] = quiet
	}
	return quiet
}

// logs reports whether s is a statement that only logs.
func (m *mender) logs(s ast.Stmt, in *callgraph.Func) bool {
	call := m.callOf(s)
	return call != nil && kube.Lookup(call.Callee).Logs() && m.quiet(s, in)
}

// callOf returns the call that s consists of, or nil.
func (m *mender) callOf(s ast.Stmt) *callgraph.Call {
	stmt, ok := s.(*ast.ExprStmt)
	if !ok {
		return nil
	}
	call, _ := stmt.X.(*ast.CallExpr)
	return m.pkg.CallAt(call)
}

// onlyLogs reports whether block only logs and then, perhaps, returns.
func (m *mender) onlyLogs(block *ast.BlockStmt, in *callgraph.Func) (logs, returns bool) {
	list := block.List
	if n := len(list); n > 0 {
		if _, returns = list[n-1].(*ast.ReturnStmt); returns {
			list = list[:n-1]
		}
	}
	return !slices.ContainsFunc(list, func(s ast.Stmt) bool { return !m.logs(s, in) }), returns
}
