package datapanic

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/flow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/stmt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/summary"
)

// leave returns the statements by which f gives up its work at a place, and
// hands the error err to whatever can report it or try again.
func (m *mend) leave(f *summary.Func, at inspector.Cursor, err string) (string, bool) {
	m.edited = append(m.edited, f)
	scope, lines := f.Cursor, []string(nil)
	switch root, isRoot := m.callbacks.RootOf(f); {
	case edit.ReturnsError(m.info, at):
		if !m.errorSurvives(f) || slices.ContainsFunc(m.callersOf(f), dropsError) {
			return "", false
		}
		lines = []string{m.Return(at, err)}
	case isRoot:
		scope, lines = m.leaveRoot(root, at, err)
	case m.canGrow(f):
		lines = []string{m.growingReturn(f, at, err)}
	}
	releases, ok := m.held(f, scope, at)
	if !ok || lines == nil {
		return "", false
	}
	// What was changed under a lock may be half done.
	m.unsafe = m.unsafe || len(releases) > 0
	return strings.Join(slices.Insert(lines, len(lines)-1, releases...), "\n"), true
}

// leaveRoot is leave for a function that has nobody to return an error to. It
// also returns the function or loop that the last of the statements leaves.
func (m *mend) leaveRoot(root callback.Root, at inspector.Cursor, err string) (inspector.Cursor, []string) {
	f := root.Func
	log := func() string {
		return m.Qualify(at, "k8s.io/apimachinery/pkg/util/runtime", "HandleError") + "(" + err + ")"
	}
	status := func() string { return m.Qualify(at, "net/http", "StatusInternalServerError") }
	results := f.Sig.Results().Len()
	loop, inLoop := m.loopOverObjects(f, at)
	switch {
	case m.is(f, kube.OnAdd, kube.OnUpdate, kube.OnDelete, kube.OnEvent, kube.EventHandler) && results == 0 && !inLoop:
		return f.Cursor, []string{log(), "return"}
	case m.is(f, kube.Filter) && !inLoop:
		return f.Cursor, []string{log(), "return false"}
	}
	m.unsafe = true
	switch {
	case root.Kind == kube.RootWorker:
		return m.requeue(f, at, log())
	case root.Kind == kube.RootHTTP && f.Sig.Params().At(0).Name() != "_" && m.Lookup(at, f.Sig.Params().At(0).Name()) == f.Sig.Params().At(0):
		reply := fmt.Sprintf("%s(%s, %s.Error(), %s)", m.Qualify(at, "net/http", "Error"), f.Sig.Params().At(0).Name(), err, status())
		return f.Cursor, []string{reply, "return"}
	case root.Kind == kube.RootWebhook && results == 1:
		errored := m.Qualify(at, "sigs.k8s.io/controller-runtime/pkg/webhook/admission", "Errored")
		return f.Cursor, []string{fmt.Sprintf("return %s(%s, %s)", errored, status(), err)}
	case m.is(f, kube.Predicate, kube.Filter), root.Kind == kube.RootHTTP:
	case inLoop:
		return loop, []string{log(), "continue"}
	case m.is(f, kube.MapFunc):
		return f.Cursor, []string{log(), "return nil"}
	case root.Kind == kube.RootUntil:
		return f.Cursor, []string{log(), "return"}
	}
	return f.Cursor, nil
}

func (x *fixer) is(f *summary.Func, kinds ...kube.CallbackKind) bool {
	return slices.ContainsFunc(x.callbacks.For(f), func(cb callback.Callback) bool { return slices.Contains(kinds, cb.Kind) })
}

// innermostLoop returns the loop of f that a continue at a place would go on with.
func innermostLoop(f *summary.Func, at inspector.Cursor) (inspector.Cursor, bool) {
	for around := range at.Parent().Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil), (*ast.FuncLit)(nil), (*ast.FuncDecl)(nil)) {
		return around, around != f.Cursor
	}
	return at, false
}

// loopOverObjects returns the innermost loop if it serves one object or event after another.
func (m *mend) loopOverObjects(f *summary.Func, at inspector.Cursor) (inspector.Cursor, bool) {
	loop, ok := innermostLoop(f, at)
	each, isRange := loop.Node().(*ast.RangeStmt)
	if !ok || !isRange {
		return loop, false
	}
	over := m.info.TypeOf(each.X)
	container, ok := flow.Core(over).(interface{ Elem() types.Type })
	return loop, kube.IsWatchChannel(over) || ok && kube.IsObject(container.Elem())
}

// requeue is leaveRoot for a worker, which puts its item back on the queue.
func (m *mend) requeue(f *summary.Func, at inspector.Cursor, log string) (inspector.Cursor, []string) {
	for _, statement := range slices.Backward(before(f.Cursor, at)) {
		queue, item := m.takes(statement)
		if queue == nil {
			continue
		}
		if limited, _, _ := types.LookupFieldOrMethod(m.info.TypeOf(queue), true, nil, "AddRateLimited"); limited == nil ||
			m.Lookup(at, item.Name) != m.info.ObjectOf(item) {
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
func (m *mend) forget(f *summary.Func, take inspector.Cursor, queue ast.Expr, item *ast.Ident) bool {
	calls := func(method string) bool {
		return slices.ContainsFunc(f.Calls, func(c *summary.Call) bool { _, op := kube.QueueOp(m.info, c.Expr); return op == method })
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

// before returns the statements inside scope that run before at on every path to it.
func before(scope, at inspector.Cursor) []inspector.Cursor {
	var statements []inspector.Cursor
	for ; at != scope; at = at.Parent() {
		if !stmt.Listed(at) {
			continue
		}
		for prev, ok := at.PrevSibling(); ok && stmt.Listed(prev); prev, ok = prev.PrevSibling() {
			statements = append(statements, prev)
		}
	}
	slices.Reverse(statements)
	return statements
}

var releaseOf = map[string]string{"Lock": "Unlock", "RLock": "RUnlock"}

// held returns the calls that give back the locks and the queue's item that f
// has taken inside scope on the way to at. It fails if it cannot tell.
func (m *mend) held(f *summary.Func, scope, at inspector.Cursor) ([]string, bool) {
	var releases []string
	for _, statement := range before(scope, at) {
		if queue, item := m.takes(statement); queue != nil {
			releases = append(releases, fmt.Sprintf("%s.Done(%s)", m.Text(queue), item.Name))
		}
		switch n := statement.Node().(type) {
		case *ast.ExprStmt:
			if release := m.releaseFor(n.X); release != "" {
				releases = append(releases, release)
			}
		case *ast.DeferStmt:
		default:
			continue
		}
		for call := range statement.Preorder((*ast.CallExpr)(nil)) {
			releases = slices.DeleteFunc(releases, func(r string) bool { return r == types.ExprString(call.Node().(ast.Expr)) })
		}
	}
	// Any other release further on must be of something taken further on.
	accounted := slices.Clone(releases)
	for _, call := range f.Calls {
		if call.Expr.Pos() < at.Node().Pos() || call.Callee == nil || !scope.Contains(call.Cursor) {
			continue
		}
		accounted = append(accounted, m.releaseFor(call.Expr))
		if m.releases(call) && !slices.Contains(accounted, types.ExprString(call.Expr)) {
			return nil, false
		}
	}
	slices.Reverse(releases)
	return releases, true
}

func (m *mend) releases(call *summary.Call) bool {
	switch call.Callee.Name() {
	case "Unlock", "RUnlock":
		return true
	case "Done":
		return call.Cursor.ParentEdgeKind() == edge.ExprStmt_X || call.Defer
	}
	return false
}

// releaseFor returns "mu.Unlock()" for mu.Lock(), and "" for what takes no lock.
func (m *mend) releaseFor(e ast.Expr) string {
	if call, ok := e.(*ast.CallExpr); ok && len(call.Args) == 0 {
		if sel, ok := call.Fun.(*ast.SelectorExpr); ok && releaseOf[sel.Sel.Name] != "" {
			return types.ExprString(sel.X) + "." + releaseOf[sel.Sel.Name] + "()"
		}
	}
	return ""
}

// callersOf returns the calls, outside tests, that give f's results to their function.
func (x *fixer) callersOf(f *summary.Func) []*summary.Call {
	if e, ok := f.Cursor.Parent().Node().(*ast.CallExpr); ok {
		if call := x.pkg.CallAt(e); call != nil {
			if _, retries := kube.Retry(call.Callee); retries || e.Fun == f.Cursor.Node() {
				return []*summary.Call{call}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(f.Callers), func(c *summary.Call) bool { return c.In.Test })
}

func dropsError(call *summary.Call) bool {
	switch parent := call.Cursor.Parent().Node().(type) {
	case *ast.ExprStmt, *ast.GoStmt, *ast.DeferStmt:
		return true
	case *ast.AssignStmt:
		last, ok := parent.Lhs[len(parent.Lhs)-1].(*ast.Ident)
		return ok && last.Name == "_" && len(parent.Rhs) == 1
	}
	return false
}

// errorSurvives reports whether an error of f does not just crash somewhere else.
func (x *fixer) errorSurvives(f *summary.Func) bool {
	if survives, known := x.survives[f]; known {
		return survives
	}
	x.survives[f] = true
	x.survives[f] = !x.is(f, kube.Index) && !slices.ContainsFunc(x.callersOf(f), func(call *summary.Call) bool {
		return x.crashesAfter(call) || edit.ReturnsError(x.info, call.Cursor) && !x.errorSurvives(call.In)
	})
	return x.survives[f]
}

// crashesAfter reports whether the statement of a call, or the next, panics or exits.
func (x *fixer) crashesAfter(call *summary.Call) bool {
	statement := stmt.Holding(call.Cursor)
	next, ok := statement.NextSibling()
	if _, assigns := statement.Node().(*ast.AssignStmt); !ok || !assigns {
		next = statement
	}
	for _, each := range []inspector.Cursor{statement, next} {
		for at := range each.Preorder((*ast.CallExpr)(nil)) {
			if c := x.pkg.CallAt(at.Node().(*ast.CallExpr)); c != nil && c.In == call.In && !x.mendable[c.Expr] && x.crashesOnError(c) {
				return true
			}
		}
	}
	return false
}

func (x *fixer) crashesOnError(call *summary.Call) bool {
	stops := func(c *summary.Call) bool { _, never := kube.NoReturn(c.Callee); return never }
	if stops(call) {
		return true
	}
	sig, ok := x.info.TypeOf(call.Expr.Fun).(*types.Signature)
	if !ok || sig.Params().Len() == 0 || !kube.IsError(sig.Params().At(sig.Params().Len()-1).Type()) {
		return false
	}
	return kube.IsMust(call.Callee) ||
		slices.ContainsFunc(call.List, func(t summary.Target) bool { return t.Func != nil && slices.ContainsFunc(t.Func.Calls, stops) })
}
