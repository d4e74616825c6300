package reread

import (
	"fmt"
	"go/ast"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// gomega returns the parameter through which the function of an Eventually asserts, or nil.
func (r *rewrite) gomega() *types.Var {
	if params := r.Func.Source.Sig.Params(); r.IsAssertion() && params.Len() > 0 && params.At(0).Name() != "_" {
		if expect, _, _ := types.LookupFieldOrMethod(params.At(0).Type(), true, nil, "Expect"); kube.Lookup(expect).Effect == kube.Asserts {
			return params.At(0)
		}
	}
	return nil
}

// mustSucceed returns a statement that makes a call, and ends the attempt if that fails.
func (r *rewrite) mustSucceed(at inspector.Cursor, call string) string {
	g := r.gomega()
	if g == nil {
		return fmt.Sprintf("if err := %s; err != nil {\n%s\n}\n", call, r.failRead(at, "err"))
	}
	verb := "To"
	if assertion := r.assertion(stmt.Holding(r.Write)); assertion != nil && r.Pkg.Entry(assertion).Policy == kube.Expects {
		verb = r.Pkg.CallAt(assertion).Callee.Name() // the author's own
	}
	return fmt.Sprintf("%s.Expect(%s).%s(%s())\n", g.Name(), call, verb, r.b.Member(at, kube.Succeed))
}

// mustBeNil returns a statement that ends the attempt if a variable holds an error.
func (r *rewrite) mustBeNil(at inspector.Cursor, err string) string {
	if g := r.gomega(); g != nil {
		return fmt.Sprintf("%s.Expect(%s).NotTo(%s())\n", g.Name(), err, r.b.Member(at, kube.HaveOccurred))
	}
	return fmt.Sprintf("if %s != nil {\n%s\n}\n", err, r.failRead(at, err))
}

// assertion returns the call of a testing library that a statement is, or nil.
func (r *rewrite) assertion(c inspector.Cursor) *ast.CallExpr {
	if s, ok := c.Node().(*ast.ExprStmt); ok {
		if call, ok := s.X.(*ast.CallExpr); ok && r.Pkg.Entry(call).Effect == kube.Asserts {
			return call
		}
	}
	return nil
}

// expectedNil returns err for Expect(err).To(Succeed()) and its like, and otherwise nil.
func (r *rewrite) expectedNil(c inspector.Cursor) ast.Expr {
	assertion := r.assertion(c)
	if assertion == nil || len(assertion.Args) == 0 {
		return nil
	}
	expect, _ := r.Pkg.CallAt(assertion).Receiver().(*ast.CallExpr)
	matcher, _ := assertion.Args[0].(*ast.CallExpr)
	if expect == nil || matcher == nil || len(expect.Args) != 1 || len(matcher.Args) > 0 || !kube.IsError(r.info.TypeOf(expect.Args[0])) {
		return nil
	}
	switch [2]kube.Policy{r.Pkg.Entry(assertion).Policy, r.Pkg.Entry(matcher).Policy} {
	case [2]kube.Policy{kube.Expects, kube.MatchesSuccess}, [2]kube.Policy{kube.ExpectsNot, kube.MatchesFailure}:
		return expect.Args[0]
	}
	return nil
}

// retryAssertions has a statement that goes into an Eventually fail the attempt, and not the test.
func (r *rewrite) retryAssertions(b *edit.Builder, c, at inspector.Cursor) {
	if g := r.gomega(); g != nil {
		for id, name := range stmt.Own[*ast.Ident](c) {
			obj := r.info.Uses[name]
			if obj == nil || obj.Pkg() == nil || obj.Pkg().Path() != kube.Succeed.Path {
				continue
			}
			if id.ParentEdgeKind() == edge.SelectorExpr_Sel {
				id = id.Parent()
			}
			if obj.Name() == kube.Expect.Name {
				b.Replace(id.Node(), g.Name()+".Expect")
			} else if types.Identical(obj.Type(), g.Type()) { // gomega.Default
				b.Replace(id.Node(), g.Name())
			}
		}
	} else if err := r.expectedNil(c); err != nil && stmt.Var(r.info, err) != nil {
		b.Replace(c.Node(), strings.TrimSpace(r.mustBeNil(at, b.Text(err))))
	} else if err != nil {
		b.Replace(c.Node(), strings.TrimSpace(r.mustSucceed(at, b.Text(err))))
	}
}
