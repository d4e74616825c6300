package fix

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A bypass keeps the events that need no slow work out of the queue, where the
// enqueueing at a handler's end must wait for that work:
//
//	if owned && c.isOrphan(pod) {     =>     if owned {
//		return                                   c.tasks.add(func() {
//	}                                                if owned && c.isOrphan(pod) {
//	c.queue.Add(key)                                     return
//	                                                 }
//	                                                 c.queue.Add(key)
//	                                             })
//	                                             return
//	                                         }
//	                                         c.queue.Add(key)
type bypass struct {
	// test is the if statement that ends the slow part of a task, and tail is all the rest.
	test inspector.Cursor
	tail *region
	// guards are quick conditions, of which one holds if the slow part does anything.
	// There are none if the test's own condition is quick.
	guards []ast.Expr
	// isNamed says that the tail becomes a func: it is too long to repeat, or the test's body hides a name of it.
	isNamed bool
}

// bypassOf returns the bypass for a task, or nil.
func (x *fixer) bypassOf(t *task) *bypass {
	if t.whole || t.f.Sig.Results().Len() > 0 || len(t.loops()) > 0 || len(followers(t.last)) > 0 {
		return nil
	}
	test := t.first
	def, defines := test.Node().(*ast.AssignStmt)
	if defines && len(def.Lhs) == 1 && def.Tok == token.DEFINE && test != t.last {
		test, _ = test.NextSibling()
	}
	branch, ok := test.Node().(*ast.IfStmt)
	if !ok || branch.Init != nil || branch.Else != nil || test == t.last {
		return nil
	}
	next, _ := test.NextSibling()
	p := &bypass{test: test, tail: &region{t.f, next, t.last}}
	p.isNamed = next != t.last || x.lines(p.tail) > 1 || len(p.tail.exits(x.Info)) > 0
	cond := branch.Cond
	if defines { // gone := owned && c.isOrphan(pod); if gone {...}
		v := stmt.Var(x.Info, def.Lhs[0])
		if v != stmt.Var(x.Info, cond) || stmt.Mentions(x.Info, v, p.tail.statements()...) {
			return nil
		}
		cond = def.Rhs[0]
	}
	tail := x.Of(p.tail.statements()...)
	if !tail.Has(effects.Enqueue) || tail.Lasting(effects.Log|effects.Enqueue, t.f.Cursor) != "" ||
		slices.Contains(t.exits(x.Info), t.last) || len(x.sitesIn(p.tail)) > 0 || len(t.defersBefore()) > 0 {
		return nil
	}
	if !defines && !x.isSlow(t, cond) {
		for id := range t.last.Preorder((*ast.Ident)(nil)) {
			p.isNamed = p.isNamed || x.Info.Scopes[branch.Body].Lookup(id.Node().(*ast.Ident).Name) != nil
		}
		return p
	}
	if p.guards = x.guardsOf(t, cond); p.guards == nil {
		return nil
	}
	return p
}

func (x *fixer) isSlow(t *task, e ast.Expr) bool {
	return slices.ContainsFunc(x.sitesIn(t.region), func(site blocking.Site) bool { return within(site.Node, e) })
}

// guardsOf returns conditions without effects, of which one holds if cond is true or does anything. It is nil if there are none.
func (x *fixer) guardsOf(t *task, cond ast.Expr) []ast.Expr {
	if at, _ := t.f.Cursor.FindNode(cond); !x.isSlow(t, cond) && x.Of(at).Lasting(0) == "" {
		return []ast.Expr{cond}
	}
	switch both, _ := ast.Unparen(cond).(*ast.BinaryExpr); {
	case both == nil:
	case both.Op == token.LAND:
		return x.guardsOf(t, both.X)
	case both.Op == token.LOR:
		if left, right := x.guardsOf(t, both.X), x.guardsOf(t, both.Y); left != nil && right != nil {
			return append(left, right...)
		}
	}
	return nil
}

// queued returns the statements of a task that the queue's literal holds.
func (p *bypass) queued(t *task) []inspector.Cursor {
	slow := (&region{t.f, t.first, p.test}).statements()
	if p.guards == nil {
		slow = p.body()
	}
	if p.isNamed {
		return slow
	}
	return append(slices.Clip(slow), t.last)
}

func (p *bypass) body() []inspector.Cursor {
	return stmt.In(p.test.Child(p.test.Node().(*ast.IfStmt).Body))
}

// write replaces a task's statements. Tail is the source of p.tail before any
// edits, and queued wraps statements in the call that hands them to the queue.
func (p *bypass) write(b *edit.Builder, t *task, tail string, queued func(work string) string) {
	finish := b.Text(p.tail)
	if p.isNamed {
		name := b.Name(t.first, "enqueue", "finish")
		b.InsertBefore(t.first, fmt.Sprintf("%s := func() {\n%s\n}", name, tail))
		finish = name + "()"
		b.Replace(b.Lines(p.tail.first, p.tail.last), finish)
	}
	if p.guards == nil {
		body := p.body()
		slow := b.Lines(body[0], body[len(body)-1])
		b.Replace(slow, queued(b.Text(slow)+"\n"+finish)+"\nreturn")
		return
	}
	var guards []string
	for _, e := range p.guards {
		guards = append(guards, b.Text(e))
	}
	slow := edit.Range(t.Pos(), b.Lines(p.test, p.test).End())
	b.Replace(slow, fmt.Sprintf("if %s {\n%s\nreturn\n}", strings.Join(guards, " || "), queued(b.Text(slow)+"\n"+finish)))
}
