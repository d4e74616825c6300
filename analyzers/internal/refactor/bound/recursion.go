package bound

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// isTailCall reports whether the function only returns, or passes on an error, after the statement that calls it again.
func (r rewrite) isTailCall(c inspector.Cursor) bool {
	switch s := c.Node().(type) {
	case *ast.ReturnStmt:
		return len(s.Results) == 1 && s.Results[0] == r.Repeater.Node()
	case *ast.ExprStmt:
		next := stmt.Following(c)
		_, returns := next.Node().(*ast.ReturnStmt)
		return returns && !stmt.Has[*ast.CallExpr](next) || next.Node() == r.Func.Source.Body || r.onlyReportsAfter()
	case *ast.AssignStmt:
		return r.onlyReportsAfter() && r.Pkg.Handling(r.Repeater).Tests == ""
	case *ast.IfStmt:
		return s.Init == r.Repeater.Parent().Node() && r.onlyReportsAfter() && r.Pkg.Handling(r.Repeater).Tests == ""
	}
	return false
}

// checkLaterResults proves that a recursion which is to become a loop returns what its last attempt does.
func (r rewrite) checkLaterResults() {
	if r.Form != attempt.Recursion || r.Func.Source.Sig.Results().Len() == 0 || r.Repeater.ParentEdgeKind() == edge.ReturnStmt_Results {
		return
	}
	success := r.Follow(r.Repeater, effects.Success)
	fails := func(ret *ir.Return) bool { return success.Returned(ret) != dataflow.Zero }
	if !effects.PassesUp(r.Follow(r.Repeater, effects.Failure)) || slices.ContainsFunc(success.Returns, fails) {
		r.unsafe(laterResult, "`"+r.Func.Source.Name+"`")
	}
}

// onlyReportsAfter reports whether the recursive call gives at most an error, and only log lines and returns follow it.
func (r rewrite) onlyReportsAfter() bool {
	results := r.Func.Source.Sig.Results()
	if results.Len() > 1 || results.Len() == 1 && !edit.ReturnsError(r.info, r.Repeater) {
		return false
	}
	return r.Pkg.After(r.Repeater).Lasting(effects.Print, r.Func.Source.Cursor) == ""
}

// newArguments returns the assignment by which a loop gives the parameters what a recursive call does.
func (r rewrite) newArguments(call *ast.CallExpr) string {
	site := r.Pkg.CallAt(call)
	var names, values []string
	for i, arg := range site.Operands(site.List[0]) {
		if param := r.Func.Source.Operands[i]; arg != nil && stmt.Var(r.info, arg) != param {
			names, values = append(names, param.Name()), append(values, r.b.Text(arg))
			if r.b.Lookup(r.Repeater, param.Name()) != param {
				r.b.Withhold(noTailCall)
			}
		}
	}
	if names == nil {
		return ""
	}
	return strings.Join(names, ", ") + " = " + strings.Join(values, ", ") + "\n"
}

// fitsLoop reports whether the function calls itself once, with no work left for after that.
func (r rewrite) fitsLoop() bool {
	ways, inLoop := r.Ends(), r.Pkg.Call(r.Repeater).Block().Loop != nil
	return len(ways) == 1 && !inLoop && r.isTailCall(ways[0]) && !slices.ContainsFunc(r.Stmts, stmt.Has[*ast.DeferStmt])
}

// passCounter leaves a recursion as it is, in a new function that takes the number of the attempt:
//
//	func save(pod *corev1.Pod) error {
//		return trySave(pod, 1)
//	}
//
//	func trySave(pod *corev1.Pod, attempt int) error {
func (r rewrite) passCounter(counter string) {
	decl, ok := r.Func.Source.Cursor.Node().(*ast.FuncDecl)
	if !ok || !r.canForward() {
		r.b.Withhold(noTailCall)
		return
	}
	sig, start := r.Func.Source.Sig, ""
	name := "try" + strings.ToUpper(decl.Name.Name[:1]) + decl.Name.Name[1:]
	if sig.Recv() == nil {
		name = r.b.PackageName(name)
	} else {
		name, start = r.b.MemberName(sig.Recv().Type(), name), sig.Recv().Name()+"."
	}
	if sig.Results().Len() > 0 {
		start = "return " + start
	}
	for _, call := range r.Func.Source.Calls {
		if call.Only() == r.Func.Source && r.After(effects.Failure).Reaches(r.Pkg.Call(call.Cursor)) {
			r.passNext(call, name, counter+"+1")
		}
	}
	text := func(pos, end token.Pos) string { return r.b.Text(edit.Range(pos, end)) }
	first, end, param := "1", decl.Type.Params.Closing, counter+" int"
	if params := decl.Type.Params.List; len(params) > 0 {
		first, end, param = stmt.ResultNames(sig.Params())+", 1", params[len(params)-1].End(), ", "+param
	}
	if strings.HasPrefix(text(end, decl.Type.Params.Closing), ",\n") { // one on each line
		param = ",\n" + counter + " int"
	}
	head := text(decl.Pos(), decl.Name.Pos()) + name + text(decl.Name.End(), end) + param + text(end, decl.Body.Lbrace)
	r.b.Insert(decl.Body.Lbrace, fmt.Sprintf("{\n%s%s(%s)\n}\n\n%s", start, name, first, head))
}

// canForward reports whether a call can hand on all that the function is given, and take one more argument.
func (r rewrite) canForward() bool {
	sig := r.Func.Source.Sig
	unnamed := func(v *types.Var) bool { return v.Name() == "" || v.Name() == "_" }
	return !sig.Variadic() && sig.TypeParams().Len() == 0 && !slices.ContainsFunc(r.Func.Source.Operands, unnamed)
}

// passNext has a recursive call go to the function of that name, with one more argument.
func (r rewrite) passNext(call *callgraph.Call, name, next string) {
	callee := call.Expr.Fun
	if method, ok := callee.(*ast.SelectorExpr); ok {
		callee = method.Sel
	}
	id, _ := callee.(*ast.Ident)
	if id == nil || r.info.Uses[id].Pos() != r.Func.Source.Cursor.Node().(*ast.FuncDecl).Name.Pos() || len(call.Expr.Args) != r.Func.Source.Sig.Params().Len() {
		r.b.Withhold(noTailCall)
		return
	}
	r.b.Replace(id, name)
	if args := call.Expr.Args; len(args) > 0 {
		r.b.Insert(args[len(args)-1].End(), ", "+next)
	} else {
		r.b.Insert(call.Expr.Rparen, next)
	}
	// The last conflict comes back through the earlier attempts.
	if edit.ReturnsError(r.info, call.Cursor) {
		h := r.Pkg.Handling(call.Cursor)
		if checkCallers(r.b, h); h.Drops != "" {
			r.b.Withhold(errorLost)
		}
	}
}

// turnIntoLoop puts the body of a function that calls itself last into a loop.
func (r rewrite) turnIntoLoop(head string) {
	// In the loop, a := that has set a named result would hide it from a bare return.
	for _, ret := range r.Func.Source.Returns {
		if len(ret.Results) == 0 && r.Func.Source.Sig.Results().Len() > 0 {
			r.b.Replace(ret, "return "+stmt.ResultNames(r.Func.Source.Sig.Results()))
		}
	}
	r.replaceWay(r.Ends()[0], r.newArguments(r.Repeater.Node().(*ast.CallExpr))+"continue")
	body, end := r.Func.Source.Body, "}"
	if _, returns := stmt.Last(body).(*ast.ReturnStmt); !returns && r.Func.Source.Sig.Results().Len() == 0 {
		end = "return\n}"
	}
	r.b.Prepend(body, head)
	r.b.Append(body.Rbrace, end)
}

// replaceWay puts a jump in the place of a way to the next round, and of what follows a recursive call in its block.
func (r rewrite) replaceWay(c inspector.Cursor, jump string) {
	r.b.Replace(c.Node(), jump)
	if r.Form == attempt.Recursion {
		for _, dead := range stmt.After(c) {
			r.b.Delete(dead)
		}
	}
}
