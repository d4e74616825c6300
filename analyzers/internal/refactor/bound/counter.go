package bound

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// count has the retry count its attempts, and treat the last conflict as any other error:
//
//	for attempt := 1; ; attempt++ {
//		...
//		if !apierrors.IsConflict(err) || attempt >= 5 {
func (r rewrite) count() (title string) {
	counter, last := r.counter()
	more, spent := fmt.Sprintf("%s < %d", counter, last), fmt.Sprintf("%s >= %d", counter, last)
	writes := r.writes()
	for _, w := range writes {
		w.checkPace()
		w.checkItems()
		w.limit(more, spent)
	}
	if !slices.ContainsFunc(writes, func(w rewrite) bool { return !w.MaySkipWrite() }) {
		r.unsafe(idleRounds)
	}
	return fmt.Sprintf("Give up after %d attempts", kube.DefaultTries)
}

// limit has the write's conflict retried only while there are more attempts.
func (r rewrite) limit(more, spent string) {
	plain, tests := r.After(effects.PlainError), r.tests(kube.TestsConflict)
	switch loop, _ := r.Repeater.Node().(*ast.ForStmt); {
	case loop != nil && loop.Cond != nil && r.Error(r.Body()) != nil && stmt.Mentions(r.info, r.Error(r.Body()), r.Repeater.Child(loop.Cond)):
		r.narrow(r.Repeater.Child(loop.Cond), more)
		if !r.OutlastsOtherErrors() && !r.checkWayOut(r.Onward(effects.PlainError)) {
			r.b.Withhold(errorLost)
		}
	case len(tests) != 1 || len(r.Again(plain)) > 0:
		r.giveUp(spent)
	case !r.checkWayOut(plain):
		r.b.Withhold(errorLost)
	case tests[0].ParentEdgeKind() == edge.UnaryExpr_X:
		r.widen(tests[0].Parent(), spent)
	default:
		r.narrow(tests[0], more)
	}
	r.checkLastConflict()
}

// checkLastConflict proves that a conflict may take the way of other errors in
// place of its own: that skips no work but for the next attempt, and passes no verdict.
func (r rewrite) checkLastConflict() {
	conflict, plain := r.After(effects.Conflict), r.After(effects.PlainError)
	own := r.Pkg.OfReached(conflict, func(i ir.Instr) bool {
		return !plain.Reaches(i) && r.Has(i) && i.Syntax() != r.Repeater.Node()
	})
	for _, v := range stmt.Vars(r.info, r.Write) {
		if kube.IsObject(v.Type()) {
			own = own.Besides(v)
		}
	}
	if what := own.Lasting(wayOut|effects.Wait, r.Func.Source.Cursor); what != "" {
		r.unsafe(lastSkips, what)
	}
	for _, ret := range plain.Returns {
		if !conflict.Reaches(ret) && (r.Pkg.Classifies(plain, ret) || r.setsFlag(ret)) {
			r.unsafe(likeOthers, "`"+r.Func.Source.Name+"`")
		}
	}
}

// setsFlag matches `return true, err`, and any other constant beside the error that is not zero.
func (r rewrite) setsFlag(ret *ir.Return) bool {
	s, ok := ret.Syntax().(*ast.ReturnStmt)
	return ok && len(s.Results) > 1 && slices.ContainsFunc(s.Results[:len(s.Results)-1], func(e ast.Expr) bool {
		return r.info.Types[e].Value != nil && r.b.Text(e) != r.b.Zero(r.Write, r.info.TypeOf(e))
	})
}

// counter returns a variable that counts the attempts, and its value in the last one.
func (r rewrite) counter() (name string, last int64) {
	loop, _ := r.Repeater.Node().(*ast.ForStmt)
	if v, first := r.ownCounter(loop); v != nil {
		return v.Name(), first + kube.DefaultTries - 1
	}
	name = r.b.Name(r.Write, "attempt", "try")
	switch {
	case r.Form == attempt.Recursion && r.fitsLoop():
		r.checkLaterResults()
		r.turnIntoLoop(fmt.Sprintf("for %s := 1; ; %[1]s++ {", name))
	case r.Form == attempt.Recursion:
		r.passCounter(name)
	case loop != nil && loop.Init == nil && loop.Post == nil && loop.Cond != nil:
		r.b.Insert(loop.Cond.Pos(), name+" := 1; ")
		r.b.Insert(loop.Body.Lbrace, "; "+name+"++ ")
	case loop != nil && loop.Init == nil && loop.Post == nil:
		r.b.Replace(edit.Range(loop.For, loop.Body.Lbrace), fmt.Sprintf("for %s := 1; ; %[1]s++ ", name))
	case r.Form == attempt.Label:
		r.b.InsertBefore(r.Repeater, name+" := 0")
		r.b.Insert(r.Repeater.Node().(*ast.LabeledStmt).Stmt.Pos(), name+"++\n")
	default:
		r.b.InsertBefore(stmt.Holding(r.Repeater), name+" := 0")
		r.b.InsertBefore(r.Stmts[0], name+"++")
	}
	return name, kube.DefaultTries
}

// ownCounter matches for n := 1; ; n++ and returns n and its first value. The loop may be nil.
func (r rewrite) ownCounter(loop *ast.ForStmt) (*types.Var, int64) {
	if loop == nil {
		return nil, 0
	}
	init, declares := loop.Init.(*ast.AssignStmt)
	post, steps := loop.Post.(*ast.IncDecStmt)
	if !declares || !steps || post.Tok != token.INC || r.info.Types[init.Rhs[0]].Value == nil {
		return nil, 0
	}
	v := stmt.Var(r.info, post.X)
	first, exact := constant.Int64Val(constant.ToInt(r.info.Types[init.Rhs[0]].Value))
	if !exact || v != stmt.Var(r.info, init.Lhs[0]) || stmt.Assigns(r.info, v, r.Stmts...) {
		return nil, 0
	}
	return v, first
}

// tests returns the calls that ask, in one of the roles, what the write's error is.
func (r rewrite) tests(roles ...kube.ErrorRole) (tests []inspector.Cursor) {
	t := r.After(effects.Failure)
	for _, call := range r.Func.Source.Calls {
		instr := r.Func.CallAt(call.Expr)
		if slices.Contains(roles, kube.Lookup(call.Callee).Errors) && r.Holds(call.Cursor) && t.Reaches(instr) && t.Before(instr).Of(instr.Args[0]) == dataflow.TheError {
			tests = append(tests, call.Cursor)
		}
	}
	return tests
}

// narrow turns cond into cond && more.
func (r rewrite) narrow(cond inspector.Cursor, more string) {
	if or, ok := cond.Node().(*ast.BinaryExpr); ok && or.Op == token.LOR {
		r.b.Replace(or, "("+r.b.Text(or)+")")
	}
	r.b.Insert(cond.Node().End(), " && "+more)
}

// widen turns cond into cond || spent.
func (r rewrite) widen(cond inspector.Cursor, spent string) {
	text := r.b.Text(cond.Node()) + " || " + spent
	if outer, ok := cond.Parent().Node().(*ast.BinaryExpr); ok && outer.Op != token.LOR {
		text = "(" + text + ")"
	}
	r.b.Replace(cond.Node(), text)
}

// giveUp adds a way out, for a retry that other errors do not leave by a test for a conflict.
func (r rewrite) giveUp(spent string) {
	err, after := stmt.ErrorOf(r.info, r.Write.Parent().Node()), stmt.Holding(r.Write)
	if r.Form == attempt.Loop {
		after = r.Repeater
	}
	var leave string
	switch {
	case err != nil && edit.ReturnsError(r.info, r.Write):
		leave = r.b.Return(r.Write, err.Name())
		checkCallers(r.b, r.Pkg.Callers(r.Func.Source))
	case err != nil && r.Func.Source.Sig.Results().Len() == 0:
		leave = r.b.Member(r.Write, kube.HandleError) + "(" + err.Name() + ")\nreturn"
		r.unsafe(onlyLogged, "`"+r.Func.Source.Name+"`")
	default:
		r.b.Withhold(noError)
		return
	}
	if len(r.Pkg.Pending(r.Write)) > 0 {
		r.b.Withhold(keepsLock)
	}
	r.b.Unsafe(r.Pkg.Skipped(after))
	if !stmt.InsertAfter(r.b, r.info, r.Write.Parent(), fmt.Sprintf("if %s(%s) && %s {\n%s\n}", r.b.Member(r.Write, kube.IsConflict), err.Name(), spent, leave)) {
		r.b.Withhold(noError)
	}
}
