// Package bound rewrites a retry that has no limit with client-go's retry helpers.
package bound

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/outcome"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A rewrite turns the statements of one round into a closure.
type rewrite struct {
	p    *callgraph.Package
	info *types.Info
	b    *edit.Builder
	fn   *callgraph.Func // whose return statements the round has
	// retry is the loop, the label, the call of fn itself, or the poller's condition.
	retry, write inspector.Cursor
	round        []inspector.Cursor
	*outcome.Attempt

	// jumps start the next round, as does the end of a loop's body; exits end the retry.
	jumps, exits []inspector.Cursor
	retried      outcome.Kinds
	// pauses become the backoff; sleeps is set if they cannot.
	pauses []inspector.Cursor
	sleeps bool
	// becomes is the closure's text for each jump and exit, and end its last lines.
	becomes map[inspector.Cursor]string
	end     string
	deleted []inspector.Cursor
	unsafe  bool
	// named says that the round has a bare return of named results.
	named bool
	// onlyLast refuses a loop that has code after it.
	onlyLast bool
}

// Fix returns the fix for the retry of a write, or nil. The retry is a for
// statement, a labelled statement, a recursive call or a poller's condition.
func Fix(editor *edit.Editor, p *callgraph.Package, retry, write inspector.Cursor) *edit.Fix {
	r := newRewrite(editor.Fix(write), p, retry, write)
	if !retry.Valid() || r.fn == nil || p.Enclosing(retry) != r.fn {
		return nil
	}
	if fix := r.spendBudget(); fix != nil {
		return fix
	}
	r.replace()
	if r.unsafe {
		r.b.Unsafe("check that the callers handle a conflict, and that the attempt may be repeated")
	}
	return r.b.Done("Limit the attempts with retry." + r.helper())
}

// Also adds the limit to a fix that has put statements into a loop's body or
// below a label. Their returns must suit a closure as they are.
func Also(b *edit.Builder, p *callgraph.Package, retry, write inspector.Cursor) (unsafe bool) {
	r := newRewrite(b, p, retry, write)
	if p.Enclosing(retry.Parent()) != r.fn || r.fn.Sig.Results().Len() != 1 || !r.returnsError() {
		b.Refuse()
		return false
	}
	r.onlyLast = true
	r.replace()
	return r.unsafe
}

func newRewrite(b *edit.Builder, p *callgraph.Package, retry, write inspector.Cursor) *rewrite {
	return &rewrite{
		p: p, info: p.Info, b: b, fn: p.Enclosing(write), retry: retry, write: write,
		Attempt: &outcome.Attempt{}, becomes: map[inspector.Cursor]string{},
	}
}

func (r *rewrite) replace() {
	body := r.fn.Cursor.Child(r.fn.Body)
	var finish func()
	switch n := r.retry.Node().(type) {
	case *ast.ForStmt:
		r.round, finish = stmt.In(r.retry.Child(n.Body)), r.replaceLoop
	case *ast.LabeledStmt:
		if r.retry.Parent() == body {
			r.round, finish = append([]inspector.Cursor{r.retry.Child(n.Stmt)}, stmt.After(r.retry)...), r.replaceGoto
		}
	case *ast.CallExpr:
		r.round, finish = stmt.In(body), r.replaceRecursion
	case *ast.FuncLit:
		r.round, finish = stmt.In(body), r.replacePoller
	}
	if finish == nil || !r.understand() {
		r.b.Refuse()
		return
	}
	finish()
}

// understand finds the ways out of a round and the errors that take each.
func (r *rewrite) understand() bool {
	var ok bool
	if !r.findWaysOut() {
		return false
	}
	others := r.jumps
	if test := r.loopTest(); test != nil {
		others = append(slices.Clip(others), r.retry.Child(test))
	}
	if r.Attempt, ok = outcome.Follow(r.info, r.round, r.write, others...); !ok {
		return false
	}
	var afterWrite outcome.Kinds
	for _, s := range r.again() {
		if s.Kinds&outcome.Nil != 0 {
			return false // it also waits for something
		}
		if r.retried |= s.Kinds; s.Written {
			afterWrite |= s.Kinds
		}
	}
	for _, c := range r.exits {
		ret, ok := c.Node().(*ast.ReturnStmt)
		if !ok || r.fn.Sig.Results().Len() == 0 || len(ret.Results) > 0 && stmt.IsNil(r.info, ret.Results[len(ret.Results)-1]) {
			continue
		}
		s := r.At[c]
		passedOn := s.Err != nil && (stmt.Mentions(r.info, s.Err, c) || len(ret.Results) == 0 && s.Err.Kind() == types.ResultVar)
		switch {
		case passedOn && s.Written && s.Kinds&afterWrite != 0:
			return false // something else decides whether this error is retried
		case passedOn && s.Written && s.Kinds&r.retried != 0, !passedOn && r.retried&outcome.Other != 0:
			r.unsafe = true // an error that ended the retry will be retried
		}
	}
	r.findPauses()
	return afterWrite != 0
}

// again returns the states in which the next round starts.
func (r *rewrite) again() []outcome.State {
	var states []outcome.State
	for _, c := range r.jumps {
		states = append(states, r.At[c])
	}
	if r.loopsAtEnd() {
		states = append(states, r.End)
	}
	if test := r.loopTest(); test != nil {
		for i, s := range states {
			states[i], _ = r.Split(test, s)
		}
	}
	return states
}

// loopTest returns the condition of a loop that has one which may be false, or nil.
func (r *rewrite) loopTest() ast.Expr {
	if loop, ok := r.retry.Node().(*ast.ForStmt); ok && loop.Cond != nil && flow.Constant(r.info, loop.Cond) != flow.True {
		return loop.Cond
	}
	return nil
}

func (r *rewrite) loopsAtEnd() bool {
	_, loop := r.retry.Node().(*ast.ForStmt)
	return loop && r.End.Kinds != 0
}

func (r *rewrite) findWaysOut() bool {
	for _, top := range r.round {
		for c, n := range stmt.Own[ast.Node](top) {
			switch n := n.(type) {
			case *ast.DeferStmt, *ast.LabeledStmt:
				return false
			case *ast.ReturnStmt:
				if len(n.Results) != r.fn.Sig.Results().Len() && r.selfCall(c) == nil && !r.returnsNamed(n) {
					return false
				}
				r.add(c, r.selfCall(c) != nil || r.goesOnPolling(n))
			case *ast.BranchStmt:
				if target := stmt.Target(r.info, c); target == r.retry {
					r.add(c, n.Tok != token.BREAK)
				} else if n.Tok == token.CONTINUE && r.endsRoundOf(target) {
					r.add(c, false)
				} else if !top.Contains(target) {
					return false
				}
			case *ast.CallExpr:
				if !r.mayCall(c, n) {
					return false
				}
			}
		}
	}
	return true
}

// endsRoundOf reports whether the retry is a loop that comes last in an outer
// loop, so that to continue that one is to break out of this.
func (r *rewrite) endsRoundOf(outer inspector.Cursor) bool {
	_, isLoop := r.retry.Node().(*ast.ForStmt)
	next := stmt.Following(stmt.Holding(r.retry))
	return isLoop && !stmt.Listed(next) && next.Parent() == outer
}

// returnsNamed reports whether ret is a bare return, in a loop or below a label,
// of named results that the closure can set as they are.
func (r *rewrite) returnsNamed(ret *ast.ReturnStmt) bool {
	_, isStatement := r.retry.Node().(ast.Stmt)
	r.named = r.named || len(ret.Results) == 0
	return isStatement && len(ret.Results) == 0 && r.returnsError()
}

func (r *rewrite) add(c inspector.Cursor, jumps bool) {
	if jumps {
		r.jumps = append(r.jumps, c)
	} else {
		r.exits = append(r.exits, c)
	}
}

// mayCall reports whether a call keeps its meaning inside a closure.
func (r *rewrite) mayCall(c inspector.Cursor, n *ast.CallExpr) bool {
	call := r.p.CallAt(n)
	if call == nil {
		return true
	}
	if op := kube.Lookup(call.Callee).Request; op.Verb.Writes() && c != r.write {
		r.unsafe = true // its conflict will be retried too
	}
	if !r.callsItself(call) {
		return kube.Name(call.Callee) != "recover"
	}
	if _, returned := c.Parent().Node().(*ast.ReturnStmt); !returned {
		r.add(c.Parent(), true)
	}
	return r.selfCall(c.Parent()) != nil
}

// findPauses finds the sleeps after a failure, if they all last the same fixed time.
func (r *rewrite) findPauses() {
	for _, top := range r.round {
		for c, n := range stmt.Own[*ast.CallExpr](top) {
			call, s := r.p.CallAt(n), r.At[c.Parent()]
			if call == nil || kube.Lookup(call.Callee).Clock != kube.Pauses {
				continue
			}
			if !stmt.Listed(c.Parent()) || s.Kinds&^r.retried != 0 || !r.fixed(c.Child(n.Args[0])) ||
				len(r.pauses) > 0 && types.ExprString(n.Args[0]) != types.ExprString(r.pause()) {
				r.pauses, r.sleeps = nil, true
				return
			}
			r.pauses = append(r.pauses, c.Parent())
		}
	}
}

func (r *rewrite) pause() ast.Expr {
	return r.pauses[0].Node().(*ast.ExprStmt).X.(*ast.CallExpr).Args[0]
}

// fixed reports whether e can be computed once, before the first round.
func (r *rewrite) fixed(e inspector.Cursor) bool {
	scope := append(slices.Clip(r.round), r.retry)
	for id := range e.Preorder((*ast.Ident)(nil)) {
		switch obj := r.info.Uses[id.Node().(*ast.Ident)].(type) {
		case *types.Func:
			return false
		case *types.Var:
			if stmt.Declares(obj, scope...) || stmt.Assigns(r.info, obj, scope...) {
				return false
			}
		case *types.Const:
			if stmt.Declares(obj, scope...) {
				return false
			}
		}
	}
	return true
}
