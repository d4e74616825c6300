package retryerror

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// keepConflict lets the conflict through every layer between the write and the retry.
func (r rewrite) keepConflict() string {
	layers, title := r.layers(), "Wrap the error with %w"
	mayWrap := !slices.ContainsFunc(layers, r.othersWouldSee)
	r.checkLastConflict()
	for _, c := range layers {
		r.b = r.b.In(c)
		r.checkOtherCallers(r.p.Enclosing(c))
		if mayWrap && r.wrap(c) {
			continue
		}
		if title = "Return a conflict as it is"; !r.returnConflictFirst(c) {
			return ""
		}
	}
	return title
}

// layers returns the cause, and what else returns only the conflict's text on its way to the retry.
func (r rewrite) layers() []inspector.Cursor {
	layers := []inspector.Cursor{r.Cause}
	for _, call := range r.way() {
		t := r.follow(call.Cursor, effects.Conflict)
		if t == nil || call.In == r.p.Enclosing(r.Cause) && !r.isReturned(r.Cause) {
			continue
		}
		for _, ret := range t.Returns {
			if t.Returned(ret) != dataflow.ItsText || ret.Results[len(ret.Results)-1].Syntax() == nil {
				continue
			}
			c, _ := call.In.Cursor.FindNode(ret.Results[len(ret.Results)-1].Syntax())
			if !c.Contains(r.Cause) && (call.In != r.attempt.Func.Source || r.attempt.Polls() || slices.Contains(r.attempt.Ends(), stmt.Holding(c))) {
				layers = append(layers, c)
			}
		}
	}
	return layers
}

func (r rewrite) isReturned(c inspector.Cursor) bool {
	_, ok := stmt.Holding(c).Node().(*ast.ReturnStmt)
	return ok
}

// othersWouldSee reports whether wrapping an error would show errors other than
// conflicts to code that has so far taken them for something else.
func (r rewrite) othersWouldSee(layer inspector.Cursor) bool {
	a := r.attempt
	hidesCancellation := a.Helper.Valid() && kube.IsClientGoRetry(r.p.Call(a.Helper).Callee) && attempt.HidesTimeouts(r.b)
	return hidesCancellation || a.Retrier(a.Helper).Kind == kube.OnError && a.RetriesAnyError() ||
		!kube.SeesThroughWrapping(r.b.Version(kube.APIMachineryModule)) || r.p.Callers(r.p.Enclosing(layer)).TestsOthers != ""
}

// checkLastConflict looks at who gets the conflict, in place of its text, when the attempts run out.
func (r rewrite) checkLastConflict() {
	a := r.attempt
	var h effects.Handling
	switch {
	case a.Form != attempt.Closure:
		h = r.p.Callers(a.Func.Source)
	case a.Entry.Valid() && !a.Polls() && r.p.Enclosing(a.Entry) != nil:
		h = r.p.Onward(a.Entry)
	}
	if h.Mistakes != "" || h.TestsOthers != "" && h.Drops != "" { // code that is shown the error may forgive it
		r.unsafe(mistaken, cmp.Or(h.Mistakes, h.Drops))
	}
}

// checkOtherCallers looks at the callers of a helper, and of those between it and
// the retry, that are not on the way there. Another retry among them would now fire too.
func (r rewrite) checkOtherCallers(fn *callgraph.Func) {
	way := r.way()
	for _, call := range fn.Callers {
		switch i := slices.Index(way, call); {
		case i > 0 && call.In != fn:
			r.checkOtherCallers(call.In)
		case i < 0 && !call.In.Test && len(fn.Callers) > 1:
			if h := r.p.Onward(call.Cursor); h.Tests+h.Mistakes != "" {
				r.unsafe(otherCaller, cmp.Or(h.Tests, h.Mistakes), fn.Name)
			}
		}
	}
}

// returnConflictFirst lets a conflict out as it is, and leaves other errors as they were:
//
//	if apierrors.IsConflict(err) {
//		return err
//	}
//	return errors.New(message)
func (r rewrite) returnConflictFirst(layer inspector.Cursor) bool {
	at := stmt.Holding(layer)
	ret, returned := at.Node().(*ast.ReturnStmt)
	err := r.conflictAt(at)
	if !returned || err == nil || !edit.ReturnsError(r.info, at) || len(ret.Results) != edit.Results(r.info, at).Len() {
		return false
	}
	last := ret.Results[len(ret.Results)-1]
	if !r.isOnlyText(last) {
		r.unsafe(losesKind, types.ExprString(last))
		r.checkSentinel(at.Child(last))
	}
	if r.onlyConflictReaches(at) {
		r.b.Replace(last, err.Name())
	} else {
		r.onConflict(at, err, r.b.Text(edit.Range(ret.Pos(), last.Pos()))+err.Name())
	}
	return true
}

// checkSentinel withholds the fix if a conflict has so far become a package's error that a caller asks for.
func (r rewrite) checkSentinel(result inspector.Cursor) {
	for id, v := range stmt.Vars(r.info, result.Inspector().Root()) {
		call, _ := id.Parent().Node().(*ast.CallExpr)
		asked := slices.Contains([]edge.Kind{edge.BinaryExpr_X, edge.BinaryExpr_Y, edge.CaseClause_List}, id.ParentEdgeKind()) || r.p.Entry(call).Errors == kube.TestsOther
		if asked && v.Kind() == types.PackageVar && kube.IsError(v.Type()) && stmt.Mentions(r.info, v, result) && r.p.Callers(r.p.Enclosing(result)).TestsOthers != "" {
			r.b.Withhold(fmt.Sprintf(sentinelLost, v.Name()))
		}
	}
}

// isOnlyText reports whether e makes an error that no caller can tell from others, by its type or by one that it wraps.
func (r rewrite) isOnlyText(e ast.Expr) bool {
	call, _ := e.(*ast.CallExpr)
	if r.p.CallAt(call) == nil || !kube.IsPlainErrorMaker(r.p.CallAt(call).Callee) {
		return false
	}
	format := r.info.Types[call.Args[0]].Value
	return len(call.Args) == 1 || format != nil && !strings.Contains(constant.StringVal(format), "%w")
}

// wrap makes a call that keeps only an error's text wrap the error, with the same text.
func (r rewrite) wrap(c inspector.Cursor) bool {
	call, ok := c.Node().(*ast.CallExpr)
	if !ok || call.Ellipsis.IsValid() || r.p.CallAt(call) == nil || !kube.IsPlainErrorMaker(r.p.CallAt(call).Callee) {
		return false
	}
	args := call.Args
	if inner, ok := args[0].(*ast.CallExpr); ok && len(args) == 1 && r.p.Entry(inner).Data == kube.Formats && !inner.Ellipsis.IsValid() {
		args = inner.Args
	}
	switch {
	case len(args) == 1 && r.errorIn(args[0]) != nil:
		r.b.Replace(call, r.b.Text(r.errorIn(args[0])))
		return r.isReturned(c)
	case len(args) == 1:
		text, ok := r.concatenated(args[0])
		if ok {
			r.b.Replace(call, r.b.Member(c, kube.Errorf)+"("+text+")")
		}
		return ok
	case !r.useWrapVerb(args):
		return false
	case args[0] != call.Args[0]:
		r.b.Replace(call, r.b.Member(c, kube.Errorf)+"("+r.b.Text(edit.Range(args[0].Pos(), args[len(args)-1].End()))+")")
	}
	return true
}

// errorIn returns err if e is err or err.Error(), and otherwise nil.
func (r rewrite) errorIn(e ast.Expr) ast.Expr {
	if call, ok := e.(*ast.CallExpr); ok {
		if sel, ok := call.Fun.(*ast.SelectorExpr); ok && sel.Sel.Name == "Error" {
			e = sel.X
		}
	}
	if kube.IsError(r.info.TypeOf(e)) {
		return e
	}
	return nil
}

// onlyError returns the index of the one operand that holds an error, or -1.
func (r rewrite) onlyError(operands []ast.Expr) int {
	holds := func(e ast.Expr) bool { return r.errorIn(e) != nil }
	if i := slices.IndexFunc(operands, holds); i >= 0 && !slices.ContainsFunc(operands[i+1:], holds) {
		return i
	}
	return -1
}

var verb = regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`)

// useWrapVerb gives %w to the error among the operands of a literal format.
func (r rewrite) useWrapVerb(args []ast.Expr) bool {
	format, ok := args[0].(*ast.BasicLit)
	i := r.onlyError(args[1:])
	if !ok || i < 0 {
		return false
	}
	text := r.b.Text(format)
	verbs := slices.DeleteFunc(verb.FindAllStringIndex(text, -1), func(at []int) bool { return text[at[1]-1] == '%' })
	if len(verbs) != len(args)-1 || strings.Contains(text, "%[") || !slices.Contains([]string{"%v", "%s", "%+v"}, text[verbs[i][0]:verbs[i][1]]) {
		return false
	}
	r.b.Replace(format, text[:verbs[i][0]]+"%w"+text[verbs[i][1]:])
	r.b.Replace(args[1+i], r.b.Text(r.errorIn(args[1+i])))
	return true
}

// concatenated returns the arguments of Errorf for "a" + b + err.Error().
func (r rewrite) concatenated(e ast.Expr) (string, bool) {
	var parts []ast.Expr
	for sum, ok := e.(*ast.BinaryExpr); ok && sum.Op == token.ADD; sum, ok = e.(*ast.BinaryExpr) {
		parts, e = append(parts, sum.Y), sum.X
	}
	parts = append(parts, e)
	slices.Reverse(parts)
	wrapped := r.onlyError(parts)
	var format, operands strings.Builder
	for i, part := range parts {
		_, literal := part.(*ast.BasicLit)
		switch {
		case i == wrapped:
			format.WriteString("%w")
			operands.WriteString(", " + r.b.Text(r.errorIn(part)))
		case literal:
			format.WriteString(strings.ReplaceAll(constant.StringVal(r.info.Types[part].Value), "%", "%%"))
		default:
			format.WriteString("%s")
			operands.WriteString(", " + r.b.Text(part))
		}
	}
	return strconv.Quote(format.String()) + operands.String(), wrapped >= 0
}
