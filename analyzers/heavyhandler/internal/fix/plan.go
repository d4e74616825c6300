package fix

import (
	"cmp"
	"fmt"
	"go/ast"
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
	siblings []*callgraph.Func
	tasks    []*task
}

// mostInFile is how many bugs of one file a run hands to queues. They make one
// fix, whose names and layout would otherwise take quadratic time.
const mostInFile = 20

// addQueues fills in the results that are still zero. The plans of one file
// make one fix, since they share the queue's type.
func (x *fixer) addQueues(bugs [][]Route, results []Result) {
	var plans []*plan
	byRegistration, inFile := map[any]*plan{}, map[inspector.Cursor]int{}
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
		bug[0].Handler.Func.Do(func() { tasks, results[i].NoFix = x.tasksFor(bug, i) })
		for _, t := range tasks {
			key := registrationOf(t.handler)
			if byRegistration[key] == nil {
				byRegistration[key] = &plan{siblings: x.siblings[key]}
				plans = append(plans, byRegistration[key])
			}
			byRegistration[key].add(t)
		}
	}
	// A task that stays may hold back others, of its plan or of its bugs.
	for dropped := true; dropped; {
		dropped = false
		for _, p := range plans {
			dropped = x.dropHarmful(p, results) || dropped
		}
		plans = slices.DeleteFunc(plans, func(p *plan) bool { return len(p.tasks) == 0 })
	}
	byFile := map[inspector.Cursor][]*plan{}
	for _, p := range plans {
		byFile[fileOf(p.tasks[0].first)] = append(byFile[fileOf(p.tasks[0].first)], p)
	}
	for _, plans := range byFile {
		// With an editor for each file, two files declare the same type. Their
		// fixes then clash, and the later one finds the type of the earlier.
		b := edit.New(x.pass).Fix(plans[0].tasks[0].first)
		plans[0].tasks[0].f.Do(func() { x.writeQueues(b, plans) })
		result := Result{Fix: b.Done("Hand the slow work to a queue"), NoFix: b.Withheld()}
		for _, p := range plans {
			for _, t := range p.tasks {
				for _, i := range t.bugs {
					results[i] = result
				}
			}
		}
	}
}

// add adds t, as one with the tasks that it overlaps or directly follows.
func (p *plan) add(t *task) {
	p.tasks = slices.DeleteFunc(p.tasks, func(old *task) bool {
		next, _ := old.last.NextSibling()
		previous, _ := old.first.PrevSibling()
		joins := old.f == t.f && (old.Pos() < t.End() && t.Pos() < old.End() || next == t.first || previous == t.last)
		if joins {
			t.cover(old.first)
			t.cover(old.last)
			t.bugs = append(t.bugs, old.bugs...)
		}
		return joins
	})
	p.tasks = append(p.tasks, t)
	slices.SortFunc(p.tasks, func(s, t *task) int { return cmp.Compare(s.Pos(), t.Pos()) })
}

// dropHarmful takes out the tasks that do known harm or fix only part of a bug,
// gives their bugs the reason, and reports whether there were any.
func (x *fixer) dropHarmful(p *plan, results []Result) bool {
	rest, file, before := x.restOf(p), fileOf(p.tasks[0].first), len(p.tasks)
	drop := func(reason func(*task) string) bool {
		p.tasks = slices.DeleteFunc(p.tasks, func(t *task) bool {
			why := reason(t)
			for _, i := range t.bugs {
				why = cmp.Or(results[i].NoFix, why)
			}
			for _, i := range t.bugs {
				results[i].NoFix = why
			}
			return why != ""
		})
		return len(p.tasks) < before
	}
	if drop(func(t *task) string { return x.harm(t, rest, file) }) {
		return true
	}
	return !rest.works && !x.retries(p) && !x.merges(p) && drop(func(*task) string { return noGain })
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
	for _, f := range p.siblings {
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
	return r
}

// dependsOnOrder reports whether it may matter that r no longer runs in order with a
// site. A read from the API server is blind to files, databases and the like.
func (r rest) dependsOnOrder(site blocking.Site) bool {
	return r.helpers[site.Call.Only()] || r.writesCluster || r.writes && !reads(site)
}

// harm returns what is known to go wrong once a task runs beside the rest of the handlers, or "".
func (x *fixer) harm(t *task, r rest, file inspector.Cursor) string {
	if why := x.complete(t); why != "" { // it may have been joined with another
		return why
	}
	moved := x.stateOf(t.f, t.holds)
	if own := x.ownError(t); own != nil {
		delete(moved, stmt.ErrorOf(x.Info, own))
	}
	switch changed, shared := moved.firstChange(), moved.firstClash(r.state); {
	case fileOf(t.first) != file:
		return severalFiles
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
		_, fails := x.returnErrors(x.editor.Fix(t.first), t.region, map[*callgraph.Func]bool{}) // a dry run
		return fails
	})
}
