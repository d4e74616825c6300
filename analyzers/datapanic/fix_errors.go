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
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/guard"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// errorOf returns the text of an error that says what a panic or a Fatal says, or "".
func (r *rewrite) errorOf(call *callgraph.Call) string {
	at, args, name := call.Cursor, call.Expr.Args, call.Callee.Name()
	if len(args) == 0 || call.Expr.Ellipsis.IsValid() {
		return ""
	}
	if name == "panic" || len(args) == 1 && r.pkg.Owns(call.Callee.Pkg()) && !gotype.Is(r.info.TypeOf(args[0]), types.IsNumeric) {
		return r.asError(at, args[0])
	}
	if strings.HasSuffix(name, "f") {
		return r.formatError(at, args)
	}
	switch kind := strings.TrimSuffix(name, "ln"); {
	case kind != "Fatal" && kind != "Panic" && kind != "Exit", kube.Lookup(call.Callee).Ends == kube.ExitsWithCode:
	case len(args) == 1:
		return r.asError(at, args[0])
	default:
		return r.printError(at, args)
	}
	if failed := r.failed(at); failed != nil {
		return failed.Name()
	}
	return ""
}

// asError returns the text of an error for the one argument of a panic.
func (r *rewrite) asError(at inspector.Cursor, arg ast.Expr) string {
	var callee types.Object
	call, _ := ast.Unparen(arg).(*ast.CallExpr)
	if inner := r.pkg.CallAt(call); inner != nil {
		callee = inner.Callee
		if e := kube.Lookup(callee); (e.Data == kube.Formats || e.Errors == kube.FormatsError) && !call.Ellipsis.IsValid() {
			return r.formatError(at, call.Args)
		}
		if callee != nil && callee.Name() == "Error" && kube.IsError(r.info.TypeOf(inner.Receiver())) {
			return r.asError(at, inner.Receiver())
		}
	}
	if written, ok := arg.(*ast.BasicLit); ok && written.Kind == token.STRING && !strings.Contains(written.Value, "%") {
		text, _ := r.constant(arg)
		return r.errorf(at, text)
	}
	typ := r.info.TypeOf(arg)
	if !kube.IsError(typ) {
		if types.Identical(types.Default(typ), types.Typ[types.String]) {
			return r.Qualify(at, "errors", "New") + "(" + r.Text(arg) + ")"
		}
		return r.errorf(at, "%v", r.Text(arg))
	}
	if v := stmt.Var(r.info, arg); kube.Lookup(callee).NewError || v != nil && (v == r.failed(at) || v.Kind() == types.PackageVar) {
		return r.Text(arg)
	}
	return r.errorf(at, "unexpected result: %w", r.Text(arg)) // it may be nil, which would pass for success
}

// printError turns the arguments of a Print into an error that wraps the last, if that is one.
func (r *rewrite) printError(at inspector.Cursor, args []ast.Expr) string {
	var words, values []string
	cause := ""
	for i, arg := range args {
		switch text, isText := r.constant(arg); {
		case isText:
			words = append(words, literal(strings.TrimSpace(text)))
		case i == len(args)-1 && kube.IsError(r.info.TypeOf(arg)):
			cause, values = ": %w", append(values, r.Text(arg))
		default:
			words, values = append(words, "%v"), append(values, r.Text(arg))
		}
	}
	return r.errorf(at, strings.TrimRight(strings.Join(words, " "), ": ")+cause, values...)
}

var verb = regexp.MustCompile(`%[-+# 0-9.]*[^-+# 0-9.]`)

// formatError turns the arguments of a Printf into an error that wraps the first error among them.
func (r *rewrite) formatError(at inspector.Cursor, args []ast.Expr) string {
	var rest []string
	for _, arg := range args[1:] {
		rest = append(rest, r.Text(arg))
	}
	format, isConstant := r.constant(args[0])
	if _, written := args[0].(*ast.BasicLit); !isConstant || !written {
		return r.Qualify(at, "fmt", "Errorf") + "(" + strings.Join(append([]string{r.Text(args[0])}, rest...), ", ") + ")"
	}
	next, wrapped := 0, strings.Contains(format, "%w")
	format = verb.ReplaceAllStringFunc(strings.TrimSuffix(format, "\n"), func(v string) string {
		if v == "%%" {
			return v
		}
		next++
		if !wrapped && next < len(args) && kube.IsError(r.info.TypeOf(args[next])) && (v == "%v" || v == "%s" || v == "%+v") {
			wrapped = true
			return "%w"
		}
		return v
	})
	return r.errorf(at, format, rest...)
}

// capitalised matches the first word of a log line, which that of an error is not.
var capitalised = regexp.MustCompile(`^[A-Z][a-z]+ `)

func (r *rewrite) errorf(at inspector.Cursor, format string, args ...string) string {
	format = capitalised.ReplaceAllStringFunc(format, strings.ToLower)
	if len(args) == 0 && !strings.Contains(format, "%") {
		return r.Qualify(at, "errors", "New") + "(" + strconv.Quote(format) + ")"
	}
	return r.Qualify(at, "fmt", "Errorf") + "(" + strings.Join(append([]string{strconv.Quote(format)}, args...), ", ") + ")"
}

// wrapping returns the error err, or the one that has led to a place if err hides that.
func (r *rewrite) wrapping(at inspector.Cursor, err string) string {
	if failed := r.failed(at); failed != nil && !strings.Contains(err, "%w") {
		return failed.Name()
	}
	return err
}

// errorText returns an expression for the text of the error err.
func (r *rewrite) errorText(at inspector.Cursor, err string) string {
	if pkg, args, ok := strings.Cut(err, ".Errorf("); ok && token.IsIdentifier(pkg) {
		return r.Qualify(at, "fmt", "Sprintf") + "(" + strings.Replace(args, "%w", "%v", 1)
	}
	return err + ".Error()"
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
func (r *rewrite) failed(at inspector.Cursor) *types.Var {
	f := r.pkg.Around(at)
	for instr := range f.Instrs() {
		if !effects.In(instr, at) {
			continue
		}
		for g := range guard.Of(f)[instr.Block().Index].Outwards() {
			err, ok := ir.NilTest(g.Edges[0].Branch.Cond).(*ir.Local)
			if ok && len(g.Edges) == 1 && !g.Edges[0].Holds && kube.IsError(err.Type()) && err.Var.Obj != nil && r.Lookup(at, err.Var.Obj.Name()) == err.Var.Obj {
				return err.Var.Obj
			}
		}
		break
	}
	return nil
}
