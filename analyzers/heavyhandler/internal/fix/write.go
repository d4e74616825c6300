package fix

import (
	"cmp"
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A queue is a variable or a field, as a task's code names it.
type queue struct {
	queueKind
	name string
	// each says that no work may be replaced, though the type could do that.
	each bool
	// step counts the tasks of the same event that come before this one.
	step int
}

// writeQueues writes the plans of one fix.
func (x *fixer) writeQueues(b *edit.Builder, plans []*plan, kind queueKind) {
	queueType, kind := x.typeFor(b, plans, kind)
	b.Unsafe(runsLater)
	if !kind.ends {
		b.Unsafe(neverEnds)
	}
	if slices.ContainsFunc(plans, func(p *plan) bool { return p.best.retries }) {
		b.Unsafe(runsAgain)
	}
	if kind.merges && slices.ContainsFunc(plans, func(p *plan) bool { return p.best.merges }) {
		b.Unsafe(replaced)
	}
	failing := failuresOf(plans...)
	var homes []home
	for _, p := range innerFirst(plans) {
		home := x.homeOf(p)
		name := home.declare(b, x.queueNames(p), queueType, slices.Contains(homes, home))
		homes = append(homes, home)
		if i := slices.IndexFunc(p.tasks, (*task).wraps); i >= 0 {
			x.unfold(b, p.tasks[i].handler.Site.Parent().Parent())
		}
		inSteps := p.best.retries && p.hasSteps()
		for _, t := range p.tasks {
			if x.builds(t.place()) != x.builds(plans[0].tasks[0].place()) {
				b.Withhold(otherBuilds)
			}
			q := queue{queueKind: kind, name: name, each: kind.merges && !p.best.merges}
			if inSteps {
				q.step = p.stepOf(t)
			}
			if home.owner != nil {
				q.name = x.ownerIn(t, home.owner).Name() + "." + name
			}
			if t.wraps() {
				x.wrap(b.In(t.place()), t, q, failing)
			} else {
				x.move(b.In(t.place()), t, q, failing)
			}
		}
	}
}

// innerFirst puts a handler that another registers before that one, whose edits take in its own.
func innerFirst(plans []*plan) []*plan {
	around := map[*plan]int{}
	for _, p := range plans {
		for _, outer := range plans {
			if outer != p && slices.ContainsFunc(outer.tasks, func(t *task) bool { return within(p.tasks[0].place().Node(), t) }) {
				around[p]++
			}
		}
	}
	return slices.SortedStableFunc(slices.Values(plans), func(p, q *plan) int { return around[q] - around[p] })
}

// add returns the call that hands a queue the statements in work. The key may be "".
func (x *fixer) add(b *edit.Builder, t *task, q queue, key, work string) string {
	switch {
	case q.each:
		return fmt.Sprintf("%s.addEach(%s {%s})", q.name, q.work(), work)
	case !q.isKeyed():
		return fmt.Sprintf("%s.add(%s {%s})", q.name, q.work(), work)
	case q.step > 0:
		name := b.Name(t.first, "key", "objectKey")
		return fmt.Sprintf("%s, _ := %s(%s)\n%s.add(%s(%[1]s+\" step %[6]d\"), %s {%s})", name,
			b.Qualify(t.first, kube.CachePath, "DeletionHandlingMetaNamespaceKeyFunc"), cmp.Or(key, "nil"),
			q.name, b.Qualify(t.first, kube.CachePath, "ExplicitKey"), q.step+1, q.work(), work)
	case q.merges && !x.usesEvent(t):
		key = b.Qualify(t.place(), kube.CachePath, "ExplicitKey") + `("all")`
	}
	return fmt.Sprintf("%s.add(%s, %s {%s})", q.name, cmp.Or(key, "nil"), q.work(), work)
}

// move puts a task's statements in a literal for the queue.
func (x *fixer) move(b *edit.Builder, t *task, q queue, failing *failures) {
	if t.f.Sig.Results().Len() > 0 {
		b.Unsafe(comesFirst)
	}
	if t.trails {
		b.Unsafe(goesAhead)
	}
	key, bypass, tail := x.keyOf(b, t), x.bypassOf(t), ""
	if bypass != nil {
		tail = b.Text(b.Lines(bypass.tail.first, bypass.tail.last))
	}
	if assign := x.ownError(t); assign != nil {
		b.Replace(edit.Operator(assign), ":=")
	}
	inside := t.statements()
	if bypass != nil {
		inside = bypass.queued(t)
	}
	begin, end := x.detachContexts(b, t, inside), ""
	if q.retries {
		var declare string
		declare, end, _ = x.returnErrors(b, t.region, failing)
		begin += declare
	} else {
		for _, exit := range t.exits(x.Info) {
			if _, follows := exit.PrevSibling(); follows && exit != t.last && t.endsWith(exit) {
				b.Delete(exit)
			} else {
				b.Replace(exit.Node(), "return")
			}
		}
	}
	queued := func(work string) string {
		if work = begin + work + end; strings.Contains(work, "\n") || strings.Contains(work, "//") {
			work = "\n" + work + "\n"
		}
		return x.add(b, t, q, key, work)
	}
	if bypass != nil {
		bypass.write(b, t, tail, queued)
		return
	}
	// The comment above the statements stays where it is, and the one beside them goes along.
	text := edit.Range(t.Pos(), b.Lines(t.first, t.last).End())
	b.Replace(text, queued(b.Text(text)))
}

// detachContexts returns the lines by which a task's literal outlives the handler's context. Inside are its statements.
func (x *fixer) detachContexts(b *edit.Builder, t *task, inside []inspector.Cursor) (lines string) {
	for _, v := range x.givenTo(t.region) {
		if !isContext(v) || !slices.ContainsFunc(t.f.Operands, isContext) || !stmt.Mentions(x.Info, v, inside...) {
			continue
		}
		lines += fmt.Sprintf("%[1]s := %[2]s(%[1]s) // the handler's ends when it returns\n", v.Name(), b.Qualify(t.first, "context", "WithoutCancel"))
		for _, s := range inside {
			if defined := stmt.Defined(x.Info, s); len(defined) != 1 || defined[0].Name() != v.Name() {
				continue
			}
			if assign, ok := s.Node().(*ast.AssignStmt); ok {
				b.Replace(edit.Operator(assign), "=")
			} else {
				b.Withhold(fmt.Sprintf(redeclared, v.Name()))
			}
		}
	}
	return lines
}
