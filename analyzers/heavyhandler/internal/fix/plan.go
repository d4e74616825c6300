package fix

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A plan is the tasks of the handlers that are registered together. They get one
// queue with one worker, so what ran in order still does, and nothing else waits.
type plan struct {
	registration any // see registrationOf
	tasks        []*task
	// mustMerge says that a queue gains nothing here unless newer work replaces older.
	mustMerge bool
	// best is the kind of queue that it would have if it were alone.
	best queueKind
}

// mostInFile is how many bugs of one file a run hands to queues. They make one
// fix, whose names and layout would otherwise take quadratic time.
const mostInFile = 20

// addQueues fills in the results that are still zero.
func (x *fixer) addQueues(bugs [][]Route, results []Result) {
	var parts []*task
	var open []int
	refused, inFile := refusals{}, map[inspector.Cursor]int{}
	for i, bug := range bugs {
		if results[i] != (Result{}) {
			continue
		}
		file := fileOf(bug[0].Handler.Func.Cursor)
		if inFile[file]++; inFile[file] > mostInFile {
			results[i].NoFix = crowded
			continue
		}
		var tasks []*task
		bug[0].Handler.Func.Do(func() { tasks, refused[i] = x.tasksFor(bug, i, false) })
		parts, open = append(parts, tasks...), append(open, i)
	}
	plans := x.plansOf(parts, refused)
	hasPlan := func(r Route) bool {
		return slices.ContainsFunc(plans, func(p *plan) bool { return p.registration == x.registrationOf(r.Handler) })
	}
	// Whole handlers keep their order, so they are tried before work that trails its handler.
	for _, tasksFor := range []func([]Route, int) []*task{x.wholeTasksFor, x.trailingTasksFor} {
		var tasks []*task
		for _, i := range open {
			if results[i].NoFix = refused[i]; refused[i] != "" && !slices.ContainsFunc(bugs[i], hasPlan) {
				tasks = append(tasks, tasksFor(bugs[i], i)...)
			}
		}
		plans = append(plans, x.plansOf(tasks, refusals{})...)
	}
	x.offerPlans(plans, results)
}

// trailingTasksFor returns tasks that leave the rest of their handlers behind, or else none.
func (x *fixer) trailingTasksFor(bug []Route, index int) (tasks []*task) {
	bug[0].Handler.Func.Do(func() { tasks, _ = x.tasksFor(bug, index, true) })
	return tasks
}

// refusals say why bugs get no queue, by index.
type refusals map[int]string

// plansOf returns the plans for those of the tasks that do no harm.
func (x *fixer) plansOf(tasks []*task, refused refusals) (plans []*plan) {
	byRegistration := map[any]*plan{}
	for _, t := range tasks {
		key := x.registrationOf(t.handler)
		if byRegistration[key] == nil {
			byRegistration[key] = &plan{registration: key}
			plans = append(plans, byRegistration[key])
		}
		byRegistration[key].add(x.pass.Fset, t)
	}
	// A task that stays may hold back others, of its plan or of its bugs.
	for dropped := true; dropped; {
		dropped = false
		for _, p := range plans {
			p.tasks[0].f.Do(func() { dropped = x.dropHarmful(p, refused) || dropped })
		}
		plans = slices.DeleteFunc(plans, func(p *plan) bool { return len(p.tasks) == 0 })
	}
	return plans
}

// offerPlans makes one fix of the plans that share a bug or a file, since they share the queue's type.
// Each bug's are tried alone first, so that edits which cannot be made hold back no others.
func (x *fixer) offerPlans(plans []*plan, results []Result) {
	var all []*plan
	for _, group := range groupsOf(plans, (*plan).sharesBug) {
		if x.offerGroup(group, simplestFor(group), results) {
			all = append(all, group...)
		}
	}
	common := simplestFor(all)
	suitsAll := common.serves(all)
	for _, group := range groupsOf(all, func(p, q *plan) bool { return p.goesWith(q, suitsAll) }) {
		kind := common // so that the package has one type of queue
		if !suitsAll {
			kind = simplestFor(group)
		}
		x.offerGroup(group, kind, results)
	}
}

// offerGroup gives the bugs of some plans one result, and reports whether that is a fix.
func (x *fixer) offerGroup(group []*plan, kind queueKind, results []Result) bool {
	if !kind.serves(group) { // they share a bug, and none may lose work
		kind.merges, kind.mixes = false, false
	}
	// With an editor for each, two fixes declare the same type. They then
	// clash, and the later one finds the type of the earlier.
	b := edit.New(x.pass).Fix(group[0].tasks[0].place())
	group[0].tasks[0].f.Do(func() { x.writeQueues(b, group, kind) })
	result := Result{Fix: b.Done("Hand the slow work to a queue"), NoFix: b.Withheld()}
	for _, p := range group {
		for _, i := range p.bugs() {
			results[i] = result
		}
	}
	return result.Fix != nil
}

// groupsOf returns the plans that are linked, directly or through others.
func groupsOf(all []*plan, linked func(p, q *plan) bool) (groups [][]*plan) {
	for plans := slices.Clone(all); len(plans) > 0; {
		group := []*plan{plans[0]}
		for i := 0; i < len(group); i++ {
			plans = slices.DeleteFunc(plans, func(p *plan) bool {
				if p != group[i] && linked(p, group[i]) {
					group = append(group, p)
				}
				return slices.Contains(group, p)
			})
		}
		groups = append(groups, group)
	}
	return groups
}

func (p *plan) goesWith(q *plan, oneKind bool) bool {
	return fileOf(p.tasks[0].place()) == fileOf(q.tasks[0].place()) && (oneKind || p.mustMerge == q.mustMerge) || p.sharesBug(q)
}

func (p *plan) sharesBug(q *plan) bool {
	return slices.ContainsFunc(p.bugs(), func(i int) bool { return slices.Contains(q.bugs(), i) })
}

func (p *plan) bugs() (all []int) {
	for _, t := range p.tasks {
		all = append(all, t.bugs...)
	}
	return all
}

// add adds t, as one with the tasks that it overlaps or directly follows.
func (p *plan) add(fset *token.FileSet, t *task) {
	p.tasks = slices.DeleteFunc(p.tasks, func(old *task) bool {
		next, _ := old.last.NextSibling()
		previous, _ := old.first.PrevSibling()
		joins := old.f == t.f && (!t.wraps() || old.place() == t.place()) && (old.Pos() < t.End() && t.Pos() < old.End() || next == t.first || previous == t.last)
		if joins {
			t.cover(old.first)
			t.cover(old.last)
			t.bugs, t.trails = append(t.bugs, old.bugs...), t.trails && old.trails
		}
		return joins
	})
	p.tasks = append(p.tasks, t)
	slices.SortFunc(p.tasks, func(s, t *task) int {
		a, b := fset.Position(s.place().Node().Pos()), fset.Position(t.place().Node().Pos())
		return cmp.Or(cmp.Compare(a.Filename, b.Filename), a.Offset-b.Offset)
	})
}

// dropHarmful takes out the tasks that do known harm or fix only part of a bug,
// gives their bugs the reason, and reports whether there were any.
func (x *fixer) dropHarmful(p *plan, refused refusals) bool {
	rest, before := x.restOf(p), len(p.tasks)
	drop := func(reason func(*task) string) bool {
		p.tasks = slices.DeleteFunc(p.tasks, func(t *task) bool {
			why := reason(t)
			for _, i := range t.bugs {
				why = cmp.Or(refused[i], why)
			}
			for _, i := range t.bugs {
				refused[i] = why
			}
			return why != ""
		})
		return len(p.tasks) < before
	}
	if drop(func(t *task) string { return x.harm(t, rest) }) {
		return true
	}
	p.best = queueKind{retries: x.retries(p), merges: x.merges(p), ends: x.comesAndGoes(p)}
	p.mustMerge = !rest.works && !slices.ContainsFunc(p.tasks, x.isSeldom) && !p.best.retries
	return p.mustMerge && !p.best.merges && drop(func(*task) string { return noGain })
}

// isSeldom reports whether a handler has a task only for some objects, so that
// the events of all others need no longer pile up behind it.
func (x *fixer) isSeldom(t *task) bool {
	for c, test := range stmt.Own[*ast.IfStmt](t.f.Cursor.Child(t.f.Body)) {
		decides := within(t, test) || test.End() < t.Pos() && len(stmt.Exits(x.Info, c)) > 0
		if decides && test.Cond.End() < t.Pos() && stmt.Has[*ast.SelectorExpr](c.Child(test.Cond)) {
			return true
		}
	}
	return x.bypassOf(t) != nil
}

// A rest is what stays in a plan's handlers.
type rest struct {
	state   state
	helpers map[*callgraph.Func]bool
	// writes says that it may change something outside the process, and writesCluster that this is the cluster.
	writes, writesCluster bool
	// works says that it does more than log, and gains by not waiting.
	works bool
}

func (x *fixer) restOf(p *plan) rest {
	r := rest{state: state{}, helpers: map[*callgraph.Func]bool{}}
	for _, f := range x.siblings[p.registration] {
		stays := func(n ast.Node) bool {
			return !x.settled[n] && !slices.ContainsFunc(p.tasks, func(t *task) bool { return within(n, t) })
		}
		staying := func(instr ir.Instr) bool { return stays(instr.Syntax()) }
		r.state.add(x.stateOf(f, staying))
		for _, call := range f.Calls {
			r.helpers[call.Only()] = r.helpers[call.Only()] || call.Only() != nil && stays(call.Expr)
		}
		for _, site := range x.model.Sites(f) {
			if writes(site) && stays(site.Node) {
				r.writes, r.writesCluster = true, r.writesCluster || x.writesCluster(site)
			}
		}
		r.works = r.works || f.Sig.Results().Len() > 0 || x.OfInstrs(x.Lower(f), staying).Has(effects.Enqueue)
	}
	r.works = r.works || r.state.firstChange() != ""
	for _, filter := range x.filtersBeside(p.tasks[0].handler) {
		r.state.add(x.stateOf(filter, everything))
	}
	return r
}

// dependsOnOrder reports whether it may matter that r no longer runs in order with a
// site. A read from the API server is blind to files, databases and the like.
func (r rest) dependsOnOrder(site blocking.Site) bool {
	return r.helpers[site.Call.Only()] || r.writesCluster || r.writes && !reads(site)
}

// harm returns what is known to go wrong once a task runs beside the rest of the handlers, or "".
func (x *fixer) harm(t *task, r rest) string {
	if !t.whole {
		if why := x.complete(t); why != "" { // it may have been joined with another
			return why
		}
	}
	moved := x.stateOf(t.f, t.holds)
	if own := x.ownError(t); own != nil {
		delete(moved, stmt.ErrorOf(x.Info, own))
	}
	if test := x.awaitingTest(t, moved); test != nil {
		return fmt.Sprintf(tested, test.Name)
	}
	switch changed, shared := moved.firstChange(), moved.firstClash(r.state); {
	case changed != "" && x.awaited(t.handler) == dataflow.True:
		return fmt.Sprintf(awaitedState, changed)
	case slices.ContainsFunc(x.sitesIn(t.region), r.dependsOnOrder):
		return outOfOrder
	case shared != "":
		return fmt.Sprintf(sharesState, shared)
	}
	return ""
}

// retries reports whether any of a plan's tasks has an error to return.
func (x *fixer) retries(p *plan) bool {
	return slices.ContainsFunc(p.tasks, func(t *task) bool {
		b, failing := x.editor.Fix(t.first), failuresOf(p) // a dry run
		if t.wraps() {
			return x.addResult(b, t.f, failing)
		}
		_, _, fails := x.returnErrors(b, t.region, failing)
		return fails
	})
}
