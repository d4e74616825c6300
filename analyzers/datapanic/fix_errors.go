package datapanic

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/taint"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// errorOf returns the text of an error that says what a panic or a Fatal says, or "".
func (m *mend) errorOf(call *callgraph.Call) string {
	at, args, name := call.Cursor, call.Expr.Args, call.Callee.Name()
	if len(args) == 0 || call.Expr.Ellipsis.IsValid() {
		return ""
	}
	if name == "panic" {
		return m.asError(at, args[0])
	}
	if strings.HasSuffix(name, "f") {
		return m.formatError(at, args)
	}
	text, isText := m.constant(args[0])
	last := args[len(args)-1]
	switch kind := strings.TrimSuffix(name, "ln"); {
	case kind != "Fatal" && kind != "Panic" && kind != "Exit", kube.Lookup(call.Callee).Ends == kube.ExitsWithCode:
	case len(args) == 1:
		return m.asError(at, last)
	case len(args) == 2 && isText && kube.IsError(m.info.TypeOf(last)):
		return m.errorf(at, literal(strings.TrimRight(text, ": "))+": %w", m.Text(last))
	}
	if failed := m.failed(at); failed != nil {
		return failed.Name()
	}
	return ""
}

// asError returns the text of an error for the one argument of a panic.
func (m *mend) asError(at inspector.Cursor, arg ast.Expr) string {
	var callee types.Object
	call, _ := ast.Unparen(arg).(*ast.CallExpr)
	if inner := m.pkg.CallAt(call); inner != nil {
		callee = inner.Callee
		if e := kube.Lookup(callee); (e.Data == kube.Formats || e.Errors == kube.FormatsError) && !call.Ellipsis.IsValid() {
			return m.formatError(at, call.Args)
		}
		if callee != nil && callee.Name() == "Error" && kube.IsError(m.info.TypeOf(inner.Receiver())) {
			return m.asError(at, inner.Receiver())
		}
	}
	typ := m.info.TypeOf(arg)
	if !kube.IsError(typ) {
		if types.Identical(types.Default(typ), types.Typ[types.String]) {
			return m.Qualify(at, "errors", "New") + "(" + m.Text(arg) + ")"
		}
		return m.errorf(at, "%v", m.Text(arg))
	}
	path, _ := access.Of(m.info, arg)
	if fn, ok := callee.(*types.Func); ok && (fn.Name() == "Errorf" || fn.Name() == "New") ||
		path.Var != nil && (path.Var == m.failed(at) || path.Var.Kind() == types.PackageVar) {
		return m.Text(arg)
	}
	return m.errorf(at, "unexpected result: %w", m.Text(arg)) // it may be nil, which would pass for success
}

var verb = regexp.MustCompile(`%[-+# 0-9.]*[^-+# 0-9.]`)

// formatError turns the arguments of a Printf into an error that wraps the first error among them.
func (m *mend) formatError(at inspector.Cursor, args []ast.Expr) string {
	var rest []string
	for _, arg := range args[1:] {
		rest = append(rest, m.Text(arg))
	}
	format, isConstant := m.constant(args[0])
	if _, written := args[0].(*ast.BasicLit); !isConstant || !written {
		return m.Qualify(at, "fmt", "Errorf") + "(" + strings.Join(append([]string{m.Text(args[0])}, rest...), ", ") + ")"
	}
	next, wrapped := 0, strings.Contains(format, "%w")
	format = verb.ReplaceAllStringFunc(strings.TrimSuffix(format, "\n"), func(v string) string {
		if v == "%%" {
			return v
		}
		next++
		if !wrapped && next < len(args) && kube.IsError(m.info.TypeOf(args[next])) && (v == "%v" || v == "%s" || v == "%+v") {
			wrapped = true
			return "%w"
		}
		return v
	})
	return m.errorf(at, format, rest...)
}

func (m *mend) errorf(at inspector.Cursor, format string, args ...string) string {
	if len(args) == 0 && !strings.Contains(format, "%") {
		return m.Qualify(at, "errors", "New") + "(" + strconv.Quote(format) + ")"
	}
	return m.Qualify(at, "fmt", "Errorf") + "(" + strings.Join(append([]string{strconv.Quote(format)}, args...), ", ") + ")"
}

// literal escapes text for a format.
func literal(text string) string { return strings.ReplaceAll(text, "%", "%%") }

func (x *fixer) constant(e ast.Expr) (string, bool) {
	if value := x.info.Types[e].Value; value != nil && value.Kind() == constant.String {
		return constant.StringVal(value), true
	}
	return "", false
}

// failed returns the error variable that a test on the way to at has found not to be nil.
func (m *mend) failed(at inspector.Cursor) *types.Var {
	for {
		guard, ok := taint.Guard(at)
		if !ok {
			return nil
		}
		tests, holds := known(guard, at)
		for _, test := range tests {
			e, isNil, ok := flow.Edge{Kind: flow.If, Cond: test, Holds: holds}.Nilness(m.info)
			if v := stmt.Var(m.info, e); ok && v != nil && !isNil && kube.IsError(v.Type()) && m.Lookup(at, v.Name()) == v {
				return v
			}
		}
		at = guard
	}
}

// known returns the tests of a guard that all hold at a place, or all fail.
func known(guard, at inspector.Cursor) (tests []ast.Expr, hold bool) {
	switch n := guard.Node().(type) {
	case *ast.IfStmt:
		if guard.Child(n.Body).Contains(at) {
			return operands(n.Cond, token.LAND), true
		}
		return operands(n.Cond, token.LOR), false
	case *ast.CaseClause:
		if len(n.List) == 1 {
			return operands(n.List[0], token.LAND), true
		}
	}
	return nil, false
}

// operands returns the operands of a chain of && or of ||.
func operands(e ast.Expr, op token.Token) []ast.Expr {
	if both, ok := e.(*ast.BinaryExpr); ok && both.Op == op {
		return append(operands(both.X, op), both.Y)
	}
	return []ast.Expr{e}
}
