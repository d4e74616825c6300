package fix

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// failures says which functions may return an error after one fix.
type failures struct {
	// from is where the fix is made.
	from inspector.Cursor
	// wrapped holds the handlers that are then only called, and no longer need their signature.
	wrapped map[*callgraph.Func]bool
	// returned says of each function that was looked at whether it now returns an error.
	returned map[*callgraph.Func]bool
}

func failuresOf(plans ...*plan) *failures {
	f := &failures{plans[0].tasks[0].place(), map[*callgraph.Func]bool{}, map[*callgraph.Func]bool{}}
	for _, p := range plans {
		for _, t := range p.tasks {
			f.wrapped[t.f] = t.wraps()
		}
	}
	return f
}

// returnErrors makes r the body of a func() error. It returns the error of a
// slow call where the code gave up on it, so that the queue tries again. The
// results are the texts that must surround r, and whether an error is returned at all.
func (x *fixer) returnErrors(b *edit.Builder, r *region, failing *failures) (begin, end string, fails bool) {
	results, last, ends := map[ast.Node]string{}, "", false
	failed := "" // names the error of a write after which the work went on
	for _, site := range x.sitesIn(r) {
		if site.Call == nil || site.Call.In != r.f {
			continue
		}
		if !onlyPauses(site) && keepsOwnPace(site) {
			break // its error says that the author's patience has run out
		}
		branch, err := x.failureBranch(site.Call)
		if x.countsUpTo(r, site, branch) {
			break // each retry would count again
		}
		if branch.Valid() && foretells(branch) {
			break // a retry would belie the log
		}
		if branch.Valid() && within(branch.Node(), r) {
			if leave, _ := branch.LastChild(); slices.Contains(r.exits(x.Info), leave) {
				results[leave.Node()], fails = x.giveUp(b, r, site, branch, err.Name()), true
			} else if failed == "" && (r.endsWith(branch) || x.onlyRangesAfter(r, site.Call, branch)) {
				appendTo(b, branch, x.giveUp(b, r, site, branch, err.Name()))
				fails = true
			} else if writes(site) && x.mayRunAgain(r) {
				if fails = true; failed == "" {
					failed = b.Name(r.first, "failed", "lastErr")
				}
				appendTo(b, branch, x.noteFailure(b, r, site, branch, failed, err.Name()))
			}
		} else if err := x.loggedError(site.Call, r); err != nil {
			last, fails = x.giveUp(b, r, site, r.last, err.Name()), true
		} else if r.endsWith(site.Call.Cursor) && x.returnCall(b, r, site, failing) {
			fails, ends = true, ends || statementOf(site.Call.Cursor) == r.last
		}
		if !isRepeatable(site) && !x.looksUp(site.Call) {
			break // a retry after a later failure would do this again
		}
	}
	done := "return " + cmp.Or(failed, "nil")
	for _, exit := range r.exits(x.Info) {
		b.Replace(exit.Node(), cmp.Or(results[exit.Node()], done))
		ends = ends || exit == r.last
	}
	if failed != "" {
		begin = "var " + failed + " error\n"
	}
	if !ends {
		end = "\n" + cmp.Or(last, done)
	}
	return begin, end, fails
}

// mayRunAgain reports whether all of r may be repeated, and each slow call in it has a branch for its failure.
func (x *fixer) mayRunAgain(r *region) bool {
	return !x.stateOf(r.f, r.holds).counts() && !x.addsToObject(r) && !slices.ContainsFunc(x.sitesIn(r), func(site blocking.Site) bool {
		if site.Call == nil || !isRepeatable(site) || keepsOwnPace(site) {
			return true
		}
		branch, _ := x.failureBranch(site.Call)
		return !branch.Valid() || foretells(branch)
	})
}

// noteFailure returns the statement that keeps an error for the end of r, unless no retry can mend it.
func (x *fixer) noteFailure(b *edit.Builder, r *region, site blocking.Site, branch inspector.Cursor, failed, err string) string {
	if done := x.untestedReason(r, site, branch); done != "" {
		return fmt.Sprintf("if !%s(%s) {\n%s = %[2]s\n}", b.Qualify(branch, kube.APIErrorsPath, "Is"+done), err, failed)
	}
	return failed + " = " + err
}

// countsUpTo reports whether it shows how often r has run as far as a site, and the branch for its failure.
func (x *fixer) countsUpTo(r *region, site blocking.Site, branch inspector.Cursor) bool {
	return x.stateOf(r.f, func(instr ir.Instr) bool {
		return within(instr.Syntax(), edit.Range(r.Pos(), site.Node.Pos())) || branch.Valid() && within(instr.Syntax(), branch.Node())
	}).counts()
}

// The words by which a message says what follows a failure, and those by which that is another try.
var (
	future  = regexp.MustCompile(`(?i)\b(will|won't|giving up)\b`)
	nextTry = regexp.MustCompile(`(?i)\bwill (be )?(retr|try|requeue)`)
)

// foretells reports whether a failure's branch says that the work stays undone: "the volume will leak".
func foretells(branch inspector.Cursor) bool {
	for _, text := range stmt.Own[*ast.BasicLit](branch) {
		if future.MatchString(text.Value) && !nextTry.MatchString(text.Value) {
			return true
		}
	}
	return false
}

// appendTo puts lines at the end of a block, or of a clause that has statements, but before a break or a continue.
func appendTo(b *edit.Builder, branch inspector.Cursor, lines string) {
	last, ok := branch.LastChild()
	if ok && stmt.IsJump(last) {
		b.InsertBefore(last, lines)
	} else if block, ok := branch.Node().(*ast.BlockStmt); ok {
		b.Append(block.Rbrace, lines)
	} else {
		b.InsertAfter(last, lines)
	}
}

// giveUp returns the statements that end a failure's branch, given the text of its error.
// They keep an error from the queue if no retry can mend it, unless the code has seen to that.
func (x *fixer) giveUp(b *edit.Builder, r *region, site blocking.Site, branch inspector.Cursor, err string) string {
	done := x.untestedReason(r, site, branch)
	switch {
	case done == "":
		return "return " + err
	case kube.Lookup(site.Call.Callee).Request.Client == kube.Runtime && done != kube.ConflictReason && !b.Version(kube.RuntimeModule).Below("v0.13"):
		return fmt.Sprintf("return %s(%s)", b.Qualify(branch, kube.ClientPath, "Ignore"+done), err)
	}
	isDone := b.Qualify(branch, kube.APIErrorsPath, "Is"+done)
	if !token.IsIdentifier(err) {
		return fmt.Sprintf("if err := %s; !%s(err) {\nreturn err\n}\nreturn nil", err, isDone)
	}
	return fmt.Sprintf("if %s(%[2]s) {\nreturn nil\n}\nreturn %[2]s", isDone, err)
}

// untestedReason returns the reason of the error that a site gives again however often
// r is run. It is "" if there is none, or the code has tested for it by the end of branch.
func (x *fixer) untestedReason(r *region, site blocking.Site, branch inspector.Cursor) (reason string) {
	request := kube.Lookup(site.Call.Callee).Request
	writesOther := func(w blocking.Work) bool { return w.Kind != kube.APIRead && !strings.HasSuffix(w.Callee, ".Delete") }
	switch {
	case request.Verb == kube.Create:
		reason = kube.AlreadyExists
	case request.Verb == kube.Delete, x.writesCluster(site) && !slices.ContainsFunc(site.Works, writesOther):
		reason = kube.NotFound
	case request.Verb == kube.Update && request.Object >= 0 && x.sendsSame(r, site.Call.Expr.Args[request.Object]):
		reason = kube.ConflictReason
	}
	if slices.ContainsFunc(site.Call.In.Calls, func(test *callgraph.Call) bool {
		return site.Node.End() <= test.Expr.End() && test.Expr.Pos() < branch.Node().End() && kube.Lookup(test.Callee).Reason == reason
	}) {
		return ""
	}
	return reason
}

// sendsSame reports whether r has an object from outside, and nothing in r can have read it again.
func (x *fixer) sendsSame(r *region, object ast.Expr) bool {
	vars := x.mentioned(object)
	return len(vars) > 0 && vars[0] != nil && !within(declaration{vars[0]}, r) &&
		!stmt.Assigns(x.Info, vars[0], r.statements()...) &&
		!slices.ContainsFunc(r.f.Calls, func(call *callgraph.Call) bool {
			return call.Expr.Pos() >= r.Pos() && call.Expr.End() <= object.Pos() && slices.ContainsFunc(call.Expr.Args, func(arg ast.Expr) bool {
				return kube.IsObject(x.Info.TypeOf(arg)) && slices.Contains(x.mentioned(arg), vars[0])
			})
		})
}

// loggedError returns the variable with a call's error, if r ends by logging that.
func (x *fixer) loggedError(call *callgraph.Call, r *region) *types.Var {
	assign, log := call.Cursor.Parent(), x.callOf(r.last.Node())
	next, _ := assign.NextSibling()
	if err := stmt.ErrorOf(x.Info, assign.Node()); next == r.last && log != nil && kube.Lookup(log.Callee).Logs() && stmt.Mentions(x.Info, err, next) {
		return err
	}
	return nil
}

// keepsOwnPace reports whether a site sleeps between tries, or polls up to a limit.
func keepsOwnPace(site blocking.Site) bool {
	endless := len(site.Waits) > 0 && !slices.ContainsFunc(site.Waits, func(w blocking.Wait) bool { return w.Length != blocking.Endless })
	return slices.ContainsFunc(site.Works, func(w blocking.Work) bool { return w.Kind == kube.Sleep || w.Kind == kube.Polling && !endless })
}

// looksUp reports whether a helper is called for a value that it returns.
func (x *fixer) looksUp(call *callgraph.Call) bool {
	assign, ok := call.Cursor.Parent().Node().(*ast.AssignStmt)
	return ok && call.Only() != nil && !stmt.OnlyError(assign)
}

// onlyRangesAfter reports whether all that r does after the branch for a failed call is to range over its empty result.
func (x *fixer) onlyRangesAfter(r *region, call *callgraph.Call, branch inspector.Cursor) bool {
	loop, ok := r.last.Node().(*ast.RangeStmt)
	next, _ := statementOf(branch).NextSibling()
	result := stmt.Var(x.Info, call.Cursor.Parent().Node().(*ast.AssignStmt).Lhs[0])
	return ok && next == r.last && result != nil && slices.Contains(x.mentioned(loop.X), result)
}

// endsWith reports whether nothing of r runs after the statement around c.
func (r *region) endsWith(c inspector.Cursor) bool {
	inner := newRegion(r.f, c)
	inRegion := func(c inspector.Cursor) bool { return within(c.Node(), r) }
	return !slices.ContainsFunc(followers(inner.last), inRegion) && !slices.ContainsFunc(inner.loops(), inRegion)
}

// failureBranch returns the block or clause that runs only if a call has failed, and the variable with its error.
func (x *fixer) failureBranch(call *callgraph.Call) (inspector.Cursor, *types.Var) {
	assign := call.Cursor.Parent()
	err := stmt.ErrorOf(x.Info, assign.Node())
	if err == nil {
		return inspector.Cursor{}, nil
	}
	tests := []inspector.Cursor{assign.Parent()}
	if stmt.Listed(assign) {
		tests = stmt.After(assign)
	}
	for _, c := range tests {
		if choice, ok := c.Node().(*ast.SwitchStmt); ok && choice.Tag == nil && (choice.Init == nil || choice.Init == assign.Node()) {
			return x.failureClause(c.Child(choice.Body), err), err
		}
		test, ok := c.Node().(*ast.IfStmt)
		if !ok || !stmt.Mentions(x.Info, err, c.Child(test.Cond)) || test.Init != nil && test.Init != assign.Node() {
			break
		}
		if block := x.failureIn(test, err); block != nil {
			body, _ := c.FindNode(block)
			return body, err
		}
	}
	return inspector.Cursor{}, nil
}

// failureClause returns the clause of a switch that deals with a failure. It is not valid if there is none.
func (x *fixer) failureClause(body inspector.Cursor, err *types.Var) inspector.Cursor {
	successTaken := false
	for c := range body.Children() {
		clause := c.Node().(*ast.CaseClause)
		successTaken = successTaken || slices.ContainsFunc(clause.List, func(e ast.Expr) bool { return stmt.IsNilTest(x.Info, e, err) })
		if len(clause.Body) > 0 && (clause.List == nil && successTaken || len(clause.List) == 1 && x.impliesFailure(clause.List[0], err)) {
			return c
		}
	}
	return inspector.Cursor{}
}

// failureIn returns the block of an if statement, or of those chained to it, that deals with a failure, or nil.
func (x *fixer) failureIn(test *ast.IfStmt, err *types.Var) *ast.BlockStmt {
	if x.impliesFailure(test.Cond, err) {
		// It may let some errors pass.
		if inner, ok := stmt.Last(test.Body).(*ast.IfStmt); ok && len(test.Body.List) == 1 && inner.Else == nil && slices.Contains(x.mentioned(inner.Cond), err) {
			return inner.Body
		}
		return test.Body
	}
	switch otherwise := test.Else.(type) {
	case *ast.IfStmt:
		return x.failureIn(otherwise, err)
	case *ast.BlockStmt:
		if success, ok := test.Cond.(*ast.BinaryExpr); ok && success.Op == token.EQL && stmt.Var(x.Info, success.X) == err {
			return otherwise
		}
	}
	return nil
}

// impliesFailure reports whether cond is err != nil, or has that as a part.
func (x *fixer) impliesFailure(cond ast.Expr, err *types.Var) bool {
	test, ok := ast.Unparen(cond).(*ast.BinaryExpr)
	if ok && test.Op == token.LAND {
		return x.impliesFailure(test.X, err) || x.impliesFailure(test.Y, err)
	}
	return ok && test.Op == token.NEQ && stmt.IsNil(x.Info, test.Y) && slices.Contains(x.mentioned(test.X), err)
}

func (x *fixer) mentioned(e ast.Expr) (vars []*types.Var) {
	for n := range ast.Preorder(e) {
		if id, ok := n.(*ast.Ident); ok {
			vars = append(vars, stmt.Var(x.Info, id))
		}
	}
	return vars
}

// returnCall returns the error of a call whose statement drops it, or only logs it.
func (x *fixer) returnCall(b *edit.Builder, r *region, site blocking.Site, failing *failures) bool {
	call, at := site.Call, statementOf(site.Call.Cursor)
	assign, _ := at.Node().(*ast.AssignStmt)
	switch outer := x.callOf(at.Node()); {
	case !kube.IsError(x.Info.TypeOf(call.Expr)):
		if outer != call || !x.addResult(b, call.Only(), failing) {
			return false
		}
		b.Replace(at.Node(), "return "+b.Text(call.Expr)) // the helper knows when to give up
		return true
	case outer != nil && kube.Lookup(outer.Callee).Logs() && call.Cursor.Parent().Node() == outer.Expr:
		err, text := b.ErrorName(at, "workErr"), b.Text(call.Expr)
		b.Replace(call.Expr, err)
		b.Replace(at.Node(), fmt.Sprintf("%s := %s\n%s\n%s", err, text, b.Text(at.Node()), x.giveUp(b, r, site, at, err)))
		return true
	case outer != call && (assign == nil || assign.Rhs[0] != call.Expr || stmt.Var(x.Info, assign.Lhs[0]) != nil):
		return false
	}
	b.Replace(at.Node(), x.giveUp(b, r, site, at, b.Text(call.Expr)))
	return true
}

// addResult has a function return the errors that it only logged, if nothing but handlers calls it.
func (x *fixer) addResult(b *edit.Builder, f *callgraph.Func, failing *failures) bool {
	if done, seen := failing.returned[f]; seen {
		return done
	}
	failing.returned[f] = false
	if f == nil || f.Obj == nil || f.Obj.Exported() || f.Sig.Results().Len() > 0 || len(f.Body.List) == 0 || f.HasGoto() || !x.reaches(failing.from, f.Cursor) ||
		len(x.callbacks.For(f)) > 0 && !failing.wrapped[f] || f.MayImplement() || !x.servesOnlyHandlers(f, map[*callgraph.Func]bool{}) {
		return false
	}
	whole, trial := bodyOf(f), *failing
	trial.returned = maps.Clone(failing.returned)
	if _, _, fails := x.returnErrors(x.editor.Fix(f.Cursor), whole, &trial); fails { // a dry run
		b = b.In(f.Cursor)
		b.Claim(f.Body) // another fix might add a bare return
		begin, end, _ := x.returnErrors(b, whole, failing)
		if begin != "" {
			b.Prepend(f.Body, strings.TrimSpace(begin))
		}
		b.Insert(b.Lines(whole.last, whole.last).End(), end)
		b.Insert(f.Cursor.Node().(*ast.FuncDecl).Type.Params.End(), " error")
		failing.returned[f] = true
	}
	return failing.returned[f]
}

// ownError returns the assignment by which a task begins to use an error
// variable from outside it, if it can have one of its own instead.
func (x *fixer) ownError(t *task) *ast.AssignStmt {
	first, scope := t.first.Node(), analysis.Range(t)
	if branch, ok := first.(*ast.IfStmt); ok {
		first, scope = branch.Init, branch
	}
	err := stmt.ErrorOf(x.Info, first)
	if err == nil || within(declaration{err}, t) || !stmt.OnlyError(first.(*ast.AssignStmt)) {
		return nil
	}
	stillUsed, read := !t.f.Declares(err), false
	for id, v := range stmt.Vars(x.Info, t.f.Cursor) {
		if v != err || id.Node().Pos() == v.Pos() {
			continue
		}
		if within(id.Node(), scope) {
			read = read || id.ParentEdgeKind() != edge.AssignStmt_Lhs
			continue
		}
		if !t.f.Declares(err) || id.Node().Pos() > t.Pos() {
			return nil
		}
		stillUsed = stillUsed || id.ParentEdgeKind() != edge.AssignStmt_Lhs
	}
	if !stillUsed || !read {
		return nil
	}
	return first.(*ast.AssignStmt)
}
