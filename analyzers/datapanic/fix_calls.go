package datapanic

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/taint"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// must replaces a call that panics on failure by one whose error is returned.
func (r *rewrite) must(call *callgraph.Call) {
	fn, _ := call.Callee.(*types.Func)
	name := calleeName(call.Expr)
	if fn == nil || name == nil || !r.takesError(call) && kube.ErrorVariant(fn) == nil {
		r.Withhold(noVariant)
		return
	}
	if r.pkg.Owns(fn.Pkg()) {
		r.Unsafe(fmt.Sprintf(onlyPanics, fn.Name()))
	}
	if r.takesError(call) {
		if f := r.pkg.FuncOf(fn); f != nil && !r.stopsOnAny(f) {
			r.Withhold(letsSomePass)
		}
		r.name("Return the error instead of calling " + fn.Name())
		r.check(call, r.Text(call.Expr.Args[0]), nil)
		r.dropIfUnused(r.pkg.FuncOf(fn))
		return
	}
	variant := kube.ErrorVariant(fn)
	r.name("Use " + variant.Name() + " and return its error")
	r.Replace(name, variant.Name())
	format, args := r.whatFails(call, fn)
	r.check(call, r.Text(call.Expr), func(at inspector.Cursor, err string) string { return r.errorf(at, format+": %w", append(args, err)...) })
}

// dropIfUnused removes a Must function of the package, which may be nil, with the last of its calls.
func (r *rewrite) dropIfUnused(f *callgraph.Func) {
	if f == nil || !isOnlyCalled(f) || slices.ContainsFunc(f.Callers, func(c *callgraph.Call) bool { return !r.crashes[c.Expr] }) ||
		r.pkg.Settings.Golangci && r.In(f.Cursor) != r.Builder {
		return
	}
	r.edited[f] = true // so that one rewrite covers them all
	if !slices.ContainsFunc(f.Callers, func(c *callgraph.Call) bool { return !r.done[c.Expr] }) {
		r.moveTo(f)
		r.remove(f)
	}
}

// whatFails returns the format, with its arguments, that goes before the error of a call.
func (r *rewrite) whatFails(call *callgraph.Call, fn *types.Func) (format string, args []string) {
	if len(call.Expr.Args) > 0 {
		arg := call.Expr.Args[0]
		if kube.ConfigFields(r.info.TypeOf(arg)) != nil {
			return "cannot create a client", nil
		}
		if _, keyed := r.key(arg); !keyed && token.IsIdentifier(r.describe(arg)) && fn.Signature().Results().Len() == 1 {
			// The name of a local tells a reader nothing, and its value does.
			if format = "invalid " + noun(r.info.TypeOf(call.Expr)); stmt.Var(r.info, arg) != nil && gotype.Is(r.info.TypeOf(arg), types.IsString) {
				return format + " %q", []string{r.Text(arg)}
			}
			return format, nil
		}
	}
	return "invalid " + literal(r.describe(call.Expr)), nil
}

// takesError reports whether call is like Must(f()), where the last result of
// f is an error and the call has the others.
func (x *fixer) takesError(call *callgraph.Call) bool {
	if len(call.Expr.Args) != 1 {
		return false
	}
	given, results := gotype.All(x.info.TypeOf(call.Expr.Args[0])), gotype.All(x.info.TypeOf(call.Expr))
	last := len(given) - 1
	return last == len(results) && kube.IsError(given[last]) && (last == 0 || types.Identical(given[0], results[0]))
}

// stopsOnAny reports whether f makes no test but that of its error against nil.
func (x *fixer) stopsOnAny(f *callgraph.Func) bool {
	for instr := range x.pkg.Lower(f).Instrs() {
		if branch, ok := instr.(*ir.Branch); ok {
			if err, ok := ir.NilTest(branch.Cond).(*ir.Local); !ok || !err.Var.Fixed() {
				return false
			}
		}
	}
	return true
}

// calleeName returns f for the calls f(), x.f() and f[T](), and otherwise nil.
func calleeName(call *ast.CallExpr) *ast.Ident {
	fun := ast.Unparen(call.Fun)
	switch instance := fun.(type) {
	case *ast.IndexExpr:
		fun = instance.X
	case *ast.IndexListExpr:
		fun = instance.X
	}
	if sel, ok := fun.(*ast.SelectorExpr); ok {
		return sel.Sel
	}
	name, _ := fun.(*ast.Ident)
	return name
}

// check replaces call by checked, which has an error as one more result, and
// leaves if that is not nil. Wrap may add to the error.
func (r *rewrite) check(call *callgraph.Call, checked string, wrap func(at inspector.Cursor, err string) string) {
	results := gotype.All(r.info.TypeOf(call.Expr))
	leave := func(at inspector.Cursor, err string) string {
		if wrap != nil {
			err = wrap(at, err)
		}
		return r.leave(at, err)
	}
	switch statement := call.Cursor.Parent(); {
	case isStatement(call):
		head, err := "", checked
		if !token.IsIdentifier(checked) {
			err = "err"
			head = strings.Repeat("_, ", len(results)) + err + " := " + checked + "; "
		}
		r.Replace(statement.Node(), fmt.Sprintf("if %s%s != nil {\n%s\n}", head, err, leave(statement, err)))
	case len(results) == 0 || call.Go || call.Defer:
		r.Withhold(noRoom)
	case wrap == nil && r.returnsAsItIs(call):
		r.Replace(statement.Node(), "return "+checked)
		r.done[statement.Node()] = true
	default:
		flags := []string{"err", "callErr", "checkErr"}
		if args := call.Expr.Args; wrap != nil && len(args) > 0 && taint.IsText(r.info.TypeOf(args[0])) {
			flags[1] = "parseErr"
		}
		r.checked(call.Cursor, checked, test{values: r.valueNames(call.Expr, results[0]), flags: flags, leave: leave})
	}
}

// returnsAsItIs reports whether a function can return both results of a call, in place of
//
//	return f(x), nil    or, if it gains an error,    return f(x)
func (r *rewrite) returnsAsItIs(call *callgraph.Call) bool {
	ret, ok := call.Cursor.Parent().Node().(*ast.ReturnStmt)
	if !ok || len(ret.Results) > 2 || len(ret.Results) == 2 && !stmt.IsNil(r.info, ret.Results[1]) || ret.Results[0] != call.Expr {
		return false
	}
	at, result := call.Cursor.Parent(), call.In.Sig.Results().At(0).Type()
	return types.Identical(result, r.info.TypeOf(call.Expr)) && r.leave(at, "err") == "return "+r.Zero(at, result)+", err"
}

func isStatement(call *callgraph.Call) bool {
	return call.Cursor.ParentEdgeKind() == edge.ExprStmt_X && stmt.Listed(call.Cursor.Parent())
}

// stop replaces a panic, a Fatal or an exit by leaving with an error.
func (r *rewrite) stop(call *callgraph.Call) {
	statement, err := call.Cursor.Parent(), r.errorOf(call)
	if !isStatement(call) || err == "" {
		r.Withhold(noMessage)
		return
	}
	if r.crash.Exits && r.singlesOut(call.Cursor) {
		r.Unsafe(restartCures)
	}
	r.name("Replace " + call.Callee.Name() + " by an error")
	r.Replace(statement.Node(), r.leave(statement, err))
	r.done[statement.Node()] = true
	if next, follows := statement.NextSibling(); follows {
		// The compiler asks for a return after Fatal, which would now be dead.
		_, isReturn := next.Node().(*ast.ReturnStmt)
		if _, more := next.NextSibling(); more || !isReturn {
			r.Withhold(deadCode)
		}
		r.Delete(next)
		r.done[next.Node()] = true
	}
}
