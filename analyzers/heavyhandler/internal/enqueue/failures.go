package enqueue

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// A failure is the place where the work drops the error of a slow call.
type failure struct {
	// stmt is "if err != nil {...}", or a statement that logs or ignores value.
	stmt  inspector.Cursor
	value ast.Expr
	// goesOn says that more work follows, which the failure must not starve.
	goesOn bool
	// helper is the function that value calls, if that has yet to get an error result.
	helper *callgraph.Func
}

// failures returns where f drops errors. It is nil if one is out of reach, or
// if a second run would not get as far, because then failed work would not be retried.
func (m *mender) failures(f *callgraph.Func, helpers []*callgraph.Func) []failure {
	if m.marksEarly(f) {
		return nil
	}
	var found []failure
	sites := m.work.Sites(f)
	for i, site := range sites {
		var fail failure
		ok := site.Call != nil && !site.Call.Defer && !site.Call.Go
		switch helper := m.voidTarget(site.Call); {
		case !m.canFail(site), ok && i < len(sites)-1 && m.isProbe(site):
			continue
		case ok && slices.Contains(helpers, helper):
			stmt := statement(site.Cursor)
			fail = failure{stmt: stmt, value: site.Call.Expr, goesOn: !isLast(f, stmt), helper: helper}
			ok = stmt == site.Cursor.Parent()
		case ok && m.returnsError(site.Call):
			fail, ok = m.failure(f, site)
		default:
			ok = false
		}
		if !ok || !fail.goesOn && !isLast(f, fail.stmt) && i < len(sites)-1 && m.doneError(site.Call) != "" {
			return nil
		}
		if !slices.ContainsFunc(found, func(g failure) bool { return g.stmt == fail.stmt }) {
			found = append(found, fail)
		}
	}
	return found
}

// canFail is false for a pause, and for work that is only heavy and returns no error.
func (m *mender) canFail(site blocking.Site) bool {
	if m.returnsError(site.Call) {
		return true
	}
	if site.Work != kube.Sleep {
		return site.Work.Blocks()
	}
	helper := m.voidTarget(site.Call)
	if helper == nil {
		return false
	}
	fails, known := m.fallible[helper]
	if !known {
		m.fallible[helper] = true // a recursion gets no fix
		fails = slices.ContainsFunc(m.work.Sites(helper), m.canFail)
		m.fallible[helper] = fails
	}
	return fails
}

// voidTarget returns the one function of this package that call runs, if it has no results.
func (m *mender) voidTarget(call *callgraph.Call) *callgraph.Func {
	if f := call.Only(); f != nil && f.Sig.Results().Len() == 0 {
		return f
	}
	return nil
}

// isProbe reports whether site is a read whose failure only leads on to the rest of the work:
//
//	if _, err := client.Get(ctx, name, options); err == nil {
//		return
//	}
func (m *mender) isProbe(site blocking.Site) bool {
	branch, ok := statement(site.Cursor).Node().(*ast.IfStmt)
	if op := kube.Lookup(site.Call.Callee).Request; !ok || op.Verb != kube.Get || branch.Else != nil || branch.Init != site.Cursor.Parent().Node() {
		return false
	}
	test, ok := branch.Cond.(*ast.BinaryExpr)
	return ok && test.Op == token.EQL && kube.IsError(m.info.TypeOf(test.X)) && m.info.Types[test.Y].IsNil() && jumps(branch.Body)
}

// doneError returns the test for the error that call gets when it is made a
// second time, unless its function has that test already.
func (m *mender) doneError(call *callgraph.Call) string {
	op := kube.Lookup(call.Callee).Request
	test := map[kube.Verb]string{kube.Create: "IsAlreadyExists", kube.Delete: "IsNotFound"}[op.Verb]
	if slices.ContainsFunc(call.In.Calls, func(c *callgraph.Call) bool { return kube.Name(c.Callee) == errorsPath+"."+test }) {
		return ""
	}
	return test
}

func (m *mender) returnsError(call *callgraph.Call) bool {
	if call == nil {
		return false
	}
	t := m.info.TypeOf(call.Expr)
	if results, ok := t.(*types.Tuple); ok && results.Len() > 0 {
		t = results.At(results.Len() - 1).Type()
	}
	return kube.IsError(t)
}

func (m *mender) failure(in *callgraph.Func, site blocking.Site) (failure, bool) {
	stmt := statement(site.Cursor)
	if m.dropsOutcome(stmt.Node(), site.Call) {
		return failure{stmt: stmt, value: site.Call.Expr, goesOn: !isLast(in, stmt)}, true
	}
	assign, ok := site.Cursor.Parent().Node().(*ast.AssignStmt)
	if !ok || len(assign.Rhs) != 1 || m.variable(assign.Lhs[len(assign.Lhs)-1]) == nil {
		return failure{}, false
	}
	name := assign.Lhs[len(assign.Lhs)-1]
	err := m.variable(name)
	cur, more := site.Cursor.Parent().Parent(), true
	if stmt.Node() == assign {
		cur, more = m.following(stmt, err)
	}
	for more {
		if call := m.callOf(cur.Node().(ast.Stmt)); call != nil && kube.Lookup(call.Callee).Effect == kube.HandlesError && m.variable(call.Expr.Args[0]) == err {
			return failure{stmt: cur, value: name, goesOn: !isLast(in, cur)}, true
		}
		branch, ok := cur.Node().(*ast.IfStmt)
		if !ok || branch.Init != nil && branch.Init != assign || !m.mentioned(branch.Cond)[err] {
			break
		}
		if slices.ContainsFunc(operands(branch.Cond, token.LAND), func(e ast.Expr) bool { return m.failed(e) == err }) {
			_, returns := m.onlyLogs(branch.Body, in)
			return failure{stmt: cur, value: name, goesOn: !returns && !isLast(in, cur)}, m.alwaysFails(branch.Body, err)
		}
		if otherwise, chained := branch.Else.(*ast.IfStmt); chained {
			cur = cur.Child(otherwise)
		} else if more = cur.ParentEdgeIndex() >= 0 && !declares(branch, err) && branch.Else == nil; more {
			cur, more = cur.NextSibling()
		}
	}
	return failure{}, false
}

// following returns the statement that runs after stmt, which sets err. That
// may be the one after an if, when a second call shares the first one's test:
//
//	if apierrors.IsNotFound(err) {
//		_, err = client.Create(ctx, obj, options)
//	}
//	if err != nil {
func (m *mender) following(stmt inspector.Cursor, err *types.Var) (inspector.Cursor, bool) {
	if next, ok := stmt.NextSibling(); ok {
		return next, true
	}
	branch := statement(stmt.Parent())
	if _, ok := branch.Node().(*ast.IfStmt); !ok || branch == stmt.Parent() || declares(branch.Node(), err) || !m.pkg.Enclosing(stmt).Cursor.Contains(branch) {
		return stmt, false
	}
	return m.following(branch, err)
}

// failed returns err for "err != nil", or nil.
func (m *mender) failed(e ast.Expr) *types.Var {
	if test, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && test.Op == token.NEQ && m.info.Types[test.Y].IsNil() && kube.IsError(m.info.TypeOf(test.X)) {
		return m.variable(test.X)
	}
	return nil
}

// alwaysFails reports whether reaching the end of an error's branch means that
// the work failed: the branch leaves early only for an error that it accepts,
// and does not try again.
func (m *mender) alwaysFails(body *ast.BlockStmt, err *types.Var) bool {
	for _, s := range body.List {
		switch s := s.(type) {
		case *ast.ExprStmt, *ast.ReturnStmt, *ast.BranchStmt, *ast.IncDecStmt:
		case *ast.IfStmt:
			if _, accepts := s.Cond.(*ast.CallExpr); !accepts || s.Else != nil || s.Init != nil || !m.mentioned(s.Cond)[err] || !jumps(s.Body) {
				return false
			}
		default:
			return false
		}
	}
	return true
}

func jumps(block *ast.BlockStmt) bool {
	if len(block.List) == 0 {
		return false
	}
	switch block.List[len(block.List)-1].(type) {
	case *ast.ReturnStmt, *ast.BranchStmt:
		return true
	}
	return false
}
