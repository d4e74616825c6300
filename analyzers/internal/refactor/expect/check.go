package expect

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
)

// A Want is what one check expects of a value.
type Want struct {
	// Field is the part of the value that is checked, or "" for all of it.
	Field string
	// Zero says that this is to be its zero value. Otherwise it is to be another.
	Zero bool
	// Value is what it is to be equal to, or nil.
	Value ast.Expr
	// Check is the assertion or the condition.
	Check ast.Expr

	panics bool
}

// Wants returns what the case expects of one result of its call.
func (c Case) Wants(result int) (wants []Want) {
	for _, use := range c.tests.uses(c.Call, result) {
		if want, ok := c.check(use); ok {
			wants = append(wants, want)
		}
	}
	return wants
}

// check reads the expression around a value, from the inside out. As each step
// only keeps or turns round the question "is it other than zero?", it counts the turns.
//
//	assert.True(t, res.Requeue)    Expect(err).NotTo(HaveOccurred())    if got != tt.want { t.Error(...) }
func (c Case) check(use inspector.Cursor) (want Want, ok bool) {
	for at := use; ; at = at.Parent() {
		switch outer := at.Parent().Node().(type) {
		case *ast.SelectorExpr:
			if s := c.tests.pkg.Info.Selections[outer]; at == use && s != nil && s.Kind() == types.FieldVal {
				want.Field = outer.Sel.Name
			}
		case *ast.UnaryExpr:
			want.turn(outer.Op == token.NOT)
		case *ast.BinaryExpr:
			other := outer.X
			if other == at.Node() {
				other = outer.Y
			}
			switch outer.Op {
			case token.EQL, token.NEQ:
				c.equate(&want, other)
				want.turn(outer.Op == token.NEQ)
			case token.LAND, token.LOR:
				if c.decides(other) == constant.MakeBool(outer.Op == token.LOR) {
					return want, false
				}
			case token.LSS, token.LEQ, token.GTR, token.GEQ:
				want.turn((outer.Op == token.LSS || outer.Op == token.LEQ) == (other == outer.Y))
			}
		case *ast.CallExpr:
			if c.call(&want, outer, at.Node()) {
				want.Check = outer
			}
		case *ast.IfStmt:
			want.turn(true)
			want.Check, _ = at.Node().(ast.Expr)
			return want, c.fails(outer.Body) && c.reaches(at)
		case *ast.AssignStmt:
			if at.Parent().ParentEdgeKind() != edge.IfStmt_Init { // if diff := cmp.Diff(a, b); diff != "" {
				return want, false
			}
		case ast.Stmt:
			return want, want.Check != nil && c.reaches(at)
		case ast.Decl:
			return want, false
		}
	}
}

func (w *Want) turn(round bool) { w.Zero = w.Zero != round }

func (c Case) equate(want *Want, other ast.Expr) {
	if want.turn(c.isZero(other)); want.Value == nil && !c.isZero(other) {
		want.Value = c.value(other)
	}
}

// call takes the step through a call, of which inner is a part, and reports whether that is an assertion.
func (c Case) call(want *Want, e *ast.CallExpr, inner ast.Node) bool {
	call := c.tests.pkg.CallAt(e)
	if call == nil || call.Callee == nil {
		return false
	}
	claim := kube.ClaimOf(call.Callee)
	want.turn(claim.Negates)
	want.panics = want.panics || claim.Panics
	args := slices.DeleteFunc(slices.Clone(e.Args), func(arg ast.Expr) bool { return kube.IsTestHandle(c.tests.pkg.Info.TypeOf(arg)) })
	switch i := slices.IndexFunc(args, func(arg ast.Expr) bool { return arg != inner }); {
	case i < 0:
	case claim.Equates:
		c.equate(want, args[i])
	case claim.Matches:
		if matcher, ok := args[i].(*ast.CallExpr); ok {
			c.call(want, matcher, nil)
		}
	}
	// What follows the operands of an assertion is its message.
	return claim.Asserts && (inner == e.Fun || slices.IndexFunc(args, func(arg ast.Expr) bool { return arg == inner }) == 0 || claim.Equates && len(args) > 1 && args[1] == inner)
}

// fails reports whether a block fails the test.
func (c Case) fails(block *ast.BlockStmt) bool {
	for n := range ast.Preorder(block) {
		if e, ok := n.(*ast.CallExpr); ok && c.tests.pkg.CallAt(e) != nil && kube.FailsTest(c.tests.pkg.CallAt(e).Callee) {
			return true
		}
	}
	return false
}
