package datapanic

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// A take is the statement item, closed := queue.Get().
type take struct {
	inspector.Cursor
	queue ast.Expr
	item  *ast.Ident
}

// takes returns the take that a statement is, or nil.
func (x *fixer) takes(statement inspector.Cursor) *take {
	assign, ok := statement.Node().(*ast.AssignStmt)
	if !ok {
		return nil
	}
	e, _ := assign.Rhs[0].(*ast.CallExpr)
	item, named := assign.Lhs[0].(*ast.Ident)
	if call := x.pkg.CallAt(e); call != nil && named && item.Name != "_" && kube.Lookup(call.Callee).Queue == kube.Dequeues {
		return &take{statement, call.Receiver(), item}
	}
	return nil
}

// requeue is leaveRoot for a worker, which puts its item back on the queue.
func (r *rewrite) requeue(f *callgraph.Func, at inspector.Cursor, log string) exit {
	for _, statement := range slices.Backward(before(f.Cursor, at)) {
		t := r.takes(statement)
		if t == nil {
			continue
		}
		if limited, _, _ := types.LookupFieldOrMethod(r.info.TypeOf(t.queue), true, nil, "AddRateLimited"); limited == nil || r.forgotten(f, at) {
			r.Withhold(noBackoff)
		}
		if r.Lookup(at, t.item.Name) != r.info.ObjectOf(t.item) || !r.forget(f, t) {
			break
		}
		lines := []string{log, r.queueCall(t, "AddRateLimited")}
		loop, inLoop := innermostLoop(f, at)
		switch results := f.Sig.Results(); {
		case inLoop && loop.Contains(statement):
			return exit{loop, append(lines, "continue")}
		case !inLoop && results.Len() == 1 && gotype.Is(results.At(0).Type(), types.IsBoolean):
			return exit{f.Cursor, append(lines, "return true")}
		}
		break
	}
	return exit{}
}

func (r *rewrite) queueCall(t *take, method string) string {
	return fmt.Sprintf("%s.%s(%s)", r.Text(t.queue), method, t.item.Name)
}

// forgotten reports whether a worker resets its item's backoff whatever happens at a place.
func (x *fixer) forgotten(f *callgraph.Func, at inspector.Cursor) bool {
	return slices.ContainsFunc(before(f.Cursor, at), func(statement inspector.Cursor) bool {
		_, branches := statement.Node().(*ast.IfStmt)
		return !branches && slices.ContainsFunc(f.Calls, func(c *callgraph.Call) bool {
			return statement.Contains(c.Cursor) && kube.Lookup(c.Callee).Queue == kube.Forgets
		})
	})
}

// forget makes sure that a worker resets the backoff of an item that it has
// dealt with. It reports whether that is so.
func (r *rewrite) forget(f *callgraph.Func, t *take) bool {
	calls := func(use kube.QueueUse) bool {
		return slices.ContainsFunc(f.Calls, func(c *callgraph.Call) bool { return kube.Lookup(c.Callee).Queue == use })
	}
	if r.done[t.Node()] || calls(kube.Forgets) {
		return true
	}
	if calls(kube.Enqueues) {
		return false // some path to the end has failed
	}
	last, _ := t.Parent().LastChild()
	_, returns := last.Node().(*ast.ReturnStmt)
	if !returns && t.Parent().Node() == f.Body && f.Sig.Results().Len() > 0 {
		return false // it returns from inside its last statement
	}
	r.done[t.Node()] = true
	insert, line := r.InsertAfter, r.queueCall(t, "Forget")
	if returns || r.Text(last.Node()) == r.queueCall(t, "Done") {
		insert = r.InsertBefore
	}
	r.later = append(r.later, func() { insert(last, line) })
	return true
}
