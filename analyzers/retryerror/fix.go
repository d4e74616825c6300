package retryerror

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/retry"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A rewrite is one fix in the making. Each form returns its title.
type rewrite struct {
	retry.Bug
	p    *effects.Package
	info *types.Info
	b    *edit.Builder
	// attempt is nil if no one function holds it.
	attempt *attempt.Attempt
}

// fix returns the fix of a finding, or why there is none.
func fix(editor *edit.Editor, p *effects.Package, f retry.Bug) (*edit.Fix, string) {
	if !f.Cause.Valid() || p.Enclosing(f.Cause) == nil {
		return nil, otherPackage
	}
	r := rewrite{f, p, p.Info, editor.Fix(f.Cause), attempt.Of(p, f)}
	if r.b.Withheld() != "" {
		return nil, r.b.Withheld()
	}
	title := r.run()
	if title == "" {
		r.b.Withhold(r.whyNoForm())
	}
	return r.b.Done(title), r.b.Withheld()
}

// whyNoForm is the reason for code that fits no form of fix.
func (r rewrite) whyNoForm() string {
	switch _, returns := r.Cause.Node().(*ast.ReturnStmt); {
	case r.Kind == retry.ResultDropped:
		return notAStatement
	case r.Kind == retry.Flattened:
		return noWrapping
	case returns && !edit.ReturnsError(r.info, r.Cause):
		return noError
	}
	return unknownShape
}

func (r rewrite) run() string {
	switch r.Kind {
	case retry.ResultDropped:
		return r.returnResult()
	case retry.ExhaustionHidden:
		return r.returnLastError()
	case retry.ExhaustionSaysTrue:
		return r.returnFalse()
	case retry.ExhaustionUntested:
		return r.testLastError()
	case retry.NoSteps:
		return r.addSteps()
	}
	switch {
	case !r.mayFire():
	case r.Kind == retry.Flattened:
		return r.keepConflict()
	case r.Kind == retry.WrongError:
		return r.testWriteError()
	case r.Kind == retry.PollStops:
		return r.pollOn()
	case r.Kind == retry.Swallowed:
		return r.returnWriteError()
	}
	return ""
}

func (r rewrite) unsafe(reason string, args ...any) { r.b.Unsafe(fmt.Sprintf(reason, args...)) }

// source returns the call in the function of c that is the write or leads to it.
func (r rewrite) source(c inspector.Cursor) (inspector.Cursor, bool) {
	for _, call := range r.way() {
		if call.In == r.p.Enclosing(c) && r.p.Call(call.Cursor) != nil {
			return call.Cursor, true
		}
	}
	return r.Site, r.p.Enclosing(r.Site) == r.p.Enclosing(c) && r.p.Call(r.Site) != nil
}

// follow returns what an outcome of the write reaches in the function of c, or nil.
func (r rewrite) follow(c inspector.Cursor, outcome effects.Outcome) *dataflow.Trace {
	switch source, ok := r.source(c); {
	case !ok:
		return nil
	case r.attempt != nil && source == r.attempt.Write:
		return r.attempt.After(outcome)
	default:
		return effects.Follow(r.p.Around(source), r.p.Call(source), outcome, nil)
	}
}

// conflictAt returns the variable that holds the write's conflict at c, or nil.
func (r rewrite) conflictAt(c inspector.Cursor) *types.Var {
	if t := r.follow(c, effects.Conflict); t != nil {
		for _, v := range t.Holders(c.Node()) {
			if r.b.Lookup(c, v.Name()) == v {
				return v
			}
		}
	}
	return nil
}

// onlyConflictReaches reports whether no other outcome of the write leads to c.
func (r rewrite) onlyConflictReaches(c inspector.Cursor) bool {
	return !r.follow(c, effects.NoConflict).Passes(c.Node()) && !r.follow(c, effects.Success).Passes(c.Node())
}

// onConflict puts a statement before c that runs only after a conflict.
func (r rewrite) onConflict(c inspector.Cursor, err *types.Var, then string) {
	r.b.InsertBefore(c, fmt.Sprintf("if %s(%s) {\n%s\n}", r.b.Member(c, kube.IsConflict), err.Name(), then))
}

// checkCallers looks at who gets an error that the function of c now returns.
func (r rewrite) checkCallers(c inspector.Cursor) {
	h := r.p.Callers(r.p.Enclosing(c))
	if r.b.Unsafe(h.Doubt()); h.Skips != "" {
		r.unsafe(callerSkips, h.Skips)
	}
	switch a := r.attempt; {
	case r.Kind == retry.ResultDropped:
		c = r.Cause
	case r.Kind == retry.Swallowed, a != nil && a.Form == attempt.Closure && a.Holds(c):
		return // the error goes to the retry
	case a != nil:
		c = a.Repeater
	default:
		c = r.Site
	}
	if r.b.Check() == "" && h.Mistakes != "" {
		r.unsafe(mistaken, h.Mistakes)
	}
	if r.b.Check() == "" {
		r.b.Unsafe(attempt.Redone(r.p, c, r.Site))
	}
}

// checkResults looks at the results that a new return at c replaces by zeros.
func (r rewrite) checkResults(c inspector.Cursor) {
	for _, ret := range r.p.Enclosing(c).Returns {
		if ret.Pos() < c.Node().End() || len(ret.Results) < 2 || r.b.Check() != "" {
			continue
		}
		for _, e := range ret.Results[:len(ret.Results)-1] {
			// A Result goes unread beside an error, and what the retry sets is not there after its failure.
			v := stmt.Var(r.info, e)
			if t := r.info.Types[e]; t.Value == nil && !t.IsNil() && !kube.IsResult(t.Type) && !kube.IsObject(t.Type) && (v == nil || !stmt.Assigns(r.info, v, c)) {
				r.unsafe(resultLost, types.ExprString(e))
			}
		}
	}
}

// checkReturn looks at a new return at the end of c.
func (r rewrite) checkReturn(c inspector.Cursor) {
	if len(r.p.Pending(c)) > 0 {
		r.b.Withhold(keepsLock)
	}
	r.b.Unsafe(r.p.Skipped(c))
	r.checkCallers(c)
	r.checkResults(c)
}

// fail returns the code by which an error ends the function after c. A loop over a list
// or a map collects it for errors.Join, so that the other items still get their turn.
func (r rewrite) fail(c inspector.Cursor, err string) string {
	b, loop := r.b, c
	for around := range c.Parent().Enclosing((*ast.RangeStmt)(nil), (*ast.ForStmt)(nil), (*ast.FuncLit)(nil)) {
		if items, ok := around.Node().(*ast.RangeStmt); !ok || !gotype.IsCollection(r.info.TypeOf(items.X)) {
			break
		}
		loop = stmt.Holding(around)
	}
	if loop == c || len(r.p.Pending(c)) > 0 || stmt.BeforeGo(r.info, c, "go1.20") {
		r.checkReturn(c)
		return b.Return(c, err)
	}
	errs := b.Name(loop, "errs")
	joined, collect := b.Member(loop, kube.JoinErrors)+"("+errs+"...)", errs+" = append("+errs+", "+err+")"
	b.InsertBefore(loop, "var "+errs+" []error")
	if next, ok := loop.NextSibling(); ok && r.returnsNil(next) {
		b.Replace(next.Node(), "return "+joined)
	} else {
		b.InsertAfter(loop, "if len("+errs+") > 0 {\n"+b.Return(loop, joined)+"\n}")
	}
	if r.checkReturn(loop); stmt.Following(c).ParentEdgeKind() == edge.RangeStmt_Body {
		return collect
	}
	rest := r.p.OfInstrs(r.p.Around(c), func(i ir.Instr) bool { return i.Syntax().Pos() >= c.Node().End() && effects.In(i, loop) })
	if what := rest.Lasting(effects.Log|effects.Read, loop); what != "" {
		r.unsafe(restSkipped, what)
	}
	return collect + "\ncontinue"
}

// addSteps is for a backoff that comes from literals which allow no attempt.
func (r rewrite) addSteps() string {
	for _, backoff := range r.p.OriginsOf(r.Cause.Node().(ast.Expr), 0).Exprs {
		if literal, ok := backoff.(*ast.CompositeLit); ok {
			steps := fmt.Sprintf("%s: %d,", kube.BackoffSteps, kube.DefaultTries)
			if strings.HasPrefix(r.b.Text(edit.Range(literal.Lbrace, literal.End())), "{\n") {
				steps = "\n" + steps
			}
			r.b.Insert(literal.Lbrace+1, steps)
		}
	}
	r.unsafe(neverRan)
	return fmt.Sprintf("Allow %d attempts", kube.DefaultTries)
}

func (r rewrite) testWriteError() string {
	err := r.conflictAt(r.Cause)
	if err == nil {
		return ""
	}
	r.b.Replace(r.Cause.Node().(*ast.CallExpr).Args[0], err.Name())
	return "Test " + err.Name() + ", the error of the write"
}

func (r rewrite) pollOn() string {
	ret, ok := r.Cause.Node().(*ast.ReturnStmt)
	err := r.conflictAt(r.Cause)
	switch {
	case !ok || len(ret.Results) != 2 || err == nil:
		return ""
	case r.onlyConflictReaches(r.Cause):
		r.b.Replace(edit.Range(ret.Results[0].Pos(), ret.End()), "false, nil")
	default:
		r.onConflict(r.Cause, err, "return false, nil")
	}
	if entry := r.attempt.Entry; entry.Valid() && r.p.Enclosing(entry) != nil && r.p.Onward(entry).Mistakes != "" {
		r.unsafe(losesKind, err.Name())
	}
	return "Return false, nil after a conflict"
}

// returnResult is for a retry, or a recursive call, that stands as a statement.
func (r rewrite) returnResult() string {
	const title = "Return the result of the retry"
	b, s := r.b, r.Cause.Parent()
	call, ok := r.Cause.Node().(*ast.CallExpr)
	assign, deliberate := s.Node().(*ast.AssignStmt)
	if _, bare := s.Node().(*ast.ExprStmt); !ok || !stmt.Listed(s) || !bare && (!deliberate || len(assign.Lhs) != 1) || !kube.IsError(r.info.TypeOf(call)) {
		return ""
	}
	if deliberate || r.endsBySentinel() {
		r.unsafe(ignored)
	}
	start := edit.Range(s.Node().Pos(), call.Pos())
	if next := stmt.Following(s); r.returnsNil(next) {
		if b.Replace(start, "return "); next.Parent() == s.Parent() {
			b.Delete(next)
		}
		r.checkCallers(s)
		return title
	}
	if next, ok := s.NextSibling(); ok && r.keepForTest(s, next, start) {
		return title
	}
	err := b.ErrorName(s, "retryErr")
	b.Replace(start, "if "+err+" := ")
	b.Insert(call.End(), "; "+err+" != nil {")
	if !edit.ReturnsError(r.info, s) || len(r.p.Pending(s)) > 0 {
		b.InsertAfter(s, b.Member(s, kube.HandleError)+"("+err+")\n}")
		r.unsafe(onlyLogged)
		return "Report the failure of the retry"
	}
	b.InsertAfter(s, r.fail(s, err)+"\n}")
	return title
}

// endsBySentinel reports whether the attempt uses a package's error variable, which may only be its way to stop.
func (r rewrite) endsBySentinel() bool {
	return r.attempt != nil && slices.ContainsFunc(r.p.Of(r.attempt.Stmts...).Loads, func(p access.Path) bool {
		return p.Var != nil && p.Var.Kind() == types.PackageVar && kube.IsError(p.Var.Type())
	})
}

func (r rewrite) returnsNil(c inspector.Cursor) bool {
	ret, ok := c.Node().(*ast.ReturnStmt)
	return ok && len(ret.Results) == 1 && stmt.IsNil(r.info, ret.Results[0]) && edit.ReturnsError(r.info, c)
}

// keepForTest gives the result to an error that nothing sets, and that the next statement is there to return:
//
//	var err error
//	retry.RetryOnConflict(...)
//	if err != nil {
//		return fmt.Errorf("pausing: %w", err)
func (r rewrite) keepForTest(s, next inspector.Cursor, start analysis.Range) bool {
	for _, err := range stmt.Vars(r.info, next) {
		decl, neverSet := r.neverSet(err, next)
		if !neverSet || decl.Parent() != s.Parent() || !stmt.Guards(r.info, next.Node(), err) || r.p.Of(next).Lasting(effects.Log, next) != "" {
			break
		}
		ret, ok := stmt.Last(next.Node().(*ast.IfStmt).Body).(*ast.ReturnStmt)
		if !ok || len(ret.Results) == 0 || !edit.ReturnsError(r.info, s) || stmt.IsNil(r.info, ret.Results[len(ret.Results)-1]) {
			break
		}
		r.b.Delete(decl)
		r.b.Replace(start, err.Name()+" := ")
		r.checkReturn(next)
		return true
	}
	return false
}

// neverSet returns the statement `var err error`, if nothing else mentions err but user. The error may be nil.
func (r rewrite) neverSet(err *types.Var, user inspector.Cursor) (decl inspector.Cursor, ok bool) {
	for id, v := range stmt.Vars(r.info, r.p.Enclosing(user).Outermost().Cursor) {
		switch spec, _ := id.Parent().Node().(*ast.ValueSpec); {
		case v != err || user.Contains(id):
		case spec != nil && len(spec.Values) == 0 && len(stmt.Defined(r.info, stmt.Holding(id))) == 1:
			decl = stmt.Holding(id)
		default:
			return decl, false
		}
	}
	return decl, decl.Valid() && !stmt.Assigns(r.info, err, user)
}
