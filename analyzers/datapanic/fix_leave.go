package datapanic

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/crash"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/taint"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// leave returns the statements by which f gives up its work at a place, and
// hands the error err to whatever can report it or try again.
func (m *mend) leave(f *callgraph.Func, at inspector.Cursor, err string) (string, bool) {
	m.edited = append(m.edited, f)
	scope, lines := f.Cursor, []string(nil)
	returnsError := edit.ReturnsError(m.info, at)
	switch root, isRoot := m.callbacks.RootOf(f); {
	case m.inService(f, at) && (!returnsError || m.cause != taint.Event): // an Error event ends its watch anyway
		scope, lines = m.leaveRound(f, at, err)
	case returnsError:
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
	// What was changed under a lock, or begun above, may be half done.
	if len(releases) > 0 || stmt.Interrupts(m.pkg, at) {
		m.Unsafe("check that leaving here leaves no work half done")
	}
	return strings.Join(slices.Insert(lines, len(lines)-1, releases...), "\n"), true
}

// leaveRoot is leave for a function that has nobody to return an error to. It
// also returns the function or loop that the last of the statements leaves.
func (m *mend) leaveRoot(root callback.Root, at inspector.Cursor, err string) (inspector.Cursor, []string) {
	f := root.Func
	log := func() string { return m.logged(at, err) }
	status := func() string { return m.Qualify(at, "net/http", "StatusInternalServerError") }
	results := f.Sig.Results().Len()
	loop, inLoop := m.loopOverObjects(f, at)
	// The restart used to make up for a failed request, and nothing retries a handler.
	if m.cause&taint.Failure != 0 {
		m.Unsafe("check that something repeats the failed request")
	}
	switch {
	case m.is(f, kube.OnAdd, kube.OnUpdate, kube.OnDelete, kube.OnEvent, kube.EventHandler) && results == 0 && !inLoop:
		return f.Cursor, []string{log(), "return"}
	case m.is(f, kube.Filter) && !inLoop:
		return f.Cursor, []string{log(), "return false"}
	}
	m.Unsafe("check that the object may be skipped")
	switch {
	case root.Kind == kube.RootWorker:
		return m.requeue(f, at, log())
	case root.Kind == kube.RootHTTP && f.Sig.Params().At(0).Name() != "_" && m.Lookup(at, f.Sig.Params().At(0).Name()) == f.Sig.Params().At(0):
		reply := fmt.Sprintf("%s(%s, %s.Error(), %s)", m.Qualify(at, "net/http", "Error"), f.Sig.Params().At(0).Name(), err, status())
		return f.Cursor, []string{reply, "return"}
	case root.Kind == kube.RootWebhook && results == 1:
		errored := m.Qualify(at, kube.AdmissionPath, "Errored")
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

func (m *mend) logged(at inspector.Cursor, err string) string {
	return m.Qualify(at, kube.UtilRuntimePath, "HandleError") + "(" + err + ")"
}

// inService reports whether at is in a loop of f that is meant to run for as
// long as the process. To return from there would stop the good objects too.
func (m *mend) inService(f *callgraph.Func, at inspector.Cursor) bool {
	for loop, ok := innermostLoop(f, at); ok; loop, ok = innermostLoop(f, loop) {
		if crash.Serves(m.pkg, loop) || m.works(loop, at) {
			return true
		}
	}
	return false
}

// works reports whether a loop has taken an item from a queue on the way to at.
func (m *mend) works(loop, at inspector.Cursor) bool {
	return slices.ContainsFunc(before(loop, at), func(statement inspector.Cursor) bool {
		queue, _ := m.takes(statement)
		return queue != nil
	})
}

// leaveRound is leave inside a service's loop, which goes on with the next
// object, event or tick. It also returns the loop.
func (m *mend) leaveRound(f *callgraph.Func, at inspector.Cursor, err string) (inspector.Cursor, []string) {
	m.Unsafe("check that the object may be skipped")
	loop, overObjects := m.loopOverObjects(f, at)
	switch root, _ := m.callbacks.RootOf(f); {
	case root.Kind == kube.RootWorker:
		return m.requeue(f, at, m.logged(at, err))
	case overObjects || m.waits(loop, at):
		return loop, []string{m.logged(at, err), "continue"}
	}
	return loop, nil
}

// waits reports whether each round of a loop blocks on the way to at, so that
// to skip the rest of it cannot make the loop spin.
func (m *mend) waits(loop, at inspector.Cursor) bool {
	if each, ok := loop.Node().(*ast.RangeStmt); ok {
		_, isChannel := gotype.Core(m.info.TypeOf(each.X)).(*types.Chan)
		return isChannel
	}
	for _, statement := range append(before(loop, at), slices.Collect(at.Enclosing((*ast.SelectStmt)(nil)))...) {
		choice, ok := statement.Node().(*ast.SelectStmt)
		if ok && loop.Contains(statement) && !slices.ContainsFunc(choice.Body.List, m.mayNotBlock) {
			return true
		}
	}
	return false
}

// mayNotBlock reports whether a clause of a select is its default, or takes
// events from a watch without asking whether that has ended.
func (m *mend) mayNotBlock(clause ast.Stmt) bool {
	comm := clause.(*ast.CommClause).Comm
	assign, ok := comm.(*ast.AssignStmt)
	return comm == nil || ok && len(assign.Lhs) == 1 && kube.IsEvent(m.info.TypeOf(assign.Rhs[0]))
}

func (x *fixer) is(f *callgraph.Func, kinds ...kube.CallbackKind) bool {
	return slices.ContainsFunc(x.callbacks.For(f), func(cb callback.Callback) bool { return slices.Contains(kinds, cb.Kind) })
}

// innermostLoop returns the loop of f that a continue at a place would go on with.
func innermostLoop(f *callgraph.Func, at inspector.Cursor) (inspector.Cursor, bool) {
	for around := range at.Parent().Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil), (*ast.FuncLit)(nil), (*ast.FuncDecl)(nil)) {
		return around, around != f.Cursor
	}
	return at, false
}

// loopOverObjects returns the innermost loop if it serves one object or event after another.
func (m *mend) loopOverObjects(f *callgraph.Func, at inspector.Cursor) (inspector.Cursor, bool) {
	loop, ok := innermostLoop(f, at)
	each, isRange := loop.Node().(*ast.RangeStmt)
	if !ok || !isRange {
		return loop, false
	}
	over := m.info.TypeOf(each.X)
	container, ok := gotype.Core(over).(interface{ Elem() types.Type })
	return loop, kube.IsWatchChannel(over) || ok && kube.IsObject(container.Elem())
}
