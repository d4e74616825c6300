package datapanic

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// requeue is leaveRoot for a worker, which puts its item back on the queue.
func (m *mend) requeue(f *callgraph.Func, at inspector.Cursor, log string) (inspector.Cursor, []string) {
	for _, statement := range slices.Backward(before(f.Cursor, at)) {
		queue, item := m.takes(statement)
		if queue == nil {
			continue
		}
		if limited, _, _ := types.LookupFieldOrMethod(m.info.TypeOf(queue), true, nil, "AddRateLimited"); limited == nil ||
			m.Lookup(at, item.Name) != m.info.ObjectOf(item) || m.forgotten(f, at) {
			break
		}
		lines := []string{log, fmt.Sprintf("%s.AddRateLimited(%s)", m.Text(queue), item.Name)}
		loop, inLoop := innermostLoop(f, at)
		switch results := f.Sig.Results(); {
		case inLoop && loop.Contains(statement) && m.forget(f, statement, queue, item):
			return loop, append(lines, "continue")
		case !inLoop && results.Len() == 1 && types.Identical(results.At(0).Type(), types.Typ[types.Bool]) && m.forget(f, statement, queue, item):
			return f.Cursor, append(lines, "return true")
		}
		break
	}
	return f.Cursor, nil
}

// forgotten reports whether a worker resets its item's backoff whatever happens
// at a place, so that an item put back there would be tried again at once.
func (m *mend) forgotten(f *callgraph.Func, at inspector.Cursor) bool {
	return slices.ContainsFunc(before(f.Cursor, at), func(statement inspector.Cursor) bool {
		if _, branches := statement.Node().(*ast.IfStmt); branches {
			return false
		}
		for each := range statement.Preorder((*ast.CallExpr)(nil)) {
			if _, method := kube.QueueOp(m.info, each.Node().(*ast.CallExpr)); method == "Forget" {
				return true
			}
		}
		return false
	})
}

// takes returns q and item if statement is item, closed := q.Get().
func (m *mend) takes(statement inspector.Cursor) (queue ast.Expr, item *ast.Ident) {
	assign, ok := statement.Node().(*ast.AssignStmt)
	if !ok {
		return nil, nil
	}
	call, isCall := assign.Rhs[0].(*ast.CallExpr)
	item, named := assign.Lhs[0].(*ast.Ident)
	if !isCall || !named || item.Name == "_" {
		return nil, nil
	}
	if queue, method := kube.QueueOp(m.info, call); method == "Get" {
		return queue, item
	}
	return nil, nil
}

// forget makes sure that a worker resets the backoff of an item that it has
// dealt with. It reports whether that is so.
func (m *mend) forget(f *callgraph.Func, take inspector.Cursor, queue ast.Expr, item *ast.Ident) bool {
	calls := func(method string) bool {
		return slices.ContainsFunc(f.Calls, func(c *callgraph.Call) bool { _, op := kube.QueueOp(m.info, c.Expr); return op == method })
	}
	if m.forgets[f] || calls("Forget") {
		return true
	}
	if calls("AddRateLimited") {
		return false // some path to the end has failed
	}
	m.forgets[f] = true
	line := fmt.Sprintf("%s.Forget(%s)", m.Text(queue), item.Name)
	last, _ := take.Parent().LastChild()
	if _, returns := last.Node().(*ast.ReturnStmt); returns || m.Text(last.Node()) == fmt.Sprintf("%s.Done(%s)", m.Text(queue), item.Name) {
		m.later = append(m.later, func() { m.InsertBefore(last, line) })
	} else {
		m.later = append(m.later, func() { m.InsertAfter(last, line) })
	}
	return true
}
