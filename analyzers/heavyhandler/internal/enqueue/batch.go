package enqueue

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
)

// batchOf returns a job for each handler if all end in one call that takes
// nothing from the event. One item then stands for any number of events:
//
//	AddFunc:    func(any) { c.rebuild() },
//	DeleteFunc: func(any) { c.rebuild() },
func (m *mender) batchOf(heavy []handler) (jobs []*job) {
	var work *callgraph.Call
	for _, h := range heavy {
		passesOn := func(other handler) bool { return other.fn == m.voidTarget(m.delegation(h.fn)) }
		if slices.ContainsFunc(heavy, passesOn) || slices.ContainsFunc(jobs, func(j *job) bool { return j.fn == h.fn }) {
			continue
		}
		call := m.onlySlowCall(h.fn)
		if call == nil || work != nil && (call.Callee != work.Callee || types.ExprString(call.Expr) != types.ExprString(work.Expr)) {
			return nil
		}
		work = call
		j := m.handlerJob(h)
		last, dropped := m.handling(call, nil)
		j.first, j.last = statement(call.Cursor), last
		if !dropped || !isLast(h.fn, last) || !m.ignoresEvent(j) {
			return nil
		}
		jobs = append(jobs, j)
	}
	return jobs
}

// ignoresEvent reports whether j's work uses no variable of the handler, and
// the handler changes nothing that the worker would then read at the same time.
func (m *mender) ignoresEvent(j *job) bool {
	for v := range m.mentioned(j.first.Node(), j.last.Node()) {
		if declares(j.fn.Cursor.Node(), v) && !declares(j.extent(), v) && v != j.fn.Sig.Recv() {
			return false
		}
	}
	return m.quietBut(j.fn.Body, j.fn, func(call *callgraph.Call) bool { return contains(j.extent(), call.Expr) })
}

func (s *split) extent() analysis.Range { return edit.Range(s.first.Node().Pos(), s.last.Node().End()) }

// moveBatch makes one function of the jobs' work, and returns its name and whether it logs its failures.
func (w *writer) moveBatch() (name string, logged bool) {
	first := w.batch[0]
	name = w.member("resync", "syncAll")
	body, logged := w.returning(first.fn, first.first, first.last, false)
	w.declare(w.receiver(first), name, "does the work once for all the events so far.", w.signature(first.context, ""), body)
	for _, j := range w.batch {
		old, comments := w.Lines(j.first, j.last), ""
		if j != first {
			comments = w.Comments(old)
		}
		w.Replace(old, comments+on(w.receiver(j), w.queue)+".Add(struct{}{})")
	}
	return on(w.self, name), logged
}
