package datapanic

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/crash"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/taint"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// assertion gives an assertion, and those in its operand that can fail, the comma-ok form.
func (m *mend) assertion(f *callgraph.Func, at inspector.Cursor) bool {
	m.name("Check the assertion")
	chain := slices.Collect(at.Preorder((*ast.TypeAssertExpr)(nil)))
	for _, each := range slices.Backward(chain) {
		e := each.Node().(*ast.TypeAssertExpr)
		if !m.faulty[e] {
			continue
		}
		if m.pkg.Enclosing(each) != f {
			return false
		}
		to := m.info.TypeOf(e.Type)
		format, args := literal(m.describe(e.X))+" is %T, not "+literal(m.Text(e.Type)), []string{m.Text(e.X)}
		if hasCall(m.info, e.X) {
			format, args = literal(m.describe(e.X)+" is not of type "+m.Text(e.Type)), nil
		} else if kube.IsError(m.info.TypeOf(e.X)) {
			format = "request failed: %w"
		}
		if !m.checked(each, m.Text(e), test{
			values: m.valueNames(e, to),
			flags:  []string{"ok", "is" + upper(noun(to)), "valid"},
			leave: func(at inspector.Cursor, _ string) (string, bool) {
				return m.leave(f, at, m.errorf(at, format, args...))
			},
		}) {
			return false
		}
	}
	return true
}

// tombstone unwraps a tombstone before it gets to the fault, so that the delete
// is still handled.
func (m *mend) tombstone(f crash.Fault) bool {
	m.name("Unwrap the tombstone")
	if len(f.Callbacks) > 0 && f.Callbacks[0] == f.In {
		return m.inCallback(f, f.In.Sig.Params().At(0))
	}
	if len(f.Callbacks) == 0 || m.testsErrors(f) {
		return false
	}
	for _, handler := range f.Callbacks {
		if !sameFile(handler.Cursor, f.At) || !m.unwrap(handler, handler.Sig.Params().At(0), true) {
			return false
		}
	}
	return true
}

func (m *mend) inCallback(f crash.Fault, param *types.Var) bool {
	if e, ok := f.At.Node().(*ast.TypeAssertExpr); ok {
		if name, ok := ast.Unparen(e.X).(*ast.Ident); !ok || m.info.Uses[name] != param {
			return m.unwrap(f.In, param, true)
		}
		return m.unwrap(f.In, param, false) && m.assertion(f.In, f.At)
	}
	if len(f.Inside) > 0 {
		return f.Form == crash.Assertion && m.unwrap(f.In, param, true)
	}
	call := m.pkg.CallAt(f.At.Node().(*ast.CallExpr))
	if f.Form == crash.Must {
		return m.unwrap(f.In, param, false) && m.must(call)
	}
	return m.unwrap(f.In, param, false) && m.stop(call)
}

// testsErrors reports whether an error decides the fault, which any object can
// then set off.
func (m *mend) testsErrors(f crash.Fault) bool {
	return f.Form == crash.Must || f.Form == crash.Stop && (len(f.Inside) > 0 || m.failed(f.At) != nil)
}

// unwrap makes a callback begin by taking the object out of a tombstone. With
// nonNil it leaves if there is none.
func (m *mend) unwrap(f *callgraph.Func, param *types.Var, nonNil bool) bool {
	if m.unwrapped[param] {
		return true
	}
	m.unwrapped[param], m.edited = true, append(m.edited, f)
	if len(m.pkg.Stores(param)) > 0 || m.mentionsTombstone(f) || m.exposes(f) {
		return false
	}
	first := f.Cursor.Child(f.Body).ChildAt(edge.BlockStmt_List, 0)
	fresh := func(name, other string) string {
		if m.Lookup(first, name) != nil {
			return m.Name(first, other)
		}
		return name
	}
	tombstone, found := fresh("tombstone", "deleted"), fresh("ok", "missed")
	body := fmt.Sprintf("%s = %s.Obj", param.Name(), tombstone)
	if nonNil {
		exit, ok := m.leave(f, first, m.errorf(first, "the tombstone of %s holds no object", tombstone+".Key"))
		if !ok {
			return false
		}
		body = fmt.Sprintf("if %s.Obj == nil {\n%s\n}\n%s", tombstone, exit, body)
	}
	m.Prepend(f.Body, fmt.Sprintf("if %[1]s, %[2]s := %[3]s.(%[4]s); %[2]s {\n%[5]s\n}",
		tombstone, found, param.Name(), m.Qualify(first, kube.CachePath, "DeletedFinalStateUnknown"), body))
	return true
}

// mentionsTombstone reports whether f has code for tombstones, which unwrapping would cut off.
func (m *mend) mentionsTombstone(f *callgraph.Func) bool {
	for at := range f.Cursor.Preorder((*ast.Ident)(nil)) {
		if name, ok := m.info.Uses[at.Node().(*ast.Ident)].(*types.TypeName); ok && kube.IsTombstone(name.Type()) {
			return true
		}
	}
	return false
}

// exposes reports whether f is a filter, and some delete handler is safe only
// as long as no filter lets a tombstone through.
func (m *mend) exposes(f *callgraph.Func) bool {
	if !m.is(f, kube.Filter) {
		return false
	}
	return slices.ContainsFunc(m.callbacks.Callbacks, func(cb callback.Callback) bool {
		return cb.Kind == kube.OnDelete && !cb.Tombstone && (cb.Func == nil || m.trusts(cb.Func))
	})
}

// trusts reports whether a handler may take its object's type for granted.
func (m *mend) trusts(f *callgraph.Func) bool {
	if m.mentionsTombstone(f) {
		return false
	}
	for at := range f.Cursor.Preorder((*ast.TypeAssertExpr)(nil)) {
		if taint.Unchecked(m.info, at.Node().(*ast.TypeAssertExpr)) {
			return true
		}
	}
	return slices.ContainsFunc(f.Calls, func(c *callgraph.Call) bool {
		return kube.Lookup(c.Callee).Ends != 0 || c.Callee == nil || m.pkg.Owns(c.Callee.Pkg())
	})
}
