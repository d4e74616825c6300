// Package expect says what a package's own tests expect of its code, so that no
// fix is offered that would make one of them fail.
//
// It needs evidence: a check that it cannot read expects nothing. The tests of
// other packages, also those in an x_test package, are out of sight.
package expect

import (
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// Tests are those of one package.
type Tests struct {
	pkg     *callgraph.Package
	fset    *token.FileSet
	callers *callgraph.CallerIndex
	runs    map[*callgraph.Func][]Run
	rows    map[types.Type][]*ast.CompositeLit // by their struct
}

// In returns the tests of a pass whose analyzer requires [effects.Analyzer]. It reads them only when asked.
func In(pass *analysis.Pass) *Tests {
	return &Tests{pkg: effects.Of(pass).Package.Package, fset: pass.Fset}
}

func (t *Tests) index() {
	t.callers, t.runs, t.rows = new(callgraph.CallerIndex), map[*callgraph.Func][]Run{}, map[types.Type][]*ast.CompositeLit{}
	for _, f := range t.pkg.Funcs {
		for _, call := range f.Calls {
			t.callers.Add(call, call.List)
		}
	}
	for file := range t.pkg.Root.Children() {
		if !t.inTest(file.Node().Pos()) {
			continue
		}
		for at := range file.Preorder((*ast.CompositeLit)(nil)) {
			literal := at.Node().(*ast.CompositeLit)
			if s := t.structOf(literal); s != nil && s.NumFields() > 0 && t.inTest(s.Field(0).Pos()) {
				t.rows[s] = append(t.rows[s], literal)
			}
		}
	}
}

func (t *Tests) inTest(pos token.Pos) bool {
	return strings.HasSuffix(t.file(pos), "_test.go")
}

func (t *Tests) file(pos token.Pos) string {
	return filepath.Base(t.fset.PositionFor(pos, false).Filename)
}

// structOf returns the struct that e is or points to, or nil.
func (t *Tests) structOf(e ast.Expr) *types.Struct {
	if typ := t.pkg.Info.TypeOf(e); typ != nil {
		s, _ := gotype.Deref(typ).Underlying().(*types.Struct)
		return s
	}
	return nil
}

// A Run is a call in a test file that leads to the code in question.
type Run struct {
	*callgraph.Call
	// Test names it for a message.
	Test string

	tests *Tests
}

// Runs returns the calls by which tests and their helpers get to f, nearest first.
// There are none for nil, or for a test's own function.
func (t *Tests) Runs(f *callgraph.Func) []Run {
	if t.callers == nil {
		t.index()
	}
	runs, known := t.runs[f]
	if known || f == nil || f.Test {
		return runs
	}
	seen := map[*callgraph.Func]bool{nil: true}
	for todo := []*callgraph.Func{f}; len(todo) > 0; todo = todo[1:] {
		if seen[todo[0]] {
			continue
		}
		seen[todo[0]], todo = true, append(todo, todo[0].Parent)
		for _, call := range t.callers.Of(todo[0]) {
			if todo = append(todo, call.In); call.In.Test {
				runs = append(runs, Run{call, t.name(call.In), t})
			}
		}
	}
	t.runs[f] = runs
	return runs
}

func (t *Tests) name(f *callgraph.Func) string {
	if f.Outermost().Obj == nil {
		return "a test in " + t.file(f.Body.Pos())
	}
	return "`" + f.Name + "`"
}

// Cases returns the run once for each row of its test's table, or just once if there is none.
func (r Run) Cases() (cases []Case) {
	var table []*ast.CompositeLit
	for use := range stmt.Vars(r.tests.pkg.Info, r.In.Cursor) {
		if rows := r.tests.rows[r.tests.structOf(use.Node().(ast.Expr))]; len(rows) > len(table) {
			table = rows
		}
	}
	for _, row := range table {
		cases = append(cases, Case{r, row})
	}
	if cases == nil {
		return []Case{{Run: r}}
	}
	return cases
}

// Panic names a test that expects f to panic, or returns "".
//
//	assert.Panics(t, func() { f(bad) })
//
//	defer func() {
//		if recover() == nil {
//			t.Error("no panic")
func (t *Tests) Panic(f *callgraph.Func) string {
	for _, run := range t.Runs(f) {
		var signs []inspector.Cursor
		if run.In.Parent != nil {
			signs = append(signs, run.In.Cursor)
		}
		for _, literal := range run.In.Literals {
			for _, call := range literal.Calls {
				if kube.Name(call.Callee) == "recover" {
					signs = append(signs, t.uses(call, 0)...)
				}
			}
		}
		for _, sign := range signs {
			if slices.ContainsFunc(run.Cases(), func(c Case) bool { return c.wantsPanic(sign) }) {
				return run.Test
			}
		}
	}
	return ""
}

func (c Case) wantsPanic(sign inspector.Cursor) bool {
	want, ok := c.check(sign)
	_, isFunc := sign.Node().(*ast.FuncLit)
	return ok && !want.Zero && (!isFunc || want.panics)
}

// uses returns the expressions that stand for a result of a call: the call
// itself, or the variable that takes it, until that is assigned again.
func (t *Tests) uses(call *callgraph.Call, result int) (uses []inspector.Cursor) {
	assign, ok := call.Cursor.Parent().Node().(*ast.AssignStmt)
	if !ok || len(assign.Rhs) != 1 {
		if len(gotype.All(t.pkg.Info.TypeOf(call.Expr))) == 1 {
			return []inspector.Cursor{call.Cursor}
		}
		return nil
	}
	holder := stmt.Var(t.pkg.Info, assign.Lhs[result])
	for use, v := range stmt.Vars(t.pkg.Info, call.In.Outermost().Cursor) {
		if v != holder || use.Node().Pos() < assign.End() {
			continue
		}
		if again, ok := use.Parent().Node().(*ast.AssignStmt); ok && slices.Contains(again.Lhs, use.Node().(ast.Expr)) {
			break
		}
		uses = append(uses, use)
	}
	return uses
}
