package datapanic

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/flow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/origin"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/stmt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/summary"
)

// must replaces a call that panics on failure by one whose error is returned.
func (m *mend) must(call *summary.Call) bool {
	fn, ok := call.Callee.(*types.Func)
	if !ok || call.Go || call.Defer {
		return false
	}
	// That the user's own function does no more than its name says is a guess.
	m.unsafe = m.unsafe || m.pkg.Owns(fn.Pkg())
	if m.takesError(call) {
		m.name("Return the error instead of calling " + fn.Name())
		return m.check(call, m.Text(call.Expr.Args[0]), nil)
	}
	twin := kube.Twin(fn)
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
		} else if _, keyed := m.key(arg); !keyed && token.IsIdentifier(m.Text(arg)) && fn.Signature().Results().Len() == 1 {
			what = "invalid " + noun(m.info.TypeOf(call.Expr)) // the name of a local tells a reader nothing
		}
	}
	return m.check(call, m.Text(call.Expr), func(at inspector.Cursor, err string) string {
		return m.errorf(at, literal(what)+": %w", err)
	})
}

// takesError reports whether call is like Must(f()), where the last result of
// f is an error and the call has the others.
func (m *mend) takesError(call *summary.Call) bool {
	if len(call.Expr.Args) != 1 {
		return false
	}
	given, results := origin.TypesOf(m.info.TypeOf(call.Expr.Args[0])), origin.TypesOf(m.info.TypeOf(call.Expr))
	last := len(given) - 1
	return last == len(results) && kube.IsError(given[last]) && (last == 0 || types.Identical(given[0], results[0]))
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
func (m *mend) check(call *summary.Call, checked string, wrap func(at inspector.Cursor, err string) string) bool {
	results := origin.TypesOf(m.info.TypeOf(call.Expr))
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
				err = m.local(statement, statement, "callErr", "opErr")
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
	return m.checked(call.Cursor, checked, test{
		values: m.valueNames(call.Expr, results[0]),
		flags:  []string{"err", "parseErr", "checkErr"},
		leave:  leave,
	})
}

// stop replaces a panic, a Fatal or an exit by leaving with an error.
func (m *mend) stop(call *summary.Call) bool {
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

// errorOf returns the text of an error that says what a panic or a Fatal says, or "".
func (m *mend) errorOf(call *summary.Call) string {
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
	case kind != "Fatal" && kind != "Panic" && kind != "Exit", kube.Name(call.Callee) == "os.Exit":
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
		if name := kube.Name(callee); (name == "fmt.Sprintf" || name == "fmt.Errorf") && !call.Ellipsis.IsValid() {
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
	path, _ := flow.PathOf(m.info, arg)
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
		guard, ok := origin.Guard(at)
		if !ok {
			return nil
		}
		if statement, ok := guard.Node().(*ast.IfStmt); ok {
			holds := statement.Body.Pos() <= at.Node().Pos() && at.Node().End() <= statement.Body.End()
			for _, test := range operands(statement.Cond, map[bool]token.Token{true: token.LAND, false: token.LOR}[holds]) {
				e, isNil, ok := flow.Edge{Kind: flow.If, Cond: test, Holds: holds}.Nilness(m.info)
				if name, isName := e.(*ast.Ident); ok && isName && !isNil && kube.IsError(m.info.TypeOf(e)) && m.Lookup(at, name.Name) == m.info.Uses[name] {
					v, _ := m.info.Uses[name].(*types.Var)
					return v
				}
			}
		}
		at = guard
	}
}

// operands returns the operands of a chain of && or of ||.
func operands(e ast.Expr, op token.Token) []ast.Expr {
	if both, ok := e.(*ast.BinaryExpr); ok && both.Op == op {
		return append(operands(both.X, op), both.Y)
	}
	return []ast.Expr{e}
}
