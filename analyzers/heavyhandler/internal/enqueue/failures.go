package enqueue

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/summary"
)

// A failure is the place where the work drops the error of a slow call.
type failure struct {
	// stmt is "if err != nil {...}", or a statement that logs or ignores value.
	stmt  inspector.Cursor
	value ast.Expr
	// goesOn says that more work follows, which the failure must not starve.
	goesOn bool
}

// failures returns where j's work drops errors. It is nil if one is out of
// reach, because then failed work would not be retried.
func (m *mender) failures(j *job) []failure {
	var found []failure
	for _, site := range m.work.Sites(j.fn) {
		if site.Work == kube.Sleep || !site.Work.Blocks() && !m.returnsError(site.Call) {
			continue
		}
		if !m.returnsError(site.Call) || site.Call.Defer || site.Call.Go {
			return nil
		}
		f, ok := m.failure(j.fn, site)
		if !ok {
			return nil
		}
		if !slices.ContainsFunc(found, func(g failure) bool { return g.stmt == f.stmt }) {
			found = append(found, f)
		}
	}
	return found
}

func (m *mender) returnsError(call *summary.Call) bool {
	if call == nil {
		return false
	}
	t := m.info.TypeOf(call.Expr)
	if results, ok := t.(*types.Tuple); ok && results.Len() > 0 {
		t = results.At(results.Len() - 1).Type()
	}
	return kube.IsError(t)
}

func (m *mender) failure(in *summary.Func, site blocking.Site) (failure, bool) {
	stmt := statement(site.Cursor)
	if _, branch := stmt.Node().(*ast.IfStmt); !branch && kube.IsError(m.info.TypeOf(site.Call.Expr)) && m.dropsOutcome(stmt.Node(), site.Call) {
		return failure{stmt, site.Call.Expr, !isLast(in, stmt)}, true
	}
	assign, ok := site.Cursor.Parent().Node().(*ast.AssignStmt)
	if !ok || len(assign.Rhs) != 1 || m.variable(assign.Lhs[len(assign.Lhs)-1]) == nil {
		return failure{}, false
	}
	name := assign.Lhs[len(assign.Lhs)-1]
	err := m.variable(name)
	cur, more := site.Cursor.Parent().Parent(), true
	if stmt.Node() == assign {
		cur, more = stmt.NextSibling()
	}
	for more {
		if call := m.callOf(cur.Node().(ast.Stmt)); call != nil && kube.HandlesError(call.Callee) && m.variable(call.Expr.Args[0]) == err {
			return failure{cur, name, !isLast(in, cur)}, true
		}
		branch, ok := cur.Node().(*ast.IfStmt)
		if !ok || branch.Init != nil && branch.Init != assign || !m.mentioned(branch.Cond)[err] {
			break
		}
		if slices.ContainsFunc(operands(branch.Cond, token.LAND), func(e ast.Expr) bool { return m.failed(e) == err }) {
			_, returns := m.onlyLogs(branch.Body, in)
			return failure{cur, name, !returns && !isLast(in, cur)}, m.alwaysFails(branch.Body, err)
		}
		if branch.Else != nil {
			cur = cur.Child(branch.Else)
		} else if more = cur.ParentEdgeIndex() >= 0 && branch.Init == nil; more {
			cur, more = cur.NextSibling()
		}
	}
	return failure{}, false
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

// An outcome turns a job's work into the body of a function that returns an error.
type outcome struct {
	*writer
	// errs names the list of failures so far; it is empty if the first failure ends the work.
	errs string
	// success is what the function returns where the handler just returned.
	success string
	edited  map[ast.Node]bool
}

// function returns the body of j's function in the worker, and whether that logs its own failures.
func (w *writer) function(j *job) (body string, logged bool) {
	failures := w.failures(j)
	if len(failures) == 0 {
		w.Refuse()
	}
	o := &outcome{writer: w, success: "nil", edited: map[ast.Node]bool{}}
	if slices.ContainsFunc(failures, func(f failure) bool { return f.goesOn }) {
		o.errs = w.Name(j.first, "errs", "failures")
		o.success = w.Qualify(j.first, "k8s.io/apimachinery/pkg/util/errors", "NewAggregate") + "(" + o.errs + ")"
	}
	open := 0
	if j.item == nil {
		body, open = w.repeatLead(j)
	}
	logged = true
	for _, f := range failures {
		logged = o.report(f) && logged
	}
	for _, ret := range j.fn.Returns {
		if ret.Pos() >= j.first.Node().Pos() && !o.edited[ret] {
			w.Replace(ret, "return "+o.success)
		}
	}
	if o.errs != "" {
		body += "var " + o.errs + " []error\n"
	}
	body += w.Text(w.Lines(j.first, j.last))
	if _, returns := j.last.Node().(*ast.ReturnStmt); !returns && !o.edited[j.last.Node()] && (open == 0 || o.errs != "") {
		body += "\nreturn " + o.success
	}
	if open > 0 {
		body += strings.Repeat("\n}", open) + "\nreturn nil"
	}
	return body, logged
}

// report makes a failure reach the worker, and returns whether it is logged on the way.
func (o *outcome) report(f failure) (logged bool) {
	value := o.Text(f.value)
	text := "return " + value
	if o.errs != "" {
		text = fmt.Sprintf("%[1]s = append(%[1]s, %[2]s)", o.errs, value)
	}
	branch, ok := f.stmt.Node().(*ast.IfStmt)
	if !ok {
		if next, more := f.stmt.NextSibling(); more && o.errs == "" {
			o.Delete(next) // a bare return
			o.edited[next.Node()] = true
		}
		o.Replace(f.stmt.Node(), text)
		o.edited[f.stmt.Node()] = o.errs == ""
		return false
	}
	if list := branch.Body.List; !jumps(branch.Body) {
		o.Append(branch.Body.Rbrace, text)
	} else if jump := list[len(list)-1]; o.errs == "" {
		o.Replace(jump, text)
		o.edited[jump] = true
	} else {
		o.Insert(jump.Pos(), text+"\n")
	}
	return slices.ContainsFunc(branch.Body.List, func(s ast.Stmt) bool { return o.callOf(s) != nil })
}
