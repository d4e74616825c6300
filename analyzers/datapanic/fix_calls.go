package datapanic

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/taint"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// must replaces a call that panics on failure by one whose error is returned.
func (m *mend) must(call *callgraph.Call) bool {
	fn, ok := call.Callee.(*types.Func)
	if !ok || call.Go || call.Defer {
		return false
	}
	// That the user's own function does no more than its name says is a guess.
	if m.pkg.Owns(fn.Pkg()) {
		m.Unsafe("check that the helper does no more than panic on an error")
	}
	if m.takesError(call) {
		if f := m.pkg.FuncOf(fn); f != nil && !m.stopsOnAny(f) {
			return false
		}
		m.name("Return the error instead of calling " + fn.Name())
		return m.check(call, m.Text(call.Expr.Args[0]), nil)
	}
	twin := kube.ErrorVariant(fn)
	name := calleeName(call.Expr)
	if twin == nil || name == nil {
		return false
	}
	m.name("Use " + twin.Name() + " and return its error")
	m.Replace(name, twin.Name())
	what := "invalid " + m.describe(call.Expr)
	if len(call.Expr.Args) > 0 {
		if arg := call.Expr.Args[0]; kube.ConfigFields(m.info.TypeOf(arg)) != nil {
			what = "cannot create a client"
		} else if _, keyed := m.key(arg); !keyed && token.IsIdentifier(m.describe(arg)) && fn.Signature().Results().Len() == 1 {
			what = "invalid " + noun(m.info.TypeOf(call.Expr)) // the name of a local tells a reader nothing
		}
	}
	return m.check(call, m.Text(call.Expr), func(at inspector.Cursor, err string) string {
		return m.errorf(at, literal(what)+": %w", err)
	})
}

// takesError reports whether call is like Must(f()), where the last result of
// f is an error and the call has the others.
func (m *mend) takesError(call *callgraph.Call) bool {
	if len(call.Expr.Args) != 1 {
		return false
	}
	given, results := taint.TypesOf(m.info.TypeOf(call.Expr.Args[0])), taint.TypesOf(m.info.TypeOf(call.Expr))
	last := len(given) - 1
	return last == len(results) && kube.IsError(given[last]) && (last == 0 || types.Identical(given[0], results[0]))
}

// stopsOnAny reports whether f makes no test but that of its error against nil.
// One that lets a NotFound pass cannot be replaced by a return of the error.
func (m *mend) stopsOnAny(f *callgraph.Func) bool {
	for at := range f.Cursor.Preorder((*ast.IfStmt)(nil), (*ast.SwitchStmt)(nil), (*ast.TypeSwitchStmt)(nil)) {
		test, ok := at.Node().(*ast.IfStmt)
		if !ok {
			return false
		}
		if e, _, ok := (flow.Edge{Kind: flow.If, Cond: test.Cond}).Nilness(m.info); !ok || stmt.Var(m.info, e) == nil {
			return false
		}
	}
	return true
}

func calleeName(call *ast.CallExpr) *ast.Ident {
	if sel, ok := call.Fun.(*ast.SelectorExpr); ok {
		return sel.Sel
	}
	name, _ := call.Fun.(*ast.Ident)
	return name
}

// check replaces call by checked, which has an error as one more result, and
// leaves if that is not nil. Wrap may add to the error.
func (m *mend) check(call *callgraph.Call, checked string, wrap func(at inspector.Cursor, err string) string) bool {
	results := taint.TypesOf(m.info.TypeOf(call.Expr))
	leave := func(at inspector.Cursor, err string) (string, bool) {
		if wrap != nil {
			err = wrap(at, err)
		}
		return m.leave(call.In, at, err)
	}
	statement := call.Cursor.Parent()
	if call.Cursor.ParentEdgeKind() == edge.ExprStmt_X && stmt.Listed(statement) {
		head, err := "", checked
		if !token.IsIdentifier(checked) {
			err = "err"
			if m.Lookup(statement, err) != nil {
				err = m.local(statement, call.Cursor, "callErr", "opErr")
			}
			head = strings.Repeat("_, ", len(results)) + err + " := " + checked + "; "
		}
		exit, ok := leave(statement, err)
		m.Replace(statement.Node(), fmt.Sprintf("if %s%s != nil {\n%s\n}", head, err, exit))
		return ok
	}
	if len(results) == 0 {
		return false
	}
	flags := []string{"err", "callErr", "checkErr"}
	if args := call.Expr.Args; wrap != nil && len(args) > 0 && taint.IsText(m.info.TypeOf(args[0])) {
		flags[1] = "parseErr"
	}
	return m.checked(call.Cursor, checked, test{values: m.valueNames(call.Expr, results[0]), flags: flags, leave: leave})
}

// stop replaces a panic, a Fatal or an exit by leaving with an error.
func (m *mend) stop(call *callgraph.Call) bool {
	statement := call.Cursor.Parent()
	if call.Cursor.ParentEdgeKind() != edge.ExprStmt_X || !stmt.Listed(statement) {
		return false
	}
	err := m.errorOf(call)
	if err == "" {
		return false
	}
	exit, ok := m.leave(call.In, statement, err)
	m.name("Replace " + call.Callee.Name() + " by an error")
	m.Replace(statement.Node(), exit)
	m.removed[statement.Node()] = true
	if next, follows := statement.NextSibling(); follows {
		// The compiler asks for a return after Fatal, which would now be dead.
		_, isReturn := next.Node().(*ast.ReturnStmt)
		if _, more := next.NextSibling(); more || !isReturn {
			return false
		}
		m.Delete(next)
		m.removed[next.Node()] = true
	}
	return ok
}
