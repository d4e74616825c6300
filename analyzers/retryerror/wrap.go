package retryerror

import (
	"go/ast"
	"go/constant"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// keepConflict mends a call that hides the conflict from the retry.
func (f fixer) keepConflict() *edit.Fix {
	if !f.wouldHideCancellation() {
		if fix := f.wrap(); fix != nil {
			return fix
		}
		f.b = f.editor.Fix(f.Cause)
	}
	return f.returnConflictFirst()
}

// wouldHideCancellation reports whether the retry might take a context's error
// for success, if it could see that through the wrapping.
func (f fixer) wouldHideCancellation() bool {
	if !kube.RetryHidesCancellation(f.b.Version(kube.ClientGoModule)) {
		return false
	}
	if !f.Loop.Valid() {
		return true
	}
	call, ok := f.Loop.Node().(*ast.CallExpr)
	return ok && kube.Lookup(f.p.CallAt(call).Callee).Retry.Kind != kube.Poll
}

// returnConflictFirst lets a conflict out as it is, and leaves other errors as they were:
//
//	if apierrors.IsConflict(err) {
//		return err
//	}
//	return errors.New(message)
func (f fixer) returnConflictFirst() *edit.Fix {
	_, s, ok := f.follow()
	at := stmt.Holding(f.Cause)
	ret, returned := at.Node().(*ast.ReturnStmt)
	if !ok || !returned || !f.visible(s.Err) || !edit.ReturnsError(f.info, at) || len(ret.Results) != edit.Results(f.info, at).Len() {
		return nil
	}
	others := f.b.Text(edit.Range(ret.Pos(), ret.Results[len(ret.Results)-1].Pos()))
	f.b.InsertBefore(at, f.ifConflict(s.Err, others+s.Err.Name()))
	return f.b.Done("Return a conflict as it is")
}

// wrap makes a call that keeps only an error's text wrap the error.
func (f fixer) wrap() *edit.Fix {
	call, ok := f.Cause.Node().(*ast.CallExpr)
	if !ok || call.Ellipsis.IsValid() || !kube.Lookup(f.p.CallAt(call).Callee).NewError || len(call.Args) == 0 {
		return nil
	}
	name, args := kube.Name(f.p.CallAt(call).Callee), call.Args
	if inner, ok := args[0].(*ast.CallExpr); ok && len(args) == 1 && f.p.CallAt(inner) != nil && kube.Lookup(f.p.CallAt(inner).Callee).Data == kube.Formats {
		args = inner.Args
	}
	switch {
	case strings.HasPrefix(name, kube.APIErrorsPath):
		return nil
	case len(args) == 1 && f.errorIn(args[0]) != nil:
		return f.unwrap(f.errorIn(args[0]))
	case f.b.Version(kube.APIMachineryModule).Below("v0.19"): // IsConflict did not look inside
		return nil
	case len(args) == 1:
		f.b.Replace(call, f.errorf(f.concatenated(args[0])))
	case f.useWrapVerb(args) && name != "fmt.Errorf":
		f.b.Replace(call, f.errorf(f.b.Text(edit.Range(args[0].Pos(), args[len(args)-1].End()))))
	}
	// pkg/errors also recorded the stack.
	if name != "fmt.Errorf" && name != "errors.New" {
		f.b.Unsafe("check that nothing needs the stack that the error recorded")
	}
	return f.b.Done("Wrap the error with %w")
}

// unwrap replaces errors.New(err.Error()) by err.
func (f fixer) unwrap(err ast.Expr) *edit.Fix {
	s := f.Cause.Parent()
	assign, ok := s.Node().(*ast.AssignStmt)
	switch {
	case !ok || len(assign.Lhs) > 1 || f.b.Text(assign.Lhs[0]) != f.b.Text(err):
		f.b.Replace(f.Cause.Node(), f.b.Text(err))
	case stmt.Listed(s) && len(stmt.In(s.Parent())) > 1:
		f.b.Delete(s)
	default: // there would be an empty block to tidy up
		return nil
	}
	return f.b.Done("Pass the error on as it is")
}

func (f fixer) errorf(args string) string {
	return f.b.Qualify(f.Cause, "fmt", "Errorf") + "(" + args + ")"
}

// errorIn returns err if e is err or err.Error(), and otherwise nil.
func (f fixer) errorIn(e ast.Expr) ast.Expr {
	if call, ok := e.(*ast.CallExpr); ok {
		if sel, ok := call.Fun.(*ast.SelectorExpr); ok && sel.Sel.Name == "Error" {
			e = sel.X
		}
	}
	if kube.IsError(f.info.TypeOf(e)) {
		return e
	}
	return nil
}

// onlyError returns the index of the one operand that holds an error, or -1.
func (f fixer) onlyError(operands []ast.Expr) int {
	holds := func(e ast.Expr) bool { return f.errorIn(e) != nil }
	if i := slices.IndexFunc(operands, holds); i >= 0 && !slices.ContainsFunc(operands[i+1:], holds) {
		return i
	}
	f.b.Refuse()
	return -1
}

var verb = regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`)

// useWrapVerb gives %w to the error among the operands of a literal format.
func (f fixer) useWrapVerb(args []ast.Expr) bool {
	format, ok := args[0].(*ast.BasicLit)
	i := f.onlyError(args[1:])
	if !ok || i < 0 {
		return false
	}
	text := f.b.Text(format)
	verbs := slices.DeleteFunc(verb.FindAllStringIndex(text, -1), func(at []int) bool { return text[at[1]-1] == '%' })
	if len(verbs) != len(args)-1 || slices.ContainsFunc(verbs, func(at []int) bool { return strings.ContainsAny(text[at[0]:at[1]], "[*") }) {
		return false
	}
	f.b.Replace(format, text[:verbs[i][0]]+"%w"+text[verbs[i][1]:])
	f.b.Replace(args[1+i], f.b.Text(f.errorIn(args[1+i])))
	return true
}

// concatenated returns the arguments of Errorf for "a" + b + err.Error().
func (f fixer) concatenated(e ast.Expr) string {
	var parts []ast.Expr
	for sum, ok := e.(*ast.BinaryExpr); ok && sum.Op == token.ADD; sum, ok = e.(*ast.BinaryExpr) {
		parts, e = append(parts, sum.Y), sum.X
	}
	parts = append(parts, e)
	slices.Reverse(parts)
	wrapped := f.onlyError(parts)
	var format, operands strings.Builder
	for i, part := range parts {
		_, literal := part.(*ast.BasicLit)
		switch {
		case i == wrapped:
			format.WriteString("%w")
			operands.WriteString(", " + f.b.Text(f.errorIn(part)))
		case literal:
			format.WriteString(strings.ReplaceAll(constant.StringVal(f.info.Types[part].Value), "%", "%%"))
		default:
			format.WriteString("%s")
			operands.WriteString(", " + f.b.Text(part))
		}
	}
	return strconv.Quote(format.String()) + operands.String()
}
