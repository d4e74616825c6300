package noopwrite

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/unsent"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// moveIntoMutate sets the desired state at the top of the mutate func.
func (r rewrite) moveIntoMutate() {
	if !kube.Lookup(r.Write.Callee).Object.Upserts() { // a helper makes the call
		r.Withhold(inHelper)
		return
	}
	mutate, ok := ir.Origin(r.Write.Args[len(r.Write.Args)-1]).Syntax().(*ast.FuncLit)
	if !ok {
		r.Withhold(noMutate)
		return
	}
	var lines []string
	var assigned []*unsent.Change
	for _, c := range r.Changes {
		if c.InLiteral() {
			lines = append(lines, r.cutField(c))
		} else {
			assigned = append(assigned, c)
		}
	}
	if len(assigned) > 0 {
		lines = append(lines, r.cut(r.statements(assigned, stmt.Holding(r.write)), r.cursor(mutate)))
	}
	r.Prepend(mutate.Body, strings.Join(lines, "\n"))
	r.Unsafe(replacesFields)
}

// cutField takes a field out of the object's literal, and returns it as an assignment.
func (r rewrite) cutField(c *unsent.Change) string {
	var pair inspector.Cursor
	if assign, ok := c.Instr.(*ir.Assign); ok && assign.From.Syntax() != nil {
		pair = r.fieldAt(unaddressed(assign.From.Syntax()), c.Part)
	}
	if !pair.Valid() {
		r.Withhold(builtElsewhere)
		return ""
	}
	above, beside, whole := r.around(pair)
	assignment := above + objectName(r.Object) + string(c.Part) + " = " + r.Text(pair.Node().(*ast.KeyValueExpr).Value) + beside
	// A literal that loses all its fields goes with the last of them, and gives its comment to the first.
	if outer := pair.Parent().Parent(); r.losesAll(outer, c) {
		if above, _, whole = r.around(outer); pair.ParentEdgeIndex() == 0 {
			assignment = above + assignment
		}
		if _, more := pair.NextSibling(); more {
			return assignment
		}
	}
	r.Replace(whole, "")
	return assignment
}

// around returns the comments above and beside a field of a literal, and the range of them all up to the next field.
func (r rewrite) around(pair inspector.Cursor) (above, beside string, whole analysis.Range) {
	start, end := r.Lines(pair, pair).Pos(), pair.Parent().Node().(*ast.CompositeLit).Rbrace
	if next, ok := pair.NextSibling(); ok {
		end = r.Lines(next, next).Pos()
	}
	beside = strings.TrimRight(" "+r.Comments(edit.Range(pair.Node().End(), end)), " \n")
	return r.Comments(edit.Range(start, pair.Node().Pos())), beside, edit.Range(start, end)
}

// losesAll reports whether at is a field such as Spec: Spec{...}, and all within it is moved as c is.
func (r rewrite) losesAll(at inspector.Cursor, c *unsent.Change) bool {
	pair, ok := at.Node().(*ast.KeyValueExpr)
	first, rest := c.Part.Cut()
	if !ok || rest == "" {
		return false
	}
	inner, ok := pair.Value.(*ast.CompositeLit)
	moved := slices.DeleteFunc(slices.Clone(r.Changes), func(other *unsent.Change) bool { return other.Instr != c.Instr || !other.Part.Within(first) })
	return ok && len(moved) == len(inner.Elts)
}

// fieldAt returns the key and value in a literal that steps lead to. It is not valid if there are none.
func (r rewrite) fieldAt(e ast.Expr, steps access.Steps) inspector.Cursor {
	first, rest := steps.Cut()
	if literal, ok := e.(*ast.CompositeLit); ok {
		for _, elt := range literal.Elts {
			if pair, ok := elt.(*ast.KeyValueExpr); ok && types.ExprString(pair.Key) == first.Name() {
				if rest == "" {
					return r.cursor(pair)
				}
				return r.fieldAt(pair.Value, rest)
			}
		}
	}
	return inspector.Cursor{}
}
