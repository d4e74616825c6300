package enqueue

import (
	"fmt"
	"go/ast"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// start runs the worker for the host's lifetime.
func (w *writer) start(worker string) {
	h := w.host
	stop := h.lifetime.Name()
	if kube.IsContext(h.lifetime.Type()) && w.context == nil {
		stop += ".Done()"
	}
	if h.run != nil {
		text := fmt.Sprintf("go %s(%s)", on(h.run.Sig.Recv().Name(), worker), stop)
		if before, ok := w.prelude(h.run); ok {
			w.InsertAfter(before, text)
		} else {
			w.Prepend(h.run.Body, text)
		}
		return
	}
	if w.Lookup(w.stmt, h.lifetime.Name()) != h.lifetime {
		w.Refuse()
	}
	if h.named != nil {
		worker = on(h.owner.Name(), worker)
	} else {
		w.setup, w.declarations = append(w.setup, w.declarations...), nil
	}
	w.setup = append(w.setup, fmt.Sprintf("go %s(%s)", worker, stop))
}

// prelude returns the statement of run after which a worker starts: the wait
// for the caches if all before it returns at once, or else the last opening defer.
func (w *writer) prelude(run *callgraph.Func) (last inspector.Cursor, found bool) {
	opening := true
	for stmt := range run.Cursor.Child(run.Body).Children() {
		n := stmt.Node().(ast.Stmt)
		_, deferred := n.(*ast.DeferStmt)
		_, spawned := n.(*ast.GoStmt)
		switch opening = opening && deferred; {
		case w.awaitsCaches(n):
			return stmt, true
		case opening:
			last, found = stmt, true
		case !deferred && !spawned && !w.logs(n, run):
			return last, found
		}
	}
	return last, found
}

// awaitsCaches matches a call of WaitForCacheSync, and an if about its failure.
func (w *writer) awaitsCaches(stmt ast.Stmt) bool {
	call := w.callOf(stmt)
	if guard, ok := stmt.(*ast.IfStmt); ok && guard.Else == nil {
		if not, ok := guard.Cond.(*ast.UnaryExpr); ok {
			expr, _ := not.X.(*ast.CallExpr)
			call = w.pkg.CallAt(expr)
		}
	}
	return call != nil && kube.Lookup(call.Callee).Informer == kube.AwaitsCaches
}
