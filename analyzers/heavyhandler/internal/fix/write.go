package fix

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
)

// A queue is a variable or a field, as a task's code names it.
type queue struct {
	*queueKind
	name string
}

// writeQueues writes the plans of one fix, with the simplest type that serves them all.
func (x *fixer) writeQueues(b *edit.Builder, plans []*plan) {
	kind := kindThat(slices.ContainsFunc(plans, x.retries), !slices.ContainsFunc(plans, func(p *plan) bool { return !x.merges(p) }))
	b.Unsafe(runsLater)
	if kind.retries {
		b.Unsafe(runsAgain)
	}
	if kind.merges {
		b.Unsafe(replaced)
	}
	queueType, failing := x.queueType(b, plans[0].tasks[0].place(), kind), failuresOf(plans...)
	for _, p := range plans {
		home := x.homeOf(p)
		name := home.declare(b, x.queueNames(p), queueType)
		if i := slices.IndexFunc(p.tasks, (*task).wraps); i >= 0 {
			x.unfold(b, p.tasks[i].handler.Site.Parent().Parent())
		}
		for _, t := range p.tasks {
			if x.builds(t.place()) != x.builds(plans[0].tasks[0].place()) {
				b.Withhold(otherBuilds)
			}
			q := queue{kind, name}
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

// add returns the call that hands a queue the statements in work. The key may be "".
func (x *fixer) add(b *edit.Builder, t *task, q queue, key, work string) string {
	switch {
	case !q.isKeyed():
		return fmt.Sprintf("%s.add(%s {%s})", q.name, q.work(), work)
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
	key := x.keyOf(b, t)
	if assign := x.ownError(t); assign != nil {
		b.Replace(edit.Operator(assign), ":=")
	}
	var begin, end string
	for _, v := range x.givenTo(t) {
		if isContext(v) && slices.ContainsFunc(t.f.Operands, isContext) {
			begin += fmt.Sprintf("%[1]s := %[2]s(%[1]s) // the handler's ends when it returns\n", v.Name(), b.Qualify(t.first, "context", "WithoutCancel"))
		}
	}
	if q.retries {
		end, _ = x.returnErrors(b, t.region, failing)
	} else {
		for _, exit := range t.exits(x.Info) {
			if _, follows := exit.PrevSibling(); follows && exit != t.last && t.endsWith(exit) {
				b.Delete(exit)
			} else {
				b.Replace(exit.Node(), "return")
			}
		}
	}
	// The comment above the statements stays where it is, and the one beside them goes along.
	text := edit.Range(t.Pos(), b.Lines(t.first, t.last).End())
	work := begin + b.Text(text) + end
	if strings.Contains(work, "\n") || strings.Contains(work, "//") {
		work = "\n" + work + "\n"
	}
	b.Replace(text, x.add(b, t, q, key, work))
}

func isContext(v *types.Var) bool { return kube.IsContext(v.Type()) }
