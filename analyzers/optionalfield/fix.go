package optionalfield

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/absence"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/expect"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A fixer rewrites the unchecked uses of one part in one function.
type fixer struct {
	*edit.Builder
	pkg *effects.Package
	// covered has, by the text of a value, the code in which the fix has made sure of it.
	covered map[string][]ast.Node
}

// A use is a site with its place in the syntax tree.
type use struct {
	inspector.Cursor
	how absence.Use
}

func (u use) String() string { return types.ExprString(u.Node().(ast.Expr)) }

// fix returns the fix for the sites of a bug, or why there is none.
func fix(editor *edit.Editor, pkg *effects.Package, tests *expect.Tests, sites []absence.Site) (*edit.Fix, string) {
	if len(sites) == 0 {
		return nil, otherPackage
	}
	var uses []use
	for _, site := range sites {
		c, _ := pkg.Root.FindNode(site.X)
		uses = append(uses, use{c, site.Use})
	}
	slices.SortFunc(uses, func(a, b use) int {
		return cmp.Or(cmp.Compare(a.Node().Pos(), b.Node().Pos()), cmp.Compare(a.Node().End(), b.Node().End()))
	})
	title := "Check " + uses[0].String() + " first"
	if uses[0].how == absence.Store {
		title = "Make " + uses[0].String() + " if it is nil"
	}
	f := fixer{editor.Fix(uses[0].Cursor), pkg, map[string][]ast.Node{}}
	if test := tests.Panic(pkg.Enclosing(uses[0].Cursor)); test != "" {
		f.Withhold(fmt.Sprintf(testPanics, test))
	}
	if in := pkg.Enclosing(uses[0].Cursor); in != nil && recovers(in) {
		f.Unsafe(fmt.Sprintf(recovered, in.Name))
	}
	for len(uses) > 0 {
		n := 1
		for n < len(uses) && uses[n].Node().Pos() == uses[0].Node().Pos() {
			n++
		}
		if nested := slices.DeleteFunc(slices.Clone(uses[:n]), f.isCovered); len(nested) > 0 {
			f.rewrite(nested)
		}
		uses = uses[n:]
	}
	done := f.Done(title)
	return done, f.Withheld()
}

// recovers reports whether fn, or a function around it, defers a call that stops a panic.
func recovers(fn *callgraph.Func) bool {
	isRecover := func(call *callgraph.Call) bool { return call.Callee == types.Universe.Lookup("recover") }
	return fn != nil && (recovers(fn.Parent) || slices.ContainsFunc(fn.Calls, func(call *callgraph.Call) bool {
		return call.Defer && (kube.Lookup(call.Callee).Effect == kube.Recovers || call.Only() != nil && slices.ContainsFunc(call.Only().Calls, isRecover))
	}))
}

func (f fixer) isCovered(u use) bool {
	return slices.ContainsFunc(f.covered[u.String()], func(n ast.Node) bool { return n.Pos() <= u.Node().Pos() && u.Node().End() <= n.End() })
}

func (f fixer) cover(nested []use, code ...inspector.Cursor) {
	for _, u := range nested {
		for _, c := range code {
			f.covered[u.String()] = append(f.covered[u.String()], c.Node())
		}
	}
}

// rewrite handles the uses in one expression, such as a.b and a.b.c in a.b.c.d.
func (f fixer) rewrite(nested []use) {
	last := nested[len(nested)-1]
	f.Claim(last.Node()) // the check of an element must wait for that of its list
	if what := f.pkg.Of(last.Cursor).Beyond(0); what != "" {
		f.Withhold(fmt.Sprintf(repeats, what))
	}
	test, holds, isTest := f.testOf(last.Cursor)
	star, isStar := last.Parent().Node().(*ast.StarExpr)
	switch {
	case last.how == absence.Store && len(nested) == 1:
		f.makeMap(last)
	case f.isStoredThrough(nested):
		f.makeParts(nested)
	case last.how == absence.Store:
		f.Withhold(twoParts)
	case isTest:
		f.extend(test, holds, nested)
	case isStar && len(nested) == 1 && f.isPlainRead(last.Parent()) && kube.HasPtr(f.Version(kube.APIMachineryModule)):
		zero := f.Zero(last.Cursor, f.pkg.Info.TypeOf(star))
		f.Replace(star, fmt.Sprintf("%s(%s, %s)", f.Member(last.Cursor, kube.PtrDeref), f.Text(star.X), zero))
		f.Unsafe(fmt.Sprintf(zeroDefault, zero, last))
	default:
		f.guard(nested)
	}
}

// isPlainRead reports whether c is a number, a string or a bool that is only read.
func (f fixer) isPlainRead(c inspector.Cursor) bool {
	kind := c.ParentEdgeKind()
	return gotype.Is(f.pkg.Info.TypeOf(c.Node().(ast.Expr)), types.IsConstType) &&
		kind != edge.AssignStmt_Lhs && kind != edge.IncDecStmt_X && kind != edge.UnaryExpr_X && kind != edge.ParenExpr_X
}

// testOf returns the test of a value in c against a constant or nil, if there is
// one, and whether that holds for a zero value.
func (f fixer) testOf(c inspector.Cursor) (test inspector.Cursor, holds, ok bool) {
	c = outermost(c)
	switch parent := c.Parent().Node().(type) {
	case *ast.IfStmt:
		return c, false, true
	case *ast.UnaryExpr:
		return c.Parent(), true, parent.Op == token.NOT
	case *ast.BinaryExpr:
		other := f.pkg.Info.Types[parent.Y]
		switch {
		case parent.Op == token.LAND || parent.Op == token.LOR:
			return c, false, true
		case other.Value == nil && !other.IsNil():
		case parent.Op == token.EQL || parent.Op == token.NEQ:
			return c.Parent(), absence.IsZero(other.Value) == (parent.Op == token.EQL), true
		}
	}
	return c, false, false
}

// extend gives a test the answer for a zero value where the part is absent:
//
//	owner.Kind != "Job"    becomes    owner == nil || owner.Kind != "Job"
func (f fixer) extend(test inspector.Cursor, holds bool, nested []use) {
	op := token.LAND
	if holds {
		op = token.LOR
	}
	text := strings.Join(append(f.checks(nested, holds), f.Text(test.Node())), " "+op.String()+" ")
	whole := test
	for outer, ok := test.Parent().Node().(*ast.BinaryExpr); ok && outer.Op == op; outer, ok = whole.Parent().Node().(*ast.BinaryExpr) {
		if whole = whole.Parent(); outer.Y.Pos() > test.Node().Pos() {
			f.cover(nested, whole.ChildAt(edge.BinaryExpr_Y, -1))
		}
	}
	switch test.Parent().Node().(type) {
	case *ast.BinaryExpr, *ast.UnaryExpr:
		if whole == test {
			text = "(" + text + ")"
		}
	}
	f.Replace(test.Node(), text)
	f.Unsafe(fmt.Sprintf(testAnswer, strconv.FormatBool(holds), nested[0]))
	if branch, ok := whole.Parent().Node().(*ast.IfStmt); ok && !holds {
		f.cover(nested, whole.Parent().ChildAt(edge.IfStmt_Body, -1))
	} else if ok && stmt.Listed(whole.Parent()) && leaves(stmt.Last(branch.Body)) {
		f.cover(nested, stmt.After(whole.Parent())...)
	}
}

func leaves(s ast.Stmt) bool {
	_, returns := s.(*ast.ReturnStmt)
	_, jumps := s.(*ast.BranchStmt)
	return returns || jumps
}

// checks returns for each use the test that its value is absent, or that it is there.
func (f fixer) checks(nested []use, absent bool) (tests []string) {
	for _, u := range nested {
		format := map[bool]string{true: "%s == nil", false: "%s != nil"}
		if index, ok := u.Parent().Node().(*ast.IndexExpr); ok && u.how == absence.Index {
			format = map[bool]string{true: "len(%s) == 0", false: "len(%s) > 0"}
			if at := f.pkg.Info.Types[index.Index].Value; !absence.IsZero(at) {
				format = map[bool]string{true: "len(%s) <= " + at.String(), false: "len(%s) > " + at.String()}
			}
		}
		tests = append(tests, fmt.Sprintf(format[absent], f.Text(u.Node())))
	}
	return tests
}

// statementOf returns the statement before which a check of the uses belongs.
// They must be evaluated whenever that is run, and before it does anything else.
func (f fixer) statementOf(nested []use) inspector.Cursor {
	s := stmt.Holding(nested[0].Cursor)
	for c := nested[0].Cursor; c != s; c = c.Parent() {
		late := slices.Contains([]edge.Kind{edge.IfStmt_Else, edge.ForStmt_Cond, edge.ForStmt_Post, edge.CaseClause_List, edge.CommClause_Comm}, c.ParentEdgeKind())
		switch parent := c.Parent().Node().(type) {
		case *ast.BinaryExpr:
			late = parent.Y == c.Node() && (parent.Op == token.LAND || parent.Op == token.LOR)
		case *ast.IfStmt:
			late = late || parent.Init != nil && parent.Init != c.Node()
		case *ast.SwitchStmt:
			late = parent.Init != nil && parent.Init != c.Node()
		case *ast.LabeledStmt:
			late = true
		}
		if late {
			f.Withhold(conditional)
		}
	}
	for c, call := range stmt.Own[*ast.CallExpr](s) {
		if call.End() <= nested[0].Node().Pos() && f.pkg.Of(c).Lasting(effects.Log) != "" {
			f.Unsafe(fmt.Sprintf(callOrder, types.ExprString(call.Fun)))
		}
	}
	f.cover(nested, append(stmt.After(s), s)...)
	return s
}

// guard leaves the loop's round, or the function, where the part is absent.
func (f fixer) guard(nested []use) {
	s, name := f.statementOf(nested), nested[len(nested)-1].String()
	if len(f.pkg.Pending(s)) > 0 {
		f.Withhold(keepsLock)
	}
	var leave string
	switch in := f.pkg.Around(s).Source; {
	case inRange(s):
		leave = "continue"
		f.Unsafe(fmt.Sprintf(skipsItem, name))
	case edit.ReturnsError(f.pkg.Info, s):
		problem := map[absence.Use]string{absence.Deref: " is not set", absence.Index: " is empty"}[nested[len(nested)-1].how]
		leave = f.Return(s, fmt.Sprintf("%s(%q)", f.Member(s, kube.NewError), name+problem))
		f.Unsafe(f.pkg.Callers(in).Doubt())
		f.Unsafe(fmt.Sprintf(isError, name))
	default:
		var zeros []string
		for result := range in.Sig.Results().Variables() {
			zeros = append(zeros, f.Zero(s, result.Type()))
		}
		leave = strings.TrimSpace("return " + strings.Join(zeros, ", "))
		f.Unsafe(fmt.Sprintf(zeroResults, leave, name))
	}
	if leave != "continue" {
		f.Unsafe(f.pkg.Skipped(s))
	}
	f.InsertBefore(s, "if "+strings.Join(f.checks(nested, true), " || ")+" {\n"+leave+"\n}")
}

// inRange reports whether the innermost loop around s in its function is a range.
func inRange(s inspector.Cursor) bool {
	for c := range s.Parent().Enclosing((*ast.RangeStmt)(nil), (*ast.ForStmt)(nil), (*ast.FuncLit)(nil)) {
		_, ok := c.Node().(*ast.RangeStmt)
		return ok
	}
	return false
}
