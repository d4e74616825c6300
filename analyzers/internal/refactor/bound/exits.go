package bound

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// translateExits has the ways out of the attempt return an error, and returns the text
// around the helper's call by which the function then goes on as it did:
//
//	return ctrl.Result{}, ...                            all of them return
//	err = ...                                            all break
//	if err := ...; err != nil { return nil, err }        success breaks, and errors return
func (r rewrite) translateExits(ways []inspector.Cursor) (before, after string, ok bool) {
	var returns, breaks []inspector.Cursor
	for _, s := range r.Stmts {
		for _, c := range stmt.Exits(r.info, s) {
			switch branch, _ := c.Node().(*ast.BranchStmt); {
			case slices.Contains(ways, c):
			case r.Form != attempt.Recursion && r.After(effects.Conflict).Passes(c.Node()):
				return "", "", false
			case branch == nil:
				returns = append(returns, c)
			case branch.Tok == token.BREAK && stmt.Target(r.info, c) == r.Repeater:
				breaks = append(breaks, c)
			default:
				return "", "", false
			}
		}
	}
	err := stmt.ErrorOf(r.info, r.Write.Parent().Node())
	outlasts := err != nil && !stmt.Declares(err, r.Stmts...)
	if len(returns) == 0 {
		if !outlasts || slices.ContainsFunc(breaks, func(c inspector.Cursor) bool { return c.Node().Pos() < r.Write.Node().Pos() }) {
			return "", "", false
		}
		r.replaceAll(breaks, "return "+err.Name())
		if decl, ok := stmt.Holding(r.Repeater).PrevSibling(); ok && len(r.Stmts) == 1 && r.b.Text(decl.Node()) == "var "+err.Name()+" error" {
			r.b.Delete(decl)
			return err.Name() + " := ", "", true
		}
		return err.Name() + " = ", "", true
	}
	start, ok := r.dropOtherResults(returns)
	if len(breaks) == 0 {
		return start, "", ok
	}
	r.replaceAll(breaks, "return nil")
	ok = ok && !slices.ContainsFunc(returns, r.maySucceed) &&
		!slices.ContainsFunc(breaks, func(c inspector.Cursor) bool { return r.After(r.Final).Passes(c.Node()) })
	name, operator := "err", " := "
	if outlasts {
		name, operator = err.Name(), " = "
	}
	return "if " + name + operator, "; " + name + " != nil {\n" + start + name + "\n}", ok
}

func (r rewrite) replaceAll(nodes []inspector.Cursor, text string) {
	for _, c := range nodes {
		r.b.Replace(c.Node(), text)
	}
}

// dropOtherResults leaves each return with its error alone, and returns their text
// up to that. It reports false unless that text is the same in all, and holds only constants.
func (r rewrite) dropOtherResults(returns []inspector.Cursor) (start string, ok bool) {
	for _, c := range returns {
		ret := c.Node().(*ast.ReturnStmt)
		results := r.Func.Source.Sig.Results()
		if len(ret.Results) == 0 && results.Len() == 1 && edit.ReturnsError(r.info, c) {
			start = "return "
			r.b.Replace(ret, start+stmt.ResultNames(results))
			continue
		}
		if !edit.ReturnsError(r.info, c) || len(ret.Results) != results.Len() {
			return "", false
		}
		last := len(ret.Results) - 1
		others := edit.Range(ret.Pos(), ret.Results[last].Pos())
		varies := slices.ContainsFunc(ret.Results[:last], func(e ast.Expr) bool { return !isFixed(r.info, c.Child(e)) })
		if varies || start != "" && start != r.b.Text(others) {
			return "", false
		}
		start = r.b.Text(others)
		r.b.Replace(others, "return ")
	}
	return start, true
}

func isFixed(info *types.Info, c inspector.Cursor) bool {
	for range stmt.Vars(info, c) {
		return false
	}
	return !stmt.Has[*ast.CallExpr](c)
}

// maySucceed reports whether a return may have a nil error.
func (r rewrite) maySucceed(c inspector.Cursor) bool {
	results := c.Node().(*ast.ReturnStmt).Results
	if len(results) == 0 {
		return true
	}
	last := results[len(results)-1]
	writesError := stmt.Var(r.info, last) != nil && slices.Contains(r.After(r.Final).Holders(c.Node()), stmt.Var(r.info, last))
	return !r.Fails(c, last) && (!writesError || !r.FollowsWrite(c) || r.After(effects.Success).Passes(c.Node()))
}

// retriedErrors returns the functions by which the attempt tests the write's error,
// if it does that only in one condition, which takes all that they accept alike:
//
//	apierrors.IsConflict(err) || apierrors.IsServerTimeout(err)
//	!apierrors.IsConflict(err) && !apierrors.IsServerTimeout(err)
func (r rewrite) retriedErrors() (names []string) {
	tests := r.tests(kube.TestsConflict, kube.TestsOther)
	if len(tests) == 0 || len(r.tests(kube.TestsConflict)) != 1 {
		return nil
	}
	cond := tests[0]
	for !cond.Contains(tests[len(tests)-1]) {
		cond = cond.Parent()
	}
	e, _ := cond.Node().(ast.Expr)
	if max(alternatives(e, true), alternatives(e, false)) != len(tests) {
		return nil
	}
	for _, c := range tests {
		names = append(names, r.b.Text(c.Node().(*ast.CallExpr).Fun))
	}
	return names
}

// alternatives counts the calls of which any one, if it is true, gives cond the
// value. The result is negative if anything else plays a part.
func alternatives(cond ast.Expr, value bool) int {
	switch e := ast.Unparen(cond).(type) {
	case *ast.CallExpr:
		if value && len(e.Args) == 1 {
			return 1
		}
	case *ast.UnaryExpr:
		return alternatives(e.X, !value)
	case *ast.BinaryExpr:
		if x, y := alternatives(e.X, value), alternatives(e.Y, value); x > 0 && y > 0 && (value && e.Op == token.LOR || !value && e.Op == token.LAND) {
			return x + y
		}
	}
	return -1
}
